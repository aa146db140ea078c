/* Which pseudofermions stand for some HISQ quarks. */
#ifndef LF_QCD_HMC_HISQ_FIELDS_H
#define LF_QCD_HMC_HISQ_FIELDS_H

#include "runtime/core/context.h"

#include <latforge/sea.h>

typedef struct {
    lf_pseudofermion *items;
    int count;
} lf_pseudofermion_list;

/* Makes, reads or copies the fields that `params` asks for, and checks them. The list is from the workspace,
 * and no entry's count is zero. Collective. */
lf_status lf_borrow_pseudofermions(lf_context *context, const lf_hisq_sea_params *params,
                                   lf_pseudofermion_list *list);

#endif
