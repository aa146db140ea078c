/* The inside of a lattice. */
#ifndef LF_FIELD_LATTICE_H
#define LF_FIELD_LATTICE_H

#include "runtime/core/context.h"

/* All that tells one lattice from another. */
typedef struct {
    int dims[4], halo[4];
    lf_division division;
} lf_shape;

struct lf_lattice {
    lf_context *context;
    lf_lattice *next;
    lf_shape shape;
    int64_t volume;
    lf_part part;
    lf_lattice *base; /* the one that it extends, or itself */
    lf_kernel *kernels;
    struct lf_lookup *lookups;
    struct lf_split *splits;
    struct lf_exchanges *exchanges;
};

/* The context's lattice of a shape that is known to be good, made on first use. Local. */
lf_status lf_lattice_intern(lf_context *context, const lf_shape *shape, lf_lattice **lattice);
/* Checks the parameters, and describes the first rank's part without making a lattice. */
lf_status lf_lattice_outline(lf_context *context, const lf_lattice_params *params, int ranks,
                             lf_lattice *outline);
/* The position and the number, on the whole lattice, of one of this rank's own sites. */
int64_t lf_lattice_locate(const lf_lattice *lattice, int64_t site, int at[4]);
/* Refuses an extended lattice, naming the calling function. */
lf_status lf_lattice_expect_plain(const lf_lattice *lattice, const char *caller);
/* Refuses a coordinate along mu that is outside the lattice. The message starts with `whose`. */
lf_status lf_lattice_expect_coordinate(const lf_lattice *lattice, const char *whose, int mu, int value);

static inline lf_context *lf_lattice_context(const lf_lattice *lattice)
{
    return lattice ? lattice->context : NULL;
}

/* False for an outline, which has no base. */
static inline bool lf_lattice_is_extended(const lf_lattice *lattice)
{
    return lattice->base && lattice->base != lattice;
}

#endif
