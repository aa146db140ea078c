/* The value of one option, read from text. */
#ifndef LF_QCD_JOBS_VALUE_H
#define LF_QCD_JOBS_VALUE_H

#include "generator/base/text.h"

#include <latforge/options.h>

/* A source counts its position as four numbers, also if it is a wall. These others follow them. */
enum { LF_SOURCE_MOMENTUM_PLACE = 4, LF_SOURCE_GAMMA_PLACE = 7, LF_SOURCE_PLACES };

typedef struct {
    lf_text text;    /* in the spelling that all equal values share */
    double *numbers; /* those in the text */
    int count;
    /* A whole number, a seed, the place of a choice, an lf_source_shape or an lf_smear_method. */
    uint64_t integer;
    uint64_t seed; /* of a source */
    size_t from;   /* where the text names what a source is made from; 0 if it does not */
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
