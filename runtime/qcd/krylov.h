/* CG and BiCGStab, for several systems at once. They know nothing of the action.
 *
 * They find corrections z from (A + shift) z = r in the inner precision. At a reliable update the operator
 * adds them to its solutions, and measures in double precision what is really left. */
#ifndef LF_QCD_KRYLOV_H
#define LF_QCD_KRYLOV_H

#include "runtime/core/kernel.h"

#include "templates/solver/cg_state.h"

#include <latforge/solver.h>

/* Solves (A + shift + more_shift) y = r, for the r that its system starts with. */
typedef struct {
    double more_shift;
    lf_field *y; /* the caller's, zeroed and in the operator's precision */
    lf_field *q;
    lf_cg_rider scalars;
} lf_cg_follower;

typedef struct {
    /* From the caller. */
    void *data;
    double shift;
    double source2;          /* the squared norm that the tolerance is relative to */
    lf_solve_report *report; /* CG adds to its counts, and sets its residuals */
    lf_cg_follower followers[LF_CG_SHIFTS];
    /* From correct(). */
    struct {
        double r2, overlap; /* |r|^2 and Re r^+ p */
        double true2;       /* of the residual that the tolerance is about */
        double ratio;       /* by which r2 exceeds the part of that which iterating can remove */
        double heavy_quark;
    } measured;
    /* The solver's own. An operator that has apply() also gets w and t, and for BiCGStab a shadow. */
    lf_field *z, *r, *p, *w, *t, *shadow;
    struct {
        lf_complex rho;  /* shadow^+ r */
        double least2;   /* |r|^2 when it last fell by much, */
        int64_t fell_at; /* and the iteration then */
    } bicgstab;
    lf_cg_scalars scalars;
    double best, best_heavy_quark; /* the true residuals at the last sign of progress */
    int64_t checked_at;            /* the iteration of the latest update */
    int64_t judged_at;             /* and of the latest that could count as a stall */
    int stalls;
    bool updates_against_drift; /* the update in progress is one that the residual did not ask for */
    bool is_at_rounding;        /* the true residual meets the tolerance, and has stopped falling */
    bool has_converged, has_ended;
} lf_krylov_system;

/* The vectors of one iteration. Those beyond the active systems' are padding, whose results go unused. */
typedef struct {
    int width;
    const lf_field *p[LF_CG_SYSTEMS];
    lf_field *r[LF_CG_SYSTEMS], *w[LF_CG_SYSTEMS], *t[LF_CG_SYSTEMS];
    /* On the device. */
    const lf_cg_scalars *scalars;
    const double *largest; /* part of p[0] */
} lf_cg_vectors;

/* out[i] = A in[i], or the adjoint. Its launches do nothing if the gate is there and closed. */
typedef struct {
    int width;
    lf_field *const *out;
    const lf_field *const *in;
    bool dagger;
    const int *gate;
} lf_product;

typedef struct {
    void *data;
    const lf_field *model;          /* CG's vectors have its shape, */
    lf_parity parity;               /* on these sites */
    bool needs_host;                /* it may wait, or ignore the gate, so it cannot be queued ahead */
    lf_precision precision, narrow; /* the second is that of r and p */
    double gain;                    /* as in lf_cg_state */
    double accuracy;                /* of A, relative to correct(); 0 if it is as good */
    /* Any operator needs only this, and takes either method: CG then works on A A^+ y = r, and z is A^+ y. */
    lf_status (*apply)(void *data, lf_product product);
    lf_krylov_method method;
    /* A positive one has these instead, and takes CG.
     * The first begins A p and sums p^+ A p. The second does r += of_ap A p + of_p p, and sums |r|^2. */
    lf_status (*begin)(void *data, const lf_cg_vectors *v, lf_steering steering);
    lf_status (*reduce)(void *data, const lf_cg_vectors *v, lf_steering steering);
    /* Takes in z + alpha p, or with apply() z + alpha w, and clears z; then writes r and `measured`. */
    lf_status (*correct)(void *data, lf_krylov_system *const *systems, int count);
} lf_krylov_operator;

/* Up to LF_CG_SYSTEMS, each with `followers`. A system that does not converge has met the iteration limit, a
 * stall, or numbers out of range; that is no error. */
lf_status lf_krylov_solve(const lf_krylov_operator *op, const lf_solve_params *params,
                          lf_krylov_system *systems, int count, int followers);

/* The true residual differs from the iterated one by some drift d. All of that goes into r, but over many
 * updates it would excite the top of the spectrum and upset CG's step lengths. So p first loses this share of
 * d, which starts the recurrence on d as it would be in its steady state. */
static inline double lf_drift_share(const lf_krylov_system *s)
{
    return s->updates_against_drift ? 1 / (1 + s->scalars.beta) : 0;
}

/* A pass of BLAS on the sites of its first field, as the steering says. */
lf_status lf_krylov_pass(const char *expression, lf_steering steering, const lf_arg *args);

/* A kernel for fewer systems is worth compiling once half of them are gone. */
static inline int lf_narrowed_width(int width, int count)
{
    return width / 2 >= count && count ? lf_narrowed_width(width / 2, count) : width;
}

#endif
