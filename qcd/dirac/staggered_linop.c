/* Staggered quarks, as the solvers see them: M = D + 2m on all sites, and 4m^2 - D D on one parity.
 *
 * For any x_e, setting x_o = (b_o - D x_e) / 2m solves the odd equations, and leaves on the even sites
 * r = b_e - 2m x_e - D x_o. Adding 2m z to x_e takes (4m^2 - D D) z from r, so CG works on the residual of M
 * itself, and each reliable update measures the very number that the tolerance is about. */
#include "qcd/dirac/staggered.h"
#include "qcd/solver/linop.h"
#include "qcd/solver/solver.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"

#include <math.h>

/* A thread's sums for all its sources must fit its registers. */
enum { COLOURS_AT_ONCE = 18 };

static lf_staggered_dslash_args hop_of(const lf_linop *A, lf_precision precision, int width,
                                       lf_field *const *out, const lf_field *const *in)
{
    const lf_staggered *op = A->data;
    lf_staggered_dslash_args args =
        lf_staggered_hop_args(op, precision == LF_DOUBLE ? &op->exact : &op->inner[precision]);
    args.members = width;
    args.out = out;
    args.in = in;
    return args;
}

static lf_status apply_d(const lf_linop *A, lf_product product)
{
    lf_staggered_dslash_args args = hop_of(A, product.precision, product.width, product.out, product.in);
    args.with.dagger = product.dagger;
    return lf_launch_staggered_dslash(&args,
                                      (lf_launch_site){.parity = product.parity, .skip = product.skip});
}

static lf_status apply_normal(const lf_linop *A, lf_product product)
{
    const lf_field *const *hopped = (const lf_field *const *)product.scratch;
    LF_TRY(apply_d(A, (lf_product){product.precision, product.width, product.scratch, product.in,
                                   A->parity ^ LF_BOTH, NULL, false, product.skip}));
    return apply_d(A, (lf_product){product.precision, product.width, product.out, hopped, A->parity, NULL,
                                   true, product.skip});
}

/* The second hop also updates `out`, so A in is never stored. */
static lf_status accumulate(const lf_linop *A, lf_product product, double c, double d)
{
    const lf_staggered *op = A->data;
    lf_staggered_dslash_args first = lf_staggered_hop_args(op, &op->inner[product.precision]);
    first.members = product.width;
    lf_staggered_dslash_args second = first;
    first.out = product.scratch;
    first.in = product.in;
    LF_TRY(lf_launch_staggered_dslash(&first, lf_on(A->parity ^ LF_BOTH)));
    double of_ax[LF_MAX_WIDTH], of_x[LF_MAX_WIDTH];
    for (int i = 0; i < product.width; i++) {
        of_ax[i] = c;
        of_x[i] = d;
    }
    second.out = product.out;
    second.in = (const lf_field *const *)product.scratch;
    second.x = product.in;
    second.c = of_ax;
    second.d = of_x;
    second.with.dagger = second.with.update = true;
    return lf_launch_staggered_dslash(&second, lf_on(A->parity));
}

static double mass_of(const lf_linop *A, double shift)
{
    return (A->parity == LF_BOTH ? shift : sqrt(fmax(shift, 0))) / 2;
}

/* Atomic adds are slow on a CPU, and for several sources. Counts cannot hold the tiny values that a
 * heavy-quark residual weighs, and 32 bits of them are too coarse for the lightest masses in single
 * precision. */
static void plan_cg(const lf_linop *A, const lf_solve_params *params, lf_precision precision, int count,
                    double shift, lf_cg_plan *plan)
{
    const bool suits = count == 1 && A->lattice->context->info.backend == LF_BACKEND_CUDA && A->nc <= 4 &&
                       params->heavy_quark_tolerance == 0 &&
                       (precision != LF_SINGLE || mass_of(A, shift) >= 2e-4);
    plan->form = params->normal ? params->normal : suits ? LF_FUSED : LF_GATHER;
    if (plan->form == LF_GATHER)
        return;
    plan->scratch.parity = A->parity;
    plan->scratch.order = LF_COUNTS;
    plan->scratch.precision = precision == LF_DOUBLE ? LF_DOUBLE : LF_SINGLE;
    plan->gain = ((const lf_staggered *)A->data)->gain;
}

/* CG's own hops also have compressed links in double precision. */
static lf_staggered_dslash_args cg_hop_of(const lf_linop *A, const lf_cg_vectors *v)
{
    const lf_staggered *op = A->data;
    lf_staggered_dslash_args args = lf_staggered_hop_args(op, &op->inner[v->precision]);
    args.members = v->width;
    args.with.norm = true;
    return args;
}

/* p^+ A p is |D p|^2. The fused kernel goes on to A p, in counts. */
static lf_status begin_cg(const lf_linop *A, const lf_cg_vectors *v, lf_launch_site where)
{
    lf_staggered_dslash_args hop = cg_hop_of(A, v);
    where.parity = A->parity ^ LF_BOTH;
    if (v->form == LF_GATHER) {
        hop.out = v->scratch;
        hop.in = v->p;
        return lf_launch_staggered_dslash(&hop, where);
    }
    const lf_staggered_normal_args args = {.out = v->scratch[0],
                                           .in = v->p[0],
                                           .links = hop.links,
                                           .long_links = hop.long_links,
                                           .gain = ((const lf_staggered *)A->data)->gain,
                                           .largest_on_device = v->largest,
                                           .antiperiodic = hop.antiperiodic,
                                           .with.improved = hop.with.improved};
    return lf_launch_staggered_normal(&args, where);
}

/* The first hop gave the step length, so the second can update the residual, and A p is never stored. */
static lf_status finish_cg(const lf_linop *A, const lf_cg_vectors *v, lf_launch_site where)
{
    where.parity = A->parity;
    if (v->form == LF_FUSED) {
        const lf_counts_residual_args args = {.r = v->r[0],
                                              .ap = v->scratch[0],
                                              .p = v->p[0],
                                              .c_on_device = &v->scalars->of_ap,
                                              .d_on_device = &v->scalars->of_p};
        return lf_launch_counts_residual(&args, where);
    }
    const double *of_ap[LF_MAX_WIDTH], *of_p[LF_MAX_WIDTH];
    for (int i = 0; i < v->width; i++) {
        of_ap[i] = &v->scalars[i].of_ap;
        of_p[i] = &v->scalars[i].of_p;
    }
    lf_staggered_dslash_args hop = cg_hop_of(A, v);
    hop.out = v->r;
    hop.in = (const lf_field *const *)v->scratch;
    hop.x = v->p;
    hop.c_on_device = of_ap;
    hop.d_on_device = of_p;
    hop.with.dagger = hop.with.update = true;
    return lf_launch_staggered_dslash(&hop, where);
}

static lf_status reconstruct(const lf_linop *A, lf_parity other, const lf_systems *s)
{
    LF_TRY(apply_d(
        A, (lf_product){LF_DOUBLE, s->width, s->spare, (const lf_field *const *)s->x, .parity = other}));
    for (int i = 0; i < s->count; i++) {
        const lf_staggered_reconstruct_args args = {
            .x = s->x[i], .b = s->b[i], .dx = s->spare[i], .u = s->unit[i], .a = s->shift[i]};
        LF_TRY(lf_launch_staggered_reconstruct(&args, lf_on(other)));
    }
    return LF_OK;
}

static lf_status prepare(const lf_linop *A, lf_precision precision, int *reals)
{
    lf_staggered *op = A->data;
    LF_TRY(lf_staggered_prepare(op, precision));
    const lf_hop_links *links = &op->inner[precision];
    *reals = (links->lng ? links->lng : links->fat)->params.reconstruct;
    return LF_OK;
}

/* A CPU is limited by arithmetic, which fixed point only adds to. On a GPU, the lighter the quark and the
 * smaller the lattice, the more CG gains by finding single low modes, and rounding makes it find them again
 * and again. docs/performance.md has the times behind these bounds. */
static lf_precision usual_inner(const lf_linop *A, double least_shift, double most_shift)
{
    const lf_lattice *lattice = A->lattice;
    const double lightest = mass_of(A, least_shift), heaviest = mass_of(A, most_shift);
    const double low_modes = lightest * (double)lattice->volume;
    if (lightest < 1e-5 || heaviest > 1e3)
        return LF_DOUBLE;
    if (lattice->context->info.backend == LF_BACKEND_HOST)
        return LF_SINGLE;
    if (lightest >= 0.01 || (lightest >= 1e-3 && low_modes >= 1500))
        return LF_HALF;
    return low_modes >= 400 ? LF_SINGLE : LF_DOUBLE;
}

static lf_linop linop_of(lf_staggered *op, lf_parity parity);

static lf_linop schur(const lf_linop *A, lf_parity parity)
{
    return linop_of(A->data, parity);
}

static lf_linop linop_of(lf_staggered *op, lf_parity parity)
{
    static const lf_even_odd even_odd = {schur, reconstruct, .reconstruct_leaves_product = true,
                                         .squares_shifts = true, .rounding = 1e-9};
    static const lf_fused_cg fused_cg = {plan_cg, begin_cg, finish_cg};
    const bool is_whole = parity == LF_BOTH;
    const int nc = op->exact.fat->params.nc, width = COLOURS_AT_ONCE / nc;
    return (lf_linop){.lattice = op->exact.fat->lattice,
                      .nc = nc,
                      .ns = 1,
                      .parity = parity,
                      .data = op,
                      .apply = is_whole ? apply_d : apply_normal,
                      .accumulate = is_whole ? NULL : accumulate,
                      .prepare = prepare,
                      .even_odd = is_whole ? &even_odd : NULL,
                      .fused_cg = is_whole ? NULL : &fused_cg,
                      .width = width < LF_CG_SYSTEMS ? width : LF_CG_SYSTEMS,
                      .is_positive = !is_whole,
                      .needs_scratch = !is_whole,
                      .takes_any_order = true,
                      .is_local = is_whole,
                      .usual_inner = usual_inner,
                      .shift_is_twice_mass = is_whole,
                      .solves = &op->solves,
                      .fingerprint = is_whole ? NULL : &op->fingerprints[parity == LF_ODD]};
}

lf_status lf_staggered_linop(lf_staggered *op, lf_parity parity, lf_linop **A)
{
    LF_NEED_HANDLE(op);
    return lf_linop_offer(linop_of(op, parity), __func__, A);
}

static lf_status turn_masses_into_shifts(lf_context *context, lf_solve_params *p)
{
    if (p->mass_count < 0 || !p->masses != !p->mass_count || (p->masses && p->mass != 0) || p->shifts ||
        p->shift_count)
        return LF_REFUSE(context, "give either \"mass\", or \"masses\" and a positive \"mass_count\"");
    double *shifts;
    p->shift_count = p->masses ? p->mass_count : 1;
    LF_TRY(LF_BORROW(context, shifts, p->shift_count));
    for (int i = 0; i < p->shift_count; i++) {
        const double mass = p->masses ? p->masses[i] : p->mass;
        if (!(mass > 0 && isfinite(mass)))
            return LF_REFUSE(context, "the mass is %g; it must be positive", mass);
        shifts[i] = 2 * mass;
    }
    p->shifts = shifts;
    p->masses = NULL;
    p->mass = p->mass_count = 0;
    return LF_OK;
}

lf_status lf_staggered_solve(lf_staggered *op, const lf_solve_params *params, lf_field *x, const lf_field *b,
                             lf_solve_report *reports)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    lf_solve_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_solve_params"));
    LF_STEP(turn_masses_into_shifts(context, &p));
    if ((p.method && p.method != LF_CG) || p.schur)
        return lf_leave(&frame,
                        LF_REFUSE(context, "staggered quarks take only CG, and have one even-odd form"));
    const lf_linop M = linop_of(op, LF_BOTH);
    return lf_leave(&frame, lf_solve_once(&M, &p, x, b, reports));
}
