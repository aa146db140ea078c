#include "generator/prune/parameters.h"

#include "generator/prune/values.h"

enum { MOST_PARAMETERS = 31 };

/* The next place after `at` that names the same function, or 0. */
static int next_call(const lf_source *s, int at)
{
    const lf_symbol *function = s->code[at]->symbol;
    while (++at < s->code_count)
        if (s->code[at]->symbol == function && !s->code[at]->is_cut && s->code[at]->is_seen_call)
            return at;
    return 0;
}

/* Cuts item i of the list if bit i of `unused` is set. */
static void cut_items(lf_source *s, lf_span list, unsigned unused)
{
    for (int last_kept = 0; list.from < list.to; unused >>= 1) {
        const lf_span item = lf_take_item(s, &list);
        s->code[item.from]->may_move_up = true;
        if (!(unused & 1))
            last_kept = item.to;
        else
            lf_cut(s, item.from, item.to + (item.to < list.to));
        if ((unused & 1) && item.to == list.to)
            lf_cut(s, last_kept, last_kept + 1);
    }
}

void lf_prune_parameters(lf_source *s, int name)
{
    const lf_symbol *function = s->code[name]->symbol;
    const int count = function->parameter_count;
    if (s->code[name]->is_cut || function->has_unseen_calls || function->definitions != 1 ||
        count > MOST_PARAMETERS)
        return;
    const lf_span body = lf_inside(s, lf_after(s, name + 1));
    lf_span list = lf_inside(s, name + 1);
    unsigned unused = 0;
    for (int i = 0; i < count; i++) {
        const int parameter = lf_declared_name(s, lf_take_item(s, &list));
        unused |= (unsigned)(parameter && !lf_is_named_in(s, s->code[parameter]->symbol, body)) << i;
    }
    for (int call = name; unused && (call = next_call(s, call));) {
        list = lf_inside(s, call + 1);
        for (int i = 0; i < count; i++)
            unused &= ~((unsigned)!lf_is_pure(s, lf_take_item(s, &list)) << i);
    }
    /* An empty list would need the word void. */
    unused -= unused && unused == (1U << count) - 1;
    for (int at = name; unused && at; at = next_call(s, at))
        cut_items(s, lf_inside(s, at + 1), unused);
}
