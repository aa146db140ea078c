/* The options of quarks, and the actions that each applies to. Every job with quarks builds its table from
 * these, each of which ends with a row of zeros. */
#ifndef LF_QCD_DIRAC_QUARK_OPTIONS_H
#define LF_QCD_DIRAC_QUARK_OPTIONS_H

#include <float.h>
#include <latforge/options.h>

/* The range of a row that takes any positive real number. */
#define LF_POSITIVE .least = DBL_TRUE_MIN, .expected = "a positive number"

/* The values of the option "source". */
#define LF_SOURCE_FORMS                                                                                      \
    "point:X,Y,Z,T, wall:T, corner-wall:T, momentum:NX,NY,NZ,T, z2:T,SEED, z4:T,SEED, file:FROM or "         \
    "sequential:T,GAMMA,NX,NY,NZ:FROM"

/* In the order of lf_fermion. */
#define LF_FERMION_NAMES                                                                                     \
    "hisq", "asqtad", "naive", "wilson", "clover", "twisted-mass", "twisted-clover", "mobius"

enum { LF_LAST_FERMION = LF_FERMION_MOBIUS };

enum {
    LF_STAGGERED_ACTIONS = 1 << LF_FERMION_HISQ | 1 << LF_FERMION_ASQTAD | 1 << LF_FERMION_NAIVE,
    LF_MOBIUS_ACTIONS = 1 << LF_FERMION_MOBIUS
};

/* The rows of lf_action_options from here on are all but the action and the mass. */
enum { LF_FIRST_OPERATOR_OPTION = 2 };

extern const lf_option lf_action_options[], lf_source_options[], lf_solver_options[], lf_multigrid_options[];

/* lf_fermion_objection() for a row. */
const char *lf_option_objection(const lf_option *option, lf_fermion action, const double *value);

#endif
