/* The kernel that applies a term within a site. */
#ifndef LF_QCD_DIRAC_SITE_TERM_H
#define LF_QCD_DIRAC_SITE_TERM_H

#include "runtime/algebra/launch.h"
#include "runtime/kernel/kernel.h"

#include <latforge/clover.h>

/* `down` is NULL unless the quark is a doublet. */
typedef struct {
    const lf_field *up, *down;
} lf_flavours;

/* out = B in, or its inverse or adjoint. Unlike lf_site_term_apply(), it does not check `term`.
 * Collective. */
lf_status lf_site_term_launch(const lf_site_term *term, lf_flavours out, lf_flavours in,
                              lf_launch_site where);

/* The same for sets whose vectors span two flavours. Any other fields are refused. */
lf_status lf_site_term_launch_doublet(const lf_site_term *term, const lf_field *out, const lf_field *in,
                                      lf_launch_site where);

/* Refuses a twist and a split with which B is singular, if it has no clover term. */
lf_status lf_site_term_check_inverse(lf_context *context, double twist, double split);

/* The clover term, if a kernel reads it to apply `term`, and otherwise NULL. */
const lf_field *lf_site_term_clover(const lf_site_term *term, bool is_twisted);

/* The inverse of the clover term, if a kernel reads it to apply `term`, and otherwise NULL. */
const lf_field *lf_site_term_inverse(const lf_site_term *term);

#endif
