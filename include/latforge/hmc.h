/* Molecular dynamics and hybrid Monte Carlo. docs/hmc.md has the definitions.
 *
 * Momenta are an LF_ALGEBRA field H. The links move by U = exp(e H) U, and a force F by H = H + e F, where
 * the action changes by dS = sum Re Tr(X F) ds under U = exp(s X) U. */
#ifndef LATFORGE_HMC_H
#define LATFORGE_HMC_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* One term of an action. Its functions are collective. They are given whole links and momenta in double
 * precision and native order, and the links may have changed since the call before. */
typedef struct {
    size_t size;
    const char *name;
    void *data;
    /* Draws the term's own fields, such as pseudofermions, from `seed` alone. It may be NULL. */
    lf_status (*heat_bath)(void *data, const lf_field *links, uint64_t seed);
    lf_status (*value)(void *data, const lf_field *links, double *action);
    /* H = H + step F */
    lf_status (*force)(void *data, lf_field *momenta, const lf_field *links, double step);
    /* Frees `data`, and is called by whoever made the term. It may be NULL. */
    void (*destroy)(void *data);
} lf_action_term;

/* Draws momenta with the weight exp(-K). They follow from the seed, and not from the process grid.
 * Collective. */
LF_API lf_status lf_momenta_draw(lf_field *momenta, uint64_t seed);

/* K, the sum over the links of Tr(H^+ H) / 2. Collective. */
LF_API lf_status lf_momenta_kinetic_energy(const lf_field *momenta, double *energy);

/* U = exp(step H) U, with an exponential that is exact to rounding. Collective. */
LF_API lf_status lf_links_update(lf_field *links, const lf_field *momenta, double step);

/* A gauge action: the sum over the sites and the loops L from each of weight (1 - Re Tr L / Nc). */
typedef struct {
    size_t size;
    /* The weights, beta included, of a site's 6 plaquettes, 12 rectangles and 16 twisted loops. */
    double plaquette, rectangle, twisted;
    /* Any further closed paths, written as for lf_links_path_trace(). Each stands for itself alone, and not
     * for its rotations on the lattice. */
    const char *const *loops;
    const double *weights;
    int count;
} lf_gauge_action;

typedef enum { LF_GAUGE_WILSON, LF_GAUGE_SYMANZIK, LF_GAUGE_ONE_LOOP, LF_GAUGE_ONE_LOOP_HISQ } lf_gauge_kind;

/* Sets all of `action` but its size, which the caller has set, to a built-in action with MILC's beta and the
 * tadpole factor u0. `flavours` counts all sea quarks, and matters only to LF_GAUGE_ONE_LOOP_HISQ. Local. */
LF_API lf_status lf_gauge_action_init(lf_context *context, lf_gauge_action *action, lf_gauge_kind kind,
                                      double beta, double u0, int flavours);

/* The action of periodic links, in double precision whatever their format. Collective. */
LF_API lf_status lf_gauge_action_value(const lf_gauge_action *action, const lf_field *links, double *value);

/* H = H + step F. Links that are not in SU(Nc) to rounding give LF_ERR_NUMERIC. Collective. */
LF_API lf_status lf_gauge_action_force(const lf_gauge_action *action, lf_field *momenta,
                                       const lf_field *links, double step);

/* Sets all of `term` but its size, which the caller has set, to the term "gauge". It points to `action`,
 * which must outlast it, and needs no destroying. Local. */
LF_API lf_status lf_gauge_action_term(lf_context *context, const lf_gauge_action *action,
                                      lf_action_term *term);

/* A step of these takes two forces, one and five. The first two are of second order. */
typedef enum { LF_OMELYAN, LF_LEAPFROG, LF_FOURTH_ORDER } lf_integrator;

/* A term with its time scale. Terms with more steps are nested within those with fewer. */
typedef struct {
    const lf_action_term *term;
    lf_integrator integrator;
    int steps; /* in a whole trajectory, from 1 to 100,000 */
} lf_hmc_term;

typedef struct {
    size_t size;
    const lf_hmc_term *terms;
    int count;
    double length; /* of a trajectory; default 1. A negative one goes backwards */
    /* These two key all random numbers, so each trajectory of a chain needs a `number` of its own. */
    uint64_t seed;
    int64_t number;
    bool always_accepts; /* which leaves a cold start sooner, but samples no exact distribution */
} lf_hmc_params;

typedef struct {
    size_t size;
    double delta_h; /* the change of K + S */
    bool accepted;
    double plaquette; /* of the links that the chain goes on with */
    double seconds;   /* without compiling or tuning */
} lf_hmc_report;

/* The size of a term's force at its first use in a trajectory. */
typedef struct {
    double rms;     /* the root of the mean over the links of Tr F^+ F */
    double largest; /* of its Nc^2 - 1 parts on any link */
} lf_force_size;

/* Moves the links and the momenta along a trajectory, and reunitarises the links. No term's heat bath is run.
 * Both fields must be uncompressed and in double precision, and after a failure they are as they were. Links
 * that are not in SU(Nc) to rounding give LF_ERR_NUMERIC. Collective. */
LF_API lf_status lf_hmc_integrate(lf_field *links, lf_field *momenta, const lf_hmc_params *params);

/* One update of such links: the heat baths, a trajectory, and the accept step. Its bits do not depend on the
 * process grid. A term that fails gives its status, and a change of K + S that is not finite LF_ERR_NUMERIC;
 * neither counts as a rejection. Only an accepted trajectory changes `links`. `report` may be NULL, and so
 * may `forces`, which gets an entry for each term. Collective. */
LF_API lf_status lf_hmc_trajectory(lf_field *links, const lf_hmc_params *params, lf_hmc_report *report,
                                   lf_force_size *forces);

LF_END_DECLS
#endif
