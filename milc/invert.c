/* D, and the solves of (shift - D D) x = b on one parity. */
#include "milc/arrays.h"
#include "milc/operator.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>

/* The library always has a tolerance on the residual. This one is met from the start. */
static const double any_residual = 1e30;

/* The error that a looser target leaves shows in MILC's results, and depends on the very iteration at which
 * each shift stops. Single precision would delay that by an iteration or two. */
static const double loosest_sloppy_target = 5e-5;

/* The systems of one call: each shift with each source, the source changing fastest. */
typedef struct {
    QudaInvertArgs_t args;
    int inner_precision;
    const void *fat, *lng;
    void *const *sources, *const *solutions;
    int source_count;
    lf_solve_params params; /* with only what concerns the shifts, the tolerances and the guess */
    lf_linop *A;            /* solve() makes the rest */
    lf_field *x, *b;
} systems;

static lf_parity parity_of(QudaInvertArgs_t args)
{
    if (args.evenodd != QUDA_EVEN_PARITY && args.evenodd != QUDA_ODD_PARITY)
        milc_fail("evenodd is %d; allowed: QUDA_EVEN_PARITY, QUDA_ODD_PARITY", (int)args.evenodd);
    return args.evenodd == QUDA_EVEN_PARITY ? LF_EVEN : LF_ODD;
}

void qudaDslash(int precision, int inner_precision, QudaInvertArgs_t args, const void *fat, const void *lng,
                void *source, void *result, int *iterations)
{
    (void)inner_precision;
    milc_enter(__func__, precision);
    MILC_NEED(iterations);
    const lf_parity parity = parity_of(args);
    lf_linop *D;
    milc_check(lf_staggered_linop(milc_operator(fat, lng), LF_BOTH, &D));
    lf_field *in = milc_load_vector(milc_new_vectors(LF_BOTH, 1), source, parity ^ LF_BOTH);
    lf_field *out = milc_new_vectors(LF_BOTH, 1);
    milc_check(lf_linop_apply(D, false, out, in));
    milc_save_vector(result, out, parity);
    lf_linop_destroy(D);
    *iterations = 0;
    milc_leave();
}

/* MILC counts a solve as converged only strictly below its target. With no target at all, a solve goes as far
 * as rounding lets it. */
static double tolerance_for(double target, double heavy_quark_target)
{
    return target != 0 ? nextafter(target, 0) : heavy_quark_target != 0 ? any_residual : DBL_EPSILON;
}

/* Sets r to the residual of system i, and returns that system's x. */
static const lf_field *find_residual(const systems *s, int i, lf_field *r)
{
    const lf_field *x = milc_member(s->x, i);
    milc_check(lf_linop_apply(s->A, false, r, x));
    milc_check(lf_blas_axpy(s->params.shifts[i / s->source_count], x, r));
    milc_check(lf_blas_xpay(milc_member(s->b, i % s->source_count), -1, r));
    return x;
}

/* Whether each guess has half of the digits that are wanted. MILC polishes the odd sites that it has
 * reconstructed, which is not worth a second set of eigenvectors. */
static bool only_polishes(const systems *s)
{
    const lf_solve_params *p = &s->params;
    if (!p->has_guess)
        return false;
    const double tolerance = p->tolerance == any_residual ? p->heavy_quark_tolerance : p->tolerance;
    lf_field *r = milc_new_vectors(parity_of(s->args), 1);
    for (int i = 0; i < s->source_count; i++) {
        double r2, b2;
        find_residual(s, i, r);
        milc_check(lf_blas_norm2(r, &r2));
        milc_check(lf_blas_norm2(milc_member(s->b, i), &b2));
        if (r2 > tolerance * b2)
            return false;
    }
    return true;
}

/* Where MILC allows half precision, the library knows better whether that pays. */
static lf_precision inner_precision_of(const systems *s)
{
    if (s->args.mixed_precision >= 2)
        return LF_PRECISION_DEFAULT;
    return s->args.mixed_precision || s->inner_precision == 1 ? LF_SINGLE : LF_DOUBLE;
}

static lf_solve_params complete_params(const systems *s)
{
    lf_solve_params params = s->params;
    double least_shift = INFINITY;
    for (int i = 0; i < params.shift_count; i++)
        least_shift = fmin(least_shift, params.shifts[i]);
    params.size = sizeof params;
    params.max_iterations = s->args.max_iter;
    params.inner = inner_precision_of(s);
    if (milc.eigenvector_count)
        params.eigenvectors = milc_eigenvectors(s->A, parity_of(s->args), least_shift, !only_polishes(s));
    return params;
}

/* Returns a temporary report for each system. */
static const lf_solve_report *solve(systems *s)
{
    const lf_parity parity = parity_of(s->args);
    const int count = s->params.shift_count * s->source_count;
    milc_check(lf_staggered_linop(milc_operator(s->fat, s->lng), parity, &s->A));
    s->b = milc_load_vectors(s->sources, s->source_count, parity);
    s->x = s->params.has_guess ? milc_load_vectors(s->solutions, count, parity)
                               : milc_new_vectors(parity, count);
    const lf_solve_params params = complete_params(s);
    lf_solve_report *reports = milc_scratch((size_t)count, sizeof *reports);
    reports->size = sizeof *reports;
    lf_solver *solver;
    milc_check(lf_solver_create(s->A, LF_CG, NULL, &params, &solver));
    milc_check_allowing_shortfall(lf_solver_apply(solver, s->x, s->b, reports));
    lf_solver_destroy(solver);
    /* MILC is always told the heavy-quark residuals, but the solver measures them only for a tolerance. */
    lf_field *r = milc_new_vectors(parity, 1);
    for (int i = 0; i < count && params.heavy_quark_tolerance == 0; i++)
        if (reports[i].residual != 0)
            milc_check(
                lf_blas_heavy_quark_residual(find_residual(s, i, r), r, &reports[i].heavy_quark_residual));
    for (int i = 0; i < count; i++)
        milc_save_vector(s->solutions[i], milc_member(s->x, i), parity);
    lf_linop_destroy(s->A);
    return reports;
}

static lf_solve_report total_of(const lf_solve_report *reports, int count)
{
    lf_solve_report total = {.size = sizeof total};
    milc_check(lf_solve_report_total(&total, reports, count));
    return total;
}

/* MILC's comparisons with its samples skip the lines that have "time =". */
static void finish(lf_solve_report total, int *iterations)
{
    MILC_NEED(iterations);
    *iterations = total.iterations < INT_MAX ? (int)total.iterations : INT_MAX;
    milc_leave();
    milc_say(QUDA_SUMMARIZE, "time = %.4f s, solve = %.4f s, iterations = %" PRId64 ", residual = %.3e",
             milc_seconds(), total.seconds, total.iterations, total.residual);
}

static void solve_one_mass(systems s, double mass, double target, double heavy_quark_target, double *residual,
                           double *heavy_quark_residual, int *iterations)
{
    MILC_NEED(residual);
    MILC_NEED(heavy_quark_residual);
    const double shift = 4 * mass * mass;
    s.params = (lf_solve_params){.shifts = &shift,
                                 .shift_count = 1,
                                 .tolerance = tolerance_for(target, heavy_quark_target),
                                 .heavy_quark_tolerance = nextafter(heavy_quark_target, 0),
                                 .has_guess = true};
    const lf_solve_report total = total_of(solve(&s), s.source_count);
    *residual = total.residual;
    *heavy_quark_residual = total.heavy_quark_residual;
    finish(total, iterations);
}

void qudaInvert(int precision, int inner_precision, double mass, QudaInvertArgs_t args, double target,
                double heavy_quark_target, const void *fat, const void *lng, void *source, void *x,
                double *residual, double *heavy_quark_residual, int *iterations)
{
    milc_enter(__func__, precision);
    solve_one_mass((systems){args, inner_precision, fat, lng, &source, &x, .source_count = 1}, mass, target,
                   heavy_quark_target, residual, heavy_quark_residual, iterations);
}

void qudaInvertMsrc(int precision, int inner_precision, double mass, QudaInvertArgs_t args, double target,
                    double heavy_quark_target, const void *fat, const void *lng, void **sources, void **x,
                    double *residual, double *heavy_quark_residual, int *iterations, int count)
{
    milc_enter(__func__, precision);
    if (count < 1 || !sources || !x)
        milc_fail("there are %d sources; give at least one, and a solution for each", count);
    solve_one_mass((systems){args, inner_precision, fat, lng, sources, x, .source_count = count}, mass,
                   target, heavy_quark_target, residual, heavy_quark_residual, iterations);
}

/* 0 if they all are. */
static double least_target(const double *targets, int count)
{
    double least = 0;
    for (int i = 0; i < count; i++)
        least = targets[i] != 0 && (least == 0 || targets[i] < least) ? targets[i] : least;
    return least;
}

void qudaMultishiftInvert(int precision, int inner_precision, int count, double *shifts,
                          QudaInvertArgs_t args, const double *targets, const double *heavy_quark_targets,
                          const void *fat, const void *lng, void *source, void **x, double *residuals,
                          double *heavy_quark_residuals, int *iterations)
{
    milc_enter(__func__, precision);
    if (count < 1 || !shifts || !targets || !heavy_quark_targets || !x || !residuals ||
        !heavy_quark_residuals)
        milc_fail("there are %d shifts; give at least one, and targets, a solution and residuals for each",
                  count);
    const double heavy_quark_target = least_target(heavy_quark_targets, count);
    const double usual_target = targets[0] != 0 ? targets[0] : least_target(targets, count);
    double *tolerances = milc_scratch((size_t)count, sizeof *tolerances);
    lf_solve_params params = {.shifts = shifts,
                              .shift_count = count,
                              .tolerances = tolerances,
                              .heavy_quark_tolerance = nextafter(heavy_quark_target, 0)};
    for (int i = 0; i < count; i++) {
        tolerances[i] = tolerance_for(targets[i] != 0 ? targets[i] : usual_target, heavy_quark_target);
        params.keeps_all_shifts |= targets[i] == 0;
    }
    /* These are the iterations of plain MILC. */
    if (usual_target > loosest_sloppy_target) {
        args.mixed_precision = 0;
        params.keeps_all_shifts = true;
    }
    const lf_solve_report *reports =
        solve(&(systems){args, inner_precision, fat, lng, &source, x, 1, .params = params});
    lf_solve_report total = total_of(reports, count);
    total.iterations = 0;
    for (int i = 0; i < count; i++) {
        residuals[i] = reports[i].residual;
        heavy_quark_residuals[i] = reports[i].heavy_quark_residual;
        total.iterations =
            reports[i].iterations > total.iterations ? reports[i].iterations : total.iterations;
    }
    finish(total, iterations);
}
