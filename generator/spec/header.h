/* A user's header, as the text that goes into a unit. */
#ifndef LF_GENERATOR_SPEC_HEADER_H
#define LF_GENERATOR_SPEC_HEADER_H

#include "generator/base/text.h"

enum { LF_MAX_HEADER_BYTES = 1 << 20, LF_MAX_HEADER_FILES = 64 };

typedef struct {
    lf_text source;    /* with the user's other files in place, and #line to say where each line is from */
    lf_text templates; /* the #include lines of the library's own */
    lf_text files;     /* the paths that were read, with NULs between them */
    uint64_t hash;     /* of what the files hold, wherever they are */
} lf_kernel_header;

/* `header` starts as {0}, and is freed whatever happens. */
lf_status lf_header_read(lf_kernel_header *header, const char *path, lf_error *error);
void lf_header_free(lf_kernel_header *header);

/* Appends the path of `name`. A relative one starts from the folder of the file `beside`, if given. */
void lf_path_beside(lf_text *path, const char *beside, const char *name);

/* Appends a file as UTF-8. A message names it. */
lf_status lf_text_file_read(lf_text *text, const char *path, size_t limit, lf_error *error);

#endif
