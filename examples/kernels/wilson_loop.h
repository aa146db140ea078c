/* Re Tr of the loops that go r steps along a spatial axis and t steps in time. */
LF_INLINE lf_link two_sides(const lf_args *a, lf_site x, int mu, int along_mu, int nu, int along_nu)
{
    lf_link path = lf_link_diagonal(1);
    for (int step = 0; step < along_mu + along_nu; step++) {
        const int axis = step < along_mu ? mu : nu;
        path = lf_link_times(path, load_u(a, x, axis));
        x = lf_step(&a->g, x, axis, +1);
    }
    return path;
}

/* Each of a site's three threads takes one spatial axis. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *thread)
{
    const int mu = thread->role, r = (int)get_r(a), t = (int)get_t(a);
    const lf_link one_way = two_sides(a, thread->x, mu, r, 3, t),
                  other_way = two_sides(a, thread->x, 3, t, mu, r);
    add_trace(thread, lf_link_real_dot(one_way, other_way));
}
