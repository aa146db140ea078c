/* 1 in one component at the site (x, y, z, t), or on the even corners of slice t; 0 elsewhere. */
LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, double *terms)
{
    (void)terms;
    const int is_corner = (x.at[0] | x.at[1] | x.at[2]) % 2 == 0;
    const lf_geometry *g = &a->g;
    const int is_point = lf_global_coordinate(g, x, 0) == get_x(a) &&
                         lf_global_coordinate(g, x, 1) == get_y(a) &&
                         lf_global_coordinate(g, x, 2) == get_z(a);
    const int is_source_site =
        lf_global_coordinate(g, x, 3) == get_t(a) && (LF_OPTION_CORNER_WALL ? is_corner : is_point);
    LF_UNROLL
    for (int i = 0; i < LF_COMPONENTS; i++) {
        const int chosen = i / LF_CHUNK == get_spin(a) && chunk * LF_CHUNK + i % LF_CHUNK == get_colour(a);
        out->e[i] = lf_complex_of(is_source_site && chosen ? 1 : 0, 0);
    }
}
