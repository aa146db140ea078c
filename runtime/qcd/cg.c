#include "runtime/qcd/cg.h"

#include <latforge/blas.h>
#include <math.h>

/* The true residual is measured once the iterated one has fallen by this factor from its peak. */
static const double update_ratio = 0.1;

/* That many updates that disappoint, with the true residual never halved between them, are stagnation. */
enum { MAX_STALLS = 6 };

typedef struct {
    const lf_cg_system *system;
    const lf_solve_params *params;
    lf_solve_report *report;
    lf_field *z, *r, *p, *ap;
    double r2;    /* of the r that p was last built from */
    double peak2; /* the largest r2 since the last update */
    double best;  /* the true residual at the last sign of progress */
    int stalls;
} solver;

static lf_status advance(const solver *s, double alpha, double gamma, double beta)
{
    const lf_arg args[] = {lf_arg_field("z", s->z),
                           lf_arg_field("p", s->p),
                           lf_arg_field("r", s->r),
                           lf_arg_real("alpha", alpha),
                           lf_arg_real("beta", beta),
                           lf_arg_real("gamma", gamma),
                           lf_arg_end()};
    return lf_blas("z += alpha*p; p = gamma*r + beta*p", LF_EVEN, args);
}

static lf_status reduce_residual(const solver *s, double alpha, double *r2)
{
    const lf_arg args[] = {lf_arg_field("r", s->r), lf_arg_field("ap", s->ap), lf_arg_real("alpha", alpha),
                           lf_arg_result("r2", r2), lf_arg_end()};
    return lf_blas("r -= alpha*ap; r2 = norm2(r)", LF_EVEN, args);
}

static bool has_converged(const solver *s)
{
    return s->report->residual <= s->params->tolerance;
}

/* Hands z over and measures the true residual. */
static lf_status measure(solver *s, const lf_field *z, double *r2)
{
    double true2;
    LF_TRY(s->system->correct(s->system->data, z, s->r, r2, &true2));
    s->report->residual = sqrt(true2 / s->system->source2);
    s->peak2 = *r2;
    if (s->params->progress)
        s->params->progress(s->report->iterations, s->report->residual, s->params->progress_data);
    if (!isfinite(true2))
        return LF_ERR_CONVERGENCE;
    return lf_field_zero(s->z);
}

/* Replaces the iterated residual, of squared norm `iterated2`, by the true one and builds the next p. */
static lf_status reliable_update(solver *s, double iterated2, bool expected_to_finish)
{
    double r2, overlap = 0;
    s->report->reliable_updates++;
    LF_TRY(measure(s, s->z, &r2));
    if (has_converged(s))
        return LF_OK;
    if (s->report->iterations >= s->params->max_iterations)
        return LF_ERR_CONVERGENCE;
    const bool lost_touch = r2 > 4 * iterated2;
    /* In double, a residual that rises for a while is CG at work. With narrower links it may never come back.
     */
    const bool may_be_diverging = s->system->is_approximate && s->report->residual > s->best;
    s->stalls += lost_touch || expected_to_finish || may_be_diverging;
    if (s->report->residual < s->best / 2) {
        s->best = s->report->residual;
        s->stalls = 0;
    }
    if (s->stalls == MAX_STALLS || r2 == 0)
        return LF_ERR_CONVERGENCE;
    /* The old direction is worth keeping only if the residual is still much the same one. CG needs it to be
     * orthogonal to the residual. */
    const double beta = lost_touch ? 0 : r2 / s->r2;
    LF_TRY(lf_real_dot(s->r, s->p, &overlap));
    s->r2 = r2;
    return advance(s, 0, 1 - beta * overlap / r2, beta);
}

static lf_status iterate(solver *s)
{
    const double goal2 = s->params->tolerance * s->params->tolerance * s->system->source2;
    LF_TRY(measure(s, NULL, &s->r2));
    s->best = s->report->residual;
    LF_TRY(advance(s, 0, 1, 0));
    while (!has_converged(s)) {
        double pap = 0, r2 = 0;
        LF_TRY(s->system->apply(s->system->data, s->ap, s->p, &pap));
        const double alpha = s->r2 / pap;
        if (!(alpha > 0 && isfinite(alpha))) {
            LF_TRY(measure(s, s->z, &r2));
            return has_converged(s) ? LF_OK : LF_ERR_CONVERGENCE;
        }
        LF_TRY(reduce_residual(s, alpha, &r2));
        s->report->iterations++;
        s->peak2 = fmax(s->peak2, r2);
        if (r2 <= goal2 || r2 < update_ratio * update_ratio * s->peak2 ||
            s->report->iterations >= s->params->max_iterations) {
            LF_TRY(advance(s, alpha, 0, 1));
            LF_TRY(reliable_update(s, r2, r2 <= goal2));
        } else {
            LF_TRY(advance(s, alpha, 1, r2 / s->r2));
            s->r2 = r2;
        }
    }
    return LF_OK;
}

lf_status lf_cg_solve(const lf_cg_system *system, const lf_solve_params *params, lf_solve_report *report)
{
    solver s = {.system = system, .params = params, .report = report};
    lf_field **vectors[] = {&s.z, &s.r, &s.p, &s.ap};
    lf_status status = LF_OK;
    for (int i = 0; i < LF_COUNT(vectors) && !status; i++)
        status = lf_field_create_like(system->model, system->model->params.precision, LF_EVEN, vectors[i]);
    if (!status)
        status = iterate(&s);
    for (int i = 0; i < LF_COUNT(vectors); i++)
        lf_field_destroy(*vectors[i]);
    return status;
}
