/* 1 in one component at the site (x, y, z, t), or on the even corners of slice t; 0 elsewhere. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int *at = t->x.at;
    const int is_corner = (at[0] | at[1] | at[2]) % 2 == 0;
    const int is_point = at[0] == get_x(a) && at[1] == get_y(a) && at[2] == get_z(a);
    const int lit = at[3] == get_t(a) && (LF_OPTION_CORNER_WALL ? is_corner : is_point);
    lf_spinor v;
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++)
        v.e[i] = lf_complex_of(lit && i == get_spin(a) * LF_NC + get_colour(a) ? 1 : 0, 0);
    store_out(a, t->x, v);
}
