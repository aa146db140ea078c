/* The spec-driven test matrix, behind `latforge check` and `make test`. It uses the public API only. */
#ifndef CLI_CHECK_MATRIX_H
#define CLI_CHECK_MATRIX_H

#include "cli/check/trial.h"

/* False for a kernel that works on the library's own state, which only the tests of its user can run. */
bool matrix_can_check(const lf_variant *variant);

/* Compares the variant with its reference, and its forms with each other, bit for bit, and tests its
 * properties. Without `dims`, or extents in the spec, it uses one lattice with four different long extents
 * and one with extents of 2. */
bool matrix_check(lf_context *context, const lf_variant *variant, const int *dims, verdict *v);

/* The same with shorter extents, for sanitized builds, whose references are some ten times slower. */
bool matrix_check_briefly(lf_context *context, const lf_variant *variant, verdict *v);

/* Marks few variants that, for each kernel, still hold every pair of spec values that occurs in the list.
 * False if memory runs out. */
bool matrix_choose_pairwise(lf_context *context, const lf_variants *variants, bool *chosen);

#endif
