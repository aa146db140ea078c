/* The files of runtime/backend/embedded/, which the Makefile builds into the library as bytes. */
#ifndef LF_BACKEND_EMBEDDED_H
#define LF_BACKEND_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *bytes; /* followed by a NUL */
    size_t length;
} lf_embedded_file;

/* The executable of supervisor.c, and the text of arithmetic_probe.c. */
extern const lf_embedded_file lf_supervisor_program, lf_arithmetic_probe_source;

#endif
