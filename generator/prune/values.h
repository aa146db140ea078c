/* The values that an integer expression can have, as far as the source shows them. */
#ifndef LF_GENERATOR_PRUNE_VALUES_H
#define LF_GENERATOR_PRUNE_VALUES_H

#include "generator/prune/source.h"

enum { LF_MOST_VARIABLES = 96 };

/* The variables in scope, the innermost last. */
typedef struct {
    struct {
        int name; /* its place in the code */
        lf_values values;
    } variables[LF_MOST_VARIABLES];
    int count;         /* beyond the most that fit, nothing is known of any name */
    int depth;         /* of the calls and macros that are being followed */
    bool is_condition; /* of an #if, in which a name is a macro or else 0 */
} lf_variables;

typedef enum { LF_NEVER, LF_ALWAYS, LF_SOMETIMES } lf_truth;

static const lf_values lf_any_value = {.count = LF_ANY_VALUE};

lf_values lf_evaluate(const lf_source *s, const lf_variables *scope, lf_span expression);

/* Whether the expression is other than zero. One that may have an effect is LF_SOMETIMES, so that it stays.
 */
lf_truth lf_truth_of(const lf_source *s, const lf_variables *scope, lf_span expression);

lf_truth lf_negated(lf_truth t);

/* Whether the name is a macro, at the point up to which conditionals have been read. It may be NULL. */
lf_truth lf_is_defined(const lf_symbol *symbol);

/* The values that are in either, as an int. */
lf_values lf_values_join(lf_values a, lf_values b);

/* Whether evaluating the tokens surely has no effect. */
bool lf_is_pure(const lf_source *s, lf_span tokens);

/* The place of the operator that is applied last, or 0 if there is no binary one, ? or assignment. */
int lf_last_operator(const lf_source *s, lf_span expression);

/* The : that belongs to the ? at `question`, or `end` if there is none. */
int lf_colon_of(const lf_source *s, int question, int end);

/* Brings the variable that is named at that place into scope. */
void lf_bind(lf_variables *scope, int name, lf_values values);

/* Whether a statement, without its semicolon, declares variables. */
bool lf_is_declaration(const lf_source *s, lf_span statement);

/* The place of the name in an item of a declaration or of a list of parameters, or 0. */
int lf_declared_name(const lf_source *s, lf_span item);

/* Brings a declaration's variables into scope. Only those that are const have known values. */
void lf_bind_declaration(const lf_source *s, lf_variables *scope, lf_span list);

/* Brings the variables of a condition into scope again, with only the values that can make it that. */
void lf_narrow(const lf_source *s, lf_variables *scope, lf_span condition, lf_truth wanted);

/* Whether what is left of the span may use the variable. */
bool lf_is_named_in(const lf_source *s, const lf_symbol *symbol, lf_span span);

/* Whether anything in the tokens may write to the variable. */
bool lf_may_change(const lf_source *s, const lf_symbol *variable, lf_span tokens);

/* Whether the parameter is a plain int. */
bool lf_is_int_parameter(const lf_source *s, lf_span parameter);

#endif
