/* Conjugate gradient on the even sites, for several systems at once. It knows nothing of the action.
 *
 * CG finds corrections z from (A + shift) z = r in the inner precision. At a reliable update the operator
 * adds them to its solutions, and measures in double precision what is really left. */
#ifndef LF_QCD_CG_H
#define LF_QCD_CG_H

#include "runtime/core/kernel.h"

#include "templates/solver/cg_state.h"

#include <latforge/staggered.h>

/* Solves (A + shift + more_shift) y = r, for the r that its system starts with. */
typedef struct {
    double more_shift;
    lf_field *y; /* the caller's, zeroed and like the operator's model */
    lf_field *q;
    lf_cg_rider scalars;
} lf_cg_follower;

typedef struct {
    /* From the caller. */
    void *data;
    double shift;
    double source2;          /* the squared norm that the tolerance is relative to */
    lf_solve_report *report; /* CG adds to its counts, and sets its residuals */
    lf_cg_follower followers[LF_CG_SHIFTS];
    /* From correct(). */
    struct {
        double r2, overlap; /* |r|^2 and Re r^+ p */
        double true2;       /* of the residual that the tolerance is about */
        double heavy_quark;
    } measured;
    /* CG's own. */
    lf_field *z, *r, *p;
    lf_cg_scalars scalars;
    double best, best_heavy_quark; /* the true residuals at the last sign of progress */
    int stalls;
    bool has_converged, has_ended;
} lf_cg_system;

/* ap[i] = A p[i], and p[i]^+ A p[i] into the steering's sums. Those from `count` up to `width` are padding.
 */
typedef struct {
    int width;
    lf_field *const *ap;
    const lf_field *p[LF_CG_SYSTEMS];
    const double *largest; /* part of p[0], on the device */
    lf_steering steering;
} lf_cg_product;

typedef struct {
    void *data;
    const lf_field *model; /* CG's vectors have its shape and precision */
    /* If not zero, there is one system, and apply() adds to counts in units of this times the largest part.
     */
    double gain;
    double accuracy; /* of apply(), relative to correct(); 0 if it is as good */
    lf_status (*apply)(void *data, const lf_cg_product *product);
    /* Takes in z + alpha p and clears z; then writes r, and what is `measured`. */
    lf_status (*correct)(void *data, lf_cg_system *const *systems, int count);
} lf_cg_operator;

/* Up to LF_CG_SYSTEMS, each with `followers`. A system that does not converge has met the iteration limit, a
 * stall, or numbers out of range; that is no error. */
lf_status lf_cg_solve(const lf_cg_operator *op, const lf_solve_params *params, lf_cg_system *systems,
                      int count, int followers);

/* A kernel for fewer systems is worth compiling once half of them are gone. */
static inline int lf_cg_narrowed(int width, int count)
{
    return width / 2 >= count && count ? lf_cg_narrowed(width / 2, count) : width;
}

#endif
