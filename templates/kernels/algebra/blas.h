/* What expressions need beside math/. The expression's lf_compute() follows. */

LF_INLINE lf_complex lf_inverse(lf_complex z)
{
    /* Scaled first, so that the squares stay in range. */
    const lf_value shrink = 1 / lf_largest_part(0, z);
    z = lf_scale(shrink, z);
    return lf_scale(shrink / lf_norm(z), lf_conj(z));
}

LF_INLINE lf_spinor lf_spinor_conj(lf_spinor x)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        x.e[i] = lf_conj(x.e[i]);
    return x;
}

LF_INLINE lf_spinor lf_spinor_cscale(lf_complex a, lf_spinor x)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        x.e[i] = lf_times(a, x.e[i]);
    return x;
}

/* a x + y */
LF_INLINE lf_spinor lf_spinor_caxpy(lf_complex a, lf_spinor x, lf_spinor y)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        y.e[i] = lf_times_add(a, x.e[i], y.e[i]);
    return y;
}

/* Im x^+ y, which is Re (i x)^+ y. */
LF_INLINE lf_term lf_spinor_imaginary_dot(lf_spinor x, lf_spinor y)
{
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        x.e[i] = lf_complex_of(-x.e[i].im, x.e[i].re);
    return lf_spinor_real_dot(x, y);
}
