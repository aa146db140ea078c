/* How a reference gets at its kernel's arguments. */
#ifndef CLI_CHECK_CALL_H
#define CLI_CHECK_CALL_H

#include "cli/check/reference.h"

/* Of the first member, which the others follow. -1 if this variant has no such argument. */
int position(const host_call *call, const char *name);
const cplx *input(const host_call *call, const char *name, int64_t site);
cplx *output(const host_call *call, const char *name, int64_t site);
double scalar(const host_call *call, const char *name);
void contribute(const host_call *call, cplx *terms, const char *name, double value);

int64_t elements(const host_call *call);
/* 4 for links, and 1 for matrices. */
int directions(const host_call *call, const char *name);
const cplx *link_in(const host_call *call, const char *name, int64_t site, int mu);
cplx *link_out(const host_call *call, const char *name, int64_t site, int mu);

/* Multiplies `product` by the link of one step from *site, and moves there. */
void walk(const host_call *call, const char *name, cplx *product, int64_t *site, int mu, int sign);

/* Gives a matrix of SU(n) the size that the field's format forces on it. */
void fit_to_field(const host_call *call, const char *name, cplx *u);

/* The sign that a staggered hop gains from its direction, its phase and the time boundary. */
double hop_sign(const host_call *call, int64_t site, int mu, int hop);

double real_dot_at(int count, const cplx *x, const cplx *y);

/* Two numbers in [0, 1) from one Philox counter, keyed by the call's seed. */
void draw_pair(const host_call *call, int64_t site, uint64_t counter, double pair[2]);

#endif
