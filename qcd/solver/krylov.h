/* What the Krylov methods share. A method finds corrections z from (A + shift) z = r, for several systems at
 * once, in the inner precision. It knows nothing of true residuals: reliable.c measures those, and replaces
 * r. */
#ifndef LF_QCD_SOLVER_KRYLOV_H
#define LF_QCD_SOLVER_KRYLOV_H

#include "qcd/solver/linop.h"

#include <complex.h>

enum { LF_MAX_RESTART = 32 };

/* (A + shift + extra_shift) y = r, which multi-shift CG solves beside its system. */
typedef struct {
    lf_field *y, *q; /* the solution and its direction */
    lf_cg_shifted scalars;
} lf_shifted_system;

typedef struct {
    double shift;
    lf_field *z, *r, *p;
    lf_field *w, *t, *shadow;           /* as each method has a use for them */
    lf_field *basis[LF_MAX_RESTART][2]; /* GCR's p and A p, each made when it is first needed */
    lf_shifted_system shifted[LF_CG_SHIFTS];
    /* Every method keeps r2, peak2 and broke_down, and ends its run at goal2 or fall2. It starts afresh if
     * beta is 0, and leaves in alpha the step along its direction that z still lacks. */
    lf_cg_scalars scalars;
    int64_t iterations; /* before this run */
    double least2;      /* |r|^2 when it last fell by much, */
    int64_t fell_at;    /* and the iteration then */
    int breakdowns;
    double complex rho; /* BiCGStab's */
} lf_krylov_system;

typedef struct lf_method lf_method;

typedef struct {
    lf_context *context;
    const lf_linop *A, *preconditioner;
    const lf_method *method;
    lf_precision precision; /* of the operator */
    lf_field_params sloppy; /* of r and the directions */
    bool is_fused;          /* CG takes the operator's own passes */
    lf_cg_plan plan;
    int restart;

    lf_krylov_system systems[LF_MAX_WIDTH];
    lf_field *scratch[LF_MAX_WIDTH];
    lf_krylov_system *active[LF_MAX_WIDTH]; /* `count` of them, and then those that have ended */
    int count, width, shifts;

    lf_block *state, *pinned; /* the method's scalars and sums: on the device, and within the host's reach */
    void *events[2], *graph;
    int recorded; /* the systems and shifts in the graph, which only ever get fewer */
} lf_krylov;

struct lf_method {
    const char *name;
    /* Which of w, t and shadow it needs, in that order. */
    int (*extra_vectors)(const lf_krylov *k);
    size_t state_bytes, pinned_bytes;
    /* Iterates until an active system needs an update, or `limit` times. */
    lf_status (*run)(lf_krylov *k, int64_t limit, int64_t *iterations);
    /* The vector along which z lacks the step alpha. NULL if it never does. */
    const lf_field *(*direction)(const lf_krylov *k, const lf_krylov_system *s);
    bool keeps_basis; /* of `restart` directions, which all systems start again together at each update */
    bool takes_preconditioner;
};

extern const lf_method lf_bicgstab, lf_cg, lf_gcr, lf_mr;

const lf_method *lf_method_of(lf_krylov_method method);

/* What a run of a method is for. */
typedef struct {
    const lf_solve_params *params;
    const lf_field *model; /* has the gamma basis */
    lf_krylov_method method;
    lf_precision inner;
    int count, shifts;
    double shift;    /* of the first system */
    bool is_shifted; /* any system is */
} lf_krylov_task;

/* Readies `count` systems with z and p zero. Vectors that the last task left are used again if they fit. */
lf_status lf_krylov_start(lf_krylov *k, lf_krylov_task task);

void lf_krylov_free(lf_krylov *k);

void lf_krylov_forget_graph(lf_krylov *k);

/* out[i] = (A + shift) in[i], or the adjoint, for the first `width` of the active systems. */
lf_status lf_krylov_multiply(const lf_krylov *k, lf_field *const *out, const lf_field *const *in, bool dagger,
                             const int *skip);

/* Whether CG's whole iteration is the operator's own two passes. The systems' p are then directions of z,
 * which are not comparable with r, and z is smoothed: its residual is the least in the Krylov space. */
static inline bool lf_krylov_is_smoothed(const lf_krylov *k)
{
    return k->is_fused && !k->A->is_positive;
}

/* A kernel for fewer systems is worth compiling once half of them are gone. */
static inline int lf_reduced_width(int width, int count)
{
    return width / 2 >= count && count ? lf_reduced_width(width / 2, count) : width;
}

#endif
