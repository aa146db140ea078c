/* Sums and maxima over the links V = U / scale, which also show what formats can hold them. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_link v = lf_link_scale(1 / get_scale(a), load_u(a, t->x, t->role));
    const lf_complex det = lf_determinant(v);
    add_trace(t, lf_real_trace(v));
    add_norm(t, lf_link_real_dot(v, v));
    add_det(t, det.re);
    add_det2(t, lf_times(det, det).re);
    max_largest(t, lf_link_largest(v));
    max_largest_across_time(t, lf_crosses_time_boundary(&a->g, t->x, t->role, 1) ? lf_link_largest(v) : 0);
    const lf_link square = lf_link_times(v, lf_dagger(v));
    max_off_unitary(t, lf_link_largest(lf_link_axpy(-1, lf_link_diagonal(1), square)));
    /* No eigenvalue exceeds the largest sum along a row. */
    for (int row = 0; row < LF_NC; row++) {
        lf_real sum = 0;
        for (int column = 0; column < LF_NC; column++)
            sum += lf_sqrt(lf_norm(square.e[row * LF_NC + column]));
        max_stretch2(t, sum);
    }
    max_off_special(t, lf_largest_part(0, lf_complex_of(det.re - 1, det.im)));
}
