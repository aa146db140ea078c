/* What each argument of a variant adds to its launcher, and to the comment that describes that. */
#ifndef LF_GENERATOR_EMIT_LAUNCHER_PARTS_H
#define LF_GENERATOR_EMIT_LAUNCHER_PARTS_H

#include "generator/emit/formulae.h"

enum { LF_LONGEST_LINE = 110 };

typedef struct {
    const lf_descriptor *d;
    lf_text parameters; /* one on each line */
    lf_text manual;     /* lines of the comment */
    lf_text formulae;   /* all that those have */
    lf_text addresses;  /* on each line, a condition under which an address is bad */
    lf_text checks;     /* statements that refuse other bad arguments */
    lf_text setup;   /* statements that fill the lf_args `a`, and add to `sums` for each array of results */
    lf_text outputs; /* statements that hand over the results */
} lf_launcher;

lf_launcher lf_launcher_of(const lf_descriptor *d);

/* Frees the texts, and passes any failure of theirs on to `out`. */
void lf_launcher_free(lf_launcher *l, lf_text *out);

/* The number of vectors or pairs of vectors that a launch runs along, or of the tiles that they make. */
lf_formula lf_axis_length(const lf_descriptor *d, bool in_tiles);

#endif
