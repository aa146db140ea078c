/* Libraries opened at run time, so that one binary serves machines with and without them. */
#ifndef LF_BACKEND_LIBRARY_H
#define LF_BACKEND_LIBRARY_H

#include <stdbool.h>

/* Stores the address of the function `name` in the function pointer at `pointer`. */
bool lf_library_function(void *library, const char *name, void *pointer);

#endif
