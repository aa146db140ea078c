#include "generator/expression/type.h"

#include "generator/expression/expression.h"
#include "generator/expression/parse.h"

typedef struct {
    lf_expression *e;
    int statement; /* from 1 */
    lf_error *error;
} typer;

#define REFUSE(t, node, ...) lf_expression_refuse((t)->e, (node)->column, (t)->error, __VA_ARGS__)

static bool is_reduction(const lf_node *node)
{
    return node->kind >= LF_NODE_NORM2;
}

static bool mentions(const lf_node *node, lf_type type)
{
    return node && (node->symbol ? node->symbol->type == type
                                 : mentions(node->left, type) || mentions(node->right, type));
}

/* A name that stands alone where a field is needed can be nothing else. */
static void mark_certain_fields(lf_node *node)
{
    if (!node || node->kind == LF_NODE_MULTIPLY)
        return;
    if (node->symbol && !node->symbol->type)
        node->symbol->type = LF_TYPE_FIELD;
    mark_certain_fields(node->left);
    if (node->kind != LF_NODE_DIVIDE)
        mark_certain_fields(node->right);
}

static lf_status check_operand(const typer *t, const lf_node *node)
{
    if (is_reduction(node))
        return REFUSE(t, node, "a reduction must be all that its statement assigns, as in s = norm2(x)");
    if (node->symbol && node->symbol->type == LF_TYPE_RESULT)
        return REFUSE(t, node, "%s is a result, which is not known until the pass has ended",
                      node->symbol->name);
    return LF_OK;
}

static lf_status type_scalar(const typer *t, lf_node *node)
{
    LF_TRY(check_operand(t, node));
    if (node->symbol) {
        if (node->symbol->type == LF_TYPE_FIELD)
            return REFUSE(
                t, node,
                "%s is a field, where a scalar is needed; fields cannot multiply or divide each other",
                node->symbol->name);
        node->type = node->symbol->type = node->symbol->type ? node->symbol->type : LF_TYPE_REAL;
    }
    if (!node->left)
        return LF_OK;
    LF_TRY(type_scalar(t, node->left));
    if (node->right)
        LF_TRY(type_scalar(t, node->right));
    node->type = node->right && node->right->type == LF_TYPE_COMPLEX ? LF_TYPE_COMPLEX : node->left->type;
    return LF_OK;
}

static lf_status type_field_name(const typer *t, const lf_node *node)
{
    lf_symbol *s = node->symbol;
    if (s->type && s->type != LF_TYPE_FIELD)
        return REFUSE(t, node, "%s is a scalar, where a field is needed", s->name);
    s->type = LF_TYPE_FIELD;
    s->reads |= !s->first_write;
    s->last_read = t->statement;
    return LF_OK;
}

static lf_status type_field(const typer *t, lf_node *node)
{
    LF_TRY(check_operand(t, node));
    node->type = LF_TYPE_FIELD;
    if (node->symbol)
        return type_field_name(t, node);
    if (!node->left)
        return node->number == 0 ? LF_OK
                                 : REFUSE(t, node, "a number stands where a field is needed; only 0 can");
    if (node->kind == LF_NODE_MULTIPLY) {
        /* Failing other evidence, the last factor is the field. */
        lf_node *left = node->left, *right = node->right;
        if (mentions(left, LF_TYPE_FIELD) ||
            !(mentions(right, LF_TYPE_FIELD) || mentions(right, LF_TYPE_UNKNOWN))) {
            node->left = right;
            node->right = left;
        }
        LF_TRY(type_field(t, node->right));
        return type_scalar(t, node->left);
    }
    LF_TRY(type_field(t, node->left));
    if (!node->right)
        return LF_OK;
    return node->kind == LF_NODE_DIVIDE ? type_scalar(t, node->right) : type_field(t, node->right);
}

static lf_status mark_target(const typer *t, const lf_statement *statement)
{
    lf_symbol *s = statement->target->symbol;
    const lf_type type = is_reduction(statement->value) ? LF_TYPE_RESULT : LF_TYPE_FIELD;
    if (s->type == LF_TYPE_RESULT || (s->type && s->type != type))
        return REFUSE(t, statement->target, "%s is %s, and cannot be assigned %s", s->name,
                      s->type == LF_TYPE_RESULT  ? "already a result"
                      : s->type == LF_TYPE_FIELD ? "a field"
                                                 : "a scalar",
                      type == LF_TYPE_RESULT ? "a reduction" : "a field");
    s->type = type;
    s->reduction = type == LF_TYPE_RESULT ? statement->value->kind : LF_NODE_NAME;
    return LF_OK;
}

static lf_status type_statement(const typer *t, const lf_statement *statement)
{
    lf_node *value = statement->value;
    lf_symbol *target = statement->target->symbol;
    if (is_reduction(value)) {
        LF_TRY(type_field(t, value->left));
        return value->right ? type_field(t, value->right) : LF_OK;
    }
    LF_TRY(type_field(t, value));
    target->first_write = target->first_write ? target->first_write : t->statement;
    return LF_OK;
}

static lf_status check_limits(const lf_expression *e, lf_error *error)
{
    int fields = 0, outputs = 0, ratios = 0, sums = 0;
    for (const lf_symbol *s = e->symbols; s < e->symbols + e->symbol_count; s++) {
        fields += s->type == LF_TYPE_FIELD;
        outputs += s->first_write != 0;
        ratios += s->reduction == LF_NODE_HEAVY_QUARK;
        sums += (s->type == LF_TYPE_RESULT) + (s->reduction == LF_NODE_CDOT);
    }
    if (fields && fields <= LF_MAX_FIELDS && outputs <= LF_MAX_OUTPUTS && ratios <= LF_MAX_RATIOS &&
        sums <= LF_MAX_SUMS)
        return LF_OK;
    return LF_BAD_KEY(error, "expression",
                      "\"expression\" has %d fields, %d of them assigned, and %d real sums, %d of them "
                      "heavy_quark; allowed: 1 to %d, %d, %d and %d",
                      fields, outputs, sums, ratios, LF_MAX_FIELDS, LF_MAX_OUTPUTS, LF_MAX_SUMS,
                      LF_MAX_RATIOS);
}

lf_status lf_expression_type(lf_expression *e, lf_error *error)
{
    typer t = {e, 0, error};
    for (int i = 0; i < e->statement_count; i++)
        LF_TRY(mark_target(&t, &e->statements[i]));
    for (int i = 0; i < e->statement_count; i++)
        mark_certain_fields(e->statements[i].value);
    for (t.statement = 1; t.statement <= e->statement_count; t.statement++)
        LF_TRY(type_statement(&t, &e->statements[t.statement - 1]));
    return check_limits(e, error);
}

int lf_expression_flops(const lf_expression *e)
{
    static const int costs[] = {
        [LF_NODE_ADD] = 2,   [LF_NODE_SUBTRACT] = 2, [LF_NODE_MULTIPLY] = 2, [LF_NODE_DIVIDE] = 2,
        [LF_NODE_NORM2] = 4, [LF_NODE_REDOT] = 4,    [LF_NODE_CDOT] = 8,     [LF_NODE_HEAVY_QUARK] = 8};
    int flops = 0;
    for (const lf_node *node = e->nodes; node < e->nodes + e->node_count; node++) {
        if (node->type != LF_TYPE_FIELD && !is_reduction(node))
            continue;
        const lf_node *factor = node->kind == LF_NODE_MULTIPLY ? node->left
                                : node->kind == LF_NODE_DIVIDE ? node->right
                                                               : NULL;
        flops += factor && factor->type == LF_TYPE_COMPLEX ? 6 : costs[node->kind];
    }
    return flops;
}
