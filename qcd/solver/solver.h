/* The inside of a solver, and the problems that one call gives it. */
#ifndef LF_QCD_SOLVER_SOLVER_H
#define LF_QCD_SOLVER_SOLVER_H

#include "qcd/solver/krylov.h"
#include "qcd/solver/rival.h"

struct lf_solver {
    lf_owned owned;
    lf_linop A, iterated; /* the second is A, or its Schur complement */
    lf_linop preconditioner, as_linop;
    bool is_even_odd, is_busy;
    lf_solve_params
        params; /* with every default filled in, and arrays of its own. `method` is as it was asked for */
    lf_krylov_method first_method;
    lf_krylov krylov;
    lf_field *residuals[LF_MAX_WIDTH]; /* in double precision, on the sites of A */
    int pass_width;      /* the problems that went through A together as the pass in progress began */
    lf_rival rival;      /* during the first pass */
    double link_seconds; /* of the call in progress */
};

/* (A + shift) x = unit b. The fields are borrowed. */
typedef struct lf_problem {
    lf_field x, b;
    double shift;
    double unit;    /* a power of two that brings b to order one, so that no scale of b changes the solve */
    double source2; /* the squared norm of unit b; 0 only for a zero source */
    lf_parity source_parity; /* where b is not zero */
    double tolerance, heavy_quark_tolerance;
    double slice_tolerance; /* 0 if only the residuals count */
    bool has_had_pass;      /* of its own, rather than as another's shift */
    bool is_smoothed;       /* in that pass; see lf_krylov_is_smoothed() */
    bool has_converged;
    lf_solve_report report;
    char wrong_slices[128]; /* as a list, once refining them has been tried */
    bool is_out_of_range;   /* some of those are too small for a double */
    /* For one pass of multi-shift CG: the same source at larger shifts, which gain estimates of their
     * solutions; and whether b counts as zero on the parity that is not iterated on. */
    struct lf_problem *shifted[LF_CG_SHIFTS];
    bool ignores_other_parity;
} lf_problem;

/* Makes a solver, applies it once, and destroys it. The method is that of `params`. */
lf_status lf_solve_once(const lf_linop *A, const lf_solve_params *params, lf_field *x, const lf_field *b,
                        lf_solve_report *reports);

#endif
