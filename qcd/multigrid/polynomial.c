#include "qcd/multigrid/polynomial.h"

#include "launchers.h"
#include "qcd/eigen/dense.h"
#include "qcd/multigrid/vectors.h"
#include "qcd/solver/host_scalars.h"
#include "runtime/core/frame.h"
#include "runtime/core/stop.h"
#include "runtime/core/workspace.h"

#include <latforge/blas.h>
#include <math.h>

/* The steps of GMRES before it restarts. */
enum { RESTART = 128 };

/* w = S K r. `direction` receives K r, which is `spare` or else r itself. */
static lf_status multiply(lf_coarse_system s, lf_field *w, const lf_field *r, lf_field *spare,
                          const lf_field **direction)
{
    if (s.precondition)
        LF_TRY(s.precondition(s.data, spare, r));
    *direction = s.precondition ? spare : r;
    return w ? lf_coarse_schur(s.op, w, *direction) : LF_OK;
}

/* For each root: x += K r / root and r -= S K r / root. With an x, the last residual is not worked out. */
static lf_status take_steps(lf_coarse_system s, const double complex *roots, int count, lf_field *x,
                            lf_field *r)
{
    lf_frame frame = lf_enter_locally(r->owned.context);
    lf_field *w, *spare = NULL;
    LF_STEP(lf_vectors_borrow(s.op->sites, LF_BOTH, r->params.count, &w));
    if (s.precondition)
        LF_STEP(lf_vectors_borrow(s.op->sites, LF_BOTH, r->params.count, &spare));
    for (int i = 0; i < count; i++) {
        const bool is_last = x && i == count - 1;
        const double complex alpha = 1 / roots[i];
        const lf_field *p;
        LF_STEP(multiply(s, is_last ? NULL : w, r, spare, &p));
        if (is_last)
            LF_STEP(lf_launch_caxpy(&(lf_caxpy_args){.y = x, .x = p, .a = lf_complex_from(alpha)},
                                    lf_on(LF_EVEN)));
        else if (!x)
            LF_STEP(lf_launch_caxpy(&(lf_caxpy_args){.y = r, .x = w, .a = lf_complex_from(-alpha)},
                                    lf_on(LF_EVEN)));
        else
            LF_STEP(lf_launch_descent_step(
                &(lf_descent_step_args){.z = x, .p = p, .r = r, .w = w, .alpha = lf_complex_from(alpha)},
                lf_on(LF_EVEN)));
    }
    return lf_leave(&frame, LF_OK);
}

lf_status lf_polynomial_solve(const lf_polynomial *p, lf_coarse_system system, lf_field *x, lf_field *r)
{
    return take_steps(system, p->roots, p->degree, x, r);
}

lf_status lf_polynomial_filter(const lf_polynomial *p, lf_coarse_system system, lf_field *r)
{
    return take_steps(system, p->roots, p->degree, NULL, r);
}

/* S K V_n = V_n+1 H, for an orthonormal basis V that starts with the residual. */
typedef struct {
    lf_coarse_system system;
    lf_field *basis, *spare;
    int steps;
    double complex h[RESTART][RESTART + 1]; /* column by column */
    /* gamma^+ H = 0, with gamma_0 = 1. GMRES leaves 1 / |gamma| of the residual. */
    double complex gamma[RESTART + 1];
    double gamma2;
} arnoldi;

static lf_status normalise(lf_field *v, double *norm)
{
    lf_field even = lf_vectors_even(v);
    LF_TRY(lf_blas_norm2(&even, norm));
    *norm = sqrt(*norm);
    return lf_blas_scale(*norm > 0 ? 1 / *norm : 0, &even);
}

static lf_status extend_basis(arnoldi *a)
{
    const int n = a->steps++;
    const lf_field v = lf_vectors_some(a->basis, n, 1), earlier = lf_vectors_some(a->basis, 0, n + 1),
                   *direction;
    lf_field w = lf_vectors_some(a->basis, n + 1, 1), known = lf_vectors_even(&earlier),
             latest = lf_vectors_even(&w);
    lf_complex dots[RESTART];
    double complex sum = 0;
    double norm;
    LF_TRY(multiply(a->system, &w, &v, a->spare, &direction));
    LF_TRY(lf_blas_block_dot(dots, (lf_field *[]){&known}, 1, (lf_field *[]){&latest}, 1));
    for (int i = 0; i <= n; i++) {
        a->h[n][i] = dots[i].re + I * dots[i].im;
        dots[i] = lf_complex_from(-a->h[n][i]);
        sum += conj(a->h[n][i]) * a->gamma[i];
    }
    LF_TRY(lf_blas_block_caxpy(dots, (lf_field *[]){&known}, 1, (lf_field *[]){&latest}, 1));
    LF_TRY(normalise(&w, &norm));
    if (!isfinite(norm))
        return LF_FAIL(&w.owned.context->error, LF_ERR_NUMERIC, "multigrid's coarse operator is singular");
    /* On a tiny level the basis may span everything. */
    a->h[n][n + 1] = fmax(norm, 1e-20);
    a->gamma[n + 1] = -sum / a->h[n][n + 1];
    a->gamma2 += creal(a->gamma[n + 1] * conj(a->gamma[n + 1]));
    return LF_OK;
}

/* The roots are the harmonic Ritz values: the eigenvalues of H without its last row, once its last column has
 * been changed. */
static lf_status find_roots(arnoldi *a, double complex *roots)
{
    const int n = a->steps;
    for (int i = 0; i < n; i++)
        a->h[n - 1][i] -= a->h[n - 1][n] * a->gamma[i] / a->gamma[n];
    return lf_hessenberg_eigenvalues(a->basis->owned.context, n, *a->h, RESTART + 1, roots);
}

/* Leja's order: the next root is the one at which the residual is largest so far, which keeps it small in
 * between. A root leaves rounding errors behind, and is taken again should those have grown. */
static void append_in_order(lf_polynomial *p, const double complex *roots, int count)
{
    const double rounding = 1e-3;
    double size[RESTART];
    bool is_taken[RESTART] = {false};
    /* The largest root goes first. */
    for (int i = 0; i < count; i++)
        size[i] = 1 + 1e-3 * cabs(roots[i]);
    for (int repeats = 0; p->degree < LF_MAX_DEGREE;) {
        int next = -1;
        for (int i = 0; i < count; i++)
            if ((!is_taken[i] || (size[i] > 1 && repeats < count)) && (next < 0 || size[i] > size[next]))
                next = i;
        if (next < 0)
            return;
        p->roots[p->degree++] = roots[next];
        repeats += is_taken[next];
        is_taken[next] = true;
        const double noise = rounding * size[next];
        for (int i = 0; i < count; i++)
            size[i] = i == next ? noise : size[i] * cabs(1 - roots[i] / roots[next]);
    }
}

/* One cycle of GMRES from the normalised residual r, which it replaces by what the new roots really leave. */
static lf_status add_roots(lf_polynomial *p, arnoldi *a, lf_field *r, double tolerance, int most)
{
    lf_field first = lf_vectors_some(a->basis, 0, 1);
    double complex roots[RESTART] = {0};
    const int before = p->degree;
    a->steps = 0;
    a->gamma2 = 1;
    a->gamma[0] = 1;
    LF_TRY(lf_field_copy(&first, r));
    while (a->steps < most && tolerance * tolerance * a->gamma2 < 1) {
        LF_TRY(lf_context_check_stop(r->owned.context));
        LF_TRY(extend_basis(a));
    }
    LF_TRY(find_roots(a, roots));
    append_in_order(p, roots, a->steps);
    return take_steps(a->system, p->roots + before, p->degree - before, NULL, r);
}

lf_status lf_polynomial_fit(lf_polynomial *p, lf_coarse_system system, const lf_field *sample,
                            double tolerance, int most)
{
    lf_context *context = sample->owned.context;
    most = context->rehearsal ? 2 : most;
    const int restart = most < RESTART ? most : RESTART;
    lf_frame frame = lf_enter_locally(context);
    arnoldi *a;
    lf_field *r;
    double norm;
    LF_STEP(LF_BORROW(context, a, 1));
    a->system = system;
    LF_STEP(lf_vectors_borrow(system.op->sites, LF_BOTH, restart + 1, &a->basis));
    LF_STEP(lf_vectors_borrow(system.op->sites, LF_BOTH, 1, &a->spare));
    LF_STEP(lf_vectors_borrow(system.op->sites, LF_BOTH, 1, &r));
    LF_STEP(lf_field_copy(r, sample));
    LF_STEP(normalise(r, &norm));
    p->degree = 0;
    for (p->reduction = norm > 0; p->reduction > 1.2 * tolerance && p->degree < most; p->reduction *= norm) {
        const int before = p->degree;
        LF_STEP(add_roots(p, a, r, fmax(tolerance / p->reduction, 1e-3),
                          most - before < restart ? most - before : restart));
        LF_STEP(normalise(r, &norm));
        /* Roots that do harm are dropped. With none at all, this level adds no correction. */
        if (!(norm < 1) && !context->rehearsal) {
            p->degree = before;
            break;
        }
    }
    return lf_leave(&frame, LF_OK);
}
