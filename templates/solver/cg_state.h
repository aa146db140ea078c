/* The scalars of CG, which live on the device. The runtime and the kernel cg_step both compile this file. */
#ifndef LF_CG_STATE_H
#define LF_CG_STATE_H

enum { LF_CG_SYSTEMS = 6, LF_CG_SHIFTS = 15 };

/* A system (A + shift) z = r. */
typedef struct {
    double shift;
    double r2, peak2;          /* |r|^2 now, and at its largest since the true one was measured */
    double goal2, fall2;       /* stop once |r|^2 <= goal2, or |r|^2 < fall2 * peak2 */
    double alpha, beta, gamma; /* z += alpha p; p = gamma r + beta p */
    double of_ap, of_p;        /* r += of_ap A p + of_p p */
    double last_alpha;         /* the same alpha, even once the host has taken the step */
    /* Residual smoothing, if the target aim2 is positive: z += z_step p makes z a weighted mean of CG's
     * iterates. Each has the weight aim2 / |r|^2, and the last has what is left of 1. Their residuals are
     * orthogonal, so the mean's |r|^2 is at most aim2 once the weights add up to 1. */
    double aim2, weights, z_step;
    int broke_down;
} lf_cg_scalars;

/* A system with a larger shift, which multi-shift CG solves along with one of those:
 * q = zeta r + beta q; y += alpha q. */
typedef struct {
    double extra_shift;
    double zeta, next_zeta;
    double alpha, beta;
    double floor2; /* it is done when its own |r|^2 is below this */
    long long iterations;
    int is_done, skip;
} lf_cg_shifted;

typedef struct {
    int skip;    /* set when the host is needed; all later launches then do nothing */
    int *signal; /* the same, in the host's memory */
    long long iterations, limit;
    double gain; /* ap is in units of gain * (largest real of p); 0 if it is unscaled */
    int shifts;  /* of each system */
    lf_cg_scalars systems[LF_CG_SYSTEMS];
    lf_cg_shifted shifted[LF_CG_SYSTEMS * LF_CG_SHIFTS];
    /* Kernels' accumulators: p^+ A p;  |p|^2 and the largest part of p;  |r|^2. */
    unsigned long long pap[LF_CG_SYSTEMS][LF_SUM_WORDS], of_p[LF_CG_SYSTEMS][2][LF_SUM_WORDS],
        rr[LF_CG_SYSTEMS][LF_SUM_WORDS];
} lf_cg_state;

#endif
