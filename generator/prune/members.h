/* Pruning the members of a type whose objects never leave the thread that makes them. */
#ifndef LF_GENERATOR_PRUNE_MEMBERS_H
#define LF_GENERATOR_PRUNE_MEMBERS_H

#include "generator/prune/source.h"

/* Cuts the members that nothing reads, and the statements that set them. `brace` opens the struct or union.
 */
void lf_prune_members(lf_source *s, int brace);

#endif
