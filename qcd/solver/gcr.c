/* The generalised conjugate residual method, with a flexible preconditioner K, which may differ from step to
 * step:
 *
 *     p_n = K r;   w_n = A p_n
 *     beta_jn = w_j^+ w_n / |w_j|^2;   w_n -= sum_j beta_jn w_j,   for j < n
 *     alpha_n = w_n^+ r / |w_n|^2;   r -= alpha_n w_n
 *
 * A run is one cycle: it restarts at each reliable update. Only at its end is z needed, and there it gains
 * sum_j c_j p_j, where c_j = alpha_j - sum_n beta_jn c_n. */
#include "launchers.h"
#include "qcd/solver/host_scalars.h"
#include "runtime/core/frame.h"
#include "runtime/core/stop.h"
#include "runtime/core/workspace.h"

enum { P, W };

/* A preconditioner that takes several vectors also gets the converged systems that the operator still
 * carries, so that it needs no kernels for yet another width. */
static lf_status precondition(const lf_krylov *k, int n)
{
    const lf_linop *K = k->preconditioner;
    const int count = K && K->width > 1 ? k->width : k->count;
    const lf_field *r[LF_MAX_WIDTH];
    lf_field *p[LF_MAX_WIDTH];
    for (int i = 0; i < count; i++) {
        r[i] = k->active[i]->r;
        p[i] = k->active[i]->basis[n][P];
    }
    for (int i = 0, width; i < count; i += width) {
        width = K && !K->needs_scratch ? lf_group_size(count - i, K->width) : 1;
        const lf_status status =
            K ? K->apply(K, (lf_product){LF_DOUBLE, width, p + i, r + i, K->parity, k->scratch, false, NULL})
              : lf_field_copy(p[i], r[i]);
        /* An inner solve that falls short of its tolerance still gives a direction. */
        if (status && status != LF_ERR_CONVERGENCE)
            return status;
    }
    return LF_OK;
}

/* The numbers of one cycle, for each system. */
typedef struct {
    double w2[LF_MAX_RESTART][LF_MAX_WIDTH];
    double complex alpha[LF_MAX_RESTART][LF_MAX_WIDTH], beta[LF_MAX_RESTART][LF_MAX_RESTART][LF_MAX_WIDTH];
} cycle;

static lf_status add_multiple(lf_field *y, double complex a, const lf_field *x)
{
    return lf_launch_caxpy(&(lf_caxpy_args){.y = y, .x = x, .a = lf_complex_from(a)},
                           lf_on(LF_PARITY_DEFAULT));
}

/* Classical Gram-Schmidt, so that one wait serves all j. */
static lf_status orthogonalise(const lf_krylov *k, int n, cycle *c)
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
            const double complex beta = lf_sum_complex(&sums, i, 2 * j) / c->w2[j][i];
            c->beta[j][n][i] = lf_is_usable(beta) ? beta : 0;
            LF_TRY(add_multiple(k->active[i]->basis[n][W], -c->beta[j][n][i], k->active[i]->basis[j][W]));
        }
    return LF_OK;
}

static lf_status step(lf_krylov *k, int n, cycle *c, bool *needs_update)
{
    const lf_field *p[LF_MAX_WIDTH];
    lf_field *w[LF_MAX_WIDTH];
    for (int i = 0; i < k->width; i++) {
        for (lf_field **v = k->active[i]->basis[n]; v <= &k->active[i]->basis[n][W]; v++)
            if (!*v)
                LF_TRY(lf_field_create(k->A->lattice, &k->sloppy, v));
        p[i] = k->active[i]->basis[n][P];
        w[i] = k->active[i]->basis[n][W];
    }
    LF_TRY(lf_context_check_stop(k->context));
    LF_TRY(precondition(k, n));
    LF_TRY(lf_krylov_multiply(k, w, p, false, NULL));
    if (n)
        LF_TRY(orthogonalise(k, n, c));
    LF_TRY(lf_descent_steps(k, w, n + 1, c->alpha[n], c->w2[n], needs_update));
    for (int i = 0; i < k->count; i++)
        LF_TRY(add_multiple(k->active[i]->r, -c->alpha[n][i], w[i]));
    return LF_OK;
}

static lf_status update_solutions(const lf_krylov *k, int steps, cycle *c)
{
    for (int i = 0; i < k->count; i++)
        for (int j = steps - 1; j >= 0; j--) {
            for (int n = j + 1; n < steps; n++)
                c->alpha[j][i] -= c->beta[j][n][i] * c->alpha[n][i];
            LF_TRY(add_multiple(k->active[i]->z, c->alpha[j][i], k->active[i]->basis[j][P]));
        }
    return LF_OK;
}

static lf_status run(lf_krylov *k, int64_t limit, int64_t *iterations)
{
    lf_frame frame = lf_enter_locally(k->context);
    cycle *c;
    LF_STEP(LF_BORROW(k->context, c, 1));
    for (int i = 0; i < k->count; i++)
        if (k->active[i]->scalars.beta == 0)
            lf_residual_watch(k->active[i]);
    int n = 0;
    for (bool needs_update = false; !needs_update && n < limit && n < k->restart; n++)
        LF_STEP(step(k, n, c, &needs_update));
    *iterations = n;
    return lf_leave(&frame, update_solutions(k, n, c));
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
