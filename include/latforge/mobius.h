/* Moebius domain-wall quarks, Shamir's included. See docs/domain_wall.md.
 * M = D_W (b5 + c5 L) + 1 - L, with D_W = 4 - m5 - Hop/2 and (L v)_s = P+ v_{s-1} + P- v_{s+1}.
 *
 * A five-dimensional field is a set with four spins whose `span` is ls; its members are the slices. All calls
 * but those that destroy or describe are collective. */
#ifndef LATFORGE_MOBIUS_H
#define LATFORGE_MOBIUS_H

#include <latforge/quark.h>

LF_BEGIN_DECLS

typedef struct lf_mobius lf_mobius;

typedef struct {
    size_t size;
    double mass;        /* from 0 to 10 */
    int ls;             /* even, and at most 1024 */
    double m5;          /* between 0 and 2 */
    double b5, c5;      /* the defaults are Shamir's, 1 and 0 */
    bool periodic_time; /* default antiperiodic */
    /* Divides the spatial links, and turns the 4 of D_W into 1 + 3/anisotropy. Default 1. */
    double anisotropy;
    double theta[3]; /* as in lf_wilson_params */
} lf_mobius_params;

/* Copies the links, so `gauge` is not needed afterwards. Open boundaries are as for lf_wilson_create(). */
LF_API lf_status lf_mobius_create(const lf_field *gauge, const lf_mobius_params *params, lf_mobius **op);

/* Frees the operator and its links. NULL is allowed. */
LF_API void lf_mobius_destroy(lf_mobius *op);

/* The operator behind a handle, which owns it. NULL for a quark of another action. */
LF_API lf_mobius *lf_quark_mobius(lf_quark *quark);

/* Between solves, makes it what lf_mobius_create() would with these links, on the same lattice and with the
 * same Nc. After a failure it is unchanged. */
LF_API lf_status lf_mobius_replace_gauge(lf_mobius *op, const lf_field *gauge);

/* out = M in, or M^+ in, for two different five-dimensional fields on both parities. */
LF_API lf_status lf_mobius_apply(lf_mobius *op, bool dagger, lf_field *out, const lf_field *in);

/* With LF_BOTH this is M, which takes no shifts. With one parity it is the even-odd operator on those sites,
 * 1 - Hop G Hop G/4, to which solvers reduce M; G is (b5 + c5 L) over the part of M that has no links. The
 * eigenvectors of that operator's lf_linop_normal() deflate the solves below. */
LF_API lf_status lf_mobius_linop(lf_mobius *op, lf_parity parity, lf_linop **A);

/* Solves M x = b for each five-dimensional vector of b, by default with CG on the normal equations. The
 * fields are different, in double precision and on both parities. `params` may be NULL. `reports` is NULL, or
 * has an entry for each vector, with the size set in the first. LF_ERR_CONVERGENCE still leaves x, and fills
 * the reports. */
LF_API lf_status lf_mobius_solve(lf_mobius *op, const lf_solve_params *params, lf_field *x, const lf_field *b,
                                 lf_solve_report *reports);

/* b = (1 - c5 D_W) w, where w has P+ eta on the first slice and P- eta on the last. `eta` is one
 * four-dimensional spinor and `b` one five-dimensional vector, both on all sites. */
LF_API lf_status lf_mobius_source(lf_mobius *op, lf_field *b, const lf_field *eta);

/* From one five-dimensional x: the quark field P+ x_{ls-1} + P- x_0, and the midpoint field
 * P+ x_{ls/2-1} + P- x_{ls/2}. Either may be NULL. */
LF_API lf_status lf_mobius_sink(lf_mobius *op, lf_field *quark, lf_field *midpoint, const lf_field *x);

/* The physical propagator: those three steps for each member of the four-dimensional set `eta`. It takes one
 * at a time, so the memory does not grow with their number. `quark`, and `midpoint` unless it is NULL, have
 * as many members. The rest is as for lf_mobius_solve(), but there can be no guess. */
LF_API lf_status lf_mobius_propagator(lf_mobius *op, const lf_solve_params *params, lf_field *quark,
                                      lf_field *midpoint, const lf_field *eta, lf_solve_report *reports);

LF_END_DECLS
#endif
