#include "generator/expression/parse.h"

#include "generator/expression/expression.h"

#include "generator/base/names.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define SPACES " \t\r\n"

enum { MAX_DEPTH = 32 };

static const struct {
    const char *name;
    lf_node_kind kind;
    int arguments;
} functions[] = {{"conj", LF_NODE_CONJ, 1}, {"norm2", LF_NODE_NORM2, 1},
                 {"max", LF_NODE_MAX, 1},   {"redot", LF_NODE_REDOT, 2},
                 {"cdot", LF_NODE_CDOT, 2}, {"heavy_quark", LF_NODE_HEAVY_QUARK, 2}};

/* After a failure the functions below return NULL, and the first message stays. */
typedef struct {
    lf_expression *e;
    const char *next;
    int depth;
    bool failed;
    lf_error *error;
} parser;

lf_expression *lf_expression_create(void)
{
    return calloc(1, sizeof(lf_expression));
}

lf_status lf_expression_refuse(const lf_expression *e, int column, lf_error *error, const char *format, ...)
{
    char reason[256], excerpt[80];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    const int start = column > 60 ? column - 60 : 0;
    snprintf(excerpt, sizeof excerpt, "%.79s", e->text + start);
    lf_make_printable(excerpt);
    return LF_BAD_KEY(error, "expression", "\"expression\", column %d: %s\n    %s\n    %*s", column, reason,
                      excerpt, column - start, "^");
}

static int column(parser *p)
{
    p->next += strspn(p->next, SPACES);
    return (int)(p->next - p->e->text) + 1;
}

static lf_node *refuse(parser *p, int at, const char *reason)
{
    if (!p->failed)
        lf_expression_refuse(p->e, at, p->error, "%s%s", reason,
                             p->e->text[at - 1] & 0x80 ? ", not " LF_NOT_ASCII : "");
    p->failed = true;
    return NULL;
}

/* Moves past a token, and adds its `spelling` to the normal text with these spaces around it. */
static void take_as(parser *p, const char *spelling, size_t length, const char *before, const char *after)
{
    const size_t used = strlen(p->e->normal);
    snprintf(p->e->normal + used, sizeof p->e->normal - used, "%s%.*s%s", before, (int)length, spelling,
             after);
    p->next += length;
}

static void take(parser *p, size_t length)
{
    take_as(p, p->next, length, "", "");
}

static bool accept(parser *p, const char *token, const char *before, const char *after)
{
    column(p);
    const bool found = !p->failed && strncmp(p->next, token, strlen(token)) == 0;
    if (found)
        take_as(p, token, strlen(token), before, after);
    return found;
}

/* Every node but a compound assignment's two has a character of its own, and those have "+=". */
static lf_node *make(parser *p, lf_node_kind kind, int at, lf_node *left, lf_node *right)
{
    if (p->failed)
        return NULL;
    lf_node *node = &p->e->nodes[p->e->node_count++];
    *node = (lf_node){.kind = kind, .column = at, .left = left, .right = right};
    return node;
}

lf_symbol *lf_expression_symbol(lf_expression *e, const char *name)
{
    for (int i = 0; i < e->symbol_count; i++)
        if (strcmp(e->symbols[i].name, name) == 0)
            return &e->symbols[i];
    return NULL;
}

static size_t name_length(const char *text)
{
    return strspn(text, LETTERS) ? strspn(text, LETTERS DIGITS) : 0;
}

static lf_node *name(parser *p)
{
    const int at = column(p);
    const size_t length = name_length(p->next);
    char word[LF_NAME_SIZE];
    if (!length || length >= sizeof word)
        return refuse(p, at, length ? "a name has at most 31 characters" : "expected a name");
    snprintf(word, sizeof word, "%.*s", (int)length, p->next);
    take(p, length);
    lf_symbol *symbol = lf_expression_symbol(p->e, word);
    if (!symbol && p->e->symbol_count == LF_MAX_PARAMETERS)
        return refuse(p, at, "an expression has at most 64 names");
    if (!symbol)
        memcpy((symbol = &p->e->symbols[p->e->symbol_count++])->name, word, length + 1);
    lf_node *node = make(p, LF_NODE_NAME, at, NULL, NULL);
    if (node)
        node->symbol = symbol;
    return node;
}

/* Digits with an optional point and exponent, then "i" if imaginary. */
static lf_node *number(parser *p)
{
    const int at = column(p);
    double value;
    const size_t length = lf_scan_decimal(p->next, &value);
    const bool imaginary = p->next[length] == 'i';
    if (!length || strspn(p->next + length + imaginary, LETTERS DIGITS "."))
        return refuse(p, at, "expected a number such as 2, 1.5e-3 or 2i; write a product with *");
    take(p, length + imaginary);
    lf_node *node = make(p, LF_NODE_NUMBER, at, NULL, NULL);
    if (node) {
        node->number = value;
        node->type = imaginary ? LF_TYPE_COMPLEX : LF_TYPE_REAL;
    }
    return node;
}

static lf_node *sum(parser *p, lf_node *start, bool subtract);

static lf_node *closed(parser *p, lf_node *inner)
{
    return accept(p, ")", "", "") ? inner : refuse(p, column(p), "expected )");
}

static lf_node *call(parser *p, size_t length)
{
    const int at = column(p);
    char word[LF_NAME_SIZE];
    snprintf(word, sizeof word, "%.*s", (int)length, p->next);
    for (int i = 0; i < LF_COUNT(functions); i++) {
        if (strlen(functions[i].name) != length || !lf_name_means(word, functions[i].name))
            continue;
        take_as(p, functions[i].name, length, "", "");
        accept(p, "(", "", "");
        lf_node *left = sum(p, NULL, false), *right = NULL;
        if (functions[i].arguments == 2)
            right = accept(p, ",", "", " ") ? sum(p, NULL, false)
                                            : refuse(p, column(p), "expected a comma and a second argument");
        return closed(p, make(p, functions[i].kind, at, left, right));
    }
    return refuse(p, at, "unknown function; allowed: conj, norm2, redot, cdot, max, heavy_quark");
}

static lf_node *operand(parser *p)
{
    const int at = column(p);
    const size_t length = name_length(p->next);
    if (p->failed || p->depth == MAX_DEPTH)
        return refuse(p, at, "brackets and signs nest at most 32 deep");
    p->depth++;
    lf_node *node;
    if (accept(p, "-", "", ""))
        node = make(p, LF_NODE_NEGATE, at, operand(p), NULL);
    else if (accept(p, "(", "", ""))
        node = closed(p, sum(p, NULL, false));
    else if (length)
        node = p->next[length + strspn(p->next + length, SPACES)] == '(' ? call(p, length) : name(p);
    else
        node = strspn(p->next, DIGITS ".") ? number(p) : refuse(p, at, "expected a name, a number or (");
    p->depth--;
    return node;
}

static lf_node *product(parser *p)
{
    lf_node *node = operand(p);
    for (;;) {
        const int at = column(p);
        const bool divide = accept(p, "/", "", "");
        if (!divide && !accept(p, "*", "", ""))
            return node;
        node = make(p, divide ? LF_NODE_DIVIDE : LF_NODE_MULTIPLY, at, node, operand(p));
    }
}

/* With `start`, the terms are added to it, or subtracted, one by one, so that each can be a multiply-add. */
static lf_node *sum(parser *p, lf_node *start, bool subtract)
{
    lf_node *node = product(p);
    if (start)
        node = make(p, subtract ? LF_NODE_SUBTRACT : LF_NODE_ADD, start->column, start, node);
    for (;;) {
        const int at = column(p);
        const bool minus = accept(p, "-", " ", " ");
        if (!minus && !accept(p, "+", " ", " "))
            return node;
        node = make(p, minus != subtract ? LF_NODE_SUBTRACT : LF_NODE_ADD, at, node, product(p));
    }
}

static lf_node *assigned_value(parser *p, const lf_node *target)
{
    const int at = column(p);
    if (accept(p, "=", " ", " "))
        return sum(p, NULL, false);
    const char sign = *p->next;
    if (!accept(p, "+=", " ", " ") && !accept(p, "-=", " ", " ") && !accept(p, "*=", " ", " ") &&
        !accept(p, "/=", " ", " "))
        return refuse(p, at, "expected =, +=, -=, *= or /=");
    lf_node *before = make(p, LF_NODE_NAME, 0, NULL, NULL);
    *before = *target;
    if (sign == '+' || sign == '-')
        return sum(p, before, sign == '-');
    return make(p, sign == '*' ? LF_NODE_MULTIPLY : LF_NODE_DIVIDE, at, before, sum(p, NULL, false));
}

lf_status lf_expression_parse(lf_expression *e, const char *text, lf_error *error)
{
    if (snprintf(e->text, sizeof e->text, "%s", text) > LF_MAX_EXPRESSION)
        return LF_BAD_KEY(error, "expression", "\"expression\" has %zu characters; the limit is %d",
                          strlen(text), LF_MAX_EXPRESSION);
    parser p = {e, e->text, 0, false, error};
    do {
        if (e->statement_count == LF_MAX_STATEMENTS)
            return lf_expression_refuse(e, column(&p), error, "an expression has at most 64 statements");
        lf_statement *statement = &e->statements[e->statement_count++];
        statement->target = name(&p);
        statement->value = statement->target ? assigned_value(&p, statement->target) : NULL;
        column(&p);
        /* A last semicolon is allowed, and is no part of the normal text. */
        if (*p.next == ';' && !p.next[1 + strspn(p.next + 1, SPACES)])
            p.next += strlen(p.next);
    } while (accept(&p, ";", "", " "));
    if (*p.next)
        refuse(&p, column(&p), "expected an operator or ;");
    if (!p.failed && strlen(e->normal) > LF_MAX_EXPRESSION)
        return LF_BAD_KEY(error, "expression",
                          "\"expression\" is too long with spaces around its operators; the limit is %d",
                          LF_MAX_EXPRESSION);
    return p.failed ? LF_ERR_SPEC : LF_OK;
}
