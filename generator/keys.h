/* Reading single keys of a spec. An absent key leaves the value as it is; a bad one is LF_ERR_SPEC. */
#ifndef LF_GENERATOR_KEYS_H
#define LF_GENERATOR_KEYS_H

#include "generator/storage.h"

#include <jansson.h>

/* `allowed` is an object with the allowed keys. `what` is such as "key" or "option". */
lf_status lf_keys_check(json_t *object, json_t *allowed, const char *what, lf_error *error);

/* The same, for a NULL-terminated list. */
lf_status lf_keys_check_list(json_t *object, const char *const *allowed, lf_error *error);

/* Says that `key` has `value`, and what is `allowed` instead. */
lf_status lf_key_refuse(const char *key, const json_t *value, const char *allowed, lf_error *error);

lf_status lf_key_object(json_t *object, const char *key, json_t **value, lf_error *error);
lf_status lf_key_boolean(json_t *object, const char *key, bool *value, lf_error *error);
lf_status lf_key_count(json_t *object, const char *key, int *value, lf_error *error);
lf_status lf_key_term(json_t *object, const char *key, const lf_vocabulary *terms, int *value,
                      lf_error *error);
lf_status lf_key_dims(json_t *object, int dims[4], lf_error *error);

/* Letters such as "zt", as bits. */
lf_status lf_key_axes(json_t *object, const char *key, int *axes, lf_error *error);

/* The keys of lf_format_keys, "reconstruct" and "anisotropy". */
lf_status lf_key_storage(json_t *object, lf_field_params *field, lf_error *error);

#endif
