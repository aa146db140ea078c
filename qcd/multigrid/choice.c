#include "qcd/multigrid/choice.h"

#include "qcd/multigrid/multigrid.h"
#include "qcd/multigrid/plan.h"
#include "qcd/solver/solver.h"
#include "runtime/compile/rehearsal.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <math.h>

/* Of the set-up for each null vector, and of a solve for each source and digit, in iterations of BiCGStab or
 * CG on one source. docs/multigrid.md has the measurements behind them. */
static const double cost_of_vector = 85;
static const double cost_of_digit = 7;

typedef struct {
    const lf_linop *M;
    lf_solve_params params; /* with no method and no even-odd form */
    lf_multigrid_choice *choice;
    lf_field *x;
    const lf_field *b;
    lf_solve_report *reports;
} task;

/* For all sources, or 0 where it has nothing to gain: on a small lattice, or one without good blocks. */
static double cost_of_multigrid(const task *t)
{
    const lf_coarsening c = lf_plan_coarsening(&t->choice->params, t->M->lattice->shape.dims, t->M->nc, 0);
    const double digits =
        fmax(0, -log10(t->params.tolerance > 0 ? t->params.tolerance : LF_DEFAULT_TOLERANCE));
    if (t->M->lattice->volume < 4096 || c.block[0] * c.block[1] * c.block[2] * c.block[3] < 32)
        return 0;
    return cost_of_vector * c.vectors + cost_of_digit * digits * t->b->params.count;
}

static lf_status solve_plainly(const task *t, double cost)
{
    lf_solver *solver;
    LF_TRY(lf_solver_create(t->M, LF_KRYLOV_AUTO, NULL, &t->params, &solver));
    solver->rival = (lf_rival){.sources = t->b->params.count, .cost = cost, .first_pause = 40};
    const lf_status status = lf_solver_apply(solver, t->x, t->b, t->reports);
    const lf_rehearsal *rehearsal = solver->owned.context->rehearsal;
    *t->choice->has_given_way = rehearsal
                                    ? !status && cost != 0 && (rehearsal->gives_way || rehearsal->is_thorough)
                                    : solver->rival.has_won;
    lf_solver_destroy(solver);
    return status;
}

static lf_status solve_by_multigrid(const task *t, lf_solve_params params, lf_rival rival)
{
    lf_multigrid *mg;
    LF_TRY(lf_multigrid_create(t->M, &t->choice->params, &mg));
    t->choice->setup = mg->info;
    /* Only an update would need the null vectors, so the solver can have their memory. */
    lf_field_destroy(mg->null_vectors);
    mg->null_vectors = NULL;
    lf_pool_empty(mg->owned.context);
    mg->rival = rival;
    const lf_status status = lf_multigrid_solve(mg, &params, t->x, t->b, t->reports);
    lf_multigrid_destroy(mg);
    return status;
}

/* Multigrid cannot solve beyond the critical kappa, where CG still can. A lack of memory that one of several
 * ranks meets midway has to end the call, as the others hear of it only then. */
static bool may_go_back(const lf_context *context, lf_status status)
{
    return status == LF_ERR_CONVERGENCE || status == LF_ERR_NUMERIC ||
           (status == LF_ERR_MEMORY && context->info.ranks == 1);
}

static lf_status solve_by_either(const task *t)
{
    lf_context *context = t->M->lattice->context;
    lf_multigrid_info *setup = &t->choice->setup;
    const double start = lf_context_working_seconds(context);
    lf_status status = solve_plainly(t, cost_of_multigrid(t));
    if (!*t->choice->has_given_way)
        return status;
    bool fits;
    LF_TRY(lf_multigrid_try_memory(t->M, &t->choice->params, t->b->params.count, &fits));
    if (fits) {
        const double given_up = lf_context_working_seconds(context) - start;
        /* A higher limit was meant for the plain method, whose iterations are far cheaper. */
        lf_solve_params params = t->params;
        if (params.max_iterations > LF_MULTIGRID_ITERATIONS)
            params.max_iterations = LF_MULTIGRID_ITERATIONS;
        const int sources = t->b->params.count;
        const lf_rival going_back = {sources, (double)sources * LF_MULTIGRID_ITERATIONS, .first_pause = 24};
        status = solve_by_multigrid(t, params, going_back);
        setup->seconds += given_up;
        if (!may_go_back(context, status))
            return status;
    }
    lf_error note;
    lf_error_set(&note, "the solve starts again without multigrid, which failed: %s", context->error.message);
    lf_context_warn(context, note.message);
    *setup = (lf_multigrid_info){.seconds = lf_context_working_seconds(context) - start};
    return solve_plainly(t, 0);
}

lf_status lf_solve_choosing(lf_quark *quark, const lf_solve_params *params, lf_multigrid_choice *choice,
                            lf_field **x, const lf_field *b, lf_solve_report *total)
{
    if (params->method && params->method != LF_MULTIGRID)
        return lf_quark_solve(quark, params, x, b, total);
    lf_frame frame = lf_enter_locally(b->owned.context);
    lf_field_params like_b = lf_field_params_like(b, LF_DOUBLE, LF_BOTH);
    task t = {.params = *params, .choice = choice, .b = b};
    t.params.method = LF_KRYLOV_AUTO;
    t.params.schur = LF_SYMMETRIC;
    like_b.count = b->params.count;
    LF_STEP(lf_plan_check(b->owned.context, &choice->params, b->lattice->shape.dims, b->params.nc));
    LF_STEP(LF_BORROW(b->owned.context, t.reports, b->params.count));
    t.reports->size = sizeof *t.reports;
    LF_STEP(lf_field_create(b->lattice, &like_b, x));
    t.x = *x;
    lf_linop *M;
    LF_STEP(lf_quark_linop(quark, LF_BOTH, params->schur, &M));
    t.M = M;
    const lf_status status =
        params->method ? solve_by_multigrid(&t, t.params, (lf_rival){0}) : solve_by_either(&t);
    lf_linop_destroy(M);
    if (!status || status == LF_ERR_CONVERGENCE)
        lf_solve_report_total(total, t.reports, b->params.count);
    return lf_leave(&frame, status);
}
