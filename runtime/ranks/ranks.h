/* The ranks of a context, and how they keep in step. With one rank nothing here communicates.
 *
 * Every exchange is preceded by an agreement check: one small reduction, always of the same form, in which
 * the ranks compare what they are about to do and say whether they have failed. A rank that fails unwinds to
 * the end of its public call and takes part in the check there. The others hear of it at whichever check they
 * reach next, and unwind with its error. So whatever decides which checks come later may change only after a
 * check. */
#ifndef LF_RANKS_RANKS_H
#define LF_RANKS_RANKS_H

#include "generator/base/text.h"
#include "runtime/ranks/network.h"

typedef struct {
    struct lf_rank_group *group; /* NULL with one rank. Two contexts of one process may share it */
    lf_error *error;             /* receives the messages */
} lf_ranks;

/* Joins the ranks of `communicator`, which is the address of an MPI_Comm, or NULL for all. */
lf_status lf_ranks_join(lf_ranks *ranks, const void *communicator);

/* `cleanup` runs when all ranks have left. */
void lf_ranks_leave(lf_ranks *ranks, lf_cleanup cleanup);

/* NULL with one rank. */
lf_network *lf_ranks_network(const lf_ranks *ranks);

/* This rank's place among those of its node, and their number. */
void lf_ranks_node(const lf_ranks *ranks, int *place, int *sharers);

/* Starts the collective public function named `call`. Such calls do not nest. */
void lf_ranks_begin_call(lf_ranks *ranks, const char *call);

/* Ends it with a check, and gives the status that all ranks return. */
lf_status lf_ranks_end_call(lf_ranks *ranks, lf_status status);

/* What the ranks must have in common at a check: its name, for the message, and a hash of it. */
typedef struct {
    const char *name;
    uint64_t hash;
} lf_agreement;

/* The bytes must hold no pointer and no padding. */
lf_agreement lf_agreement_on(const char *name, const void *bytes, size_t count);

/* The `bytes` and `count` of some numbers that a double holds exactly. */
#define LF_NUMBERS(...) (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__})

/* Adds such bytes to what the ranks compare at their next check, which costs no message of its own. */
void lf_ranks_note(lf_ranks *ranks, const void *bytes, size_t count);

/* One check. `flags` may be NULL, and otherwise becomes the OR of all ranks'. */
lf_status lf_ranks_agree(lf_ranks *ranks, lf_agreement agreement, uint64_t *flags);

/* A check, which also combines each of the `values` over all ranks. */
lf_status lf_ranks_reduce(lf_ranks *ranks, lf_agreement agreement, lf_reduction *values, size_t count);

/* Replaces each other rank's text by that of `root`. */
lf_status lf_ranks_broadcast(lf_ranks *ranks, lf_text *text, int root);

/* `all` receives the `bytes` of each rank's `mine`, in order of rank. */
lf_status lf_ranks_gather(lf_ranks *ranks, const void *mine, void *all, size_t bytes);

/* Turns a code from the network into a status. */
lf_status lf_ranks_status(lf_ranks *ranks, int code);

/* Outside a collective call, keeps a failure for the next check. Returns `status`. */
lf_status lf_ranks_defer(lf_ranks *ranks, lf_status status);

/* The same number on all ranks, as long as they ask in step. */
int lf_ranks_next_serial(lf_ranks *ranks);

/* Memory that the ranks map from each other. Each check also compares which of it they still have mapped. */
typedef struct {
    uint64_t (*hash)(void *data); /* of what this rank has mapped */
    void (*agreed)(void *data);   /* all ranks have the same hash */
    void (*unmap_all)(void *data);
    void *data;
} lf_mappings;

void lf_ranks_watch_mappings(lf_ranks *ranks, lf_mappings mappings);

#endif
