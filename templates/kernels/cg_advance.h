/* x += alpha p, then p = gamma r + beta p, in one pass. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_spinor p = load_p(a, t->x), r = load_r(a, t->x), x = load_x(a, t->x);
    store_x(a, t->x, lf_spinor_axpy(get_alpha(a), p, x));
    store_p(a, t->x, lf_spinor_axpy(get_beta(a), p, lf_spinor_scale(get_gamma(a), r)));
}
