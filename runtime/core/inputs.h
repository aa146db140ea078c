/* The files that a context has read, kept so that none of its outputs destroys one. All calls are local. */
#ifndef LF_CORE_INPUTS_H
#define LF_CORE_INPUTS_H

#include "runtime/core/context.h"
#include "runtime/core/origin.h"

#include <sys/stat.h>

/* What a file holds. Text is what the library writes, and a kernel's files are what it reads. */
typedef enum {
    LF_GAUGE_FILE,
    LF_TRANSFORM_FILE,
    LF_PROPAGATOR_FILE,
    LF_EIGENVECTOR_FILE,
    LF_MULTIGRID_FILE,
    LF_SPEC_FILE,
    LF_KERNEL_FILE,
    LF_TEXT_FILE
} lf_file_kind;

/* Such as "a gauge configuration". */
const char *lf_file_kind_name(lf_file_kind kind);

typedef struct {
    struct stat identity;
    lf_file_kind kind;
    lf_origin *origin;      /* shared with the field that was read; NULL for a spec */
    int fields_left;        /* in the file, after the one that was read */
    bool has_more_metadata; /* than a field can carry */
} lf_known_input;

/* Remembers a file that was read, in place of what was known of it. */
lf_status lf_inputs_add(lf_context *context, const lf_known_input *input);

/* Remembers the spec at `path`, if that is a regular file. */
lf_status lf_inputs_add_spec(lf_context *context, const char *path);

/* The input that `path` leads to, or NULL. The pointer is good until the next input is added. */
lf_known_input *lf_inputs_find(const lf_context *context, const char *path);

/* LF_ERR_ARGUMENT if `path` leads to an input of another kind, or to one that holds more than was read. The
 * message leaves out the path. */
lf_status lf_inputs_protect(lf_context *context, const char *path, lf_file_kind output);

#endif
