/* The inside of an lf_options. */
#ifndef LF_QCD_JOBS_OPTIONS_H
#define LF_QCD_JOBS_OPTIONS_H

#include "qcd/jobs/value.h"

/* A row, with the values that it has been given. */
typedef struct {
    lf_option option;
    lf_text keyword, label, form;
    lf_value *given;
    int count;
    lf_value default_value;
    bool has_default;
} lf_setting;

struct lf_options {
    lf_error error;
    lf_text name;
    lf_spelling spelling;
    lf_setting *settings;
    int count;
};

/* Whether the option means anything, given the action and the other options. */
bool lf_setting_applies(const lf_options *options, const lf_setting *setting);

/* The value whose text lf_options_text() gives, or NULL. */
const lf_value *lf_options_value(const lf_options *options, const char *name, int index);

#endif
