/* Between the Fourier transforms of gauge fixing, where a site is a momentum. r is the gradient at the last
 * point and z that at a trial point. Their mix is the gradient at the next point, which takes the weight
 * 1 / sum_mu sin^2(pi k_mu / N_mu), or 0 where the sum is 0. */
LF_INLINE lf_real momentum_weight(const lf_geometry *g, lf_site x)
{
    lf_real sum = 0;
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < (LF_OPTION_COULOMB ? 3 : 4); mu++) {
        const int k = lf_global_coordinate(g, x, mu), extent = g->whole[mu];
        const lf_real s =
            lf_sin((lf_real)LF_PI * (lf_real)(2 * k < extent ? k : extent - k) / (lf_real)extent);
        sum = lf_fma(s, s, sum);
    }
    return sum > 0 ? 1 / sum : 0;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_real mix = get_mix(a, t->x), weight = get_factor(a) * momentum_weight(&a->g, t->x);
    const lf_spinor old = load_r(a, t->x),
                    r = lf_spinor_axpy(mix, load_z(a, t->x), lf_spinor_scale(1 - mix, old));
    add_norm(t, weight * lf_spinor_real_dot(r, r));
    add_overlap(t, weight * lf_spinor_real_dot(r, old));
    store_r(a, t->x, r);
    store_z(a, t->x, lf_spinor_scale(weight, r));
}
