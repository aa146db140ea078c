#!/bin/sh
# embed-file.sh NAME FILE: prints the C file that defines NAME of runtime/backend/embedded.h as the bytes of FILE.
set -eu
echo '#include "runtime/backend/embedded.h"'
echo 'static const unsigned char bytes[] = {'
od -An -v -tu1 "$2" | sed 's/[0-9][0-9]*/&,/g'
echo '0};'
echo "const lf_embedded_file $1 = {(const char *)bytes, sizeof bytes - 1};"
