/* The checksums of the formats, taken over the stored bytes in pieces of any order. */
#ifndef LF_QCD_IO_CHECKSUM_H
#define LF_QCD_IO_CHECKSUM_H

#include "qcd/io/file_part.h"
#include "qcd/io/section.h"

/* In MILC's checksums word i is rotated by i mod 29 for one sum and i mod 31 for the other, so words that are
 * a multiple of this apart can be combined first. */
enum { LF_SUM_LANES = 29 * 31 };

/* The checksum of the parts that this rank has seen so far. Set the first three members, and zero the
 * rest. */
typedef struct {
    lf_context *context;
    const lf_section *section;
    int64_t sites_before; /* on the time slices before the section's first */
    uint32_t words[2], whole_lattice_words[2], lanes[LF_SUM_LANES];
} lf_partial_checksum;

/* Adds a part of the section, with its bytes as the file has them. */
void lf_checksum_add(lf_partial_checksum *partial, const lf_file_part *part);

/* Combines the checksums of all ranks. Collective. */
lf_status lf_checksum_finish(const lf_partial_checksum *partial, lf_checksum *sum);

/* Whether `found`, which the section's bytes give, is what the file says. */
bool lf_checksum_matches(const lf_section *section, const lf_checksum *found);

#endif
