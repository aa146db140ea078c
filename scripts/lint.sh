#!/bin/sh
# lint.sh BUILD: format and static checks. The templates are checked as the units that they generate, whole and pruned.
set -eu
build=$1
sources() {
    find cli examples generator include milc qcd runtime templates tests -name "$1" | sort
}

echo "clang-format, shellcheck"
sources '*.[ch]' | xargs clang-format --dry-run -Werror
shellcheck scripts/*.sh packaging/*.sh tests/program/*.sh tests/support/*.sh .ci/run

echo "rooms, frames"
scripts/check-rooms.sh "$build"
scripts/check-frames.sh

echo "clang-tidy"
mpi=$("${MPICC:-mpicc}" -show | tr " " "\n" | sed -n "s/^-I/-isystem/p")
# The analyser's own budget of 225000 states for a function would triple the time.
analyser="-Xclang -analyzer-config -Xclang max-nodes=${ANALYSER_STATES:-50000}"
# One file a run: clang-tidy 14 carries state from one to the next.
# shellcheck disable=SC2086 # these hold several flags
sources '*.c' | xargs -P "$JOBS" -I FILE clang-tidy --quiet FILE -- $LANGUAGE $mpi $analyser -fno-caret-diagnostics

echo "templates"
rm -rf "$build/gen" "$build/pruned"
mkdir "$build/gen"
"$build/tests/whole_units" tests/lint.json "$build/gen"
"$build/tests/whole_units" tests/lint_own.json "$build/gen"
"$build/bin/latforge" gen tests/lint.json tests/lint_own.json -o "$build/pruned" >/dev/null
for kernel in templates/kernels/*/*.json; do
    grep -q "\"$(basename "$kernel" .json)\"" tests/lint.json || {
        echo "tests/lint.json lacks $kernel" >&2
        exit 1
    }
done
strict="-std=c11 -Wall -Wextra -Wshadow -Wpedantic -Werror"
# shellcheck disable=SC2086
find "$build/gen" -name '*.cu' -print0 | xargs -0 -P "$JOBS" -I FILE ${CC:-cc} $strict -O1 -x c -c FILE -o /dev/null
# shellcheck disable=SC2086
find "$build/pruned" -name '*.cu' -print0 | xargs -0 -P "$JOBS" -I FILE ${CC:-cc} $strict -x c -fsyntax-only FILE
if [ "$(uname -m)" = x86_64 ]; then
    for simd in "-mavx2 -O1 -c -o /dev/null" "-mavx512f -fsyntax-only"; do
        # shellcheck disable=SC2086
        grep -lZ 'define LF_PACKABLE 1' "$build"/gen/*.cu |
            xargs -0 -P "$JOBS" -I FILE ${CC:-cc} $strict $simd -mfma -Wno-psabi -x c FILE
    done
fi
# shellcheck disable=SC2086
find "$build/gen" -name '*.cu' -print0 |
    xargs -0 -P "$JOBS" -I FILE clang-tidy --quiet --config-file=templates/.clang-tidy FILE -- -x c $strict -fno-caret-diagnostics
if command -v nvcc >/dev/null 2>&1; then
    find "$build/gen" -name '*.cu' -print0 | xargs -0 -P "$JOBS" -I FILE nvcc -ptx -arch=sm_80 -Werror all-warnings FILE -o FILE.ptx
else
    echo "skipped: the GPU half of the templates, as there is no nvcc"
fi
