/* The gradient flow, and the scales t0 and w0. docs/flow.md has the definitions. */
#ifndef LATFORGE_FLOW_H
#define LATFORGE_FLOW_H

#include <latforge/field.h>

LF_BEGIN_DECLS

typedef enum { LF_FLOW_WILSON, LF_FLOW_SYMANZIK } lf_flow_action;

typedef struct {
    size_t size;
    lf_flow_action action;
    double step; /* of Luescher's third-order integrator, in flow time; positive */
    int steps;   /* may be 0 */
    int every;   /* steps between measurements; default 1 */
    /* Called after each step. */
    void (*progress)(int64_t steps, double flow_time, void *data);
    void *progress_data;
} lf_flow_params;

/* One measurement; see lf_observables. */
typedef struct {
    double flow_time, plaquette, energy_plaquette, energy_clover, charge;
} lf_flow_point;

/* Flows the links `in`, in double precision whatever their format. `out` gets the last links, and may be
 * `in`. `points` gets 1 + steps / every measurements, from step 0 on; if it is NULL, none is made. Links that
 * are not in SU(Nc) to rounding give LF_ERR_NUMERIC, and open boundaries LF_ERR_ARGUMENT. After a failure
 * `out` is as it was. Collective. */
LF_API lf_status lf_links_flow(lf_field *out, const lf_field *in, const lf_flow_params *params,
                               lf_flow_point *points);

/* The usual level for t0 and w0: 0.3 for Nc 3, and otherwise 0.1125 (Nc^2 - 1) / Nc. */
LF_API double lf_flow_level(int nc);

/* The flow time at which t^2 E first rises through `level`, where E is the clover energy of `count` points,
 * joined by straight lines. NaN if it never does. */
LF_API double lf_flow_t0(const lf_flow_point *points, int count, double level);

/* The root of the flow time at which t d(t^2 E)/dt does, from the differences between the points; or NaN. */
LF_API double lf_flow_w0(const lf_flow_point *points, int count, double level);

LF_END_DECLS
#endif
