#!/bin/sh
# seed_files.sh PROGRAM DIR: writes small files of every format into DIR, as seeds for fuzz_files.
set -eu
program=$1
seeds=$2
mkdir -p "$seeds"

latforge() {
    "$program" "$@" --backend host >/dev/null
}

latforge generate "$seeds/milc" --dims 2,2,2,2 --beta 6 --sweeps 1
for format in nersc ildg scidac openqcd; do
    latforge convert "$seeds/milc" "$seeds/$format" --format $format
done
latforge convert "$seeds/milc" "$seeds/ildg-double" --format ildg --precision double
latforge gaugefix "$seeds/milc" --gauge landau --sweeps 0 --save-transform "$seeds/transform"
latforge solve "$seeds/milc" --action naive --mass 1 --inner double --save "$seeds/staggered" --file-precision single
latforge solve "$seeds/milc" --action wilson --kappa 0.1 --save "$seeds/wilson" --file-precision single

# Forms that the program does not write: a lone binary record, and two rows of each link.
tail -c +$(($(grep -abo ildg-binary-data "$seeds/ildg" | cut -d: -f1) - 15)) "$seeds/ildg" | head -c $((144 + 16 * 288)) >"$seeds/lone"
{
    LC_ALL=C sed -n '1,/^END_HEADER$/{s/_3x3//;p}' "$seeds/nersc"
    tail -c $((16 * 192)) "$seeds/nersc"
} >"$seeds/two-rows"
