/* The order in which a trajectory moves the links and kicks the momenta. */
#ifndef LF_QCD_HMC_INTEGRATOR_H
#define LF_QCD_HMC_INTEGRATOR_H

#include <latforge/hmc.h>

/* The two moves, for a `step` that is a fraction of the trajectory. */
typedef struct {
    lf_status (*update_links)(void *data, double step);
    lf_status (*kick)(void *data, int term, double step);
    void *data;
} lf_moves;

/* Makes the moves of one trajectory, of which `terms` give only the integrators and the steps. The sequence
 * reads the same backwards, and starts with the links. It borrows from the workspace. */
lf_status lf_integrate(lf_context *context, const lf_hmc_term *terms, int count, lf_moves moves);

#endif
