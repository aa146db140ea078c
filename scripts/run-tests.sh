#!/bin/sh
# run-tests.sh BUILD [full]: runs the test programs side by side, on each backend in BACKENDS (default: all that
# work here), then the sanitized ones on the CPU. The last line counts the tests.
set -eu

# One job: run-tests.sh --job BACKEND PROGRAM [ARGUMENT...]
if [ "$1" = --job ]; then
    backend=$2
    shift 2
    log=$LOGS/$(echo "$backend $*" | tr '/ ' '__').log
    case $1 in
    */sanitized/*) export CUDA_VISIBLE_DEVICES='' ASAN_OPTIONS=allocator_may_return_null=1 ;;
    esac
    # Sanitized kernels are slow to compile, so a quick run has them only for the list with one of each.
    case "$COVERAGE $*" in
    full*/sanitized/* | */sanitized/*tests/lint.json) export LATFORGE_CFLAGS="-O1 $SANITIZERS" ;;
    esac
    start=$(date +%s)
    # The limit only turns a hang into a failure that names its program. Jobs that share a GPU queue for it.
    [ "$backend $COVERAGE" = "host pairwise" ] && most_seconds=600 || most_seconds=3600
    if ! TEST_BACKEND=$backend timeout --foreground -k 10 "$most_seconds" "$@" >"$log" 2>&1; then
        grep -v '# SKIP' "$log" | grep -q '^not ok' || echo "not ok - $1 ended abnormally" >>"$log"
        grep -v '^ok' "$log"
        printf 'FAILED  '
    fi
    echo "$backend $* ($(($(date +%s) - start)) s)"
    sed -n 's/.*# SKIP/    skipped:/p' "$log"
    exit 0
fi

build=$1
coverage=${2:-pairwise}
JOBS=${JOBS:-1}
parts=$(((JOBS + 1) / 2))
export COVERAGE="$coverage" LOGS="$build/test-logs"
export LATFORGE_CACHE_DIR="${LATFORGE_TEST_CACHE:-$build/test-cache}"
export CMOCKA_MESSAGE_OUTPUT=TAP OMP_NUM_THREADS=1 LATFORGE_TUNE=0
# Compiling is most of the time, and the bits do not depend on how hard the compiler tries.
quick=-O1
if ${LATFORGE_CC:-cc} --version | grep -q 'Free Software Foundation'; then
    quick="$quick -fno-guess-branch-probability -fno-tree-pta -fno-tree-bit-ccp -fno-thread-jumps"
    quick="$quick --param=sccvn-max-alias-queries-per-access=10 --param=dse-max-alias-queries-per-store=10"
fi
[ "$coverage" = full ] || export LATFORGE_CFLAGS="${LATFORGE_CFLAGS:-$quick}"
rm -rf "$LOGS"
mkdir -p "$LOGS"
backends=${BACKENDS:-cuda host}
# No GPU is a skip. One that does not work is left to fail its tests.
if [ -z "${BACKENDS:-}" ] && "$build/bin/latforge" info | grep '^cuda *no GPU:'; then
    echo "ok # SKIP every test on the GPU" >"$LOGS/no-gpu.log"
    backends=host
fi

list_jobs() {
    for spec in kernelspecs/*.json; do
        # The solves of test_ranks run those kernels too.
        [ "$coverage $spec" = "pairwise kernelspecs/cg_divided.json" ] || echo "$1 $2/tests/test_matrix $coverage $spec"
    done
    for source in tests/*/test_*.c; do
        source=tests/${source##*/}
        case $2/${source%.c} in
        */sanitized/tests/test_toolchain | */sanitized/tests/test_ahead) ;;
        */test_masks) for part in $(seq 0 $((parts - 1))); do echo "$1 $2/${source%.c} $coverage $part $parts"; done ;;
        */test_ranks) for part in $(seq 0 $((parts - 1))); do echo "$1 $2/${source%.c} $part $parts"; done ;;
        */test_matrix | */test_mpi) ;;
        *) echo "$1 $2/${source%.c}" ;;
        esac
    done
}

for backend in $backends; do
    list_jobs "$backend" "$build"
    echo "$backend tests/program/test_python.sh $build"
    [ "$backend" != host ] || echo "host tests/program/test_install.sh $build"
    [ "$backend $coverage" != "host full" ] || echo "host tests/program/test_dist.sh $build"
    [ "$backend" != host ] || echo "host $build/sanitized/tests/test_matrix full tests/lint.json"
    [ "$backend" != host ] || list_jobs host "$build/sanitized"
done | xargs -L 1 -P "$JOBS" "$0" --job

cat "$LOGS"/*.log | awk '
    /^(not )?ok.*# SKIP/ { skipped++; next }
    /^ok/ { passed++ }
    /^not ok/ { failed++ }
    END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped; exit failed || !passed }'
