#!/bin/sh
# install.sh BUILD VERSION LIBS: the work of make install, into LF_PREFIX. LIBS are those of a static link.
# No installed file names the prefix, so it can move.
set -eu
build=$1
version=$2
libs=$3
prefix=$LF_PREFIX
libdir=${LF_LIBDIR%/}
case /$libdir/ in
//* | */../* | */./*)
    echo "LIBDIR is \"$LF_LIBDIR\"; give a folder within PREFIX, such as lib64" >&2
    exit 1
    ;;
esac
case $prefix in "~"/*) prefix=$HOME/${prefix#??} ;; esac
manifest=share/latforge/installed.txt
shared=liblatforge.so.$version
soname=liblatforge.so.${version%%.*}
umask 022

# Files that only an earlier installation had would otherwise stay, such as its kernels.
[ ! -f "$prefix/$manifest" ] || packaging/uninstall.sh >/dev/null

# Notes a file and makes room for it. A running program keeps the old one.
claim() {
    mkdir -p "$prefix/${1%/*}" "$prefix/${manifest%/*}"
    echo "$1" >>"$prefix/$manifest"
    rm -f "$prefix/$1"
}

# copy MODE FOLDER FILE...
copy() {
    mode=$1
    folder=$2
    shift 2
    for file; do
        claim "$folder/${file##*/}"
        install -m "$mode" "$file" "$prefix/$folder/"
    done
}

# fill_in TEMPLATE FOLDER
fill_in() {
    claim "$2/$1"
    sed -e "s|@VERSION@|$version|g" -e "s|@MAJOR@|${version%%.*}|g" -e "s|@LIBDIR@|$libdir|g" -e "s|@LIBS@|$libs|g" \
        -e "s|@UP@|$(echo "$2" | sed 's|[^/][^/]*|..|g')|g" "packaging/$1.in" >"$prefix/$2/$1"
}

copy 755 bin "$build/bin/latforge"
copy 755 "$libdir" "$build/install/$shared"
copy 644 "$libdir" "$build/lib/liblatforge.a"
for link in "$soname" liblatforge.so; do
    claim "$libdir/$link"
    ln -s "$shared" "$prefix/$libdir/$link"
done
for header in include/latforge/*.h; do
    [ "${MPI:-1} ${header##*/}" = "0 mpi.h" ] || copy 644 include/latforge "$header"
done
copy 644 milc/include milc/include/*.h
copy 755 milc/lib "$build/milc/lib/libquda.so"
claim "milc/lib/$soname"
ln -s "../../$libdir/$shared" "$prefix/milc/lib/$soname"
fill_in latforge.pc "$libdir/pkgconfig"
fill_in latforge-config.cmake "$libdir/cmake/latforge"
fill_in latforge-config-version.cmake "$libdir/cmake/latforge"
claim share/man/man1/latforge.1
packaging/man-page.sh "$build/bin/latforge" "$version" >"$prefix/share/man/man1/latforge.1"
copy 644 share/doc/latforge README.md CHANGELOG.md
copy 644 share/doc/latforge/docs docs/*.*
find examples -type f ! -name "*.pyc" | while read -r example; do
    copy 644 "share/doc/latforge/${example%/*}" "$example"
done
for folder in templates templates/*/; do
    [ "$folder" = templates/kernels/ ] || copy 644 "share/latforge/${folder%/}" "${folder%/}"/*.*
done
# The generator finds a kernel by its name alone, whatever its subject.
copy 644 share/latforge/templates/kernels templates/kernels/*/*.*
copy 644 share/latforge/kernelspecs kernelspecs/*.json
copy 644 share/latforge/kernelspecs/bench kernelspecs/bench/*.json
set -- "$build"/kernels/*.cubin
[ ! -f "$1" ] || copy 644 share/latforge/kernels "$@"
echo "Installed latforge $version in ${prefix:-/}"
