/* The kernel that applies a term within a site. */
#ifndef LF_QCD_SITE_TERM_H
#define LF_QCD_SITE_TERM_H

#include "runtime/core/kernel.h"

#include <latforge/clover.h>

/* Adds the term's own arguments to `list`, which has the spinors. The term is known to be sound. */
lf_status lf_site_term_kernel(const lf_site_term *term, bool is_doublet, lf_arg_list *list,
                              lf_kernel **kernel);

/* Adds those of the clover fields that the term reads. */
void lf_site_term_add_fields(const lf_site_term *term, bool is_twisted, lf_arg_list *list);

#endif
