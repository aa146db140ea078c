/* The spec of the kernel that a user's variant is compared with. */
#ifndef CLI_CHECK_BASELINE_SPEC_H
#define CLI_CHECK_BASELINE_SPEC_H

#include <jansson.h>
#include <stdbool.h>

/* From a variant's canonical spec: the plainest form of its reference if it names one, and otherwise its own.
 * NULL without memory. */
json_t *baseline_spec(const char *canonical, bool *is_reference);

#endif
