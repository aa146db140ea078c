#!/bin/sh
# Once a function has entered a frame, it returns only through lf_leave(). See runtime/core/frame.h.
set -eu
find runtime qcd -name '*.c' -print0 | xargs -0 awk '
    /^}/ || /^    [a-z_ ]*= lf_leave\(/ { in_frame = 0 }
    in_frame && (/(^|[ ;])return[ ;]/ && !/return lf_leave\(/ || /LF_TRY\(|LF_NEED(_HANDLE)?\(/) {
        print FILENAME ":" FNR ": this returns without leaving its frame"
        failed = 1
    }
    /lf_frame frame =/ && FILENAME !~ /core\/frame\.c$/ { in_frame = 1 }
    END { exit failed }'
