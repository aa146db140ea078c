/* The fat and long links of the improved staggered actions, without phases. */
#ifndef LF_QCD_GAUGE_SMEAR_H
#define LF_QCD_GAUGE_SMEAR_H

#include "runtime/field/field.h"

/* Builds asqtad's fat and long links from `u`, with the tadpole factor `u0`. The three fields are different,
 * and hold whole links in double precision. Collective. */
lf_status lf_smear_asqtad(lf_field *fat, lf_field *lng, const lf_field *u, double u0);

/* Builds HISQ's links from `u`: fat7 smearing, a projection to U(Nc), and a second smearing with the Lepage
 * and Naik terms. The three fields are different, and hold whole links in double precision. Collective. */
lf_status lf_smear_hisq(lf_field *fat, lf_field *lng, const lf_field *u, double naik_epsilon);

/* The first half of lf_smear_hisq(): `v` is the fat7 smearing of `u`, and `w` its projection. Collective. */
lf_status lf_smear_hisq_first(lf_field *v, lf_field *w, const lf_field *u);

/* The second half of lf_smear_hisq(), from the projected links. Collective. */
lf_status lf_smear_hisq_second(lf_field *fat, lf_field *lng, const lf_field *w, double naik_epsilon);

#endif
