/* A descriptor is one variant in full: a kernel's signature with one spec's choices applied. */
#ifndef LF_GENERATOR_SPEC_DESCRIPTOR_H
#define LF_GENERATOR_SPEC_DESCRIPTOR_H

#include "generator/base/storage.h"
#include "generator/expression/expression.h"
#include "generator/spec/definition.h"

#include <jansson.h>
#include <latforge/spec.h>

enum {
    LF_MAX_ABSENT = 16,
    LF_MAX_OPTIONS = 8,
    LF_MAX_FORMS = 4,
    LF_MAX_PROPERTIES = 8,
    LF_MAX_FIXED_COUNT = 1024,
    LF_MAX_VECTORS = 1 << 15
};

/* The elements of one array, and the sums of arrays that a CPU thread keeps to itself. */
enum { LF_MAX_ELEMENTS = 1 << 20, LF_MAX_PARTIAL_SUMS = 1 << 14 };

typedef struct {
    lf_parameter parameter;
    char group[LF_NAME_SIZE]; /* its name in specs and templates, without the member's number */
    bool is_each;             /* there is one for each member */
    int member;
    bool streamed;    /* each value is read once, so should not displace others from the caches */
    bool arriving;    /* of the links beyond the site, only those that end on it are read */
    int projected;    /* 1 if only read under 1 - gamma_mu ahead and 1 + gamma_mu behind; 2 if swapped */
    int projector;    /* the same, as the signature has it. The first stays only if the header bears it out */
    bool is_adjoint;  /* a spinor whose nc^2 / 2 colours are the parts of an element of su(nc) */
    bool is_per_rank; /* a scalar that need not be the same on all ranks */
    bool is_address;  /* a real scalar on the device, of which the template takes the address */
    bool has_own_shape;         /* the signature gives the field an "nc" or an "ns" of its own */
    bool any_nc, any_ns;        /* and leaves that one to the spec */
    bool compressible;          /* the spec's own "reconstruct" applies to it */
    int first_write, last_read; /* the statements of an expression that use the field */
    int sum; /* a result's first accumulator; a complex one has two. Arrays follow all others */
} lf_slot;

typedef struct {
    int roles; /* threads a site */
    int phases;
    int lanes;  /* sites that are worked on together: a tile, or a part of one */
    bool ahead; /* a GPU thread fetches for its next site while it finishes this one */
} lf_form;

/* Plain data, so it can be copied by assignment. */
typedef struct {
    lf_variant variant;
    const lf_definition *definition; /* borrowed; NULL for a built-in kernel */
    /* Equal exactly for equal descriptors. Names are not enough, as they outlast edits to a user's kernel. */
    uint64_t identity;
    bool has_chosen_name; /* from its spec */
    /* Fields, then scalars, then results. */
    lf_slot slots[LF_MAX_PARAMETERS];
    /* Those that the options leave out. The template still names them, in branches that are never taken. */
    lf_slot absent[LF_MAX_ABSENT];
    int absent_count;
    struct {
        char name[LF_NAME_SIZE];
        bool on;
    } options[LF_MAX_OPTIONS];
    int option_count;
    lf_form forms[LF_MAX_FORMS];
    lf_property properties[LF_MAX_PROPERTIES];
    int property_count;
    /* What the signature says, and what the spec or else the signature does. If that is LF_PARITY_DEFAULT, a
     * launch without a parity follows its fields. */
    lf_parity usual_parity, stated_parity;
    bool tune_launch_bounds;
    int live_reals;    /* that a thread must hold at once, or 0 if the signature does not say */
    bool in_double;    /* its arithmetic, whatever its fields */
    bool fetches;      /* the signature has a form that fetches ahead, even if this variant lacks it */
    bool one_pass;     /* a GPU thread takes one site only, so its sums need no registers until the end */
    bool any_extents;  /* a stencil that runs too seldom to be compiled for each lattice */
    bool packs;        /* its body can run on several sites at once, in a CPU's SIMD lanes */
    bool counts_terms; /* every term of a result is taken as 1 */
    bool along_sets;   /* this variant runs along the vectors of its spinors */
    /* It can read complex scalars from the device. That costs registers, which a variant without it saves. */
    bool device_complex;
    int sides[2];    /* the slots of its first two fields that are a "set", or -1: the rows and the columns */
    int chunk_limit; /* the components that a thread of such a kernel holds at a time; 0 for a whole site */
    double flops;    /* for one vector, or one pair of a row and a column */
    int sum_count, ratio_count; /* likewise, without the arrays */
    int64_t array_sums;         /* the most accumulators that results with a "shape" can need */
    bool has_fixed_sets;        /* propagators, or fields with a "count" */
    bool pointwise;
    bool raw;  /* it moves stored numbers without reading them as reals */
    int spins; /* as the template sees them: 1 where a site can be taken as one long colour vector */
    int chunk; /* the colours that a thread holds at a time */
    char expression[LF_MAX_EXPRESSION + 1];
} lf_descriptor;

static inline const lf_descriptor *lf_descriptor_of(const lf_variant *variant)
{
    return (const lf_descriptor *)variant;
}

int lf_descriptor_count(const lf_descriptor *d, lf_arg_kind kind);

/* Whether the slot is a scalar that only a `device_complex` variant reads from the device. */
static inline bool lf_slot_is_plain_complex(const lf_slot *slot)
{
    return slot->parameter.kind == LF_ARG_COMPLEX && !slot->parameter.is_matrix &&
           !slot->parameter.per_slice && !slot->parameter.axes;
}

/* Whether the field's Nc or Ns is not the kernel's, so that an lf_spinor or an lf_link cannot hold it. */
static inline bool lf_slot_has_other_shape(const lf_descriptor *d, const lf_slot *slot)
{
    const lf_field_params *f = &slot->parameter.field;
    return slot->has_own_shape &&
           (f->nc != d->variant.nc || (f->kind == LF_SPINOR && f->ns != d->variant.ns));
}

/* Whether any scalar is an "address". */
bool lf_descriptor_has_addresses(const lf_descriptor *d);

/* Multigrid's kernels on arrays number their tasks by the sites of one parity, so on both they would do each
 * task twice. */
bool lf_descriptor_works_on_arrays(const lf_descriptor *d);

/* Whether it is an expression on fields other than spinors, which it takes a link or other record at a time.
 */
static inline bool lf_descriptor_is_by_direction(const lf_descriptor *d)
{
    return *d->expression && d->slots->parameter.field.kind != LF_SPINOR;
}

/* Whether any field is a "set". */
static inline bool lf_descriptor_has_sides(const lf_descriptor *d)
{
    return d->sides[0] >= 0;
}

/* Whether the variant has a vector axis, of either sort. That of sets of a fixed count has one place. */
static inline bool lf_descriptor_has_axis(const lf_descriptor *d)
{
    return d->along_sets || lf_descriptor_has_sides(d) || d->has_fixed_sets;
}

/* Whether the variant runs along the vectors of this field. */
static inline bool lf_slot_is_along_axis(const lf_descriptor *d, const lf_slot *slot)
{
    return d->along_sets && slot->parameter.kind == LF_ARG_FIELD && slot->parameter.field.kind == LF_SPINOR &&
           !slot->is_adjoint;
}

/* The vectors of side 0 or 1 that a thread takes, or 0 if that side is not cut into tiles. */
static inline int lf_descriptor_tile(const lf_descriptor *d, int side)
{
    return d->sides[side] < 0 ? 0 : d->slots[d->sides[side]].parameter.tile;
}

/* The entries of a tile, for each of which a thread keeps every sum. */
int lf_descriptor_tile_area(const lf_descriptor *d);

/* Work for each site, where field i has counts[i] vectors. */
double lf_descriptor_flops(const lf_descriptor *d, const int *counts);
double lf_descriptor_bytes(const lf_descriptor *d, const int *counts, lf_parity parity);

/* The furthest hop at which any field is read: 0 unless it is a stencil. */
int lf_descriptor_reach(const lf_descriptor *d);

/* Without its extents built in, one unit serves every way of dividing a lattice. */
void lf_descriptor_divide(lf_descriptor *d, int axes);

/* Whether the kernel writes the links that arrive at its sites, so that their ghosts must travel back. */
static inline bool lf_slot_writes_ghosts(const lf_slot *slot)
{
    return slot->arriving && slot->parameter.writes;
}

/* Whether sites read what their neighbours write of the field, so that one parity must run at a time. */
static inline bool lf_parameter_needs_one_parity(const lf_parameter *p)
{
    return p->writes && p->reach && !p->adds;
}

/* Whether a user's kernel stores links in a format that cannot hold them all. */
static inline bool lf_slot_checks_links(const lf_descriptor *d, const lf_slot *slot)
{
    return d->definition && slot->parameter.writes && lf_is_scaled(&slot->parameter.field);
}

/* Whether it writes any field in fixed point. */
bool lf_descriptor_fixed_outputs(const lf_descriptor *d);

/* The reals of the largest spinor, chunk or link that a thread holds, among those of the kernel's own
 * shape. */
int lf_descriptor_record_reals(const lf_descriptor *d);

/* Sites run in no fixed order, so none may read or write what another writes. Gives what the `other` field
 * does that forbids its sharing sites with one that is written, or NULL if they may. */
const char *lf_slots_hazard(const lf_descriptor *d, const lf_slot *written, const lf_slot *other);

/* NULL if no slot that is present has the name. */
const lf_slot *lf_descriptor_slot(const lf_descriptor *d, const char *name);

/* Whether a slot that is present has that name in specs and templates. */
bool lf_descriptor_has_group(const lf_descriptor *d, const char *group);

static inline bool lf_is_result(lf_arg_kind kind)
{
    return kind == LF_ARG_RESULT || kind == LF_ARG_COMPLEX_RESULT;
}

/* The reals in one value of a scalar or a result. */
static inline int lf_parameter_parts(const lf_parameter *p)
{
    return p->kind == LF_ARG_COMPLEX || p->kind == LF_ARG_COMPLEX_RESULT ? 2 : 1;
}

/* The most elements that an array can have, or LF_MAX_ELEMENTS + 1 if that is more. 1 without a "shape". */
int64_t lf_parameter_most_elements(const lf_parameter *p);

/* The stack that a CPU thread needs to run `form`, or 0 if so little that any thread has it. */
size_t lf_descriptor_stack_bytes(const lf_descriptor *d, lf_form form);

/* The precision of the widest field. Arithmetic is in double if that is, and otherwise in single. */
lf_precision lf_descriptor_precision(const lf_descriptor *d);

/* The parities of a field that a launch on `parity` touches. */
lf_parity lf_parameter_parity(const lf_parameter *parameter, lf_parity parity);

#endif
