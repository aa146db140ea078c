/* The JSON Schema of specs, written from the tables and signatures that the parser reads. */
#ifndef LF_GENERATOR_SPEC_SCHEMA_H
#define LF_GENERATOR_SPEC_SCHEMA_H

#include "generator/base/text.h"

lf_status lf_schema_write(lf_text *out, lf_error *error);

#endif
