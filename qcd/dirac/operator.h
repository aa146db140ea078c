/* What the quark operators of all actions share. */
#ifndef LF_QCD_DIRAC_OPERATOR_H
#define LF_QCD_DIRAC_OPERATOR_H

#include "runtime/field/field.h"

/* Makes a copy of links or a clover term in an inner precision. Links are compressed to `reconstruct` reals
 * if they are unitary enough for that, but on a CPU only in fixed point. If `exact` has that format already,
 * *copy is `exact` itself. Any other *copy is the caller's to destroy, even after a failure. Collective. */
lf_status lf_links_sloppy(lf_field *exact, lf_precision precision, int reconstruct, lf_field **copy);

/* Refuses what is not links of the lattice and the Nc of `model`. `role` names them in the message. */
lf_status lf_operator_check_links(const lf_field *model, const lf_field *links, const char *role);

/* Refuses links that, once their declared phases are removed, still have a clearly negative plaquette. */
lf_status lf_operator_check_phases(const lf_field *links);

/* Refuses to change an operator that has `solves` in progress, as a callback could try to. */
lf_status lf_operator_check_idle(lf_context *context, int solves);

#endif
