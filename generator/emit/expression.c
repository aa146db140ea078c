#include "generator/emit/expression.h"

#include "generator/emit/emit.h"
#include "generator/expression/parse.h"
#include "generator/expression/type.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    lf_text *out;
    lf_expression *e;
    int value_of[LF_MAX_PARAMETERS]; /* the variable that holds each field now; 0 before it has one */
    int variables;
} writer;

/* Numbers are written from their values, in a form that no locale changes. */
static void write_number(lf_text *out, double value)
{
    char digits[64];
    snprintf(digits, sizeof digits, "%.17e", value);
    lf_text_print(out, "(lf_real)%c.%s", digits[0], digits + 1 + strcspn(digits + 1, "0123456789"));
}

static void write_real(writer *w, const lf_node *node)
{
    static const char signs[] = {
        [LF_NODE_ADD] = '+', [LF_NODE_SUBTRACT] = '-', [LF_NODE_MULTIPLY] = '*', [LF_NODE_DIVIDE] = '/'};
    if (node->symbol) {
        lf_text_print(w->out, "get_%s(a)", node->symbol->name);
    } else if (!node->left) {
        write_number(w->out, node->number);
    } else {
        lf_text_print(w->out, node->kind == LF_NODE_NEGATE ? "(-" : "(");
        write_real(w, node->left);
        if (node->right) {
            lf_text_print(w->out, " %c ", signs[node->kind]);
            write_real(w, node->right);
        }
        lf_text_print(w->out, ")");
    }
}

static void write_complex(writer *w, const lf_node *node)
{
    /* The text before, between and after the operands. */
    static const char *const forms[][3] = {[LF_NODE_NEGATE] = {"lf_negate(", "", ")"},
                                           [LF_NODE_CONJ] = {"lf_conj(", "", ")"},
                                           [LF_NODE_ADD] = {"lf_axpy(1, ", ", ", ")"},
                                           [LF_NODE_SUBTRACT] = {"lf_axpy(1, ", ", lf_negate(", "))"},
                                           [LF_NODE_MULTIPLY] = {"lf_times(", ", ", ")"},
                                           [LF_NODE_DIVIDE] = {"lf_times(", ", lf_inverse(", "))"}};
    if (node->type == LF_TYPE_REAL || node->kind == LF_NODE_NUMBER) {
        lf_text_print(w->out, node->type == LF_TYPE_REAL ? "lf_complex_of(" : "lf_complex_of(0, ");
        write_real(w, node);
        lf_text_print(w->out, node->type == LF_TYPE_REAL ? ", 0)" : ")");
    } else if (node->symbol) {
        lf_text_print(w->out, "get_%s(a)", node->symbol->name);
    } else {
        lf_text_print(w->out, "%s", forms[node->kind][0]);
        write_complex(w, node->left);
        lf_text_print(w->out, "%s", forms[node->kind][1]);
        if (node->right)
            write_complex(w, node->right);
        lf_text_print(w->out, "%s", forms[node->kind][2]);
    }
}

static int declare(writer *w)
{
    lf_text_print(w->out, "    const lf_spinor v%d = ", ++w->variables);
    return w->variables;
}

/* Declares factor * scaled, plus `added` unless that is 0. A NULL factor is 1. */
static int write_scaled(writer *w, const lf_node *factor, bool negated, int scaled, int added)
{
    const lf_node one = {.kind = LF_NODE_NUMBER, .type = LF_TYPE_REAL, .number = 1};
    factor = factor ? factor : &one;
    const lf_node opposite = {.kind = LF_NODE_NEGATE, .type = factor->type, .left = (lf_node *)factor};
    const bool is_complex = factor->type == LF_TYPE_COMPLEX;
    const int variable = declare(w);
    lf_text_print(w->out, "lf_spinor_%s%s(", is_complex ? "c" : "", added ? "axpy" : "scale");
    (is_complex ? write_complex : write_real)(w, negated ? &opposite : factor);
    lf_text_print(w->out, ", v%d", scaled);
    if (added)
        lf_text_print(w->out, ", v%d", added);
    lf_text_print(w->out, ");\n");
    return variable;
}

static int write_field(writer *w, const lf_node *node);

static int write_sum(writer *w, const lf_node *node)
{
    const bool subtract = node->kind == LF_NODE_SUBTRACT;
    const bool fuse_left =
        !subtract && node->left->kind == LF_NODE_MULTIPLY && node->right->kind != LF_NODE_MULTIPLY;
    const lf_node *term = fuse_left ? node->left : node->right;
    const bool has_factor = term->kind == LF_NODE_MULTIPLY;
    const int added = write_field(w, fuse_left ? node->right : node->left);
    const int scaled = write_field(w, has_factor ? term->right : term);
    return write_scaled(w, has_factor ? term->left : NULL, subtract, scaled, added);
}

/* Returns the number of the variable that holds the node's value. A field is loaded at its first use. */
static int write_field(writer *w, const lf_node *node)
{
    if (node->symbol) {
        int *variable = &w->value_of[node->symbol - w->e->symbols];
        if (!*variable) {
            *variable = declare(w);
            lf_text_print(w->out, "load_%s(a, x, chunk);\n", node->symbol->name);
        }
        return *variable;
    }
    if (node->kind == LF_NODE_ADD || node->kind == LF_NODE_SUBTRACT)
        return write_sum(w, node);
    if (node->kind == LF_NODE_MULTIPLY)
        return write_scaled(w, node->left, false, write_field(w, node->right), 0);
    const int operand = node->left ? write_field(w, node->left) : 0;
    if (node->kind == LF_NODE_NEGATE)
        return write_scaled(w, NULL, true, operand, 0);
    if (node->kind == LF_NODE_DIVIDE) {
        lf_node one = {.kind = LF_NODE_NUMBER, .type = LF_TYPE_REAL, .number = 1};
        const lf_node inverse = {
            .kind = LF_NODE_DIVIDE, .type = node->right->type, .left = &one, .right = node->right};
        return write_scaled(w, &inverse, false, operand, 0);
    }
    const int variable = declare(w);
    if (operand)
        lf_text_print(w->out, "lf_spinor_conj(v%d);\n", operand);
    else
        lf_text_print(w->out, "lf_spinor_zero();\n");
    return variable;
}

static void write_reduction(writer *w, const lf_node *node, int sum)
{
    const int u = write_field(w, node->left), v = node->right ? write_field(w, node->right) : u;
    const bool is_ratio = node->kind == LF_NODE_HEAVY_QUARK;
    if (node->kind == LF_NODE_MAX)
        lf_text_print(w->out,
                      "    terms[%d] = LF_CONVERT(lf_term, lf_max(LF_CONVERT(lf_value, terms[%d]), "
                      "lf_spinor_largest(v%d)));\n",
                      sum, sum, u);
    else
        lf_text_print(w->out, "    terms[%d] += lf_spinor_real_dot(v%d, v%d);\n", sum, is_ratio ? v : u, v);
    if (node->kind == LF_NODE_CDOT)
        lf_text_print(w->out, "    terms[%d] += lf_spinor_imaginary_dot(v%d, v%d);\n", sum + 1, u, v);
    if (is_ratio)
        lf_text_print(w->out, "    terms[LF_RESULTS + %d] += lf_spinor_real_dot(v%d, v%d);\n", sum, u, u);
}

static void write_function(writer *w, const lf_descriptor *d)
{
    lf_text_print(w->out, "\nLF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor "
                          "*out, lf_term *terms)\n"
                          "{\n    (void)a, (void)x, (void)chunk, (void)out, (void)terms;\n");
    for (const lf_statement *s = w->e->statements; s < w->e->statements + w->e->statement_count; s++) {
        const lf_symbol *target = s->target->symbol;
        if (target->type == LF_TYPE_RESULT)
            write_reduction(w, s->value, lf_descriptor_slot(d, target->name)->sum);
        else
            w->value_of[target - w->e->symbols] = write_field(w, s->value);
    }
    for (int i = 0, output = 0; i < d->variant.parameter_count; i++)
        if (d->slots[i].parameter.writes)
            lf_text_print(
                w->out, "    out[%d] = v%d;\n", output++,
                w->value_of[lf_expression_symbol(w->e, d->slots[i].parameter.name) - w->e->symbols]);
    lf_text_print(w->out, "}\n");
}

lf_status lf_emit_expression(lf_text *out, const lf_descriptor *d, lf_error *error)
{
    static const lf_type types[] = {[LF_ARG_FIELD] = LF_TYPE_FIELD,
                                    [LF_ARG_REAL] = LF_TYPE_REAL,
                                    [LF_ARG_COMPLEX] = LF_TYPE_COMPLEX,
                                    [LF_ARG_COMPLEX_RESULT] = LF_TYPE_UNKNOWN};
    writer w = {.out = out, .e = lf_expression_create()};
    lf_status status = w.e ? lf_expression_parse(w.e, d->expression, error) : LF_NO_MEMORY(error);
    for (int i = 0; !status && i < w.e->symbol_count; i++)
        w.e->symbols[i].type = types[lf_descriptor_slot(d, w.e->symbols[i].name)->parameter.kind];
    if (!status)
        status = lf_expression_type(w.e, error);
    if (!status)
        write_function(&w, d);
    free(w.e);
    return status;
}
