/* Libraries opened at run time, so that one binary serves machines with and without them. */
#ifndef LF_BACKEND_LIBRARY_H
#define LF_BACKEND_LIBRARY_H

#include "generator/error.h"

#include <stdbool.h>

/* A library of the CUDA Toolkit. */
typedef struct {
    const char *title, *purpose; /* for messages */
    const char *files[2];        /* newest first */
    const char *variable;        /* of the environment, which may name it */
} lf_toolkit_part;

/* It stays mapped after dlclose: loading it is slow, and NVRTC does not survive being loaded twice. */
lf_status lf_toolkit_open(const lf_toolkit_part *part, void **library, lf_error *error);

/* Stores the address of the function `name` in the function pointer at `pointer`. */
bool lf_library_function(void *library, const char *name, void *pointer);

#endif
