/* Fields whose shape is not the kernel's, in any order and precision. They move one complex element at a
 * time, so a kernel can also take a few elements of a site that is too large for its registers. */
#include "math/array.h"
#include "storage/weight.h"

/* A record's rows are its spins, if it is a spinor. A site has a record for each direction, or one if that is
 * 0, which marks a spinor. */
typedef struct {
    int rows, columns, reals, directions;
} lf_shape;

LF_INLINE lf_shape lf_shape_of(int rows, int columns, int directions)
{
    const lf_shape shape = {rows, columns, 2 * rows * columns, directions};
    return shape;
}

/* A record that is a list of reals, two to an element. */
LF_INLINE lf_shape lf_list_shape(int reals, int layout)
{
    const lf_shape shape = {1, (reals + 1) / 2, reals, layout & LF_ONE_A_SITE ? 1 : 4};
    return shape;
}

/* The size of a record in native order, which keeps a spinor's step at its end. */
LF_INLINE int lf_shape_bytes(lf_shape shape, int precision)
{
    return !shape.directions && lf_is_fixed(precision) ? LF_STEP_OFFSET(shape.reals, precision) + 4
                                                       : shape.reals * precision;
}

/* Where a record has its real number `slot`. */
LF_INLINE char *lf_real_address(const lf_geometry *g, lf_view view, lf_site x, int mu, int slot,
                                lf_shape shape, int precision, int layout)
{
    const unsigned offset = (unsigned)(slot * precision),
                   group = (unsigned)((layout & LF_GROUP_REALS) * precision);
    if (layout & LF_NATIVE)
        return lf_tiled_address(view.array[0] + mu * view.stride + lf_parity_offset(view, x),
                                lf_shape_bytes(shape, precision), x, offset);
    char *base = mu == 0 ? view.array[0] : mu == 1 ? view.array[1] : mu == 2 ? view.array[2] : view.array[3];
    base += lf_parity_offset(view, x);
    if (group)
        return base + lf_place_of_record(g, x, shape.reals, layout) * group +
               (offset / (group ? group : 1) * view.stride + offset % (group ? group : 1));
    return base +
           lf_place(g, x, layout) * (lf_word)(shape.directions ? view.stride : shape.reals * precision) +
           offset;
}

/* Moves element i between memory and the first two reals of `r`. A record's last may lack its second. */
LF_INLINE void lf_element_move(lf_record *r, const lf_geometry *g, lf_view view, lf_site x, int mu, int i,
                               lf_shape shape, int precision, int layout, int writing)
{
    const int at = layout & LF_TRANSPOSED ? i % shape.columns * shape.rows + i / shape.columns : i;
    const int pieces = (layout & (LF_PLANAR | LF_UNALIGNED)) || shape.reals % 2 ? 2 : 1;
    LF_UNROLL_ALWAYS
    for (int part = 0; part < pieces; part++) {
        const int slot = layout & LF_PLANAR ? part * shape.reals / 2 + at : 2 * at + part;
        if (shape.reals % 2 == 0 || slot < shape.reals)
            lf_piece_move(r, part * precision, 2 * precision / pieces,
                          lf_real_address(g, view, x, mu, slot, shape, precision, layout), layout, writing);
    }
}

LF_INLINE char *lf_shaped_step_address(const lf_geometry *g, lf_view view, lf_site x, lf_shape shape,
                                       int precision, int layout)
{
    const int bytes = lf_shape_bytes(shape, precision);
    if (layout & LF_NATIVE)
        return lf_tiled_address(view.array[0] + lf_parity_offset(view, x), bytes, x, (unsigned)bytes - 4);
    return (x.parity ? view.array[2] : view.array[1]) + 4 * lf_place(g, x, layout);
}

/* What a stored 1 stands for. */
LF_INLINE lf_real lf_stored_unit(const lf_geometry *g, lf_view view, lf_site x, int mu, lf_shape shape,
                                 int precision, int layout)
{
    float step = 1;
    if (shape.directions)
        return (lf_is_fixed(precision) ? (lf_real)view.scale / lf_full_scale(precision) : 1) /
               lf_link_weight(g, view, x, mu, layout);
    if (lf_is_fixed(precision))
        LF_READ(step, float, lf_shaped_step_address(g, view, x, shape, precision, layout), 0);
    return step;
}

LF_INLINE void lf_elements_read(lf_complex *e, int first, int count, const lf_geometry *g, lf_view view,
                                lf_site x, int mu, lf_shape shape, int precision, int layout)
{
    const lf_real unit = lf_stored_unit(g, view, x, mu, shape, precision, layout);
    LF_UNROLL_SMALL
    for (int i = 0; i < count; i++) {
        lf_record r;
        lf_record_set(&r, 1, precision, 0);
        lf_element_move(&r, g, view, x, mu, first + i, shape, precision, layout, 0);
        e[i] =
            lf_scale(unit, lf_complex_of(lf_record_get(&r, 0, precision), lf_record_get(&r, 1, precision)));
    }
}

/* Ghosts are native, and carry the weights that the field does. */
LF_INLINE int lf_shaped_ghost_layout(int layout)
{
    return LF_NATIVE | (layout & -LF_WEIGHTED);
}

/* Sets e[0] to e[count - 1] to the record's elements from `first` on. */
LF_INLINE void lf_elements_load(lf_complex *e, int first, int count, const lf_geometry *g, lf_view view,
                                lf_site x, int mu, lf_shape shape, int precision, int layout)
{
    if (LF_DIVIDED && lf_enter_ghosts(g, &view, &x, mu, shape.directions ? shape.directions : 1, layout))
        lf_elements_read(e, first, count, g, view, x, mu, shape, precision, lf_shaped_ghost_layout(layout));
    else
        lf_elements_read(e, first, count, g, view, x, mu, shape, precision, layout);
}

/* The largest magnitude of any real or imaginary part of a record. */
LF_INLINE lf_real lf_elements_largest(const lf_complex *e, lf_shape shape)
{
    lf_real largest = 0;
    LF_UNROLL_SMALL
    for (int i = 0; i < shape.rows * shape.columns; i++)
        largest = lf_largest_part(largest, e[i]);
    return largest;
}

/* Fixed point rounds as in storage/spinor.h and storage/link.h. */
LF_INLINE void lf_elements_write(const lf_complex *e, const lf_geometry *g, lf_view view, lf_site x, int mu,
                                 lf_shape shape, int precision, int layout)
{
    const lf_real full = lf_full_scale(precision);
    const int saturates = shape.directions && lf_is_fixed(precision);
    lf_real factor = lf_link_weight(g, view, x, mu, layout) * (saturates ? 1 / (lf_real)view.scale : 1);
    if (!shape.directions && lf_is_fixed(precision)) {
        const lf_real largest = lf_elements_largest(e, shape);
        const float step = (float)(largest * (1 / full));
        factor = largest < (lf_real)1e-33 ? 0 : full / largest;
        LF_WRITE(lf_shaped_step_address(g, view, x, shape, precision, layout), float, step);
    }
    LF_UNROLL_SMALL
    for (int i = 0; i < shape.rows * shape.columns; i++) {
        const lf_complex z = lf_scale(factor, e[i]);
        lf_record r;
        lf_record_set(&r, 0, precision, saturates ? full * lf_saturate(z.re) : z.re);
        lf_record_set(&r, 1, precision, saturates ? full * lf_saturate(z.im) : z.im);
        lf_element_move(&r, g, view, x, mu, i, shape, precision, layout, 1);
    }
}

/* Stores a whole record. */
LF_INLINE void lf_elements_store(const lf_complex *e, const lf_geometry *g, lf_view view, lf_site x, int mu,
                                 lf_shape shape, int precision, int layout)
{
    if (LF_DIVIDED && (layout & LF_ARRIVING) && lf_enter_ghosts(g, &view, &x, mu, 4, layout))
        lf_elements_write(e, g, view, x, mu, shape, precision, lf_shaped_ghost_layout(layout));
    else
        lf_elements_write(e, g, view, x, mu, shape, precision, layout);
}

#if LF_GUARDED
/* The guard of a user's kernel on links that fixed point would clip. */
LF_INLINE void lf_guard_elements(const lf_complex *e, const lf_geometry *g, lf_view view, lf_site x, int mu,
                                 lf_shape shape, int layout, int slot, lf_real tolerance)
{
    const lf_real largest = lf_abs(lf_link_weight(g, view, x, mu, layout)) * lf_elements_largest(e, shape);
    if (!(largest <= (1 + tolerance) * lf_abs((lf_real)view.scale)))
        lf_complain(g, slot, LF_BEYOND_SCALE);
}
#endif
