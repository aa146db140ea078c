/* Running the kernel of a trial, and comparing what it gives with the right answer. */
#ifndef CLI_CHECK_JUDGE_H
#define CLI_CHECK_JUDGE_H

#include "cli/check/trial.h"

/* Launches from fresh outputs, and compares with the reference. */
bool trial_judge(trial *t);

/* Replaces `value` by the largest of all ranks'. */
bool trial_largest(trial *t, double *value);

#endif
