/* Gauge configurations, gauge transformations and propagators in files. docs/files.md describes the formats.
 *
 * Every call but lf_context_abandon_write() is collective. It gives LF_ERR_RANKS, before anything is written,
 * if the ranks differ in its parameters, in an output's path, or in the bytes of an input.
 *
 * A failed write leaves any earlier file at its path whole. A context remembers the files that it has read,
 * and refuses with LF_ERR_ARGUMENT an output that would replace one of another kind, or one that holds more
 * than was read. */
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

/* lf_gauge_write() says what the default is. */
typedef enum {
    LF_FORMAT_DEFAULT,
    LF_FORMAT_MILC,
    LF_FORMAT_NERSC,
    LF_FORMAT_ILDG,
    LF_FORMAT_SCIDAC,
    LF_FORMAT_OPENQCD
} lf_file_format;

/* Of the solutions in a Wilson propagator's file. Chroma needs colour fastest, and MILC spin fastest. The
 * default is colour fastest, but solutions that were read from a file keep its order. */
typedef enum { LF_ORDER_DEFAULT, LF_COLOUR_FASTEST, LF_SPIN_FASTEST } lf_propagator_order;

typedef struct {
    size_t size;
    lf_file_format format;
    lf_precision precision;    /* default: single for MILC, else double; but see lf_gauge_write() */
    size_t buffer_bytes;       /* as for reading */
    lf_propagator_order order; /* for propagators */
} lf_write_params;

/* Makes a double-precision field of the links as they are stored, without reunitarising them. The format is
 * recognised from the file's contents. A file that is missing or cut short, or that disagrees with its own
 * checksum, plaquette or link trace, gives LF_ERR_INPUT and a NULL *links. `params` and `report` may be
 * NULL. */
LF_API lf_status lf_gauge_read(lf_context *context, const char *path, const lf_read_params *params,
                               lf_field **links, lf_read_report *report);

/* Writes links. `params` may be NULL. A directory, a device or a pipe at `path` is refused.
 *
 * Links that were read from a file, and their copies, remember it. Its metadata goes into any format that has
 * a place for it. With no format given they go back in the file's, if that holds the precision asked for; and
 * with no precision either, in the file's precision if that holds them exactly. Other links that replace a
 * file which the context has read take its metadata, and by default its format. Failing all that, the format
 * is NERSC, but for Nc 3 it is MILC if single is asked for, or by default if single holds the links exactly
 * or they come from lf_links_generate(). */
LF_API lf_status lf_gauge_write(const lf_field *links, const char *path, const lf_write_params *params);

/* Gives the error that lf_gauge_write() would for this path, Nc and parameters, so that a long job can fail
 * before it starts. It leaves no file behind. */
LF_API lf_status lf_gauge_check_write(lf_context *context, const char *path, int nc,
                                      const lf_write_params *params);

/* Makes a double-precision field of LF_MATRICES from the file of a gauge transformation. `params` and
 * `report` may be NULL. */
LF_API lf_status lf_transform_read(lf_context *context, const char *path, const lf_read_params *params,
                                   lf_field **g, lf_read_report *report);

/* Writes a gauge transformation, a field of LF_MATRICES, as NERSC in double precision. */
LF_API lf_status lf_transform_write(const lf_field *g, const char *path);

/* Gives the error that lf_transform_write() would for this path and Nc. It leaves no file behind. */
LF_API lf_status lf_transform_check_write(lf_context *context, const char *path, int nc);

/* Writes each of a set of solutions after its source, in USQCD's SciDAC layout, for ns 1 or 4. Members go by
 * source spin and colour, colour fastest, whatever the order in the file. There may be several times as many
 * solutions as sources, as for several masses; if the sources are then no whole propagator, the file names no
 * spins or colours. `description` is kept in the file. If it is NULL, solutions that were read from a file
 * keep that file's. `params` may be NULL. */
LF_API lf_status lf_propagator_write(const lf_field *solutions, const lf_field *sources, const char *path,
                                     const char *description, const lf_write_params *params);

/* Gives the error that lf_propagator_write() would for sets of that many `sources` and `solutions`, with that
 * nc and ns, so that a job can fail before it solves. It leaves no file behind. `params` may be NULL. */
LF_API lf_status lf_propagator_check_write(lf_context *context, const char *path, int nc, int ns, int sources,
                                           int64_t solutions, const lf_write_params *params);

/* Makes double-precision sets of the file's solutions and sources. Where the file labels its solutions, they
 * are sorted by source spin and colour, colour fastest, each with its source. Complex sources have nc 1 and
 * ns 1, and *sources is NULL if the file has none. `params`, `sources` and `report` may be NULL. */
LF_API lf_status lf_propagator_read(lf_context *context, const char *path, const lf_read_params *params,
                                    lf_field **solutions, lf_field **sources, lf_read_report *report);

/* Replaces the file at `path` by the first rank's `text`, all at once. A file that holds that text already
 * keeps its date. A pipe, a terminal or a standard stream, such as /dev/stdout, is written to as it is. */
LF_API lf_status lf_file_save_text(lf_context *context, const char *path, const char *text);

/* Gives the error that lf_file_save_text() would for this path. It leaves no file behind. */
LF_API lf_status lf_file_check_save_text(lf_context *context, const char *path);

/* Gives LF_ERR_ARGUMENT if two paths lead to one file, which need not exist yet. A job with several outputs
 * calls it before it starts. Either path may be NULL, for a file that the job does not have. */
LF_API lf_status lf_file_check_apart(lf_context *context, const char *path, const char *other);

/* Removes the temporary file of a write in progress, which then fails. It is meant for the handler of a
 * signal that ends the program, and is safe there. */
LF_API void lf_context_abandon_write(const lf_context *context);

LF_END_DECLS
#endif
