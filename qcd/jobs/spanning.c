#include "qcd/jobs/spanning.h"

#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <latforge/propagator.h>

static lf_field_params set_like(const lf_field *sources, int times, int span)
{
    lf_field_params params = lf_field_params_like(sources, LF_DOUBLE, LF_BOTH);
    params.count = times * sources->params.count;
    params.span = span;
    return params;
}

/* The midpoint fields are measured at once, as nothing else needs them. */
lf_status lf_job_solve_domain_wall(lf_job *job, lf_mobius *op, const lf_solve_params *params,
                                   lf_solve_report *total, lf_wall_measures *measures)
{
    lf_context *context = job->owned.context;
    const lf_field *eta = job->fields[LF_JOB_SOURCES];
    const lf_field_params shape = set_like(eta, 1, 1);
    lf_field **quark = &job->fields[LF_JOB_SOLUTIONS], *midpoint;
    lf_solve_report *reports;
    double *dots;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(lf_field_create(eta->lattice, &shape, quark));
    LF_STEP(lf_borrow_field(eta->lattice, &shape, &midpoint));
    LF_STEP(LF_BORROW(context, reports, shape.count));
    LF_STEP(LF_BORROW(context, dots, shape.count));
    reports->size = sizeof *reports;
    const lf_status status = lf_mobius_propagator(op, params, *quark, midpoint, eta, reports);
    const lf_error reason = context->error;
    if (status && status != LF_ERR_CONVERGENCE)
        return lf_leave(&frame, status);
    lf_solve_report_total(total, reports, shape.count);
    LF_STEP(lf_propagator_correlator(midpoint, 0, measures->first_slice, measures->midpoint));
    LF_STEP(lf_blas_real_dot(eta, *quark, dots));
    measures->condensate = 0;
    for (int i = 0; i < shape.count; i++)
        measures->condensate += dots[i];
    context->error = reason;
    return lf_leave(&frame, status);
}

static lf_status copy_member(const lf_field *to, int place, const lf_field *from, int member)
{
    lf_field target = lf_field_member(to, place);
    const lf_field source = lf_field_member(from, member);
    return lf_field_copy(&target, &source);
}

static void share_report(lf_solve_report totals[2])
{
    totals[0].seconds /= 2;
    totals[1] = totals[0];
    totals[1].iterations /= 2;
    totals[0].iterations -= totals[1].iterations;
}

lf_status lf_job_solve_doublet(lf_job *job, lf_quark *quark, const lf_solve_params *params,
                               lf_solve_report *totals)
{
    lf_context *context = job->owned.context;
    const lf_field *eta = job->fields[LF_JOB_SOURCES];
    const int count = eta->params.count;
    const lf_field_params all = set_like(eta, LF_DOUBLET_PROPAGATORS, 1), doublets = set_like(eta, 2, 2);
    lf_field **solutions = &job->fields[LF_JOB_SOLUTIONS], *x, *b;
    lf_error shortfall = {0};
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(lf_field_create(eta->lattice, &all, solutions));
    LF_STEP(lf_borrow_field(eta->lattice, &doublets, &x));
    LF_STEP(lf_borrow_field(eta->lattice, &doublets, &b));
    for (int flavour = 0; flavour < 2; flavour++, totals += 2) {
        LF_STEP(lf_field_zero(b));
        for (int i = 0; i < count; i++)
            LF_STEP(copy_member(b, 2 * i + flavour, eta, i));
        totals->size = sizeof *totals;
        const lf_status status = lf_quark_solve(quark, params, &x, b, totals);
        if (status && status != LF_ERR_CONVERGENCE)
            return lf_leave(&frame, status);
        shortfall = status ? context->error : shortfall;
        share_report(totals);
        for (int i = 0; i < 2 * count; i++)
            LF_STEP(copy_member(*solutions, (2 * flavour + i % 2) * count + i / 2, x, i));
    }
    return lf_leave(&frame, *shortfall.message
                                ? LF_FAIL(&context->error, LF_ERR_CONVERGENCE, "%s", shortfall.message)
                                : LF_OK);
}
