/* Conjugate gradient on the even sites, with reliable updates. It knows nothing of the action. */
#ifndef LF_QCD_CG_H
#define LF_QCD_CG_H

#include "runtime/core/field.h"

#include <latforge/staggered.h>

/* CG finds corrections z from A z = r in the inner precision. The system adds them to its solution, and
 * measures in double precision what is really left. */
typedef struct {
    void *data;
    /* ap = A p, and p^+ A p */
    lf_status (*apply)(void *data, lf_field *ap, const lf_field *p, double *pap);
    /* Takes in z, which is NULL at the start. Writes the new r, and the squared norms of r and of the
     * residual that the tolerance is about. */
    lf_status (*correct)(void *data, const lf_field *z, lf_field *r, double *r2, double *true2);
    double source2;        /* the squared norm that the tolerance is relative to */
    const lf_field *model; /* CG's vectors have its shape and precision */
    bool is_approximate;   /* apply() is less exact than correct() */
} lf_cg_system;

/* Adds to the report's iterations and reliable_updates, and sets its residual. LF_ERR_CONVERGENCE, which
 * sets no message, means the iteration limit, a stall, or numbers out of range. */
lf_status lf_cg_solve(const lf_cg_system *system, const lf_solve_params *params, lf_solve_report *report);

#endif
