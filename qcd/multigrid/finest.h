/* The Wilson family's operator, as multigrid applies it to groups of vectors on the finest level. Its Schur
 * complement on the even sites is S = B (1 - K), with K = kappa^2 B^-1 Hop B^-1 Hop. All calls are
 * collective. */
#ifndef LF_QCD_MULTIGRID_FINEST_H
#define LF_QCD_MULTIGRID_FINEST_H

#include "qcd/multigrid/multigrid.h"

/* Vectors that are worked on together. */
typedef struct {
    int count;
    lf_field *of[LF_MAX_WIDTH];
} lf_group;

static inline lf_group lf_group_of(lf_field *const *vectors, int count)
{
    lf_group group = {count, {NULL}};
    for (int i = 0; i < count; i++)
        group.of[i] = vectors[i];
    return group;
}

static inline const lf_field *const *lf_group_input(const lf_group *group)
{
    return (const lf_field *const *)group->of;
}

/* The parameters of a zeroed set in the format that the finest level works in. */
lf_field_params lf_finest_params(const lf_multigrid *mg, lf_parity parity, int count);

/* An uninitialised group from the workspace, in that format but with the gamma basis of `model`. Local. */
lf_status lf_group_borrow(const lf_multigrid *mg, const lf_field *model, lf_parity parity, int count,
                          lf_group *group);

/* Views, from the workspace, of as many members of a set as go through the hop together, from `first` on.
 * Local. */
lf_status lf_group_of_set(const lf_multigrid *mg, const lf_field *set, int first, lf_group *group);

/* The product from `in` to the sites of `parity` in `out`. `odd` is its scratch, and may be NULL. */
lf_product lf_group_product(const lf_multigrid *mg, const lf_group *out, const lf_group *in, lf_parity parity,
                            const lf_group *odd);

/* out = B^-1 (b - S z). `out` may be `b`. */
lf_status lf_finest_residual(const lf_multigrid *mg, const lf_group *out, const lf_group *b,
                             const lf_group *z, const lf_group *odd);

/* out = a x + k K in. `out` may be either of the others. */
lf_status lf_finest_two_hops(const lf_multigrid *mg, const lf_group *out, double a, const lf_group *x,
                             double k, const lf_group *in, const lf_group *odd);

#endif
