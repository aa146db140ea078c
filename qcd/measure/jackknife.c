#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"

#include <latforge/statistics.h>
#include <math.h>

typedef struct {
    lf_jackknife_params p;
    const double *samples;
    double *totals, *means;
} ensemble;

/* The functions of the means, without the samples from `first` to before `end`. */
static void estimate(const ensemble *e, int first, int end, double *values)
{
    const lf_jackknife_params *p = &e->p;
    double *means = p->derive ? e->means : values;
    for (int i = 0; i < p->width; i++) {
        double sum = e->totals[i];
        for (int sample = first; sample < end; sample++)
            sum -= e->samples[(int64_t)sample * p->width + i];
        means[i] = sum / (p->samples - (end - first));
    }
    if (p->derive)
        p->derive(means, values, p->data);
}

lf_status lf_jackknife(lf_context *context, const double *samples, const lf_jackknife_params *params,
                       double *values, double *errors)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(LF_NOT_NULL(context, samples));
    LF_STEP(LF_NOT_NULL(context, values));
    LF_STEP(LF_NOT_NULL(context, errors));
    ensemble e = {.samples = samples};
    const lf_jackknife_params *p = &e.p;
    LF_STEP(lf_params_import(context, &e.p, sizeof e.p, params, "lf_jackknife_params"));
    const int count = p->derive ? p->derived : p->width, bin = p->bin ? p->bin : 1;
    if (p->samples < 1 || p->width < 1 || count < 1 || bin < 1)
        return lf_leave(&frame, LF_REFUSE(context,
                                          "a jackknife has %d samples of %d numbers, %d results and bins of "
                                          "%d; each must be at least 1",
                                          p->samples, p->width, count, bin));
    double *value, *mean;
    LF_STEP(LF_BORROW(context, e.totals, p->width));
    LF_STEP(LF_BORROW(context, e.means, p->width));
    LF_STEP(LF_BORROW(context, value, count));
    LF_STEP(LF_BORROW(context, mean, count));
    for (int64_t i = 0; i < (int64_t)p->samples * p->width; i++)
        e.totals[i % p->width] += samples[i];
    estimate(&e, 0, 0, values);

    /* Welford's running sums of squares need no list of the estimates. */
    const int bins = p->samples / bin;
    for (int i = 0; i < count; i++)
        errors[i] = bins > 1 ? 0 : NAN;
    for (int k = 0; k < bins && bins > 1; k++) {
        estimate(&e, k * bin, k + 1 < bins ? (k + 1) * bin : p->samples, value);
        for (int i = 0; i < count; i++) {
            const double change = value[i] - mean[i];
            mean[i] += change / (k + 1);
            errors[i] += change * (value[i] - mean[i]);
        }
    }
    for (int i = 0; i < count && bins > 1; i++)
        errors[i] = sqrt(errors[i] * (bins - 1) / bins);
    return lf_leave(&frame, LF_OK);
}
