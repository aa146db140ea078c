/* C declares a name before its use. So going from the last declaration to the first meets all calls of a
 * function before the function itself, and one pass finds both what is used and with which arguments. */
#include "generator/prune/prune.h"

#include "generator/prune/conditionals.h"
#include "generator/prune/members.h"
#include "generator/prune/parameters.h"
#include "generator/prune/print.h"
#include "generator/prune/statements.h"
#include "generator/prune/values.h"

#include <stdlib.h>

typedef enum {
    KEPT, /* whatever is not understood */
    DIRECTIVE,
    FUNCTION,
    TYPE_OR_TABLE,
    ENUMERATION
} item_kind;

/* A directive or a declaration, outside functions. */
typedef struct {
    item_kind kind;
    lf_span span;
    int name;
} item;

static void use(lf_source *s, lf_symbol *symbol, bool is_seen_call);

static void use_all_from(lf_source *s, const char *prefix, int length)
{
    for (lf_symbol *symbol = s->symbols; symbol < s->symbols + s->symbol_count; symbol++)
        if (symbol->length >= length && memcmp(symbol->name, prefix, (size_t)length) == 0)
            use(s, symbol, false);
}

static bool is_macro_parameter(const lf_source *s, int define, const lf_symbol *symbol)
{
    const int open = define + 3;
    const bool has_parameters = open < lf_after(s, define) && lf_is(s, open, "(") && !s->code[open]->spaces;
    for (int at = open; has_parameters && at < s->code[open]->last; at++)
        if (s->code[at]->symbol == symbol)
            return true;
    return false;
}

static void use_macro(lf_source *s, int define)
{
    for (int at = define + 3; at < lf_after(s, define); at++) {
        const lf_token *token = s->code[at];
        const bool is_given = token->symbol && is_macro_parameter(s, define, token->symbol);
        if (lf_is(s, at + 1, "##") && !lf_is(s, at - 1, "##"))
            use_all_from(s, token->text, is_given ? 0 : token->length);
        else if (token->symbol && !is_given)
            use(s, token->symbol, false);
    }
}

static void use(lf_source *s, lf_symbol *symbol, bool is_seen_call)
{
    symbol->has_unseen_calls |= !is_seen_call;
    if (symbol->is_used)
        return;
    symbol->is_used = true;
    for (int define = symbol->macro; define; define = s->code[define]->earlier)
        use_macro(s, define);
}

/* Uses all that is named by the tokens that are left, except at the place `declared`. */
static void use_names(lf_source *s, lf_span span, int declared)
{
    for (int at = span.from; at < span.to; at++) {
        const lf_token *token = s->code[at];
        const bool is_member = lf_is_any(s, at - 1, ". ->");
        if (token->symbol && !token->is_cut && at != declared && (!is_member || token->symbol->macro))
            use(s, token->symbol, token->is_seen_call);
    }
}

/* Calls `visit` for each of the source's names in a user's text. It says which follow "define" or "undef". */
static void visit_foreign(lf_source *s, const char *text, void (*visit)(lf_source *, lf_symbol *, bool))
{
    /* Comments and strings count too, so no way of writing those can hide a name. */
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    bool is_defined = false;
    for (size_t length; *(text += strcspn(text, letters)); text += length) {
        length = strspn(text, letters);
        lf_symbol *symbol = lf_symbol_find(s, text, (int)length);
        if (symbol)
            visit(s, symbol, is_defined);
        is_defined = strncmp(text, "define", 6) == 0 || strncmp(text, "undef", 5) == 0;
    }
}

static void distrust_if_defined(lf_source *s, lf_symbol *symbol, bool is_defined)
{
    (void)s;
    symbol->definitions += is_defined && symbol->definitions < 2 ? 2 : 0;
}

static void use_foreign(lf_source *s, lf_symbol *symbol, bool is_defined)
{
    (void)is_defined;
    symbol->is_foreign = true;
    use(s, symbol, false);
}

/* Whether the text may join letters into a name that it does not show. */
static bool pastes_names(const char *text)
{
    for (const char *c = text; (c = strchr(c, '\\')); c++)
        if (c > text && c[-1] != ' ' && c[-1] != '\t' && c[1 + strspn(c + 1, " \t\r")] == '\n')
            return true;
    return strstr(text, "##") || strstr(text, "%:") || strstr(text, "?\?=") || strstr(text, "?\?/");
}

/* Whether the token makes a declaration static, so that nothing outside the unit can need it. */
static bool is_static(const lf_source *s, int at)
{
    const lf_symbol *symbol = s->code[at]->symbol;
    for (int define = symbol ? symbol->macro : 0; define; define = s->code[define]->earlier)
        if (lf_after(s, define) == define + 3 || !lf_is(s, define + 3, "static"))
            return false;
    return lf_is(s, at, "static") || (symbol && symbol->macro);
}

/* The name that a typedef or a table declares, or 0 if it may declare others too. */
static int only_name(const lf_source *s, lf_span span)
{
    int name = 0;
    span.to = lf_find(s, span, ",") < span.to ? span.from : lf_find(s, span, "=");
    for (int at = span.from; at < span.to; at = lf_after(s, at)) {
        const bool is_tag = lf_is_any(s, at - 1, "struct union") && lf_is(s, at + 1, "{");
        const bool takes_arguments =
            s->code[at]->symbol && (s->code[at]->symbol->macro || lf_is(s, at, "__attribute__"));
        if (lf_is(s, at, "enum") || (lf_is(s, at + 1, "(") && !takes_arguments) ||
            (is_tag && s->code[at]->symbol != s->code[lf_after(s, at + 1)]->symbol))
            return 0;
        name = s->code[at]->symbol && !takes_arguments ? at : name;
    }
    return name;
}

/* Whether each entry starts with a name, and no directive stands between them. */
static bool is_list_of_names(const lf_source *s, lf_span list)
{
    bool is_plain = lf_find(s, list, "#") == list.to;
    while (is_plain && list.from < list.to)
        is_plain = s->code[lf_take_item(s, &list).from]->symbol;
    return is_plain;
}

/* The item that starts at that place. */
static item read_item(const lf_source *s, int start)
{
    if (lf_is(s, start, "#"))
        return (item){DIRECTIVE, {start, lf_after(s, start)}, 0};
    int at = start;
    bool is_whole = true;
    for (; !lf_is(s, at, ";") && !(lf_is(s, at, "{") && lf_is(s, at - 1, ")")); at = lf_after(s, at)) {
        if (!s->code[at]->length)
            return (item){KEPT, {start, at}, 0};
        is_whole &= !s->code[at]->in_directive;
    }
    item found = {KEPT, {start, lf_after(s, at)}, 0};
    if (is_whole && lf_is(s, at, "{"))
        found.name = s->code[s->code[at - 1]->partner - 1]->symbol ? s->code[at - 1]->partner - 1 : 0;
    else if (is_whole && (lf_is(s, start, "typedef") || is_static(s, start)))
        found.name = only_name(s, found.span);
    if (found.name)
        found.kind = lf_is(s, at, "{") ? FUNCTION : TYPE_OR_TABLE;
    else if (lf_is(s, start, "enum") && lf_is(s, start + 1, "{") && lf_after(s, start + 1) == at &&
             is_list_of_names(s, lf_inside(s, start + 1)))
        found.kind = ENUMERATION;
    return found;
}

static void note_enumerators(const lf_source *s, lf_span list)
{
    lf_variables none;
    none.count = none.depth = 0;
    none.is_condition = false;
    lf_values value = {1, {-1}, false};
    while (list.from < list.to) {
        const lf_span entry = lf_take_item(s, &list);
        lf_symbol *symbol = s->code[entry.from]->symbol;
        if (entry.to > entry.from + 1)
            value = lf_evaluate(s, &none, (lf_span){entry.from + 2, entry.to});
        else
            value.value[0] = (int)((unsigned)value.value[0] + 1);
        symbol->definitions++;
        symbol->is_enumerator = value.count == 1 && !value.is_unsigned;
        symbol->value = value.value[0];
    }
}

/* Whether the body is const declarations and then a return, none of which has an effect. */
static bool is_pure_body(const lf_source *s, lf_span body)
{
    for (int end; lf_is(s, body.from, "const"); body.from = end + 1) {
        end = lf_find(s, body, ";");
        for (lf_span list = {body.from, end}; list.from < list.to;) {
            const lf_span entry = lf_take_item(s, &list);
            if (end == body.to || !lf_is_pure(s, (lf_span){lf_find(s, entry, "=") + 1, entry.to}))
                return false;
        }
    }
    return lf_is(s, body.from, "return") && lf_find(s, body, ";") == body.to - 1 &&
           lf_is_pure(s, (lf_span){body.from + 1, body.to});
}

/* Whether the body only casts to void. */
static bool is_empty_body(const lf_source *s, lf_span body)
{
    return body.from == body.to ||
           (lf_is(s, body.from + 1, "void") && lf_find(s, body, ";") == body.to - 1 && lf_is_pure(s, body));
}

/* Its arguments take their room from `room`, and the rest of that is returned. */
static lf_values *note_function(const lf_source *s, int name, lf_values *room)
{
    lf_symbol *symbol = s->code[name]->symbol;
    const lf_span body = lf_inside(s, lf_after(s, name + 1));
    int count = 0;
    for (lf_span list = lf_inside(s, name + 1); list.from < list.to && !lf_is(s, list.from + 1, ")"); count++)
        lf_take_item(s, &list);
    /* Twins for the GPU and the CPU share their calls. */
    symbol->has_unseen_calls |= symbol->function && count != symbol->parameter_count;
    symbol->is_pure = is_pure_body(s, body);
    symbol->is_empty = is_empty_body(s, body);
    symbol->definitions++;
    symbol->function = name + 1;
    symbol->parameter_count = count;
    symbol->arguments = memset(room, 0, (size_t)count * sizeof *room);
    return room + count;
}

static void note_macro(const lf_source *s, int define)
{
    const int open = define + 3, end = lf_after(s, define);
    const lf_span body = {open < end ? lf_after(s, open) : end, end};
    if (body.from < end && s->code[define + 2]->symbol && lf_is(s, open, "(") && !s->code[open]->spaces &&
        lf_is(s, body.from, "(") && lf_after(s, body.from) == end)
        s->code[define + 2]->symbol->is_pure = lf_is_pure(s, body);
    for (int at = define + 3; at < lf_after(s, define); at++) {
        lf_symbol *symbol = s->code[at]->symbol;
        if (symbol && !is_macro_parameter(s, define, symbol) && !lf_is_any(s, at - 1, ". ->"))
            symbol->is_captured |= !lf_is(s, at + 1, "(");
    }
}

/* Gives their count. */
static int read_items(lf_source *s, item *items, lf_values *room)
{
    int count = 0;
    for (int at = 1; at < s->code_count - 1; at = items[count++].span.to) {
        item *it = &items[count];
        *it = read_item(s, at);
        if (it->kind == FUNCTION)
            room = note_function(s, it->name, room);
        else if (it->kind == ENUMERATION)
            note_enumerators(s, lf_inside(s, at + 1));
        else if (lf_is_directive(s, at, "define"))
            note_macro(s, at);
        for (int inner = at; lf_is(s, at, "typedef") && inner < it->span.to; inner++)
            s->code[inner]->is_in_type = true;
    }
    return count;
}

/* Gives whether any of the list stays. An enumerator without a value needs the one before it. */
static bool prune_enumerators(lf_source *s, lf_span list, bool *needs_previous)
{
    if (list.from >= list.to)
        return false;
    const lf_span entry = lf_take_item(s, &list);
    const bool later_stays = prune_enumerators(s, list, needs_previous);
    const bool stays = *needs_previous || s->code[entry.from]->symbol->is_used;
    *needs_previous = stays && entry.to == entry.from + 1;
    const int end = entry.to + lf_is(s, entry.to, ",");
    if (stays)
        use_names(s, entry, entry.from);
    if (!stays || (!later_stays && !s->code[entry.from]->newlines))
        lf_cut(s, stays ? entry.to : entry.from, end);
    return stays || later_stays;
}

/* Cuts the groups at the end of a conditional that have lost all their text, from the #endif back. */
static void prune_empty_groups(lf_source *s, int hash)
{
    int end = hash;
    for (int at = hash;
         at < s->code_count && !(lf_is_directive(s, end, "endif") && s->code[end]->partner == hash); at++)
        end = at;
    for (int at = end - 1; at >= hash; at--) {
        const bool is_own =
            at == hash || (lf_is_directive(s, at, "elif else") && s->code[at]->partner == hash);
        if (is_own && !lf_has_survivor(s, (lf_span){lf_after(s, at), end}))
            lf_cut(s, at, at == hash ? lf_after(s, end) : end);
        else if (is_own)
            use_names(s, (lf_span){at + 2, lf_after(s, at)}, 0);
    }
}

static void prune_directive(lf_source *s, lf_span span)
{
    if (lf_is_directive(s, span.from, "if ifdef ifndef"))
        prune_empty_groups(s, span.from);
    else if (lf_is_directive(s, span.from, "define") && s->code[span.from + 2]->symbol &&
             !s->code[span.from + 2]->symbol->is_used)
        lf_cut(s, span.from, span.to);
    else if (!lf_is_directive(s, span.from, "define undef elif else endif"))
        use_names(s, span, 0);
}

static void prune_item(lf_source *s, item it)
{
    bool needs_previous = false;
    if (it.kind == DIRECTIVE) {
        prune_directive(s, it.span);
    } else if (it.kind == ENUMERATION) {
        if (!prune_enumerators(s, lf_inside(s, it.span.from + 1), &needs_previous))
            lf_cut(s, it.span.from, it.span.to);
    } else if (it.kind != KEPT && !s->code[it.name]->symbol->is_used) {
        lf_cut(s, it.span.from, it.span.to);
    } else if (it.kind != KEPT) {
        if (it.kind == FUNCTION)
            lf_prune_function(s, it.name + 1);
        use_names(s, it.span, it.name);
    }
}

/* False without memory. */
static bool prune_declarations(lf_source *s, const char *foreign, const char *private_types)
{
    item *items = malloc((size_t)s->code_count * sizeof *items);
    lf_values *arguments = malloc((size_t)s->code_count * sizeof *arguments);
    const int count = items && arguments ? read_items(s, items, arguments) : 0;
    visit_foreign(s, foreign, use_foreign);
    for (int i = 0; i < count; i++)
        if (items[i].kind == KEPT)
            use_names(s, items[i].span, 0);
        else if (items[i].kind == FUNCTION && !is_static(s, items[i].span.from))
            use(s, s->code[items[i].name]->symbol, false);
    for (int i = count - 1; i >= 0; i--)
        prune_item(s, items[i]);
    for (const item *it = items; private_types && count && it < items + count; it++)
        if (it->kind == FUNCTION)
            lf_prune_parameters(s, it->name);
        else if (it->kind == TYPE_OR_TABLE && lf_is_any(s, it->name, private_types) &&
                 lf_is(s, it->name - 1, "}"))
            lf_prune_members(s, s->code[it->name - 1]->partner);
    const bool had_memory = items && arguments;
    free(items);
    free(arguments);
    return had_memory;
}

/* Without `private_types` it leaves parameters and members alone. */
static void prune_once(lf_text *out, const char *unit, const char *foreign, const char *private_types)
{
    if (pastes_names(foreign)) {
        lf_text_print(out, "%s", unit);
        return;
    }
    lf_source *s = lf_source_read(unit);
    if (s)
        visit_foreign(s, foreign, distrust_if_defined);
    if (s && (!lf_prune_conditionals(s) || prune_declarations(s, foreign, private_types)))
        lf_source_print(out, s);
    else
        out->failed = true;
    lf_source_free(s);
}

void lf_prune(lf_text *out, const char *unit, const char *foreign)
{
    prune_once(out, unit, foreign, NULL);
}

void lf_prune_thoroughly(lf_text *out, const char *unit, const char *foreign, const char *private_types)
{
    lf_text text = {0};
    lf_text_print(&text, "%s", unit);
    /* Each round may take away the last use of something. */
    for (size_t before = SIZE_MAX; text.length < before && !text.failed;) {
        lf_text next = {0};
        before = text.length;
        prune_once(&next, lf_text_string(&text), foreign, private_types);
        lf_text_free(&text);
        text = next;
    }
    lf_text_append(out, lf_text_string(&text), text.length);
    out->failed |= text.failed;
    lf_text_free(&text);
}
