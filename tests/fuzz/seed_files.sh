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
latforge generate "$seeds/chain" --dims 2,2,2,2 --beta 6 --sweeps 1 --format nersc
for format in nersc ildg scidac openqcd; do
    latforge convert "$seeds/milc" "$seeds/$format" --format $format
done
latforge convert "$seeds/milc" "$seeds/ildg-double" --format ildg --precision double
latforge gaugefix "$seeds/milc" --gauge landau --sweeps 0 --save-transform "$seeds/transform"
latforge solve "$seeds/milc" --action naive --mass 1 --inner double --save "$seeds/staggered" --file-precision single
latforge solve "$seeds/milc" --action wilson --kappa 0.1 --save "$seeds/wilson" --file-precision single --file-order spin-fastest
latforge eigen "$seeds/milc" --action naive --count 3 -o "$seeds/eigenvectors"

# The notes of a multigrid set-up, in place of as many bytes of those.
notes='<blocks>2 2 2 1 1 1 1 2 0 0 0 0 0 0 0 0</blocks><vectors>3 2 0 0</vectors>'
LC_ALL=C sed -E "s|<latforgeEigenvectors>|<latforgeMultigrid>   |; s|<description>.{$((${#notes} - 13))}|$notes|" \
    "$seeds/eigenvectors" >"$seeds/multigrid"

# Forms that the program does not write: a lone binary record, and two rows of each link.
tail -c +$(($(grep -abo ildg-binary-data "$seeds/ildg" | cut -d: -f1) - 15)) "$seeds/ildg" | head -c $((144 + 16 * 288)) >"$seeds/lone"
{
    LC_ALL=C sed -n '1,/^END_HEADER$/{s/_3x3//;p}' "$seeds/nersc"
    tail -c $((16 * 192)) "$seeds/nersc"
} >"$seeds/two-rows"

# Metadata, in a header as Fortran prints it and in the LIME records that carry it on.
{
    printf '\nBEGIN_HEADER\nSEQUENCE_NUMBER = 7\nBOUNDARY_4 = ANTIPERIODIC\nILDG_DATA_LFN = lfn://a%%20b\na remark\n'
    printf 'LIME_RECORD_1 = xlf-info%%0Atrajectory nr = 7\nSCIDAC_RECORD_XML = <usqcdInfo><info>b</info>\n'
    LC_ALL=C sed -n '2,/^END_HEADER$/{/^PLAQUETTE/s/$/D+00/;p}' "$seeds/nersc"
    tail -c $((16 * 288)) "$seeds/nersc"
} >"$seeds/metadata"
latforge convert "$seeds/metadata" "$seeds/metadata-ildg" --format ildg

# record TYPE BYTES: a LIME record with that many bytes of the standard input, fewer than 65536.
record() {
    printf '\105\147\211\253\000\001\300\000\000\000\000\000\000\000%b' "\\0$(printf %o $(($2 / 256)))\\0$(printf %o $(($2 % 256)))"
    { printf %s "$1" && head -c 128 /dev/zero; } | head -c 128
    head -c "$2"
    head -c $((-$2 & 7)) /dev/zero
}

text_record() {
    printf %s "$2" | record "$1" ${#2}
}

# numbers TYPE BYTES: those of the links will do.
numbers() {
    for _ in 1 2 3 4; do tail -c $((16 * 288)) "$seeds/nersc"; done >"$seeds/numbers"
    record "$1" "$2" <"$seeds/numbers"
    rm "$seeds/numbers"
    text_record scidac-checksum '<suma>1</suma><sumb>2</sumb>'
}

# The propagators of Grid and of tmLQCD, and one of MILC's with a source on one time slice.
{
    text_record grid-format '<dimension><elem>2</elem><elem>2</elem><elem>2</elem><elem>2</elem></dimension><creator>a</creator>'
    text_record scidac-private-record-xml '<datatype>GRID_F_SpinMatrix4_ColourMatrix3</datatype><precision>F</precision><colors>3</colors><typesize>1152</typesize><datacount>1</datacount>'
    numbers ildg-binary-data $((16 * 1152))
} >"$seeds/grid"
{
    text_record propagator-type DiracFermion_Source_Sink_Pairs
    for role in source propagator; do
        text_record etmc-$role-format '<precision>32</precision><lx>2</lx><ly>2</ly><lz>2</lz><lt>2</lt>'
        numbers scidac-binary-data $((16 * 96))
    done
} >"$seeds/tmlqcd"
{
    vector='<precision>F</precision><colors>3</colors><typesize>24</typesize><datacount>1</datacount>'
    text_record scidac-private-file-xml '<dims>2 2 2 2</dims>'
    text_record scidac-file-xml '<usqcdKSPropFile><type>USQCD_ColorVector_Source_Sink_Pairs</type><info>a</info>'
    for colour in 2 0; do
        text_record scidac-private-record-xml "<hyperlower>0 0 0 1</hyperlower><hyperupper>1 1 1 1</hyperupper>$vector"
        numbers scidac-binary-data $((8 * 24))
        text_record scidac-private-record-xml "$vector"
        text_record scidac-record-xml "<usqcdKSPropInfo><color>$colour</color>"
        numbers scidac-binary-data $((16 * 24))
    done
} >"$seeds/slices"
