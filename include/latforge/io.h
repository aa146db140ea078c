/* Gauge configurations in files. The one format is MILC's version 5. */
#ifndef LATFORGE_IO_H
#define LATFORGE_IO_H

#include <latforge/field.h>

LF_BEGIN_DECLS

typedef struct {
    size_t size;
    int dims[4];          /* if not zero, the extents that the file must have */
    bool ignore_checksum; /* a mismatch is then a warning */
} lf_read_params;

typedef struct {
    size_t size;
    const char *format;   /* "milc" */
    const char *checksum; /* "ok", or "mismatch" if that was ignored */
} lf_read_report;

/* Makes a double-precision field of the links as stored. `params` and `report` may be NULL. */
LF_API lf_status lf_gauge_read(lf_context *context, const char *path, const lf_read_params *params,
                               lf_field **links, lf_read_report *report);

/* Writes SU(3) links in single precision. A failure leaves any earlier file at `path` whole. */
LF_API lf_status lf_gauge_write_milc(const lf_field *links, const char *path);

LF_END_DECLS
#endif
