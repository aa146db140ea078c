/* With S+ and S- the upper and lower staples of link_staple.h, this adds the gradient of
 *     weight Re Tr g^+ (S+ above + S- below)
 * with respect to the links U that are the staples' sides. U_nu is a side of the staples around the links
 * along mu = (nu - turn) mod 4, in the two plaquettes that it borders. */

/* first middle last^+ and first^+ middle last */
LF_INLINE lf_link round_ahead(lf_link first, lf_link middle, lf_link last)
{
    return lf_link_times(lf_link_times(first, middle), lf_dagger(last));
}

LF_INLINE lf_link round_behind(lf_link first, lf_link middle, lf_link last)
{
    return lf_link_times(lf_link_times(lf_dagger(first), middle), last);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int nu = t->role, mu = (nu + 4 - (int)get_turn(a)) % 4;
    const lf_site x = t->x, up = lf_step(&a->g, x, nu, +1);
    const lf_link next = load_u(a, lf_step(&a->g, x, mu, +1), nu);
    lf_link sum = round_ahead(load_g(a, x, mu), next, load_above(a, up, mu));
    sum = lf_link_axpy(1, round_ahead(load_below(a, x, mu), next, load_g(a, up, mu)), sum);

    const lf_site back = lf_step(&a->g, x, mu, -1), back_up = lf_step(&a->g, back, nu, +1);
    const lf_link previous = load_u(a, back, nu);
    sum = lf_link_axpy(1, round_behind(load_g(a, back, mu), previous, load_above(a, back_up, mu)), sum);
    sum = lf_link_axpy(1, round_behind(load_below(a, back, mu), previous, load_g(a, back_up, mu)), sum);
    store_gradient(a, x, nu, lf_link_axpy(get_weight(a), sum, load_gradient(a, x, nu)));
}
