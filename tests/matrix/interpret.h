/* The reference for the kernel "blas": it reads the expression's text afresh at every site. */
#ifndef TESTS_MATRIX_INTERPRET_H
#define TESTS_MATRIX_INTERPRET_H

#include "tests/matrix/reference.h"

reference_kernel interpret_expression;

#endif
