/* A public function is: enter, check, body, leave.
 *
 *     lf_frame frame = lf_enter(context, __func__);
 *     LF_STEP(lf_borrow_like(x, LF_DOUBLE, LF_BOTH, &spare));
 *     return lf_leave(&frame, lf_field_copy(spare, x));
 *
 * Between the two, arithmetic is in the default floating-point mode, and temporaries can be borrowed from the
 * workspace. Every return goes through lf_leave(), which make lint checks. */
#ifndef LF_CORE_FRAME_H
#define LF_CORE_FRAME_H

#include "runtime/backend/float_mode.h"
#include "runtime/core/context.h"

typedef struct {
    lf_context *context;
    const char *call;             /* NULL if it is local, or within another collective call */
    const struct lf_loan *oldest; /* the latest loan that is not this frame's */
    femode_t callers_mode;
    bool has_reset_mode, defers_stop;
} lf_frame;

/* Enters a collective function, named `call`. `context` may be NULL, and the frame then does nothing. */
lf_frame lf_enter(lf_context *context, const char *call);

/* Enters a function that is not collective, or a step whose temporaries should go back before its caller's
 * do. */
lf_frame lf_enter_locally(lf_context *context);

/* lf_enter() for a function that writes a file, which the `stop` callback must not interrupt. */
lf_frame lf_enter_unstoppable(lf_context *context, const char *call);

/* Takes back what the frame has borrowed, and gives the status to return, which for a collective function is
 * the same on all ranks. */
lf_status lf_leave(const lf_frame *frame, lf_status status);

/* LF_TRY() within a function that has a `frame`. */
#define LF_STEP(call)                                                                                        \
    do {                                                                                                     \
        const lf_status stepped = (call);                                                                    \
        if (stepped)                                                                                         \
            return lf_leave(&frame, stepped);                                                                \
    } while (0)

#endif
