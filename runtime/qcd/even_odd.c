#include "runtime/qcd/even_odd.h"

#include "runtime/qcd/slices.h"

#include <latforge/blas.h>
#include <math.h>
#include <stdlib.h>

/* A thread's sums for all its sources must fit its registers. */
enum { COLOURS_AT_ONCE = 18 };

typedef struct {
    const lf_staggered *op;
    const lf_hop_links *links;
    bool wants_heavy_quark;
    int width;
    double tolerance;
    lf_field *rest[LF_CG_SYSTEMS];     /* -D x, in double on both parities */
    lf_field *half_way[LF_CG_SYSTEMS]; /* D p on the odd sites, or if fused the counts of A p on the even */
    lf_krylov_system systems[LF_CG_SYSTEMS];
} even_odd;

int lf_even_odd_width(const void *data, const lf_solve_params *params)
{
    const lf_staggered *op = data;
    const int width = params->normal == LF_FUSED ? 1 : COLOURS_AT_ONCE / op->exact.fat->params.nc;
    return width < 1 ? 1 : width < LF_CG_SYSTEMS ? width : LF_CG_SYSTEMS;
}

static lf_status begin_fused(void *data, const lf_cg_vectors *v, lf_steering steering)
{
    const even_odd *e = data;
    return lf_staggered_normal(e->op, (lf_hop){e->links, "", LF_ODD, 1, e->half_way, v->p, steering},
                               v->largest);
}

static lf_status reduce_fused(void *data, const lf_cg_vectors *v, lf_steering steering)
{
    const even_odd *e = data;
    const lf_arg args[] = {lf_arg_field("r", v->r[0]),
                           lf_arg_field("ap", e->half_way[0]),
                           lf_arg_field("p", v->p[0]),
                           lf_arg_resident("c", &v->scalars->of_ap),
                           lf_arg_resident("d", &v->scalars->of_p),
                           lf_arg_end()};
    return lf_krylov_pass("r += c*ap + d*p; ap = 0; rr = norm2(r)", steering, args);
}

/* The first hop gives the step length, so the second can update the residual, and A p is never stored. */
static lf_status begin_gathers(void *data, const lf_cg_vectors *v, lf_steering steering)
{
    const even_odd *e = data;
    return lf_staggered_hop(e->op, (lf_hop){e->links, "norm", LF_ODD, v->width, e->half_way, v->p, steering});
}

static lf_status reduce_gathers(void *data, const lf_cg_vectors *v, lf_steering steering)
{
    const even_odd *e = data;
    lf_hop_update updates[LF_CG_SYSTEMS];
    for (int i = 0; i < v->width; i++)
        updates[i] = (lf_hop_update){v->p[i], &v->scalars[i].of_ap, &v->scalars[i].of_p};
    return lf_staggered_update(e->op,
                               (lf_hop){e->links, "dagger update norm", LF_EVEN, v->width, v->r,
                                        (const lf_field *const *)e->half_way, steering},
                               updates);
}

static lf_status take_step(lf_krylov_system *s)
{
    const lf_problem *p = s->data;
    const lf_arg args[] = {lf_arg_field("x", &p->x),
                           lf_arg_field("z", s->z),
                           lf_arg_field("p", s->p),
                           lf_arg_real("a", 2 * p->mass),
                           lf_arg_real("alpha", s->scalars.alpha),
                           lf_arg_end()};
    return lf_blas_run("x += a*(z + alpha*p); z = 0", LF_EVEN, args);
}

static lf_status solve_odd_sites(const lf_krylov_system *s, const lf_field *rest)
{
    const lf_problem *p = s->data;
    const lf_arg args[] = {lf_arg_field("x", &p->x),
                           lf_arg_field("b", &p->b),
                           lf_arg_field("rest", rest),
                           lf_arg_real("a", 2 * p->mass),
                           lf_arg_real("u", p->leaves_odd_source ? 0 : p->unit),
                           lf_arg_end()};
    return lf_blas_run("x = (u*b + rest)/a", LF_ODD, args);
}

/* Turns -D x into the residual, on those sites. */
static lf_status complete_defect(const lf_problem *p, lf_parity parity, double unit, const lf_field *x,
                                 const lf_field *defect, double *defect2)
{
    const lf_arg args[] = {lf_arg_field("r", defect),
                           lf_arg_field("b", &p->b),
                           lf_arg_field("x", x),
                           lf_arg_real("a", 2 * p->mass),
                           lf_arg_real("u", unit),
                           lf_arg_result("r2", defect2),
                           lf_arg_end()};
    return lf_blas_run("r = u*b + r - a*x; r2 = norm2(r)", parity, args);
}

/* The residual of the odd sites is mere rounding, so it is measured only when the solve might end. */
static lf_status measure_whole_lattice(const even_odd *e, lf_krylov_system *s, const lf_field *rest)
{
    lf_problem *p = s->data;
    double odd2;
    LF_TRY(complete_defect(p, LF_ODD, p->leaves_odd_source ? 0 : p->unit, &p->x, rest, &odd2));
    s->measured.true2 += odd2;
    if (p->slice_tolerance == 0 || sqrt(s->measured.true2 / s->source2) > e->tolerance)
        return LF_OK;
    LF_TRY(complete_defect(p, LF_EVEN, p->unit, &p->x, rest, NULL));
    return lf_slices_measure(p, rest);
}

static lf_status measure_even_sites(const even_odd *e, lf_krylov_system *s, const lf_field *rest)
{
    const lf_problem *p = s->data;
    double ratios = 0;
    const lf_arg args[] = {lf_arg_field("x", &p->x),
                           lf_arg_field("b", &p->b),
                           lf_arg_field("rest", rest),
                           lf_arg_field("r", s->r),
                           lf_arg_field("p", s->p),
                           lf_arg_real("a", 2 * p->mass),
                           lf_arg_real("u", p->unit),
                           lf_arg_real("c", lf_drift_share(s)),
                           lf_arg_result("r2", &s->measured.r2),
                           lf_arg_result("rp", &s->measured.overlap),
                           e->wants_heavy_quark ? lf_arg_result("h", &ratios) : lf_arg_end(),
                           lf_arg_end()};
#define RESIDUAL "p -= c*(u*b + rest - a*x - r); r = u*b + rest - a*x; r2 = norm2(r); rp = redot(r, p)"
    LF_TRY(lf_blas_run(e->wants_heavy_quark ? RESIDUAL "; h = heavy_quark(x, r)" : RESIDUAL, LF_EVEN, args));
    s->measured.ratio = 1;
    s->measured.true2 = s->measured.r2;
    s->measured.heavy_quark = sqrt(2 * ratios / (double)p->x.lattice->volume);
    const bool may_end = s->measured.r2 <= fmax(1e-18, e->tolerance * e->tolerance) * s->source2;
    return may_end ? measure_whole_lattice(e, s, rest) : LF_OK;
}

static lf_status correct(void *data, lf_krylov_system *const *systems, int count)
{
    const even_odd *e = data;
    const lf_field *x[LF_CG_SYSTEMS];
    lf_hop hop = {&e->op->exact, "dagger", LF_ODD, lf_narrowed_width(e->width, count), e->rest, x, {0}};
    for (int i = 0; i < hop.width; i++)
        x[i] = &((const lf_problem *)systems[i < count ? i : 0]->data)->x;
    for (int i = 0; i < count; i++)
        LF_TRY(take_step(systems[i]));
    LF_TRY(lf_staggered_hop(e->op, hop));
    for (int i = 0; i < count; i++)
        LF_TRY(solve_odd_sites(systems[i], e->rest[i]));
    hop.parity = LF_EVEN;
    LF_TRY(lf_staggered_hop(e->op, hop));
    for (int i = 0; i < count; i++)
        LF_TRY(measure_even_sites(e, systems[i], e->rest[i]));
    return LF_OK;
}

/* Atomic adds are slow on a CPU, and for several sources. Counts cannot hold the tiny values that a
 * heavy-quark residual weighs, and 32 bits of them are too coarse for the lightest masses in single
 * precision. */
static bool fuses(const lf_staggered *op, const lf_solve_params *params, const lf_problem *p, int count)
{
    if (params->normal)
        return params->normal == LF_FUSED;
    return count == 1 && op->owned.context->info.backend == LF_BACKEND_CUDA && p->x.params.nc <= 4 &&
           params->heavy_quark_tolerance == 0 && (p->report.inner != LF_SINGLE || p->mass >= 2e-4);
}

static lf_status enlist(lf_krylov_system *s, lf_problem *p, int heavier, lf_precision precision)
{
    *s = (lf_krylov_system){
        .data = p, .shift = 4 * p->mass * p->mass, .source2 = p->source2, .report = &p->report};
    for (int k = 0; k < heavier; k++) {
        s->followers[k].more_shift = 4 * p->heavier[k]->mass * p->heavier[k]->mass - s->shift;
        LF_TRY(lf_field_create_like(&p->b, precision, LF_EVEN, &s->followers[k].y));
    }
    return LF_OK;
}

/* An even source starts every mass with the same residual, and an odd one with that over its mass. */
static lf_status hand_to_heavier(const lf_krylov_system *s, int heavier)
{
    const lf_problem *p = s->data;
    for (int k = 0; k < heavier && isfinite(p->report.residual); k++) {
        lf_problem *h = p->heavier[k];
        h->report.iterations += s->followers[k].scalars.iterations;
        const double mass = p->lit == LF_EVEN || p->leaves_odd_source ? h->mass : p->mass;
        LF_TRY(lf_blas_run("y += a*x", LF_EVEN,
                           (lf_arg[]){lf_arg_field("y", &h->x), lf_arg_field("x", s->followers[k].y),
                                      lf_arg_real("a", 2 * mass), lf_arg_end()}));
    }
    return LF_OK;
}

static lf_status run(even_odd *e, const lf_solve_params *params, lf_problem *const *problems, int count,
                     int heavier)
{
    const lf_precision inner = problems[0]->report.inner;
    const bool is_fused = fuses(e->op, params, problems[0], count);
    lf_krylov_operator cg = lf_krylov_precisions(inner, params);
    const lf_field_params half_way = {.size = sizeof half_way,
                                      .nc = problems[0]->b.params.nc,
                                      .parity = is_fused ? LF_EVEN : LF_ODD,
                                      .precision = is_fused ? cg.precision : cg.narrow,
                                      .order = is_fused ? LF_COUNTS : LF_NATIVE};
    for (int i = 0; i < count; i++) {
        LF_TRY(lf_field_create(problems[i]->b.lattice, &half_way, &e->half_way[i]));
        LF_TRY(lf_field_create_like(&problems[i]->b, LF_DOUBLE, LF_BOTH, &e->rest[i]));
        LF_TRY(enlist(&e->systems[i], problems[i], heavier, cg.precision));
        problems[i]->report.inner_reconstruct = lf_staggered_reconstruct(e->op, inner);
        problems[i]->report.normal = is_fused ? LF_FUSED : LF_GATHER;
    }
    cg.data = e;
    cg.model = e->half_way[0];
    cg.gain = is_fused ? e->op->gain : 0;
    cg.begin = is_fused ? begin_fused : begin_gathers;
    cg.reduce = is_fused ? reduce_fused : reduce_gathers;
    cg.correct = correct;
    LF_TRY(lf_krylov_solve(&cg, params, e->systems, count, heavier));
    for (int i = 0; i < count; i++) {
        problems[i]->has_converged = e->systems[i].has_converged;
        LF_TRY(hand_to_heavier(&e->systems[i], heavier));
    }
    return LF_OK;
}

lf_status lf_even_odd_pass(void *data, const lf_solve_params *params, lf_problem *const *problems, int count,
                           int heavier)
{
    const lf_staggered *op = data;
    const lf_precision inner = problems[0]->report.inner;
    even_odd e = {.op = op,
                  .links = &op->inner[inner],
                  .width = count,
                  .tolerance = params->tolerance,
                  .wants_heavy_quark = params->heavy_quark_tolerance != 0};
    const lf_status status = run(&e, params, problems, count, heavier);
    for (int i = 0; i < count; i++) {
        lf_field_destroy(e.rest[i]);
        lf_field_destroy(e.half_way[i]);
        for (int k = 0; k < heavier; k++)
            lf_field_destroy(e.systems[i].followers[k].y);
    }
    return status;
}

lf_status lf_even_odd_defect(const void *data, const lf_problem *p, const lf_field *x, lf_field *defect,
                             double *residual)
{
    const lf_staggered *op = data;
    double defect2 = 0;
    LF_TRY(lf_staggered_hop(op, (lf_hop){&op->exact, "dagger", LF_BOTH, 1, &defect, &x, {0}}));
    LF_TRY(complete_defect(p, LF_BOTH, p->unit, x, defect, &defect2));
    *residual = sqrt(defect2 / p->source2);
    return LF_OK;
}
