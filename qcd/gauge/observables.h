/* What the flow and the jobs share with lf_links_observe(). */
#ifndef LF_QCD_GAUGE_OBSERVABLES_H
#define LF_QCD_GAUGE_OBSERVABLES_H

#include "runtime/field/field.h"

#include <latforge/links.h>

/* Gives `links` themselves if they are whole and in double precision, and otherwise a borrowed copy that is.
 * Collective. */
lf_status lf_links_in_double(const lf_field *links, const lf_field **whole);

/* Sets the plaquettes, the energies and the charge, in one pass over links in double precision that are whole
 * or have two rows. Collective. */
lf_status lf_links_energy(const lf_field *links, lf_observables *observables);

#endif
