/* A domain-wall operator: its coefficients, its kernels, and the way between four dimensions and five. */
#include "qcd/dirac/mobius.h"

#include "qcd/solver/report.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <latforge/clover.h>
#include <math.h>

enum { MOST_SLICES = 1024 };

static void finish_operator(lf_owned *object)
{
    lf_wilson_destroy(((lf_mobius *)object)->wilson);
}

static lf_status check_params(lf_context *context, lf_mobius_params *p)
{
    p->b5 = p->b5 != 0 ? p->b5 : 1;
    if (p->ls < 2 || p->ls > MOST_SLICES || p->ls % 2)
        return LF_REFUSE(context, "ls is %d; it must be even, from 2 to %d", p->ls, MOST_SLICES);
    if (!(p->m5 > 0 && p->m5 < 2))
        return LF_REFUSE(context, "m5 is %g; it must lie between 0 and 2", p->m5);
    if (!(p->mass >= 0 && p->mass <= 10))
        return LF_REFUSE(context, "the mass is %g; allowed for domain-wall quarks: 0 to 10", p->mass);
    if (!(p->b5 > 0 && p->b5 <= 1e6 && fabs(p->c5) <= 1e6))
        return LF_REFUSE(context, "b5 is %g and c5 %g; b5 must be positive, and each within 1e6 of zero",
                         p->b5, p->c5);
    return lf_ranks_agree(
        &context->ranks,
        lf_agreement_on("the action's parameters", LF_NUMBERS(p->mass, p->ls, p->m5, p->b5, p->c5)), NULL);
}

/* A = diagonal K + 1 - L = alpha (1 - k L). The kernels' recurrence for its inverse is stable if |k| <= 1. */
static lf_status build(lf_mobius *op, const lf_field *gauge)
{
    const lf_mobius_params *p = &op->params;
    /* Only the hop is used, so kappa is arbitrary. */
    const lf_wilson_params hop = {.size = sizeof hop,
                                  .kappa = 0.5,
                                  .periodic_time = p->periodic_time,
                                  .anisotropy = p->anisotropy,
                                  .theta = {p->theta[0], p->theta[1], p->theta[2]}};
    LF_TRY(lf_wilson_create(gauge, &hop, &op->wilson));
    op->wilson->keeps_links_whole = true;
    op->diagonal = 1 + 3 / op->wilson->params.anisotropy - p->m5;
    const double alpha = p->b5 * op->diagonal + 1, k = (1 - p->c5 * op->diagonal) / alpha;
    if (!(fabs(k) <= 1))
        return LF_REFUSE(op->owned.context,
                         "b5 %g and c5 %g bind no quark to the walls: with d = %g on the diagonal of D_W, "
                         "|1 - c5 d| must not exceed |1 + b5 d|",
                         p->b5, p->c5, op->diagonal);
    op->K = (lf_fifth_term){p->b5, p->c5, 0};
    op->A = (lf_fifth_term){alpha, -alpha * k, 0};
    op->A_inverse = (lf_fifth_term){1 / alpha, 0, k};
    op->G = (lf_fifth_term){p->b5 / alpha, p->c5 / alpha, k};
    return LF_OK;
}

lf_status lf_mobius_create(const lf_field *gauge, const lf_mobius_params *params, lf_mobius **op)
{
    lf_frame frame = lf_enter(lf_field_context(gauge), __func__);
    LF_STEP(lf_field_expect(gauge, LF_LINKS, __func__));
    lf_context *context = gauge->owned.context;
    LF_STEP(LF_NOT_NULL(context, op));
    *op = NULL;
    lf_mobius_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_mobius_params"));
    LF_STEP(check_params(context, &p));
    lf_mobius *made = lf_owned_create(context, sizeof *made, finish_operator);
    if (!made)
        return lf_leave(&frame, LF_ERR_MEMORY);
    made->params = p;
    LF_STEP(lf_owned_keep(context, build(made, gauge), made));
    *op = made;
    return lf_leave(&frame, LF_OK);
}

void lf_mobius_destroy(lf_mobius *op)
{
    lf_owned_destroy(op);
}

lf_status lf_mobius_replace_gauge(lf_mobius *op, const lf_field *gauge)
{
    LF_NEED_HANDLE(op);
    lf_frame frame = lf_enter(op->owned.context, __func__);
    return lf_leave(&frame, lf_wilson_replace_gauge(op->wilson, gauge, NULL));
}

/* Whether each slice of a site gets a thread, which needs a spinor of a GPU's shared memory. A block has the
 * lanes that the signatures give it, and room for at least 256 threads. A CPU gains more from its SIMD lanes.
 * The bits are the same either way. */
static bool shares_sites(const lf_mobius *op, const lf_field *in, bool is_double, bool has_sum)
{
    const int ls = op->params.ls, unit = (ls > 16 && ls % 4 == 0 ? 8 : 16) * ls;
    const int threads = unit > 256 ? unit : 256 / unit * unit, most_bytes = (has_sum ? 47 : 48) << 10;
    return op->owned.context->info.backend != LF_BACKEND_HOST && ls <= 64 &&
           threads * 8 * in->params.nc * (is_double ? 8 : 4) <= most_bytes;
}

static bool is_double(const lf_field *field)
{
    return field && field->params.precision == LF_DOUBLE;
}

lf_status lf_mobius_launch_term(const lf_mobius *op, lf_fifth_term F, bool dagger, lf_field *out,
                                const lf_field *in, lf_launch_site where)
{
    const lf_fifth_term_args args = {.out = out,
                                     .in = in,
                                     .b = F.b,
                                     .c = F.c,
                                     .k = F.k,
                                     .mass = op->params.mass,
                                     .dagger = dagger,
                                     .members = op->params.ls,
                                     .with.shared =
                                         shares_sites(op, in, is_double(out) || is_double(in), false)};
    return lf_launch_fifth_term(&args, where);
}

lf_status lf_mobius_launch_hop(const lf_mobius *op, lf_precision precision, const lf_fifth_term *F,
                               lf_mobius_dslash_args args, lf_launch_site where)
{
    args.links = op->wilson->fields[lf_mobius_link_precision(precision)].links;
    args.spatial = 1 / op->wilson->params.anisotropy;
    args.antiperiodic = !op->params.periodic_time;
    args.members = op->params.ls;
    args.with.fifth = F;
    args.with.xpay = args.x;
    args.with.next = args.next;
    args.with.solution = args.z;
    args.with.shared = shares_sites(
        op, args.in, is_double(args.links) || is_double(args.out) || is_double(args.in), args.with.norm);
    if (F) {
        args.b = F->b;
        args.c = F->c;
        args.k = F->k;
        args.mass = op->params.mass;
    }
    return lf_launch_mobius_dslash(&args, where);
}

/* Refuses what is not `count` vectors of that span, with the operator's lattice and Nc, on all sites. */
static lf_status check_field(const lf_mobius *op, const lf_field *field, const char *name, int span,
                             int count)
{
    lf_context *context = op->owned.context;
    const lf_field *links = op->wilson->fields[LF_DOUBLE].links;
    const lf_field_params *p = lf_field_describe(field);
    if (!p || field->lattice != links->lattice || p->kind != LF_SPINOR || p->nc != links->params.nc ||
        p->ns != 4 || p->parity != LF_BOTH)
        return LF_REFUSE(
            context, "%s must be a spinor field with nc %d and ns 4, on all sites of the operator's lattice",
            name, links->params.nc);
    if (p->span != span || p->count != span * count)
        return LF_REFUSE(context, "%s has a count of %d and a span of %d, but needs %d and %d", name,
                         p->count, p->span, span * count, span);
    return LF_OK;
}

lf_status lf_mobius_source(lf_mobius *op, lf_field *b, const lf_field *eta)
{
    LF_NEED_HANDLE(op);
    lf_frame frame = lf_enter(op->owned.context, __func__);
    const lf_mobius_params *p = &op->params;
    LF_STEP(check_field(op, b, "b", p->ls, 1));
    LF_STEP(check_field(op, eta, "eta", 1, 1));
    lf_field *w;
    LF_STEP(lf_borrow_like(b, LF_DOUBLE, LF_BOTH, &w));
    lf_field first = lf_field_member(w, 0), last = lf_field_member(w, p->ls - 1);
    LF_STEP(lf_spinor_chiral(&first, +1, eta));
    LF_STEP(lf_spinor_chiral(&last, -1, eta));
    const lf_mobius_dslash_args args = {
        .out = b, .in = w, .x = w, .a = 1 - p->c5 * op->diagonal, .h = p->c5 / 2};
    LF_STEP(lf_mobius_launch_hop(op, LF_DOUBLE, NULL, args, lf_on(LF_EVEN)));
    return lf_leave(&frame, lf_mobius_launch_hop(op, LF_DOUBLE, NULL, args, lf_on(LF_ODD)));
}

/* out = P+ x_{s-1} + P- x_s, with the slices in a ring. */
static lf_status join_slices(const lf_mobius *op, lf_field *out, const char *name, const lf_field *x, int s)
{
    const int ls = op->params.ls;
    const lf_field below = lf_field_member(x, (s + ls - 1) % ls), above = lf_field_member(x, s);
    lf_field *plus;
    LF_TRY(check_field(op, out, name, 1, 1));
    LF_TRY(lf_borrow_like(&below, LF_DOUBLE, LF_BOTH, &plus));
    LF_TRY(lf_spinor_chiral(plus, +1, &below));
    LF_TRY(lf_spinor_chiral(out, -1, &above));
    return lf_blas_axpy(1, plus, out);
}

lf_status lf_mobius_sink(lf_mobius *op, lf_field *quark, lf_field *midpoint, const lf_field *x)
{
    LF_NEED_HANDLE(op);
    lf_frame frame = lf_enter(op->owned.context, __func__);
    LF_STEP(check_field(op, x, "x", op->params.ls, 1));
    if (quark)
        LF_STEP(join_slices(op, quark, "quark", x, 0));
    return lf_leave(&frame, midpoint ? join_slices(op, midpoint, "midpoint", x, op->params.ls / 2) : LF_OK);
}

typedef struct {
    lf_mobius *op;
    lf_solver *solver;
    lf_field *quark, *midpoint, *x, *b;
    const lf_field *eta;
    lf_solve_report *reports;
} propagation;

/* A solve that falls short still gives its solution, and the first such is the one that is reported. */
static lf_status propagate(const propagation *p)
{
    lf_error *error = &p->op->owned.context->error, shortfall = {0};
    for (int i = 0; i < p->eta->params.count; i++) {
        const lf_field eta = lf_field_member(p->eta, i);
        lf_field quark = lf_field_member(p->quark, i),
                 midpoint = lf_field_member(p->midpoint ? p->midpoint : p->quark, i);
        LF_TRY(lf_mobius_source(p->op, p->b, &eta));
        p->reports[i].size = sizeof *p->reports;
        const lf_status status = lf_solver_apply(p->solver, p->x, p->b, &p->reports[i]);
        if (status && status != LF_ERR_CONVERGENCE)
            return status;
        if (status && !*shortfall.message)
            lf_error_set(&shortfall, "source %d: %s", i, error->message);
        LF_TRY(lf_mobius_sink(p->op, &quark, p->midpoint ? &midpoint : NULL, p->x));
    }
    return *shortfall.message ? LF_FAIL(error, LF_ERR_CONVERGENCE, "%s", shortfall.message) : LF_OK;
}

/* As for any solve, each report has the seconds of the whole call. */
static void export_reports(lf_solve_report *theirs, lf_solve_report *ours, int count)
{
    double seconds = 0, link_seconds = 0;
    for (int i = 0; i < count; i++) {
        seconds += ours[i].seconds;
        link_seconds += ours[i].link_seconds;
    }
    for (int i = 0; i < count; i++) {
        ours[i].seconds = seconds;
        ours[i].link_seconds = link_seconds;
        lf_solve_report_export(theirs, i, &ours[i]);
    }
}

static lf_status check_propagation(const propagation *p, const lf_solve_params *params)
{
    lf_context *context = p->op->owned.context;
    const lf_field *fields[] = {p->eta, p->quark, p->midpoint};
    static const char *const names[] = {"eta", "quark", "midpoint"};
    LF_TRY(LF_NOT_NULL(context, p->eta));
    for (int i = 0; i < (p->midpoint ? 3 : 2); i++) {
        LF_TRY(check_field(p->op, fields[i], names[i], 1, p->eta->params.count));
        for (int j = 0; j < i; j++)
            if (lf_fields_overlap(fields[i], LF_BOTH, fields[j], LF_BOTH) ||
                lf_members_cross(fields[i], fields[j], LF_BOTH))
                return LF_REFUSE(context, "%s and %s must be different fields", names[j], names[i]);
    }
    return params->has_guess
               ? LF_REFUSE(context, "a four-dimensional field is no guess for a domain-wall solve")
               : LF_OK;
}

lf_status lf_mobius_propagator(lf_mobius *op, const lf_solve_params *params, lf_field *quark,
                               lf_field *midpoint, const lf_field *eta, lf_solve_report *reports)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    propagation p = {op, .quark = quark, .midpoint = midpoint, .eta = eta};
    lf_solve_params own;
    LF_STEP(lf_params_import(context, &own, sizeof own, params, "lf_solve_params"));
    LF_STEP(
        lf_params_start_report(context, &(lf_solve_report){0}, sizeof *reports, reports, "lf_solve_report"));
    LF_STEP(check_propagation(&p, &own));
    lf_field_params shape = lf_field_params_like(eta, LF_DOUBLE, LF_BOTH);
    shape.span = op->params.ls;
    LF_STEP(lf_borrow_field(eta->lattice, &shape, &p.x));
    LF_STEP(lf_borrow_field(eta->lattice, &shape, &p.b));
    LF_STEP(LF_BORROW(context, p.reports, eta->params.count));
    const lf_linop M = lf_mobius_linop_of(op, LF_BOTH);
    const lf_krylov_method method = own.method;
    own.method = LF_KRYLOV_AUTO;
    LF_STEP(lf_solver_create(&M, method, NULL, &own, &p.solver));
    const lf_status status = propagate(&p);
    lf_solver_destroy(p.solver);
    if (!status || status == LF_ERR_CONVERGENCE)
        export_reports(reports, p.reports, eta->params.count);
    return lf_leave(&frame, status);
}
