/* What core asks of comm/, which implements it. With one rank nothing here communicates.
 *
 * Every exchange between ranks is preceded by a meeting, and all meetings have one form. A rank that fails
 * unwinds to the end of its public call and goes to a meeting there. The others find it at whichever meeting
 * they reach next, and unwind with its error. So what steers later meetings changes only after one. */
#ifndef LF_CORE_JOB_H
#define LF_CORE_JOB_H

#include "runtime/backend/float_mode.h"
#include "runtime/core/context.h"

/* Opens a collective public function, `call` being the call of that same function with its own arguments. */
#define LF_COLLECTIVE(context, call)                                                                         \
    LF_IN_DEFAULT_FLOAT_MODE(call);                                                                          \
    if (lf_job_enter(context, __func__))                                                                     \
    return lf_job_exit(context, call)

/* False with one rank whose calls are not traced, a NULL context, or within another collective call. */
bool lf_job_enter(lf_context *context, const char *call);
lf_status lf_job_exit(lf_context *context, lf_status status);

/* `communicator` is an MPI_Comm's address, or NULL for the default. Sets the job, rank and ranks. */
lf_status lf_job_join(lf_context *context, const void *communicator);
void lf_job_leave(lf_context *context);
/* This rank's place among those of its node, and their number. */
void lf_job_node(const lf_context *context, int *place, int *sharers);

/* What the ranks must have in common at a meeting: `name` for the message, and a hash of it. */
typedef struct {
    const char *name;
    uint64_t hash;
} lf_subject;
lf_subject lf_subject_of(const char *name, const void *bytes, size_t count);

/* Adds to what the ranks compare at their next meeting, which is at the latest the one that ends the call.
 * The bytes must hold no pointer and no padding. */
void lf_job_note(lf_context *context, const void *bytes, size_t count);

/* The `bytes` and `count` of that or of lf_subject_of(), for numbers that a double holds exactly. */
#define LF_NUMBERS(...) (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__})

/* `flags` may be NULL. It becomes the OR of all ranks'. */
lf_status lf_job_meet(lf_context *context, lf_subject subject, uint64_t *flags);
/* Replaces each other rank's text by that of `root`. */
lf_status lf_job_broadcast(lf_context *context, lf_text *text, int root);

/* A number that ranks combine. A sum is the three digits from `top` down, as in templates/math/sum.h, but
 * wide enough for any number of ranks. The next three kinds keep their value in `top`, and a maximum
 * brings its digits along. The last sets bit k of `top` unless all ranks have the same digit k. */
typedef struct {
    enum { LF_TALLY_SUM, LF_TALLY_MAXIMUM, LF_TALLY_OR, LF_TALLY_XOR, LF_TALLY_DIFFERENCES } kind;
    uint64_t top;
    __extension__ __int128 digit[3];
} lf_tally;
lf_status lf_job_combine(lf_context *context, lf_subject subject, lf_tally *tallies, size_t count);

/* Ghosts, in a launch on a divided lattice. The first gives the call's fields theirs; the second refreshes
 * those that are stale while it runs the plan, which may be NULL. */
struct lf_call;
struct lf_plan;
lf_status lf_ghosts_bind(const lf_kernel *kernel, struct lf_call *call);
lf_status lf_ghosts_launch(const lf_kernel *kernel, const struct lf_plan *plan, struct lf_call *call,
                           void *stream);
/* Passes what the launch added or wrote to ghosts on to the sites that they stand for. */
lf_status lf_ghosts_return(const lf_kernel *kernel, struct lf_call *call, void *stream);
/* Frees the ghosts of a block's fields, and what a lattice keeps for exchanges. */
struct lf_block;
void lf_zones_drop(lf_context *context, const struct lf_block *owner);
void lf_exchanges_free(lf_lattice *lattice);

/* lf_field_copy() where one lattice extends the other. */
lf_status lf_extended_copy(lf_field *to, const lf_field *from);

/* Completes the grid for `ranks`, or if that is 0 for as many as it has. A refusal offers others. */
lf_status lf_grid_settle(int grid[4], const int dims[4], int ranks, lf_error *error);

#endif
