#!/bin/sh
# check-includes.sh [ROOT]: fails on an #include that goes against the direction of the folders, as
# docs/architecture.md gives it.
set -eu
cd "${1:-.}"
find cli examples generator include runtime templates -name '*.[ch]' -exec awk '
    BEGIN {
        may["include"] = "latforge"
        may["templates"] = ""
        may["generator"] = "latforge templates/abi.h"
        may["runtime/backend"] = may["generator"] " generator"
        may["runtime/core"] = may["runtime/backend"] " templates runtime/backend"
        may["runtime/comm"] = may["runtime/core"] " runtime/core"
        may["runtime/qcd"] = may["runtime/io"] = may["runtime/comm"] " runtime/comm"
        # The commands check and bench compare with the plain references.
        may["cli"] = "latforge tests/matrix"
        may["examples"] = "latforge"
    }
    function refuse(reason) {
        print FILENAME ":" FNR ": includes " header ", but " reason
        failed = 1
    }
    function is_among(places,    list, count, i) {
        count = split(places, list, " ")
        for (i = 1; i <= count; i++)
            if (header == list[i] || index(header, list[i] "/") == 1)
                return 1
        return 0
    }
    /^[ \t]*#[ \t]*include[ \t]*["<]/ {
        split(FILENAME, part, "/")
        room = part[1] == "runtime" ? part[1] "/" part[2] : part[1]
        match($0, /["<][^">]*/)
        header = substr($0, RSTART + 1, RLENGTH - 1)
        is_quoted = substr($0, RSTART, 1) == "\""
        names_folder = is_among("cli examples generator include latforge runtime templates tests")
        if (!(room in may))
            refuse(room " has no rule in check-includes.sh")
        else if (header ~ /\.\.\//)
            refuse("no path may climb")
        else if (header ~ /(^|\/)mpi\.h$/ && room != "examples" && FILENAME !~ /(comm\/mpi[a-z_]*\.[ch]|latforge\/mpi\.h)$/)
            refuse("only runtime/comm/mpi* and <latforge/mpi.h> see MPI")
        else if (names_folder && !is_among(room " " may[room]))
            refuse(room " may use only itself" (may[room] ? " and: " may[room] : ""))
        else if (room == "templates" && !is_quoted)
            refuse("NVRTC has no system headers")
    }
    END { exit failed }' {} + >&2
