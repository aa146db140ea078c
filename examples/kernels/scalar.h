/* out = (m^2 - Laplacian) in for a coloured scalar, with two-hop terms that cancel the error in a^2. */
LF_INLINE lf_spinor carried(const lf_args *a, lf_site x, int mu, int hop, lf_spinor v)
{
    const lf_link u = hop > 0 ? load_u(a, x, mu) : lf_dagger(load_u(a, lf_step(&a->g, x, mu, -1), mu));
    return lf_link_apply(u, v, lf_spinor_zero());
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_spinor sum = lf_spinor_scale(get_mass(a) * get_mass(a) + 10, load_in(a, t->x));
    for (int side = 0; side < 8; side++) {
        const int mu = side / 2, hop = side % 2 ? -1 : +1;
        const lf_site near = lf_step(&a->g, t->x, mu, hop), far = lf_step(&a->g, near, mu, hop);
        const lf_spinor both =
            lf_spinor_axpy(-16, load_in(a, near), carried(a, near, mu, hop, load_in(a, far)));
        sum = lf_spinor_axpy((lf_real)1 / 12, carried(a, t->x, mu, hop, both), sum);
    }
    store_out(a, t->x, sum);
}
