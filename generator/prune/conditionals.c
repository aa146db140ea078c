#include "generator/prune/conditionals.h"

#include "generator/prune/values.h"

enum { MOST_NESTING = 32 };

typedef enum {
    SEEKING, /* no group has been taken yet */
    TAKING,
    DONE, /* an earlier group was taken, or the whole lies in one that was not */
    OPEN  /* the compiler decides */
} progress;

typedef struct {
    lf_source *s;
    struct {
        progress progress;
        int start; /* the # of its #if, if it is open */
    } nest[MOST_NESTING];
    int depth;
    bool is_regular;
} reader;

bool lf_is_directive(const lf_source *s, int at, const char *names)
{
    return lf_is(s, at, "#") && s->code[at]->last > at && lf_is_any(s, at + 1, names);
}

static bool is_skipping(const reader *r)
{
    return r->depth && (r->nest[r->depth - 1].progress == SEEKING || r->nest[r->depth - 1].progress == DONE);
}

static void append(lf_source *s, lf_token *token)
{
    token->last = s->code_count;
    s->code[s->code_count++] = token;
}

static lf_truth condition_of(const lf_source *s, int hash)
{
    const lf_span condition = {hash + 2, lf_after(s, hash)};
    lf_variables none;
    none.count = none.depth = 0;
    none.is_condition = true;
    if (lf_is(s, hash + 1, "else"))
        return LF_ALWAYS;
    if (lf_is_any(s, hash + 1, "if elif"))
        return lf_truth_of(s, &none, condition);
    const lf_truth defined = lf_is_defined(s->code[condition.from]->symbol);
    return lf_is(s, hash + 1, "ifdef") ? defined : lf_negated(defined);
}

/* Goes on to the group that the directive starts. Gives whether the directive stays. */
static bool start_group(reader *r, int hash)
{
    progress *now = &r->nest[r->depth - 1].progress;
    if (*now == OPEN) {
        r->s->code[hash]->partner = r->nest[r->depth - 1].start;
        return true;
    }
    const lf_truth taken = *now == SEEKING ? condition_of(r->s, hash) : LF_NEVER;
    *now = *now != SEEKING ? DONE : taken == LF_NEVER ? SEEKING : taken == LF_ALWAYS ? TAKING : OPEN;
    r->nest[r->depth - 1].start = hash;
    /* The first that stays must be an #if. */
    if (*now == OPEN && lf_is(r->s, hash + 1, "elif")) {
        r->s->code[hash + 1]->text += 2;
        r->s->code[hash + 1]->length -= 2;
    }
    return *now == OPEN;
}

static void note_macro(const reader *r, int hash)
{
    lf_symbol *symbol = r->s->code[hash + 2]->symbol;
    if (!symbol)
        return;
    if (lf_is(r->s, hash + 1, "undef")) {
        symbol->definitions += 2;
        return;
    }
    symbol->definitions++;
    r->s->code[hash]->earlier = symbol->macro;
    symbol->macro = hash;
    for (int i = 0; i < r->depth; i++)
        symbol->is_conditional |= r->nest[i].progress == OPEN;
}

/* Gives whether the directive stays. */
static bool follow(reader *r, int hash)
{
    const lf_source *s = r->s;
    if (lf_is_directive(s, hash, "if ifdef ifndef") && r->depth < MOST_NESTING) {
        r->nest[r->depth].progress = is_skipping(r) ? DONE : SEEKING;
        r->depth++;
        return start_group(r, hash);
    }
    if (lf_is_directive(s, hash, "elif else") && r->depth)
        return start_group(r, hash);
    if (lf_is_directive(s, hash, "endif") && r->depth) {
        r->depth--;
        s->code[hash]->partner = r->nest[r->depth].start;
        return r->nest[r->depth].progress == OPEN;
    }
    r->is_regular &= !lf_is_directive(s, hash, "if ifdef ifndef elif else endif");
    if (!is_skipping(r) && lf_is_directive(s, hash, "define undef"))
        note_macro(r, hash);
    return !is_skipping(r);
}

/* Gives the token after the directive. */
static lf_token *read_directive(reader *r, lf_token *first)
{
    lf_source *s = r->s;
    const int hash = s->code_count;
    lf_token *end = first;
    for (; end == first || (end->in_directive && !end->newlines); end++)
        if (end->kind != LF_COMMENT_TOKEN)
            append(s, end);
    first->last = s->code_count - 1;
    /* What looks past the directive finds an empty token. */
    s->code[s->code_count] = s->tokens;
    const bool is_paired = lf_pair_brackets(s, (lf_span){hash + 1, s->code_count});
    if (follow(r, hash)) {
        r->is_regular &= is_paired;
        return end;
    }
    for (s->code_count = hash; first < end; first++)
        first->is_cut = true;
    return end;
}

/* Whether each group closes the brackets that it opens, and no others. */
static bool groups_are_whole(const lf_source *s)
{
    for (int at = 1; at < s->code_count; at++) {
        if (!lf_is_directive(s, at, "elif else endif"))
            continue;
        int place = s->code[at]->partner;
        while (place < at && !lf_is_any(s, place, ") ] }"))
            place = lf_after(s, place);
        if (place != at)
            return false;
    }
    return true;
}

bool lf_prune_conditionals(lf_source *s)
{
    reader r = {.s = s, .is_regular = true};
    lf_token *last = s->tokens + s->token_count - 1;
    for (lf_token *token = s->tokens; token < last;) {
        if (token->in_directive) {
            token = read_directive(&r, token);
            continue;
        }
        token->is_cut = is_skipping(&r);
        if (!token->is_cut && token->kind != LF_COMMENT_TOKEN)
            append(s, token);
        token++;
    }
    append(s, last);
    return r.is_regular && !r.depth && lf_pair_brackets(s, (lf_span){1, s->code_count - 1}) &&
           groups_are_whole(s);
}
