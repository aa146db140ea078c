/* What the writers of all contents share. */
#ifndef LF_QCD_IO_OUTPUT_H
#define LF_QCD_IO_OUTPUT_H

#include "qcd/io/input.h"

/* Copies the caller's parameters, and refuses a format, a precision or an order that no file has. */
lf_status lf_output_params(lf_context *context, const lf_write_params *given, lf_write_params *params);

/* Refuses a field or a path that cannot be written, naming the calling function. */
lf_status lf_output_expect(const lf_field *field, lf_field_kind kind, const char *path, const char *caller);

/* LF_ERR_RANKS unless all ranks give the same path, and the same `facts` about what is written there.
 * Collective. */
lf_status lf_output_agree(lf_context *context, const char *path, const int64_t *facts, int count);

/* lf_file_create(), unless that would destroy an input. Collective. */
lf_status lf_output_create(lf_context *context, const char *path, lf_file_kind kind, lf_file_filler *fill,
                           void *data);

/* Appends what a format has before and after a section's data. The length of what comes before must not
 * depend on the section's checksum. */
typedef void lf_framer(const lf_section *section, const void *data, lf_text *before, lf_text *after);

/* Writes a field at *position, between the texts that `print` gives, and moves the position past them.
 * Collective. */
lf_status lf_output_write(const lf_file *file, int64_t *position, lf_section section, size_t buffer_bytes,
                          const lf_field *field, lf_framer *print, const void *data);

#endif
