/* A solve of M x = b for any action, number of sources and number of masses. */
#ifndef LF_QCD_SOLVE_H
#define LF_QCD_SOLVE_H

#include "runtime/qcd/krylov.h"

/* M x = unit b. The fields are borrowed. */
typedef struct lf_problem {
    lf_field x, b;
    double mass;      /* 0 where the operator has its own */
    double unit;      /* a power of two that brings b to order one, so that no scale of b changes the solve */
    double source2;   /* the squared norm of unit b; 0 only for a zero source */
    lf_parity lit;    /* where b is not zero */
    int empty_slices; /* at each end of time, where the boundaries make x zero */
    double slice_tolerance; /* 0 if only the residuals count */
    bool has_had_pass;      /* of its own, rather than behind a lighter mass */
    bool has_converged;
    lf_solve_report report;
    char wrong_slices[128]; /* as a list, once refining them has been tried */
    bool is_out_of_range;   /* some of those are too small for a double */
    /* For one pass: heavier masses of the same source, whose even sites gain an estimate of their solutions;
     * and whether b counts as zero on the odd sites. */
    struct lf_problem *heavier[LF_CG_SHIFTS];
    bool leaves_odd_source;
} lf_problem;

typedef struct {
    void *op;
    lf_context *context;
    lf_parity parity;        /* of the sites that it iterates on */
    lf_krylov_method method; /* to start with */
    /* The problems that one pass can take. */
    int (*width)(const void *op, const lf_solve_params *params);
    /* Makes the operator's fields for an inner precision, unless it has them. May be NULL. */
    lf_status (*prepare)(void *op, lf_precision inner);
    /* One pass from each x as it is, in the inner precision and by the method of the first problem's report,
     * each with the same number of `heavier`. */
    lf_status (*pass)(void *op, const lf_solve_params *params, lf_problem *const *problems, int count,
                      int heavier);
    /* defect = unit b - M x, for any x, and its relative size. */
    lf_status (*defect)(const void *op, const lf_problem *problem, const lf_field *x, lf_field *defect,
                        double *residual);
    bool has_open_time;
} lf_quark_action;

/* `params` has its masses, at least one, and its inner precision, and the fields suit the operator. The rest
 * is checked and completed here. */
lf_status lf_solve(const lf_quark_action *action, const lf_solve_params *params, lf_field *x,
                   const lf_field *b, lf_solve_report *reports);

/* solve_report.c. Fills an entry of the caller's array, which may be NULL, and whose first gives the size. */
void lf_solve_report_export(lf_solve_report *theirs, int index, const lf_solve_report *ours);

/* For an operator that has no masses. Refuses what is for staggered quarks, and sets the one mass of 0. */
lf_status lf_solve_without_masses(lf_context *context, lf_solve_params *params);

/* correction.c. defect = unit b - product on those sites, and its squared norm. */
lf_status lf_problem_subtract(const lf_problem *p, lf_parity parity, const lf_field *defect,
                              const lf_field *product, double *defect2);

/* x += z + alpha along, and z = 0, where the system iterates. */
lf_status lf_problem_take_step(const lf_krylov_system *s, const lf_field *along);

/* Makes `fresh` the system's r, and measures r2 and the overlap. Its true2 is known. */
lf_status lf_system_replace_residual(lf_krylov_system *s, const lf_field *fresh);

/* A pass, which adds the time that preparing took to `link_seconds`. */
lf_status lf_solve_pass(const lf_quark_action *action, const lf_solve_params *params,
                        lf_problem *const *problems, int count, int heavier, double *link_seconds);

/* recover.c. What follows when a pass stalls: it goes on in higher precisions, and by CG, with a warning. The
 * problem may still end without converging. */
lf_status lf_problem_recover(const lf_quark_action *action, const lf_solve_params *params,
                             lf_problem *problem, double *link_seconds);

static inline const char *lf_method_name(lf_krylov_method method)
{
    return method == LF_BICGSTAB ? "BiCGStab" : "CG";
}

/* Rounding z would show in the true residual. The other vectors can be as narrow as the links, since z and r
 * step along the same rounded ones; but fixed point lacks the range for a heavy-quark residual. */
static inline lf_krylov_operator lf_krylov_precisions(lf_precision inner, const lf_solve_params *params)
{
    const lf_precision precision = inner == LF_DOUBLE ? LF_DOUBLE : LF_SINGLE;
    return (lf_krylov_operator){.parity = LF_EVEN,
                                .precision = precision,
                                .narrow = params->heavy_quark_tolerance != 0 ? precision : inner,
                                .accuracy = inner == LF_DOUBLE   ? 0
                                            : inner == LF_SINGLE ? 1e-7
                                                                 : 1e-5};
}

#endif
