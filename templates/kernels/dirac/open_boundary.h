/* Quark fields vanish on the time slices 0 and T - 1. So no link may touch those slices, and the clover term
 * there only has to be invertible. */

LF_INLINE int is_boundary(const lf_args *a, int t)
{
    return t == 0 || t >= a->g.whole[3] - 1;
}

/* Each Hermitian block is stored as two links, and the first begins with its real diagonal. */
LF_INLINE lf_link add_to_diagonal(lf_link half, int part, lf_real value)
{
    for (int i = 0; part % 2 == 0 && i < LF_NC; i++)
        half.e[i] = lf_complex_of(half.e[i].re + value, half.e[i].im + value);
    return half;
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const int time = lf_global_coordinate(&a->g, t->x, 3), part = t->role;
    const lf_link zero = lf_link_diagonal(0);
    if (!LF_OPTION_CLOVER) {
        if (is_boundary(a, time) || (part == 3 && is_boundary(a, time + 1)))
            store_u(a, t->x, part, zero);
    } else if (is_boundary(a, time)) {
        store_u(a, t->x, part, add_to_diagonal(zero, part, 1));
    } else if (is_boundary(a, time - 1) || is_boundary(a, time + 1)) {
        store_u(a, t->x, part, add_to_diagonal(load_u(a, t->x, part), part, get_shift(a)));
    }
}
