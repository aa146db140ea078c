#!/bin/sh
# Prints the C file that builds the given files of templates/ into the library.
set -eu
echo '#include "generator/spec/templates.h"'
echo 'const lf_template lf_templates[] = {'
for file; do
    echo "{\"${file#templates/}\", (const char *)(const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{0, 0}};'
