#include "generator/spec/resolve.h"

#include "generator/base/keys.h"
#include "generator/expression/formula.h"
#include "generator/spec/canonical.h"
#include "generator/spec/chunks.h"
#include "generator/spec/defaults.h"
#include "generator/spec/descriptor.h"
#include "generator/spec/expression_slots.h"
#include "generator/spec/promises.h"
#include "generator/spec/properties.h"
#include "generator/spec/signature.h"
#include "generator/spec/signature_limits.h"
#include "generator/spec/storage_choice.h"
#include "generator/spec/templates.h"
#include "templates/abi.h"

#include <limits.h>
#include <string.h>

typedef struct {
    lf_descriptor *d;
    lf_scope scope;
    json_t *choice; /* a copy, with its keys respelt */
    json_t *signature;
    lf_definition *defined; /* by this very spec, or NULL */
    lf_storage_chooser storage;
    lf_binding bindings[LF_MAX_OPTIONS + 4]; /* the options, nc, ns and members */
    bool broken;                             /* the signature itself is at fault */
    lf_error *error;
} resolver;

static const char *text_of(const json_t *object, const char *key, const char *fallback)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : fallback;
}

static int64_t evaluate(resolver *r, const json_t *formula, int64_t fallback)
{
    int64_t value =
        !formula ? fallback
                 : json_is_true(formula) + json_integer_value(formula) + (int64_t)json_real_value(formula);
    if (json_is_string(formula))
        r->broken |= !lf_formula_evaluate(json_string_value(formula), r->bindings, &value);
    return value;
}

static int64_t value_of(resolver *r, const json_t *object, const char *key, int64_t fallback)
{
    return evaluate(r, json_object_get(object, key), fallback);
}

/* One that is too large for an int stays too large for any limit. */
static int count_of(resolver *r, const json_t *object, const char *key, int fallback)
{
    const int64_t value = value_of(r, object, key, fallback);
    return value < -1 ? -1 : value > INT_MAX ? INT_MAX : (int)value;
}

static void copy_name(resolver *r, char name[LF_NAME_SIZE], const char *from)
{
    r->broken |= snprintf(name, LF_NAME_SIZE, "%s", from) >= LF_NAME_SIZE;
}

static lf_status load_signature(resolver *r)
{
    const lf_definition **own = &r->d->definition;
    if (json_object_get(r->choice, "reference") && !json_object_get(r->choice, "header"))
        return LF_BAD_KEY(r->error, "reference",
                          "\"reference\" belongs beside the \"header\" of the kernel that it checks");
    if (json_object_get(r->choice, "header") || json_object_get(r->choice, "signature"))
        LF_TRY(lf_definition_read(r->scope, r->choice, &r->defined, r->error));
    *own = r->defined || !r->scope.known
               ? r->defined
               : lf_definition_find(*r->scope.known, text_of(r->choice, "kernel", ""));
    r->d->variant.is_own = *own;
    if (*own)
        return lf_json_load((*own)->signature.data, (*own)->signature.length, &r->signature, NULL, r->error);
    const lf_names kernels = lf_kernel_names();
    int index = -1;
    LF_TRY(lf_key_name(r->choice, "kernel", &kernels, &index, r->error));
    return lf_signature_load(index, &r->signature, r->error);
}

static lf_status respell_choice(resolver *r, json_t *given, bool has_expression)
{
    const lf_names keys = lf_spec_keys(has_expression);
    json_t *copy;
    LF_TRY(lf_keys_respell(given, &keys, "key", &copy, r->error));
    json_decref(r->choice);
    r->choice = copy;
    const json_t *schema = json_object_get(copy, "$schema");
    return schema && !json_is_string(schema) ? lf_key_refuse("$schema", schema, "a path or URL", r->error)
                                             : LF_OK;
}

/* Formulae and sizes multiply these, so they are bounded before any field is looked at. */
static lf_status check_site_size(const lf_variant *v, lf_error *error)
{
    if (v->nc > LF_MAX_SPINOR_NC)
        return LF_BAD_KEY(error, "nc", "\"nc\" is %d; allowed: 1 to %d with links, 1 to %d without", v->nc,
                          LF_MAX_LINK_NC, LF_MAX_SPINOR_NC);
    if (v->ns == 3 || v->ns > 4)
        return LF_BAD_KEY(error, "ns", "\"ns\" is %d; allowed: 1, 2, 4", v->ns);
    return LF_OK;
}

static lf_status read_choices(resolver *r)
{
    lf_variant *v = &r->d->variant;
    copy_name(r, v->kernel, text_of(r->signature, "name", ""));
    v->nc = 3;
    v->members = 1;
    v->ns = count_of(r, r->signature, "ns", 1);
    int parity = LF_PARITY_DEFAULT;
    LF_TRY(lf_key_term(r->signature, "parity", &lf_parities, &parity, r->error));
    r->d->usual_parity = (lf_parity)parity;
    const lf_field_params usual = {.size = sizeof usual, .precision = LF_DOUBLE, .parity = LF_BOTH};
    r->storage = (lf_storage_chooser){r->d, r->choice, r->signature, usual, r->scope.has_formats, r->error};
    LF_TRY(lf_key_count(r->choice, "nc", &v->nc, r->error));
    LF_TRY(lf_key_count(r->choice, "ns", &v->ns, r->error));
    LF_TRY(check_site_size(v, r->error));
    LF_TRY(lf_key_count(r->choice, "members", &v->members, r->error));
    LF_TRY(lf_key_term(r->choice, "parity", &lf_parities, &parity, r->error));
    r->d->stated_parity = (lf_parity)parity;
    LF_TRY(lf_key_dims(r->choice, v->dims, r->error));
    LF_TRY(lf_key_axes(r->choice, "divided", &v->divided, r->error));
    return lf_key_storage(r->choice, &r->storage.common, r->error);
}

/* The first of nc, ns, members and the options that is both in the formula and in the spec, or "". */
static const char *key_in_formula(const resolver *r, const json_t *options, const char *formula)
{
    for (const lf_binding *b = r->bindings; b->name; b++)
        if (strstr(formula, b->name) &&
            (json_object_get(r->choice, b->name) || json_object_get(options, b->name)))
            return b->name;
    return "";
}

static lf_status read_options(resolver *r)
{
    lf_descriptor *d = r->d;
    json_t *given, *known = json_object_get(r->signature, "options"), *entry;
    const char *name;
    lf_names names = {0};
    json_object_foreach (known, name, entry)
        lf_names_add(&names, name);
    LF_TRY(lf_key_object(r->choice, "options", &names, "option", &given, r->error));
    r->broken |= json_object_size(known) > LF_MAX_OPTIONS;
    r->bindings[0] = (lf_binding){"nc", d->variant.nc};
    r->bindings[1] = (lf_binding){"ns", d->variant.ns};
    r->bindings[2] = (lf_binding){"members", d->variant.members};
    json_object_foreach (known, name, entry) {
        if (r->broken)
            break;
        const int i = d->option_count++;
        copy_name(r, d->options[i].name, name);
        LF_TRY(lf_key_boolean(given, name, &d->options[i].on, r->error));
        r->bindings[3 + i] = (lf_binding){name, d->options[i].on};
    }
    const int most = count_of(r, r->signature, "members", 1);
    if (d->variant.members > most)
        return LF_BAD_KEY(r->error, "members", "\"members\" is %d; allowed here: up to %d",
                          d->variant.members, most);
    size_t i;
    json_array_foreach (json_object_get(r->signature, "requires"), i, entry)
        if (!value_of(r, entry, "that", 1)) {
            lf_error_blame(r->error, key_in_formula(r, given, text_of(entry, "that", "")));
            lf_error_set(r->error, "%s", text_of(entry, "because", ""));
            lf_make_printable(r->error->message);
            return LF_ERR_SPEC;
        }
    return LF_OK;
}

/* The next slot, present or absent as the entry's "when" says. */
static lf_slot *add_slot(resolver *r, const json_t *entry, lf_arg_kind kind, bool *present)
{
    *present = value_of(r, entry, "when", 1);
    int *count = *present ? &r->d->variant.parameter_count : &r->d->absent_count;
    const int room = *present ? LF_MAX_PARAMETERS : LF_MAX_ABSENT;
    r->broken |= *count == room;
    *count += *count < room;
    lf_slot *slot = (*present ? r->d->slots : r->d->absent) + *count - 1;
    copy_name(r, slot->parameter.name, text_of(entry, "name", ""));
    copy_name(r, slot->group, slot->parameter.name);
    slot->parameter.kind = kind;
    slot->parameter.axes = (int)json_array_size(json_object_get(entry, "shape"));
    slot->is_each = value_of(r, entry, "each", 0);
    return slot;
}

/* Makes the latest slot, if it is for each member, into as many. */
static void number_members(resolver *r)
{
    lf_variant *v = &r->d->variant;
    lf_slot *first = &r->d->slots[v->parameter_count - 1];
    const int count = first->is_each && v->members > 1 ? v->members : 0;
    r->broken |= count > LF_MAX_PARAMETERS - v->parameter_count;
    for (int m = 0; m < count && !r->broken; m++) {
        first[m] = *first;
        first[m].member = m;
        char name[2 * LF_NAME_SIZE];
        snprintf(name, sizeof name, "%s%d", first->group, m);
        copy_name(r, first[m].parameter.name, name);
        v->parameter_count += m > 0;
    }
}

/* A field has the kernel's Nc and Ns unless its entry says otherwise. */
static void read_shape(resolver *r, const json_t *entry, lf_slot *slot)
{
    const lf_variant *v = &r->d->variant;
    const json_t *nc = json_object_get(entry, "nc"), *ns = json_object_get(entry, "ns");
    lf_field_params *field = &slot->parameter.field;
    const int usual_ns = field->kind == LF_SPINOR && !slot->is_adjoint ? v->ns : 1;
    slot->has_own_shape = nc || ns;
    slot->any_nc = lf_signature_says_any(nc);
    slot->any_ns = lf_signature_says_any(ns);
    field->nc = slot->any_nc ? v->nc : count_of(r, entry, "nc", lf_is_number(field->kind) ? 1 : v->nc);
    field->ns = slot->any_ns ? usual_ns : count_of(r, entry, "ns", usual_ns);
}

static lf_status add_field(resolver *r, json_t *entry)
{
    bool present;
    lf_slot *slot = add_slot(r, entry, LF_ARG_FIELD, &present);
    lf_parameter *p = &slot->parameter;
    const char *access = text_of(entry, "access", "read"),
               *sites = text_of(entry, "sites", json_object_get(entry, "reach") ? "all" : "same");
    const char *kind = text_of(entry, "kind", "");
    /* The other kinds of a signature are stored as spinors. */
    const int stored_kind = lf_vocabulary_find(&lf_kinds, kind);
    p->field.kind = stored_kind < 0 ? LF_SPINOR : (lf_field_kind)stored_kind;
    p->reads = strcmp(access, "write") != 0;
    p->writes = strcmp(access, "read") != 0;
    p->adds = strcmp(access, "add") == 0;
    p->sites = strcmp(sites, "all") == 0    ? LF_SITES_ALL
               : strcmp(sites, "same") == 0 ? LF_SITES_SAME
                                            : LF_SITES_OPPOSITE;
    p->reach = count_of(r, entry, "reach", 0);
    p->corners = value_of(r, entry, "corners", 0);
    slot->is_adjoint = strcmp(kind, "adjoint") == 0;
    slot->arriving = value_of(r, entry, "arriving", 0);
    slot->projected = slot->projector = count_of(r, entry, "projected", 0);
    slot->streamed = value_of(r, entry, "streamed", 0);
    p->tile = count_of(r, entry, "tile", 0);
    p->is_propagator = strcmp(kind, "propagator") == 0;
    p->has_fixed_count = p->is_propagator || json_object_get(entry, "count");
    p->is_set = p->tile || p->has_fixed_count || value_of(r, entry, "set", 0);
    r->d->has_fixed_sets |= p->has_fixed_count && present;
    slot->compressible = json_object_get(entry, "reconstruct");
    read_shape(r, entry, slot);
    LF_TRY(present ? lf_storage_choose(&r->storage, entry, slot) : lf_storage_check_shape(&r->storage, slot));
    if (p->has_fixed_count)
        p->field.count = p->is_propagator ? p->field.ns * p->field.nc : count_of(r, entry, "count", 1);
    if (present) {
        LF_TRY(lf_slot_read_transformation(r->d, entry, slot, r->error));
        number_members(r);
    }
    return LF_OK;
}

static lf_status add_signature_fields(resolver *r)
{
    json_t *entries = json_object_get(r->signature, "fields"), *entry, *given;
    size_t i;
    lf_names names = {0};
    json_array_foreach (entries, i, entry)
        if (value_of(r, entry, "when", 1))
            lf_names_add(&names, text_of(entry, "name", ""));
    LF_TRY(lf_key_object(r->choice, "fields", &names, "field", &given, r->error));
    json_array_foreach (entries, i, entry)
        LF_TRY(add_field(r, entry));
    return LF_OK;
}

static lf_status add_expression_fields(resolver *r)
{
    LF_TRY(lf_descriptor_from_expression(r->d, r->choice, r->error));
    /* Fields other than spinors have both parities. */
    if (lf_descriptor_is_by_direction(r->d)) {
        r->d->usual_parity = LF_BOTH;
        r->d->stated_parity = json_object_get(r->choice, "parity") ? r->d->stated_parity : LF_BOTH;
    }
    for (int i = 0; i < lf_descriptor_count(r->d, LF_ARG_FIELD); i++) {
        read_shape(r, NULL, &r->d->slots[i]);
        LF_TRY(lf_storage_choose(&r->storage, NULL, &r->d->slots[i]));
    }
    const lf_field_params *site = &r->d->slots->parameter.field;
    r->d->flops *= (lf_has_directions(site->kind) ? 4 : 1) * lf_record_reals(site) / 2.0;
    return LF_OK;
}

static void add_scalar(resolver *r, const json_t *entry)
{
    bool present;
    const json_t *range = json_object_get(entry, "range");
    const lf_arg_kind kind = value_of(r, entry, "complex", 0) ? LF_ARG_COMPLEX
                             : range                          ? LF_ARG_INTEGER
                                                              : LF_ARG_REAL;
    lf_slot *slot = add_slot(r, entry, kind, &present);
    slot->parameter.is_matrix = value_of(r, entry, "matrix", 0);
    range = range ? range : json_object_get(entry, "between");
    slot->parameter.low = evaluate(r, json_array_get(range, 0), 0);
    slot->parameter.top = evaluate(r, json_array_get(range, 1), 0);
    slot->parameter.per_slice = value_of(r, entry, "per_slice", 0);
    slot->is_address = value_of(r, entry, "address", 0);
    slot->is_per_rank = value_of(r, entry, "per_rank", 0);
    if (present)
        number_members(r);
}

static void add_result(resolver *r, const json_t *entry)
{
    bool present;
    const lf_arg_kind kind = value_of(r, entry, "complex", 0) ? LF_ARG_COMPLEX_RESULT : LF_ARG_RESULT;
    add_slot(r, entry, kind, &present)->parameter.is_maximum = value_of(r, entry, "maximum", 0);
    if (present)
        number_members(r);
}

/* An extent is the name of an integer scalar, or else a formula. */
static lf_status read_extent(resolver *r, const json_t *extent, lf_parameter *p, int axis)
{
    const lf_slot *sizer =
        json_is_string(extent) ? lf_descriptor_slot(r->d, json_string_value(extent)) : NULL;
    int64_t most = 0;
    if (sizer && sizer->parameter.kind == LF_ARG_INTEGER)
        most = sizer->parameter.low < 1 || sizer->parameter.axes || sizer->is_per_rank ? 0
                                                                                       : sizer->parameter.top;
    else if (!json_is_string(extent))
        most = evaluate(r, extent, 0);
    else if (!lf_formula_evaluate(json_string_value(extent), r->bindings, &most))
        most = 0;
    p->sized_by[axis] = sizer && sizer->parameter.kind == LF_ARG_INTEGER ? (int)(sizer - r->d->slots) : -1;
    p->shape[axis] = most > LF_MAX_ELEMENTS ? LF_MAX_ELEMENTS + 1 : (int)most;
    return most > 0
               ? LF_OK
               : LF_BAD_KEY(
                     r->error, "shape",
                     "the signature of %s, argument %s: an extent of its \"shape\" is a positive number or "
                     "formula, or the name of an integer scalar whose \"range\" starts at 1 or more",
                     r->d->variant.kernel, p->name);
}

/* For an entry of "scalars" or "results", once all integers have their slots. */
static lf_status read_extents(resolver *r, const json_t *entry)
{
    const lf_slot *found = lf_descriptor_slot(r->d, text_of(entry, "name", ""));
    if (!found || !value_of(r, entry, "when", 1))
        return LF_OK;
    lf_parameter *p = &r->d->slots[found - r->d->slots].parameter;
    for (int axis = 0; axis < p->axes; axis++)
        LF_TRY(read_extent(r, json_array_get(json_object_get(entry, "shape"), (size_t)axis), p, axis));
    return LF_OK;
}

static lf_status add_scalars_and_results(resolver *r)
{
    lf_descriptor *d = r->d;
    const json_t *lists[] = {json_object_get(r->signature, "scalars"),
                             json_object_get(r->signature, "results")},
                 *entry;
    size_t i;
    for (int list = 0; list < 2; list++)
        json_array_foreach (lists[list], i, entry)
            (list ? add_result : add_scalar)(r, entry);
    for (int list = 0; list < 2; list++)
        json_array_foreach (lists[list], i, entry)
            LF_TRY(read_extents(r, entry));
    for (lf_slot *slot = d->slots; slot < d->slots + d->variant.parameter_count; slot++) {
        const lf_parameter *p = &slot->parameter;
        slot->sum = d->sum_count;
        if (lf_is_result(p->kind) && p->axes)
            d->array_sums += lf_parameter_parts(p) * lf_parameter_most_elements(p);
        else if (lf_is_result(p->kind))
            d->sum_count += lf_parameter_parts(p);
    }
    d->variant.per_slice = value_of(r, r->signature, "per_slice", 0);
    return LF_OK;
}

/* The spec's counts are those that checks and benchmarks use. They are no part of the variant's source. */
static lf_status add_vector_axis(resolver *r)
{
    lf_descriptor *d = r->d;
    static const char *const keys[] = {"vectors", "columns"};
    int counts[] = {1, 1}, sides = 0;
    d->sides[0] = d->sides[1] = -1;
    for (int i = 0; i < d->variant.parameter_count && sides < 2; i++)
        if (d->slots[i].parameter.is_set && !d->slots[i].parameter.has_fixed_count)
            d->sides[sides++] = i;
    d->variant.takes_sets = value_of(r, r->signature, "sets", 0) && !lf_descriptor_is_by_direction(d);
    d->chunk_limit = count_of(r, r->signature, "chunk", 0);
    for (int side = 0; side < 2; side++) {
        const int most = side < sides + d->variant.takes_sets ? LF_MAX_VECTORS : 1;
        LF_TRY(lf_key_count(r->choice, keys[side], &counts[side], r->error));
        if (counts[side] > most)
            return LF_FAIL(r->error, LF_ERR_SPEC, "\"%s\" is %d; allowed here: up to %d", keys[side],
                           counts[side], most);
    }
    d->along_sets = d->variant.takes_sets && counts[0] > 1;
    for (int i = 0; i < d->variant.parameter_count; i++) {
        lf_parameter *p = &d->slots[i].parameter;
        if (!p->has_fixed_count && (p->is_set || lf_slot_is_along_axis(d, &d->slots[i])))
            p->field.count = counts[i == d->sides[1]];
    }
    return LF_OK;
}

static lf_status read_device_complex(resolver *r)
{
    lf_descriptor *d = r->d;
    bool has_complex = false;
    for (int i = 0; i < d->variant.parameter_count; i++)
        has_complex |= lf_slot_is_plain_complex(&d->slots[i]);
    LF_TRY(lf_key_boolean(r->choice, "device_complex", &d->device_complex, r->error));
    if (d->device_complex && !has_complex)
        return LF_FAIL(r->error, LF_ERR_SPEC, "\"device_complex\" is for a kernel with a complex scalar");
    return LF_OK;
}

/* Only 16-bit records leave the registers for it, and only native ones are laid out as their ghosts are. */
static bool suits_fetching(const lf_descriptor *d)
{
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        if (!p->writes && (p->field.order != LF_NATIVE || p->field.precision < LF_HALF))
            return false;
    }
    return true;
}

static void add_forms(resolver *r)
{
    lf_descriptor *d = r->d;
    d->pointwise = value_of(r, r->signature, "pointwise", 0);
    lf_descriptor_cut_site(d, value_of(r, r->signature, "ignores_spin", 0));
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(r->signature, "forms"), i, entry) {
        const lf_form form = {count_of(r, entry, "roles", 1), count_of(r, entry, "phases", 1),
                              count_of(r, entry, "lanes", LF_TILE), value_of(r, entry, "ahead", 0)};
        d->fetches |= form.ahead;
        if (value_of(r, entry, "when", 1) && (!form.ahead || suits_fetching(d)) &&
            d->variant.form_count < LF_MAX_FORMS)
            d->forms[d->variant.form_count++] = form;
    }
    if (!d->variant.form_count)
        d->forms[d->variant.form_count++] = (lf_form){1, 1, LF_TILE, false};
}

/* What moves or sums an element at a time does so for one site. A pack may also span two time slices. */
static bool suits_packs(const lf_descriptor *d, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    return !slot->has_own_shape && !lf_is_list_of_reals(p->field.kind) && !p->is_propagator &&
           !(lf_is_result(p->kind) && p->axes) && !(p->per_slice && !d->variant.per_slice);
}

static void read_traits(resolver *r)
{
    lf_descriptor *d = r->d;
    d->tune_launch_bounds = value_of(r, r->signature, "tune_launch_bounds", 0);
    d->live_reals = (int)value_of(r, r->signature, "live_reals", 0);
    d->any_extents = value_of(r, r->signature, "any_extents", 0);
    d->one_pass = value_of(r, r->signature, "one_pass", 0) && !lf_descriptor_has_sides(d);
    d->in_double = value_of(r, r->signature, "in_double", 0);
    d->variant.varies = value_of(r, r->signature, "varies", 0);
    d->counts_terms = value_of(r, r->signature, "counts_terms", 0);
    d->packs = value_of(r, r->signature, "packs", 0) && !d->counts_terms && !lf_descriptor_is_by_direction(d);
    for (int i = 0; i < d->variant.parameter_count + d->absent_count; i++)
        d->packs &= suits_packs(d, i < d->absent_count ? &d->absent[i] : &d->slots[i - d->absent_count]);
    d->flops += (double)value_of(r, r->signature, "flops", 0);
}

static lf_status add_properties(resolver *r)
{
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(r->signature, "properties"), i, entry)
        if (!r->broken && i < LF_MAX_PROPERTIES && value_of(r, entry, "when", 1))
            LF_TRY(lf_descriptor_add_property(r->d, entry, r->error));
    return LF_OK;
}

/* Where the variant runs when no fields are at hand to say so, as in a check. */
static lf_parity widest_parity(const lf_descriptor *d)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (lf_parameter_needs_one_parity(&d->slots[i].parameter))
            return LF_EVEN;
    return LF_BOTH;
}

static lf_status choose_parity(resolver *r)
{
    lf_descriptor *d = r->d;
    d->variant.parity = d->stated_parity ? d->stated_parity : widest_parity(d);
    if (d->variant.parity == LF_BOTH && lf_descriptor_works_on_arrays(d))
        return LF_BAD_KEY(
            r->error, "parity",
            "\"parity\" is \"both\", but %s works on arrays rather than sites, and would do all "
            "its work twice; remove \"parity\"",
            d->variant.kernel);
    return LF_OK;
}

static lf_status resolve(resolver *r, json_t *given)
{
    LF_TRY(respell_choice(r, given, true));
    LF_TRY(load_signature(r));
    const bool has_expression = value_of(r, r->signature, "expression", 0);
    if (!has_expression)
        LF_TRY(respell_choice(r, given, false));
    if (r->d->definition && !r->defined)
        LF_TRY(lf_defaults_apply(r->d->definition, r->choice, r->scope.has_formats, r->error));
    LF_TRY(read_choices(r));
    LF_TRY(read_options(r));
    r->d->raw = value_of(r, r->signature, "raw", 0);
    LF_TRY(has_expression ? add_expression_fields(r) : add_signature_fields(r));
    LF_TRY(lf_storage_check_choices(&r->storage, value_of(r, r->signature, "changes_basis", 0)));
    lf_descriptor_divide(r->d, r->d->variant.divided);
    LF_TRY(add_scalars_and_results(r));
    LF_TRY(add_vector_axis(r));
    LF_TRY(read_device_complex(r));
    add_forms(r);
    read_traits(r);
    LF_TRY(add_properties(r));
    LF_TRY(choose_parity(r));
    if (r->broken)
        return LF_FAIL(r->error, LF_ERR_SPEC,
                       "in the signature of %s, a formula divides by zero or overflows, or there are over %d "
                       "arguments, or over %d that the options leave out",
                       r->d->variant.kernel, LF_MAX_PARAMETERS, LF_MAX_ABSENT);
    LF_TRY(lf_signature_check_variant(r->d, r->error));
    if (r->d->definition)
        lf_descriptor_confirm_promises(r->d);
    if (r->defined && r->scope.keeps_keys)
        LF_TRY(lf_defaults_offer(r->defined, r->choice, r->error));
    LF_TRY(lf_descriptor_name(r->d, r->error));
    const json_t *name = json_object_get(r->choice, "name");
    return name ? lf_descriptor_choose_name(r->d, name, r->error) : LF_OK;
}

lf_status lf_descriptor_resolve(lf_descriptor *d, lf_scope scope, json_t *choice, lf_error *error)
{
    memset(d, 0, sizeof *d);
    resolver r = {.d = d, .scope = scope, .error = error};
    const lf_status status = resolve(&r, choice);
    json_decref(r.choice);
    json_decref(r.signature);
    return status;
}
