/* Plane waves. */
#include "lattice.h"
#include "math/complex.h"

/* exp(i angle) */
LF_INLINE lf_complex lf_phase(double angle)
{
    return lf_complex_of((lf_real)LF_DOUBLE_MATH(cos)(angle), (lf_real)LF_DOUBLE_MATH(sin)(angle));
}

/* 2 pi n (x_mu - origin) / L_mu on the whole lattice, less whole turns. n times the extent must fit an int.
 */
LF_INLINE double lf_wave_angle(const lf_geometry *g, lf_site x, int mu, long long n, long long origin)
{
    const int steps = (int)n * (lf_global_coordinate(g, x, mu) - (int)origin) % g->whole[mu];
    return 2 * LF_PI * steps / g->whole[mu];
}
