/* The SciDAC records of a LIME file, which describe gauge fields and propagators alike. */
#ifndef LF_QCD_IO_FORMATS_SCIDAC_H
#define LF_QCD_IO_FORMATS_SCIDAC_H

#include "qcd/io/formats/lime.h"
#include "qcd/io/formats/xml.h"

/* A solution and its source take eight records. */
enum { LF_MOST_SOLUTIONS = 1 << 14, LF_MOST_RECORDS = 16 * LF_MOST_SOLUTIONS };

/* A binary record, and the records that describe it. */
typedef struct {
    lf_lime_data description, notes, numbers, checksum;
    bool is_ildg;
    /* tmLQCD's records stand for all the binary ones that follow, until the next. */
    lf_lime_data etmc_format;
    bool is_etmc, is_etmc_source;
} lf_entry;

/* A file's table of contents. Of the records that describe the whole file, the first of each type counts. */
typedef struct {
    lf_lime_data description, notes, ildg_format, grid_format, xlf_info;
    lf_entry *entries;
    int count;
    bool closes_messages, ends_open;
} lf_catalogue;

/* What an entry's private XML says. Zero where it says nothing. */
typedef struct {
    lf_xml_value datatype;
    lf_precision precision;
    int colours, count, type_bytes;
    bool is_global; /* no field at all */
} lf_description;

/* Lists the file's records, with entries from the caller's frame. Fails unless there is at least one. */
lf_status lf_scidac_catalogue(const lf_input *in, lf_catalogue *catalogue);

/* Reads the extents from SciDAC's record, or from Grid's. They stay as they are if the file has neither. */
lf_status lf_scidac_dims(lf_input *in, const lf_catalogue *catalogue, int dims[4]);

/* Fills in the description, and all of the section but the encoding's kind, size and precision. `dims` are
 * needed for a field that has only some time slices. */
lf_status lf_scidac_describe(lf_input *in, const lf_catalogue *catalogue, const lf_entry *entry,
                             const int dims[4], lf_description *description, lf_section *section);

/* Whether the description is that of four links a site. */
bool lf_scidac_describes_links(const lf_description *description);

/* Appends the two records that describe the whole file. The second holds the `notes`, which are freed. */
void lf_scidac_print_file(lf_text *out, const int dims[4], lf_text *notes);

/* Appends the two records that describe a field. The second holds the `notes`, which are freed. The binary
 * record and the checksum must follow. */
void lf_scidac_print_entry(lf_text *out, const lf_encoding *encoding, lf_text *notes);

/* Appends the checksum's record, which ends the field's LIME message. */
void lf_scidac_print_checksum(lf_text *out, const lf_checksum *sum);

#define LF_SCIDAC_NUMBERS "scidac-binary-data"
#define LF_ILDG_NUMBERS "ildg-binary-data"
#define LF_ILDG_FORMAT "ildg-format"
#define LF_GRID_FORMAT "grid-format"

#endif
