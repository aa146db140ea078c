/* The checksums of the formats, taken over the stored bytes in pieces of any order. */
#ifndef LF_QCD_IO_CHECKSUM_H
#define LF_QCD_IO_CHECKSUM_H

#include "qcd/io/file_part.h"
#include "qcd/io/section.h"

/* Word i is rotated by i mod 29 for one sum and i mod 31 for the other, so words that are a multiple of this
 * apart can be combined first. */
enum { LF_SUM_LANES = 29 * 31 };

/* Starts as zero, but for the first three members. */
typedef struct {
    lf_context *context;
    const lf_section *section;
    int64_t sites_before; /* on the time slices before the section's first */
    uint32_t words[2], whole_lattice_words[2], lanes[LF_SUM_LANES];
} lf_summer;

void lf_summer_add(lf_summer *summer, const lf_file_part *part);
/* Collective. */
lf_status lf_summer_finish(const lf_summer *summer, lf_checksum *sum);

/* Whether `found`, which the section's bytes give, is what the file says. */
bool lf_checksum_matches(const lf_section *section, const lf_checksum *found);

#endif
