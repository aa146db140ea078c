#include "generator/spec/properties.h"

#include "generator/base/keys.h"

#include <string.h>

/* The representation of a field with another Nc is not known, so it counts as neutral. */
static lf_transformation usual_transformation(const lf_descriptor *d, const lf_slot *slot)
{
    const lf_field_params *f = &slot->parameter.field;
    if (slot->is_adjoint)
        return LF_AS_ADJOINT;
    if (lf_is_number(f->kind) || f->nc != d->variant.nc)
        return LF_AS_NEUTRAL;
    if (f->kind == LF_SPINOR)
        return slot->parameter.is_propagator ? LF_AS_PROPAGATOR : LF_AS_VECTORS;
    return f->kind == LF_LINKS ? LF_AS_LINKS : LF_AS_ADJOINT;
}

lf_status lf_slot_read_transformation(const lf_descriptor *d, json_t *entry, lf_slot *slot, lf_error *error)
{
    const lf_names names = lf_names_from(LF_TRANSFORMATION_WORDS);
    const lf_transformation usual = usual_transformation(d, slot);
    const lf_field_kind kind = slot->parameter.field.kind;
    int given = (int)usual;
    LF_TRY(lf_key_name(entry, "transforms", &names, &given, error));
    slot->parameter.transforms = (lf_transformation)given;
    const bool is_other_way =
        usual == LF_AS_LINKS ? given != LF_AS_PROPAGATOR
                             : given == LF_AS_VECTORS && (usual == LF_AS_PROPAGATOR ||
                                                          (usual == LF_AS_ADJOINT && kind == LF_MATRICES));
    if (given == (int)usual || given == LF_AS_NEUTRAL || is_other_way)
        return LF_OK;
    return LF_BAD_KEY(error, "transforms", "the signature of %s, argument %s: %s cannot transform as \"%s\"",
                      d->variant.kernel, slot->group, lf_storage_describe(&slot->parameter.field).text,
                      names.items[given]);
}

typedef bool slot_test(const lf_slot *slot);

static bool is_read(const lf_slot *slot)
{
    return slot->parameter.kind == LF_ARG_FIELD && slot->parameter.reads;
}

static bool is_read_spinor(const lf_slot *slot)
{
    return is_read(slot) && slot->parameter.field.kind == LF_SPINOR && !slot->is_adjoint;
}

static bool is_written(const lf_slot *slot)
{
    return slot->parameter.writes;
}

static bool is_output(const lf_slot *slot)
{
    return is_written(slot) || lf_is_result(slot->parameter.kind);
}

static uint64_t slots_that(const lf_descriptor *d, slot_test *test)
{
    uint64_t set = 0;
    for (int i = 0; i < d->variant.parameter_count; i++)
        set |= (uint64_t)test(&d->slots[i]) << i;
    return set;
}

/* An argument with "each" has a slot for each member. */
static uint64_t slots_named(const lf_descriptor *d, const char *group)
{
    uint64_t set = 0;
    for (int i = 0; i < d->variant.parameter_count; i++)
        set |= (uint64_t)(strcmp(d->slots[i].group, group) == 0) << i;
    return set;
}

static const lf_slot *first_of(const lf_descriptor *d, uint64_t set)
{
    return &d->slots[__builtin_ctzll(set)];
}

static bool is_absent(const lf_descriptor *d, const char *group)
{
    for (int i = 0; i < d->absent_count; i++)
        if (strcmp(d->absent[i].group, group) == 0)
            return true;
    return false;
}

/* Replaces `set` by the slots that the key names, if it is there. Those that the options leave out are passed
 * over. */
static lf_status read_names(const lf_descriptor *d, const json_t *entry, const char *key, uint64_t allowed,
                            uint64_t *set, lf_error *error)
{
    const json_t *given = json_object_get(entry, key);
    *set = given ? 0 : *set;
    for (size_t i = 0; i < json_array_size(given) + json_is_string(given); i++) {
        const char *name = json_string_value(json_is_string(given) ? given : json_array_get(given, i));
        const uint64_t named = slots_named(d, name);
        if (named ? (named & ~allowed) != 0 : !is_absent(d, name))
            return LF_BAD_KEY(error, key, "\"%s\" is \"%s\", which is no %s", key, name,
                              *key == 'f' ? "field that it reads" : "output");
        *set |= named;
    }
    return LF_OK;
}

static bool are_alike(const lf_slot *a, const lf_slot *b)
{
    const lf_field_params *f = &a->parameter.field, *g = &b->parameter.field;
    return f->kind == g->kind && f->nc == g->nc && f->ns == g->ns && a->is_each == b->is_each &&
           a->parameter.is_propagator == b->parameter.is_propagator;
}

/* An operator takes one field to one like it: unless they are named, the first such input to the first
 * output. */
static lf_status read_operator(const lf_descriptor *d, const json_t *entry, lf_property *property,
                               lf_error *error)
{
    const uint64_t written = slots_that(d, is_written), read = slots_that(d, is_read);
    property->to = written ? slots_named(d, first_of(d, written)->group) : 0;
    LF_TRY(read_names(d, entry, "to", slots_that(d, is_output), &property->to, error));
    const lf_slot *out = property->to & written ? first_of(d, property->to) : NULL;
    for (int i = 0; out && !property->from && i < d->variant.parameter_count; i++)
        if ((read & ~written) >> i & 1 && are_alike(&d->slots[i], out))
            property->from = slots_named(d, d->slots[i].group);
    property->from = property->from ? property->from : property->to & read;
    LF_TRY(read_names(d, entry, "from", read, &property->from, error));
    const lf_slot *in = property->from ? first_of(d, property->from) : NULL;
    if (!out || !in || !are_alike(in, out) || property->to != slots_named(d, out->group) ||
        property->from != slots_named(d, in->group) || lf_parameter_needs_one_parity(&out->parameter))
        return LF_BAD_KEY(error, "properties",
                          "it needs one field \"from\" and one \"to\" of the same kind and shape, and the "
                          "second is not updated from neighbours");
    return LF_OK;
}

static lf_status read_arguments(const lf_descriptor *d, const json_t *entry, lf_property *property,
                                lf_error *error)
{
    if (property->kind == LF_HERMITIAN || property->kind == LF_ANTI_HERMITIAN)
        return read_operator(d, entry, property, error);
    const uint64_t outputs = slots_that(d, is_output), written = slots_that(d, is_written);
    const bool is_linear = property->kind == LF_LINEAR;
    property->to = is_linear && written ? written : outputs;
    property->from = is_linear ? slots_that(d, is_read_spinor) : 0;
    if (!is_linear && d->variant.nc > LF_MAX_LINK_NC)
        return LF_BAD_KEY(error, "nc", "it is tested only up to nc 64; give it \"when\": \"nc <= 64\"");
    if (!is_linear && json_object_get(entry, "from"))
        return LF_BAD_KEY(error, "from", "it takes no \"from\", as all fields transform");
    LF_TRY(read_names(d, entry, "to", outputs, &property->to, error));
    LF_TRY(read_names(d, entry, "from", slots_that(d, is_read), &property->from, error));
    if (!property->to || (is_linear && !property->from))
        return LF_BAD_KEY(error, "properties", "it needs %s",
                          property->to ? "a spinor that is read, or else \"from\"" : "an output");
    return LF_OK;
}

lf_status lf_descriptor_add_property(lf_descriptor *d, json_t *entry, lf_error *error)
{
    static const char *const in_words[] = {"gauge covariant", "gauge invariant", "linear", "Hermitian",
                                           "anti-Hermitian"};
    const lf_names names = lf_names_from(LF_PROPERTY_WORDS);
    int kind = -1;
    LF_TRY(lf_key_name(entry, "is", &names, &kind, error));
    lf_property *property = &d->properties[d->property_count++];
    property->kind = (lf_property_kind)kind;
    snprintf(property->name, sizeof property->name, "%s", in_words[kind]);
    if (read_arguments(d, entry, property, error))
        return LF_FAIL(error, LF_ERR_SPEC, "the signature of %s, property \"%s\": %s", d->variant.kernel,
                       property->name, error->message);
    return LF_OK;
}
