/* The keys that stand beside a kernel's header and signature, as defaults of its name. */
#ifndef LF_GENERATOR_SPEC_DEFAULTS_H
#define LF_GENERATOR_SPEC_DEFAULTS_H

#include "generator/spec/definition.h"

/* Offers the keys of one variant of the defining spec, in their standard spelling. Those on which all
 * variants agree become the defaults when the definitions are settled. */
lf_status lf_defaults_offer(lf_definition *definition, json_t *choice, lf_error *error);

/* Gives `choice` the defaults for the keys that it lacks. If it `has_formats`, as a launch has in its fields,
 * it takes only those that say what is computed. */
lf_status lf_defaults_apply(const lf_definition *definition, json_t *choice, bool has_formats,
                            lf_error *error);

#endif
