/* Trajectories, and the accept step. All work is on copies, so a failure or a rejection leaves no trace. */
#include "launchers.h"
#include "qcd/hmc/integrator.h"
#include "qcd/hmc/momenta.h"
#include "qcd/hmc/seeds.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/stop.h"
#include "runtime/core/workspace.h"

#include <latforge/links.h>
#include <math.h>

enum { MOST_TERMS = 1024, MOST_STEPS = 100000 };

typedef struct {
    lf_context *context;
    lf_hmc_params p;
    lf_action_term *terms;
    lf_field *links, *momenta;
    lf_force_size *forces; /* NULL if they are not wanted */
    bool *is_measured;
} dynamics;

static lf_status import_term(dynamics *d, int i)
{
    const lf_hmc_term *given = &d->p.terms[i];
    lf_action_term *term = &d->terms[i];
    LF_TRY(lf_params_import(d->context, term, sizeof *term, given->term, "lf_action_term"));
    if (!term->name || !term->value || !term->force)
        return LF_REFUSE(d->context, "term %d lacks its name, its value or its force", i);
    if ((unsigned)given->integrator > LF_FOURTH_ORDER)
        return LF_REFUSE(d->context, "the integrator of the term %s is %d, which is no lf_integrator",
                         term->name, given->integrator);
    if (given->steps < 1 || given->steps > MOST_STEPS)
        return LF_REFUSE(d->context, "the term %s has %d steps; allowed: 1 to %d", term->name, given->steps,
                         MOST_STEPS);
    return LF_OK;
}

static lf_status import_params(dynamics *d, const lf_hmc_params *params)
{
    lf_context *context = d->context;
    lf_hmc_params *p = &d->p;
    LF_TRY(LF_NOT_NULL(context, params));
    LF_TRY(lf_params_import(context, p, sizeof *p, params, "lf_hmc_params"));
    if (!p->terms || p->count < 1 || p->count > MOST_TERMS)
        return LF_REFUSE(context, "the action has %d terms; allowed: 1 to %d", p->terms ? p->count : 0,
                         MOST_TERMS);
    if (!isfinite(p->length))
        return LF_REFUSE(context, "length is %g; it must be finite", p->length);
    p->length = p->length != 0 ? p->length : 1;
    const uint64_t choices[] = {lf_hash_bytes(&p->length, sizeof p->length), p->seed, (uint64_t)p->number,
                                p->always_accepts};
    lf_agreement agreement = lf_agreement_on("the parameters of the trajectory", choices, sizeof choices);
    LF_TRY(LF_BORROW(context, d->terms, p->count));
    LF_TRY(LF_BORROW(context, d->is_measured, p->count));
    for (int i = 0; i < p->count; i++) {
        LF_TRY(import_term(d, i));
        const int scale[] = {(int)p->terms[i].integrator, p->terms[i].steps};
        agreement.hash = 3 * agreement.hash + lf_hash_bytes(scale, sizeof scale);
    }
    return lf_ranks_agree(&context->ranks, agreement, NULL);
}

/* Rounding the result of a trajectory would spoil its reversibility. */
static lf_status expect_exact(const lf_field *field, const char *caller)
{
    if (field->params.precision != LF_DOUBLE || field->params.reconstruct)
        return LF_REFUSE(field->owned.context, "%s needs uncompressed fields in double precision", caller);
    return LF_OK;
}

/* Checks all that is given, and makes a copy of the links and room for momenta. */
static lf_status start(dynamics *d, const lf_field *links, const lf_hmc_params *params, const char *caller)
{
    d->context = links->owned.context;
    LF_TRY(lf_lattice_expect_plain(links->lattice, caller));
    LF_TRY(expect_exact(links, caller));
    if (links->params.nc < 2)
        return LF_REFUSE(d->context, "%s needs an nc of at least 2, and the links have 1", caller);
    LF_TRY(import_params(d, params));
    LF_TRY(lf_borrow_like(links, LF_DOUBLE, LF_BOTH, &d->links));
    LF_TRY(lf_field_copy(d->links, links));
    LF_TRY(lf_links_expect_special(d->links, caller));
    return lf_borrow_momenta(links, &d->momenta);
}

/* Says which term has failed. A user's term may leave no message. */
static lf_status blame(const dynamics *d, int term, const char *part, lf_status status)
{
    lf_error *error = &d->context->error;
    if (!status || status == LF_ERR_STOPPED)
        return status;
    return LF_FAIL(error, status, "the %s of the term %s failed: %s", part, d->terms[term].name,
                   *error->message ? error->message : lf_status_text(status));
}

static const lf_action_term *about_to_call(const dynamics *d, int term)
{
    *d->context->error.message = '\0';
    return &d->terms[term];
}

static lf_status update_links(void *data, double step)
{
    const dynamics *d = data;
    return lf_links_update(d->links, d->momenta, step * d->p.length);
}

static lf_status add_force(const dynamics *d, int i, double step)
{
    const lf_action_term *term = about_to_call(d, i);
    return blame(d, i, "force", term->force(term->data, d->momenta, d->links, step));
}

/* The force is read off the change of the momenta, so measuring it changes no bit of the trajectory. */
static lf_status add_and_measure_force(const dynamics *d, int term, double step)
{
    lf_frame frame = lf_enter_locally(d->context);
    lf_field *before;
    double norm = 0, largest = 0;
    LF_STEP(lf_borrow_momenta(d->links, &before));
    LF_STEP(lf_field_copy(before, d->momenta));
    LF_STEP(add_force(d, term, step));
    const lf_measure_kick_args args = {
        .after = d->momenta, .before = before, .norm = &norm, .largest = &largest};
    LF_STEP(lf_launch_measure_kick(&args, lf_on(LF_BOTH)));
    const double links = 4 * (double)d->links->lattice->volume;
    d->forces[term] = (lf_force_size){sqrt(norm / links) / fabs(step), largest / fabs(step)};
    d->is_measured[term] = true;
    return lf_leave(&frame, LF_OK);
}

static lf_status kick(void *data, int term, double step)
{
    const dynamics *d = data;
    LF_TRY(lf_context_check_stop(d->context));
    return (d->forces && !d->is_measured[term] ? add_and_measure_force : add_force)(d, term,
                                                                                    step * d->p.length);
}

static lf_status integrate(dynamics *d)
{
    if (d->context->rehearsal) {
        for (int i = 0; i < d->p.count; i++)
            LF_TRY(kick(d, i, 1));
        LF_TRY(update_links(d, 1));
    } else {
        LF_TRY(lf_integrate(d->context, d->p.terms, d->p.count, (lf_moves){update_links, kick, d}));
    }
    const lf_status status = lf_links_reunitarise(d->links, NULL);
    if (status == LF_ERR_NUMERIC)
        return LF_FAIL(&d->context->error, status,
                       "the trajectory has diverged: a force was not finite, or far too large for its steps");
    return status;
}

lf_status lf_hmc_integrate(lf_field *links, lf_field *momenta, const lf_hmc_params *params)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_momenta_expect(momenta, links, __func__));
    LF_STEP(expect_exact(momenta, __func__));
    dynamics d = {0};
    LF_STEP(start(&d, links, params, __func__));
    LF_STEP(lf_field_copy(d.momenta, momenta));
    LF_STEP(integrate(&d));
    LF_STEP(lf_field_copy(momenta, d.momenta));
    return lf_leave(&frame, lf_field_copy(links, d.links));
}

static lf_status run_heat_baths(const dynamics *d)
{
    for (int i = 0; i < d->p.count; i++) {
        const lf_action_term *term = about_to_call(d, i);
        if (term->heat_bath)
            LF_TRY(blame(d, i, "heat bath",
                         term->heat_bath(term->data, d->links, lf_hmc_seed(&d->p, LF_FOR_TERM, i))));
    }
    return lf_momenta_draw(d->momenta, lf_hmc_seed(&d->p, LF_FOR_MOMENTA, 0));
}

/* The value of each term, and then K. */
static lf_status find_energies(const dynamics *d, double **energies)
{
    LF_TRY(LF_BORROW(d->context, *energies, d->p.count + 1));
    for (int i = 0; i < d->p.count; i++) {
        const lf_action_term *term = about_to_call(d, i);
        LF_TRY(blame(d, i, "value", term->value(term->data, d->links, &(*energies)[i])));
        if (!isfinite((*energies)[i]))
            return LF_FAIL(&d->context->error, LF_ERR_NUMERIC, "the value of the term %s is not finite",
                           term->name);
    }
    return lf_momenta_kinetic_energy(d->momenta, &(*energies)[d->p.count]);
}

static lf_status propose(dynamics *d, double *delta_h)
{
    double *before, *after;
    LF_TRY(run_heat_baths(d));
    LF_TRY(find_energies(d, &before));
    LF_TRY(integrate(d));
    LF_TRY(find_energies(d, &after));
    *delta_h = 0;
    for (int i = 0; i <= d->p.count; i++)
        *delta_h += after[i] - before[i];
    if (!isfinite(*delta_h))
        return LF_FAIL(&d->context->error, LF_ERR_NUMERIC,
                       "the trajectory has diverged: its energy is not finite");
    return lf_ranks_agree(&d->context->ranks, lf_agreement_on("the action", delta_h, sizeof *delta_h), NULL);
}

lf_status lf_hmc_trajectory(lf_field *links, const lf_hmc_params *params, lf_hmc_report *report,
                            lf_force_size *forces)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    const double began = lf_context_working_seconds(context);
    lf_hmc_report r;
    LF_STEP(lf_params_start_report(context, &r, sizeof r, report, "lf_hmc_report"));
    dynamics d = {.forces = forces};
    LF_STEP(start(&d, links, params, __func__));
    LF_STEP(propose(&d, &r.delta_h));
    const double uniform = ldexp((double)(lf_hmc_seed(&d.p, LF_FOR_ACCEPTING, 0) >> 11), -53);
    r.accepted = d.p.always_accepts || uniform < exp(-r.delta_h);
    LF_STEP(lf_links_plaquette(r.accepted ? d.links : links, &r.plaquette, NULL, NULL));
    if (r.accepted)
        LF_STEP(lf_field_copy(links, d.links));
    r.seconds = lf_context_working_seconds(context) - began;
    lf_params_export(report, &r);
    return lf_leave(&frame, LF_OK);
}
