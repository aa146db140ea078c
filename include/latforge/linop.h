/* Linear operators, and solvers as objects that can be combined. docs/solver.md has examples.
 *
 * All calls but those that destroy are collective. An object borrows what it was made from, which must
 * outlive it. */
#ifndef LATFORGE_LINOP_H
#define LATFORGE_LINOP_H

#include <latforge/solver.h>

LF_BEGIN_DECLS

/* An operator A on spinors of one shape. <latforge/staggered.h>, <latforge/wilson.h> and <latforge/mobius.h>
 * make the built-in ones. */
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
