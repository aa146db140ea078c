/* The reference for the kernel "blas": it reads the expression's text afresh at every site. */
#ifndef CLI_CHECK_INTERPRET_H
#define CLI_CHECK_INTERPRET_H

#include "cli/check/reference.h"

reference_kernel interpret_expression;

#endif
