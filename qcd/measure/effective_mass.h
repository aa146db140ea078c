/* Effective masses. */
#ifndef LF_QCD_MEASURE_EFFECTIVE_MASS_H
#define LF_QCD_MEASURE_EFFECTIVE_MASS_H

/* The m with ratio = cosh m(t - T/2) / cosh m(t + step - T/2), or NaN if there is none. */
double lf_cosh_mass(double ratio, int t, int step, int nt);

/* The positive m with ratio = exp(m step), or NaN if there is none. `step` may be negative. */
double lf_log_mass(double ratio, int step);

#endif
