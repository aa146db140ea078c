#include "qcd/measure/effective_mass.h"

#include <latforge/propagator.h>
#include <math.h>

double lf_cosh_mass(double ratio, int t, int step, int nt)
{
    const double from = fabs(t - nt / 2.0), to = fabs(t + step - nt / 2.0);
    const double far = fmax(from, to), near = fmin(from, to), drop = copysign(1, from - to) * log(ratio);
    if (!(drop > 0 && isfinite(drop)) || far == near)
        return NAN;
    double low = drop / (far - near), high = (drop + M_LN2) / (far - near);
    for (int halving = 0; halving < 60; halving++) {
        const double m = (low + high) / 2;
        const double model = m * (far - near) + log1p(exp(-2 * m * far)) - log1p(exp(-2 * m * near));
        *(model < drop ? &low : &high) = m;
    }
    return low;
}

double lf_log_mass(double ratio, int step)
{
    const double mass = log(ratio) / step;
    return mass > 0 && isfinite(mass) ? mass : NAN;
}

double lf_correlator_effective_mass(const double *correlator, int t, int nt)
{
    if (!correlator || t < 0 || t >= nt)
        return NAN;
    return lf_cosh_mass(correlator[t] / correlator[(t + 1) % nt], t, 1, nt);
}

double lf_correlator_log_mass(const double *correlator, int t, int nt, int source_time)
{
    if (!correlator || t < 0 || t + 1 >= nt)
        return NAN;
    return lf_log_mass(correlator[t] / correlator[t + 1], t < source_time ? -1 : 1);
}
