/* Adaptive aggregation multigrid, for light quarks of the Wilson family. See docs/multigrid.md. Every call
 * that returns a status is collective. */
#ifndef LATFORGE_MULTIGRID_H
#define LATFORGE_MULTIGRID_H

#include <latforge/io.h>
#include <latforge/solver.h>

LF_BEGIN_DECLS

/* A set-up: null vectors, and the coarse levels that they give. */
typedef struct lf_multigrid lf_multigrid;

/* The finest level counts as one. */
enum { LF_MAX_LEVELS = 5 };

/* Entry l says how level l is coarsened, where 0 is the finest. Whatever is zero is chosen from the lattice
 * and the operator. There are at least as many coarse levels as the entries that are given. */
typedef struct {
    size_t size;
    int blocks[LF_MAX_LEVELS - 1][4]; /* each extent divides that of the level */
    int vectors[LF_MAX_LEVELS - 1];
} lf_multigrid_params;

typedef struct {
    int dims[4];
    int vectors; /* the null vectors from which the next level is made; 0 on the coarsest */
    int steps;   /* the products of its smoother, or on the coarsest level of its solver */
    int reserved[4];
} lf_multigrid_level;

typedef struct {
    int level_count;
    lf_multigrid_level levels[LF_MAX_LEVELS]; /* from the finest down */
    double seconds; /* of the latest set-up, update or refresh, without compiling and tuning */
} lf_multigrid_info;

/* Sets up for M, which lf_wilson_linop() or lf_quark_linop() gives on both parities. The action behind M must
 * outlive the set-up, or last until another replaces it. `params` may be NULL. */
LF_API lf_status lf_multigrid_create(const lf_linop *M, const lf_multigrid_params *params,
                                     lf_multigrid **multigrid);

/* NULL is allowed. */
LF_API void lf_multigrid_destroy(lf_multigrid *multigrid);

/* Solves M x = b for each member of b, by GCR with the set-up as its preconditioner. The arguments are as for
 * lf_wilson_solve(), but the method is LF_MULTIGRID or none, the even-odd form is ignored, and the iteration
 * limit is 500 by default. */
LF_API lf_status lf_multigrid_solve(lf_multigrid *multigrid, const lf_solve_params *params, lf_field *x,
                                    const lf_field *b, lf_solve_report *reports);

/* Makes it serve another M on the same links, such as one with another kappa or mu. It keeps the null
 * vectors, and so takes a fraction of the time of a set-up. */
LF_API lf_status lf_multigrid_update(lf_multigrid *multigrid, const lf_linop *M);

/* The same for links that have changed a little, as in molecular dynamics. It first improves the null
 * vectors. */
LF_API lf_status lf_multigrid_refresh(lf_multigrid *multigrid, const lf_linop *M);

/* Saves the parameters and the null vectors, whole or not at all. `description` is any text, or NULL. */
LF_API lf_status lf_multigrid_write(const lf_multigrid *multigrid, const char *path, const char *description);

/* As lf_multigrid_create(), but with those of a file, which may come from another backend or grid of ranks.
 * It then takes the time of an update. A file for another lattice or Nc is LF_ERR_INPUT. `params` may be
 * NULL. */
LF_API lf_status lf_multigrid_read(const lf_linop *M, const char *path, const lf_read_params *params,
                                   lf_multigrid **multigrid);

/* One cycle, as a preconditioner for lf_solver_create() with M or its Schur complement on the even sites. It
 * lasts as long as the set-up. NULL for NULL. */
LF_API const lf_linop *lf_multigrid_as_linop(const lf_multigrid *multigrid);

/* It lasts as long as the set-up. NULL for NULL. */
LF_API const lf_multigrid_info *lf_multigrid_describe(const lf_multigrid *multigrid);

LF_END_DECLS
#endif
