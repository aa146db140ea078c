/* A rehearsal is a dry run that finds out which kernels some work needs, so that they can be compiled side by
 * side, or ahead of time.
 *
 * The work runs as usual, but in a context whose `rehearsal` is set. There a launch only notes its variant.
 * Every sum then comes out as 1 and every maximum as 0, so norms are not zero and no check finds a defect. A
 * matrix of sums is the identity. No ghosts are sent, and no file is written or read beyond its header.
 *
 * Most code needs to know nothing of this. A loop that ends on a computed number must test `rehearsal`, and
 * take just the turns that launch all its kernels. One that does not is stopped after a while. Whatever a
 * rehearsal misses is still compiled at its first launch. */
#ifndef LF_COMPILE_REHEARSAL_H
#define LF_COMPILE_REHEARSAL_H

#include "runtime/compile/builds.h"

/* A variant as it is compiled, and the builds of it that were asked for. */
typedef struct {
    lf_descriptor descriptor;
    lf_build builds[LF_MAX_BUILDS];
    int build_count;
} lf_needed_variant;

typedef struct lf_rehearsal {
    /* Set by whoever holds it. */
    bool is_thorough;   /* it also takes the turns that few runs need */
    int dims[4], nc;    /* of the links, if no file gives them */
    bool has_open_time; /* of the links */
    bool gives_way;     /* a solver has turned out too slow, and a rival takes over */
    double off_unitary; /* what a survey finds of them */

    lf_needed_variant *variants; /* in the order of their first launches */
    int count;
    int idle_checks; /* for a stop, since the last variant was noted */
} lf_rehearsal;

/* Notes that these builds of the variant are needed. */
lf_status lf_rehearsal_note(lf_rehearsal *rehearsal, const lf_descriptor *d, const lf_build *builds,
                            int count, lf_error *error);

/* The `stop` callback of a rehearsal's context. It is true once new variants have long ceased to come. */
bool lf_rehearsal_is_stuck(void *rehearsal);

/* Puts the variants with the most arithmetic first. They take the longest to compile, so the other cores then
 * need not wait for them at the end. */
void lf_rehearsal_sort(lf_rehearsal *rehearsal);

/* Frees and forgets the variants. */
void lf_rehearsal_clear(lf_rehearsal *rehearsal);

#endif
