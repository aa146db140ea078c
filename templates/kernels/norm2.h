/* |x|^2, and the largest real or imaginary part. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_spinor x = load_x(a, t->x);
    add_norm(t, lf_spinor_real_dot(x, x));
    max_largest(t, lf_spinor_largest(x));
}
