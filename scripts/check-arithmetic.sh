#!/bin/sh
# check-arithmetic.sh cc|nvcc COMMAND...: fails if that compiler, with those flags, would change latforge's results.
set -eu
kind=$1
shift
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT TERM
fault=
if [ "$kind" = cc ]; then
    "$@" -DLF_PROBE_MAIN runtime/backend/embedded/arithmetic_probe.c -o "$folder/probe"
    # A program for another machine cannot run here, and is given the benefit of the doubt.
    fault=$("$folder/probe" 2>/dev/null) || true
else
    cat >"$folder/probe.cu" <<'END'
__global__ void probe(double *d, float *f)
{
    d[0] = d[1] * d[2] + d[3];
    f[0] = f[1] / f[2] + sqrtf(f[3]) + sinf(f[4]);
}
END
    "$@" -ptx "$folder/probe.cu" -o "$folder/probe.ptx"
    grep -qF add.rn.f64 "$folder/probe.ptx" || fault="fuses products with sums"
    ! grep -qE '\.(approx|full)\.' "$folder/probe.ptx" || fault="approximates quotients, roots or sines"
    ! grep -qF .ftz. "$folder/probe.ptx" || fault="flushes small numbers to zero"
    set -- ${NVCC_PREPEND_FLAGS:+"$NVCC_PREPEND_FLAGS"} "$@" ${NVCC_APPEND_FLAGS:+"$NVCC_APPEND_FLAGS"}
fi
if [ -n "$fault" ]; then
    echo "The compiler $fault, which would change latforge's results. Leave out the flag that allows that:" >&2
    echo "    $*" >&2
    exit 1
fi
