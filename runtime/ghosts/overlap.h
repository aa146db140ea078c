/* The ghosts of a launch on a divided lattice. */
#ifndef LF_GHOSTS_OVERLAP_H
#define LF_GHOSTS_OVERLAP_H

#include "runtime/kernel/kernel.h"

/* Gives the call's fields their ghosts. */
lf_status lf_ghosts_bind(const lf_kernel *kernel, lf_call *call);

/* Refreshes those that are stale, while it runs the plan, which may be NULL. */
lf_status lf_ghosts_launch(const lf_kernel *kernel, const lf_plan *plan, lf_call *call, void *stream);

/* Passes what the launch added or wrote to ghosts on to the sites that they stand for. */
lf_status lf_ghosts_return(const lf_kernel *kernel, lf_call *call, void *stream);

#endif
