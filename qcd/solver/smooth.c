#include "qcd/solver/smooth.h"

#include "launchers.h"
#include "qcd/solver/report.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <math.h>

static lf_status smooth_one(lf_solver *solver, lf_field *x, const lf_field *b, lf_solve_report *report)
{
    const lf_solve_params *p = &solver->params;
    lf_krylov *k = &solver->krylov;
    lf_krylov_system *s = k->systems;
    double largest = 0;
    LF_TRY(lf_blas_max(b, &largest));
    if (!isfinite(largest))
        return LF_FAIL(&k->context->error, LF_ERR_NUMERIC, "the source is not finite");
    /* A power of two brings b to order one, within the range of any inner precision. */
    const double unit = isnormal(largest) ? ldexp(1, -ilogb(largest)) : 1;
    LF_TRY(lf_krylov_start(
        k, (lf_krylov_task){p, b, solver->first_method, p->inner, 1, 0, *p->shifts, *p->shifts != 0}));
    s->shift = *p->shifts;
    s->scalars = (lf_cg_scalars){.gamma = 1, .last_alpha = 1};
    LF_TRY(lf_launch_scaled_copy(&(lf_scaled_copy_args){.y = s->r, .x = b, .a = unit, .y2 = &s->scalars.r2},
                                 lf_on(LF_PARITY_DEFAULT)));
    /* A run ends early if GCR restarts, or if nothing is left to solve for. */
    for (s->iterations = 0; s->iterations < p->steps && s->scalars.r2 > 0 && !s->scalars.broke_down;) {
        int64_t taken = 0;
        s->scalars.peak2 = s->scalars.r2;
        LF_TRY(k->method->run(k, p->steps - s->iterations, &taken));
        s->iterations += taken;
    }
    if (k->method->direction)
        LF_TRY(lf_blas_axpy(s->scalars.alpha, k->method->direction(k, s), s->z));
    report->iterations = s->iterations;
    return lf_launch_scaled_copy(&(lf_scaled_copy_args){.y = x, .x = s->z, .a = 1 / unit},
                                 lf_on(LF_PARITY_DEFAULT));
}

lf_status lf_smooth(lf_solver *solver, const lf_field *x, const lf_field *b, lf_solve_report *reports)
{
    const lf_linop *A = &solver->A;
    lf_solve_report report = {.residual = NAN, .inner = solver->params.inner, .method = solver->first_method};
    if (A->prepare)
        LF_TRY(A->prepare(A, report.inner, &report.inner_reconstruct));
    for (int i = 0; i < lf_field_vectors(b); i++) {
        lf_field solution = lf_field_vector(x, i);
        const lf_field source = lf_field_vector(b, i);
        LF_TRY(smooth_one(solver, &solution, &source, &report));
        lf_solve_report_export(reports, i, &report);
    }
    return LF_OK;
}
