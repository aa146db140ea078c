/* The inside of a multigrid set-up. */
#ifndef LF_QCD_MULTIGRID_MULTIGRID_H
#define LF_QCD_MULTIGRID_MULTIGRID_H

#include "qcd/dirac/wilson.h"
#include "qcd/multigrid/polynomial.h"
#include "qcd/multigrid/transfer.h"
#include "qcd/solver/rival.h"

#include <latforge/multigrid.h>

enum { LF_MAX_SMOOTHING = 24 };

/* Multigrid that has not converged after so many never will. */
enum { LF_MULTIGRID_ITERATIONS = 500 };

typedef struct lf_level {
    lf_level_sites sites;
    struct lf_level *coarser; /* NULL on the coarsest level */
    lf_transfer transfer;     /* to that level */
    /* The finest level has none of these. */
    lf_coarse op;
    lf_polynomial smoother, solver;
} lf_level;

/* Everything but the null vectors is worked out from those, the parameters and the operator. */
struct lf_multigrid {
    lf_owned owned;
    lf_multigrid_params params;
    lf_linop M; /* with the asymmetric Schur complement, on which a cycle takes the fewest passes */
    lf_linop as_linop;
    lf_wilson *op;
    lf_precision precision; /* of the finest level's work */
    lf_field *null_vectors; /* of the Schur complement, on the even sites */
    lf_level levels[LF_MAX_LEVELS];
    /* The finest level's smoother: the sum of coefficients[j] K^j for j < smoothing. finest.h defines K. */
    int smoothing;
    double coefficients[LF_MAX_SMOOTHING];
    lf_rival rival; /* of its solves, if a job can go back to a plain method */
    bool is_built;
    lf_multigrid_info info;
};

/* Finds out whether every rank has the memory for a set-up and a solve of so many sources. If not, the
 * context's message says how much that is. Collective. */
lf_status lf_multigrid_try_memory(const lf_linop *M, const lf_multigrid_params *params, int sources,
                                  bool *fits);

/* A set-up for M that has nothing yet. Local. */
lf_status lf_multigrid_begin(const lf_linop *M, lf_multigrid **mg);

/* Gives it as many null vectors as its parameters ask for, all zero. Collective. */
lf_status lf_multigrid_make_null_vectors(lf_multigrid *mg);

typedef enum { LF_NEW_VECTORS, LF_REFRESHED_VECTORS, LF_SAME_VECTORS } lf_vector_source;

/* Builds all that a cycle needs. Collective. */
lf_status lf_multigrid_set_up(lf_multigrid *mg, lf_vector_source source);

/* LF_ERR_STATE if its last update failed. */
lf_status lf_multigrid_expect_built(const lf_multigrid *mg);

#endif
