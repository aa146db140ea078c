/* The minimal residual method. It converges slowly, but its first few steps make a good smoother:
 *
 *     alpha = (A r)^+ r / |A r|^2;   z += alpha r;   r -= alpha A r */
#include "launchers.h"
#include "qcd/solver/host_scalars.h"
#include "runtime/core/stop.h"

static lf_status run(lf_krylov *k, int64_t limit, int64_t *iterations)
{
    const lf_field *p[LF_MAX_WIDTH];
    lf_field *ar[LF_MAX_WIDTH];
    double norms[LF_MAX_WIDTH];
    double complex alpha[LF_MAX_WIDTH];
    for (int i = 0; i < k->width; i++) {
        p[i] = k->active[i]->r;
        ar[i] = k->active[i]->w;
        if (i < k->count && k->active[i]->scalars.beta == 0)
            lf_residual_watch(k->active[i]);
    }
    bool needs_update = false;
    for (*iterations = 0; !needs_update && *iterations < limit;) {
        LF_TRY(lf_context_check_stop(k->context));
        LF_TRY(lf_krylov_multiply(k, ar, p, false, NULL));
        LF_TRY(lf_descent_steps(k, ar, ++*iterations, alpha, norms, &needs_update));
        for (int i = 0; i < k->count; i++) {
            const lf_descent_step_args args = {
                .z = k->active[i]->z, .p = p[i], .r = p[i], .w = ar[i], .alpha = lf_complex_from(alpha[i])};
            LF_TRY(lf_launch_descent_step(&args, lf_on(LF_PARITY_DEFAULT)));
        }
    }
    return LF_OK;
}

static int extra_vectors(const lf_krylov *k)
{
    (void)k;
    return 1;
}

const lf_method lf_mr = {
    .name = "MR", .extra_vectors = extra_vectors, .state_bytes = LF_SUMS_BYTES, .run = run};
