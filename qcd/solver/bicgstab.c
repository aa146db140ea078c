/* BiCGStab, with the shadow residual r0:
 *
 *     v = A p;   alpha = rho / r0^+ v;   s = r - alpha v
 *     t = A s;   omega = t^+ s / |t|^2
 *     z += alpha p + omega s;   r = s - omega t
 *     rho = r0^+ r;   beta = (rho / old rho) (alpha / omega);   p = r + beta (p - omega v)
 *
 * s takes the place of r, and v is a system's w. The host waits twice in an iteration, for all systems
 * together: the sums for omega also give the next rho and |r|^2, so one pass updates z, r and p. */
#include "launchers.h"
#include "qcd/solver/host_scalars.h"
#include "runtime/core/stop.h"

#include <latforge/spinor.h>
#include <math.h>

/* Gives each system's r0^+ v, or r0^+ r. */
static lf_status dot_with_shadow(const lf_krylov *k, bool of_v, lf_sums *sums)
{
    LF_TRY(lf_sums_begin(sums, k, 2));
    for (int i = 0; i < k->count; i++) {
        const lf_krylov_system *s = k->active[i];
        LF_TRY(lf_launch_complex_dot(&(lf_complex_dot_args){.x = s->shadow, .y = of_v ? s->w : s->r},
                                     lf_sums_site(sums, i, 0)));
    }
    return lf_sums_fetch(sums);
}

/* The shadow is noise. The usual choice, the first residual, breaks down at once on a point source, and after
 * a breakdown might well do so again. */
static lf_status start(const lf_krylov *k)
{
    lf_sums sums;
    for (int i = 0; i < k->count; i++) {
        lf_krylov_system *s = k->active[i];
        if (s->scalars.beta != 0)
            continue;
        LF_TRY(lf_spinor_noise(s->shadow, LF_Z4, (uint64_t)s->iterations));
        LF_TRY(lf_field_copy(s->p, s->r));
        lf_residual_watch(s);
    }
    LF_TRY(dot_with_shadow(k, false, &sums));
    for (int i = 0; i < k->count; i++)
        k->active[i]->rho = lf_sum_complex(&sums, i, 0);
    return LF_OK;
}

/* v = A p;   alpha = rho / r0^+ v;   s = r - alpha v */
static lf_status take_half_step(const lf_krylov *k, double complex *alpha)
{
    const lf_field *p[LF_MAX_WIDTH];
    lf_field *v[LF_MAX_WIDTH];
    lf_sums sums;
    for (int i = 0; i < k->width; i++) {
        p[i] = k->active[i]->p;
        v[i] = k->active[i]->w;
    }
    LF_TRY(lf_krylov_multiply(k, v, p, false, NULL));
    LF_TRY(dot_with_shadow(k, true, &sums));
    for (int i = 0; i < k->count; i++) {
        const double complex quotient = k->active[i]->rho / lf_sum_complex(&sums, i, 0);
        alpha[i] = lf_is_usable(quotient) ? quotient : 0;
        LF_TRY(lf_launch_caxpy(
            &(lf_caxpy_args){.y = k->active[i]->r, .x = v[i], .a = lf_complex_from(-alpha[i])},
            lf_on(LF_PARITY_DEFAULT)));
    }
    return LF_OK;
}

/* In the order of the expression bicgstab_sums. */
enum { T_S = 0, R0_T = 2, R0_S = 4, T_T = 6, S_S, SUMS };

/* t = A s, and the sums that the rest needs. */
static lf_status sum_second_half(const lf_krylov *k, lf_sums *sums)
{
    const lf_field *s[LF_MAX_WIDTH];
    lf_field *t[LF_MAX_WIDTH];
    for (int i = 0; i < k->width; i++) {
        s[i] = k->active[i]->r;
        t[i] = k->active[i]->t;
    }
    LF_TRY(lf_krylov_multiply(k, t, s, false, NULL));
    LF_TRY(lf_sums_begin(sums, k, SUMS));
    for (int i = 0; i < k->count; i++)
        LF_TRY(lf_launch_bicgstab_sums(
            &(lf_bicgstab_sums_args){.t = t[i], .s = s[i], .shadow = k->active[i]->shadow},
            lf_sums_site(sums, i, 0)));
    return lf_sums_fetch(sums);
}

static lf_status finish_step(const lf_sums *sums, int i, double complex alpha, int64_t taken,
                             bool *needs_update)
{
    lf_krylov_system *s = sums->k->active[i];
    const double complex t_s = lf_sum_complex(sums, i, T_S), quotient = t_s / lf_sum_real(sums, i, T_T);
    const double complex omega = lf_is_usable(quotient) ? quotient : 0;
    const double complex rho = lf_sum_complex(sums, i, R0_S) - omega * lf_sum_complex(sums, i, R0_T);
    const double complex beta = rho / s->rho * alpha / omega;
    s->rho = rho;
    /* After a breakdown the system asks for an update, and starts afresh. */
    if (!lf_is_usable(beta)) {
        s->scalars.beta = 0;
        s->scalars.peak2 = INFINITY;
        s->breakdowns++;
    }
    *needs_update |=
        lf_residual_needs_update(s, fabs(lf_sum_real(sums, i, S_S) - creal(conj(omega) * t_s)), taken);
    const lf_bicgstab_update_args args = {.z = s->z,
                                          .r = s->r,
                                          .p = s->p,
                                          .v = s->w,
                                          .t = s->t,
                                          .alpha = lf_complex_from(alpha),
                                          .omega = lf_complex_from(omega),
                                          .beta = lf_complex_from(lf_is_usable(beta) ? beta : 0)};
    return lf_launch_bicgstab_update(&args, lf_on(LF_PARITY_DEFAULT));
}

static lf_status run(lf_krylov *k, int64_t limit, int64_t *iterations)
{
    bool needs_update = false;
    LF_TRY(start(k));
    for (*iterations = 0; !needs_update && *iterations < limit;) {
        double complex alpha[LF_MAX_WIDTH];
        lf_sums sums;
        ++*iterations;
        LF_TRY(lf_context_check_stop(k->context));
        LF_TRY(take_half_step(k, alpha));
        LF_TRY(sum_second_half(k, &sums));
        for (int i = 0; i < k->count; i++)
            LF_TRY(finish_step(&sums, i, alpha[i], *iterations, &needs_update));
    }
    return LF_OK;
}

static int extra_vectors(const lf_krylov *k)
{
    (void)k;
    return 3;
}

const lf_method lf_bicgstab = {
    .name = "BiCGStab", .extra_vectors = extra_vectors, .state_bytes = LF_SUMS_BYTES, .run = run};
