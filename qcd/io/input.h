/* A file that is being read: what the readers of all formats and contents share. */
#ifndef LF_QCD_IO_INPUT_H
#define LF_QCD_IO_INPUT_H

#include "qcd/io/section_io.h"
#include "runtime/core/inputs.h"

#include <latforge/io.h>

/* The most of a header, or of a record of text, that is looked at. */
enum { LF_TEXT_BYTES = 1 << 18 };

typedef struct {
    lf_file file;
    lf_file_kind kind; /* that the caller wants */
    int64_t bytes;
    lf_read_params params;
    lf_read_report report;
    lf_origin *origin;      /* readers fill it in for the first field */
    bool has_more_metadata; /* than the origin has room for */
    /* The latest that lf_input_fetch() got, at first the start of the file. Zeros follow it, so a signature
     * can be compared without a check. */
    char *text;
    size_t text_bytes;
    void *result; /* for a reader that makes something other than fields */
} lf_input;

#define LF_BAD_FILE(in, ...) LF_FAIL(&(in)->file.context->error, LF_ERR_INPUT, __VA_ARGS__)

/* Reads the contents of an open input into one or two new fields. */
typedef lf_status lf_input_reader(lf_input *in, lf_field *fields[2]);

/* Opens the file and has `read` fill `fields`, which are kept only if all ranks succeed. The context then
 * remembers the file. It borrows from the caller's frame. Collective. */
lf_status lf_input_read(lf_context *context, const char *path, lf_file_kind kind,
                        const lf_read_params *params, lf_input_reader *read, lf_field *fields[2],
                        lf_read_report *report);

/* The same for a reader that makes no fields. It finds `result` in the input, and the caller frees what a
 * failure leaves there. */
lf_status lf_input_read_object(lf_context *context, const char *path, lf_file_kind kind,
                               const lf_read_params *params, lf_input_reader *read, void *result);

/* Reads `bytes` at `offset`, but at most LF_TEXT_BYTES, into the input's text. */
lf_status lf_input_fetch(lf_input *in, int64_t offset, int64_t bytes);

/* Warns, with the file's path, of something that all ranks have found alike. Only the first rank speaks. */
void lf_input_warn(const lf_input *in, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Reports a failed check of the file's integrity: as LF_ERR_INPUT, with a message that ends in `verdict`, or
 * as a warning if the caller set ignore_checksum. */
lf_status lf_input_mismatch(const lf_input *in, const lf_error *finding, const char *verdict);

/* Refuses extents that no lattice has, or that the caller did not ask for. */
lf_status lf_input_check_dims(const lf_input *in, const int dims[4]);
/* Refuses a section that is not as large as the extents need. */
lf_status lf_input_check_size(const lf_input *in, const lf_section *section, const int dims[4]);

/* Checks the checksum, then that the numbers are finite, and keeps the report up to date. */
lf_status lf_input_verify(lf_input *in, const lf_section *section, const lf_field *field,
                          const lf_scan *scan);

/* Puts the path before the message of a failure. Returns `status`. */
lf_status lf_file_prefix_error(lf_context *context, const char *path, lf_status status);

#endif
