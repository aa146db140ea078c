/* Link smearing, the gradient flow, and the scales t0 and w0. docs/flow.md has the definitions. */
#ifndef LATFORGE_FLOW_H
#define LATFORGE_FLOW_H

#include <latforge/field.h>

LF_BEGIN_DECLS

typedef enum { LF_SMEAR_APE, LF_SMEAR_STOUT, LF_SMEAR_HYP } lf_smear_method;

typedef struct {
    size_t size;
    lf_smear_method method;
    int steps; /* may be 0 */
    /* From 0 to 1. APE takes the first. HYP takes one for each level from the outermost: three, such as 0.75,
     * 0.6 and 0.3, or two if it is spatial. Those that the method does not take must be 0. */
    double alpha[3];
    double rho;   /* of stout smearing, from 0 to 1 */
    bool spatial; /* only x, y and z take part, and the time links keep their bits */
    /* Called after each step. */
    void (*progress)(int64_t steps, void *data);
    void *progress_data;
} lf_smear_params;

/* Smears the links `in` into `out`, which may be `in`, in double precision whatever their formats. Links that
 * are not finite, and a sum of staples that is singular, give LF_ERR_NUMERIC. Open boundaries allow only
 * spatial smearing. After a failure `out` is as it was. Collective. */
LF_API lf_status lf_links_smear(lf_field *out, const lf_field *in, const lf_smear_params *params);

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
