/* The record of a job's options: as JSON for results, and as a command line for files. */
#ifndef LF_QCD_JOBS_RECORD_H
#define LF_QCD_JOBS_RECORD_H

#include "qcd/jobs/options.h"

/* Appends the command line that repeats the job on `input`, which may be NULL, with the defaults spelt out
 * and the version in a comment. It is one line of UTF-8, quoted for a shell. Incidental options are left out,
 * so that a file's bytes do not depend on its name or on the grid of ranks. */
void lf_options_print_command(lf_text *out, const lf_options *options, const char *input);

#endif
