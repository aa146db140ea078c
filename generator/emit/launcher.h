/* NAME_launch(), by which a program without latforge runs a unit. templates/launch/alone.h does the work. */
#ifndef LF_GENERATOR_EMIT_LAUNCHER_H
#define LF_GENERATOR_EMIT_LAUNCHER_H

#include "generator/base/text.h"
#include "generator/spec/descriptor.h"

/* Why only the library can launch the variant, or NULL if a program can. */
const char *lf_launcher_obstacle(const lf_descriptor *d);

/* Appends the function's prototype, without a semicolon. */
void lf_emit_launcher_prototype(lf_text *out, const lf_descriptor *d);

/* Appends the macros that launch/alone.h needs. */
void lf_emit_launcher_constants(lf_text *out, const lf_descriptor *d);

/* Appends the function. It follows launch/alone.h, unless there is an obstacle. */
void lf_emit_launcher(lf_text *out, const lf_descriptor *d);

/* Appends lines of a comment that say what each parameter is, and where a field's numbers lie. */
void lf_emit_launcher_manual(lf_text *out, const lf_descriptor *d);

#endif
