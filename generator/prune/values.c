#include "generator/prune/values.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_DEPTH = 12, COMMA = 1, ASSIGNMENT, CHOICE };

static lf_values just(long long value, bool is_unsigned)
{
    /* Within these limits all of C's integer types, and the preprocessor's, agree. */
    const bool is_plain = value >= (is_unsigned ? 0 : INT_MIN + 1) && value <= INT_MAX;
    return is_plain ? (lf_values){1, {(int)value}, is_unsigned} : lf_any_value;
}

lf_values lf_values_join(lf_values a, lf_values b)
{
    if (a.count == LF_ANY_VALUE || b.count == LF_ANY_VALUE)
        return lf_any_value;
    for (int i = 0; i < b.count; i++) {
        int k = 0;
        while (k < a.count && a.value[k] != b.value[i])
            k++;
        if (k == LF_MOST_VALUES)
            return lf_any_value;
        a.value[k] = b.value[i];
        a.count += k == a.count;
    }
    a.is_unsigned = false;
    return a;
}

static lf_values converted(lf_values v, bool is_unsigned)
{
    for (int i = 0; i < v.count; i++)
        if (is_unsigned && v.value[i] < 0)
            return lf_any_value;
    v.is_unsigned = is_unsigned;
    return v;
}

static lf_truth truth(lf_values v)
{
    int nonzero = 0;
    for (int i = 0; i < v.count; i++)
        nonzero += v.value[i] != 0;
    return v.count <= 0 ? LF_SOMETIMES : !nonzero ? LF_NEVER : nonzero == v.count ? LF_ALWAYS : LF_SOMETIMES;
}

static lf_values from_truth(lf_truth t)
{
    return t == LF_SOMETIMES ? (lf_values){2, {0, 1}, false} : just(t == LF_ALWAYS, false);
}

lf_truth lf_negated(lf_truth t)
{
    return t == LF_SOMETIMES ? t : t == LF_NEVER ? LF_ALWAYS : LF_NEVER;
}

/* How tightly a binary operator binds, or 0 for any other token. */
static int precedence(const lf_source *s, int at)
{
    static const char *const levels[] = {[COMMA] = ",",
                                         [ASSIGNMENT] = "= += -= *= /= %= &= |= ^= <<= >>=",
                                         [CHOICE] = "?",
                                         "||",
                                         "&&",
                                         "|",
                                         "^",
                                         "&",
                                         "== !=",
                                         "< > <= >=",
                                         "<< >>",
                                         "+ -",
                                         "* / %"};
    const lf_token *token = s->code[at];
    if (token->kind != LF_SIGN_TOKEN || strchr("()[]{};.", *token->text))
        return 0;
    for (int level = COMMA; level < LF_COUNT(levels); level++)
        if (lf_is_any(s, at, levels[level]))
            return level;
    return 0;
}

static bool is_assignment(const lf_source *s, int at)
{
    const lf_token *token = s->code[at];
    return token->length && token->text[token->length - 1] == '=' && precedence(s, at) == ASSIGNMENT;
}

/* A cast counts as the end of an operand. That is harmless, as nothing is known of its value. */
static bool ends_operand(const lf_source *s, int at)
{
    return s->code[at]->kind != LF_SIGN_TOKEN || lf_is_any(s, at, ") ] } ++ --");
}

int lf_colon_of(const lf_source *s, int question, int end)
{
    int open = 0;
    for (int at = question; at < end; at = lf_after(s, at))
        if (!(open += lf_is(s, at, "?") - lf_is(s, at, ":")))
            return at;
    return end;
}

int lf_last_operator(const lf_source *s, lf_span e)
{
    int found = 0, weakest = INT_MAX;
    for (int at = e.from; at < e.to; at = lf_after(s, at)) {
        const int level = at > e.from ? precedence(s, at) : 0;
        if (!level || !ends_operand(s, at - 1))
            continue;
        if (level < weakest || (level == weakest && level != ASSIGNMENT && level != CHOICE))
            found = at, weakest = level;
        if (level == CHOICE)
            at = lf_colon_of(s, at, e.to);
    }
    return found;
}

static lf_values compare(const lf_token *op, long long a, long long b)
{
    const bool allows_equal = op->length == 2 && *op->text != '!';
    return just(a == b ? allows_equal : *op->text == '!' || *op->text == (a < b ? '<' : '>'), false);
}

static lf_values apply(const lf_source *s, int op, long long a, long long b, bool is_unsigned)
{
    const char sign = *s->code[op]->text;
    if (is_unsigned && (a < 0 || b < 0))
        return lf_any_value;
    if (lf_is_any(s, op, "<< >>"))
        return a < 0 || b < 0 || b > 30 ? lf_any_value : just(sign == '<' ? a << b : a >> b, is_unsigned);
    switch (sign) {
    case '+':
        return just(a + b, is_unsigned);
    case '-':
        return just(a - b, is_unsigned);
    case '*':
        return just(a * b, is_unsigned);
    case '/':
    case '%':
        return b ? just(sign == '/' ? a / b : a % b, is_unsigned) : lf_any_value;
    case '&':
        return just(a & b, is_unsigned);
    case '|':
        return just(a | b, is_unsigned);
    case '^':
        return just(a ^ b, is_unsigned);
    default:
        return compare(s->code[op], a, b);
    }
}

static lf_values apply_to_all(const lf_source *s, int op, lf_values a, lf_values b)
{
    const bool is_shift = lf_is_any(s, op, "<< >>"), is_and = lf_is(s, op, "&");
    /* These are zero whatever the other operand is. Its type is not known, and unsigned assumes less. */
    if (((is_shift || is_and) && truth(a) == LF_NEVER) || (is_and && truth(b) == LF_NEVER))
        return just(0, a.is_unsigned || b.is_unsigned || a.count < 0 || b.count < 0);
    if (a.count <= 0 || b.count <= 0)
        return lf_any_value;
    lf_values all = {0}, one = {0};
    for (int i = 0; i < a.count; i++)
        for (int k = 0; k < b.count; k++) {
            one = apply(s, op, a.value[i], b.value[k], a.is_unsigned || b.is_unsigned);
            all = lf_values_join(all, one);
        }
    return converted(all, one.is_unsigned);
}

/* Both sides must be integers, since the one that is not taken also decides the type. */
static lf_values evaluate_choice(const lf_source *s, const lf_variables *scope, lf_span e, int question)
{
    const int colon = lf_colon_of(s, question, e.to);
    const lf_truth taken = truth(lf_evaluate(s, scope, (lf_span){e.from, question}));
    const lf_values yes = lf_evaluate(s, scope, (lf_span){question + 1, colon}),
                    no = lf_evaluate(s, scope, (lf_span){colon + 1, e.to});
    if (yes.count <= 0 || no.count <= 0)
        return lf_any_value;
    return converted(taken == LF_ALWAYS  ? yes
                     : taken == LF_NEVER ? no
                                         : lf_values_join(yes, no),
                     yes.is_unsigned || no.is_unsigned);
}

static lf_values evaluate_binary(const lf_source *s, const lf_variables *scope, lf_span e, int op)
{
    if (precedence(s, op) <= CHOICE)
        return precedence(s, op) == CHOICE ? evaluate_choice(s, scope, e, op) : lf_any_value;
    const lf_values a = lf_evaluate(s, scope, (lf_span){e.from, op}),
                    b = lf_evaluate(s, scope, (lf_span){op + 1, e.to});
    if (!lf_is_any(s, op, "&& ||"))
        return apply_to_all(s, op, a, b);
    const lf_truth deciding = lf_is(s, op, "&&") ? LF_NEVER : LF_ALWAYS;
    return from_truth(truth(a) == deciding || truth(b) == deciding ? deciding
                      : truth(a) == truth(b)                       ? truth(a)
                                                                   : LF_SOMETIMES);
}

static lf_values evaluate_prefix(const lf_source *s, const lf_variables *scope, lf_span e)
{
    lf_values v = lf_evaluate(s, scope, (lf_span){e.from + 1, e.to});
    if (lf_is(s, e.from, "!"))
        return from_truth(lf_negated(truth(v)));
    for (int i = 0; i < v.count && lf_is(s, e.from, "-"); i++)
        v.value[i] = -v.value[i];
    return converted(v, v.is_unsigned);
}

static lf_values evaluate_number(const lf_token *number)
{
    char *end;
    const long long value = strtoll(number->text, &end, 0);
    const size_t suffix = (size_t)(number->text + number->length - end);
    return strspn(end, "uUlL") < suffix ? lf_any_value : just(value, strcspn(end, "uU") < suffix);
}

lf_truth lf_is_defined(const lf_symbol *symbol)
{
    if (symbol && !symbol->definitions && strncmp(symbol->name, "LF_", 3) == 0)
        return LF_NEVER;
    return symbol && symbol->definitions == 1 && !symbol->is_conditional ? LF_ALWAYS : LF_SOMETIMES;
}

/* Following a call or a macro, which starts without variables. */
static void enter(lf_variables *inner, const lf_variables *outer)
{
    inner->count = 0;
    inner->depth = outer->depth + 1;
    inner->is_condition = outer->is_condition;
}

static lf_values evaluate_name(const lf_source *s, const lf_variables *scope, const lf_symbol *symbol)
{
    for (int i = scope->count - 1; i >= 0 && !symbol->macro; i--)
        if (i >= LF_MOST_VARIABLES || s->code[scope->variables[i].name]->symbol == symbol)
            return i < LF_MOST_VARIABLES ? scope->variables[i].values : lf_any_value;
    if (scope->is_condition && lf_is_defined(symbol) != LF_ALWAYS)
        return lf_is_defined(symbol) == LF_NEVER ? just(0, false) : lf_any_value;
    if (symbol->definitions != 1 || (!symbol->macro && !symbol->is_enumerator))
        return lf_any_value;
    if (symbol->is_enumerator)
        return just(symbol->value, false);
    const lf_span body = {symbol->macro + 3, lf_after(s, symbol->macro)};
    lf_variables inner;
    enter(&inner, scope);
    /* A variable that the body names is not in that scope, and so is unknown, as it should be. */
    return body.from < body.to && lf_after(s, body.from) == body.to ? lf_evaluate(s, &inner, body)
                                                                    : lf_any_value;
}

bool lf_is_int_parameter(const lf_source *s, lf_span parameter)
{
    return parameter.to - parameter.from == 2 && lf_is(s, parameter.from, "int");
}

/* The macro is pure, so its body is in parentheses. It acts as a function if its parameters are too. */
static lf_values evaluate_macro(const lf_source *s, const lf_variables *scope, int define, lf_span arguments)
{
    const lf_span body = {lf_after(s, define + 3), lf_after(s, define)};
    lf_variables inner;
    enter(&inner, scope);
    for (lf_span list = lf_inside(s, define + 3); list.from < list.to;) {
        const int name = lf_take_item(s, &list).from;
        for (int at = body.from; at < body.to; at++)
            if (s->code[at]->symbol == s->code[name]->symbol &&
                !(lf_is(s, at - 1, "(") && lf_is(s, at + 1, ")")))
                return lf_any_value;
        lf_bind(&inner, name, lf_evaluate(s, scope, lf_take_item(s, &arguments)));
    }
    return lf_evaluate(s, &inner, body);
}

static lf_values evaluate_call(const lf_source *s, const lf_variables *scope, const lf_symbol *callee,
                               lf_span arguments)
{
    if (!callee->is_pure || callee->definitions != 1)
        return lf_any_value;
    if (callee->macro)
        return evaluate_macro(s, scope, callee->macro, arguments);
    if (!lf_is(s, callee->function - 2, "int") || lf_is_any(s, callee->function - 3, "unsigned short long"))
        return lf_any_value;
    lf_variables inner;
    enter(&inner, scope);
    for (lf_span list = lf_inside(s, callee->function); list.from < list.to;) {
        const lf_span parameter = lf_take_item(s, &list), argument = lf_take_item(s, &arguments);
        lf_bind(&inner, lf_declared_name(s, parameter),
                lf_is_int_parameter(s, parameter) ? converted(lf_evaluate(s, scope, argument), false)
                                                  : lf_any_value);
    }
    lf_span body = lf_inside(s, lf_after(s, callee->function));
    while (!lf_is(s, body.from, "return")) {
        const int semicolon = lf_find(s, body, ";");
        lf_bind_declaration(s, &inner, (lf_span){body.from, semicolon});
        body.from = semicolon + 1;
    }
    return converted(lf_evaluate(s, &inner, (lf_span){body.from + 1, body.to - 1}), false);
}

lf_values lf_evaluate(const lf_source *s, const lf_variables *scope, lf_span e)
{
    if (e.from >= e.to || scope->depth > MOST_DEPTH)
        return lf_any_value;
    const lf_token *first = s->code[e.from];
    const int op = lf_last_operator(s, e);
    if (op)
        return evaluate_binary(s, scope, e, op);
    if (e.to == e.from + 1)
        return first->symbol                    ? evaluate_name(s, scope, first->symbol)
               : first->kind == LF_NUMBER_TOKEN ? evaluate_number(first)
                                                : lf_any_value;
    if (lf_is_any(s, e.from, "! - +"))
        return evaluate_prefix(s, scope, e);
    if (lf_is(s, e.from, "(") && lf_after(s, e.from) == e.to)
        return lf_evaluate(s, scope, lf_inside(s, e.from));
    if (lf_is(s, e.from, "(") && first->last == e.from + 2 &&
        lf_is_any(s, e.from + 1, "int unsigned lf_word"))
        return converted(lf_evaluate(s, scope, (lf_span){e.from + 3, e.to}), !lf_is(s, e.from + 1, "int"));
    if (scope->is_condition && lf_is(s, e.from, "defined"))
        return from_truth(lf_is_defined(s->code[e.from + 1 + lf_is(s, e.from + 1, "(")]->symbol));
    if (first->symbol && lf_is(s, e.from + 1, "(") && lf_after(s, e.from + 1) == e.to)
        return evaluate_call(s, scope, first->symbol, lf_inside(s, e.from + 1));
    return lf_any_value;
}

lf_truth lf_truth_of(const lf_source *s, const lf_variables *scope, lf_span e)
{
    const int op = lf_last_operator(s, e);
    /* What && and || pass over may be anything. */
    if (op && lf_is_any(s, op, "&& ||")) {
        const lf_truth deciding = lf_is(s, op, "&&") ? LF_NEVER : LF_ALWAYS;
        if (lf_truth_of(s, scope, (lf_span){e.from, op}) == deciding)
            return deciding;
    }
    return scope->is_condition || lf_is_pure(s, e) ? truth(lf_evaluate(s, scope, e)) : LF_SOMETIMES;
}

/* A macro without arguments that is a number, or arithmetic on such. */
static bool is_constant_macro(const lf_source *s, const lf_symbol *symbol, int depth)
{
    for (int define = symbol->macro; define; define = s->code[define]->earlier)
        for (int at = define + 3; at < lf_after(s, define); at++) {
            const lf_symbol *named = s->code[at]->symbol;
            if (named && !lf_is(s, at, "sizeof") &&
                (lf_is(s, at + 1, "(") || depth > MOST_DEPTH || !is_constant_macro(s, named, depth + 1)))
                return false;
            if (is_assignment(s, at) || lf_is_any(s, at, "++ --"))
                return false;
        }
    return true;
}

bool lf_is_pure(const lf_source *s, lf_span tokens)
{
    for (int at = tokens.from; at < tokens.to; at++) {
        const lf_token *token = s->code[at];
        const lf_symbol *symbol = token->symbol;
        if (token->is_cut)
            continue;
        if (is_assignment(s, at) || lf_is_any(s, at, "++ -- volatile # ##"))
            return false;
        const bool is_called = lf_is(s, at + 1, "(") && !lf_is(s, at, "sizeof");
        if (is_called && (symbol ? !symbol->is_pure || symbol->definitions != 1 : lf_is_any(s, at, "> ]")))
            return false;
        if (symbol && !is_called && !is_constant_macro(s, symbol, 0))
            return false;
    }
    return true;
}

void lf_bind(lf_variables *scope, int name, lf_values values)
{
    if (scope->count < LF_MOST_VARIABLES) {
        scope->variables[scope->count].name = name;
        scope->variables[scope->count].values = values;
    }
    scope->count++;
}

void lf_narrow(const lf_source *s, lf_variables *scope, lf_span condition, lf_truth wanted)
{
    for (int at = condition.from; at < condition.to; at++) {
        const lf_symbol *symbol = s->code[at]->symbol;
        const lf_values all = symbol ? evaluate_name(s, scope, symbol) : lf_any_value;
        if (all.count < 2)
            continue;
        lf_values kept = {.is_unsigned = all.is_unsigned};
        for (int i = 0; i < all.count; i++) {
            lf_bind(scope, at, just(all.value[i], all.is_unsigned));
            if (lf_truth_of(s, scope, condition) != lf_negated(wanted))
                kept.value[kept.count++] = all.value[i];
            scope->count--;
        }
        if (kept.count && kept.count < all.count)
            lf_bind(scope, at, kept);
    }
}

bool lf_is_declaration(const lf_source *s, lf_span statement)
{
    int second = statement.from + 1;
    while (lf_is(s, second, "*"))
        second++;
    return second < statement.to && s->code[statement.from]->symbol && s->code[second]->symbol &&
           !lf_is_any(s, statement.from, "return asm");
}

int lf_declared_name(const lf_source *s, lf_span item)
{
    item.to = lf_find(s, item, "=");
    const int name = lf_find(s, item, "[") - 1;
    return name >= item.from && s->code[name]->symbol ? name : 0;
}

void lf_bind_declaration(const lf_source *s, lf_variables *scope, lf_span list)
{
    const bool is_const = lf_is(s, list.from, "const");
    const int type = list.from + is_const;
    bool is_known = is_const && lf_is_any(s, type, "int unsigned");
    for (int plain = type + 1; list.from < list.to; plain = list.from) {
        const lf_span item = lf_take_item(s, &list);
        const int name = lf_declared_name(s, item);
        /* Anything before the first name makes another type. */
        is_known &= plain != type + 1 || name == plain;
        lf_values values = lf_any_value;
        if (is_known && name == plain && lf_is(s, name + 1, "="))
            values = converted(lf_evaluate(s, scope, (lf_span){name + 2, item.to}), !lf_is(s, type, "int"));
        lf_bind(scope, name, values);
    }
}

/* Whether the variable stands alone as an argument of what may be a macro, assembly, or take a reference. */
static bool is_handed_over(const lf_source *s, int at)
{
    if (!lf_is_any(s, at - 1, "( ,") || !lf_is_any(s, at + 1, ") ,"))
        return false;
    while (!lf_is_any(s, --at, "( [ { #"))
        if (lf_is_any(s, at, ") ] }"))
            at = s->code[at]->partner;
    const lf_symbol *callee = s->code[at - 1]->symbol;
    return lf_is(s, at, "(") && !lf_is(s, at - 1, "if") && !(callee && callee->function && !callee->macro);
}

bool lf_may_change(const lf_source *s, const lf_symbol *variable, lf_span tokens)
{
    for (int at = tokens.from; at < tokens.to; at++) {
        if (s->code[at]->symbol != variable || lf_is_any(s, at - 1, ". ->"))
            continue;
        const lf_token *before = s->code[at - 2];
        const bool is_address = lf_is(s, at - 1, "&") && before->kind == LF_SIGN_TOKEN;
        if (is_assignment(s, at + 1) || lf_is_any(s, at + 1, "++ --") || lf_is_any(s, at - 1, "++ --") ||
            is_address || is_handed_over(s, at))
            return true;
    }
    return variable->is_captured;
}

bool lf_is_named_in(const lf_source *s, const lf_symbol *symbol, lf_span span)
{
    for (int at = span.from; at < span.to; at++)
        if (s->code[at]->symbol == symbol && !s->code[at]->is_cut && !lf_is_any(s, at - 1, ". ->"))
            return true;
    return symbol->is_captured;
}
