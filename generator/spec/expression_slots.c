#include "generator/spec/expression_slots.h"

#include "generator/base/keys.h"
#include "generator/expression/parse.h"
#include "generator/expression/type.h"
#include "generator/spec/descriptor.h"

#include <stdlib.h>
#include <string.h>

static lf_status declare_names(lf_expression *e, json_t *choice, lf_error *error)
{
    lf_names names = {0};
    for (int i = 0; i < e->symbol_count; i++)
        lf_names_add(&names, e->symbols[i].name);
    json_t *fields, *scalars, *value;
    const char *name;
    LF_TRY(lf_key_object(choice, "fields", &names, "field", &fields, error));
    json_object_foreach (fields, name, value)
        lf_expression_symbol(e, name)->type = LF_TYPE_FIELD;
    LF_TRY(lf_key_object(choice, "scalars", &names, "scalar", &scalars, error));
    json_object_foreach (scalars, name, value) {
        lf_symbol *symbol = lf_expression_symbol(e, name);
        int type = LF_TYPE_REAL;
        LF_TRY(lf_key_term(scalars, name, &lf_scalar_types, &type, error));
        if (symbol->type)
            return LF_BAD_KEY(error, name, "the scalar \"%s\" is also listed as a field", name);
        symbol->type = (lf_type)type;
    }
    return LF_OK;
}

/* Fields, then scalars, then the results that are ratios, then the other results. */
static int rank_of(const lf_symbol *s)
{
    return s->type == LF_TYPE_FIELD              ? 0
           : s->type != LF_TYPE_RESULT           ? 1
           : s->reduction == LF_NODE_HEAVY_QUARK ? 2
                                                 : 3;
}

static void add_slot(lf_descriptor *d, const lf_symbol *s, lf_field_kind kind)
{
    static const lf_arg_kind kinds[] = {[LF_TYPE_REAL] = LF_ARG_REAL,
                                        [LF_TYPE_COMPLEX] = LF_ARG_COMPLEX,
                                        [LF_TYPE_FIELD] = LF_ARG_FIELD,
                                        [LF_TYPE_RESULT] = LF_ARG_RESULT};
    lf_slot *slot = &d->slots[d->variant.parameter_count++];
    lf_parameter *p = &slot->parameter;
    memcpy(p->name, s->name, sizeof p->name);
    memcpy(slot->group, s->name, sizeof slot->group);
    p->kind = s->reduction == LF_NODE_CDOT ? LF_ARG_COMPLEX_RESULT : kinds[s->type];
    p->field.kind = p->kind == LF_ARG_FIELD ? kind : LF_SPINOR;
    slot->compressible = !s->first_write && (p->field.kind == LF_LINKS || p->field.kind == LF_MATRICES);
    p->reads = s->reads;
    p->writes = s->first_write;
    p->is_maximum = s->reduction == LF_NODE_MAX;
    slot->first_write = s->first_write;
    slot->last_read = s->last_read;
    d->ratio_count += s->reduction == LF_NODE_HEAVY_QUARK;
}

/* Real numbers and elements of su(Nc) stay so only under real coefficients. */
static lf_status check_is_real(const lf_expression *e, lf_field_kind kind, lf_error *error)
{
    for (const lf_node *node = e->nodes; node < e->nodes + e->node_count; node++)
        if (node->type == LF_TYPE_COMPLEX || node->kind == LF_NODE_CONJ || node->kind == LF_NODE_CDOT)
            return LF_BAD_KEY(error, "expression",
                              "\"expression\", column %d: on %s it takes no complex scalar, conj() or cdot()",
                              node->column, lf_kind_name(kind));
    return LF_OK;
}

static lf_status describe(lf_descriptor *d, lf_expression *e, json_t *choice, lf_error *error)
{
    const json_t *text = json_object_get(choice, "expression");
    if (!json_is_string(text))
        return lf_key_refuse("expression", text, "text such as \"y += a*x; s = norm2(y)\"", error);
    LF_TRY(lf_expression_parse(e, json_string_value(text), error));
    LF_TRY(declare_names(e, choice, error));
    LF_TRY(lf_expression_type(e, error));
    int kind = LF_SPINOR;
    LF_TRY(lf_key_term(choice, "kind", &lf_kinds, &kind, error));
    if (kind == LF_CLOVER)
        return lf_key_refuse("kind", json_object_get(choice, "kind"), "any but clover terms", error);
    if (kind == LF_REAL || kind == LF_ALGEBRA)
        LF_TRY(check_is_real(e, (lf_field_kind)kind, error));
    for (int rank = 0; rank < 4; rank++)
        for (int i = 0; i < e->symbol_count; i++)
            if (rank_of(&e->symbols[i]) == rank)
                add_slot(d, &e->symbols[i], (lf_field_kind)kind);
    memcpy(d->expression, e->normal, sizeof d->expression);
    d->flops = (double)lf_expression_flops(e); /* for each complex number, until the fields have their size */
    return LF_OK;
}

lf_status lf_descriptor_from_expression(lf_descriptor *d, json_t *choice, lf_error *error)
{
    lf_expression *e = lf_expression_create();
    const lf_status status = e ? describe(d, e, choice, error) : LF_NO_MEMORY(error);
    free(e);
    return status;
}
