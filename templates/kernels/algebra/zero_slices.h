/* x = 0 on the time slices from `first` to `last` of the whole lattice. */
LF_INLINE void lf_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, double *terms)
{
    (void)terms;
    const int t = lf_global_coordinate(&a->g, x, 3);
    out[0] = t >= get_first(a) && t <= get_last(a) ? lf_spinor_zero() : load_x(a, x, chunk);
}
