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

/* Joins the ranks of `communicator`, which is the address of an MPI_Comm, or NULL for MPI_COMM_WORLD.
 * Collective. */
lf_status lf_ranks_join(lf_ranks *ranks, const void *communicator);

/* Leaves the ranks, whose next check then fails with LF_ERR_RANKS. `cleanup` runs when all have left, and
 * never with one rank. */
void lf_ranks_leave(lf_ranks *ranks, lf_cleanup cleanup);

/* The network, or NULL with one rank. */
lf_network *lf_ranks_network(const lf_ranks *ranks);

/* This rank's place among those of its node, and their number. */
void lf_ranks_node(const lf_ranks *ranks, int *place, int *sharers);

/* Starts the collective public function named `call`. Such calls do not nest. */
void lf_ranks_begin_call(lf_ranks *ranks, const char *call);

/* Ends the call with an agreement check, and gives the status that all ranks return. */
lf_status lf_ranks_end_call(lf_ranks *ranks, lf_status status);

/* What the ranks must have in common at a check: its name, for the message, and a hash of it. */
typedef struct {
    const char *name;
    uint64_t hash;
} lf_agreement;

/* An agreement on some bytes, which must hold no pointer and no padding. */
lf_agreement lf_agreement_on(const char *name, const void *bytes, size_t count);

/* The `bytes` and `count` of some numbers that a double holds exactly. */
#define LF_NUMBERS(...) (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__})

/* Adds bytes to what the ranks compare at their next check. This is local, and costs no message. */
void lf_ranks_note(lf_ranks *ranks, const void *bytes, size_t count);

/* One agreement check. It gives another rank's failure, or LF_ERR_RANKS if the ranks differ in `agreement` or
 * in what they have noted. `flags` may be NULL, and otherwise becomes the OR of all ranks'. */
lf_status lf_ranks_agree(lf_ranks *ranks, lf_agreement agreement, uint64_t *flags);

/* A check, which also combines each of the `values` over all ranks. */
lf_status lf_ranks_reduce(lf_ranks *ranks, lf_agreement agreement, lf_reduction *values, size_t count);

/* Replaces each other rank's text by that of `root`. Collective. */
lf_status lf_ranks_broadcast(lf_ranks *ranks, lf_text *text, int root);

/* `all` receives the `bytes` of each rank's `mine`, in order of rank. Collective. */
lf_status lf_ranks_gather(lf_ranks *ranks, const void *mine, void *all, size_t bytes);

/* LF_OK for a code of 0 from the network, and otherwise LF_ERR_RANKS with MPI's message. */
lf_status lf_ranks_status(lf_ranks *ranks, int code);

/* Outside a collective call, keeps a failure for the next check. Returns `status`. */
lf_status lf_ranks_defer(lf_ranks *ranks, lf_status status);

/* Counts up from 0, so ranks that make the same calls get the same number. Always 0 with one rank. Local. */
int lf_ranks_next_serial(lf_ranks *ranks);

/* Memory that the ranks map from each other. Each check also compares which of it they still have mapped. */
typedef struct {
    uint64_t (*hash)(void *data); /* of what this rank has mapped */
    void (*agreed)(void *data);   /* all ranks have the same hash */
    void (*unmap_all)(void *data);
    void *data;
} lf_mappings;

/* Has every later check compare the mappings. Only for a context with several ranks. Local. */
void lf_ranks_watch_mappings(lf_ranks *ranks, lf_mappings mappings);

#endif
