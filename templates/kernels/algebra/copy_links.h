/* out = in. The accessors do the converting. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    store_out(a, t->x, t->role, load_in(a, t->x, t->role));
}
