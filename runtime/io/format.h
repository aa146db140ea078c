/* What a file format provides: its header and its checksum. read.c and write.c do the rest. */
#ifndef LF_IO_FORMAT_H
#define LF_IO_FORMAT_H

#include "runtime/io/stored.h"

typedef struct {
    int count; /* 0 if the file has none */
    uint32_t words[2];
} lf_checksum;

enum { LF_MEAN_PLAQUETTE, LF_MEAN_LINK_TRACE, LF_MEANS };

/* A mean over the links, as a header prints it. */
typedef struct {
    char text[48];     /* empty if the header has none */
    double value;      /* NaN if the text is no number */
    double last_digit; /* the worth of one unit in it */
} lf_printed_mean;

typedef struct {
    int64_t bytes; /* before the first site */
    int dims[4];
    lf_encoding encoding;
    /* The byte order is shown by a magic number, or claimed by a label that may be wrong, or guessed. */
    enum { LF_BYTES_SHOWN, LF_BYTES_CLAIMED, LF_BYTES_GUESSED } byte_order;
    lf_checksum checksum;
    lf_printed_mean means[LF_MEANS];
} lf_header;

/* The first bytes of a file. Zeros follow a shorter one, so a signature can be compared without a check. */
enum { LF_START_BYTES = 1 << 18 };
typedef struct {
    size_t count;
    char bytes[LF_START_BYTES];
} lf_file_start;

typedef struct {
    const char *name, *title; /* for reports, and for messages */

    bool (*recognises)(const lf_file_start *start);
    /* Fills in a zeroed header, and may overwrite `start`. The extents are checked later. */
    lf_status (*parse)(lf_file_start *start, lf_header *header, lf_error *error);
    /* Collective. */
    lf_status (*checksum)(const lf_stored *stored, lf_checksum *checksum);

    int only_nc;         /* 0 for any */
    lf_precision widest; /* and the default */
    bool writes_big_endian, writes_means;
    /* Equal headers give equal bytes: there is no date. */
    void (*print)(const lf_header *header, lf_text *out);
} lf_format;

extern const lf_format lf_milc_format, lf_nersc_format;

#define LF_BAD_FILE(error, ...) LF_FAIL(error, LF_ERR_INPUT, __VA_ARGS__)

/* Collective. */
lf_status lf_means_measure(const lf_field *links, double means[LF_MEANS]);

/* Puts the path before the message of a failure. Returns `status`. */
lf_status lf_file_blame(lf_context *context, const char *path, lf_status status);

#endif
