#!/bin/sh
# test_install.sh BUILD: make install into a staging folder, which is then moved and used as a newcomer would.
# shellcheck source=tests/support/tap.sh disable=SC2317 # run_tests calls the functions
. tests/support/tap.sh
build=$1
checkout=$PWD
prefix=$scratch/moved
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"

an_installation_can_be_staged_and_moved() {
    make install BUILD="$build" DESTDIR="$scratch/it's a stage" PREFIX=/opt/latforge
    mv "$scratch/it's a stage/opt/latforge" "$prefix"
    [ -z "$(find "$scratch/it's a stage" ! -type d)" ]
    if grep -rIl -e "$checkout" -e "$scratch" "$prefix"; then false; fi
    cd "$scratch"
    prepare_main_job "$prefix/bin/latforge"
}

the_shared_library_exports_the_headers_and_no_more() {
    readelf -d "$prefix/lib/liblatforge.so" | grep 'SONAME.*\[liblatforge\.so\.[0-9]*\]'
    nm -D --defined-only "$prefix/lib/liblatforge.so" | awk '{ print $3 }' | sort >"$scratch/exported"
    cat "$prefix"/include/latforge/*.h | sed -n 's/^LF_API[^(]*\(lf_[a-z0-9_]*\)(.*/\1/p' | sort >"$scratch/declared"
    diff "$scratch/declared" "$scratch/exported"
    [ -z "$(nm -g --defined-only "$prefix/lib/liblatforge.a" | awk 'NF == 3 && $3 !~ /^lf_/')" ]
}

pkg_config_builds_the_main_job() {
    need pkg-config
    [ "latforge $(pkg-config --modversion latforge)" = "$("$prefix/bin/latforge" --version)" ]
    cd "$scratch"
    # shellcheck disable=SC2046 # one word for each flag
    ${CC:-cc} -Wall -Wextra -Werror "$checkout/examples/main_job.c" $(pkg-config --cflags --libs latforge) -o job
    ldd job | grep -F "$prefix/"
    expect_main_job ./job
    # shellcheck disable=SC2046
    ${CC:-cc} "$checkout/examples/main_job.c" -o static_job \
        $(pkg-config --static --cflags --libs latforge | sed 's/-llatforge/-l:liblatforge.a/')
    fails_with "absent: cannot open" ./static_job absent
}

cmake_builds_the_main_job() {
    need cmake
    mkdir "$scratch/project"
    cd "$scratch/project"
    cp "$checkout/examples/main_job.c" .
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(job C)
find_package(latforge 1000 QUIET)
if(latforge_FOUND)
  message(FATAL_ERROR "a later version was found")
endif()
find_package(latforge 0.1 REQUIRED)
foreach(target latforge static)
  add_executable(${target}_job main_job.c)
  target_link_libraries(${target}_job latforge::${target})
endforeach()
END
    cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build build
    fails_with "absent: cannot open" build/latforge_job absent
    expect_main_job build/static_job
}

# With MILC's own way of compiling and linking, and no library path.
a_program_for_quda_needs_only_the_folder_milc() {
    home=$prefix/milc
    cd "$scratch"
    nm -D --defined-only "$home/lib/libquda.so" | awk '{ print $3 }' | sort >exported
    sed -n 's/^[a-z][a-z *]*\(quda[A-Za-z0-9]*\)(.*/\1/p' "$home/include/quda_milc_interface.h" | sort | diff - exported
    cat >start.c <<'END'
#include <quda.h>
#include <quda_milc_interface.h>
int main(void)
{
    qudaSetMPICommHandle(NULL);
    qudaInit((QudaInitArgs_t){QUDA_SUMMARIZE, {(int[]){4, 4, 4, 4}, (int[]){1, 1, 1, 1}, 0}});
    qudaFinalize();
}
END
    ${CC:-cc} -std=c99 -Wall -Wextra -Wpedantic -Werror -I"$home/include" -c start.c
    c++ start.o -Wl,-rpath "$home/lib" -L"$home/lib" -lquda -o start
    LATFORGE_MILC_BACKEND=host ./start | grep -F "backend = host"
    fails_with "allowed: auto, cuda, host" env LATFORGE_MILC_BACKEND=gpu ./start
}

the_man_page_has_every_command_and_option() {
    page=$prefix/share/man/man1/latforge.1
    commands=$("$prefix/bin/latforge" --help | awk '/^  [a-z]/ { print $1 }')
    echo "$commands" | grep -x solve
    for command in $commands; do
        "$prefix/bin/latforge" "$command" --help | awk '/^  -/ { print $1 }' >"$scratch/options"
        sed -n "/^\.SS $command\$/,/^\.S[SH]/p" "$page" | sed -n 's/^\\fB\([^ ]*\)\\fR.*/\1/p' | tr -d "\\\\" |
            diff "$scratch/options" -
    done
    grep -x '.B LATFORGE_CACHE_DIR' "$page"
    ! command -v groff || [ -z "$(groff -man -ww -z "$page" 2>&1)" ]
}

uninstalling_leaves_only_the_files_of_others() {
    touch "$prefix/lib/libother.so"
    make uninstall PREFIX="$prefix"
    [ "$(find "$prefix" ! -type d -o -name '*latforge*' -o -name milc)" = "$prefix/lib/libother.so" ]
    fails_with "not installed" make uninstall PREFIX="$prefix"
    fails_with "within PREFIX" make install BUILD="$build" PREFIX="$prefix" LIBDIR=/usr/lib
}

run_tests an_installation_can_be_staged_and_moved the_shared_library_exports_the_headers_and_no_more \
    pkg_config_builds_the_main_job cmake_builds_the_main_job a_program_for_quda_needs_only_the_folder_milc \
    the_man_page_has_every_command_and_option uninstalling_leaves_only_the_files_of_others
