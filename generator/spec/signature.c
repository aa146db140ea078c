#include "generator/spec/signature.h"

#include "generator/base/keys.h"
#include "generator/expression/formula.h"
#include "generator/spec/properties.h"

#include <math.h>
#include <string.h>

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

enum { MAX_FORMULA = 200 };

typedef enum {
    TEXT,
    NAME,
    SWITCH,
    FORMULA,
    SIZE, /* a formula, or "any" */
    CHOICE,
    NUMBER,
    OPTIONS,
    BOUNDS,
    SHAPE,
    NAMES, /* one, or a list */
    CHOICES,
    NUMBERS,
    ENTRIES
} value_type;

typedef struct rule {
    const char *key;
    value_type type;
    bool is_required;
    const char *words; /* of a choice or a number */
    const struct rule *entry;
} rule;

#define FORMULAE(key)                                                                                        \
    {                                                                                                        \
        key, .type = FORMULA                                                                                 \
    }

static const rule field_rules[] = {
    {"name", NAME, .is_required = true},
    {"kind", CHOICE, true,
     .words = "spinor propagator links matrices clover real complex algebra counts adjoint"},
    {"access", CHOICE, .words = "read write update add"},
    {"sites", CHOICE, .words = "same opposite all"},
    {"reconstruct", NUMBERS, .words = "18 13 12 9 8"},
    {"transforms", CHOICE, .words = LF_TRANSFORMATION_WORDS},
    {"nc", .type = SIZE},
    {"ns", .type = SIZE},
    FORMULAE("reach"),
    FORMULAE("corners"),
    FORMULAE("arriving"),
    FORMULAE("projected"),
    FORMULAE("streamed"),
    FORMULAE("set"),
    FORMULAE("count"),
    FORMULAE("tile"),
    FORMULAE("each"),
    FORMULAE("when"),
    {0}};
static const rule scalar_rules[] = {{"name", NAME, .is_required = true},
                                    {"range", .type = BOUNDS},
                                    {"between", .type = BOUNDS},
                                    {"shape", .type = SHAPE},
                                    FORMULAE("per_slice"),
                                    FORMULAE("per_rank"),
                                    FORMULAE("complex"),
                                    FORMULAE("matrix"),
                                    {"address", .type = SWITCH},
                                    FORMULAE("each"),
                                    FORMULAE("when"),
                                    {0}};
static const rule result_rules[] = {{"name", NAME, .is_required = true},
                                    {"shape", .type = SHAPE},
                                    FORMULAE("maximum"),
                                    FORMULAE("complex"),
                                    FORMULAE("each"),
                                    FORMULAE("when"),
                                    {0}};
static const rule form_rules[] = {FORMULAE("roles"), FORMULAE("phases"), FORMULAE("lanes"),
                                  FORMULAE("ahead"), FORMULAE("when"),   {0}};
static const rule property_rules[] = {{"is", CHOICE, true, .words = LF_PROPERTY_WORDS},
                                      {"from", .type = NAMES},
                                      {"to", .type = NAMES},
                                      FORMULAE("when"),
                                      {0}};
static const rule requirement_rules[] = {
    {"that", FORMULA, .is_required = true}, {"because", TEXT, .is_required = true}, {0}};

/* The options come before the formulae that name them. */
static const rule signature_rules[] = {{"name", .type = NAME},
                                       {"summary", .type = TEXT},
                                       {"options", .type = OPTIONS},
                                       {"fields", ENTRIES, .entry = field_rules},
                                       {"scalars", ENTRIES, .entry = scalar_rules},
                                       {"results", ENTRIES, .entry = result_rules},
                                       {"forms", ENTRIES, .entry = form_rules},
                                       {"requires", ENTRIES, .entry = requirement_rules},
                                       {"properties", ENTRIES, .entry = property_rules},
                                       {"precisions", CHOICES, .words = "double single half quarter"},
                                       {"ns", NUMBER, .words = "1 2 4"},
                                       {"parity", CHOICE, .words = "even odd both"},
                                       {"expression", .type = SWITCH},
                                       FORMULAE("members"),
                                       FORMULAE("sets"),
                                       FORMULAE("chunk"),
                                       FORMULAE("per_slice"),
                                       FORMULAE("flops"),
                                       FORMULAE("tune_launch_bounds"),
                                       FORMULAE("live_reals"),
                                       FORMULAE("one_pass"),
                                       FORMULAE("pointwise"),
                                       FORMULAE("ignores_spin"),
                                       FORMULAE("changes_basis"),
                                       FORMULAE("raw"),
                                       FORMULAE("any_extents"),
                                       FORMULAE("packs"),
                                       FORMULAE("in_double"),
                                       FORMULAE("varies"),
                                       FORMULAE("counts_terms"),
                                       {0}};

typedef struct {
    lf_binding bindings[LF_MAX_OPTIONS + 4];
    lf_error *error;
} checker;

static bool is_identifier(const char *name)
{
    return name && *name && strchr(LOWER_CASE, *name) && !name[strspn(name, LOWER_CASE "0123456789_")] &&
           strlen(name) < LF_NAME_SIZE - 1;
}

lf_status lf_identifier_check(const char *key, const json_t *value, lf_error *error)
{
    return is_identifier(json_string_value(value))
               ? LF_OK
               : lf_key_refuse(key, value, "up to 30 small letters, digits and _, starting with a letter",
                               error);
}

bool lf_signature_says_any(const json_t *value)
{
    return json_is_string(value) && lf_name_means(json_string_value(value), "any");
}

static lf_status check_formula(const checker *c, const char *key, const json_t *value)
{
    int64_t result;
    const bool is_good = json_is_string(value)
                             ? json_string_length(value) <= MAX_FORMULA &&
                                   lf_formula_evaluate(json_string_value(value), c->bindings, &result)
                             : json_is_integer(value) || json_is_boolean(value) ||
                                   (json_is_real(value) && fabs(json_real_value(value)) < 1e15 &&
                                    json_real_value(value) == floor(json_real_value(value)));
    return is_good
               ? LF_OK
               : lf_key_refuse(key, value,
                               "true, false, a whole number, or a formula of up to 200 characters in nc, ns, "
                               "members and the options",
                               c->error);
}

static lf_status check_options(checker *c, json_t *options)
{
    if (!json_is_object(options) || json_object_size(options) > LF_MAX_OPTIONS)
        return lf_key_refuse("options", options, "an object that describes up to 8 switches", c->error);
    const char *name;
    const json_t *meaning;
    lf_binding *next = c->bindings + 3;
    json_object_foreach (options, name, meaning) {
        bool is_taken = false;
        for (const lf_binding *b = c->bindings; b < next; b++)
            is_taken |= strcmp(b->name, name) == 0;
        if (!is_identifier(name) || is_taken || !json_is_string(meaning))
            return lf_key_refuse(
                name, meaning,
                "a description, under a name of small letters, digits and _ that is not nc, ns or members",
                c->error);
        *next++ = (lf_binding){name, 0};
    }
    return LF_OK;
}

/* Leaves the value of the rule's key in the standard spelling. */
static lf_status check_choice(const checker *c, const rule *r, json_t *object, bool is_number)
{
    const lf_names names = lf_names_from(r->words);
    int index = -1;
    if (!is_number) {
        LF_TRY(lf_key_name(object, r->key, &names, &index, c->error));
        return json_object_set_new(object, r->key, json_string(names.items[index])) ? LF_NO_MEMORY(c->error)
                                                                                    : LF_OK;
    }
    char digits[LF_NAME_SIZE];
    LF_TRY(lf_key_count(object, r->key, &index, c->error));
    snprintf(digits, sizeof digits, "%d", index);
    if (!lf_names_find(&names, digits))
        return lf_key_refuse(r->key, json_object_get(object, r->key), r->words, c->error);
    return json_object_set_new(object, r->key, json_integer(index)) ? LF_NO_MEMORY(c->error) : LF_OK;
}

static lf_status check_object(checker *c, const rule *rules, json_t *given, json_t **copy);

/* Replaces the item by its standard spelling. */
static lf_status check_item(checker *c, const rule *r, json_t *list, size_t i)
{
    json_t *item = json_array_get(list, i), *made = NULL;
    /* A name may be that of an integer scalar, which only the variant knows. */
    if (r->type == SHAPE && is_identifier(json_string_value(item)))
        return LF_OK;
    if (r->type == BOUNDS || r->type == SHAPE)
        return check_formula(c, r->key, item);
    if (r->type == NAMES)
        return lf_identifier_check(r->key, item, c->error);
    /* A property may be just its name. */
    if (r->entry == property_rules && json_is_string(item)) {
        if (json_array_set_new(list, i, json_pack("{sO}", "is", item)))
            return LF_NO_MEMORY(c->error);
        item = json_array_get(list, i);
    }
    lf_status status;
    if (r->type == ENTRIES) {
        status = json_is_object(item) ? check_object(c, r->entry, item, &made)
                                      : lf_key_refuse(r->key, list, "a list of objects", c->error);
    } else {
        made = json_pack("{sO}", r->key, item);
        status = made ? check_choice(c, r, made, r->type == NUMBERS) : LF_NO_MEMORY(c->error);
    }
    if (!status)
        json_array_set(list, i, r->type == ENTRIES ? made : json_object_get(made, r->key));
    json_decref(made);
    return status;
}

static lf_status check_list(checker *c, const rule *r, json_t *list)
{
    const size_t size = json_array_size(list);
    if (r->type == BOUNDS && size != 2)
        return lf_key_refuse(r->key, list, "[lowest, highest]", c->error);
    if (r->type == SHAPE && (!size || size > LF_MAX_AXES))
        return lf_key_refuse(r->key, list, "a list of 1 to 4 extents", c->error);
    if (r->type == NAMES && !size)
        return lf_key_refuse(r->key, list, "the name of an argument, or a list of them", c->error);
    if (r->entry == property_rules && size > LF_MAX_PROPERTIES)
        return lf_key_refuse(r->key, list, "a list of up to 8", c->error);
    if (r->entry == form_rules && size > LF_MAX_FORMS)
        return lf_key_refuse(r->key, list, "a list of up to 4", c->error);
    if (!json_is_array(list) || size > LF_MAX_PARAMETERS)
        return lf_key_refuse(r->key, list, "a list of up to 64", c->error);
    for (size_t i = 0; i < size; i++)
        LF_TRY(check_item(c, r, list, i));
    return LF_OK;
}

static lf_status check_value(checker *c, const rule *r, json_t *object)
{
    json_t *value = json_object_get(object, r->key);
    if (!value && !r->is_required)
        return LF_OK;
    switch (r->type) {
    case TEXT:
        return json_string_length(value) ? LF_OK : lf_key_refuse(r->key, value, "some text", c->error);
    case NAME:
        return lf_identifier_check(r->key, value, c->error);
    case SWITCH:
        return json_is_boolean(value) ? LF_OK : lf_key_refuse(r->key, value, "true, false", c->error);
    case FORMULA:
        return check_formula(c, r->key, value);
    case SIZE:
        return lf_signature_says_any(value) ? LF_OK : check_formula(c, r->key, value);
    case CHOICE:
    case NUMBER:
        return check_choice(c, r, object, r->type == NUMBER);
    case NAMES:
        return json_is_string(value) ? lf_identifier_check(r->key, value, c->error) : check_list(c, r, value);
    case OPTIONS:
        return check_options(c, value);
    default:
        return check_list(c, r, value);
    }
}

/* Leaves `copy` to be released whatever happens. */
static lf_status check_object(checker *c, const rule *rules, json_t *given, json_t **copy)
{
    lf_names keys = {0};
    for (const rule *r = rules; r->key; r++)
        lf_names_add(&keys, r->key);
    LF_TRY(lf_keys_respell(given, &keys, "key of a signature", copy, c->error));
    for (const rule *r = rules; r->key; r++)
        LF_TRY(check_value(c, r, *copy));
    if (json_object_get(*copy, "range") && json_object_get(*copy, "between"))
        return LF_BAD_KEY(c->error, "range",
                          "\"range\" is for an integer and \"between\" for a real; give one");
    return LF_OK;
}

lf_status lf_signature_respell(json_t *given, json_t **signature, lf_error *error)
{
    *signature = NULL;
    if (!json_is_object(given))
        return LF_FAIL(error, LF_ERR_SPEC, "a signature is an object with the key \"fields\"");
    checker c = {{{"nc", 3}, {"ns", 1}, {"members", 1}}, error};
    const lf_status status = check_object(&c, signature_rules, given, signature);
    if (status) {
        json_decref(*signature);
        *signature = NULL;
    }
    return status;
}
