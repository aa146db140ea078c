/* The fat and long links of the improved staggered actions, without phases. */
#ifndef LF_QCD_GAUGE_SMEAR_H
#define LF_QCD_GAUGE_SMEAR_H

#include "runtime/field/field.h"

/* All three fields are different, and hold whole links in double precision. */
lf_status lf_smear_asqtad(lf_field *fat, lf_field *lng, const lf_field *u, double u0);
lf_status lf_smear_hisq(lf_field *fat, lf_field *lng, const lf_field *u, double naik_epsilon);

#endif
