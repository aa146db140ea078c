/* Finding elements in the XML of LIME records. Real files are not well formed, so a parser would not do. */
#ifndef LF_QCD_IO_FORMATS_XML_H
#define LF_QCD_IO_FORMATS_XML_H

#include "qcd/io/formats/values.h"

#define LF_XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"

typedef struct {
    char text[80];
} lf_xml_value;

/* What follows the start tag of the first element of that local name, or NULL. `xml` may be NULL. */
const char *lf_xml_find(const char *xml, const char *name);

/* The element's text, trimmed. It is empty if there is no such element, and ends in dots if it was cut. */
lf_xml_value lf_xml_text(const char *xml, const char *name);

/* All that the first such element holds, markup included, up to the last end tag of its name. It has `length`
 * bytes, and is empty if there is no such element. */
const char *lf_xml_contents(const char *xml, const char *name, size_t *length);

/* Reads exactly `count` integers from `least` to `most`. They stay as they are if the element is absent or
 * empty. */
lf_status lf_xml_integers(const lf_input *in, const char *xml, const char *name, int count, int least,
                          int most, int *numbers);

/* Appends the text with <, > and & as entities. */
void lf_xml_print_escaped(lf_text *out, const char *text, size_t length);

#endif
