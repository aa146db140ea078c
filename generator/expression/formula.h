/* The integer formulae of a kernel's signature, such as "improved ? 3 : 1".
 * They have C's ?:, ||, &&, comparisons, + - * /, a sign, ! and brackets. */
#ifndef LF_GENERATOR_EXPRESSION_FORMULA_H
#define LF_GENERATOR_EXPRESSION_FORMULA_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name;
    int64_t value;
} lf_binding;

/* `bindings` ends with a NULL name. False for bad syntax, unknown names, division by zero or overflow. */
bool lf_formula_evaluate(const char *formula, const lf_binding *bindings, int64_t *value);

#endif
