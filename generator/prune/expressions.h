/* Pruning within an expression. */
#ifndef LF_GENERATOR_PRUNE_EXPRESSIONS_H
#define LF_GENERATOR_PRUNE_EXPRESSIONS_H

#include "generator/prune/values.h"

/* What becomes of an expression's value. */
typedef enum {
    LF_AS_IT_IS,  /* its type matters, and that of a ?: depends on both sides */
    LF_CONVERTED, /* to a type that is declared */
    LF_TESTED     /* against zero */
} lf_use;

/* Cuts the operands of ?:, && and || that constants pass over. Adds the arguments of the calls that remain to
 * their functions' symbols. */
void lf_prune_expression(lf_source *s, const lf_variables *scope, lf_span expression, lf_use use);

#endif
