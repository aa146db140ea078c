/* Adjoint fields in memory: a lexicographic plane for each complex part, ready for a Fourier transform. */
#include "math/adjoint.h"
#include "storage/record.h"

LF_INLINE char *lf_plane_address(lf_view view, lf_site x, int plane, int precision)
{
    return view.array[0] + plane * view.stride + (lf_word)x.number * (unsigned)(2 * precision);
}

LF_INLINE lf_adjoint lf_adjoint_load(const lf_geometry *g, lf_view view, lf_site x, int part, int precision,
                                     int layout)
{
    (void)g, (void)part;
    lf_adjoint v;
    LF_UNROLL
    for (int i = 0; i < LF_ADJOINT_SIZE; i++) {
        lf_record r;
        lf_piece_move(&r, 0, 2 * precision, lf_plane_address(view, x, i, precision), layout, 0);
        v.e[i] = lf_complex_of(lf_record_get(&r, 0, precision), lf_record_get(&r, 1, precision));
    }
    return v;
}

LF_INLINE void lf_adjoint_store(const lf_geometry *g, lf_view view, lf_site x, int part, lf_adjoint v,
                                int precision, int layout)
{
    (void)g, (void)part;
    LF_UNROLL
    for (int i = 0; i < LF_ADJOINT_SIZE; i++) {
        lf_record r;
        lf_record_set(&r, 0, precision, v.e[i].re);
        lf_record_set(&r, 1, precision, v.e[i].im);
        lf_piece_move(&r, 0, 2 * precision, lf_plane_address(view, x, i, precision), layout, 1);
    }
}
