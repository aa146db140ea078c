/* One variant on one lattice, with random inputs, poisoned outputs and the reference's answer. Every rank
 * works out the whole answer, and judges its own part. */
#ifndef CLI_CHECK_TRIAL_H
#define CLI_CHECK_TRIAL_H

#include "cli/check/reference.h"

typedef struct {
    double error, tolerance; /* the worst so far, relative to the size of the right answer */
    lf_status status;        /* of the call that failed, if one did */
    bool is_against_itself;  /* a user's kernel ran in its plainest form, so `error` says nothing */
    bool has_reference;      /* its spec names one */
    char failure[2304];      /* empty while all is well */
} verdict;

typedef struct {
    lf_context *context;
    lf_lattice *lattice;
    lf_kernel *kernel;
    host_call call;
    lf_arg args[MAX_ARGUMENTS + 1];
    lf_field *fields[MAX_ARGUMENTS];
    lf_parity parity;            /* where the kernel runs: the variant's, unless a property needs the other */
    void *arrays[MAX_ARGUMENTS]; /* of the scalars that have several values */
    /* Each is [argument][entry][element][time slice], and a real result fills only the start of its row of
     * `results`. `size` is what an error is measured against. */
    cplx *results, *expected, *size;
    int64_t row;                   /* the room that each argument has in those */
    int entries;                   /* the vectors, or pairs of them, that the kernel runs along */
    lf_scalars *matrix;            /* the coefficients of a block update */
    uint64_t fingerprint;          /* of the bits that the latest trial_judge() saw */
    lf_precision answer_precision; /* of the narrowest field from which the answer was worked out */
    bool is_repeat;                /* its outputs are known to be written */
    verdict *verdict;
} trial;

/* An answer that cancels to nothing keeps the rounding errors of inputs, which are at least this big. */
#define TRIAL_INPUT_SIZE 0.1

/* Whether the kernel has fields. */
bool trial_is_possible(const lf_variant *variant);

/* These return whether all is well, and otherwise say why in the verdict.
 * Integer arguments are at the top of their range, or at the bottom if `low_integers`. */
bool trial_open(trial *t, lf_context *context, const lf_variant *variant, const int dims[4],
                bool low_integers, verdict *v);

/* How far a field of this precision may be from the right answer, relative to its size. */
double trial_tolerance(lf_precision precision);
/* Gives the kernel those inputs, for the next trial_judge(). */
bool trial_load(trial *t);
/* The top of an integer's range, as far as any lattice allows it. */
int64_t trial_high_integer(const lf_parameter *p);
/* Whether a site of the whole lattice has that parity. */
bool trial_includes(const trial *t, lf_parity parity, int64_t site);
bool trial_has_results(const trial *t, int argument);
bool trial_adds_to_neighbours(const trial *t);
/* The time slices that have their own results, or 1. */
int trial_slices(const trial *t);
/* The values that a result has in all, and what the latest launch gave for one. */
int64_t trial_values(const trial *t, int argument);
cplx trial_result(const trial *t, int argument, int64_t value);
/* Whether that integer gives an extent of an array. */
bool trial_is_extent(const trial *t, int argument);
bool trial_accept(trial *t, lf_status status);
/* Puts the circumstances of a failure before its message. */
void trial_explain(trial *t, const char *circumstances);
void trial_close(trial *t);

/* calloc(), with a failure in the verdict if it gives NULL. */
void *trial_allocate(trial *t, int64_t count, size_t size);
/* Where an argument's values start in `results`, `expected` and `size`. */
int64_t trial_row(const trial *t, int argument);
/* An entry of the matrix of a block update. */
cplx trial_coefficient(int entry);
/* The number in the whole lattice of a site of this rank's part. */
int64_t trial_whole_site(const trial *t, int64_t own);
/* The sites that a field needs to have. */
lf_parity trial_parity_of(const trial *t, const lf_parameter *p);
/* Makes the field of argument i afresh, with its input if it has one, and otherwise poisoned. */
bool trial_make_field(trial *t, int i);

/* The lattice on which each of the context's ranks has a part of these extents. */
void trial_whole_dims(const lf_context *context, const int part[4], int dims[4]);

#endif
