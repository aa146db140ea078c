#!/bin/sh
# dist.sh NAME FOLDER: writes FOLDER/NAME.tar.gz with the files that git tracks, as they are in the working tree.
# A clean checkout of one commit always gives the same bytes.
set -eu
name=$1
folder=$2
if [ ! -e .git ]; then
    echo "make dist needs a git checkout, to know which files belong" >&2
    exit 1
fi
# With no changes to record, the first command prints nothing.
commit=$(git -c user.name=dist -c user.email=dist stash create)
mkdir -p "$folder"
git archive --format=tar.gz --prefix="$name/" -o "$folder/$name.tar.gz.part" "${commit:-HEAD}"
mv "$folder/$name.tar.gz.part" "$folder/$name.tar.gz"
echo "Wrote $folder/$name.tar.gz"
