/* Lists of vectors, as the block kernels take them. */
#ifndef LF_ALGEBRA_BLOCK_BLAS_H
#define LF_ALGEBRA_BLOCK_BLAS_H

#include "runtime/field/field.h"

/* Vectors of one span, as borrowed views. */
typedef struct {
    lf_field *items;
    int count;
} lf_vector_list;

static inline lf_vector_list lf_vector_range(lf_vector_list all, int first, int end)
{
    return (lf_vector_list){all.items + first, end - first};
}

/* Lists the vectors of some fields or sets in turn, in the workspace. */
lf_status lf_vectors_list(lf_context *context, lf_field *const *fields, int count, lf_vector_list *list);

/* How many of the vectors, from the first on, follow one another in one set. */
int lf_vectors_in_one_set(lf_vector_list vectors);

/* The vectors, which have one format and one member each, as one borrowed set until the frame is left. */
lf_status lf_vectors_as_set(lf_vector_list vectors, lf_field *set);

/* A copy on the device, until the frame is left. `values` must not be pinned, so that the copy has read them
 * on return. */
lf_status lf_borrow_upload(lf_context *context, const void *values, size_t bytes, const void **copy);

#endif
