/* Specs for tests, which are written with ' for ". */
#ifndef TESTS_SUPPORT_SPECS_H
#define TESTS_SUPPORT_SPECS_H

#include "tests/support/support.h"

char *quoted(const char *spec);
lf_variants *expand(const char *spec);
/* The variant of a spec that has one. */
const lf_variant *only(const char *spec);
/* What gen would write as its NAME.cu. */
const char *source_of(const lf_variant *variant);

#endif
