/* Links that are smeared or flowed. A step reads neighbours, so it writes to a second field. */
#ifndef LF_QCD_GAUGE_STEPPING_H
#define LF_QCD_GAUGE_STEPPING_H

#include "runtime/field/field.h"

/* Both are native, and in double precision. */
typedef struct {
    lf_field *now, *next;
} lf_stepping;

/* What the steps can do with, beyond that the links are finite. */
typedef struct {
    const char *name; /* for messages */
    bool is_spatial; /* the time links are only carried along, so they may be open and must keep their bits */
    bool takes_two_rows;
    bool needs_special; /* links in SU(Nc) */
} lf_stepping_rules;

/* Checks `in`, and that `out` can take the result, then borrows the fields and copies `in` to `now`. Links of
 * SU(3) are held as two rows if the rules allow it. Collective. */
lf_status lf_stepping_start(lf_stepping *s, const lf_field *out, const lf_field *in, lf_stepping_rules rules);

/* Makes what was written to `next` the present links. */
static inline void lf_stepping_advance(lf_stepping *s)
{
    *s = (lf_stepping){s->next, s->now};
}

/* Copies the present links to `out`, which takes the origin of `in`. Collective. */
lf_status lf_stepping_finish(const lf_stepping *s, lf_field *out, const lf_field *in);

#endif
