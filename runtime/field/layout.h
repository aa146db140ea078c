/* A field's layout on its lattice, and what follows from that. */
#ifndef LF_FIELD_LAYOUT_H
#define LF_FIELD_LAYOUT_H

#include "runtime/field/field.h"

lf_layout lf_layout_of(const lf_lattice *lattice, const lf_field_params *params);

lf_view lf_field_view(const lf_field *field);

/* The largest factor that a link carries in memory. */
double lf_links_largest_weight(const lf_field_params *params);

/* The bytes from one member of a set to the next. */
static inline size_t lf_field_pitch(const lf_field *field)
{
    return field->layout.bytes * (size_t)(1 + field->gap);
}

lf_field lf_field_member(const lf_field *field, int member);

/* The number of a set's vectors, each of which has `span` members. */
static inline int lf_field_vectors(const lf_field *field)
{
    return field->params.count / field->params.span;
}

/* A borrowed view of one such vector. */
lf_field lf_field_vector(const lf_field *field, int vector);

/* The bytes of one array that hold the sites of `parity`, for the first member. */
lf_region lf_field_region(const lf_field *field, int array, lf_parity parity);

/* Whether those bytes hold nothing else. */
bool lf_field_fills_region(const lf_field *field, lf_parity parity);

lf_overlap lf_fields_overlap(const lf_field *a, lf_parity a_sites, const lf_field *b, lf_parity b_sites);

/* Whether a member of one set shares memory with any but the same member of another. */
bool lf_members_cross(const lf_field *a, const lf_field *b, lf_parity parity);

/* Whether fields on the lattice can have the order LF_INTERLEAVED. */
bool lf_lattice_can_interleave(const lf_lattice *lattice);

/* The order in which this device works fastest on links of `nc` colours and on their spinors. No bit of any
 * result depends on it. */
lf_order lf_fastest_order(const lf_lattice *lattice, lf_precision precision, int nc);

#endif
