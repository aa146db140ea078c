#include "generator/expression/formula.h"

#include "generator/base/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *next;
    const lf_binding *bindings;
    bool failed;
} parser;

typedef enum { OR, AND, EQUAL, UNEQUAL, AT_MOST, AT_LEAST, LESS, MORE, PLUS, MINUS, TIMES, OVER } operation;

/* Indexed by operation. A token comes before any that is a prefix of it. */
static const struct {
    const char *token;
    int precedence;
} operators[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 4}, {">=", 4},
                 {"<", 4},  {">", 4},  {"+", 5},  {"-", 5},  {"*", 6},  {"/", 6}};

static int64_t conditional(parser *p);
static int64_t apply(parser *p, operation op, int64_t a, int64_t b);

static bool accept(parser *p, const char *token)
{
    p->next += strspn(p->next, " ");
    const bool found = strncmp(p->next, token, strlen(token)) == 0;
    p->next += found ? strlen(token) : 0;
    return found;
}

static int64_t operand(parser *p)
{
    if (accept(p, "!"))
        return !operand(p);
    if (accept(p, "-"))
        return apply(p, MINUS, 0, operand(p));
    if (accept(p, "(")) {
        const int64_t inner = conditional(p);
        p->failed |= !accept(p, ")");
        return inner;
    }
    const char *word = p->next;
    if (isdigit((unsigned char)*word)) {
        char *end;
        const int64_t number = strtoll(word, &end, 10);
        p->next = end;
        return number;
    }
    while (isalnum((unsigned char)*p->next) || *p->next == '_')
        p->next++;
    const size_t length = (size_t)(p->next - word);
    for (const lf_binding *b = p->bindings; b->name; b++)
        if (strlen(b->name) == length && strncmp(b->name, word, length) == 0)
            return b->value;
    p->failed = true;
    return 0;
}

static int64_t apply(parser *p, operation op, int64_t a, int64_t b)
{
    /* A user's formula must not overflow on the way. */
    const int64_t most = INT64_C(1) << 61;
    p->failed |= (op == OVER && b == 0) || llabs(a) > most || llabs(b) > most ||
                 (op == TIMES && b && llabs(a) > most / llabs(b));
    if (p->failed)
        return 0;
    const int64_t results[] = {[OR] = a || b,
                               [AND] = a && b,
                               [EQUAL] = a == b,
                               [UNEQUAL] = a != b,
                               [AT_MOST] = a <= b,
                               [AT_LEAST] = a >= b,
                               [LESS] = (a < b),
                               [MORE] = (a > b),
                               [PLUS] = a + b,
                               [MINUS] = a - b,
                               [TIMES] = op == TIMES ? a * b : 0,
                               [OVER] = b ? a / b : 0};
    return results[op];
}

static int64_t binary(parser *p, int lowest)
{
    int64_t value = operand(p);
    for (int op = 0; op < LF_COUNT(operators) && !p->failed; op++)
        if (operators[op].precedence >= lowest && accept(p, operators[op].token)) {
            value = apply(p, (operation)op, value, binary(p, operators[op].precedence + 1));
            op = -1;
        }
    return value;
}

static int64_t conditional(parser *p)
{
    const int64_t condition = binary(p, 1);
    if (!accept(p, "?"))
        return condition;
    const int64_t yes = conditional(p);
    p->failed |= !accept(p, ":");
    const int64_t no = conditional(p);
    return condition ? yes : no;
}

bool lf_formula_evaluate(const char *formula, const lf_binding *bindings, int64_t *value)
{
    parser p = {formula, bindings, false};
    *value = conditional(&p);
    return !p.failed && !*p.next;
}
