/* The generalised conjugate residual method, with a flexible preconditioner K, which may differ from step to
 * step:
 *
 *     p_n = K r;   w_n = A p_n
 *     beta_j = w_j^+ w_n / |w_j|^2;   p_n -= sum_j beta_j p_j;   w_n -= sum_j beta_j w_j,   for j < n
 *     alpha = w_n^+ r / |w_n|^2;   z += alpha p_n;   r -= alpha w_n
 *
 * A run is one cycle: it restarts at each reliable update. */
#include "launchers.h"
#include "qcd/solver/host_scalars.h"
#include "runtime/core/stop.h"

enum { P, W };

static lf_status precondition(const lf_krylov *k, int n)
{
    const lf_linop *K = k->preconditioner;
    for (int i = 0; i < k->count; i++) {
        const lf_field *r = k->active[i]->r;
        lf_field *p = k->active[i]->basis[n][P];
        const lf_status status =
            K ? K->apply(K, (lf_product){LF_DOUBLE, 1, &p, &r, K->parity, k->scratch, false, NULL})
              : lf_field_copy(p, r);
        /* An inner solve that falls short of its tolerance still gives a direction. */
        if (status && status != LF_ERR_CONVERGENCE)
            return status;
    }
    return LF_OK;
}

/* Classical Gram-Schmidt, so that one wait serves all j. */
static lf_status orthogonalise(const lf_krylov *k, int n, double w2[LF_MAX_RESTART][LF_MAX_WIDTH])
{
    lf_sums sums;
    LF_TRY(lf_sums_begin(&sums, k, 2 * n));
    for (int i = 0; i < k->count; i++)
        for (int j = 0; j < n; j++) {
            const lf_complex_dot_args args = {.x = k->active[i]->basis[j][W], .y = k->active[i]->basis[n][W]};
            LF_TRY(lf_launch_complex_dot(&args, lf_sums_site(&sums, i, 2 * j)));
        }
    LF_TRY(lf_sums_fetch(&sums));
    for (int i = 0; i < k->count; i++)
        for (int j = 0; j < n; j++) {
            lf_field *const *new = k->active[i]->basis[n], *const *old = k->active[i]->basis[j];
            const double complex beta = lf_sum_complex(&sums, i, 2 * j) / w2[j][i];
            const lf_gcr_orthogonalise_args args = {.p = new[P],
                                                    .w = new[W],
                                                    .pj = old[P],
                                                    .wj = old[W],
                                                    .beta = lf_complex_from(lf_is_usable(beta) ? beta : 0)};
            LF_TRY(lf_launch_gcr_orthogonalise(&args, lf_on(LF_PARITY_DEFAULT)));
        }
    return LF_OK;
}

static lf_status run(lf_krylov *k, int64_t limit, int64_t *iterations)
{
    double w2[LF_MAX_RESTART][LF_MAX_WIDTH];
    for (int i = 0; i < k->count; i++)
        if (k->active[i]->scalars.beta == 0)
            lf_residual_watch(k->active[i]);
    bool needs_update = false;
    for (int n = 0; !needs_update && n < limit && n < k->restart; n++) {
        const lf_field *p[LF_MAX_WIDTH];
        lf_field *w[LF_MAX_WIDTH];
        for (int i = 0; i < k->width; i++) {
            p[i] = k->active[i]->basis[n][P];
            w[i] = k->active[i]->basis[n][W];
        }
        *iterations = n + 1;
        LF_TRY(lf_context_check_stop(k->context));
        LF_TRY(precondition(k, n));
        LF_TRY(lf_krylov_multiply(k, w, p, false, NULL));
        if (n)
            LF_TRY(orthogonalise(k, n, w2));
        LF_TRY(lf_descend(k, p, w, *iterations, w2[n], &needs_update));
    }
    return LF_OK;
}

static int extra_vectors(const lf_krylov *k)
{
    (void)k;
    return 0;
}

const lf_method lf_gcr = {.name = "GCR",
                          .extra_vectors = extra_vectors,
                          .state_bytes = LF_SUMS_BYTES,
                          .run = run,
                          .keeps_basis = true,
                          .takes_preconditioner = true};
