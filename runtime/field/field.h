/* The inside of a field. */
#ifndef LF_FIELD_FIELD_H
#define LF_FIELD_FIELD_H

#include "generator/base/layout.h"
#include "runtime/core/origin.h"
#include "runtime/core/pool.h"
#include "runtime/field/lattice.h"
#include "templates/abi.h"

/* A copy by assignment is a borrowed view, which must not be destroyed. */
struct lf_field {
    lf_owned owned;
    lf_lattice *lattice;
    lf_field_params params;
    lf_layout layout;
    char *arrays[4];
    lf_block *block;        /* NULL in an outline */
    lf_origin *origin;      /* NULL unless its values came from a file */
    const lf_field *handle; /* itself, unless it is borrowed */
    /* In a borrowed set that stands for separate fields: the view of each, on the device. The rest describes
     * the first. Only a field that a signature marks as a "set" may be such a list. */
    const lf_view *list;
    int gap; /* in a borrowed set that has only some of a field's members: those between two of its own */
};

typedef struct {
    char *start;
    size_t bytes;
} lf_region;

static inline lf_context *lf_field_context(const lf_field *field)
{
    return field ? field->owned.context : NULL;
}

/* Whatever writes a field calls this, which makes its ghosts stale. */
static inline void lf_field_touch(const lf_field *field)
{
    if (!field->block)
        return;
    field->block->writes++;
    field->block->scale = field->params.scale;
}

/* How some sites of one field share memory with some of another. SITEWISE is site for site, in one format. */
typedef enum { LF_DISJOINT, LF_SITEWISE, LF_ENTANGLED } lf_overlap;

/* field.c */
/* A borrowed field without memory. */
lf_status lf_field_outline(lf_lattice *lattice, const lf_field_params *params, lf_field *outline);
/* Those of a zeroed, native field with the shape of one vector of `model`. */
lf_field_params lf_field_params_like(const lf_field *model, lf_precision precision, lf_parity parity);
/* A field from the workspace, for work on the context's stream until the frame is left. Local. */
lf_status lf_borrow_field(lf_lattice *lattice, const lf_field_params *params, lf_field **field);
/* The same, with lf_field_params_like(). */
lf_status lf_borrow_like(const lf_field *model, lf_precision precision, lf_parity parity, lf_field **field);
/* A whole, native field of that kind in double precision, with the lattice and Nc of `model` and any
 * contents. */
lf_status lf_borrow_kind(const lf_field *model, lf_field_kind kind, lf_field **field);
/* Ends the making of a field: destroys it unless all ranks have made the same. */
lf_status lf_field_keep(lf_context *context, lf_status status, lf_field **field);
/* A new field with lf_field_params_like(). */
lf_status lf_field_create_like(const lf_field *model, lf_precision precision, lf_parity parity,
                               lf_field **field);
/* Refuses a field of another kind, naming the calling function. */
lf_status lf_field_expect(const lf_field *field, lf_field_kind kind, const char *caller);
/* Gives the field a share of `origin`, which may be NULL, in place of its own. A borrowed field keeps its
 * own. */
void lf_field_set_origin(lf_field *field, lf_origin *origin);
/* For links or matrices that get their values from `from`: they take its origin, if it has one. */
void lf_field_inherit_origin(lf_field *to, const lf_field *from);
/* A hash of the parameters that all ranks must give alike. */
uint64_t lf_field_shape_hash(const lf_field *field);
/* Whether kernels cannot reach it. */
bool lf_field_is_remote(const lf_field *field);

/* transfer.c */

/* link_format.c */
/* The results of the kernel link_survey, for the links divided by `scale`. */
typedef struct {
    double trace, norm, det, det2;                      /* means over links, the first two divided by Nc */
    double largest, off_unitary, off_special, stretch2; /* maxima */
    double largest_across_time;                         /* among the time links of the last slice */
} lf_link_survey;

#endif
