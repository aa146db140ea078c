/* MILC's files of rational approximations. */
#ifndef LF_QCD_HMC_RATIONAL_MILC_FILE_H
#define LF_QCD_HMC_RATIONAL_MILC_FILE_H

#include "runtime/core/context.h"

#include <latforge/sea.h>

enum { LF_MOST_FILE_FIELDS = 64, LF_FILE_MASSES = 4 };

typedef struct {
    int count;
    lf_pseudofermion fields[LF_MOST_FILE_FIELDS];
    /* What each field stands for. Flavours are negative for a mass that is divided out, and 0 for none. */
    double masses[LF_MOST_FILE_FIELDS][LF_FILE_MASSES], flavours[LF_MOST_FILE_FIELDS][LF_FILE_MASSES];
} lf_rational_file;

/* Each function is compared with the powers that the file states for it, which gives its error and its top.
 * Any mistake is LF_ERR_INPUT, with `name` and the line. */
lf_status lf_rational_file_parse(lf_rational_file *file, const lf_text *bytes, const char *name,
                                 lf_error *error);

/* The first rank reads the file for all. Collective. */
lf_status lf_rational_file_read(lf_context *context, const char *path, lf_rational_file *file);

#endif
