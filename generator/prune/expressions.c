#include "generator/prune/expressions.h"

/* Leaves only `kept` of the expression, where that began. */
static void keep_only(lf_source *s, lf_span whole, lf_span kept)
{
    lf_cut(s, whole.from, kept.from);
    lf_cut(s, kept.to, whole.to);
    if (kept.from > whole.from)
        s->code[kept.from]->newlines = 0;
}

static void prune_choice(lf_source *s, const lf_variables *scope, lf_span e, int question, lf_use use)
{
    const int colon = lf_colon_of(s, question, e.to);
    const lf_span condition = {e.from, question}, yes = {question + 1, colon}, no = {colon + 1, e.to};
    /* If its values are known, both sides are integers. */
    const bool may_change_type =
        use != LF_AS_IT_IS || (lf_evaluate(s, scope, e).count > 0 && !lf_evaluate(s, scope, e).is_unsigned);
    const lf_truth taken = may_change_type && colon < e.to ? lf_truth_of(s, scope, condition) : LF_SOMETIMES;
    if (taken == LF_SOMETIMES)
        lf_prune_expression(s, scope, condition, LF_TESTED);
    else
        keep_only(s, e, taken == LF_ALWAYS ? yes : no);
    if (taken != LF_NEVER)
        lf_prune_expression(s, scope, yes, use);
    if (taken != LF_ALWAYS)
        lf_prune_expression(s, scope, no, use);
}

/* Whether the expression's value is 0 or 1 however it is used. */
static bool is_truth_value(const lf_source *s, const lf_variables *scope, lf_span e)
{
    const int op = lf_last_operator(s, e);
    const lf_values v = lf_evaluate(s, scope, e);
    bool is_bit = v.count > 0 && !v.is_unsigned;
    for (int i = 0; i < v.count; i++)
        is_bit &= v.value[i] == 0 || v.value[i] == 1;
    return is_bit || (op && lf_is_any(s, op, "== != < > <= >="));
}

static void prune_logic(lf_source *s, const lf_variables *scope, lf_span e, int op, lf_use use)
{
    const lf_truth deciding = lf_is(s, op, "&&") ? LF_NEVER : LF_ALWAYS;
    const lf_span sides[2] = {{e.from, op}, {op + 1, e.to}};
    const lf_truth left = lf_truth_of(s, scope, sides[0]), right = lf_truth_of(s, scope, sides[1]);
    const int kept = left == deciding || right == lf_negated(deciding)                                ? 0
                     : left == lf_negated(deciding) || (right == deciding && lf_is_pure(s, sides[0])) ? 1
                                                                                                      : -1;
    if (kept >= 0 && (use == LF_TESTED || is_truth_value(s, scope, sides[kept]))) {
        keep_only(s, e, sides[kept]);
        lf_prune_expression(s, scope, sides[kept], use == LF_TESTED ? use : LF_AS_IT_IS);
        return;
    }
    lf_prune_expression(s, scope, sides[0], LF_TESTED);
    lf_prune_expression(s, scope, sides[1], LF_TESTED);
}

static void prune_call(lf_source *s, const lf_variables *scope, int name)
{
    lf_symbol *callee = s->code[name]->symbol;
    int count = 0;
    for (lf_span list = lf_inside(s, name + 1); list.from < list.to; count++) {
        const lf_span argument = lf_take_item(s, &list);
        if (count < callee->parameter_count)
            callee->arguments[count] =
                lf_values_join(callee->arguments[count], lf_evaluate(s, scope, argument));
        lf_prune_expression(s, scope, argument, callee->macro ? LF_AS_IT_IS : LF_CONVERTED);
    }
    s->code[name]->is_seen_call = count == callee->parameter_count;
}

static void prune_operand(lf_source *s, const lf_variables *scope, lf_span e)
{
    for (int at = e.from; at < e.to; at = lf_after(s, at)) {
        const lf_symbol *symbol = s->code[at]->symbol;
        const lf_span inside = lf_inside(s, at);
        if (symbol && symbol->function && lf_is(s, at + 1, "(") && !lf_is_any(s, at - 1, ". -> ::"))
            prune_call(s, scope, at++);
        else if (lf_is_any(s, at, "( [ {") && lf_find(s, inside, ";") == inside.to)
            lf_prune_expression(s, scope, inside, LF_AS_IT_IS);
    }
}

/* Those around an expression of which a single name or number is left. */
static void cut_idle_parentheses(lf_source *s, lf_span e)
{
    int left = 0;
    for (int at = e.from + 1; at < e.to - 1; at++)
        left += !s->code[at]->is_cut;
    if (left == 1 && e.to - e.from > 3) {
        lf_cut(s, e.from, e.from + 1);
        lf_cut(s, e.to - 1, e.to);
    }
}

void lf_prune_expression(lf_source *s, const lf_variables *scope, lf_span e, lf_use use)
{
    const int op = lf_last_operator(s, e);
    if (!op && e.from < e.to && lf_is(s, e.from, "(") && lf_after(s, e.from) == e.to) {
        lf_prune_expression(s, scope, lf_inside(s, e.from), use);
        cut_idle_parentheses(s, e);
    } else if (!op) {
        prune_operand(s, scope, e);
    } else if (lf_is(s, op, "?")) {
        prune_choice(s, scope, e, op, use);
    } else if (lf_is_any(s, op, "&& ||")) {
        prune_logic(s, scope, e, op, use);
    } else {
        lf_prune_expression(s, scope, (lf_span){e.from, op}, LF_AS_IT_IS);
        lf_prune_expression(s, scope, (lf_span){op + 1, e.to},
                            lf_is(s, op, "=") ? LF_CONVERTED : LF_AS_IT_IS);
    }
}
