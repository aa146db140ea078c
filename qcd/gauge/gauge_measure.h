/* How well links meet a gauge condition. */
#ifndef LF_QCD_GAUGE_GAUGE_MEASURE_H
#define LF_QCD_GAUGE_GAUGE_MEASURE_H

#include "qcd/gauge/fixing.h"

/* Sets up the slices of a gauge condition, with zeroed arrays from the caller's frame. */
lf_status lf_gauge_slices_borrow(const lf_lattice *lattice, lf_gauge_condition condition,
                                 lf_gauge_slices *slices);

/* Turns a kernel's sums of Re Tr K and |Delta|^2, on these parities, into the functional and theta. */
void lf_gauge_slices_normalise(const lf_gauge_slices *slices, int nc, lf_parity parity);

/* Measures the functional and theta of each slice of the links. Collective. */
lf_status lf_gauge_slices_measure(const lf_gauge_slices *slices, const lf_field *links);

/* The means over the slices, and the largest theta, which is NaN if any is. */
lf_gauge_quality lf_gauge_slices_total(const lf_gauge_slices *slices);

#endif
