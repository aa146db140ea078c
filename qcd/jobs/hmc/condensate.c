#include "qcd/jobs/hmc/condensate.h"

#include "qcd/jobs/sources.h"
#include "runtime/core/frame.h"
#include "runtime/field/field.h"

#include <latforge/blas.h>
#include <latforge/spinor.h>

static lf_status add_up(lf_quark *quark, const lf_solve_params *params, const lf_field_params *shape,
                        lf_lattice *lattice, int vectors, uint64_t seed, double *sum)
{
    lf_field *noise, *solution;
    LF_TRY(lf_borrow_field(lattice, shape, &noise));
    LF_TRY(lf_borrow_field(lattice, shape, &solution));
    for (int i = 0; i < vectors; i++) {
        double dot;
        LF_TRY(lf_spinor_noise(noise, LF_GAUSSIAN, seed + (uint64_t)i));
        const lf_status status = lf_quark_solve(quark, params, &solution, noise, NULL);
        LF_TRY(lattice->context->rehearsal && status == LF_ERR_CONVERGENCE ? LF_OK : status);
        LF_TRY(lf_blas_real_dot(noise, solution, &dot));
        *sum += dot;
    }
    return LF_OK;
}

lf_status lf_estimate_condensate(lf_options *options, const lf_field *links, int vectors, uint64_t seed,
                                 double *condensate)
{
    lf_context *context = links->owned.context;
    lf_frame frame = lf_enter_locally(context);
    lf_quark_params dirac = {.size = sizeof dirac};
    lf_solve_params solve = {.size = sizeof solve};
    if (lf_options_quark_params(options, &dirac) || lf_options_solve_params(options, &solve))
        return lf_leave(&frame, LF_REFUSE(context, "%s", lf_options_error(options)));
    /* Noise is as large on every time slice. */
    solve.residual_only = true;
    lf_field *smeared;
    lf_quark *quark;
    LF_STEP(lf_borrow_like(links, LF_DOUBLE, LF_BOTH, &smeared));
    LF_STEP(lf_field_copy(smeared, links));
    LF_STEP(lf_smear_operator_links(smeared, options));
    LF_STEP(lf_quark_create(smeared, &dirac, &quark));
    const lf_field_params shape = {
        .size = sizeof shape, .nc = links->params.nc, .ns = lf_fermion_spins(dirac.action)};
    double sum = 0;
    const lf_status status = add_up(quark, &solve, &shape, links->lattice, vectors, seed, &sum);
    lf_quark_destroy(quark);
    *condensate = sum / vectors / (double)links->lattice->volume;
    return lf_leave(&frame, status);
}
