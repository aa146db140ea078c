/* Counts travel back to their owners, where several may meet at one site. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_word *from = lf_counts_at(a->field_in, LF_OPTION_SCATTER ? lf_slot_site(t) : t->x, precision_in);
    lf_word *to = lf_counts_at(a->field_out, LF_OPTION_SCATTER ? t->x : lf_slot_site(t), precision_in);
    for (int w = t->role; w < lf_count_words(precision_in); w += LF_ROLES)
        if (LF_OPTION_SCATTER)
            lf_atomic_add(to + LF_TILE * w, from[LF_TILE * w]);
        else
            to[LF_TILE * w] = from[LF_TILE * w];
}
