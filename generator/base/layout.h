/* The offsets and strides of each order. docs/storage.md has the formulae. */
#ifndef LF_GENERATOR_BASE_LAYOUT_H
#define LF_GENERATOR_BASE_LAYOUT_H

#include <latforge/field.h>

/* Where an order puts things, in bytes from the start of an array. */
typedef struct {
    int arrays;          /* 4 where each direction has its own, else 1 */
    size_t bytes;        /* of one array, for one member of a set */
    size_t first;        /* the first link */
    size_t direction;    /* from one direction to the next */
    size_t parity[2];    /* the first real of each parity */
    size_t steps[2];     /* and its first step */
    size_t stride;       /* see lf_view */
    size_t parity_bytes; /* a parity and its steps, or 0 if the parities are mixed */
    bool has_gaps;       /* some bytes within are the caller's */
} lf_layout;

/* Whether the order keeps its sites in tiles. */
bool lf_is_tiled(const lf_field_params *p);

/* The layout of a field whose parities each have places for that many sites, padding included. */
lf_layout lf_layout_for(const lf_field_params *p, size_t sites);

#endif
