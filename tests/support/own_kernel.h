/* Users' kernels for tests. JSON is written with ' for ". */
#ifndef TESTS_SUPPORT_OWN_KERNEL_H
#define TESTS_SUPPORT_OWN_KERNEL_H

#include "tests/support/specs.h"

#define BODY "LF_INLINE void lf_body(const lf_args *a, lf_thread *t)\n"
#define OUT "{'name': 'out', 'kind': 'spinor', 'access': 'write'}"
#define OUT_AND_IN "{'fields': [" OUT ", {'name': 'in', 'kind': 'spinor'}]}"

/* Writes the header and the spec of the kernel "mine", and gives the spec's path. Other keys of the spec may
 * follow the signature. */
const char *spec_of(const char *header, const char *signature);

/* Runs it on both parities. */
lf_status run_mine(lf_field *out, const lf_field *in);

#endif
