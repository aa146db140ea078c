#!/bin/sh
# man-page.sh PROGRAM VERSION: prints latforge(1), from the program's own help and the table of variables in
# docs/program.md.
set -eu
program=$1
overview=$("$program" --help)
commands=$(echo "$overview" | awk '/^  [a-z]/ { print $1 }')

escape() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g'
}

# An option's value follows it after one space. Its help comes after that, or on the next line.
options() {
    escape | awk '
        /^Usage:/ { print ".B " substr($0, 8); print ".PP"; next }
        /^  \\-/ {
            takes_value = substr($0, length($1) + 4, 1) ~ /[^ ]/
            print ".TP"
            print "\\fB" $1 "\\fR" (takes_value ? " \\fI" $2 "\\fR" : "")
            $1 = ""
            if (takes_value) $2 = ""
        }
        /[^ ]/ { sub(/^ +/, ""); print "\\&" $0 }'
}

cat <<EOF
.TH LATFORGE 1 "" "latforge $2" "User Commands"
.nh
.ad l
.SH NAME
latforge \\- generate and run lattice\\-QCD kernels on a GPU or a CPU
.SH SYNOPSIS
.B latforge
.I COMMAND
.RI [ options ]
.br
.B latforge \\-\\-version
.SH DESCRIPTION
.B latforge
solves for quark propagators, fixes gauges, generates and converts gauge configurations,
and turns JSON kernel specs into CUDA.
It runs on one process or under
.BR mpirun (1).
Extents and positions are x,y,z,t.
Progress and warnings go to standard error.
.SH COMMANDS
EOF
for command in $commands; do
    echo ".SS $command"
    "$program" "$command" --help | options
done
echo '.SH EXIT STATUS'
echo "$overview" | sed -n 's/^Exit status: //p'
echo '.SH ENVIRONMENT'
escape <docs/program.md | tr -d '`' | sed 's/\[\([^]]*\)\]([^)]*)/\1/g' | awk -F ' *[|] *' '
    /^#/ { wanted = /Environment/ }
    wanted && $2 ~ /^[A-Z][A-Z]/ { print ".TP"; print ".B " $2; print "\\&" $3 }'
cat <<EOF
.SH SEE ALSO
The manual is in
.I share/doc/latforge
of the installation, and specs are in
.IR share/latforge/kernelspecs .
EOF
