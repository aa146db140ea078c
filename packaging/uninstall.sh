#!/bin/sh
# The work of make uninstall: removes from LF_PREFIX the files that make install listed there.
set -eu
prefix=$LF_PREFIX
case $prefix in "~"/*) prefix=$HOME/${prefix#??} ;; esac
manifest=share/latforge/installed.txt
if [ ! -f "$prefix/$manifest" ]; then
    echo "latforge is not installed in $prefix: there is no $manifest" >&2
    exit 1
fi
cd "$prefix/"
files=$(cat "$manifest" && echo "$manifest")
echo "$files" | xargs -d '\n' rm -f --
# Only folders of latforge's own go, deepest first, and only if nothing else is in them.
echo "$files" | sed -n 's|/[^/]*$||; \|/latforge|p; \|^milc/|{p; s|/.*||p; }' | sort -ru | while read -r folder; do
    [ ! -d "$folder" ] || rmdir --ignore-fail-on-non-empty "$folder"
done
echo "Removed latforge from $prefix"
