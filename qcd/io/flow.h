/* Streaming one field between a file and memory, a chunk at a time. All calls are collective. */
#ifndef LF_QCD_IO_FLOW_H
#define LF_QCD_IO_FLOW_H

#include "qcd/io/codec.h"

/* Of the whole lattice, except that `own` is this rank's. */
typedef struct {
    lf_checksum checksum;
    bool has_open_time; /* the time links of the last slice are zero */
    double unit_share;  /* of the other rows, those of unit length */
    bool is_exact;      /* after a rehearsal: the file would give back every number */
    lf_findings own;
} lf_scan;

/* The field is native, in double precision and on the device. It is left alone unless `fills`. */
lf_status lf_flow_in(const lf_file *file, const lf_section *section, size_t buffer_bytes, lf_field *field,
                     bool fills, lf_scan *scan);

/* Takes such a field too, and sets the words of the section's checksum. */
lf_status lf_flow_out(const lf_file *file, lf_section *section, size_t buffer_bytes, const lf_field *field);

/* Takes such a field of links or matrices, and finds all but the checksum that reading it back from a file of
 * that encoding would. Neither a file nor the field is touched. */
lf_status lf_flow_rehearse(const lf_field *field, const lf_encoding *encoding, size_t buffer_bytes,
                           lf_scan *scan);

/* A copy of the field that can flow, or NULL if it can itself. */
lf_status lf_flow_prepare(const lf_field *field, lf_field **copy);

/* Returns `failure`, naming the site, if the findings have a record that is not finite. */
lf_status lf_flow_expect_finite(const lf_field *field, const lf_findings *findings, lf_status failure);

#endif
