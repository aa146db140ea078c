/* The value of one option, read from text. */
#ifndef LF_QCD_JOBS_VALUE_H
#define LF_QCD_JOBS_VALUE_H

#include "generator/base/text.h"

#include <latforge/options.h>

typedef struct {
    lf_text text;    /* in the spelling that all equal values share */
    double *numbers; /* those in the text; a source has four, also if it is a wall */
    int count;
    uint64_t integer; /* a whole number, a seed, the place of a choice, or a source's lf_source_shape */
} lf_value;

/* Reads `text` as the option's type. If that does not allow it, gives LF_ERR_ARGUMENT and points *culprit at
 * the bad item of a list, or else at `text`. After any failure there is nothing to free. */
lf_status lf_value_read(const lf_option *option, const char *text, lf_value *value, const char **culprit);

/* Frees what the value holds, and zeroes it. */
void lf_value_free(lf_value *value);

/* Appends what stands for the option's value in help. */
void lf_value_print_form(lf_text *out, const lf_option *option);

/* Appends what the option allows, such as "a whole number from 1". */
void lf_value_print_expected(lf_text *out, const lf_option *option);

/* Appends the fewest digits, from 15 up, that read back as `number`, in any locale. */
void lf_value_print_real(lf_text *out, double number);

#endif
