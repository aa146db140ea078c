#include "generator/base/syntax.h"

#include "generator/base/names.h"

#include <string.h>

#define PUNCTUATION "{}[],:"
#define SPACES " \t\r\n"

/* A string, a punctuation mark, or a run of anything else. Past the last, it has no length. */
typedef struct {
    const char *start;
    size_t length;
    int depth; /* the brackets that are open after it */
} token;

static bool starts_with_any(token t, const char *characters)
{
    return t.length && *t.start && strchr(characters, *t.start);
}

static token next_token(const lf_text *text, token before)
{
    const char *start = before.start ? before.start + before.length : lf_text_string(text);
    const char *end = lf_text_string(text) + text->length;
    token t = {start + strspn(start, SPACES), 0, before.depth};
    if (t.start == end)
        return t;
    const char *at = t.start + 1;
    if (*t.start == '"') {
        while (at < end && *at != '"')
            at += *at == '\\' && at + 1 < end ? 2 : 1;
        at += at < end;
    } else if (!strchr(PUNCTUATION, *t.start)) {
        at += strcspn(at, PUNCTUATION SPACES "\"/#");
    }
    t.length = (size_t)(at - t.start);
    t.depth += starts_with_any(t, "{[") - starts_with_any(t, "}]");
    return t;
}

static token first_token(const lf_text *text)
{
    return next_token(text, (token){0});
}

/* The usual reason why `t` cannot follow `before`, or NULL. Moves `t` back if `before` is to blame. */
static const char *name_cause(token *t, token before)
{
    if (!t->length)
        return before.length ? "the text ends before its brackets are closed" : "the text is empty";
    if (starts_with_any(*t, "/#"))
        return "JSON has no comments; remove this one";
    if (starts_with_any(*t, "'"))
        return "JSON takes double quotes, not single ones";
    if (*t->start & 0x80)
        return LF_NOT_ASCII;
    if (starts_with_any(before, ",") && starts_with_any(*t, "}]")) {
        *t = before;
        return "a trailing comma; remove it";
    }
    if (!before.depth && starts_with_any(before, "}") && starts_with_any(*t, "{,"))
        return "several specs must stand in one list, [{...}, {...}]";
    if (starts_with_any(*t, PUNCTUATION) && !starts_with_any(*t, "{["))
        return NULL;
    if (before.depth > 0 && !starts_with_any(before, "{[,:"))
        return "a comma or a colon is missing";
    if ((*t->start | 0x20) >= 'a' && (*t->start | 0x20) <= 'z')
        return "a bare word; only finite numbers and lower-case true and false go without double quotes";
    return NULL;
}

static lf_status explain(const lf_text *text, json_error_t *syntax, size_t *offset, lf_error *error)
{
    const char *bytes = lf_text_string(text);
    const enum json_error_code code = json_error_code(syntax);
    /* jansson stops after the token at fault, or before a byte that is not UTF-8. */
    const char *stop = bytes + syntax->position + (code == json_error_invalid_utf8);
    token before = {0}, t = first_token(text);
    for (; t.length && (t.start + t.length < stop ||
                        (code == json_error_premature_end_of_input && !starts_with_any(t, "/#'")));
         t = next_token(text, t))
        before = t;
    const char *cause = code == json_error_invalid_utf8    ? "the text is not UTF-8"
                        : code == json_error_duplicate_key ? "a duplicate key; keep one, or give it a list"
                                                           : name_cause(&t, before);
    *offset = (size_t)((t.length || !before.length ? t.start : before.start) - bytes);
    lf_make_printable(syntax->text);
    if (!cause)
        return LF_FAIL(error, LF_ERR_SPEC, "not valid JSON: %s", syntax->text);
    return LF_FAIL(error, LF_ERR_SPEC, "not valid JSON: %s (%s)", cause, syntax->text);
}

lf_status lf_syntax_parse(const lf_text *text, json_t **root, size_t *offset, lf_error *error)
{
    *offset = strlen(lf_text_string(text));
    if (*offset < text->length)
        return LF_FAIL(error, LF_ERR_SPEC,
                       "not valid JSON: a zero byte; a spec is UTF-8, or UTF-16 with a byte-order mark");
    for (token t = first_token(text); t.length; t = next_token(text, t))
        if (t.depth > LF_MAX_SPEC_DEPTH) {
            *offset = (size_t)(t.start - text->data);
            return LF_FAIL(error, LF_ERR_SPEC, "brackets nest too deep; the limit is %d", LF_MAX_SPEC_DEPTH);
        }
    json_error_t syntax;
    LF_TRY(lf_json_load(lf_text_string(text), text->length, root, &syntax, error));
    return *root ? LF_OK : explain(text, &syntax, offset, error);
}

/* The text of a string's token, without its quotes, and cut as lf_error's key is. */
typedef struct {
    char text[sizeof((lf_error *)NULL)->key];
} key_name;

static key_name unquoted(token string)
{
    key_name name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)string.length - 2, string.start + 1);
    return name;
}

size_t lf_syntax_locate(const lf_text *text, size_t entry, const char *wanted, const char *field)
{
    token t = first_token(text);
    const int top = starts_with_any(t, "[") ? 2 : 1;
    if (top == 2)
        t = next_token(text, t);
    for (; t.length && entry; t = next_token(text, t))
        entry -= t.depth == 1 && starts_with_any(t, ",");
    const char *place = t.start;
    bool in_field = false;
    for (int best = 0; t.length && t.depth >= top;) {
        const token name = t;
        t = next_token(text, t);
        if (!starts_with_any(t, ":"))
            continue;
        const key_name key = unquoted(name);
        const bool is_exact = *wanted && strcmp(key.text, wanted) == 0;
        /* The field's own key beats the spec's, which beats any other; then the exact spelling wins. */
        const int rank = 1 + is_exact + (t.depth == top ? 2 : in_field && t.depth > top + 1 ? 4 : 0);
        if (rank > best && (is_exact || lf_name_means(key.text, wanted))) {
            best = rank;
            place = name.start;
        }
        if (t.depth <= top + 1)
            in_field = t.depth > top && lf_name_means(key.text, field);
    }
    return (size_t)(place - text->data);
}

int lf_line_at(const lf_text *text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text->data[i] == '\n' || (text->data[i] == '\r' && text->data[i + 1] != '\n');
    return line;
}
