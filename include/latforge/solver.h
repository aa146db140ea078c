/* What the solves of all actions take and report. See docs/solver.md. */
#ifndef LATFORGE_SOLVER_H
#define LATFORGE_SOLVER_H

#include <latforge/field.h>

LF_BEGIN_DECLS

#define LF_DEFAULT_TOLERANCE 1e-10

/* How staggered CG applies D^+ D: in one pass over the links, or in two that several sources can share. */
typedef enum { LF_NORMAL_AUTO, LF_FUSED, LF_GATHER } lf_normal_form;

/* Staggered quarks take CG only. For the Wilson family, AUTO is CG if there is a twist, and otherwise
 * BiCGStab, which gives way to CG if it stalls. */
typedef enum { LF_KRYLOV_AUTO, LF_BICGSTAB, LF_CG } lf_krylov_method;

/* The Wilson family's operator on the even sites: B^-1 S, or S = B - kappa^2 Hop B^-1 Hop. */
typedef enum { LF_SYMMETRIC, LF_ASYMMETRIC } lf_schur_form;

typedef struct {
    size_t size;
    double mass;            /* of staggered quarks; a Wilson operator has its own kappa */
    double tolerance;       /* on |b - M x| / |b| over the whole lattice */
    int64_t max_iterations; /* default 100000 */
    lf_precision inner;     /* double, single or half; the default follows the backend and the mass */
    /* Called whenever the true residual has been measured. */
    void (*progress)(int64_t iterations, double residual, void *data);
    void *progress_data;
    /* Several masses instead of `mass`, in any order. */
    const double *masses;
    int mass_count;
    /* If not zero, the root mean square over even sites of |r| / |x| must also fall below this. */
    double heavy_quark_tolerance;
    bool has_guess; /* start from x rather than from zero */
    lf_normal_form normal;
    lf_krylov_method method;
    lf_schur_form schur;
} lf_solve_params;

typedef struct {
    size_t size;
    int64_t iterations;
    int64_t reliable_updates;
    double residual;       /* the true one, of the x returned */
    double seconds;        /* of the whole call, without compiling, tuning or link_seconds */
    double link_seconds;   /* making the inner precision's copy of the links, on its first use */
    lf_precision inner;    /* at the end: it steps up, with a warning, if the solve stalls */
    int inner_reconstruct; /* of the links that can be compressed; 0 if they are whole */
    lf_normal_form normal;
    lf_krylov_method method;     /* at the end */
    double heavy_quark_residual; /* if it has a tolerance */
} lf_solve_report;

LF_END_DECLS
#endif
