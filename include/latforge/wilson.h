/* Wilson, clover, twisted-mass and twisted-clover quarks. See docs/wilson.md.
 * M = B - kappa Hop, with B = A + 2 i kappa mu gamma_5. */
#ifndef LATFORGE_WILSON_H
#define LATFORGE_WILSON_H

#include <latforge/linop.h>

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
} lf_wilson_params;

/* `gauge` and the caller's clover term are not needed afterwards. A singular B gives LF_ERR_NUMERIC.
 * If the links have open boundaries, quark fields vanish on the time slices 0 and T - 1: products ignore
 * those slices and give zero there, and a solve refuses a source that is not zero there. */
LF_API lf_status lf_wilson_create(const lf_field *gauge, const lf_wilson_params *params, lf_wilson **op);
LF_API void lf_wilson_destroy(lf_wilson *op);

/* Between solves, makes the operator what lf_wilson_create() would with these links, on the same lattice and
 * with the same Nc. `clover` is NULL unless the operator was made with a term of the caller's. After a
 * failure the operator is unchanged. */
LF_API lf_status lf_wilson_replace_gauge(lf_wilson *op, const lf_field *gauge, const lf_field *clover);

/* The clover term in double precision, or NULL if there is none. It follows a replacement. */
LF_API const lf_field *lf_wilson_clover(const lf_wilson *op);

/* out = M in, or Hop in, or their adjoints, on the sites of `out`. The fields have four spins in any one
 * basis, and share no sites. */
LF_API lf_status lf_wilson_apply(lf_wilson *op, bool dagger, lf_field *out, const lf_field *in);
LF_API lf_status lf_wilson_hop(lf_wilson *op, bool dagger, lf_field *out, const lf_field *in);

/* The even-odd operator, or its adjoint, on the even sites, or on the odd if `out` has only those. */
LF_API lf_status lf_wilson_apply_schur(lf_wilson *op, lf_schur_form form, bool dagger, lf_field *out,
                                       const lf_field *in);

/* Solves M x = b, as lf_staggered_solve() does, for a field or a set of any size. `params` may be NULL, and
 * has no masses. */
LF_API lf_status lf_wilson_solve(lf_wilson *op, const lf_solve_params *params, lf_field *x, const lf_field *b,
                                 lf_solve_report *reports);

/* For solvers of your own choosing. With one parity this is the even-odd operator of that `form` on those
 * sites. With LF_BOTH it is M, which solvers reduce to that form, and which takes no shifts. It follows a
 * replacement of the links. With open boundaries it leaves the first and last time slices to themselves, and
 * does not zero them. */
LF_API lf_status lf_wilson_linop(lf_wilson *op, lf_parity parity, lf_schur_form form, lf_linop **A);

LF_END_DECLS
#endif
