/* What the methods that find their scalars on the host share: sums for all systems in one wait, and a watch
 * on the residual. */
#ifndef LF_QCD_SOLVER_HOST_SCALARS_H
#define LF_QCD_SOLVER_HOST_SCALARS_H

#include "qcd/solver/krylov.h"

/* Accumulators for each system. A complex sum takes two. */
enum { LF_SYSTEM_SUMS = 2 * LF_MAX_RESTART };
#define LF_SUMS_BYTES (sizeof(unsigned long long[LF_SUM_WORDS]) * LF_SYSTEM_SUMS * LF_MAX_WIDTH)

/* A batch of `each` sums for every active system. */
typedef struct {
    const lf_krylov *k;
    int each;
    double totals[LF_MAX_WIDTH * LF_SYSTEM_SUMS];
} lf_sums;

/* Clears the accumulators. */
lf_status lf_sums_begin(lf_sums *sums, const lf_krylov *k, int each);

/* For a launch that adds its results to those of system i, from number `first` on. */
lf_launch_site lf_sums_site(const lf_sums *sums, int i, int first);

/* Waits, and combines the ranks' sums. */
lf_status lf_sums_fetch(lf_sums *sums);

static inline double lf_sum_real(const lf_sums *sums, int i, int number)
{
    return sums->totals[i * sums->each + number];
}

static inline double complex lf_sum_complex(const lf_sums *sums, int i, int first)
{
    return lf_sum_real(sums, i, first) + I * lf_sum_real(sums, i, first + 1);
}

static inline lf_complex lf_complex_from(double complex z)
{
    return (lf_complex){creal(z), cimag(z)};
}

/* Whether a quotient can serve as a step. If not, the method has broken down. */
static inline bool lf_is_usable(double complex z)
{
    return z != 0 && cabs(z) < 1e30;
}

/* Starts the watch on a system that starts afresh. */
void lf_residual_watch(lf_krylov_system *s);

/* Notes |r|^2 after the run's iteration number `taken`, and tells whether the system needs an update. One
 * that has stalled is marked as broken down. */
bool lf_residual_needs_update(lf_krylov_system *s, double r2, int64_t taken);

/* The step of MR and GCR. For each active system it gives the alpha that minimises |r - alpha w|, and |w|^2.
 * It tells whether any system will need an update once it has taken that step, as the run's iteration number
 * `taken`. */
lf_status lf_descent_steps(const lf_krylov *k, lf_field *const *w, int64_t taken, double complex *alpha,
                           double *w2, bool *needs_update);

#endif
