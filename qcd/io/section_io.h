/* Streaming one field between a file and memory, a chunk at a time. Calls are collective unless they say
 * otherwise. */
#ifndef LF_QCD_IO_SECTION_IO_H
#define LF_QCD_IO_SECTION_IO_H

#include "qcd/io/codec.h"

/* What a pass over a field has found. All is of the whole lattice, except that `own` is this rank's. */
typedef struct {
    lf_checksum checksum;
    bool has_open_time; /* the time links of the last slice are zero */
    double unit_share;  /* of the other rows, those of unit length */
    bool is_exact;      /* after a dry run: the file would give back every number */
    lf_findings own;
} lf_scan;

/* Reads a section into a field that is native, in double precision and on the device. Unless it `fills`, it
 * only scans the section and leaves the field alone. */
lf_status lf_section_read(const lf_file *file, const lf_section *section, size_t buffer_bytes,
                          lf_field *field, bool fills, lf_scan *scan);

/* Writes a field that is native, in double precision and on the device, and sets the words of the section's
 * checksum. A number that is not finite in the file's precision gives LF_ERR_NUMERIC. */
lf_status lf_section_write(const lf_file *file, lf_section *section, size_t buffer_bytes,
                           const lf_field *field);

/* A dry run of writing links or matrices in that encoding and reading them back. It fills in all of the scan
 * but the checksum, and touches neither a file nor the field, whose format is as for lf_section_write(). */
lf_status lf_section_dry_run(const lf_field *field, const lf_encoding *encoding, size_t buffer_bytes,
                             lf_scan *scan);

/* Makes a copy of the field in the format that lf_section_write() takes, for the caller to destroy. *copy is
 * NULL if the field has that format already. */
lf_status lf_section_plain_copy(const lf_field *field, lf_field **copy);

/* Returns `failure`, naming the site, if the findings have a record that is not finite. Local. */
lf_status lf_findings_expect_finite(const lf_field *field, const lf_findings *findings, lf_status failure);

#endif
