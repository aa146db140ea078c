/* Wilson, clover, twisted-mass and twisted-clover quarks. See docs/quarks.md.
 * M = B - kappa Hop, with B = A + 2 i kappa mu gamma_5. */
#ifndef LATFORGE_WILSON_H
#define LATFORGE_WILSON_H

#include <latforge/solver.h>

LF_BEGIN_DECLS

typedef struct lf_wilson lf_wilson;

typedef struct {
    size_t size;
    double kappa;
    double csw;         /* 0 for no clover term */
    double mu;          /* the twisted mass */
    bool periodic_time; /* default antiperiodic */
    double anisotropy;  /* divides the spatial links of Hop, but not those of the clover term; default 1 */
    const lf_field *clover; /* a term of the caller's, in any format, instead of csw */
    double cf;              /* the boundary coefficient c_F, for links with open boundaries; default 1 */
    double theta[3];        /* twists the boundaries in space, by lf_links_twist() of the links of Hop */
    /* If not 0, the quark is a non-degenerate doublet, with B = A + 2 i kappa mu gamma_5 tau_3 - 2 kappa
     * epsilon tau_1. Its fields then have a `span` of 2, for the flavours. */
    double epsilon;
} lf_wilson_params;

/* Copies the links, and builds the clover term and its inverse. `gauge` and the caller's clover term are not
 * needed afterwards. A singular B gives LF_ERR_NUMERIC. Collective.
 *
 * If the links have open boundaries, quark fields vanish on the time slices 0 and T - 1: products ignore
 * those slices and give zero there, and a solve refuses a source that is not zero there. */
LF_API lf_status lf_wilson_create(const lf_field *gauge, const lf_wilson_params *params, lf_wilson **op);

/* Frees the operator and its fields. NULL is allowed. */
LF_API void lf_wilson_destroy(lf_wilson *op);

/* Makes the operator what lf_wilson_create() would with these links. The lattice and Nc must stay the same.
 * `clover` is NULL unless the operator was made with a term of the caller's. During a solve it gives
 * LF_ERR_STATE. After a failure the operator is unchanged. Collective. */
LF_API lf_status lf_wilson_replace_gauge(lf_wilson *op, const lf_field *gauge, const lf_field *clover);

/* The clover term A in double precision, or NULL if there is none. The field lasts as long as the operator,
 * and gets the new values when the links are replaced. Local. */
LF_API const lf_field *lf_wilson_clover(const lf_wilson *op);

/* out = M in, or M^+ in, on the sites of `out`. The fields have four spins in any one basis, and must not
 * overlap. Collective. */
LF_API lf_status lf_wilson_apply(lf_wilson *op, bool dagger, lf_field *out, const lf_field *in);

/* out = Hop in, or Hop^+ in, on the sites of `out`, where
 * Hop in(x) = sum_mu (1 - gamma_mu) U_mu(x) in(x + mu) + (1 + gamma_mu) U_mu(x - mu)^+ in(x - mu).
 * The fields have four spins in any one basis. The sites that are read must not be written. Collective. */
LF_API lf_status lf_wilson_hop(lf_wilson *op, bool dagger, lf_field *out, const lf_field *in);

/* out = S in, or S^+ in, for the even-odd operator S. Its asymmetric form is B - kappa^2 Hop B^-1 Hop, and
 * its symmetric form is B^-1 times that. It acts on the even sites, or on the odd if `out` has only those.
 * The fields must differ, and hold one vector each. Collective. */
LF_API lf_status lf_wilson_apply_schur(lf_wilson *op, lf_schur_form form, bool dagger, lf_field *out,
                                       const lf_field *in);

/* Solves M x = b for a field or a set of any size. `x` and `b` are different double-precision fields on both
 * parities, with as many members. `params` may be NULL, and has no masses. The reports, and x after a
 * failure, are as for lf_staggered_solve(). Collective. */
LF_API lf_status lf_wilson_solve(lf_wilson *op, const lf_solve_params *params, lf_field *x, const lf_field *b,
                                 lf_solve_report *reports);

/* For solvers of your own choosing. With one parity this is the even-odd operator of that `form` on those
 * sites. With LF_BOTH it is M, which solvers reduce to that form, and which takes no shifts. It follows a
 * replacement of the links. With open boundaries it leaves the first and last time slices to themselves, and
 * does not zero them. */
LF_API lf_status lf_wilson_linop(lf_wilson *op, lf_parity parity, lf_schur_form form, lf_linop **A);

LF_END_DECLS
#endif
