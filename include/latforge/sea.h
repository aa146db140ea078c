/* Dynamical quarks, as terms of the action of <latforge/hmc.h>. docs/hmc.md has the definitions. */
#ifndef LATFORGE_SEA_H
#define LATFORGE_SEA_H

#include <latforge/hmc.h>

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

LF_END_DECLS
#endif
