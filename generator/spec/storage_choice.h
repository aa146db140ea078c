/* The storage of a variant's fields, from what the spec asks for and the signature allows. */
#ifndef LF_GENERATOR_SPEC_STORAGE_CHOICE_H
#define LF_GENERATOR_SPEC_STORAGE_CHOICE_H

#include "generator/spec/descriptor.h"

typedef struct {
    const lf_descriptor *d;
    json_t *choice; /* a copy, with its keys respelt */
    const json_t *signature;
    lf_field_params common; /* what the spec's own keys ask of all fields */
    bool has_formats;       /* as in lf_scope */
    lf_error *error;
} lf_storage_chooser;

/* For a slot that has its kind already. `entry` is the signature's, or NULL for an expression's field. */
lf_status lf_storage_choose(const lf_storage_chooser *chooser, const json_t *entry, lf_slot *slot);

/* Checks the Nc and Ns of a field that the options leave out, for which the template still gets a type. */
lf_status lf_storage_check_shape(const lf_storage_chooser *c, const lf_slot *slot);
/* Checks what concerns several fields, once all have their storage. */
lf_status lf_storage_check_choices(const lf_storage_chooser *chooser, bool changes_basis);

#endif
