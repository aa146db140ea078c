/* F = (Q - Q^+) / 8 with its trace, where Q adds the site's four plaquettes that turn from mu to nu. */
LF_INLINE lf_link link_from(const lf_args *a, lf_site *x, int axis, int hop)
{
    const lf_site from = *x;
    *x = lf_step(&a->g, from, axis, hop);
    const lf_link u = load_u(a, hop > 0 ? from : *x, axis);
    return hop > 0 ? u : lf_dagger(u);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int mu = (int)get_mu(a), nu = (mu + (int)get_turn(a)) % 4;
    lf_link q = lf_link_diagonal(0);
    /* Each of the clover's four leaves takes the steps +mu, +nu, -mu, -nu, starting from another of them. */
    LF_ROLLED
    for (int leaf = 0; leaf < 4; leaf++) {
        lf_site x = t->x;
        lf_link path = link_from(a, &x, leaf % 2 ? nu : mu, leaf & 2 ? -1 : 1);
        LF_ROLLED
        for (int side = leaf + 1; side < leaf + 4; side++)
            path = lf_link_times(path, link_from(a, &x, side % 2 ? nu : mu, side & 2 ? -1 : 1));
        q = lf_link_axpy(0.125, path, q);
    }
    store_out(a, t->x, 0, lf_link_axpy(-1, lf_dagger(q), q));
}
