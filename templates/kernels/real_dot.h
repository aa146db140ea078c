/* Re x^+ y */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    add_dot(t, lf_spinor_real_dot(load_x(a, t->x), load_y(a, t->x)));
}
