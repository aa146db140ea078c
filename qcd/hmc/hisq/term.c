/* HISQ quarks as one term of the action, by RHMC.
 *
 * The term keeps nothing but its fields phi, and every solve starts from zero. So its force depends on the
 * present links alone, which makes trajectories reversible, and a resumed chain equal to an unbroken one. */
#include "qcd/dirac/operator.h"
#include "qcd/dirac/staggered.h"
#include "qcd/eigen/survey.h"
#include "qcd/gauge/smear.h"
#include "qcd/hmc/hisq/fields.h"
#include "qcd/hmc/hisq/force.h"
#include "qcd/hmc/sea_checks.h"
#include "qcd/solver/solver.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/trace.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <latforge/spinor.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double usual_tolerance = 1e-10, usual_force_tolerance = 1e-8;

typedef struct {
    lf_pseudofermion functions;
    lf_field *phi;
} entry;

typedef struct {
    lf_owned owned;
    char name[64];
    lf_hisq_sea_params p; /* with its tolerances, and without the caller's arrays */
    entry *entries;
    int count;
} sea;

/* One call of the term, which goes through the entries with the operator of each. */
typedef struct {
    const sea *s;
    lf_hisq_levels levels;
    lf_field *fat, *lng; /* for a Naik epsilon of 0 */
    lf_staggered *op;
    lf_linop *A;
    double epsilon, checked_top; /* of that operator */
    uint64_t seed;
    double action;
    lf_hisq_gradients gradients;
} visit;

typedef lf_status entry_visitor(visit *v, const entry *e);

static lf_staggered_params operator_params(const lf_hisq_sea_params *p)
{
    return (lf_staggered_params){sizeof(lf_staggered_params), .periodic_time = p->periodic_time,
                                 .theta = {p->theta[0], p->theta[1], p->theta[2]}};
}

static void drop_operator(visit *v)
{
    lf_linop_destroy(v->A);
    lf_staggered_destroy(v->op);
    v->A = NULL;
    v->op = NULL;
}

/* An epsilon only adds to the one-link term and scales the long links, so one smearing serves all. */
static lf_status build_operator(visit *v, double epsilon)
{
    lf_field *fat = v->fat, *lng = v->lng;
    lf_frame frame = lf_enter_locally(v->s->owned.context);
    drop_operator(v);
    if (epsilon != 0) {
        LF_STEP(lf_borrow_like(v->fat, LF_DOUBLE, LF_BOTH, &fat));
        LF_STEP(lf_borrow_like(v->fat, LF_DOUBLE, LF_BOTH, &lng));
        LF_STEP(lf_blas_axpy(1, v->fat, fat));
        LF_STEP(lf_blas_axpy(epsilon / 8, v->levels.w, fat));
        LF_STEP(lf_blas_axpy(1 + epsilon, v->lng, lng));
    }
    const lf_staggered_params params = operator_params(&v->s->p);
    LF_STEP(lf_staggered_create_from_links(fat, lng, &params, &v->op));
    v->epsilon = epsilon;
    v->checked_top = INFINITY;
    return lf_leave(&frame, lf_staggered_linop(v->op, LF_EVEN, &v->A));
}

static lf_status visit_entry(visit *v, const entry *e, entry_visitor *visitor)
{
    if (!v->op || v->epsilon != e->functions.naik_epsilon)
        LF_TRY(build_operator(v, e->functions.naik_epsilon));
    lf_frame frame = lf_enter_locally(v->s->owned.context);
    return lf_leave(&frame, visitor(v, e));
}

/* The levels stay in the caller's frame. */
static lf_status visit_all(visit *v, const lf_field *links, entry_visitor *visitor)
{
    LF_TRY(lf_borrow_hisq_levels(links, &v->levels));
    lf_frame frame = lf_enter_locally(v->s->owned.context);
    LF_STEP(lf_borrow_like(links, LF_DOUBLE, LF_BOTH, &v->fat));
    LF_STEP(lf_borrow_like(links, LF_DOUBLE, LF_BOTH, &v->lng));
    lf_status status = lf_smear_hisq_second(v->fat, v->lng, v->levels.w, 0);
    for (int k = 0; k < v->s->count && !status; k++)
        status = visit_entry(v, &v->s->entries[k], visitor);
    drop_operator(v);
    return lf_leave(&frame, status);
}

static lf_status borrow_set(const lf_field *model, lf_parity parity, int count, lf_field **set)
{
    lf_field_params params = lf_field_params_like(model, LF_DOUBLE, parity);
    params.count = count;
    return lf_borrow_field(model->lattice, &params, set);
}

/* Borrows the solution for each pole of r and each member of b, the member changing fastest. */
static lf_status solve(const visit *v, const lf_rational *r, double tolerance, const lf_field *b,
                       lf_field **x)
{
    const lf_hisq_sea_params *p = &v->s->p;
    const lf_solve_params params = {.size = sizeof params,
                                    .tolerance = tolerance,
                                    .max_iterations = p->max_iterations,
                                    .inner = p->inner,
                                    .normal = p->normal,
                                    .shifts = r->poles,
                                    .shift_count = r->count};
    LF_TRY(borrow_set(b, LF_EVEN, r->count * b->params.count, x));
    return lf_solve_once(v->A, &params, *x, b, NULL);
}

/* Borrows r(A) in. */
static lf_status apply(const visit *v, const lf_rational *r, const lf_field *in, lf_field **out)
{
    lf_field *x;
    const int count = in->params.count;
    LF_TRY(solve(v, r, v->s->p.tolerance, in, &x));
    LF_TRY(borrow_set(in, LF_EVEN, count, out));
    for (int i = -count; i < r->count * count; i++) {
        const int member = (i + count) % count;
        const lf_field term = i < 0 ? lf_field_member(in, member) : lf_field_member(x, i);
        lf_field sum = lf_field_member(*out, member);
        LF_TRY(lf_blas_axpy(i < 0 ? r->constant : r->residues[i / count], &term, &sum));
    }
    return LF_OK;
}

static lf_status draw(visit *v, const entry *e)
{
    if (!e->functions.heat_bath.count)
        return LF_OK;
    lf_field *noise, *phi;
    const uint64_t key[] = {v->seed, (uint64_t)(e - v->s->entries)};
    LF_TRY(borrow_set(e->phi, LF_EVEN, e->functions.count, &noise));
    LF_TRY(lf_spinor_noise(noise, LF_GAUSSIAN, lf_hash_bytes(key, sizeof key)));
    LF_TRY(apply(v, &e->functions.heat_bath, noise, &phi));
    return lf_field_copy(e->phi, phi);
}

/* A is positive and each range starts at 0, so only its top can be passed. A few steps of Lanczos bound it.
 */
static lf_status check_range(visit *v, const lf_rational *r)
{
    if (!r->count || r->top == 0 || r->top >= v->checked_top)
        return LF_OK;
    lf_linop A = *v->A;
    A.width = 1;
    lf_search search = lf_search_of(&A, &(lf_eigen_params){.size = sizeof(lf_eigen_params)});
    search.width = 1;
    lf_survey survey;
    LF_TRY(lf_spectrum_survey(&search, LF_DOUBLE, (double)search.dimension, &survey));
    v->checked_top = survey.top;
    if (survey.top <= r->top)
        return LF_OK;
    return LF_FAIL(
        &search.context->error, LF_ERR_NUMERIC,
        "the spectrum of -D D may reach %.3g at the Naik epsilon %g, but a rational function holds "
        "only up to %.3g; make them for a higher top",
        survey.top, v->epsilon, r->top);
}

static lf_status add_action(visit *v, const entry *e)
{
    const lf_pseudofermion *f = &e->functions;
    lf_field *out;
    LF_TRY(check_range(v, &f->force));
    LF_TRY(check_range(v, &f->heat_bath));
    LF_TRY(check_range(v, &f->action));
    LF_TRY(apply(v, f->action.count ? &f->action : &f->force, e->phi, &out));
    for (int i = 0; i < f->count; i++) {
        double dot;
        const lf_field left = lf_field_member(f->action.count ? out : e->phi, i),
                       right = lf_field_member(out, i);
        LF_TRY(lf_blas_real_dot(&left, &right, &dot));
        v->action += dot;
    }
    return LF_OK;
}

static lf_hisq_force_params force_params(const lf_hisq_sea_params *p)
{
    return (lf_hisq_force_params){sizeof(lf_hisq_force_params), .filter = p->filter,
                                  .periodic_time = p->periodic_time,
                                  .theta = {p->theta[0], p->theta[1], p->theta[2]}};
}

static lf_status add_gradients(visit *v, const entry *e)
{
    const lf_pseudofermion *f = &e->functions;
    const int count = f->force.count * f->count;
    lf_field *x, *psi;
    double *numbers;
    LF_TRY(solve(v, &f->force, v->s->p.force_tolerance, e->phi, &x));
    LF_TRY(borrow_set(x, LF_BOTH, count, &psi));
    LF_TRY(LF_BORROW(v->s->owned.context, numbers, 2 * count));
    LF_TRY(lf_field_copy(psi, x));
    for (int i = 0; i < count; i++) {
        lf_field out = lf_field_member(psi, i), in = lf_field_member(x, i);
        lf_staggered_dslash_args hop = lf_staggered_hop_args(v->op, &v->op->exact);
        hop.out = (lf_field *[]){&out};
        hop.in = (const lf_field *[]){&in};
        LF_TRY(lf_launch_staggered_dslash(&hop, lf_on(LF_ODD)));
        numbers[i] = f->force.residues[i / f->count];
        numbers[count + i] = f->naik_epsilon;
    }
    lf_hisq_force_params params = force_params(&v->s->p);
    params.residues = numbers;
    params.naik_epsilons = numbers + count;
    return lf_hisq_gradients_add(v->gradients, psi, &params);
}

static lf_status check_links(const sea *s, const lf_field *links)
{
    return lf_operator_check_links(s->entries->phi, links, "term's");
}

static lf_status heat_bath(void *data, const lf_field *links, uint64_t seed)
{
    visit v = {data, .seed = seed};
    lf_frame frame = lf_enter(v.s->owned.context, __func__);
    LF_STEP(check_links(v.s, links));
    return lf_leave(&frame, visit_all(&v, links, draw));
}

static lf_status value(void *data, const lf_field *links, double *action)
{
    visit v = {.s = data};
    lf_frame frame = lf_enter(v.s->owned.context, __func__);
    LF_STEP(LF_NOT_NULL(frame.context, action));
    LF_STEP(check_links(v.s, links));
    LF_STEP(visit_all(&v, links, add_action));
    *action = v.action;
    return lf_leave(&frame, LF_OK);
}

static lf_status force(void *data, lf_field *momenta, const lf_field *links, double step)
{
    visit v = {.s = data};
    const lf_hisq_force_params params = force_params(&v.s->p);
    lf_frame frame = lf_enter(v.s->owned.context, __func__);
    LF_STEP(LF_NOT_NULL(frame.context, momenta));
    LF_STEP(check_links(v.s, links));
    LF_STEP(lf_borrow_hisq_gradients(links, &v.gradients));
    LF_STEP(visit_all(&v, links, add_gradients));
    return lf_leave(&frame, lf_hisq_kick(momenta, v.levels, v.gradients, &params, step));
}

static void finish_sea(lf_owned *object)
{
    sea *s = (sea *)object;
    for (int k = 0; k < s->count; k++)
        lf_field_destroy(s->entries[k].phi);
    free(s->entries);
}

static lf_status check_params(const lf_field *links, const lf_hisq_sea_params *p)
{
    lf_context *context = links->owned.context;
    LF_TRY(lf_sea_check(links, p->tolerance, p->force_tolerance));
    if (!isfinite(p->filter))
        return LF_REFUSE(context, "the force filter is %g; it must be finite", p->filter);
    lf_ranks_note(&context->ranks, LF_NUMBERS(p->tolerance, p->force_tolerance, p->filter, !p->rationals));
    return LF_OK;
}

/* The operator and the solver check the links and their own parameters, so both are made once at the start.
 */
static lf_status try_solver(const lf_field *links, const lf_hisq_sea_params *p)
{
    visit v = {0};
    lf_solver *solver = NULL;
    const lf_staggered_params action = operator_params(p);
    const lf_solve_params params = {
        .size = sizeof params, .max_iterations = p->max_iterations, .inner = p->inner, .normal = p->normal};
    lf_status status = lf_staggered_create(links, &action, &v.op);
    status = status ? status : lf_staggered_linop(v.op, LF_EVEN, &v.A);
    status = status ? status : lf_solver_create(v.A, LF_CG, NULL, &params, &solver);
    lf_solver_destroy(solver);
    drop_operator(&v);
    return status;
}

/* Such as "hisq 0.002,0.05", with as many masses as fit. */
static void name_term(sea *s, const lf_hisq_sea_params *p)
{
    size_t length = (size_t)snprintf(s->name, sizeof s->name, "hisq");
    for (int i = 0; i < p->quark_count && length + 16 < sizeof s->name; i++)
        length += (size_t)snprintf(s->name + length, 16, "%c%g", i ? ',' : ' ', p->quarks[i].mass);
}

static lf_status set_up(sea *s, const lf_field *links, const lf_hisq_sea_params *p,
                        lf_pseudofermion_list list)
{
    name_term(s, p);
    s->p = *p;
    s->p.quarks = NULL;
    s->p.rationals = NULL;
    s->p.fields = NULL;
    s->entries = calloc((size_t)list.count, sizeof *s->entries);
    if (!s->entries)
        return LF_NO_MEMORY(&s->owned.context->error);
    for (const lf_pseudofermion *f = list.items; f < list.items + list.count; f++) {
        const lf_field_params params = {sizeof params, LF_SPINOR,        links->params.nc, 1,
                                        LF_EVEN,       .count = f->count};
        entry *e = &s->entries[s->count++];
        e->functions = *f;
        LF_TRY(lf_field_create(links->lattice, &params, &e->phi));
        lf_log(
            s->owned.context, LF_LOG_INFO,
            "%s has a set of %d at the Naik epsilon %g, with %d poles for the force and %d for the action, "
            "and errors of %.1e and %.1e",
            s->name, f->count, f->naik_epsilon, f->force.count, f->action.count, f->force.error,
            f->action.error);
    }
    return LF_OK;
}

lf_status lf_hisq_sea_term(const lf_field *links, const lf_hisq_sea_params *params, lf_action_term *term)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    lf_hisq_sea_params p;
    lf_action_term made;
    lf_pseudofermion_list list;
    LF_STEP(LF_NOT_NULL(context, term));
    LF_STEP(lf_params_start_report(context, &made, sizeof made, term, "lf_action_term"));
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_hisq_sea_params"));
    p.tolerance = p.tolerance != 0 ? p.tolerance : usual_tolerance;
    p.force_tolerance = p.force_tolerance != 0 ? p.force_tolerance : usual_force_tolerance;
    LF_STEP(check_params(links, &p));
    LF_STEP(lf_borrow_pseudofermions(context, &p, &list));
    LF_STEP(try_solver(links, &p));
    sea *s = lf_owned_create(context, sizeof *s, finish_sea);
    LF_STEP(lf_owned_keep(context, s ? set_up(s, links, &p, list) : LF_ERR_MEMORY, s));
    made = (lf_action_term){sizeof made, s->name, s, heat_bath, value, force, lf_owned_destroy};
    lf_params_export(term, &made);
    return lf_leave(&frame, LF_OK);
}

lf_field *lf_hisq_sea_field(const lf_action_term *term, int k, const lf_pseudofermion **functions)
{
    const sea *s = term && term->force == force ? term->data : NULL;
    const entry *e = s && k >= 0 && k < s->count ? &s->entries[k] : NULL;
    if (functions)
        *functions = e ? &e->functions : NULL;
    return e ? e->phi : NULL;
}
