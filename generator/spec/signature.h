/* Checks of a signature that a user wrote. docs/kernels.md describes signatures. */
#ifndef LF_GENERATOR_SPEC_SIGNATURE_H
#define LF_GENERATOR_SPEC_SIGNATURE_H

#include "generator/spec/descriptor.h"

enum { LF_MAX_REACH = 16, LF_MAX_MEMBERS = 8 };

/* Checks all that holds for every variant, and gives a copy in the standard spelling, to be released. */
lf_status lf_signature_respell(json_t *given, json_t **signature, lf_error *error);

/* Whether that value of a field's "nc" or "ns" leaves the number to the spec. */
bool lf_signature_says_any(const json_t *value);

/* Refuses the value of `key` unless it can be a name in source, in files and in options. */
lf_status lf_identifier_check(const char *key, const json_t *value, lf_error *error);

#endif
