/* What a gauge file says beyond its links, such as its ensemble, in one form for all formats: the lines
 * "KEY = value" of a NERSC header. A writer gives the keys that it knows their own places, and keeps the rest
 * as lines if it can. Nothing that describes the stored bytes, such as a checksum, is metadata. */
#ifndef LF_QCD_IO_FORMATS_METADATA_H
#define LF_QCD_IO_FORMATS_METADATA_H

#include "qcd/io/input.h"

/* Keys that several formats have a place for. */
#define LF_KEY_DATE "CREATION_DATE"

/* The start of the keys that hold the records of our own jobs. */
#define LF_KEY_RECORD "LATFORGE_"

/* Adds one line to the metadata of the input's origin, unless it says nothing or a writer works it out
 * afresh. Neither string has a line feed. */
void lf_metadata_add_line(lf_input *in, const char *key, const char *value);

/* Appends any bytes, as percent-encoded lines of that key. False, with nothing added, if there is no room. */
bool lf_metadata_put_bytes(lf_text *metadata, const char *key, const char *bytes, size_t count);

/* The same for the metadata of the input's origin. The input notes if there was no room. */
void lf_metadata_add_bytes(lf_input *in, const char *key, const char *bytes, size_t count);

/* Appends what lf_metadata_add_bytes() was given. False if no line has the key. */
bool lf_metadata_get_bytes(const lf_text *metadata, const char *key, lf_text *bytes);

/* The value of the first line of that key, which ends at a line feed; or NULL. */
const char *lf_metadata_find(const lf_text *metadata, const char *key);

/* Appends the lines but those whose key starts with one of `left_out`, which ends with NULL. */
void lf_metadata_print(const lf_text *metadata, const char *const *left_out, lf_text *out);

/* Appends a line for each key that strict readers of NERSC headers need and the metadata lacks. */
void lf_metadata_print_placeholders(const lf_text *metadata, lf_text *out);

/* Splits a line in place at its first '=', and trims both parts. Without a '=' the line is the key, and the
 * value is NULL. `end` is where the line feed is. */
void lf_split_line(char *line, char *end, const char **key, const char **value);

#endif
