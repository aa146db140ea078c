#!/bin/sh
# check-rooms.sh BUILD: each folder uses only those before it, judged by the symbols that its objects need. Front
# ends use only the public API, and no folder is a heap. docs/architecture.md says what each folder is for.
set -eu
build=$1

rooms="generator/base generator/expression generator/spec generator/prune generator/emit
       runtime/backend runtime/ranks runtime/core runtime/field runtime/compile runtime/kernel runtime/ghosts
       runtime/algebra qcd/solver qcd/eigen qcd/gauge qcd/dirac qcd/io qcd/multigrid qcd/measure qcd/hmc qcd/jobs
       cli/check cli milc examples"
most_files=34

# Objects are named after the sources, so that one left by a file that has moved does not count.
objects=$(find generator runtime qcd cli milc examples -name '*.c' ! -path '*/embedded/*' ! -name 'no_*.c' |
    sed "s|^|$build/obj/|; s|\.c$|.o|")

# shellcheck disable=SC2086 # these are lists
{
    nm -D --defined-only "$build/lib/liblatforge.so" | sed 's/.* /public /'
    nm -A -g $objects | sed "s|^$build/obj/||; s|\.o:[0-9a-f]*||"
} | ROOMS=$rooms awk '
    function room_of(file, i) {
        for (i = 1; i <= count; i++)
            if (index(file, room[i] "/") == 1)
                return i
        complain(file ".c is in no room")
    }
    function complain(message) { if (!said[message]++) print message; failed = 1 }
    BEGIN { count = split(ENVIRON["ROOMS"], room, " ") }
    $1 == "public" { is_public[$2] = 1; next }
    $2 == "U" { user[++uses] = $1; used[uses] = $3; next }
    $3 != "main" { home[$3] = $1 }
    END {
        for (i = 1; i <= uses; i++) {
            if (!(used[i] in home))
                continue
            from = room_of(user[i])
            to = room_of(home[used[i]])
            if (to > from)
                complain(user[i] ".c uses " used[i] ", from the later room " room[to])
            else if (room[from] ~ /^(cli|milc|examples)/ && to != from && room[to] !~ /^cli/ && !is_public[used[i]])
                complain(user[i] ".c uses " used[i] ", which is not public")
        }
        exit failed
    }'

find generator runtime qcd cli milc templates tests include -type f ! -name '*.pyc' | sed 's|/[^/]*$||' | sort | uniq -c |
    awk -v most=$most_files '$1 > most { print $2 " has " $1 " files; split it"; failed = 1 } END { exit failed }'
