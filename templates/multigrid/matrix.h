/* Matrices in half precision, laid out as multigrid/layout.h says. */
#include "math/complex.h"
#include "multigrid/layout.h"

typedef union {
    float value;
    unsigned bits;
} lf_float_bits;

/* The exponent of a float has a bias of 127, and that of a half one of 15. */
#define LF_HALF_REBIAS ((127U - 15U) << 23)

/* The nearest half. Subnormal ones, which are slow on a CPU, become zero, and so does NaN. */
LF_INLINE unsigned lf_to_half(float x)
{
    const float size = lf_abs(x), least = 6.103515625e-5F, most = 65504;
    lf_float_bits f;
    f.value = size < most ? size : most;
    return size >= least ? (x < 0 ? 0x8000U : 0) | (f.bits - LF_HALF_REBIAS + 0x1000U) >> 13 : 0;
}

/* A half is the float with these bits, times that factor. */
#define LF_HALF_WIDENED(half) (((half)&0x8000U) << 16 | ((half)&0x7fffU) << 13)
#define LF_HALF_UNBIAS 0x1p112F

LF_INLINE float lf_from_half(unsigned half)
{
    lf_float_bits f;
#ifdef __CUDACC__
    asm("cvt.f32.f16 %0, %1;" : "=f"(f.value) : "h"((unsigned short)half));
#else
    f.bits = LF_HALF_WIDENED(half);
    f.value *= LF_HALF_UNBIAS;
#endif
    return f.value;
}

LF_INLINE lf_entry lf_entry_of(lf_complex z)
{
    return lf_to_half(z.re) | lf_to_half(z.im) << 16;
}

LF_INLINE lf_complex lf_entry_value(lf_entry entry)
{
    return lf_complex_of(lf_from_half(entry), lf_from_half(entry >> 16));
}

/* The columns from `split` on lie `jump` entries further than the layout says. */
typedef struct {
    lf_entry *entries;
    int rows;
    unsigned split;
    long long jump;
} lf_matrix;

LF_INLINE lf_entry *lf_matrix_at(lf_matrix m, unsigned row, unsigned column)
{
    return m.entries + (column < m.split ? 0 : m.jump) + lf_matrix_place(m.rows, row, column);
}
