/* The places that ILDG and SciDAC gauge files have for metadata: see metadata.h. */
#ifndef LF_QCD_IO_FORMATS_LIME_METADATA_H
#define LF_QCD_IO_FORMATS_LIME_METADATA_H

#include "qcd/io/formats/format.h"
#include "qcd/io/formats/scidac.h"

/* Adds the metadata of the file, and of its first field, to the input's origin. */
lf_status lf_lime_read_metadata(lf_input *in, const lf_catalogue *catalogue);

/* Appends the user's XML for the whole file, or a title if there is none. */
void lf_lime_print_file_notes(const lf_header *header, lf_text *notes);
/* Appends the user's XML for the links. In USQCD's form, which is the default, it states the header's means.
 */
void lf_lime_print_link_notes(const lf_header *header, lf_text *notes);
/* Appends ILDG's record of the logical file name. */
void lf_lime_print_logical_name(const lf_header *header, lf_text *out);
/* Appends the records that hold the rest, which includes the logical file name unless the file `is_ildg`. */
void lf_lime_print_other_metadata(const lf_header *header, bool is_ildg, lf_text *out);

#endif
