/* A rival is another way to solve the same systems, which has a set-up to pay for. A solver that has one
 * watches how fast its first sources converge, and gives way if the rival would be done sooner. The rule
 * counts iterations and never seconds, so it decides alike in every run. */
#ifndef LF_QCD_SOLVER_RIVAL_H
#define LF_QCD_SOLVER_RIVAL_H

#include <latforge/solver.h>

struct lf_problem;

typedef struct {
    int sources;
    double cost; /* for them all, counted in this solver's iterations of one source. 0 if there is no rival */
    /* The residual of a point source falls fast at first whatever the mass, so its rate is taken from this
     * iteration on. It is compared at twice that, at four times, and so on. */
    int first_pause;
    bool has_won;
    int pauses;
    /* At the latest of those. */
    int64_t iterations;
    double log_residual; /* the mean over the sources, each relative to its tolerance */
} lf_rival;

/* The iteration at which to pause for the next comparison, or else `most`. */
int64_t lf_rival_limit(const lf_rival *rival, int64_t most);

/* Called after each update of the first pass. Gives LF_ERR_CONVERGENCE, and sets has_won, if the solver
 * should give way. Once the pass `has_ended`, it forgets the rival. */
lf_status lf_rival_compare(lf_solver *solver, struct lf_problem *const *problems, int count, bool has_ended);

#endif
