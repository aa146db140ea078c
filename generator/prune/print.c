#include "generator/prune/print.h"

#include "generator/prune/prune.h"

enum { LONGEST_LINE = 110 };

static bool opens_section(const lf_token *token)
{
    return token->kind == LF_COMMENT_TOKEN &&
           strncmp(token->text, LF_SECTION_MARK, strlen(LF_SECTION_MARK)) == 0;
}

/* Whether the token is the last of an #if, #else or the like. */
static bool opens_group(const lf_token *token)
{
    while (token->in_directive && !lf_token_is(token, "#"))
        token--;
    return token->in_directive &&
           (strncmp(token[1].text, "if", 2) == 0 || strncmp(token[1].text, "el", 2) == 0);
}

static bool ends_group(const lf_token *token)
{
    return lf_token_is(token, "#") && (lf_token_is(token + 1, "else") || lf_token_is(token + 1, "elif") ||
                                       lf_token_is(token + 1, "endif"));
}

/* Whether the token lies beyond what a comment at the start of a line is about. The first of a section is
 * about the whole of that, one that stands apart about all up to the next such, and any other about its
 * paragraph. */
static bool is_beyond(const lf_token *comment, const lf_token *token)
{
    if (opens_section(token) || !token->length)
        return true;
    if (opens_section(comment) || !token->newlines)
        return false;
    const bool is_comment = token->kind == LF_COMMENT_TOKEN;
    if (comment[1].newlines > 1)
        return is_comment && token[1].newlines > 1;
    return token > comment + 1 && (token[-1].kind != LF_COMMENT_TOKEN || !token[-1].newlines) &&
           (token->newlines > 1 || is_comment || (token->spaces < comment->spaces && !token->in_directive) ||
            (ends_group(token) && !token->is_cut));
}

static bool has_subject(const lf_token *comment)
{
    if (!comment->newlines && comment[-1].length)
        return !comment[-1].is_cut;
    for (const lf_token *token = comment + 1; !is_beyond(comment, token); token++)
        if (!token->is_cut && token->kind != LF_COMMENT_TOKEN)
            return true;
    return false;
}

/* Gives the token the space that it should have after `previous`, once those between them are gone. */
static void close_gap(const lf_token *previous, lf_token *token)
{
    const lf_token *first_cut = previous + 1;
    if (first_cut == token)
        return;
    if (!token->newlines && !strchr(";,)]}", *token->text)) {
        token->newlines = first_cut->newlines;
        token->spaces = first_cut->spaces;
    }
    /* A blank line stays between paragraphs, but not at the ends of a block. */
    for (const lf_token *cut = first_cut; token->newlines && cut < token; cut++)
        if (cut->newlines > 1 && (cut == first_cut || !token->spaces))
            token->newlines = 2;
    if (token->newlines && (lf_token_is(previous, "{") || lf_token_is(token, "}")))
        token->newlines = 1;
    const bool ends_line = previous->in_directive || strncmp(previous->text, "//", 2) == 0;
    if (!token->newlines && (ends_line || lf_token_is(token, "#")))
        token->newlines = 1;
    if (!token->newlines && !token->spaces && previous->kind != LF_SIGN_TOKEN && token->kind != LF_SIGN_TOKEN)
        token->spaces = 1;
}

/* Whether the rest of the token's line fits on the last line of the text. */
static bool fits_above(const lf_text *out, const lf_token *token)
{
    const char *line = memrchr(lf_text_string(out), '\n', out->length);
    size_t length = (line ? strlen(line) : out->length) + (size_t)token->length;
    while ((++token)->length && (!token->newlines || token->is_cut))
        length += token->is_cut ? 0 : (size_t)(token->spaces + token->length);
    return length <= LONGEST_LINE;
}

/* Puts a function's body on one line with its braces, as the accessors have it, if it is a single short one.
 * `brace` is where the body starts in the text, which ends before its closing brace. */
static bool join_short_body(lf_text *out, size_t brace)
{
    static const char opening[] = "{\n    ";
    const size_t indent = strlen(opening), length = out->length - brace;
    char *body = out->failed ? NULL : out->data + brace;
    if (!body || length > LONGEST_LINE || strncmp(body, opening, indent) != 0 ||
        strchr(body + indent, '\n') || strstr(body, "//"))
        return false;
    body[1] = ' ';
    memmove(body + 2, body + indent, length - indent + 1);
    out->length -= indent - 2;
    return true;
}

void lf_source_print(lf_text *out, lf_source *s)
{
    const lf_token *previous = s->tokens;
    size_t brace = 0; /* the last one that began a line */
    for (lf_token *token = s->tokens + 1; token < s->tokens + s->token_count; token++) {
        if (token->kind == LF_COMMENT_TOKEN)
            token->is_cut = token->is_cut || !has_subject(token);
        if (token->is_cut)
            continue;
        close_gap(previous, token);
        if (token->may_move_up && token->newlines && previous->kind == LF_SIGN_TOKEN &&
            !previous->in_directive && fits_above(out, token))
            token->newlines = 0, token->spaces = !lf_token_is(previous, "(");
        if (brace && lf_token_is(token, "}") && token->newlines && join_short_body(out, brace))
            token->newlines = 0, token->spaces = 1;
        if (token->newlines > 1 && (ends_group(token) || opens_section(previous) || opens_group(previous)))
            token->newlines = 1;
        if (token->is_continued && !token->newlines)
            lf_text_append(out, " \\\n", 3);
        lf_text_append(out, "\n\n", token->length ? (size_t)token->newlines : 1);
        for (int i = 0; i < token->spaces; i++)
            lf_text_append(out, " ", 1);
        brace = token->newlines && !token->spaces && lf_token_is(token, "{") ? out->length : brace;
        lf_text_append(out, token->text, (size_t)token->length);
        if (token->has_empty_body)
            lf_text_append(out, " {}", 3);
        previous = token;
    }
}
