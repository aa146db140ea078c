/* One handle for the operators of all families. */

#include "generator/base/error.h"
#include "qcd/dirac/quark_options.h"
#include "qcd/solver/report.h"
#include "runtime/core/context.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <latforge/links.h>
#include <latforge/mobius.h>
#include <latforge/staggered.h>
#include <latforge/wilson.h>
#include <limits.h>

struct lf_quark {
    lf_owned owned;
    lf_staggered *staggered;
    lf_wilson *wilson;
    lf_mobius *mobius;
};

static void finish_quark(lf_owned *object)
{
    lf_staggered_destroy(((lf_quark *)object)->staggered);
    lf_wilson_destroy(((lf_quark *)object)->wilson);
    lf_mobius_destroy(((lf_quark *)object)->mobius);
}

static lf_status expect_open_time(const lf_field *gauge)
{
    bool is_open;
    LF_TRY(lf_links_have_open_time(gauge, &is_open));
    return is_open ? LF_OK
                   : LF_FAIL(&gauge->owned.context->error, LF_ERR_NUMERIC,
                             "has_open_time is set, but the links have no open boundary");
}

static lf_status check_action(lf_context *context, const lf_quark_params *p)
{
    if ((unsigned)p->action > LF_LAST_FERMION)
        return LF_REFUSE(context, "action is %d, which is no lf_fermion", p->action);
    const struct {
        const char *name;
        double value;
    } options[] = {{"u0", p->u0},   {"naik-epsilon", p->naik_epsilon},
                   {"csw", p->csw}, {"kappa", p->kappa},
                   {"mu", p->mu},   {"anisotropy", p->anisotropy},
                   {"cf", p->cf},   {"epsilon", p->epsilon},
                   {"ls", p->ls},   {"m5", p->m5},
                   {"b5", p->b5},   {"c5", p->c5}};
    for (int i = 0; i < LF_COUNT(options); i++)
        if (options[i].value != 0 && lf_fermion_objection(p->action, options[i].name, &options[i].value))
            return LF_REFUSE(context, "%s is %g, but this action has none", options[i].name,
                             options[i].value);
    if (p->mass != 0 && p->action != LF_FERMION_MOBIUS)
        return LF_REFUSE(context, "mass is %g, but only a domain-wall operator has its own", p->mass);
    return LF_OK;
}

static lf_status build_operator(lf_quark *quark, const lf_field *gauge, const lf_quark_params *p)
{
    if (lf_fermion_spins(p->action) == 1) {
        static const lf_staggered_action actions[] = {
            [LF_FERMION_HISQ] = LF_HISQ, [LF_FERMION_ASQTAD] = LF_ASQTAD, [LF_FERMION_NAIVE] = LF_NAIVE};
        const lf_staggered_params params = {.size = sizeof params,
                                            .action = actions[p->action],
                                            .u0 = p->u0,
                                            .naik_epsilon = p->naik_epsilon,
                                            .periodic_time = p->periodic_time,
                                            .theta = {p->theta[0], p->theta[1], p->theta[2]}};
        return lf_staggered_create(gauge, &params, &quark->staggered);
    }
    if (p->action == LF_FERMION_MOBIUS) {
        const lf_mobius_params params = {.size = sizeof params,
                                         .mass = p->mass,
                                         .ls = p->ls,
                                         .m5 = p->m5,
                                         .b5 = p->b5,
                                         .c5 = p->c5,
                                         .periodic_time = p->periodic_time,
                                         .anisotropy = p->anisotropy,
                                         .theta = {p->theta[0], p->theta[1], p->theta[2]}};
        return lf_mobius_create(gauge, &params, &quark->mobius);
    }
    const bool has_clover = p->action == LF_FERMION_CLOVER || p->action == LF_FERMION_TWISTED_CLOVER;
    const lf_wilson_params params = {.size = sizeof params,
                                     .kappa = p->kappa,
                                     .csw = has_clover && !p->has_csw && p->csw == 0 ? 1 : p->csw,
                                     .mu = p->mu,
                                     .epsilon = p->epsilon,
                                     .periodic_time = p->periodic_time,
                                     .anisotropy = p->anisotropy,
                                     .cf = p->cf,
                                     .theta = {p->theta[0], p->theta[1], p->theta[2]}};
    return lf_wilson_create(gauge, &params, &quark->wilson);
}

lf_status lf_quark_create(const lf_field *gauge, const lf_quark_params *params, lf_quark **quark)
{
    lf_frame frame = lf_enter(lf_field_context(gauge), __func__);
    LF_STEP(lf_field_expect(gauge, LF_LINKS, __func__));
    lf_context *context = gauge->owned.context;
    LF_STEP(LF_NOT_NULL(context, quark));
    *quark = NULL;
    lf_quark_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_quark_params"));
    LF_STEP(check_action(context, &p));
    if (p.has_open_time)
        LF_STEP(expect_open_time(gauge));
    lf_quark *made = lf_owned_create(context, sizeof *made, finish_quark);
    if (!made)
        return lf_leave(&frame, LF_ERR_MEMORY);
    LF_STEP(lf_owned_keep(context, build_operator(made, gauge, &p), made));
    *quark = made;
    return lf_leave(&frame, LF_OK);
}

void lf_quark_destroy(lf_quark *quark)
{
    lf_owned_destroy(quark);
}

lf_mobius *lf_quark_mobius(lf_quark *quark)
{
    return quark ? quark->mobius : NULL;
}

lf_status lf_quark_replace_gauge(lf_quark *quark, const lf_field *gauge, bool has_open_time)
{
    LF_NEED_HANDLE(quark);
    lf_frame frame = lf_enter(quark->owned.context, __func__);
    if (has_open_time && lf_field_context(gauge) == quark->owned.context)
        LF_STEP(expect_open_time(gauge));
    return lf_leave(&frame, quark->staggered ? lf_staggered_replace_gauge(quark->staggered, gauge)
                            : quark->mobius  ? lf_mobius_replace_gauge(quark->mobius, gauge)
                                             : lf_wilson_replace_gauge(quark->wilson, gauge, NULL));
}

lf_status lf_quark_apply(lf_quark *quark, double mass, lf_field *out, const lf_field *in)
{
    LF_NEED_HANDLE(quark);
    lf_frame frame = lf_enter(quark->owned.context, __func__);
    if (quark->staggered)
        return lf_leave(&frame, lf_staggered_apply(quark->staggered, mass, out, in));
    if (mass != 0)
        return lf_leave(&frame, LF_REFUSE(quark->owned.context, "the mass is %g, but this action has %s",
                                          mass, quark->mobius ? "its own" : "a kappa"));
    return lf_leave(&frame, quark->mobius ? lf_mobius_apply(quark->mobius, false, out, in)
                                          : lf_wilson_apply(quark->wilson, false, out, in));
}

static lf_status create_solutions(const lf_field *b, int masses, lf_field **x)
{
    const lf_field_params *p = &b->params;
    if (p->count > INT_MAX / masses)
        return LF_REFUSE(b->owned.context, "%d sources and %d masses are too many", p->count, masses);
    const lf_field_params params = {.size = sizeof params,
                                    .nc = p->nc,
                                    .ns = p->ns,
                                    .basis = p->basis,
                                    .count = p->count * masses,
                                    .span = p->span};
    return lf_field_create(b->lattice, &params, x);
}

static void export_totals(lf_solve_report *totals, const lf_solve_report *reports, int sources, int masses)
{
    for (int mass = 0; mass < masses; mass++) {
        lf_solve_report total = {.size = sizeof total};
        lf_solve_report_total(&total, &reports[mass * sources], sources);
        total.seconds /= masses;
        lf_solve_report_export(totals, mass, &total);
    }
}

lf_status lf_quark_solve(lf_quark *quark, const lf_solve_params *params, lf_field **x, const lf_field *b,
                         lf_solve_report *totals)
{
    LF_NEED_HANDLE(quark);
    lf_context *context = quark->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, x));
    LF_STEP(LF_NOT_NULL(context, b));
    if (b->owned.context != context)
        return lf_leave(&frame,
                        LF_REFUSE(context, "the source belongs to another context than the operator"));
    lf_solve_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_solve_params"));
    LF_STEP(
        lf_params_start_report(context, &(lf_solve_report){0}, sizeof *totals, totals, "lf_solve_report"));
    const int sources = lf_field_vectors(b), masses = p.mass_count > 0 ? p.mass_count : 1;
    if (!*x)
        LF_STEP(create_solutions(b, masses, x));
    lf_solve_report *reports;
    LF_STEP(LF_BORROW(context, reports, (*x)->params.count));
    reports->size = sizeof *reports;
    const lf_status status = quark->staggered ? lf_staggered_solve(quark->staggered, &p, *x, b, reports)
                             : quark->wilson  ? lf_wilson_solve(quark->wilson, &p, *x, b, reports)
                             : b->params.span > 1
                                 ? lf_mobius_solve(quark->mobius, &p, *x, b, reports)
                                 : lf_mobius_propagator(quark->mobius, &p, *x, NULL, b, reports);
    if (!status || status == LF_ERR_CONVERGENCE)
        export_totals(totals, reports, sources, masses);
    return lf_leave(&frame, status);
}

lf_status lf_quark_linop(lf_quark *quark, lf_parity parity, lf_schur_form form, lf_linop **A)
{
    LF_NEED_HANDLE(quark);
    lf_context *context = quark->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    if (!quark->wilson && form)
        return lf_leave(&frame, LF_REFUSE(context, "%s quarks have one even-odd form",
                                          quark->mobius ? "domain-wall" : "staggered"));
    return lf_leave(&frame, quark->staggered ? lf_staggered_linop(quark->staggered, parity, A)
                            : quark->mobius  ? lf_mobius_linop(quark->mobius, parity, A)
                                             : lf_wilson_linop(quark->wilson, parity, form, A));
}
