/* Products of the links u along any path. A step is 1 to 4 for one forwards along x, y, z or t, the negative
 * for one backwards, and 0 for none. */

/* How far a path may stray from its start along each axis. It is the reach of u. */
enum { PATH_REACH = 2 };

typedef struct {
    lf_link product;
    lf_site end;
    int moved[4];
} walker;

LF_INLINE walker start_walk(lf_site x)
{
    walker w;
    w.product = lf_link_diagonal(1);
    w.end = x;
    w.moved[0] = w.moved[1] = w.moved[2] = w.moved[3] = 0;
    return w;
}

/* A step beyond the reach is not taken, as there may be no ghosts there. */
LF_INLINE void take_step(const lf_args *a, walker *w, int step)
{
    const int hop = step < 0 ? -1 : 1, mu = step * hop - 1;
    if (!step || hop * lf_pick(mu, w->moved[0], w->moved[1], w->moved[2], w->moved[3]) == PATH_REACH)
        return;
    const lf_site from = w->end;
    w->end = lf_step(&a->g, from, mu, hop);
    LF_UNROLL_ALWAYS
    for (int nu = 0; nu < 4; nu++)
        w->moved[nu] += nu == mu ? hop : 0;
    w->product = hop > 0 ? lf_link_times(w->product, load_u(a, from, mu))
                         : lf_link_times(w->product, lf_dagger(load_u(a, w->end, mu)));
}
