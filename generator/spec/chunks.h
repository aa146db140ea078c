/* How templates/pointwise.h shares out a site that is too large for one thread's registers. */
#ifndef LF_GENERATOR_SPEC_CHUNKS_H
#define LF_GENERATOR_SPEC_CHUNKS_H

#include "generator/spec/descriptor.h"

/* Sets the spins and the chunk, and adds the forms of a pointwise kernel whose site is cut into several. */
void lf_descriptor_cut_site(lf_descriptor *d, bool ignores_spin);

#endif
