/* Spinors as counts of 2^-30, or of 2^-62 in double precision, which threads can add in any order to the same
 * bits. They hold values below 2 in size. A tile has the first 8 bytes of its 32 sites, then the second.
 *
 * Two 32-bit counts share one addition. The real part borrows from the imaginary one whenever it is negative,
 * and sums may wrap on their way to a total that fits. */
#include "math/spinor.h"
#include "storage/record.h"

enum { LF_COUNTS = LF_NATIVE };

LF_INLINE lf_real lf_counts_per_one(int precision)
{
    return (lf_real)(1LL << (precision == LF_DOUBLE ? 62 : 30));
}

LF_INLINE int lf_count_words(int precision)
{
    return LF_NS * LF_NC * precision / 4;
}

/* Word w of the site is LF_TILE * w further on. */
LF_INLINE lf_word *lf_counts_at(lf_view view, lf_site x, int precision)
{
    return (lf_word *)(view.array[0] + lf_parity_offset(view, x)) +
           ((lf_word)(x.index / LF_TILE) * (unsigned)(LF_TILE * lf_count_words(precision)) +
            x.index % LF_TILE);
}

/* The first word of a chunk's component i, or -1 if the last chunk lacks it. */
LF_INLINE int lf_count_word(int chunk, int i, int precision)
{
    const int colour = chunk * LF_CHUNK + i % LF_CHUNK;
    return colour < LF_NC ? (i / LF_CHUNK * LF_NC + colour) * precision / 4 : -1;
}

LF_INLINE lf_word lf_nearest_count(lf_real value, int precision)
{
    return (lf_word)(precision == LF_DOUBLE ? LF_MATH(llrint)(value) : lf_nearest_integer(value));
}

/* Word `part` of a component that is already in counts. */
LF_INLINE lf_word lf_counts_word_of(lf_complex z, int part, int precision)
{
    if (precision == LF_DOUBLE)
        return lf_nearest_count(part ? z.im : z.re, precision);
    return (lf_nearest_count(z.im, precision) << 32) + lf_nearest_count(z.re, precision);
}

LF_INLINE lf_spinor lf_counts_load(const lf_geometry *g, lf_view view, lf_site x, int chunk, int precision,
                                   int layout)
{
    (void)g, (void)layout;
    const lf_word *words = lf_counts_at(view, x, precision);
    lf_spinor v = lf_spinor_zero();
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++) {
        const int w = lf_count_word(chunk, i, precision);
        const lf_word first = w < 0 ? 0 : words[LF_TILE * w];
        if (precision == LF_DOUBLE)
            v.e[i] = lf_complex_of((lf_real)(long long)first,
                                   w < 0 ? 0 : (lf_real)(long long)words[LF_TILE * (w + 1)]);
        else
            v.e[i] = lf_complex_of((lf_real)(int)first, (lf_real)(int)((first - (lf_word)(int)first) >> 32));
    }
    return lf_spinor_scale(1 / lf_counts_per_one(precision), v);
}

/* Storing saturates, and makes NaN the most negative value. */
LF_INLINE lf_real lf_counts_of(lf_real value, int precision)
{
    const lf_real most = (lf_real)1.9999999;
    return lf_counts_per_one(precision) * (value > most ? most : value >= -most ? value : -most);
}

LF_INLINE void lf_counts_store(const lf_geometry *g, lf_view view, lf_site x, int chunk, lf_spinor v,
                               lf_real largest, int precision, int layout)
{
    (void)g, (void)largest, (void)layout;
    lf_word *words = lf_counts_at(view, x, precision);
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++) {
        const lf_complex z =
            lf_complex_of(lf_counts_of(v.e[i].re, precision), lf_counts_of(v.e[i].im, precision));
        const int w = lf_count_word(chunk, i, precision);
        LF_UNROLL
        for (int part = 0; w >= 0 && part < precision / 4; part++)
            words[LF_TILE * (w + part)] = lf_counts_word_of(z, part, precision);
    }
}

/* One site's words. */
typedef struct {
    lf_word word[LF_COMPONENTS * LF_ARITHMETIC_BITS / 32];
} lf_counts;

LF_INLINE lf_counts lf_counts_rounded(lf_spinor counts, int precision)
{
    lf_counts c;
    LF_UNROLL
    for (int w = 0; w < lf_count_words(precision); w++)
        c.word[w] = lf_counts_word_of(counts.e[w * 4 / precision], w % 2, precision);
    return c;
}

/* The site may be a ghost. */
LF_INLINE void lf_counts_add(const lf_geometry *g, lf_view view, lf_site x, lf_counts c, int precision,
                             int layout)
{
    lf_enter_ghosts(g, &view, &x, 0, 1, layout);
    lf_word *words = lf_counts_at(view, x, precision);
    LF_UNROLL
    for (int w = 0; w < lf_count_words(precision); w++)
        lf_atomic_add(words + LF_TILE * w, c.word[w]);
}
