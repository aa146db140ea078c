/* LIME, the container of ILDG and SciDAC files: records with a type, grouped in messages. */
#ifndef LF_QCD_IO_FORMATS_LIME_H
#define LF_QCD_IO_FORMATS_LIME_H

#include "qcd/io/input.h"

enum { LF_LIME_BEGINS = 0x8000, LF_LIME_ENDS = 0x4000, LF_LIME_TYPE_BYTES = 128 };

/* Where a record's data is. The offset is 0 if there is no such record. */
typedef struct {
    int64_t offset, bytes;
} lf_lime_data;

typedef struct {
    lf_lime_data data;
    int flags;
    char type[LF_LIME_TYPE_BYTES + 1];
} lf_lime_record;

/* Whether the input's text starts with LIME's magic number. */
bool lf_lime_recognises(const lf_input *in);

/* Replaces the record by the one that follows it, or a zeroed one by the first. After the last its data's
 * offset is 0. */
lf_status lf_lime_next(const lf_input *in, lf_lime_record *record);

/* Fetches a record's data into the input's text, with spaces for NULs. It is empty if there is no such
 * record. */
lf_status lf_lime_fetch_text(lf_input *in, lf_lime_data data);

/* Appends the header of a record whose data is a multiple of 8 bytes. */
void lf_lime_print_header(lf_text *out, const char *type, int flags, int64_t bytes);
/* Appends a whole record. */
void lf_lime_print_record(lf_text *out, const char *type, int flags, lf_piece data);
/* Appends a whole record of text, and frees the text. */
void lf_lime_print_text(lf_text *out, const char *type, int flags, lf_text *text);

#endif
