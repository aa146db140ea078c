/* "packs" and "projected" allow shortcuts that give wrong numbers unless the header keeps to their rules. A
 * user's kernel gets a shortcut only where its text shows that it does, and otherwise runs without it. */
#ifndef LF_GENERATOR_SPEC_PROMISES_H
#define LF_GENERATOR_SPEC_PROMISES_H

#include "generator/spec/descriptor.h"

/* Withdraws the shortcuts that the header of a user's kernel is not seen to allow. */
void lf_descriptor_confirm_promises(lf_descriptor *d);

#endif
