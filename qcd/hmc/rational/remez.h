/* Best rational approximations to products of powers. */
#ifndef LF_QCD_HMC_RATIONAL_REMEZ_H
#define LF_QCD_HMC_RATIONAL_REMEZ_H

#include <latforge/sea.h>

enum { LF_MOST_POWERS = 8 };

/* f(x) = prod_k (x + shifts[k])^powers[k] */
typedef struct {
    int count;
    double shifts[LF_MOST_POWERS], powers[LF_MOST_POWERS];
} lf_powers;

/* |r(x) / f(x) - 1|, or infinity if that is no number. */
double lf_rational_miss(const lf_rational *r, const lf_powers *f, double x);

/* The approximation of the least degree whose relative error from 0 to `top` is at most `error`. The shifts
 * and powers obey lf_rational_approximate(). False if there is none in double precision, or with
 * LF_MOST_POLES poles. */
bool lf_remez(const lf_powers *f, double top, double error, lf_rational *r);

#endif
