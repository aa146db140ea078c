/* The staggered operator M = 2m + D, with MILC's phases, and its solver. See docs/quarks.md. */
#ifndef LATFORGE_STAGGERED_H
#define LATFORGE_STAGGERED_H

#include <latforge/solver.h>

LF_BEGIN_DECLS

typedef struct lf_staggered lf_staggered;

typedef enum { LF_HISQ, LF_ASQTAD, LF_NAIVE } lf_staggered_action;

typedef struct {
    size_t size;
    lf_staggered_action action;
    double u0;           /* the tadpole factor of asqtad; default 1 */
    double naik_epsilon; /* HISQ only */
    bool periodic_time;  /* default antiperiodic */
    double theta[3];     /* twists the boundaries in space, by lf_links_twist() of the fat and long links */
} lf_staggered_params;

/* Builds the action's links from `gauge`, which carries no phases and is not needed afterwards. Links with an
 * open boundary, or with phases that their field does not declare, give LF_ERR_NUMERIC. `params` may be NULL,
 * for HISQ. Collective. */
LF_API lf_status lf_staggered_create(const lf_field *gauge, const lf_staggered_params *params,
                                     lf_staggered **op);

/* Makes an operator from fat and long links that the caller built, in any format and location, with the
 * coefficients of the action in them. They are copied. Each field's parameters say whether MILC's phases and
 * the boundary sign are folded in. `lng` is NULL exactly if the action is naive. See docs/embedding.md.
 * Collective. */
LF_API lf_status lf_staggered_create_from_links(const lf_field *fat, const lf_field *lng,
                                                const lf_staggered_params *params, lf_staggered **op);

/* Builds fat and long links with any weights for a single path of each class, in MILC's order: the link
 * itself, the Naik term, the staples of 3, 5 and 7 links, and the Lepage term. It adds no signs. `fat` and
 * `lng` are whole links in double precision, on the device, and differ from `links` and from each other.
 * `lng` may be NULL. Collective. */
LF_API lf_status lf_links_fatten(lf_field *fat, lf_field *lng, const lf_field *links,
                                 const double weights[6]);

/* Frees the operator and its links. NULL is allowed. */
LF_API void lf_staggered_destroy(lf_staggered *op);

/* Rebuilds the operator's links from `gauge`, as lf_staggered_create() would with the operator's parameters.
 * The lattice and Nc must stay the same. During a solve it gives LF_ERR_STATE. After a failure the operator
 * is unchanged. Collective. */
LF_API lf_status lf_staggered_replace_gauge(lf_staggered *op, const lf_field *gauge);

/* Copies in new fat and long links, as lf_staggered_create_from_links() would with the operator's parameters.
 * The lattice and Nc must stay the same. During a solve it gives LF_ERR_STATE. After a failure the operator
 * is unchanged. Collective. */
LF_API lf_status lf_staggered_replace_links(lf_staggered *op, const lf_field *fat, const lf_field *lng);

/* The operator's one-hop links in double precision, without MILC's phases. The field lasts as long as the
 * operator, and gets the new values when the links are replaced. Local. */
LF_API const lf_field *lf_staggered_fat_links(const lf_staggered *op);

/* The operator's three-hop links in double precision, without MILC's phases, or NULL for the naive action.
 * The field lasts as long as the operator, and gets the new values when the links are replaced. Local. */
LF_API const lf_field *lf_staggered_long_links(const lf_staggered *op);

/* out = (2 mass + D) in, for two different fields on both parities. Sets are refused; pass views of their
 * members. Collective. */
LF_API lf_status lf_staggered_apply(lf_staggered *op, double mass, lf_field *out, const lf_field *in);

/* Solves M x = b by even-odd CG. `x` and `b` are different double-precision fields on both parities. `b` may
 * be a set of sources, and `x` has a member for each mass and source, the source changing fastest. `reports`
 * is NULL, or has one for each member of `x`, with the size set in the first. After LF_ERR_CONVERGENCE, x
 * holds what was reached and the reports are filled. After any other failure once the solve has begun, such
 * as of memory, x is undefined. Collective. */
LF_API lf_status lf_staggered_solve(lf_staggered *op, const lf_solve_params *params, lf_field *x,
                                    const lf_field *b, lf_solve_report *reports);

/* For solvers of your own choosing. With LF_BOTH this is D, which a shift of 2m makes M. With one parity it
 * is the positive -D D on those sites, whose shift is 4m^2. It follows a replacement of the links. */
LF_API lf_status lf_staggered_linop(lf_staggered *op, lf_parity parity, lf_linop **A);

LF_END_DECLS
#endif
