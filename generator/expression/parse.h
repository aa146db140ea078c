/* Expression text to a syntax tree. */
#ifndef LF_GENERATOR_EXPRESSION_PARSE_H
#define LF_GENERATOR_EXPRESSION_PARSE_H

#include "generator/base/error.h"
#include "generator/expression/expression.h"

/* NULL without memory. The caller frees it. Names have no types yet. */
lf_expression *lf_expression_create(void);

lf_status lf_expression_parse(lf_expression *e, const char *text, lf_error *error);

/* NULL if the expression has no such name. Setting its type before lf_expression_type() declares it. */
lf_symbol *lf_expression_symbol(lf_expression *e, const char *name);

/* Sets a message that shows the column, and returns LF_ERR_SPEC. */
lf_status lf_expression_refuse(const lf_expression *e, int column, lf_error *error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
