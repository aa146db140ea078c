/* Where in a spec's text something is wrong, and why. jansson keeps no positions, and names no causes. */
#ifndef LF_GENERATOR_BASE_SYNTAX_H
#define LF_GENERATOR_BASE_SYNTAX_H

#include "generator/base/json.h"

enum { LF_MAX_SPEC_DEPTH = 16 };

/* Parses UTF-8. After LF_ERR_SPEC, `offset` is the place in the text that the message is about. */
lf_status lf_syntax_parse(const lf_text *text, json_t **root, size_t *offset, lf_error *error);

/* The offset of the key `wanted` within the entry-th spec of text that has been parsed, or else that of the
 * spec itself. If the entry of "fields" that is named `field` has such a key, that is the one. Either name
 * may be empty. */
size_t lf_syntax_locate(const lf_text *text, size_t entry, const char *wanted, const char *field);

/* The line, from 1, of the byte at `offset`. A line ends with LF, CR LF or CR. */
int lf_line_at(const lf_text *text, size_t offset);

#endif
