/* The staggered solver's own parameters. */
#include "runtime/qcd/even_odd.h"
#include "runtime/qcd/operator.h"

#include <math.h>

/* A CPU is limited by arithmetic, which narrow links only add to. On a GPU, the lighter the quark and the
 * smaller the lattice, the more CG gains by finding single low modes, and rounding makes it find them again
 * and again. docs/performance.md has the times behind these bounds. */
static lf_precision usual_inner(const lf_lattice *lattice, double lightest, double heaviest)
{
    const double low_modes = lightest * (double)lattice->volume;
    if (lattice->context->info.backend == LF_BACKEND_HOST || lightest < 1e-5 || heaviest > 1e3)
        return LF_DOUBLE;
    if (lightest >= 0.01 || (lightest >= 1e-3 && low_modes >= 1500))
        return LF_HALF;
    return low_modes >= 400 ? LF_SINGLE : LF_DOUBLE;
}

static lf_status complete_masses(const lf_lattice *lattice, lf_solve_params *p)
{
    lf_context *context = lattice->context;
    if (p->mass_count < 0 || !p->masses != !p->mass_count || (p->masses && p->mass != 0))
        return LF_REFUSE(context, "give either \"mass\", or \"masses\" and a positive \"mass_count\"");
    p->masses = p->masses ? p->masses : &p->mass;
    p->mass_count = p->mass_count ? p->mass_count : 1;
    double lightest = INFINITY, heaviest = 0;
    for (const double *mass = p->masses; mass < p->masses + p->mass_count; mass++) {
        if (!(*mass > 0 && isfinite(*mass)))
            return LF_REFUSE(context, "the mass is %g; it must be positive", *mass);
        lightest = fmin(lightest, *mass);
        heaviest = fmax(heaviest, *mass);
    }
    p->inner = p->inner ? p->inner : usual_inner(lattice, lightest, heaviest);
    return LF_OK;
}

lf_status lf_staggered_solve(lf_staggered *op, const lf_solve_params *params, lf_field *x, const lf_field *b,
                             lf_solve_report *reports)
{
    LF_NEED_HANDLE(op);
    lf_context *context = op->owned.context;
    LF_COLLECTIVE(context, lf_staggered_solve(op, params, x, b, reports));
    lf_solve_params p;
    LF_TRY(lf_params_import(context, &p, sizeof p, params, "lf_solve_params"));
    LF_TRY(complete_masses(op->exact.fat->lattice, &p));
    if ((unsigned)p.normal > LF_GATHER || (p.normal == LF_FUSED && p.heavy_quark_tolerance != 0))
        return LF_REFUSE(
            context,
            "the normal operator must be fused or a gather, and a gather for a heavy-quark residual");
    if ((p.method && p.method != LF_CG) || p.schur)
        return LF_REFUSE(context, "staggered quarks take only CG, and have one even-odd form");
    LF_TRY(lf_operator_check_fields(op->exact.fat, 1, x, b));
    const lf_quark_action action = {op,
                                    context,
                                    LF_EVEN,
                                    LF_CG,
                                    lf_even_odd_width,
                                    lf_staggered_prepare,
                                    lf_even_odd_pass,
                                    lf_even_odd_defect,
                                    false};
    op->solves++;
    const lf_status status = lf_solve(&action, &p, x, b, reports);
    op->solves--;
    return status;
}
