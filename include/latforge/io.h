/* Gauge configurations, gauge transformations and propagators in files. docs/files.md describes the formats.
 * Every call but the last is collective. A failed write leaves any earlier file at its path whole. */
#ifndef LATFORGE_IO_H
#define LATFORGE_IO_H

#include <latforge/field.h>

LF_BEGIN_DECLS

typedef struct {
    size_t size;
    int dims[4];          /* if not zero, the extents that the file must have, or has without saying so */
    bool ignore_checksum; /* a wrong checksum, plaquette or link trace is then a warning */
    size_t buffer_bytes;  /* about the most that a rank holds of the data on its way; default 4 to 64 MiB */
} lf_read_params;

typedef struct {
    size_t size;
    const char *format;     /* "milc", "nersc", "ildg", "scidac" or "openqcd" */
    const char *checksum;   /* "ok", "absent", or "mismatch" if that was ignored */
    lf_precision precision; /* of the file */
    bool has_open_time;     /* the time links of the last slice are zero */
    int fields_left;        /* in a gauge file, after the one that was read */
} lf_read_report;

/* The default is MILC for Nc 3 unless double is asked for, else NERSC. */
typedef enum {
    LF_FORMAT_DEFAULT,
    LF_FORMAT_MILC,
    LF_FORMAT_NERSC,
    LF_FORMAT_ILDG,
    LF_FORMAT_SCIDAC,
    LF_FORMAT_OPENQCD
} lf_file_format;

typedef struct {
    size_t size;
    lf_file_format format;
    lf_precision precision; /* default: single for MILC, else double */
    size_t buffer_bytes;    /* as for reading */
} lf_write_params;

/* Makes a double-precision field of the links as stored. `params` and `report` may be NULL. */
LF_API lf_status lf_gauge_read(lf_context *context, const char *path, const lf_read_params *params,
                               lf_field **links, lf_read_report *report);

/* `params` may be NULL. A directory, a device or a pipe at `path` is refused. */
LF_API lf_status lf_gauge_write(const lf_field *links, const char *path, const lf_write_params *params);

/* Refuses the path and the parameters that lf_gauge_write() would, so that a long job can fail before it
 * starts. Leaves no file behind. */
LF_API lf_status lf_gauge_check_write(lf_context *context, const char *path, int nc,
                                      const lf_write_params *params);

/* The same for a gauge transformation, a field of LF_MATRICES, as NERSC in double precision. */
LF_API lf_status lf_transform_read(lf_context *context, const char *path, const lf_read_params *params,
                                   lf_field **g, lf_read_report *report);
LF_API lf_status lf_transform_write(const lf_field *g, const char *path);

/* Writes each of a set of solutions after its source, in USQCD's SciDAC layout, for ns 1 or 4. Members go by
 * source spin and colour, colour fastest. There may be several times as many solutions as sources, as for
 * several masses; if the sources are then no whole propagator, the file names no spins or colours.
 * `description` is kept in the file; it and `params` may be NULL. */
LF_API lf_status lf_propagator_write(const lf_field *solutions, const lf_field *sources, const char *path,
                                     const char *description, const lf_write_params *params);

/* Makes double-precision sets of the file's solutions and sources. Complex sources have nc 1 and ns 1, and
 * *sources is NULL if the file has none. `params`, `sources` and `report` may be NULL. */
LF_API lf_status lf_propagator_read(lf_context *context, const char *path, const lf_read_params *params,
                                    lf_field **solutions, lf_field **sources, lf_read_report *report);

/* Removes the temporary file of a write in progress, which then fails. It is meant for the handler of a
 * signal that ends the program, and is safe there. */
LF_API void lf_context_abandon_write(const lf_context *context);

LF_END_DECLS
#endif
