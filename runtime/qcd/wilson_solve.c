/* M x = b for the Wilson family, as the Krylov solvers see it.
 *
 * For any x_e, setting x_o = B^-1 (b_o + kappa Hop x_e) solves the odd equations. The residual of M that is
 * left on the even sites is that of the asymmetric form, and B^-1 times it is that of the symmetric one. */
#include "runtime/qcd/boundary.h"
#include "runtime/qcd/heavy_quark.h"
#include "runtime/qcd/operator.h"
#include "runtime/qcd/slices.h"
#include "runtime/qcd/wilson.h"

#include <math.h>

/* Four threads a site make whole blocks, and the sources of a propagator come in fours. */
enum { SOURCES_AT_ONCE = 4 };

typedef struct {
    const lf_wilson *op;
    const lf_solve_params *params;
    lf_precision inner;
    int width;
    lf_field *product[LF_CG_SYSTEMS];  /* M x, in double on both parities */
    lf_field *half_way[LF_CG_SYSTEMS]; /* on the odd sites */
    lf_krylov_system systems[LF_CG_SYSTEMS];
} schur;

static lf_status apply(void *data, lf_product product)
{
    const schur *s = data;
    return lf_wilson_schur(s->op, s->inner, s->params->schur, s->half_way, product);
}

static lf_status multiply(const lf_wilson *op, lf_parity parity, int width, lf_field *const *out,
                          const lf_field *const *x)
{
    return lf_wilson_launch(op, LF_DOUBLE, (lf_wilson_step){LF_B_ON_X, parity, x, NULL, -op->params.kappa},
                            (lf_product){width, out, x, false, NULL});
}

/* The inner precision's B^-1 is good enough for a residual that only steers. */
static lf_status measure_even_sites(const schur *e, lf_krylov_system *s, const lf_field *product)
{
    const lf_problem *p = s->data;
    LF_TRY(lf_problem_subtract(p, LF_EVEN, s->t, product, &s->measured.true2));
    if (e->params->heavy_quark_tolerance != 0)
        LF_TRY(lf_heavy_quark_of_product(p, LF_EVEN, product, &s->measured.heavy_quark));
    if (e->params->schur == LF_SYMMETRIC && lf_wilson_has_site_term(e->op))
        LF_TRY(lf_wilson_undo_site_term(e->op, e->inner, LF_EVEN,
                                        (lf_product){1, &s->t, (const lf_field *const *)&s->t, false, NULL}));
    return lf_system_replace_residual(s, s->t);
}

/* The residual of the odd sites is mere rounding, so it is measured only when it might count. */
static bool may_end(const schur *e, const lf_krylov_system *s)
{
    return s->measured.true2 <= fmax(1e-24, e->params->tolerance * e->params->tolerance) * s->source2;
}

static lf_status measure_whole_lattice(lf_krylov_system *s, const lf_field *product)
{
    LF_TRY(lf_problem_subtract(s->data, LF_BOTH, product, product, &s->measured.true2));
    return lf_slices_measure(s->data, product);
}

static lf_status correct(void *data, lf_krylov_system *const *systems, int count)
{
    const schur *e = data;
    const int width = lf_narrowed_width(e->width, count);
    const lf_field *x[LF_CG_SYSTEMS], *b[LF_CG_SYSTEMS];
    lf_field *odd_out[LF_CG_SYSTEMS];
    double units[LF_CG_SYSTEMS];
    for (int i = 0; i < width; i++) {
        lf_problem *p = systems[i < count ? i : 0]->data;
        x[i] = &p->x;
        b[i] = &p->b;
        odd_out[i] = i < count ? &p->x : e->product[i];
        units[i] = p->unit;
    }
    for (int i = 0; i < count; i++)
        LF_TRY(lf_problem_take_step(systems[i], systems[i]->w));
    LF_TRY(lf_wilson_launch(e->op, LF_DOUBLE,
                            (lf_wilson_step){LF_B_UNDER_ALL, LF_ODD, b, units, e->op->params.kappa},
                            (lf_product){width, odd_out, x, false, NULL}));
    LF_TRY(multiply(e->op, LF_EVEN, width, e->product, x));
    bool needs_odd_sites = false;
    for (int i = 0; i < count; i++) {
        LF_TRY(measure_even_sites(e, systems[i], e->product[i]));
        needs_odd_sites |= may_end(e, systems[i]);
    }
    if (needs_odd_sites)
        LF_TRY(multiply(e->op, LF_ODD, width, e->product, x));
    for (int i = 0; i < count; i++)
        if (may_end(e, systems[i]))
            LF_TRY(measure_whole_lattice(systems[i], e->product[i]));
    return LF_OK;
}

static lf_status run(schur *e, lf_problem *const *problems, int count)
{
    lf_krylov_operator krylov = lf_krylov_precisions(e->inner, e->params);
    for (int i = 0; i < count; i++) {
        lf_problem *p = problems[i];
        LF_TRY(lf_field_create_like(&p->b, krylov.narrow, LF_ODD, &e->half_way[i]));
        LF_TRY(lf_field_create_like(&p->b, LF_DOUBLE, LF_BOTH, &e->product[i]));
        e->systems[i] = (lf_krylov_system){.data = p, .source2 = p->source2, .report = &p->report};
        p->report.inner_reconstruct = e->op->fields[e->inner].links->params.reconstruct;
    }
    krylov.data = e;
    krylov.model = e->half_way[0];
    krylov.apply = apply;
    krylov.method = problems[0]->report.method;
    krylov.correct = correct;
    LF_TRY(lf_krylov_solve(&krylov, e->params, e->systems, count, 0));
    for (int i = 0; i < count; i++)
        problems[i]->has_converged = e->systems[i].has_converged;
    return LF_OK;
}

static lf_status pass(void *op, const lf_solve_params *params, lf_problem *const *problems, int count,
                      int heavier)
{
    (void)heavier;
    schur e = {.op = op, .params = params, .inner = problems[0]->report.inner, .width = count};
    const lf_status status = run(&e, problems, count);
    for (int i = 0; i < count; i++) {
        lf_field_destroy(e.product[i]);
        lf_field_destroy(e.half_way[i]);
    }
    return status;
}

static lf_status find_defect(const void *op, const lf_problem *p, const lf_field *x, lf_field *defect,
                             double *residual)
{
    double defect2 = 0;
    LF_TRY(multiply(op, LF_BOTH, 1, &defect, &x));
    LF_TRY(lf_problem_subtract(p, LF_BOTH, defect, defect, &defect2));
    *residual = sqrt(defect2 / p->source2);
    return LF_OK;
}

static int width_of(const void *op, const lf_solve_params *params)
{
    (void)op, (void)params;
    return SOURCES_AT_ONCE;
}

lf_status lf_wilson_solve(lf_wilson *op, const lf_solve_params *params, lf_field *x, const lf_field *b,
                          lf_solve_report *reports)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    LF_COLLECTIVE(context, lf_wilson_solve(op, params, x, b, reports));
    lf_solve_params p;
    LF_TRY(lf_params_import(context, &p, sizeof p, params, "lf_solve_params"));
    LF_TRY(lf_solve_without_masses(context, &p));
    if ((unsigned)p.schur > LF_ASYMMETRIC)
        return LF_REFUSE(context, "the even-odd form must be symmetric or asymmetric");
    LF_TRY(lf_operator_check_fields(op->fields[LF_DOUBLE].links, 4, x, b));
    if (op->has_open_time)
        LF_TRY(lf_boundary_check_sources(b));
    if (op->has_open_time && p.has_guess)
        LF_TRY(lf_boundary_cut_spinor(x));
    p.inner = p.inner ? p.inner : context->info.backend == LF_BACKEND_HOST ? LF_DOUBLE : LF_HALF;
    /* A twist spreads the spectrum along the imaginary axis, where BiCGStab is poor. */
    const lf_krylov_method method = p.method ? p.method : op->params.mu != 0 ? LF_CG : LF_BICGSTAB;
    const lf_quark_action action = {op,   context,     LF_EVEN,          method, width_of, lf_wilson_prepare,
                                    pass, find_defect, op->has_open_time};
    op->solves++;
    const lf_status status = lf_solve(&action, &p, x, b, reports);
    op->solves--;
    return status;
}
