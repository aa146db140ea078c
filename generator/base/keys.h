/* Reading single keys of a spec. An absent key leaves the value as it is; a bad one is LF_ERR_SPEC. */
#ifndef LF_GENERATOR_BASE_KEYS_H
#define LF_GENERATOR_BASE_KEYS_H

#include "generator/base/json.h"
#include "generator/base/names.h"

/* The keys that a spec may have. Those of an expression are among them only if it `has_expression`. */
lf_names lf_spec_keys(bool has_expression);

/* The keys that choose a storage format, in each entry of a spec's "fields". */
lf_names lf_storage_keys(void);

extern const lf_vocabulary lf_scalar_types;

/* The values of "divided", in the order of their bits. */
lf_names lf_axes_names(void);

/* Makes a shallow copy of `object` whose keys are spelt as in `allowed`, and refuses any that is unknown or
 * repeated. `what` is the word for a key in messages, such as "key" or "option". The caller releases the
 * copy. */
lf_status lf_keys_respell(json_t *object, const lf_names *allowed, const char *what, json_t **copy,
                          lf_error *error);

/* Replaces the object under `key` by the copy that lf_keys_respell() makes. *value is a borrowed reference to
 * it, or NULL if the key is absent. `object` is changed, so it must be a copy itself, or NULL. */
lf_status lf_key_object(json_t *object, const char *key, const lf_names *allowed, const char *what,
                        json_t **value, lf_error *error);

/* Returns LF_ERR_SPEC, with a message that `key` has `value` and what is `allowed` instead. A NULL value is
 * reported as missing. */
lf_status lf_key_refuse(const char *key, const json_t *value, const char *allowed, lf_error *error);

/* Reads one of `names`, and gives its index. If *index is negative on entry, the key is required. */
lf_status lf_key_name(json_t *object, const char *key, const lf_names *names, int *index, lf_error *error);

/* Reads the name of a value of an enumeration, and gives that value. */
lf_status lf_key_term(json_t *object, const char *key, const lf_vocabulary *terms, int *value,
                      lf_error *error);

/* Reads true or false, with or without quotes. */
lf_status lf_key_boolean(json_t *object, const char *key, bool *value, lf_error *error);

/* Reads a positive integer, with or without quotes. */
lf_status lf_key_count(json_t *object, const char *key, int *value, lf_error *error);

/* Reads "dims": four even extents, of a lattice that one rank can hold. */
lf_status lf_key_dims(json_t *object, int dims[4], lf_error *error);

/* Reads letters such as "zt", and gives bit mu for each axis mu among them. */
lf_status lf_key_axes(json_t *object, const char *key, int *axes, lf_error *error);

/* Reads the keys of lf_storage_keys(), but for nc and ns, into `field`. It does not check that they go
 * together. */
lf_status lf_key_storage(json_t *object, lf_field_params *field, lf_error *error);

#endif
