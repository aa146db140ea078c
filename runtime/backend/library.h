/* Libraries opened at run time, so that one binary serves machines with and without them. */
#ifndef LF_BACKEND_LIBRARY_H
#define LF_BACKEND_LIBRARY_H

#include "generator/base/text.h"

/* A library of the CUDA Toolkit. */
typedef struct {
    const char *title, *purpose; /* for messages */
    const char *files[2];        /* newest first */
    int cuda_versions[2];        /* the major version that each file belongs to; zero if any will do */
    const char *variable;        /* of the environment, which may name it */
} lf_toolkit_part;

/* The major version of CUDA that a library should have. */
typedef struct {
    int major;     /* the driver's; zero without one, and then that of CUDA_HOME is taken */
    bool is_limit; /* the driver has to run the library's code, so a later version will not do */
} lf_cuda_version;

/* Appends the names under which dlopen() may find the library, best first, each followed by a NUL. If the
 * part's variable is set, there is only that. Nothing is loaded. */
void lf_toolkit_candidates(const lf_toolkit_part *part, lf_cuda_version wanted, lf_text *names);

/* LF_ERR_UNAVAILABLE, with the message for when no candidate loads. `cause` is why the last did not. */
lf_status lf_toolkit_missing(const lf_toolkit_part *part, lf_cuda_version wanted, const char *cause,
                             lf_error *error);

/* Opens the first candidate that loads. It stays mapped after dlclose(), since loading it is slow. */
lf_status lf_toolkit_open(const lf_toolkit_part *part, lf_cuda_version wanted, void **library,
                          lf_error *error);

/* Stores the address of the function `name` in the function pointer at `pointer`. False if the library has
 * none. */
bool lf_library_function(void *library, const char *name, void *pointer);

#endif
