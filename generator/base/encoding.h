/* Text files as editors save them. */
#ifndef LF_GENERATOR_BASE_ENCODING_H
#define LF_GENERATOR_BASE_ENCODING_H

#include "generator/base/text.h"

/* Appends `bytes` as UTF-8, without their byte-order mark. Unmarked bytes are taken to be UTF-8. Damaged
 * UTF-16 or UTF-32 gives LF_ERR_SPEC, and `text` then ends where the damage starts. */
lf_status lf_decode(lf_text *text, const char *bytes, size_t count, lf_error *error);

#endif
