#!/bin/sh
# test_dist.sh BUILD: installs from the archive of make dist, from a git URL and from an sdist, outside the
# checkout, and runs the main job in C and in Python once the sources are gone. Slow: each is built afresh.
# shellcheck source=tests/support/tap.sh disable=SC2317 # run_tests calls the functions
. tests/support/tap.sh
build=$1
checkout=$PWD
unset BUILD PYTHONPATH
export CFLAGS=-O0

new_environment() {
    need git pkg-config "${PYTHON:-python3}"
    [ -e .git ] || exit "$SKIPPED"
    [ -f "$scratch/correlator" ] || prepare_main_job "$build/bin/latforge"
    work=$(mktemp -d -p "$scratch")
    "${PYTHON:-python3}" -m venv "$work/venv"
    cp examples/main_job.c examples/main_job.py "$work"
}

# run_both_examples SOURCES: they go, and the prefix moves.
run_both_examples() {
    cd "$work"
    rm -rf "$1"
    mv prefix moved
    # shellcheck disable=SC2046 # one word for each flag
    ${CC:-cc} main_job.c $(PKG_CONFIG_PATH="$work/moved/$libdir/pkgconfig" pkg-config --cflags --libs latforge) -o job
    expect_main_job ./job
    expect_main_job venv/bin/python main_job.py
    moved/bin/latforge info "$scratch/gauge"
}

the_archive_installs_both() {
    new_environment
    make dist BUILD="$work"
    cd "$work"
    tar xzf latforge-*.tar.gz
    cd latforge-*/
    libdir=lib
    make install PREFIX="$work/prefix"
    "$work/venv/bin/pip" install .
    run_both_examples "$PWD"
}

a_git_url_installs_both_without_mpi() {
    new_environment
    export MPI=0
    git clone "file://$checkout" "$work/clone"
    "$work/venv/bin/pip" install "git+file://$work/clone"
    libdir=lib/x86_64-linux-gnu
    make -C "$work/clone" install PREFIX="$work/prefix" LIBDIR=$libdir
    if ldd "$work/prefix/$libdir/liblatforge.so" | grep libmpi; then false; fi
    run_both_examples "$work/clone"
}

an_sdist_makes_a_wheel_for_any_python() {
    new_environment
    "$work/venv/bin/pip" install build
    "$work/venv/bin/python" -m build --outdir "$work/dist"
    cd "$work"
    venv/bin/pip install dist/latforge-*-py3-none-linux_*.whl
    expect_main_job venv/bin/python main_job.py
    ls venv/lib/python*/site-packages/latforge/py.typed
    [ "$(cut -d / -f 1 venv/lib/python*/site-packages/latforge-*/RECORD | grep -cv ^latforge)" = 0 ]
}

run_tests the_archive_installs_both a_git_url_installs_both_without_mpi an_sdist_makes_a_wheel_for_any_python
