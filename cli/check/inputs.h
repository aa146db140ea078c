/* Seeded inputs that a trial's kernel and formats can take. */
#ifndef CLI_CHECK_INPUTS_H
#define CLI_CHECK_INPUTS_H

#include "cli/check/trial.h"

/* The size of that field's links. */
double inputs_scale(const trial *t, const lf_parameter *p);
/* Sets `before` at every site. */
void inputs_fill(const trial *t, const host_argument *a, uint64_t seed);
cplx inputs_draw_scalar(const trial *t, const lf_parameter *p, uint64_t *state);
/* An element of an array of integers, from the part of its range that is nearest to 0. */
int64_t inputs_draw_integer(const lf_parameter *p, uint64_t *state);

#endif
