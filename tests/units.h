/* For tests/units.json: a kernel that uses each kind of array. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_real weight = get_w(a, t->x) * load_r(a, t->x);
    for (int i = 0; i < get_n(a); i++) {
        const lf_spinor v = load_s(a, t->x, (int)get_k(a, i) % 2);
        for (int spin = 0; spin < 2; spin++)
            add_c(a, t, spin, i, weight * v.e[spin].re, v.e[spin].im);
        max_top(a, t, i, (i + 1) * weight);
    }
    add_total(t, weight);
}
