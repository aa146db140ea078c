/* A propagator is a set with a vector for each spin and colour of its source, colour fastest. Its whole site
 * would not fit a thread's registers, so a contraction takes it a block at a time. */
#include "math/link.h"
#include "math/spin.h"
#include "storage/element.h"
#include "storage/vector.h"

/* Sets e to the n x n block that starts at the component `row` of the vector `column`, and has every
 * `step`-th of both. */
LF_INLINE void lf_propagator_block(lf_complex *e, int n, int row, int column, int step, const lf_geometry *g,
                                   lf_view view, lf_set set, lf_site x, lf_shape shape, int precision,
                                   int layout)
{
    LF_UNROLL_SMALL
    for (int i = 0; i < n * n; i++)
        lf_elements_load(e + i, row + i / n * step, 1, g,
                         lf_vector_view(view, set, (unsigned)(column + i % n * step)), x, 0, shape, precision,
                         layout);
}
