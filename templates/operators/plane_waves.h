/* The plane waves that a contraction projects on. They come from the host as a factor for each axis and
 * coordinate, which costs less than a sine and a cosine for each site. */

typedef struct {
    int at[3];
} wave_place;

/* Where the site has its factors in "waves". */
LF_INLINE wave_place wave_place_of(const lf_args *a, lf_site x)
{
    wave_place place;
    LF_UNROLL_ALWAYS
    for (int mu = 0; mu < 3; mu++)
        place.at[mu] = lf_global_coordinate(&a->g, x, mu) % (int)get_period(a);
    return place;
}

/* Adds the site's density w to each momentum of one channel. */
LF_INLINE void project(const lf_args *a, lf_thread *t, wave_place place, int channel, lf_complex w)
{
    LF_ROLLED
    for (int k = 0; k < (int)get_momenta(a); k++) {
        lf_complex term = w;
        LF_UNROLL_ALWAYS
        for (int mu = 0; mu < 3; mu++)
            term = lf_times(get_waves(a, k, mu, place.at[mu]), term);
        add_c(a, t, channel, k, term.re, term.im);
    }
}
