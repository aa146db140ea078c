#include "qcd/solver/residual.h"

#include "launchers.h"
#include "qcd/solver/slices.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <latforge/blas.h>
#include <math.h>

bool lf_squares_shifts(const lf_solver *solver)
{
    return solver->is_even_odd && solver->A.even_odd->squares_shifts;
}

double lf_iterated_shift(const lf_solver *solver, double shift)
{
    return lf_squares_shifts(solver) ? shift * shift : shift;
}

double lf_iterated_weight(const lf_solver *solver, double shift)
{
    return lf_squares_shifts(solver) ? shift : 1;
}

/* out[i] = A x[i] on those sites, in double precision. */
static lf_status multiply(const lf_solver *solver, lf_parity parity, int width, lf_field *const *out,
                          const lf_field *const *x)
{
    const lf_linop *A = &solver->A;
    lf_field *scratch[LF_MAX_WIDTH];
    lf_frame frame = lf_enter_locally(solver->owned.context);
    for (int i = 0; A->needs_scratch && i < width; i++)
        LF_STEP(lf_borrow_like(x[i], LF_DOUBLE, A->parity ^ LF_BOTH, &scratch[i]));
    return lf_leave(&frame,
                    A->apply(A, (lf_product){LF_DOUBLE, width, out, x, parity, scratch, false, NULL}));
}

/* Turns A x into the residual, on those sites. `r2` may be NULL, which spares the host a wait. */
static lf_status subtract(const lf_problem *p, lf_parity parity, double unit, const lf_field *x,
                          const lf_field *r, double *r2)
{
    return lf_launch_residual(
        &(lf_residual_args){.r = r, .b = &p->b, .x = x, .u = unit, .a = p->shift, .r2 = r2}, lf_on(parity));
}

lf_status lf_problem_residual(const lf_solver *solver, const lf_problem *p, const lf_field *x, lf_field *r,
                              double *relative)
{
    double r2 = 0;
    LF_TRY(multiply(solver, solver->A.parity, 1, &r, &x));
    LF_TRY(subtract(p, solver->A.parity, p->unit, x, r, &r2));
    *relative = sqrt(r2 / p->source2);
    return LF_OK;
}

/* The sum counts a site where x is zero as 1, so the slices of an open boundary are left out. */
lf_status lf_problem_heavy_quark(const lf_solver *solver, lf_problem *p, const lf_field *r, double *slices)
{
    const lf_lattice *lattice = solver->A.lattice;
    const lf_parity parity = solver->iterated.parity;
    const int count = lattice->shape.dims[3];
    const double sites = (double)lattice->volume / count * lf_parity_count(parity) / 2 * r->params.span;
    lf_frame frame = lf_enter_locally(lattice->context);
    if (!slices)
        LF_STEP(LF_BORROW(lattice->context, slices, count));
    LF_STEP(lf_launch_heavy_quark(
        &(lf_heavy_quark_args){.x = &p->x, .r = r, .s = slices, .with.slices = true}, lf_on(parity)));
    double sum = 0;
    for (int t = 0; t < count; t++) {
        const double mean = lf_is_empty_slice(&solver->A, t) ? 0 : slices[t] / sites;
        slices[t] = sqrt(mean);
        sum += mean;
    }
    p->report.heavy_quark_residual = sqrt(sum / (count - 2 * solver->A.has_open_time));
    return lf_leave(&frame, LF_OK);
}

/* x += z, after the step that z still lacks, and z = 0. `spare` is overwritten. */
static lf_status take_step(const lf_solver *solver, const lf_measurement *m, const lf_field *spare)
{
    const lf_krylov *k = &solver->krylov;
    const lf_krylov_system *s = m->system;
    const lf_launch_site where = lf_on(solver->iterated.parity);
    const lf_field *x = &m->problem->x, *p = k->method->direction ? k->method->direction(k, s) : s->r;
    const double weight = lf_iterated_weight(solver, m->problem->shift), alpha = s->scalars.alpha;
    if (!solver->is_even_odd || !solver->A.even_odd->finish)
        return lf_launch_take_step(
            &(lf_take_step_args){.x = x, .z = s->z, .p = p, .a = weight, .alpha = alpha}, where);
    lf_field_params params = lf_field_params_like(x, LF_DOUBLE, where.parity);
    params.contents = LF_UNINITIALISED;
    lf_field *step;
    lf_frame frame = lf_enter_locally(solver->owned.context);
    LF_STEP(lf_borrow_field(x->lattice, &params, &step));
    LF_STEP(lf_launch_find_step(&(lf_find_step_args){.y = spare, .z = s->z, .p = p, .alpha = alpha}, where));
    LF_STEP(solver->A.even_odd->finish(&solver->A, step, spare));
    return lf_leave(&frame, lf_launch_axpy(&(lf_axpy_args){.y = x, .x = step, .a = weight}, where));
}

/* `r` comes as A x, and leaves as the residual, on the sites that are iterated on. The inner precision is
 * good enough to prepare a residual that only steers. */
static lf_status replace_residual(const lf_solver *solver, lf_measurement *m, const lf_field *r)
{
    lf_problem *p = m->problem;
    const lf_krylov_system *s = m->system;
    const lf_parity parity = solver->iterated.parity;
    const bool is_prepared = solver->is_even_odd && solver->A.even_odd->prepare;
    lf_field *prepared = NULL;
    lf_frame frame = lf_enter_locally(solver->owned.context);
    LF_STEP(subtract(p, parity, p->unit, &p->x, r, is_prepared ? &m->true2 : NULL));
    if (p->heavy_quark_tolerance != 0)
        LF_STEP(lf_problem_heavy_quark(solver, p, r, NULL));
    if (is_prepared) {
        lf_field_params params = solver->krylov.sloppy;
        params.contents = LF_UNINITIALISED;
        LF_STEP(lf_borrow_field(solver->A.lattice, &params, &prepared));
        LF_STEP(solver->A.even_odd->prepare(&solver->A, solver->krylov.precision, prepared, r));
    }
    const lf_replace_residual_args args = {.p = s->p,
                                           .r = s->r,
                                           .t = is_prepared ? prepared : r,
                                           .c = m->drift_share,
                                           .r2 = &m->r2,
                                           .rp = &m->overlap};
    LF_STEP(lf_launch_replace_residual(&args, lf_on(parity)));
    m->true2 = is_prepared ? m->true2 : m->r2;
    m->ratio = m->true2 > 0 ? m->r2 / m->true2 : 1;
    return lf_leave(&frame, LF_OK);
}

/* The residual of the reconstructed sites is mere rounding, so it is measured only when the solve might end.
 */
static bool may_end(const lf_solver *solver, const lf_measurement *m)
{
    return solver->owned.context->rehearsal ||
           sqrt(m->true2 / m->problem->source2) <= fmax(solver->A.even_odd->rounding, m->problem->tolerance);
}

static lf_status add_other_parity(const lf_solver *solver, lf_measurement *const *all,
                                  const lf_systems *systems)
{
    const lf_parity other = solver->iterated.parity ^ LF_BOTH;
    bool has_products = solver->A.even_odd->reconstruct_leaves_product;
    for (int i = 0; i < systems->count; i++) {
        double other2 = 0;
        if (!may_end(solver, all[i]))
            continue;
        if (!has_products)
            LF_TRY(
                multiply(solver, other, systems->width, systems->spare, (const lf_field *const *)systems->x));
        has_products = true;
        LF_TRY(subtract(all[i]->problem, other, systems->unit[i], systems->x[i], systems->spare[i], &other2));
        all[i]->true2 += other2;
    }
    return LF_OK;
}

static lf_status replace_group(lf_solver *solver, lf_measurement *const *all, int count)
{
    const lf_parity parity = solver->iterated.parity;
    lf_systems systems = {.count = count, .width = lf_reduced_width(solver->pass_width, count)};
    for (int i = 0; i < systems.width; i++) {
        lf_problem *p = all[i < count ? i : 0]->problem;
        systems.x[i] = &p->x;
        systems.b[i] = &p->b;
        systems.spare[i] = solver->residuals[i];
        systems.shift[i] = p->shift;
        systems.unit[i] = p->ignores_other_parity ? 0 : p->unit;
    }
    for (int i = 0; i < count; i++)
        LF_TRY(take_step(solver, all[i], systems.spare[i]));
    if (solver->is_even_odd)
        LF_TRY(solver->A.even_odd->reconstruct(&solver->A, parity ^ LF_BOTH, &systems));
    LF_TRY(multiply(solver, parity, systems.width, systems.spare, (const lf_field *const *)systems.x));
    for (int i = 0; i < count; i++)
        LF_TRY(replace_residual(solver, all[i], systems.spare[i]));
    if (solver->is_even_odd)
        LF_TRY(add_other_parity(solver, all, &systems));
    for (int i = 0; i < count; i++) {
        lf_problem *p = all[i]->problem;
        p->report.residual = sqrt(all[i]->true2 / p->source2);
        if (p->slice_tolerance != 0 && p->report.residual <= p->tolerance)
            LF_TRY(lf_slices_measure(p, systems.spare[i]));
    }
    return LF_OK;
}

lf_status lf_residuals_replace(lf_solver *solver, lf_measurement *const *all, int count)
{
    for (int first = 0, size; first < count; first += size) {
        size = lf_group_size(count - first, solver->pass_width);
        LF_TRY(replace_group(solver, all + first, size));
    }
    return LF_OK;
}
