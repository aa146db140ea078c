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

lf_status lf_parse_whole(const lf_input *in, const char *name, const char *text, int least, int most,
                         int *number);
lf_status lf_parse_sum(const lf_input *in, const char *name, const char *text, uint32_t *word);
lf_printed_mean lf_parse_mean(const char *text);
lf_printed_mean lf_print_mean(double value);

#endif
