/* A user's kernel is compared with the reference kernel that its spec names, or else with itself, in the
 * plainest form: on one CPU process, undivided, a site at a time, with whole native fields in double. Without
 * a reference that tests storage, backends and ghosts, but not the formula. */
#ifndef CLI_CHECK_BASELINE_H
#define CLI_CHECK_BASELINE_H

#include "cli/check/trial.h"

/* Nothing is known of how such a kernel magnifies rounding. */
#define BASELINE_SENSITIVITY 10.0

/* Fills in the trial's expected outputs and results. Fails if the kernel leaves one of them unwritten. */
bool baseline_run(trial *t);

#endif
