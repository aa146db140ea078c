/* A kernel that takes arrays by address rather than fields. Its reference makes up the arrays, has the kernel
 * run on them, and compares what they then hold with its own answer. */
#ifndef CLI_CHECK_ARRAY_TRIAL_H
#define CLI_CHECK_ARRAY_TRIAL_H

#include "cli/check/trial.h"

typedef struct {
    lf_context *context;
    lf_kernel *kernel;
    verdict *verdict;
    uint64_t state; /* of its random numbers */
    lf_arg args[MAX_ARGUMENTS + 1];
    int count;
    struct {
        double *host;
        size_t doubles;
        lf_scalars *device;
    } arrays[MAX_ARGUMENTS]; /* by argument */
} array_trial;

/* `round` is 0 or 1, for two sets of sizes. */
typedef void array_reference(array_trial *t, int round);

/* NULL for a kernel that has none. */
array_reference *array_reference_find(const char *kernel);

/* Runs both rounds, and returns whether all is well. */
bool array_check(lf_context *context, const lf_variant *variant, verdict *v);

/* Adds an argument that is zeroed memory, which lasts as long as the trial. No bytes give NULL. */
void *array_add(array_trial *t, const char *name, size_t bytes);

void array_add_number(array_trial *t, lf_arg arg);

/* Runs the kernel on copies of the arrays, and brings those back. */
bool array_launch(array_trial *t);

/* For numbers of order one. */
void array_compare(array_trial *t, const char *name, cplx got, cplx expected);

#endif
