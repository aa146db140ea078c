#!/bin/sh
# seed_rationals.sh PROGRAM DIR: files of one and two fields, so heavy that a Pade approximant of one pole will do.
set -eu
for fields in 1 2; do
    LC_ALL=C awk -v fields=$fields '
        function write(label, y, z, p, constant, pole) {
            p = y / z
            constant = 1e4 ^ p * (1 + p) / (1 - p)
            pole = 2e4 / (1 - p)
            printf "# %s\ny_%s %d 0 0 0\nz_%s %d %d 1 1\nm_%s 50 99.9 1 1\n", label, label, y, label, z, z, label
            printf "order_%s 1\nres_%s %.9e\nres_%s %.9e\n", label, label, constant, label, (1e4 ^ p - constant) * pole
            printf "pole_%s 99.9\npole_%s %.9e\n\n", label, label, pole
        }
        BEGIN {
            print "n_pseudo", fields
            for (k = 1; k <= fields; k++) {
                print "naik_term_epsilon", (1 - k) / 8
                write("MD", -k, 4)
                write("GR", k, 8)
                write("FA", -k, 8)
            }
        }' >"$2/fields$fields"
done
