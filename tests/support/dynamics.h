/* What the tests of molecular dynamics share. A case `c` is one of reference/hmc.json. */
#ifndef TESTS_DYNAMICS_H
#define TESTS_DYNAMICS_H

#include "tests/support/support.h"

/* Zero momenta for those links. */
lf_field *momenta_for(const lf_field *links);

/* The case's links, reunitarised. */
lf_field *links_of_case(const json_t *c);

/* The case's gauge action, as a term. */
lf_action_term gauge_term_of_case(const json_t *c);

/* The test field X of the reference cases, for any Nc on one rank. */
lf_field *test_direction(const lf_field *links);

/* Their pseudofermion number k, on the even sites. */
lf_field *test_pseudofermion(const lf_field *links, int k);

double value_of(const lf_action_term *term, const lf_field *links);
lf_field *force_of(const lf_action_term *term, const lf_field *links);

/* Compares the term with the case's `action`, `force_norm2`, `derivative` and `probes`. */
void expect_force_of_case(const json_t *c, const lf_action_term *term, const lf_field *links);

/* Compares the force with a four-point difference of the action, along a direction that is half random and
 * half the force itself. The difference is good to about 1e-10, if the action is good to 1e-14. */
void expect_force_is_derivative(const lf_action_term *term, const lf_field *links, double tolerance);

#endif
