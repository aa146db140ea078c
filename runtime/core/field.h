/* The inside of a field. */
#ifndef LF_CORE_FIELD_H
#define LF_CORE_FIELD_H

#include "runtime/core/origin.h"
#include "runtime/core/pool.h"
#include "templates/abi.h"

/* Where an order puts things, in bytes from the start of an array. */
typedef struct {
    int arrays;          /* 4 where each direction has its own, else 1 */
    size_t bytes;        /* of one array, for one member of a set */
    size_t first;        /* the first link */
    size_t direction;    /* from one direction to the next */
    size_t parity[2];    /* the first real of each parity */
    size_t steps[2];     /* and its first step */
    size_t stride;       /* see lf_view */
    size_t parity_bytes; /* a parity and its steps, or 0 if the parities are interleaved */
    bool has_gaps;       /* some bytes within are the caller's */
} lf_layout;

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

/* layout.c */
lf_layout lf_layout_of(const lf_lattice *lattice, const lf_field_params *params);
lf_view lf_field_view(const lf_field *field);
/* The largest factor that a link carries in memory. */
double lf_links_largest_weight(const lf_field_params *params);
lf_field lf_field_member(const lf_field *field, int member);
/* The bytes of one array that hold the sites of `parity`, for the first member. */
lf_region lf_field_region(const lf_field *field, int array, lf_parity parity);
/* Whether those bytes hold nothing else. */
bool lf_field_fills_region(const lf_field *field, lf_parity parity);

/* How some sites of one field share memory with some of another. SITEWISE is site for site, in one format. */
typedef enum { LF_DISJOINT, LF_SITEWISE, LF_ENTANGLED } lf_overlap;
lf_overlap lf_fields_overlap(const lf_field *a, lf_parity a_sites, const lf_field *b, lf_parity b_sites);

/* Whether a member of one set shares memory with any but the same member of another. */
bool lf_members_cross(const lf_field *a, const lf_field *b, lf_parity parity);

/* field.c */
/* A borrowed field without memory. */
lf_status lf_field_outline(lf_lattice *lattice, const lf_field_params *params, lf_field *outline);
/* A new, zeroed, native field with the shape of one member of `model`. */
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
/* A field like the first member of `model`, in device memory of its own: release shadow->block. */
lf_status lf_field_shadow(const lf_field *model, lf_field *shadow);
/* Copies the regions of `parity` between two fields of one layout, wherever each is. */
lf_status lf_field_transfer(const lf_field *to, const lf_field *from, lf_parity parity);
void lf_staging_free(lf_context *context);

/* link_format.c */
/* The results of the kernel link_survey, for the links divided by `scale`. */
typedef struct {
    double trace, norm, det, det2;                      /* means over links, the first two divided by Nc */
    double largest, off_unitary, off_special, stretch2; /* maxima */
    double largest_across_time;                         /* among the time links of the last slice */
} lf_link_survey;
lf_status lf_links_survey(const lf_field *links, double scale, lf_link_survey *survey);
/* Whether the links are in SU(Nc) to that precision. LF_ERR_NUMERIC unless all are finite. */
lf_status lf_links_are_special(const lf_field *links, lf_precision precision, bool *are);
/* The scale at which the compressed or fixed-point format `to` holds these links, if any does. */
lf_status lf_links_find_scale(const lf_field_params *to, const lf_field *links, double *scale);

#endif
