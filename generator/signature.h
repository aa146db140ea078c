/* Checks of a signature that a user wrote. docs/kernels.md describes signatures. */
#ifndef LF_GENERATOR_SIGNATURE_H
#define LF_GENERATOR_SIGNATURE_H

#include "generator/descriptor.h"

enum { LF_MAX_REACH = 16, LF_MAX_MEMBERS = 8 };

/* Checks all that holds for every variant, and gives a copy in the standard spelling, to be released. */
lf_status lf_signature_respell(json_t *given, json_t **signature, lf_error *error);

/* signature_limits.c. Checks what its formulae gave for one variant. */
lf_status lf_signature_check_variant(const lf_descriptor *d, lf_error *error);

/* Refuses the value of `key` unless it can be a name in source, in files and in options. */
lf_status lf_identifier_check(const char *key, const json_t *value, lf_error *error);

/* promises.c. Withdraws the shortcuts that the header of a user's kernel is not seen to allow. */
void lf_descriptor_confirm_promises(lf_descriptor *d);

#endif
