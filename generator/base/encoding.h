/* Text files as editors save them. */
#ifndef LF_GENERATOR_BASE_ENCODING_H
#define LF_GENERATOR_BASE_ENCODING_H

#include "generator/base/text.h"

/* Appends `bytes` as UTF-8 without a byte-order mark. Unmarked bytes are taken to be UTF-8. */
lf_status lf_decode(lf_text *text, const char *bytes, size_t count, lf_error *error);

#endif
