/* Lists of a rank's sites. */
#ifndef LF_FIELD_SPLIT_H
#define LF_FIELD_SPLIT_H

#include "runtime/field/lattice.h"

/* Entries on the device, as templates/abi.h has them. Without any, the first `count` indices. */
typedef struct {
    const unsigned *entries;
    unsigned count;
} lf_site_list;

/* The sites at least `margin` from the faces of the rank's part, and the others. */
lf_status lf_lattice_split(lf_lattice *lattice, const int margin[4], lf_site_list *inner,
                           lf_site_list *outer);

void lf_splits_free(lf_lattice *lattice);

#endif
