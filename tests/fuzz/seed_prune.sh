#!/bin/sh
# seed_prune.sh PROGRAM DIR: templates, with their functions made external so that all count as used.
set -eu
for template in templates/*.h templates/storage/*.h templates/launch/*.h; do
    sed 's/^LF_INLINE //' "$template" >"$2/$(echo "$template" | tr / _)"
done
