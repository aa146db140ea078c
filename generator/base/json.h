/* Reading and writing JSON text, with a lack of memory told apart from a mistake in the text. */
#ifndef LF_GENERATOR_BASE_JSON_H
#define LF_GENERATOR_BASE_JSON_H

#include "generator/base/text.h"

#include <jansson.h>

/* Fails only for want of memory. Text that is not JSON, or repeats a key, gives a NULL `root` and fills
 * `syntax`, which may be NULL. */
lf_status lf_json_load(const char *text, size_t length, json_t **root, json_error_t *syntax, lf_error *error);

/* Appends the value on one line. */
void lf_json_print(lf_text *text, const json_t *value);

#endif
