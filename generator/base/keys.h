/* Reading single keys of a spec. An absent key leaves the value as it is; a bad one is LF_ERR_SPEC. */
#ifndef LF_GENERATOR_BASE_KEYS_H
#define LF_GENERATOR_BASE_KEYS_H

#include "generator/base/json.h"
#include "generator/base/names.h"

/* The keys of a spec, with or without those of an expression, and of each of its "fields". */
lf_names lf_spec_keys(bool has_expression);
lf_names lf_storage_keys(void);

extern const lf_vocabulary lf_scalar_types;

/* The values of "divided", in the order of their bits. */
lf_names lf_axes_names(void);

/* A copy whose keys are spelt as in `allowed`. `what` is such as "key" or "option". */
lf_status lf_keys_respell(json_t *object, const lf_names *allowed, const char *what, json_t **copy,
                          lf_error *error);

/* Replaces the object under `key` by such a copy, and lends it. `object` must be a copy itself, or NULL. */
lf_status lf_key_object(json_t *object, const char *key, const lf_names *allowed, const char *what,
                        json_t **value, lf_error *error);

/* Says that `key` has `value`, and what is `allowed` instead. */
lf_status lf_key_refuse(const char *key, const json_t *value, const char *allowed, lf_error *error);

/* Gives the place in `names`. If that is negative to begin with, the key is required. */
lf_status lf_key_name(json_t *object, const char *key, const lf_names *names, int *index, lf_error *error);
lf_status lf_key_term(json_t *object, const char *key, const lf_vocabulary *terms, int *value,
                      lf_error *error);
lf_status lf_key_boolean(json_t *object, const char *key, bool *value, lf_error *error);
lf_status lf_key_count(json_t *object, const char *key, int *value, lf_error *error);
lf_status lf_key_dims(json_t *object, int dims[4], lf_error *error);

/* Letters such as "zt", as bits. */
lf_status lf_key_axes(json_t *object, const char *key, int *axes, lf_error *error);

/* The keys of lf_storage_keys(). */
lf_status lf_key_storage(json_t *object, lf_field_params *field, lf_error *error);

#endif
