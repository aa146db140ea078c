/* Where a field's numbers lie, as C expressions for a unit's launcher and header. */
#ifndef LF_GENERATOR_EMIT_FORMULAE_H
#define LF_GENERATOR_EMIT_FORMULAE_H

#include "generator/base/text.h"
#include "generator/spec/descriptor.h"

/* A string that can be returned by value. */
typedef struct {
    char text[1024];
} lf_formula;

lf_formula lf_formula_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* All count bytes, in a field that has both parities. They name `extents`, `site_size` for MILC's site
 * structs, and the terms of lf_emit_terms(). */
typedef struct {
    lf_formula bytes;  /* of one vector, or of one array if each direction has its own */
    lf_formula offset; /* of real i of the site x, in direction mu */
    /* The members of its lf_view, where `direction` and `steps` lead from the first array to the others. */
    lf_formula even, odd, stride, direction, steps[2];
    int arrays;
    int reals;       /* that i counts, without the step that a spinor in fixed point has after them */
    bool has_halves; /* each parity is a half of its own */
} lf_field_formulae;

/* `site_size` is the name to use for that. */
lf_field_formulae lf_formulae_of(const lf_field_params *field, const char *site_size);

/* Whether the C text has that name as a whole word. */
bool lf_text_names(const char *text, const char *name);

/* Appends the definitions of the terms that `text` needs, each between `before` and `after`. */
void lf_emit_terms(lf_text *out, const char *text, const char *before, const char *after);

#endif
