#!/bin/sh
# packages.sh check|install GROUP...    Groups: build, hdf5, test, schema, packaging, python, fuzz, lint.
# "check" names the Debian packages that are missing and fails. "install" installs them with apt.
set -eu
action=$1
shift
missing=

need_program() {
    command -v "$1" >/dev/null 2>&1 || missing="$missing $2"
}

need_header() {
    # shellcheck disable=SC2086 # CC and CPPFLAGS may hold several words
    printf '#include <%s>\n' "$1" | ${CC:-cc} ${CPPFLAGS:-} -E -x c - >/dev/null 2>&1 || missing="$missing $2"
}

for group; do
    case $group in
    build)
        compiler=${CC:-cc}
        need_program "${compiler%% *}" gcc
        need_header stdio.h libc6-dev
        need_header jansson.h libjansson-dev
        need_header fftw3.h libfftw3-dev
        need_header lapacke.h liblapacke-dev
        need_header xxhash.h libxxhash-dev
        need_header zlib.h zlib1g-dev
        [ "${MPI:-1}" = 0 ] || "${MPICC:-mpicc}" -show >/dev/null 2>&1 || missing="$missing libopenmpi-dev openmpi-bin"
        ;;
    hdf5)
        need_program pkg-config pkg-config
        pkg-config --exists hdf5 2>/dev/null || missing="$missing libhdf5-dev"
        ;;
    test)
        need_header cmocka.h libcmocka-dev
        need_program c++ g++
        ;;
    schema)
        need_program jsonschema python3-jsonschema
        ;;
    packaging)
        need_program pkg-config pkg-config
        need_program cmake cmake
        ;;
    python)
        need_program "${PYTHON:-python3}" python3
        "${PYTHON:-python3}" -c 'import pip, ensurepip' 2>/dev/null || missing="$missing python3-pip python3-venv"
        ;;
    fuzz)
        need_program "${FUZZ_CC:-clang}" clang
        echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
            "${FUZZ_CC:-clang}" -fsanitize=fuzzer,address -x c - -o /dev/null 2>/dev/null || missing="$missing libclang-rt-dev"
        ;;
    lint)
        need_program clang-format clang-format
        need_program clang-tidy clang-tidy
        need_program shellcheck shellcheck
        ;;
    esac
done
[ -n "$missing" ] || exit 0

if [ "$action" = check ] || ! command -v apt-get >/dev/null 2>&1; then
    echo "latforge needs these packages (Debian's names):$missing" >&2
    case $missing in *openmpi*) echo "'make MPI=0' builds for one process, without MPI." >&2 ;; esac
    [ "$action" = install ] || echo "Install them, or let 'make demo' or 'make test' do it." >&2
    exit 1
fi
echo "Installing with apt:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
