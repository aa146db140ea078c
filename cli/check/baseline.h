/* A user's kernel has no plain reference. Its own plainest form stands in: on one CPU process, undivided,
 * a site at a time, with whole native fields in double. That tests storage, backends and ghosts, but not the
 * formula. */
#ifndef CLI_CHECK_BASELINE_H
#define CLI_CHECK_BASELINE_H

#include "cli/check/trial.h"

/* Nothing is known of how such a kernel magnifies rounding. */
#define BASELINE_SENSITIVITY 10.0

/* Fills in the trial's expected outputs and results. Fails if the kernel leaves one of them unwritten. */
bool baseline_run(trial *t);

#endif
