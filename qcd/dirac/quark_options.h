/* The options of quarks, and the actions that each applies to. Every job with quarks builds its table from
 * these, each of which ends with a row of zeros. */
#ifndef LF_QCD_DIRAC_QUARK_OPTIONS_H
#define LF_QCD_DIRAC_QUARK_OPTIONS_H

#include <float.h>
#include <latforge/options.h>

/* The range of a row that takes any positive real number. */
#define LF_POSITIVE .least = DBL_TRUE_MIN, .expected = "a positive number"

extern const lf_option lf_action_options[], lf_source_options[], lf_solver_options[];

/* lf_fermion_objection() for a row. */
const char *lf_option_objection(const lf_option *option, lf_fermion action, const double *value);

#endif
