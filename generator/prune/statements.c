#include "generator/prune/statements.h"

#include "generator/prune/conditionals.h"
#include "generator/prune/expressions.h"

#include <limits.h>

enum { INDENT = 4 };

typedef struct {
    lf_source *s;
    lf_variables scope;
} pruner;

/* A loop may have a #pragma, or a macro that is one, before its keyword. 0 for any other statement. */
static int loop_keyword(const lf_source *s, int at)
{
    if (!lf_is_any(s, at, "for while") && (lf_is_directive(s, at, "pragma") || s->code[at]->symbol))
        at = lf_after(s, at);
    return lf_is_any(s, at, "for while") && lf_is(s, at + 1, "(") ? at : 0;
}

static int statement_end(const lf_source *s, int at);

/* Between its statements a block may have conditionals, and a function's body any directive. */
static bool is_plain_block(const lf_source *s, int brace, bool is_body)
{
    int at = brace + 1;
    while (at && at < s->code[brace]->last) {
        const bool stands_alone = lf_is_directive(s, at, "if ifdef ifndef elif else endif") ||
                                  (is_body && lf_is_directive(s, at, "define undef"));
        at = stands_alone ? lf_after(s, at) : statement_end(s, at);
    }
    return at != 0;
}

static int simple_statement_end(const lf_source *s, int start)
{
    for (int at = start; s->code[at]->length; at = lf_after(s, at)) {
        if (lf_is(s, at, ";"))
            return at + 1;
        /* These show a label, or a macro that stands for the head of a statement. */
        if (lf_is_any(s, at, "} # if else for while do switch case goto") ||
            (lf_is(s, at, "{") && lf_is(s, at - 1, ")")) || (at == start + 1 && lf_is(s, at, ":")))
            return 0;
        for (int inner = at; inner < lf_after(s, at); inner++)
            if (s->code[inner]->in_directive)
                return 0;
    }
    return 0;
}

/* The place after the statement, or 0 if it has a form that is not understood. */
static int statement_end(const lf_source *s, int at)
{
    if (lf_is(s, at, "{"))
        return is_plain_block(s, at, false) ? lf_after(s, at) : 0;
    if (lf_is(s, at, "if") && lf_is(s, at + 1, "(")) {
        const int end = statement_end(s, lf_after(s, at + 1));
        return end && lf_is(s, end, "else") ? statement_end(s, end + 1) : end;
    }
    const int keyword = lf_is_any(s, at, "do else") ? 0 : loop_keyword(s, at);
    return keyword ? statement_end(s, lf_after(s, keyword + 1)) : simple_statement_end(s, at);
}

static bool is_gone(const lf_source *s, int statement)
{
    return !lf_has_survivor(s, (lf_span){statement, statement_end(s, statement)});
}

static void outdent(lf_source *s, lf_span span)
{
    for (lf_token *token = s->code[span.from - 1] + 1; token < s->code[span.to]; token++)
        if (token->newlines && token->spaces >= INDENT)
            token->spaces -= INDENT;
}

static bool prune_statement(pruner *p, int at, bool in_block);

/* What one group of a conditional has declared may be otherwise in the next. */
static void forget_since(lf_variables *scope, int place)
{
    for (int i = 0; i < scope->count && i < LF_MOST_VARIABLES; i++)
        if (scope->variables[i].name > place)
            scope->variables[i].values = lf_any_value;
}

/* Cuts the variables of a declaration that nothing names before `end`, from the last to the first. `list` is
 * what remains to be looked at, and `type` where the declaration starts. Gives whether any of those stays. */
static bool prune_variables(lf_source *s, int type, lf_span list, int end)
{
    if (list.from >= list.to)
        return false;
    const lf_span item = lf_take_item(s, &list);
    const bool later_stays = prune_variables(s, type, list, end);
    const int name = lf_declared_name(s, item), equals = lf_find(s, item, "=");
    int start = name;
    while (name && lf_is(s, start - 1, "*"))
        start--;
    if (!name || lf_is(s, name - 1, "const") ||
        lf_is_named_in(s, s->code[name]->symbol, (lf_span){item.to, end}) ||
        !lf_is_pure(s, (lf_span){equals + 1, item.to})) {
        if (!later_stays && lf_is(s, item.to, ","))
            lf_cut(s, item.to, item.to + 1);
        return true;
    }
    lf_cut(s, start, item.to + lf_is(s, item.to, ","));
    if (item.from == type && later_stays)
        s->code[list.from]->newlines = 0;
    return later_stays;
}

/* The same for each declaration in the rest of a block. */
static void prune_declarations(lf_source *s, lf_span rest)
{
    if (rest.from >= rest.to)
        return;
    const bool is_directive = lf_is(s, rest.from, "#");
    const int end = is_directive ? lf_after(s, rest.from) : statement_end(s, rest.from);
    prune_declarations(s, (lf_span){end, rest.to});
    const lf_span list = {rest.from, end - 1};
    const bool is_plain = !is_directive && !loop_keyword(s, rest.from) && lf_is_declaration(s, list) &&
                          !lf_is_any(s, rest.from, "typedef struct union enum using");
    if (is_plain && !s->code[rest.from]->is_cut && !prune_variables(s, rest.from, list, rest.to))
        lf_cut_with_comments(s, rest.from, end);
}

/* Whether the rest of the block has one, after which control may get where it could not before. */
static bool directive_follows(const lf_source *s, int at)
{
    while (!lf_is(s, at, "}") && (!lf_is(s, at, "#") || lf_is_directive(s, at, "pragma")))
        at = lf_after(s, at);
    return lf_is(s, at, "#");
}

/* Each of the functions that prune a statement gives whether control never reaches its end. */
static bool prune_block(pruner *p, int brace)
{
    lf_source *s = p->s;
    const int outer = p->scope.count;
    bool leaves = false;
    for (int at = brace + 1, end; at < s->code[brace]->last; at = end) {
        const bool is_directive = lf_is(s, at, "#") && !lf_is_directive(s, at, "pragma");
        end = is_directive ? lf_after(s, at) : statement_end(s, at);
        if (lf_is_directive(s, at, "elif else endif"))
            forget_since(&p->scope, s->code[at]->partner);
        if (is_directive)
            leaves = false;
        else if (leaves && (!lf_is_declaration(s, (lf_span){at, end}) || !directive_follows(s, at)))
            lf_cut_with_comments(s, at, end);
        else
            leaves |= prune_statement(p, at, true);
    }
    prune_declarations(s, lf_inside(s, brace));
    p->scope.count = outer;
    return leaves;
}

static bool declares(const lf_source *s, int brace)
{
    for (int at = brace + 1; at < s->code[brace]->last; at = lf_after(s, at))
        if (!s->code[at]->is_cut && (lf_is_any(s, at - 1, "{ } ;") || s->code[at - 1]->in_directive) &&
            !loop_keyword(s, at) && !lf_is(s, at, "else") &&
            lf_is_declaration(s, (lf_span){at, s->code_count}))
            return true;
    return false;
}

/* Leaves only the branch, of the if that spans `whole`. */
static bool keep_branch(pruner *p, lf_span whole, int branch, bool in_block)
{
    lf_source *s = p->s;
    const int end = statement_end(s, branch);
    const bool leaves = prune_statement(p, branch, in_block && lf_is(s, branch, "if"));
    lf_cut(s, whole.from, branch);
    lf_cut(s, end, whole.to);
    if (is_gone(s, branch)) {
        lf_cut_with_comments(s, whole.from, whole.to);
    } else if (!lf_is(s, branch, "{")) {
        if (s->code[branch]->newlines && (in_block || !lf_is(s, whole.from - 1, "else")))
            outdent(s, (lf_span){branch, end});
    } else if (in_block && (!declares(s, branch) || lf_is(s, whole.to, "}") ||
                            (leaves && !directive_follows(s, whole.to)))) {
        lf_cut(s, branch, branch + 1);
        lf_cut(s, end - 1, end);
        outdent(s, lf_inside(s, branch));
    }
    return leaves;
}

static bool prune_branch(pruner *p, int branch, lf_span condition, lf_truth truth)
{
    const int outer = p->scope.count;
    lf_narrow(p->s, &p->scope, condition, truth);
    const bool leaves = prune_statement(p, branch, false);
    p->scope.count = outer;
    return leaves;
}

static bool prune_if(pruner *p, lf_span whole, bool in_block)
{
    lf_source *s = p->s;
    const lf_span condition = lf_inside(s, whole.from + 1);
    const int yes = condition.to + 1, after_yes = statement_end(s, yes), no = after_yes + 1;
    const bool has_else = after_yes < whole.to;
    const lf_truth taken = lf_truth_of(s, &p->scope, condition);
    if (taken == LF_ALWAYS || (taken == LF_NEVER && has_else))
        return keep_branch(p, whole, taken == LF_ALWAYS ? yes : no, in_block);
    if (taken == LF_NEVER) {
        lf_cut_with_comments(s, whole.from, whole.to);
        return false;
    }
    lf_prune_expression(s, &p->scope, condition, LF_TESTED);
    const bool yes_leaves = prune_branch(p, yes, condition, LF_ALWAYS),
               no_leaves = has_else && prune_branch(p, no, condition, LF_NEVER);
    if (yes_leaves && in_block)
        lf_narrow(s, &p->scope, condition, LF_NEVER);
    const bool is_no_gone = !has_else || is_gone(s, no);
    if (is_gone(s, yes) && is_no_gone && lf_is_pure(s, condition)) {
        lf_cut_with_comments(s, whole.from, whole.to);
        return false;
    }
    s->code[condition.to]->has_empty_body = is_gone(s, yes);
    /* Without this else, one that follows would belong to this if. */
    if (has_else && is_no_gone && lf_is(s, whole.to, "else"))
        s->code[after_yes]->has_empty_body = true;
    else if (has_else && is_no_gone)
        lf_cut(s, after_yes, no);
    return yes_leaves && no_leaves;
}

static void prune_simple(pruner *p, lf_span statement)
{
    lf_source *s = p->s;
    if (!lf_is_declaration(s, statement)) {
        const bool returns = lf_is(s, statement.from, "return");
        statement.from += returns;
        lf_prune_expression(s, &p->scope, statement, returns ? LF_CONVERTED : LF_AS_IT_IS);
        return;
    }
    lf_bind_declaration(s, &p->scope, statement);
    while (statement.from < statement.to) {
        const lf_span item = lf_take_item(s, &statement);
        lf_prune_expression(s, &p->scope, (lf_span){lf_find(s, item, "=") + 1, item.to}, LF_CONVERTED);
    }
}

/* The values that the counter of a for loop has in its body: none if the loop ends at once. */
static lf_values rounds_of(pruner *p, lf_span start, lf_span condition, lf_span step, lf_span body)
{
    const lf_source *s = p->s;
    const int outer = p->scope.count, counter = start.from + 1;
    if (!lf_is(s, start.from, "int") || !lf_is(s, counter + 1, "=") || lf_find(s, start, ",") < start.to ||
        !lf_is_pure(s, (lf_span){counter + 2, start.to}))
        return lf_any_value;
    const lf_symbol *symbol = s->code[counter]->symbol;
    const bool counts_up = step.to == step.from + 2 && s->code[step.from]->symbol == symbol &&
                           lf_is(s, step.from + 1, "++") && !lf_may_change(s, symbol, body);
    lf_values rounds = {0}, next = lf_evaluate(s, &p->scope, (lf_span){counter + 2, start.to});
    next.is_unsigned = false;
    while (rounds.count != LF_ANY_VALUE) {
        lf_bind(&p->scope, counter, next);
        const bool ends = lf_truth_of(s, &p->scope, condition) == LF_NEVER;
        p->scope.count = outer;
        if (ends)
            break;
        rounds = counts_up && next.count == 1 && next.value[0] < INT_MAX && lf_is_pure(s, condition)
                     ? lf_values_join(rounds, next)
                     : lf_any_value;
        next.value[0] += rounds.count > 0;
    }
    return rounds;
}

static void prune_loop(pruner *p, lf_span whole, int keyword)
{
    lf_source *s = p->s;
    const int outer = p->scope.count;
    lf_span head = lf_inside(s, keyword + 1);
    const lf_span start = {head.from, lf_find(s, head, ";")}, body = {head.to + 1, whole.to};
    lf_values rounds = lf_any_value;
    if (start.to < head.to) {
        const lf_span condition = {start.to + 1, lf_find(s, (lf_span){start.to + 1, head.to}, ";")};
        head.from = condition.to + 1;
        rounds = rounds_of(p, start, condition, head, body);
        prune_simple(p, start);
        lf_prune_expression(s, &p->scope, condition, LF_TESTED);
    }
    lf_prune_expression(s, &p->scope, head, LF_AS_IT_IS);
    if (rounds.count > 0)
        lf_bind(&p->scope, start.from + 1, rounds);
    if (rounds.count)
        prune_statement(p, body.from, false);
    s->code[head.to]->has_empty_body = is_gone(s, body.from);
    if (rounds.count != LF_ANY_VALUE && (!rounds.count || is_gone(s, body.from)))
        lf_cut_with_comments(s, whole.from, whole.to);
    p->scope.count = outer;
}

static bool is_idle_call(const lf_source *s, lf_span statement)
{
    const lf_symbol *callee = s->code[statement.from]->symbol;
    return callee && callee->is_empty && callee->definitions == 1 && lf_is(s, statement.from + 1, "(") &&
           lf_after(s, statement.from + 1) == statement.to && lf_is_pure(s, lf_inside(s, statement.from + 1));
}

/* `in_block` says that several statements may take its place. */
static bool prune_statement(pruner *p, int at, bool in_block)
{
    lf_source *s = p->s;
    const lf_span whole = {at, statement_end(s, at)}, simple = {at, whole.to - 1};
    if (lf_is(s, at, "if"))
        return prune_if(p, whole, in_block);
    if (lf_is(s, at, "{")) {
        const bool leaves = prune_block(p, at);
        if (at + 2 < whole.to && !lf_has_survivor(s, lf_inside(s, at)))
            lf_cut(s, at, whole.to);
        return leaves;
    }
    if (loop_keyword(s, at))
        prune_loop(p, whole, loop_keyword(s, at));
    else if (is_idle_call(s, simple))
        lf_cut_with_comments(s, at, whole.to);
    else
        prune_simple(p, simple);
    return lf_is_any(s, at, "return break continue");
}

static int survivor_before(const lf_source *s, int at)
{
    while (s->code[--at]->is_cut)
        continue;
    return at;
}

/* A branch that left early may now be all that the function has. */
static void cut_last_return(lf_source *s, lf_span body)
{
    const int last = survivor_before(s, body.to) - 1;
    if (lf_is(s, last, "return") && lf_is(s, last + 1, ";") &&
        lf_is_any(s, survivor_before(s, last), "; { }"))
        lf_cut(s, last, last + 2);
}

void lf_prune_function(lf_source *s, int open)
{
    const lf_symbol *function = s->code[open - 1]->symbol;
    const int brace = lf_after(s, open);
    const lf_span body = lf_inside(s, brace);
    if (!is_plain_block(s, brace, true))
        return;
    pruner p;
    p.s = s;
    p.scope.count = p.scope.depth = 0;
    p.scope.is_condition = false;
    const bool knows_calls = !function->has_unseen_calls && !lf_is_named_in(s, function, body);
    int i = 0;
    for (lf_span list = lf_inside(s, open); list.from < list.to; i++) {
        const lf_span parameter = lf_take_item(s, &list);
        const int name = lf_declared_name(s, parameter);
        const bool is_known = knows_calls && i < function->parameter_count &&
                              lf_is_int_parameter(s, parameter) &&
                              !lf_may_change(s, s->code[name]->symbol, body);
        lf_bind(&p.scope, name, is_known ? function->arguments[i] : lf_any_value);
    }
    prune_block(&p, brace);
    cut_last_return(s, body);
}
