/* C source as tokens that can be cut out, and what is known about its names. */
#ifndef LF_GENERATOR_PRUNE_SOURCE_H
#define LF_GENERATOR_PRUNE_SOURCE_H

#include "generator/base/text.h"

#include <string.h>

enum { LF_MOST_VALUES = 8, LF_ANY_VALUE = -1, LF_SYMBOL_BUCKETS = 2048 };

/* The values that an integer may have. */
typedef struct {
    int count; /* or LF_ANY_VALUE, which also stands for all that is not an integer */
    int value[LF_MOST_VALUES];
    bool is_unsigned;
} lf_values;

/* Tokens of lf_source's `code`, from the first up to but not including the last. */
typedef struct {
    int from, to;
} lf_span;

/* What a name means outside functions. */
typedef struct lf_symbol {
    struct lf_symbol *next;
    const char *name;
    int length;
    int definitions;      /* what follows can be trusted only if there is just one */
    int macro;            /* the # of its latest #define, or 0 */
    int function;         /* the ( of its latest definition as a function, or 0 */
    lf_values *arguments; /* that the calls seen so far give to each parameter */
    int parameter_count;
    int value;
    bool is_enumerator;  /* whose value is known */
    bool is_conditional; /* it is a macro only if the compiler takes some #if */
    bool is_captured;    /* a macro names it, and so could change a variable that is called that */
    bool is_pure;        /* a function or macro that only computes its result, in one expression */
    bool is_empty;       /* a function that does nothing */
    bool is_foreign;     /* a user's text has it */
    bool is_used;
    bool has_unseen_calls;
} lf_symbol;

typedef enum {
    LF_NAME_TOKEN,
    LF_NUMBER_TOKEN,
    LF_STRING_TOKEN,
    LF_SIGN_TOKEN,
    LF_COMMENT_TOKEN
} lf_token_kind;

typedef struct {
    const char *text;
    lf_symbol *symbol; /* of a name */
    int length;
    int last; /* in `code`: of a bracket the one that closes it, of a # its directive's last, or else itself
               */
    int partner; /* of a closing bracket the one that opens it; of the # of #else, #elif or #endif, that of
                    #if */
    int earlier; /* of the # of a #define, that of the macro's definition before, or 0 */
    short newlines, spaces; /* before it */
    unsigned char kind;
    bool is_continued; /* a backslash ends the line before */
    bool in_directive;
    bool is_in_type;     /* within a typedef */
    bool is_seen_call;   /* its arguments are among those of its symbol */
    bool has_empty_body; /* {} follows it, in place of a statement that was cut */
    bool may_move_up;    /* to the line before, as its list has become shorter */
    bool is_cut;
} lf_token;

typedef struct {
    lf_token *tokens; /* the first and the last are empty */
    int token_count;
    lf_token **code; /* the tokens that a compiler may parse, and the two empty ones */
    int code_count;
    lf_symbol *symbols, *buckets[LF_SYMBOL_BUCKETS];
    int symbol_count;
} lf_source;

/* Splits `text`, which must outlive the source, into tokens. `code` gets room, but stays empty. NULL without
 * memory. */
lf_source *lf_source_read(const char *text);
void lf_source_free(lf_source *s);

/* NULL if the source nowhere has that name. */
lf_symbol *lf_symbol_find(const lf_source *s, const char *name, int length);

/* Pairs the brackets of a span, passing over its directives. False unless they all have partners. */
bool lf_pair_brackets(lf_source *s, lf_span span);

static inline bool lf_token_is(const lf_token *token, const char *text)
{
    return *token->text == *text && (size_t)token->length == strlen(text) &&
           memcmp(token->text, text, strlen(text)) == 0;
}

/* Whether the token at that place in `code` has that text. */
static inline bool lf_is(const lf_source *s, int at, const char *text)
{
    return lf_token_is(s->code[at], text);
}

/* The same for any of several texts, which have spaces between them. */
bool lf_is_any(const lf_source *s, int at, const char *texts);

/* The place after the token, or after the brackets or the directive that it opens. */
static inline int lf_after(const lf_source *s, int at)
{
    return s->code[at]->last + 1;
}

/* What lies between the bracket and its partner. */
static inline lf_span lf_inside(const lf_source *s, int bracket)
{
    return (lf_span){bracket + 1, s->code[bracket]->last};
}

/* The first place outside brackets that has that text, or else the span's end. */
int lf_find(const lf_source *s, lf_span span, const char *text);

/* The part before the next comma of a list, which loses it. */
lf_span lf_take_item(const lf_source *s, lf_span *list);

/* Cuts the tokens, and the comments between them. */
void lf_cut(lf_source *s, int from, int to);

/* The same, with the comments that lead up to them. */
void lf_cut_with_comments(lf_source *s, int from, int to);

/* Whether any token of the span is not cut. */
bool lf_has_survivor(const lf_source *s, lf_span span);

#endif
