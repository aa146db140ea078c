/* Converting a chunk between its two forms, and looking at the numbers on the way. */
#ifndef LF_QCD_IO_CODEC_H
#define LF_QCD_IO_CODEC_H

#include "qcd/io/chunk.h"

/* Starts as zero, and gathers over the chunks. */
typedef struct {
    int64_t unit_rows;
    int64_t open_rows; /* those that are zero, in the time links of the last slice */
    int64_t changed;   /* records that lf_chunk_rehearse() did not get back as they were */
    bool has_bad;      /* a record that is not finite, which the rest describe */
    int bad_at[4], bad_direction;
} lf_findings;

/* From the part's bytes, which it may overwrite, to the numbers. A missing last row is rebuilt, and slots
 * without a record are zero. */
void lf_chunk_decode(const lf_chunk *chunk, lf_findings *findings);

/* The other way. It finds only what is not finite, after rounding. */
void lf_chunk_encode(const lf_chunk *chunk, lf_findings *findings);

/* Takes links or matrices there and back, and finds what a reader of the file would, and what has changed. */
void lf_chunk_rehearse(const lf_chunk *chunk, lf_findings *findings);

#endif
