#include "generator/prune/source.h"

#include <stdlib.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static const char *read_gap(lf_token *token, const char *c)
{
    for (;; c++) {
        const bool is_splice = c[0] == '\\' && c[1] == '\n';
        if (is_splice || *c == '\n') {
            token->newlines += !is_splice && token->newlines < 2;
            token->is_continued = is_splice;
            token->spaces = 0;
            c += is_splice;
        } else if (*c == ' ' || *c == '\t' || *c == '\r') {
            token->spaces += token->spaces < 200;
        } else {
            return c;
        }
    }
}

static const char *end_of_comment(const char *c)
{
    const char *end = c[1] == '*' ? strstr(c + 2, "*/") : NULL;
    return end ? end + 2 : c + strcspn(c, c[1] == '*' ? "" : "\n");
}

/* One that is not closed ends with its line. */
static const char *end_of_string(const char *c)
{
    const char quote = *c++;
    for (; *c && *c != '\n' && *c != quote; c++)
        c += *c == '\\' && c[1];
    return c + (*c == quote);
}

static const char *end_of_number(const char *c)
{
    while (is_in_word(*c) || *c == '.' || ((*c == '+' || *c == '-') && strchr("eEpP", c[-1])))
        c++;
    return c;
}

static const char *end_of_sign(const char *c)
{
    const bool is_doubled = c[1] == c[0] && strchr("<>+-&|#:", *c);
    if (is_doubled)
        return c + 2 + (c[2] == '=' && strchr("<>", *c));
    return c + 1 + ((c[1] == '=' && strchr("<>=!+-*/%&|^", *c)) || (c[0] == '-' && c[1] == '>'));
}

/* Reads the token at or after `text`, without its symbol, and gives its end. At the end its length is 0. */
static const char *read_token(lf_token *token, const char *text)
{
    *token = (lf_token){.kind = LF_SIGN_TOKEN};
    const char *c = token->text = read_gap(token, text);
    if (is_digit(*c) || (*c == '.' && is_digit(c[1]))) {
        token->kind = LF_NUMBER_TOKEN;
        c = end_of_number(c);
    } else if (is_in_word(*c)) {
        token->kind = LF_NAME_TOKEN;
        while (is_in_word(*c))
            c++;
    } else if (*c == '"' || *c == '\'') {
        token->kind = LF_STRING_TOKEN;
        c = end_of_string(c);
    } else if (*c == '/' && (c[1] == '*' || c[1] == '/')) {
        token->kind = LF_COMMENT_TOKEN;
        c = end_of_comment(c);
    } else if (*c) {
        c = end_of_sign(c);
    }
    token->length = (int)(c - token->text);
    return c;
}

static size_t bucket_of(const char *name, int length)
{
    return lf_hash_bytes(name, (size_t)length) % LF_SYMBOL_BUCKETS;
}

lf_symbol *lf_symbol_find(const lf_source *s, const char *name, int length)
{
    lf_symbol *symbol = s->buckets[bucket_of(name, length)];
    while (symbol && (symbol->length != length || memcmp(symbol->name, name, (size_t)length) != 0))
        symbol = symbol->next;
    return symbol;
}

static lf_symbol *symbol_of(lf_source *s, const lf_token *name)
{
    lf_symbol *symbol = lf_symbol_find(s, name->text, name->length);
    if (symbol)
        return symbol;
    lf_symbol **bucket = &s->buckets[bucket_of(name->text, name->length)];
    symbol = &s->symbols[s->symbol_count++];
    *symbol = (lf_symbol){.next = *bucket, .name = name->text, .length = name->length};
    return *bucket = symbol;
}

static void read_tokens(lf_source *s, const char *text)
{
    s->tokens[0] = (lf_token){.text = "", .kind = LF_SIGN_TOKEN};
    for (lf_token *token = s->tokens + 1; token < s->tokens + s->token_count; token++) {
        text = read_token(token, text);
        const bool starts_line = token->newlines || token == s->tokens + 1 || !token->length;
        token->in_directive = starts_line ? lf_token_is(token, "#") : token[-1].in_directive;
        if (token->kind == LF_NAME_TOKEN)
            token->symbol = symbol_of(s, token);
    }
}

lf_source *lf_source_read(const char *text)
{
    lf_source *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    size_t names = 1;
    lf_token token;
    s->token_count = 2;
    for (const char *c = text; c = read_token(&token, c), token.length; s->token_count++)
        names += token.kind == LF_NAME_TOKEN;
    s->tokens = malloc((size_t)s->token_count * sizeof *s->tokens);
    s->code = malloc((size_t)s->token_count * sizeof(lf_token *));
    s->symbols = malloc(names * sizeof *s->symbols);
    if (!s->tokens || !s->code || !s->symbols) {
        lf_source_free(s);
        return NULL;
    }
    read_tokens(s, text);
    return s;
}

void lf_source_free(lf_source *s)
{
    if (!s)
        return;
    free(s->tokens);
    free(s->code);
    free(s->symbols);
    free(s);
}

bool lf_pair_brackets(lf_source *s, lf_span span)
{
    /* The open ones form a stack, in which each names the one before as its partner. */
    int open = 0;
    for (int at = span.from; at < span.to; at++) {
        lf_token *token = s->code[at];
        if (token->in_directive && !s->code[span.from - 1]->in_directive)
            continue;
        if (token->length == 1 && strchr("([{", *token->text)) {
            token->partner = open;
            open = at;
        } else if (token->length == 1 && strchr(")]}", *token->text)) {
            if (!open)
                return false;
            s->code[open]->last = at;
            token->partner = open;
            open = s->code[open]->partner;
        }
    }
    return !open;
}

bool lf_is_any(const lf_source *s, int at, const char *texts)
{
    const lf_token *token = s->code[at];
    for (const char *c = texts; token->length && (c = strchr(c, *token->text)); c++)
        if ((c == texts || c[-1] == ' ') && strncmp(c, token->text, (size_t)token->length) == 0 &&
            (c[token->length] == ' ' || !c[token->length]))
            return true;
    return false;
}

int lf_find(const lf_source *s, lf_span span, const char *text)
{
    for (int at = span.from; at < span.to; at = lf_after(s, at))
        if (lf_is(s, at, text))
            return at;
    return span.to;
}

lf_span lf_take_item(const lf_source *s, lf_span *list)
{
    const lf_span item = {list->from, lf_find(s, *list, ",")};
    list->from = item.to + 1;
    return item;
}

void lf_cut(lf_source *s, int from, int to)
{
    for (lf_token *token = s->code[from]; from < to && token <= s->code[to - 1]; token++)
        token->is_cut = true;
}

void lf_cut_with_comments(lf_source *s, int from, int to)
{
    for (lf_token *token = s->code[from] - 1; token->kind == LF_COMMENT_TOKEN && token->newlines; token--)
        token->is_cut = true;
    lf_cut(s, from, to);
}

bool lf_has_survivor(const lf_source *s, lf_span span)
{
    for (int at = span.from; at < span.to; at++)
        if (!s->code[at]->is_cut)
            return true;
    return false;
}
