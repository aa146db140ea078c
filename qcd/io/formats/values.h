/* Numbers as headers spell them. `name` is the key or the element, for messages. */
#ifndef LF_QCD_IO_FORMATS_VALUES_H
#define LF_QCD_IO_FORMATS_VALUES_H

#include "qcd/io/input.h"

/* A mean over the links, as a header gives it. */
typedef struct {
    char text[48];     /* empty if the header has none */
    double value;      /* NaN if the text is no number */
    double last_digit; /* the worth of one unit in it */
} lf_printed_mean;

/* Reads a decimal integer from `least` to `most`, or gives LF_ERR_INPUT. */
lf_status lf_parse_integer(const lf_input *in, const char *name, const char *text, int least, int most,
                           int *number);

/* Reads a hexadecimal word of 32 bits, or gives LF_ERR_INPUT. */
lf_status lf_parse_checksum(const lf_input *in, const char *name, const char *text, uint32_t *word);

/* Reads a number, which may have Fortran's exponent or a decimal comma, and notes how many digits it was
 * given with. */
lf_printed_mean lf_parse_mean(const char *text);

/* Prints a number for a header, with a decimal point whatever the locale. */
lf_printed_mean lf_print_mean(double value);

/* Appends a number with all its digits, and a decimal point whatever the locale. */
void lf_print_exact(lf_text *out, double value);

#endif
