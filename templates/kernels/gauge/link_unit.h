/* Sets links to the identity, or in a compressed field, which can hold nothing else, to its scale times
 * that. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    store_out(a, t->x, t->role, lf_link_diagonal((int)reconstruct_out ? (lf_real)a->field_out.scale : 1));
}
