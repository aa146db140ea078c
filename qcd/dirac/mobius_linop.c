/* Domain-wall quarks, as the solvers see them: M = A - Hop K/2 on all sites, and on one parity
 *
 *     S = 1 - Hop G Hop G/4,    with G = K A^-1.
 *
 * That is the Schur complement times A^-1. So its residual is M's own, its solution is A x, and in its
 * adjoint each G follows a hop, where the kernel can apply it. */
#include "qcd/dirac/boundary.h"
#include "qcd/dirac/mobius.h"
#include "qcd/solver/solver.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"

static lf_launch_site on_parity(lf_parity parity, const int *skip)
{
    return (lf_launch_site){.parity = parity, .skip = skip};
}

/* The scratch field has both parities. M^+ = A^+ - K^+ Hop^+/2. */
static lf_status apply_m(const lf_linop *M, lf_product product)
{
    const lf_mobius *op = M->data;
    const bool dagger = product.dagger;
    const lf_field *in = *product.in;
    lf_field *scratch = *product.scratch;
    for (lf_parity p = LF_EVEN; p <= LF_ODD; p++) {
        if (!(product.parity & p))
            continue;
        const lf_launch_site here = on_parity(p, product.skip);
        LF_TRY(lf_mobius_launch_term(op, op->A, dagger, scratch, in, here));
        if (!dagger)
            LF_TRY(
                lf_mobius_launch_term(op, op->K, false, scratch, in, on_parity(p ^ LF_BOTH, product.skip)));
        const lf_mobius_dslash_args args = {.out = *product.out,
                                            .in = dagger ? in : scratch,
                                            .x = scratch,
                                            .a = 1,
                                            .h = -0.5,
                                            .with.dagger = dagger};
        LF_TRY(lf_mobius_launch_hop(op, product.precision, dagger ? &op->K : NULL, args, here));
    }
    return LF_OK;
}

/* Both hops of S or S^+. `in` is the vector for S^+, and G times it for S. `last` has the output of the
 * second, the vector as x, and the options. */
static lf_status hop_twice(const lf_linop *S, lf_precision precision, const lf_field *in, lf_field *scratch,
                           lf_mobius_dslash_args last, lf_launch_site where)
{
    const lf_mobius *op = S->data;
    const lf_mobius_dslash_args first = {.out = scratch, .in = in, .with.dagger = last.with.dagger};
    LF_TRY(lf_mobius_launch_hop(op, precision, &op->G, first, on_parity(S->parity ^ LF_BOTH, where.skip)));
    last.in = scratch;
    last.a = 1;
    last.h = -0.25;
    where.parity = S->parity;
    return lf_mobius_launch_hop(op, precision, last.with.dagger ? &op->G : NULL, last, where);
}

static lf_status apply_schur(const lf_linop *S, lf_product product)
{
    const lf_mobius *op = S->data;
    const lf_launch_site where = on_parity(S->parity, product.skip);
    lf_field *out = *product.out;
    const lf_field *in = *product.in;
    if (!product.dagger)
        LF_TRY(lf_mobius_launch_term(op, op->G, false, out, in, where));
    return hop_twice(S, product.precision, product.dagger ? in : out, *product.scratch,
                     (lf_mobius_dslash_args){.out = out, .x = in, .with.dagger = product.dagger}, where);
}

/* The scratch field keeps G p on the sites of S, from CG's first pass to its second. */
static void plan_cg(const lf_linop *S, const lf_solve_params *params, lf_precision precision, int count,
                    double shift, lf_cg_plan *plan)
{
    (void)S, (void)params, (void)precision, (void)count, (void)shift;
    plan->scratch.parity = LF_BOTH;
}

/* p = S^+ r + beta p, with its norm and G p. */
static lf_status begin_cg(const lf_linop *S, const lf_cg_vectors *v, lf_launch_site where)
{
    const lf_mobius_dslash_args last = {.out = *v->p,
                                        .next = *v->scratch,
                                        .x = *v->r,
                                        .keep_on_device = &v->scalars->beta,
                                        .step = 1,
                                        .with = {.dagger = true, .update = true, .norm = true}};
    return hop_twice(S, v->precision, *v->r, *v->scratch, last, where);
}

/* r -= alpha S p, with its norm, and z's step along p. */
static lf_status finish_cg(const lf_linop *S, const lf_cg_vectors *v, lf_launch_site where)
{
    const lf_mobius_dslash_args last = {.out = *v->r,
                                        .z = *v->z,
                                        .x = *v->p,
                                        .keep = 1,
                                        .step_on_device = &v->scalars->of_ap,
                                        .along_on_device = &v->scalars->z_step,
                                        .with = {.update = true, .norm = true}};
    return hop_twice(S, v->precision, *v->scratch, *v->scratch, last, where);
}

/* x = A^-1 (b + Hop K x/2) on the other parity. */
static lf_status reconstruct(const lf_linop *M, lf_parity other, const lf_systems *s)
{
    const lf_mobius *op = M->data;
    lf_field *x = *s->x, *spare = *s->spare;
    const lf_mobius_dslash_args args = {.out = spare, .in = spare, .x = *s->b, .a = *s->unit, .h = 0.5};
    LF_TRY(lf_mobius_launch_term(op, op->K, false, spare, x, lf_on(other ^ LF_BOTH)));
    LF_TRY(lf_mobius_launch_hop(op, LF_DOUBLE, NULL, args, lf_on(other)));
    return lf_mobius_launch_term(op, op->A_inverse, false, x, spare, lf_on(other));
}

static lf_status undo_a(const lf_linop *M, lf_field *out, const lf_field *solution)
{
    const lf_mobius *op = M->data;
    return lf_mobius_launch_term(op, op->A_inverse, false, out, solution, lf_on(out->params.parity));
}

static lf_status prepare(const lf_linop *A, lf_precision precision, int *reals)
{
    const lf_linop wilson = lf_wilson_linop_of(((lf_mobius *)A->data)->wilson, A->parity, LF_SYMMETRIC);
    return wilson.prepare(&wilson, lf_mobius_link_precision(precision), reals);
}

static lf_linop schur(const lf_linop *M, lf_parity parity)
{
    return lf_mobius_linop_of(M->data, parity);
}

/* The lattice, its boundaries and the usual precision are those of the Wilson operator. */
lf_linop lf_mobius_linop_of(lf_mobius *op, lf_parity parity)
{
    static const lf_even_odd even_odd = {schur, reconstruct, .finish = undo_a, .rounding = 1e-12};
    static const lf_fused_cg fused_cg = {plan_cg, begin_cg, finish_cg};
    const bool is_whole = parity == LF_BOTH;
    lf_linop A = lf_wilson_linop_of(op->wilson, parity, LF_SYMMETRIC);
    A.span = op->params.ls;
    A.data = op;
    A.apply = is_whole ? apply_m : apply_schur;
    A.prepare = prepare;
    A.even_odd = is_whole ? &even_odd : NULL;
    A.fused_cg = is_whole ? NULL : &fused_cg;
    A.width = 1;
    A.needs_scratch = true;
    A.usual_method = LF_CG;
    return A;
}

lf_status lf_mobius_linop(lf_mobius *op, lf_parity parity, lf_linop **A)
{
    LF_NEED_HANDLE(op);
    return lf_linop_offer(lf_mobius_linop_of(op, parity), __func__, A);
}

lf_status lf_mobius_apply(lf_mobius *op, bool dagger, lf_field *out, const lf_field *in)
{
    LF_NEED_HANDLE(op);
    lf_frame frame = lf_enter(op->owned.context, __func__);
    const lf_linop M = lf_mobius_linop_of(op, LF_BOTH);
    LF_STEP(lf_linop_apply(&M, dagger, out, in));
    return lf_leave(&frame, M.has_open_time ? lf_boundary_cut_spinor(out) : LF_OK);
}

lf_status lf_mobius_solve(lf_mobius *op, const lf_solve_params *params, lf_field *x, const lf_field *b,
                          lf_solve_report *reports)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    lf_frame frame = lf_enter(context, __func__);
    lf_solve_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_solve_params"));
    if (p.schur)
        return lf_leave(&frame, LF_REFUSE(context, "domain-wall quarks have one even-odd form"));
    const lf_linop M = lf_mobius_linop_of(op, LF_BOTH);
    return lf_leave(&frame, lf_solve_once(&M, &p, x, b, reports));
}
