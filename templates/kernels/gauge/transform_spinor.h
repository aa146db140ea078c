/* out = g in, or g^+ in, on each spin. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_link g = load_g(a, t->x, 0);
    store_out(a, t->x,
              lf_link_apply(LF_OPTION_DAGGER ? lf_dagger(g) : g, load_in(a, t->x), lf_spinor_zero()));
}
