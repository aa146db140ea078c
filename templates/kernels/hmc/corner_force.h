/* Every link has one even end, so the loops through the even sites give the whole force.
 *
 * A loop that leaves x by the step p, and comes back from x + q, acts on those two links and is multiplied
 * out once for both. The plaquette is p (q, -p) -q. All the others nest a staple round its middle:
 *
 *     M_pq = p [ plaquette (q, -p) + sum_b weight_b  b (q, -p) -b ] -q
 *
 * That is a twisted loop if p, q and b are along three axes, and otherwise a rectangle. The link of p gets
 * TA(M_pq), and that of q its negative. For a step backwards this goes to `behind`, for carry_force.h.
 *
 * A step is 2 mu forwards and 2 mu + 1 backwards. A launch takes the four pairs with q = p ^ pairing, which
 * share no link, and the seven pairings give all 28. */
#include "math/adjoint.h"
#include "operators/slabs.h"
#include "operators/staple.h"

LF_INLINE lf_site after(const lf_args *a, lf_site x, int step)
{
    return lf_step(&a->g, x, step / 2, step % 2 ? -1 : 1);
}

/* The link from x to its neighbour `next`. Without a branch, all the loads of a staple can start at once. */
LF_INLINE lf_link link_of(const lf_args *a, lf_site x, lf_site next, int step)
{
    const int is_backwards = step % 2;
    lf_link u = unscaled_u(a, is_backwards ? next : x, step / 2);
    const lf_link reversed = lf_dagger(u);
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++)
        u.e[i] = lf_complex_of(is_backwards ? reversed.e[i].re : u.e[i].re,
                               is_backwards ? reversed.e[i].im : u.e[i].im);
    return u;
}

/* `path`, which ends at *x, and one more step. */
LF_INLINE lf_link extended(const lf_args *a, lf_link path, lf_site *x, int step)
{
    const lf_site from = *x;
    *x = after(a, from, step);
    return lf_link_times(path, link_of(a, from, *x, step));
}

/* The sum in brackets, from y = x + p. */
LF_INLINE lf_link middle_of(const lf_args *a, lf_site y, int p, int q)
{
    lf_link sum = lf_link_diagonal(0);
    if (p / 2 != q / 2) {
        lf_site at = after(a, y, q);
        const lf_link first = link_of(a, y, at, q);
        sum = lf_link_scale(get_plaquette(a) * unit_of_path(a, 4), completed(extended(a, first, &at, p ^ 1)));
    }
    LF_ROLLED
    for (int b = 0; b < 8; b++) {
        const lf_real weight = b == p || b == q || p / 2 == q / 2 ? get_rectangle(a) : get_twisted(a);
        if (b == (p ^ 1) || b == (q ^ 1) || weight == 0)
            continue;
        lf_site at = after(a, y, b);
        lf_link staple = link_of(a, y, at, b);
        staple = extended(a, staple, &at, q);
        staple = extended(a, staple, &at, p ^ 1);
        staple = extended(a, staple, &at, b ^ 1);
        sum = lf_link_axpy(weight * unit_of_path(a, 6), completed(staple), sum);
    }
    return sum;
}

/* The first pairing starts the sums in `behind`. */
LF_INLINE void add_force(const lf_args *a, lf_site x, int step, lf_real sign, lf_adjoint force)
{
    const int mu = step / 2;
    if (step % 2 == 0)
        store_h(a, x, mu, lf_adjoint_axpy(sign, force, load_h(a, x, mu)));
    else if (get_pairing(a) == 1)
        store_behind(a, x, mu, lf_adjoint_scale(sign, force));
    else
        store_behind(a, x, mu, lf_adjoint_axpy(sign, force, load_behind(a, x, mu)));
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    /* The four p are the steps that lack the pairing's lowest bit. */
    const int pairing = (int)get_pairing(a), lowest = pairing & -pairing;
    const int p = 2 * t->role - (t->role & (lowest - 1)), q = p ^ pairing;
    const lf_site x = in_slab_order(&a->g, t->x, USUAL_SLAB), y = after(a, x, p);
    const lf_link middle = middle_of(a, y, p, q);
    const lf_link most = lf_link_times(link_of(a, x, y, p), middle);
    const lf_adjoint force = lf_adjoint_of(lf_link_times(most, lf_dagger(link_of(a, x, after(a, x, q), q))));
    add_force(a, x, p, 1, force);
    add_force(a, x, q, -1, force);
}
