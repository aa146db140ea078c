/* Options as people give them: on a command line, as Python's keywords or in a job file. A table describes
 * each option once, and an lf_options checks the values against it and records them. <latforge/job.h> has
 * the tables of the jobs. No call here needs a context, and none is collective. */
#ifndef LATFORGE_OPTIONS_H
#define LATFORGE_OPTIONS_H

#include <latforge/multigrid.h>
#include <latforge/propagator.h>
#include <latforge/quark.h>

LF_BEGIN_DECLS

typedef struct lf_options lf_options;

typedef enum {
    LF_OPTION_SWITCH,   /* present or absent */
    LF_OPTION_CHOICE,   /* one of `choices`, in any case */
    LF_OPTION_REAL,     /* a finite number */
    LF_OPTION_REALS,    /* one or more, with commas between them */
    LF_OPTION_INTEGER,  /* a whole number that is not negative */
    LF_OPTION_SEED,     /* a whole number from 0 to 2^64 - 1 */
    LF_OPTION_SITE,     /* X,Y,Z,T, each from 0 */
    LF_OPTION_EXTENTS,  /* X,Y,Z,T or XxYxZxT, each from 1 */
    LF_OPTION_SOURCE,   /* such as point:X,Y,Z,T; docs/hadrons.md has all */
    LF_OPTION_SMEARING, /* ALPHA,STEPS */
    LF_OPTION_PATH,     /* any bytes, but at least one. If it has `choices`, other names count as one more */
    LF_OPTION_TEXT,     /* any bytes */
    LF_OPTION_INTEGERS, /* one or more whole numbers, with commas between them */
    LF_OPTION_LINK_SMEARING /* ape:STEPS,ALPHA, stout:STEPS,RHO or hyp:STEPS,ALPHA,ALPHA[,ALPHA] */
} lf_option_type;

/* One row of a table. Members that are left zero impose nothing. */
typedef struct {
    const char *name; /* with hyphens, such as "naik-epsilon" */
    lf_option_type type;
    const char *form; /* what stands for the value in help, such as "K"; a choice needs none */
    const char *help;
    const char *default_value;  /* as it would be typed; NULL if there is none, or it depends on the input */
    const char *const *choices; /* ends with NULL */
    /* The range of a number, ends included. A `most` of 0 is no limit. Real numbers have a range only if
     * `expected` puts it into words, such as "a positive number". */
    double least, most;
    const char *expected;
    const char *needs; /* another option, without which this one has no meaning */
    uint64_t actions;  /* it applies only if the bit of the lf_fermion in the option "action" is set */
    /* The other actions of the same family accept this value, so that one script can serve them all. */
    double neutral_value;
    bool has_neutral_value;
    bool is_required;    /* wherever it applies */
    bool repeats;        /* it may be given more than once */
    bool is_incidental;  /* it changes no saved field, so files do not record it */
    bool is_operand;     /* a command line gives it by position */
    bool is_input;       /* a file to read, which each rank may know by another name */
    bool may_differ;     /* between ranks, even in its presence */
    char letter;         /* a command line gives it as -o, say, and not by name */
    int64_t reserved[4]; /* zero; room to grow */
} lf_option;

/* How messages name an option: --naik-epsilon, or naik_epsilon. */
typedef enum { LF_AS_FLAGS, LF_AS_KEYWORDS } lf_spelling;

/* Makes an empty table for the job or command `name`. After a failure *options is NULL. */
LF_API lf_status lf_options_create(const char *name, lf_spelling spelling, lf_options **options);

/* NULL is allowed. */
LF_API void lf_options_destroy(lf_options *options);

/* The message of the latest failure of a call that took `options`. */
LF_API const char *lf_options_error(const lf_options *options);

/* Appends a copy of the row, whose strings must outlast `options`. Refuses a name that is there already, and
 * a default that the row itself does not allow. */
LF_API lf_status lf_options_add(lf_options *options, const lf_option *option);

/* The row at `index`, or NULL past the last. It stays valid until another is added. */
LF_API const lf_option *lf_options_row(const lf_options *options, int index);

/* The option's name as messages spell it, or "" if there is no such option. */
LF_API const char *lf_options_label(const lf_options *options, const char *name);

/* What stands for the option's value in help, such as "K" or "cold|hot"; "" for a switch. */
LF_API const char *lf_options_form(const lf_options *options, const char *name);

/* Gives an option the value `text`, which a switch ignores. Here and below, `name` may have _ for -. Numbers
 * have a decimal point in any locale. An unknown name, a bad value or a second value of an option that does
 * not repeat is LF_ERR_ARGUMENT, and changes nothing. */
LF_API lf_status lf_options_set(lf_options *options, const char *name, const char *text);

/* Replaces the default, so that the record has one that depends on the input. */
LF_API lf_status lf_options_set_default(lf_options *options, const char *name, const char *text);

/* Once all are set, refuses an option that the action has no use for, one that needs another, and the absence
 * of a required one. */
LF_API lf_status lf_options_check(lf_options *options);

/* How many times the option was given. */
LF_API int lf_options_given(const lf_options *options, const char *name);

/* The value that was given at `index`, or for index 0 the default if the option applies; or else NULL. All
 * spellings of a value give the same text, such as "0.5" for 5e-1. */
LF_API const char *lf_options_text(const lf_options *options, const char *name, int index);

/* The value of a real option, or its default if it applies, or else 0. */
LF_API double lf_options_real(const lf_options *options, const char *name);

/* The same for a whole number or a seed. For a choice it is the place among `choices`. */
LF_API uint64_t lf_options_integer(const lf_options *options, const char *name);

/* Copies the site, the extents or the source's position that lf_options_text() would give. If there is none,
 * leaves `values` as they are and returns false. */
LF_API bool lf_options_coordinates(const lf_options *options, const char *name, int index, int values[4]);

/* A JSON object, for the caller to free(), of every option that applies, with _ for - in its key. One that
 * has neither a value nor a default is null. A seed beyond 2^63 - 1 is a string. */
LF_API lf_status lf_options_json(lf_options *options, char **json);

/* Fills in the operator that the options of the job "solve" describe. Those that the table lacks take their
 * defaults. The caller sets the size of `params`. */
LF_API lf_status lf_options_quark_params(lf_options *options, lf_quark_params *params);

/* The same for the sources, whose `ns` is that of the action. It leaves `field` NULL. */
LF_API lf_status lf_options_source_params(lf_options *options, lf_source_params *params);

/* The same for the solver. Its `masses` point into `options`. */
LF_API lf_status lf_options_solve_params(lf_options *options, lf_solve_params *params);

/* The same for multigrid. */
LF_API lf_status lf_options_multigrid_params(lf_options *options, lf_multigrid_params *params);

LF_END_DECLS
#endif
