/* out = a x + b y, and the squared norm of that before it is rounded for storage. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_spinor sum =
        lf_spinor_axpy(get_a(a), load_x(a, t->x), lf_spinor_scale(get_b(a), load_y(a, t->x)));
    add_norm(t, lf_spinor_real_dot(sum, sum));
    store_out(a, t->x, sum);
}
