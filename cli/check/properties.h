/* The properties that a signature declares. Each relates the answers for several inputs. That is tested on
 * the answers in double, so as sharply for a variant in half precision, and the variant must give each of
 * them. */
#ifndef CLI_CHECK_PROPERTIES_H
#define CLI_CHECK_PROPERTIES_H

#include "cli/check/trial.h"

/* Whether all hold, and otherwise the verdict says which does not. The trial is left with other inputs. */
bool properties_hold(trial *t);

#endif
