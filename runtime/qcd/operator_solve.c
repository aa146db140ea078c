/* A x = b for an operator of the caller's own, one source at a time. */
#include "runtime/qcd/heavy_quark.h"
#include "runtime/qcd/solve.h"

#include <latforge/blas.h>
#include <latforge/spinor.h>
#include <math.h>

typedef struct {
    const lf_operator *op;
    const lf_solve_params *params;
    lf_field *product; /* A x, in double */
    lf_field *ap;      /* for CG on A itself */
} iteration;

static lf_status multiply(const lf_operator *op, lf_field *out, const lf_field *in, bool dagger)
{
    lf_error *error = &out->owned.context->error;
    *error->message = 0;
    const lf_status status = op->apply(out, in, dagger, op->data);
    if (status)
        lf_error_set(error, "the operator failed: %s",
                     *error->message ? error->message : lf_status_text(status));
    return status;
}

static lf_status apply(void *data, lf_product product)
{
    return multiply(((const iteration *)data)->op, product.out[0], product.in[0], product.dagger);
}

static lf_status begin_positive(void *data, const lf_cg_vectors *v, lf_steering steering)
{
    const iteration *it = data;
    LF_TRY(multiply(it->op, it->ap, v->p[0], false));
    return lf_krylov_pass("s = redot(x, y)", steering,
                          (lf_arg[]){lf_arg_field("x", v->p[0]), lf_arg_field("y", it->ap), lf_arg_end()});
}

static lf_status reduce_positive(void *data, const lf_cg_vectors *v, lf_steering steering)
{
    const lf_arg args[] = {lf_arg_field("r", v->r[0]), lf_arg_field("t", ((const iteration *)data)->ap),
                           lf_arg_resident("c", &v->scalars->of_ap), lf_arg_end()};
    return lf_krylov_pass("r += c*t; rr = norm2(r)", steering, args);
}

static lf_status correct(void *data, lf_krylov_system *const *systems, int count)
{
    const iteration *it = data;
    for (int i = 0; i < count; i++) {
        lf_krylov_system *s = systems[i];
        const lf_problem *p = s->data;
        const lf_field *fresh = s->t ? s->t : it->ap;
        LF_TRY(lf_problem_take_step(s, s->w ? s->w : s->p));
        LF_TRY(multiply(it->op, it->product, &p->x, false));
        LF_TRY(lf_problem_subtract(p, p->b.params.parity, fresh, it->product, &s->measured.true2));
        if (it->params->heavy_quark_tolerance != 0)
            LF_TRY(lf_heavy_quark_of_product(p, p->b.params.parity, it->product, &s->measured.heavy_quark));
        LF_TRY(lf_system_replace_residual(s, fresh));
    }
    return LF_OK;
}

static lf_status run(iteration *it, lf_problem *p)
{
    lf_krylov_operator krylov = lf_krylov_precisions(p->report.inner, it->params);
    krylov.data = it;
    krylov.model = &p->b;
    krylov.parity = p->b.params.parity;
    krylov.needs_host = true;
    krylov.method = p->report.method;
    krylov.correct = correct;
    LF_TRY(lf_field_create_like(&p->b, LF_DOUBLE, krylov.parity, &it->product));
    if (it->op->is_positive && krylov.method == LF_CG) {
        LF_TRY(lf_field_create_like(&p->b, krylov.narrow, krylov.parity, &it->ap));
        krylov.begin = begin_positive;
        krylov.reduce = reduce_positive;
    } else {
        krylov.apply = apply;
    }
    lf_krylov_system system = {.data = p, .source2 = p->source2, .report = &p->report};
    LF_TRY(lf_krylov_solve(&krylov, it->params, &system, 1, 0));
    p->has_converged = system.has_converged;
    return LF_OK;
}

static lf_status pass(void *op, const lf_solve_params *params, lf_problem *const *problems, int count,
                      int heavier)
{
    (void)count, (void)heavier;
    iteration it = {.op = op, .params = params};
    const lf_status status = run(&it, problems[0]);
    lf_field_destroy(it.product);
    lf_field_destroy(it.ap);
    return status;
}

static lf_status find_defect(const void *op, const lf_problem *p, const lf_field *x, lf_field *defect,
                             double *residual)
{
    double defect2 = 0;
    LF_TRY(multiply(op, defect, x, false));
    LF_TRY(lf_problem_subtract(p, p->b.params.parity, defect, defect, &defect2));
    *residual = sqrt(defect2 / p->source2);
    return LF_OK;
}

static int one_source(const void *op, const lf_solve_params *params)
{
    (void)op, (void)params;
    return 1;
}

/* u^+ A u must equal the conjugate of u^+ A^+ u, and for a positive A be positive. */
static lf_status try_on_noise(const lf_operator *op, bool needs_adjoint, lf_field *u, lf_field *product)
{
    lf_context *context = u->owned.context;
    lf_complex forward, backward;
    double size2, u2;
    LF_TRY(lf_spinor_noise(u, LF_Z4, 1));
    LF_TRY(multiply(op, product, u, false));
    LF_TRY(lf_blas_complex_dot(u, product, &forward));
    LF_TRY(lf_blas_norm2(product, &size2));
    LF_TRY(lf_blas_norm2(u, &u2));
    if (!(size2 > 0 && isfinite(size2)))
        return LF_FAIL(&context->error, LF_ERR_NUMERIC, "the operator gives %s",
                       size2 == 0 ? "zero" : "numbers that are not finite");
    backward = forward;
    if (needs_adjoint && !op->is_positive) {
        LF_TRY(multiply(op, product, u, true));
        LF_TRY(lf_blas_complex_dot(u, product, &backward));
    }
    /* Links in fixed point leave this much. */
    const bool is_adjoint = hypot(forward.re - backward.re, forward.im + backward.im) <= 1e-4 * sqrt(size2);
    if (op->is_positive && !(is_adjoint && forward.re > 0))
        return LF_REFUSE(context,
                         "the operator is said to be Hermitian and positive, but for some unit vector u, u^+ "
                         "A u is %.3g%+.3gi",
                         forward.re / u2, forward.im / u2);
    return is_adjoint || !needs_adjoint
               ? LF_OK
               : LF_REFUSE(context, "CG needs the operator's adjoint, and \"dagger\" does not give it");
}

/* An operator that is not what it claims would otherwise use up all the iterations. */
static lf_status try_operator(const lf_operator *op, bool needs_adjoint, const lf_field *b)
{
    lf_field *u = NULL, *product = NULL;
    lf_status status = lf_field_create_like(b, LF_DOUBLE, b->params.parity, &u);
    if (!status)
        status = lf_field_create_like(b, LF_DOUBLE, b->params.parity, &product);
    if (!status)
        status = try_on_noise(op, needs_adjoint, u, product);
    lf_field_destroy(u);
    lf_field_destroy(product);
    return status;
}

static lf_status check_fields(lf_context *context, const lf_field *x, const lf_field *b)
{
    const lf_field_params *of_x = &x->params, *of_b = &b->params;
    LF_TRY(lf_field_expect(b, LF_SPINOR, "lf_operator_solve"));
    LF_TRY(lf_lattice_expect_plain(b->lattice, "lf_operator_solve"));
    if (x->lattice != b->lattice || of_x->kind != LF_SPINOR || of_x->nc != of_b->nc || of_x->ns != of_b->ns ||
        of_x->parity != of_b->parity)
        return LF_REFUSE(context,
                         "x and b must be spinors of one nc and ns, on the same sites of one lattice");
    if (lf_field_is_remote(x) || lf_field_is_remote(b))
        return LF_REFUSE(context, "x and b must be on the device");
    if (lf_fields_overlap(x, of_x->parity, b, of_b->parity) || lf_members_cross(x, b, of_b->parity))
        return LF_REFUSE(context, "x and b must be different fields");
    return LF_OK;
}

lf_status lf_operator_solve(const lf_operator *op, const lf_solve_params *params, lf_field *x,
                            const lf_field *b, lf_solve_report *reports)
{
    lf_context *context = lf_field_context(b ? b : x);
    LF_NEED_HANDLE(context);
    LF_COLLECTIVE(context, lf_operator_solve(op, params, x, b, reports));
    lf_operator own;
    lf_solve_params p;
    LF_NEED(context, x);
    LF_NEED(context, b);
    LF_TRY(lf_params_import(context, &own, sizeof own, op, "lf_operator"));
    LF_TRY(lf_params_import(context, &p, sizeof p, params, "lf_solve_params"));
    LF_TRY(lf_solve_without_masses(context, &p));
    if (!own.apply)
        return LF_REFUSE(context, "the operator has no function to apply it");
    if (p.schur)
        return LF_REFUSE(context, "the even-odd forms are for the Wilson family");
    LF_TRY(check_fields(context, x, b));
    LF_TRY(try_operator(&own, p.method == LF_CG, b));
    p.inner = p.inner ? p.inner : LF_DOUBLE;
    p.residual_only = true; /* the operator need not be local in time */
    const lf_quark_action action = {.op = &own,
                                    .context = context,
                                    .parity = b->params.parity,
                                    .method = p.method          ? p.method
                                              : own.is_positive ? LF_CG
                                                                : LF_BICGSTAB,
                                    .width = one_source,
                                    .pass = pass,
                                    .defect = find_defect};
    return lf_solve(&action, &p, x, b, reports);
}
