/* Gauge configurations and gauge transformations in files. docs/files.md describes the formats.
 * Every call is collective. A failed write leaves any earlier file at its path whole. */
#ifndef LATFORGE_IO_H
#define LATFORGE_IO_H

#include <latforge/field.h>

LF_BEGIN_DECLS

typedef struct {
    size_t size;
    int dims[4];          /* if not zero, the extents that the file must have */
    bool ignore_checksum; /* a wrong checksum, plaquette or link trace is then a warning */
} lf_read_params;

typedef struct {
    size_t size;
    const char *format;   /* "milc" or "nersc" */
    const char *checksum; /* "ok", "absent", or "mismatch" if that was ignored */
} lf_read_report;

/* The default is MILC for Nc 3 unless double is asked for, else NERSC. */
typedef enum { LF_FORMAT_DEFAULT, LF_FORMAT_MILC, LF_FORMAT_NERSC } lf_file_format;

typedef struct {
    size_t size;
    lf_file_format format;
    lf_precision precision; /* default: single for MILC, double for NERSC */
} lf_write_params;

/* Makes a double-precision field of the links as stored. `params` and `report` may be NULL. */
LF_API lf_status lf_gauge_read(lf_context *context, const char *path, const lf_read_params *params,
                               lf_field **links, lf_read_report *report);

/* `params` may be NULL. A directory, a device or a pipe at `path` is refused. */
LF_API lf_status lf_gauge_write(const lf_field *links, const char *path, const lf_write_params *params);

/* lf_gauge_write() with LF_FORMAT_MILC: SU(3) links in single precision. */
LF_API lf_status lf_gauge_write_milc(const lf_field *links, const char *path);

/* Refuses the path and the parameters that lf_gauge_write() would, so that a long job can fail before it
 * starts. Leaves no file behind. */
LF_API lf_status lf_gauge_check_write(lf_context *context, const char *path, int nc,
                                      const lf_write_params *params);

/* The same for a gauge transformation, a field of LF_MATRICES, as NERSC in double precision. */
LF_API lf_status lf_transform_read(lf_context *context, const char *path, const lf_read_params *params,
                                   lf_field **g, lf_read_report *report);
LF_API lf_status lf_transform_write(const lf_field *g, const char *path);

LF_END_DECLS
#endif
