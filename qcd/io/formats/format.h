/* What a format of gauge files provides to read.c and write.c: reading and printing all but the links. */
#ifndef LF_QCD_IO_FORMATS_FORMAT_H
#define LF_QCD_IO_FORMATS_FORMAT_H

#include "qcd/io/formats/values.h"

enum { LF_MEAN_PLAQUETTE, LF_MEAN_LINK_TRACE, LF_MEANS };

typedef struct {
    int dims[4];
    lf_section section;
    /* The byte order is shown by the format, or claimed by a label that may be wrong, or guessed. */
    enum { LF_BYTES_SHOWN, LF_BYTES_CLAIMED, LF_BYTES_GUESSED } byte_order;
    lf_printed_mean means[LF_MEANS];
    lf_printed_mean noted_plaquette; /* some writers do not normalise it, so a mismatch is a warning */
    /* Only for writing. A reader adds the metadata to its input's origin. */
    const lf_text *metadata;
    bool has_open_time;
} lf_header;

typedef struct {
    const char *name, *title; /* for reports, and for messages */

    /* By the start of the file. NULL if another format's reader covers this one. */
    bool (*recognises)(const lf_input *in);
    /* Fills in a zeroed header. The extents, and the section's size, are checked later. */
    lf_status (*parse)(lf_input *in, lf_header *header);

    /* How it is written. */
    int only_nc;                 /* 0 for any */
    lf_precision only_precision; /* 0 for either */
    bool is_big_endian, has_means, states_boundary, may_omit_last_row;
    lf_file_order order;
    lf_checksum_kind checksum;
    /* What comes before the links, of a length that the checksum does not change, and what comes after. Equal
     * headers give equal bytes: the time of writing is not recorded. */
    void (*print)(const lf_header *header, lf_text *before, lf_text *after);
} lf_format;

extern const lf_format lf_milc_format, lf_nersc_format, lf_ildg_format, lf_scidac_format, lf_openqcd_format;

/* Indexed by lf_file_format, and in the order in which they are tried. The first is NULL. */
enum { LF_FORMATS = LF_FORMAT_OPENQCD + 1 };
extern const lf_format *const lf_formats[LF_FORMATS];

/* Places the section after a header of `bytes`, for a format whose links fill the rest of the file. Refuses a
 * file that is shorter than the header. */
lf_status lf_header_ends(const lf_input *in, size_t bytes, lf_header *header);

#endif
