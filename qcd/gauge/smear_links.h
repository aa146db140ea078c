/* What jobs need to know of lf_links_smear(). */
#ifndef LF_QCD_GAUGE_SMEAR_LINKS_H
#define LF_QCD_GAUGE_SMEAR_LINKS_H

#include <latforge/flow.h>

/* How many of lf_smear_params' `alpha` that smearing takes. */
int lf_smear_alphas(lf_smear_method method, bool is_spatial);

#endif
