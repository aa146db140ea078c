/* The checks that the calls on links and their momenta share. */
#ifndef LF_QCD_HMC_MOMENTA_H
#define LF_QCD_HMC_MOMENTA_H

#include "runtime/field/field.h"

#include <latforge/hmc.h>

/* Refuses fields that are not links and their momenta, naming the calling function. Local. */
lf_status lf_momenta_expect(const lf_field *momenta, const lf_field *links, const char *caller);

/* LF_ERR_NUMERIC unless the links are in SU(Nc), but for the rounding of any file. Collective. */
lf_status lf_links_expect_special(const lf_field *links, const char *caller);

/* Native momenta for `links`, in double precision and with any contents, until the frame is left. Local. */
lf_status lf_borrow_momenta(const lf_field *links, lf_field **momenta);

#endif
