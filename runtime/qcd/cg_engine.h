/* The iterations of CG between two reliable updates, with all their scalars on the device. */
#ifndef LF_QCD_CG_ENGINE_H
#define LF_QCD_CG_ENGINE_H

#include "runtime/qcd/krylov.h"

typedef struct {
    const lf_krylov_operator *op;
    lf_context *context;
    lf_krylov_system *active[LF_CG_SYSTEMS]; /* `count` of them, then those that have ended */
    int count, width, followers;

    lf_block *state;
    void *pinned; /* its own, as the operator may run another solver */
    lf_kernel *steps[2];
    void *events[2];
    void *graph;
    int recorded; /* the systems and followers in the graph, who only ever get fewer */
} lf_cg_engine;

/* `engine` starts with its op, context, active systems, width and followers. It must always be closed. */
lf_status lf_cg_engine_open(lf_cg_engine *engine);
void lf_cg_engine_close(lf_cg_engine *engine);

/* Builds each active system's next p from its scalars, and iterates until one needs an update, or `limit`
 * times. That leaves the last step along p untaken, and the scalars for the next p. */
lf_status lf_cg_engine_run(lf_cg_engine *engine, int64_t limit, int64_t *iterations);

/* bicgstab.c. The same for BiCGStab, which needs no opened engine. It takes every step, and has its scalars
 * on the host. A system whose beta is 0 starts afresh. */
lf_status lf_bicgstab_run(lf_cg_engine *engine, int64_t limit, int64_t *iterations);

#endif
