/* What every solve takes and reports; linear operators; and solvers as objects that can be combined. See
 * docs/solver.md. */
#ifndef LATFORGE_SOLVER_H
#define LATFORGE_SOLVER_H

#include <latforge/field.h>

LF_BEGIN_DECLS

#define LF_DEFAULT_TOLERANCE 1e-10

/* A quark's solution is right on every time slice to this many times the tolerance. */
#define LF_SLICE_FACTOR 1e4

/* How staggered CG applies D^+ D: in one pass over the links, or in two that several sources can share. */
typedef enum { LF_NORMAL_AUTO, LF_FUSED, LF_GATHER } lf_normal_form;

/* Staggered quarks take CG only. For the Wilson family, AUTO is CG if there is a twist, and otherwise
 * BiCGStab, which gives way to CG if it stalls. GCR can take a preconditioner, and MR makes a cheap one.
 * MULTIGRID is for the job "solve" and for reports; a program solves through <latforge/multigrid.h>. */
typedef enum { LF_KRYLOV_AUTO, LF_BICGSTAB, LF_CG, LF_GCR, LF_MR, LF_MULTIGRID } lf_krylov_method;

/* The Wilson family's operator on the even sites: B^-1 S, or S = B - kappa^2 Hop B^-1 Hop. */
typedef enum { LF_SYMMETRIC, LF_ASYMMETRIC } lf_schur_form;

/* <latforge/eigen.h> makes these. */
typedef struct lf_eigenvectors lf_eigenvectors;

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
    /* If not zero, the root mean square of |r| / |x| over the sites that the solver iterates on must also
     * fall below this. */
    double heavy_quark_tolerance;
    bool has_guess; /* start from x rather than from zero */
    lf_normal_form normal;
    lf_krylov_method method;
    lf_schur_form schur;
    /* End at the tolerances on the residuals, though a heavy quark's far time slices are then wrong. */
    bool residual_only;
    /* Solves (A + shift) x = b for each of these, in any order. For staggered quarks, give masses instead. */
    const double *shifts;
    int shift_count;
    const double *tolerances; /* one for each shift or mass, instead of `tolerance` */
    /* If not zero, takes exactly that many iterations from x = 0, and measures no residual: a smoother. */
    int steps;
    int restart; /* the directions that GCR keeps; default 16, and at most 32 */
    /* The lowest ones of a positive operator, or of staggered quarks on either parity, which deflate CG. For
     * any other operator they are those of A^+ A, where A is its Schur complement if it has one. A set of
     * other links or of another action is refused. It must outlive the solver. */
    const lf_eigenvectors *eigenvectors;
    /* Multi-shift CG updates each shift for as long as it iterates, rather than until that shift meets its
     * tolerance. The larger shifts then end far below theirs, as in MILC. */
    bool keeps_all_shifts;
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
    bool converged;              /* all tolerances are met */
    /* An estimate of the relative error of the worst time slice; 0 if they are not checked. */
    double slice_error;
    int64_t deflated; /* the number of eigenvectors that the solver had */
} lf_solve_report;

/* Of `count` reports of one call: the sum of their iterations, the first's seconds and `normal`, and the
 * worst of the rest. `total` needs only its size set. A bad count or size is LF_ERR_ARGUMENT. */
LF_API lf_status lf_solve_report_total(lf_solve_report *total, const lf_solve_report *reports, int count);

/* An operator of the caller's own, such as one that launches its own kernel. */
typedef struct {
    size_t size;
    /* out = A in, or A^+ in. Both are single vectors with the span and the sites of b, in double or in the
     * inner precision. Work goes on the context's stream. Any status but LF_OK ends the solve. */
    lf_status (*apply)(lf_field *out, const lf_field *in, bool dagger, void *data);
    void *data;
    bool is_positive; /* A is Hermitian and positive definite, so CG can work on A itself */
} lf_operator;

/* Solves A x = b for each member of b, on one parity or both. x and b are in double precision, and so by
 * default is all else. A positive operator takes CG. Any other takes BiCGStab, or CG on the normal equations,
 * which needs A^+; by default the first gives way to the second if it stalls. `reports` is NULL, or has an
 * entry for each member, of which the first has its size set. Collective. */
LF_API lf_status lf_operator_solve(const lf_operator *op, const lf_solve_params *params, lf_field *x,
                                   const lf_field *b, lf_solve_report *reports);

/* An operator A on spinors of one shape. <latforge/staggered.h>, <latforge/wilson.h> and <latforge/mobius.h>
 * make the built-in ones.
 *
 * The calls from here on are collective, but for those that destroy. An operator or a solver borrows what it
 * was made from, which must outlive it. */
typedef struct lf_linop lf_linop;

/* The caller's function as an operator on spinors with the lattice, nc, ns, span and sites of `model`. `op`
 * is copied. The function is tried on one noise vector, and refused if that belies `is_positive`. */
LF_API lf_status lf_linop_create(const lf_operator *op, const lf_field *model, lf_linop **A);

/* A^+ A, which is Hermitian and positive, such as for the eigenvectors of a Wilson operator. */
LF_API lf_status lf_linop_normal(const lf_linop *A, lf_linop **N);

/* NULL is allowed. */
LF_API void lf_linop_destroy(lf_linop *A);

/* out = A in, or A^+ in, for two different fields or sets of the operator's shape. */
LF_API lf_status lf_linop_apply(const lf_linop *A, bool dagger, lf_field *out, const lf_field *in);

typedef struct lf_solver lf_solver;

/* A solver of (A + shift) x = b. `params` may be NULL; it is copied with its arrays, and its `method` stays
 * zero. `preconditioner` may be NULL. Otherwise the method is LF_GCR, and the preconditioner approximates the
 * inverse of A, or on one parity that of A's Schur complement. It need not be linear, or the same each time.
 */
LF_API lf_status lf_solver_create(const lf_linop *A, lf_krylov_method method, const lf_linop *preconditioner,
                                  const lf_solve_params *params, lf_solver **solver);

/* NULL is allowed. */
LF_API void lf_solver_destroy(lf_solver *solver);

/* Solves for each shift and each vector of `b`, which are the vectors of `x` with the source changing
 * fastest. Both fields are in double precision, unless the solver takes a fixed number of `steps`. `reports`
 * is NULL, or has an entry for each vector of `x`, with the size set in the first. LF_ERR_CONVERGENCE still
 * leaves each x reached, and fills the reports. The solver keeps its vectors from one call to the next. */
LF_API lf_status lf_solver_apply(lf_solver *solver, lf_field *x, const lf_field *b, lf_solve_report *reports);

/* The solver as the operator A^-1, such as for a preconditioner. It has no adjoint unless A is positive,
 * takes fields of any precision, and belongs to the solver. NULL for a solver with several shifts or a guess.
 */
LF_API const lf_linop *lf_solver_as_linop(const lf_solver *solver);

LF_END_DECLS
#endif
