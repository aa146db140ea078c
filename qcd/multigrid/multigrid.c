/* The public calls on a set-up. */
#include "qcd/multigrid/multigrid.h"

#include "qcd/multigrid/cycle.h"
#include "qcd/multigrid/levels.h"
#include "qcd/multigrid/null_vectors.h"
#include "qcd/multigrid/plan.h"
#include "qcd/solver/solver.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"

/* GCR usually restarts after half as many, at a reliable update, and takes memory only for the directions
 * that it uses. Near the critical kappa it needs them all. */
static const int usual_restart = 12;

static void finish_multigrid(lf_owned *object)
{
    lf_multigrid *mg = (lf_multigrid *)object;
    lf_levels_free(mg);
    lf_field_destroy(mg->null_vectors);
}

lf_status lf_multigrid_expect_built(const lf_multigrid *mg)
{
    return mg->is_built ? LF_OK
                        : LF_FAIL(&mg->owned.context->error, LF_ERR_STATE,
                                  "the multigrid set-up is unfinished, as its last update failed");
}

static lf_status apply_cycle(const lf_linop *K, lf_product product)
{
    lf_multigrid *mg = K->data;
    if (product.dagger)
        return LF_REFUSE(mg->owned.context, "a multigrid cycle has no adjoint");
    LF_TRY(lf_multigrid_expect_built(mg));
    LF_TRY(lf_wilson_prepare(mg->op, mg->precision));
    const lf_group z = lf_group_of(product.out, product.width);
    lf_group b = lf_group_of((lf_field *const *)product.in, product.width);
    lf_frame frame = lf_enter_locally(mg->owned.context);
    /* The symmetric form is B^-1 S. */
    if (K->form == LF_SYMMETRIC && lf_wilson_has_site_term(mg->op)) {
        const lf_group given = b;
        LF_STEP(lf_group_borrow(mg, *given.of, LF_EVEN, given.count, &b));
        LF_STEP(lf_wilson_apply_site_term(mg->op, false, lf_group_product(mg, &b, &given, LF_EVEN, NULL)));
    }
    return lf_leave(&frame, lf_cycle(mg, &z, &b));
}

static lf_status check_operator(const lf_linop *M)
{
    return lf_wilson_behind(M) && M->parity == LF_BOTH
               ? LF_OK
               : LF_REFUSE(
                     M->lattice->context,
                     "multigrid needs an operator of the Wilson family, on both parities and of one flavour");
}

static lf_precision precision_for(const lf_linop *M)
{
    return M->usual_inner(M, 0, 0);
}

static void adopt(lf_multigrid *mg, const lf_linop *M)
{
    mg->is_built = false;
    mg->op = lf_wilson_behind(M);
    mg->M = lf_wilson_linop_of(mg->op, LF_BOTH, LF_ASYMMETRIC);
    mg->precision = precision_for(M);
    mg->as_linop = (lf_linop){.lattice = M->lattice,
                              .nc = M->nc,
                              .ns = M->ns,
                              .parity = LF_EVEN,
                              .data = mg,
                              .form = M->form,
                              .apply = apply_cycle,
                              .width = LF_MAX_WIDTH,
                              .takes_any_order = true,
                              .needs_host = true};
}

lf_status lf_multigrid_begin(const lf_linop *M, lf_multigrid **mg)
{
    LF_TRY(check_operator(M));
    *mg = lf_owned_create(M->lattice->context, sizeof **mg, finish_multigrid);
    if (!*mg)
        return LF_ERR_MEMORY;
    adopt(*mg, M);
    return LF_OK;
}

lf_status lf_multigrid_make_null_vectors(lf_multigrid *mg)
{
    const lf_coarsening c = lf_plan_coarsening(&mg->params, mg->M.lattice->shape.dims, mg->M.nc, 0);
    const lf_field_params params = lf_finest_params(mg, LF_EVEN, c.vectors);
    return lf_field_create(mg->M.lattice, &params, &mg->null_vectors);
}

static double bytes_for(const lf_linop *M, const lf_multigrid_params *params, int sources, int restart)
{
    return lf_plan_bytes(params, M->lattice, M->nc, precision_for(M), sources, restart);
}

/* Adds to the message of a lack of memory how much is needed. */
static lf_status with_need(lf_context *context, lf_status status, double bytes)
{
    if (status != LF_ERR_MEMORY)
        return status;
    return LF_FAIL(
        &context->error, status,
        "%s; multigrid needs about %.3g GB on each rank, beside the operator, the sources and the solutions",
        context->error.message, bytes / 1e9);
}

static bool can_allocate(lf_context *context, double bytes)
{
    lf_block *trial;
    const lf_status status = lf_block_acquire(context, (size_t)bytes, LF_DEVICE_MEMORY, &trial);
    lf_block_release(context, trial);
    lf_pool_empty(context);
    return !status;
}

lf_status lf_multigrid_try_memory(const lf_linop *M, const lf_multigrid_params *params, int sources,
                                  bool *fits)
{
    lf_context *context = M->lattice->context;
    const double bytes = bytes_for(M, params, sources, usual_restart / 2);
    /* One process can recover from a refusal whenever it comes, so it need not try first. */
    const bool must_try = context->info.ranks > 1 && !context->rehearsal;
    uint64_t is_short = lf_exceeds_host_memory(context, bytes) || (must_try && !can_allocate(context, bytes));
    LF_TRY(lf_ranks_agree(&context->ranks, (lf_agreement){"multigrid's memory", 0}, &is_short));
    *fits = !is_short;
    if (is_short)
        with_need(context, LF_FAIL(&context->error, LF_ERR_MEMORY, "out of memory"), bytes);
    return LF_OK;
}

static lf_status build(lf_multigrid *mg, lf_vector_source source)
{
    lf_context *context = mg->owned.context;
    const bool is_first = !mg->info.level_count;
    if (is_first && lf_exceeds_host_memory(context, bytes_for(&mg->M, &mg->params, 1, usual_restart / 2)))
        return LF_NO_MEMORY(&context->error);
    LF_TRY(lf_wilson_prepare(mg->op, mg->precision));
    LF_TRY(lf_context_wait(context));
    const double start = lf_context_working_seconds(context);
    if (source == LF_NEW_VECTORS)
        LF_TRY(lf_multigrid_make_null_vectors(mg));
    if (source != LF_SAME_VECTORS)
        LF_TRY(lf_null_vectors_find(mg, source == LF_REFRESHED_VECTORS));
    LF_TRY(lf_levels_build(mg));
    LF_TRY(lf_context_wait(context));
    mg->info.seconds = lf_context_working_seconds(context) - start;
    mg->is_built = true;
    return LF_OK;
}

lf_status lf_multigrid_set_up(lf_multigrid *mg, lf_vector_source source)
{
    return with_need(mg->owned.context, build(mg, source),
                     bytes_for(&mg->M, &mg->params, LF_MAX_WIDTH, usual_restart / 2));
}

lf_status lf_multigrid_create(const lf_linop *M, const lf_multigrid_params *params, lf_multigrid **multigrid)
{
    LF_NEED_HANDLE(M);
    lf_context *context = M->lattice->context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, multigrid));
    *multigrid = NULL;
    lf_multigrid_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_multigrid_params"));
    LF_STEP(lf_plan_check(context, &p, M->lattice->shape.dims, M->nc));
    LF_STEP(lf_ranks_agree(
        &context->ranks,
        lf_agreement_on("multigrid's parameters", p.blocks, sizeof p.blocks + sizeof p.vectors), NULL));
    lf_multigrid *made;
    LF_STEP(lf_multigrid_begin(M, &made));
    made->params = p;
    LF_STEP(lf_owned_keep(context, lf_multigrid_set_up(made, LF_NEW_VECTORS), made));
    *multigrid = made;
    return lf_leave(&frame, LF_OK);
}

void lf_multigrid_destroy(lf_multigrid *multigrid)
{
    lf_owned_destroy(multigrid);
}

static lf_status set_up_again(lf_multigrid *mg, const lf_linop *M, lf_vector_source source,
                              const char *caller)
{
    LF_NEED_HANDLE(mg);
    lf_context *context = mg->owned.context;
    lf_frame frame = lf_enter(context, caller);
    LF_STEP(LF_NOT_NULL(context, M));
    if (M->lattice != mg->M.lattice || M->nc != mg->M.nc)
        return lf_leave(
            &frame,
            LF_REFUSE(context, "the operator must have the lattice and the Nc of the multigrid set-up"));
    LF_STEP(check_operator(M));
    adopt(mg, M);
    return lf_leave(&frame, lf_multigrid_set_up(mg, source));
}

lf_status lf_multigrid_update(lf_multigrid *multigrid, const lf_linop *M)
{
    return set_up_again(multigrid, M, LF_SAME_VECTORS, __func__);
}

lf_status lf_multigrid_refresh(lf_multigrid *multigrid, const lf_linop *M)
{
    return set_up_again(multigrid, M, LF_REFRESHED_VECTORS, __func__);
}

lf_status lf_multigrid_solve(lf_multigrid *multigrid, const lf_solve_params *params, lf_field *x,
                             const lf_field *b, lf_solve_report *reports)
{
    LF_NEED_HANDLE(multigrid);
    lf_context *context = multigrid->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    lf_solve_params p;
    lf_solver *solver;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_solve_params"));
    LF_STEP(lf_multigrid_expect_built(multigrid));
    if (p.method && p.method != LF_MULTIGRID)
        return lf_leave(&frame, LF_REFUSE(context, "a multigrid set-up solves by no other method"));
    p.method = LF_KRYLOV_AUTO;
    p.schur = LF_SYMMETRIC; /* which to a solver means that of its operator */
    p.restart = p.restart ? p.restart : usual_restart;
    p.max_iterations = p.max_iterations ? p.max_iterations : LF_MULTIGRID_ITERATIONS;
    p.inner = p.inner ? p.inner : multigrid->precision;
    lf_linop cycle = multigrid->as_linop;
    cycle.form = multigrid->M.form;
    LF_STEP(lf_solver_create(&multigrid->M, LF_GCR, &cycle, &p, &solver));
    solver->rival = multigrid->rival;
    const lf_status status = lf_solver_apply(solver, x, b, reports);
    if (solver->rival.has_won)
        lf_error_set(&context->error, "it would not converge within %d iterations", LF_MULTIGRID_ITERATIONS);
    lf_solver_destroy(solver);
    for (int i = 0; reports && (!status || status == LF_ERR_CONVERGENCE) && i < x->params.count; i++)
        ((lf_solve_report *)((char *)reports + (size_t)i * reports->size))->method = LF_MULTIGRID;
    const double bytes = bytes_for(&multigrid->M, &multigrid->params, b ? b->params.count : 1, p.restart);
    return lf_leave(&frame, with_need(context, status, bytes));
}

const lf_linop *lf_multigrid_as_linop(const lf_multigrid *multigrid)
{
    return multigrid ? &multigrid->as_linop : NULL;
}

const lf_multigrid_info *lf_multigrid_describe(const lf_multigrid *multigrid)
{
    return multigrid ? &multigrid->info : NULL;
}
