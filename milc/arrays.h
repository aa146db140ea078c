/* Between MILC's arrays, which have the call's precision, and fields on the device, which are in double
 * precision. Each field that these functions return is a temporary. All are collective. */
#ifndef MILC_ARRAYS_H
#define MILC_ARRAYS_H

#include "milc/session.h"

enum { MILC_COLOURS = 3, MILC_VECTOR_REALS = 6, MILC_LINK_REALS = 18 };

/* The number of this rank's sites. Local. */
size_t milc_sites(void);

/* This rank's share of the CPU's threads. Local. */
int milc_threads(void);

/* An array as a field on the host. Its precision is by default the call's. */
lf_field *milc_wrap(const void *array, size_t bytes, lf_field_params params);

/* A field with these parameters, whose size need not be set. */
lf_field *milc_new_field(lf_field_params params);

/* A set of `count` vectors that are zero. */
lf_field *milc_new_vectors(lf_parity parity, int count);

/* A view of one vector of a set. */
lf_field *milc_member(lf_field *set, int member);

/* Copies the sites of `parity` from the array to the vector, and returns that. */
lf_field *milc_load_vector(lf_field *vector, const void *array, lf_parity parity);

/* A set with those sites of `count` arrays. */
lf_field *milc_load_vectors(void *const *arrays, int count, lf_parity parity);

/* Copies the sites of `parity` to the array, and leaves its others alone. */
void milc_save_vector(void *array, const lf_field *vector, lf_parity parity);

/* Links that hold nothing yet. */
lf_field *milc_new_links(void);

/* The array as a field on the host. Copying from it takes these signs out, and copying to it puts them in. */
lf_field *milc_wrap_links(const void *array, lf_phases phases, lf_boundary_sign sign);

/* A copy of such a field on the device. */
lf_field *milc_load_links(const lf_field *wrapped);

/* A hash of two arrays of links, of which `second` may be NULL. It reads every byte, on all threads, and is
 * the same on all ranks. */
milc_digest milc_hash_links(const void *first, const void *second);

#endif
