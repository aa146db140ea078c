/* The right answer of a trial, from the plain reference or from a user's kernel in its plainest form. */
#ifndef CLI_CHECK_ANSWER_H
#define CLI_CHECK_ANSWER_H

#include "cli/check/trial.h"

/* Works out the answer afresh, after the inputs on the host or the parity have changed. */
bool trial_expect(trial *t);

#endif
