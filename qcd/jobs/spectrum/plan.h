/* A job file of "spectrum", once it has been read and checked. */
#ifndef LF_QCD_JOBS_SPECTRUM_PLAN_H
#define LF_QCD_JOBS_SPECTRUM_PLAN_H

#include "qcd/jobs/job_file.h"
#include "qcd/measure/hadron.h"

#include <latforge/job.h>

enum { LF_MOST_QUARKS = 256, LF_MOST_ENTRIES = 4096, LF_MOST_MOMENTA = 4096, LF_MOST_ROWS = 1 << 18 };

typedef struct {
    json_t *keys;        /* its own and the job's, in their standard spelling */
    lf_options *options; /* those, with LF_FILE_MARK left in */
    lf_quark_params params;
    int origin[4];
    int from; /* the quark that its sequential source continues, or -1 */
} lf_planned_quark;

typedef struct {
    int quarks[2];
    lf_options *sink; /* NULL unless the sink is smeared */
    lf_hadron *hadrons;
    const char **names;
    int *momenta;
    bool has_midpoint; /* as its last channel */
    int pion;          /* the channel by which that is divided */
} lf_planned_entry;

/* Starts as {0}. */
typedef struct {
    json_t *root;
    int quark_count, entry_count, row_count;
    const char **quark_names;
    lf_planned_quark *quarks;
    lf_planned_entry *planned;
    lf_spectrum_entry *entries; /* the same, as callers see them */
    lf_text record;             /* all that decides the results, as JSON */
} lf_spectrum_plan;

/* Reads a job in any encoding. A mistake is LF_ERR_SPEC, with `origin` and the line in its message. `command`
 * has the options of "spectrum", whose ways of reading links go on record. Free the plan even after a
 * failure. */
lf_status lf_spectrum_plan_parse(lf_spectrum_plan *plan, const lf_text *bytes, const char *origin,
                                 const lf_options *command, lf_error *error);

/* The place of the quark with exactly that name, or else of the only one that it is a spelling of, among the
 * first `count`. -1 if there is none, or if `name` is NULL. */
int lf_spectrum_find_quark(const lf_spectrum_plan *plan, int count, const char *name);

/* Leaves it as {0}. */
void lf_spectrum_plan_free(lf_spectrum_plan *plan);

#endif
