/* The SU(2) subgroups of SU(Nc), each in two rows and columns p < q. */
#include "math/link.h"

#define LF_SUBGROUPS (LF_NC * (LF_NC - 1) / 2)

typedef struct {
    int p, q;
} lf_subgroup;

/* A real multiple of a matrix of SU(2): its first row is (a, b), and its second (-b*, a*). */
typedef struct {
    lf_complex a, b;
} lf_su2;

/* They are ordered by q - p, and then by p. */
LF_INLINE lf_subgroup lf_subgroup_number(int number)
{
    int gap = 1;
    LF_UNROLL
    for (int wider = 2; wider < LF_NC; wider++)
        if (gap == wider - 1 && number >= LF_NC - gap)
            number -= LF_NC - gap++;
    const lf_subgroup s = {number, number + gap};
    return s;
}

LF_INLINE lf_su2 lf_su2_of(lf_real a_re, lf_real a_im, lf_real b_re, lf_real b_im)
{
    const lf_su2 h = {{a_re, a_im}, {b_re, b_im}};
    return h;
}

/* The part of k that the subgroup sees. Re Tr k h^+ is a constant plus its dot product with h. */
LF_INLINE lf_su2 lf_su2_part(const lf_link *k, lf_subgroup s)
{
    const lf_complex pp = k->e[s.p * LF_NC + s.p], pq = k->e[s.p * LF_NC + s.q];
    const lf_complex qp = k->e[s.q * LF_NC + s.p], qq = k->e[s.q * LF_NC + s.q];
    return lf_su2_of(pp.re + qq.re, pp.im - qq.im, pq.re - qp.re, pq.im + qp.im);
}

LF_INLINE lf_su2 lf_su2_plus(lf_su2 g, lf_su2 h)
{
    return lf_su2_of(g.a.re + h.a.re, g.a.im + h.a.im, g.b.re + h.b.re, g.b.im + h.b.im);
}

LF_INLINE lf_su2 lf_su2_times(lf_su2 g, lf_su2 h)
{
    const lf_su2 product = {lf_times_add(g.a, h.a, lf_negate(lf_times(g.b, lf_conj(h.b)))),
                            lf_times_add(g.a, h.b, lf_times(g.b, lf_conj(h.a)))};
    return product;
}

LF_INLINE lf_real lf_su2_norm(lf_su2 h)
{
    return lf_norm(h.a) + lf_norm(h.b);
}

/* The identity if h is too small to have a direction. NaN stays NaN. */
LF_INLINE lf_su2 lf_su2_normalised(lf_su2 h)
{
    const lf_real norm = lf_su2_norm(h), shrink = 1 / lf_sqrt(norm);
    if (norm < (lf_real)(LF_ARITHMETIC_BITS == 64 ? 1e-300 : 1e-36))
        return lf_su2_of(1, 0, 0, 0);
    return lf_su2_of(shrink * h.a.re, shrink * h.a.im, shrink * h.b.re, shrink * h.b.im);
}

/* The h that makes Re Tr k h^+ largest, with a small rotation stretched by `boost` and a large one hardly at
 * all. `part` is that of k. */
LF_INLINE lf_su2 lf_su2_overrelaxed(lf_su2 part, lf_real boost)
{
    const lf_real along = part.a.re * part.a.re, across = lf_fma(part.a.im, part.a.im, lf_norm(part.b));
    const lf_real stretch = lf_fma(boost, along, across);
    return lf_su2_normalised(lf_su2_of((along + across) * part.a.re, stretch * part.a.im, stretch * part.b.re,
                                       stretch * part.b.im));
}

LF_INLINE void lf_su2_rotate(lf_complex a, lf_complex b, lf_complex *first, lf_complex *second)
{
    const lf_complex upper = *first, lower = *second;
    *first = lf_times_add(a, upper, lf_times(b, lower));
    *second = lf_times_add(lf_conj(a), lower, lf_negate(lf_times(lf_conj(b), upper)));
}

/* u = h u */
LF_INLINE void lf_su2_left(lf_su2 h, lf_subgroup s, lf_link *u)
{
    LF_UNROLL
    for (int k = 0; k < LF_NC; k++)
        lf_su2_rotate(h.a, h.b, &u->e[s.p * LF_NC + k], &u->e[s.q * LF_NC + k]);
}

/* u = u h^+ */
LF_INLINE void lf_su2_right(lf_su2 h, lf_subgroup s, lf_link *u)
{
    LF_UNROLL
    for (int k = 0; k < LF_NC; k++)
        lf_su2_rotate(lf_conj(h.a), lf_conj(h.b), &u->e[k * LF_NC + s.p], &u->e[k * LF_NC + s.q]);
}
