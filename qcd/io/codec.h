/* Converting a chunk between the file's bytes and the field's numbers, and checking the numbers on the
 * way. */
#ifndef LF_QCD_IO_CODEC_H
#define LF_QCD_IO_CODEC_H

#include "qcd/io/chunk.h"

/* What the conversions have seen. It starts as zero, and accumulates over the chunks. */
typedef struct {
    int64_t unit_rows;
    int64_t open_rows; /* those that are zero, in the time links of the last slice */
    int64_t changed;   /* records that lf_chunk_round_trip() changed */
    bool has_bad;      /* a record that is not finite, which the rest describe */
    int bad_at[4], bad_direction;
} lf_findings;

/* Converts the part's bytes, which it may overwrite, to the chunk's numbers. A missing last row is rebuilt,
 * and slots without a record are zero. */
void lf_chunk_decode(const lf_chunk *chunk, lf_findings *findings);

/* Converts the chunk's numbers to the part's bytes. Of the findings it sets only the first record that is not
 * finite after rounding. */
void lf_chunk_encode(const lf_chunk *chunk, lf_findings *findings);

/* Encodes and decodes links or matrices, and counts the rows as a reader of the file would, and the records
 * that changed. */
void lf_chunk_round_trip(const lf_chunk *chunk, lf_findings *findings);

#endif
