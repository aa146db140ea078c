/* Dynamical quarks, as terms of the action of <latforge/hmc.h>. docs/hmc.md has the definitions. */
#ifndef LATFORGE_SEA_H
#define LATFORGE_SEA_H

#include <latforge/hmc.h>
#include <latforge/solver.h>

LF_BEGIN_DECLS

typedef struct {
    size_t size;
    const double *residues;      /* a_i, for each member of psi */
    const double *naik_epsilons; /* of each member's D; NULL if all are 0 */
    /* Where V^+ V of the first level's link V has an eigenvalue below this, the force is that of
     * V (V^+ V + filter)^(-1/2). Default 5e-5; a negative one filters nothing. */
    double filter;
    bool periodic_time; /* default antiperiodic */
} lf_hisq_force_params;

/* H = H + step F, for the action S = sum_i a_i phi_i^+ (b_i - D D)^-1 phi_i of HISQ quarks on the even sites.
 * The set `psi` has each solution (b_i - D D)^-1 phi_i on the even sites, and D of it on the odd ones. It and
 * the momenta are in double precision and on the device. The links may have any format. It needs memory for
 * twelve fields of links. Collective. */
LF_API lf_status lf_hisq_force(lf_field *momenta, const lf_field *links, const lf_field *psi,
                               const lf_hisq_force_params *params, double step);

/* Two flavours of Wilson or clover quarks. */
typedef struct {
    size_t size;
    double kappa, csw, anisotropy, theta[3]; /* as in lf_wilson_params */
    bool periodic_time;                      /* default antiperiodic */
    int stout_steps;                         /* the quarks see links that are smeared so many times */
    double stout_rho;
    /* Heavier kappas, in falling order, at which the determinant is split into factors. */
    const double *hasenbusch;
    int hasenbusch_count;
    double tolerance;       /* of the solves for the heat bath and the action; default 1e-12 */
    double force_tolerance; /* default 1e-10 */
    int64_t max_iterations; /* these three as in lf_solve_params */
    lf_precision inner;
    lf_krylov_method method;
} lf_wilson_sea_params;

/* Fills hasenbusch_count + 1 terms, of which the first has its size set. Each but the last is the ratio of
 * the determinants at two neighbouring kappas, from the lightest on. The last is the heaviest determinant,
 * with that of the clover term. `links` gives the lattice and Nc, and is not needed afterwards. A solve that
 * fails makes a term's function return LF_ERR_CONVERGENCE, and leaves the momenta as they were. Collective.
 */
LF_API lf_status lf_wilson_sea_terms(const lf_field *links, const lf_wilson_sea_params *params,
                                     lf_action_term *terms);

LF_END_DECLS
#endif
