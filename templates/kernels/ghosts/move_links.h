/* Expanding and compressing again would change a link's bits, so stored numbers move as they are. */
LF_INLINE int slot_of(int i, int layout)
{
    return reconstruct_in ? i : lf_link_slot(2 * lf_element_place(i / 2, layout) + i % 2, layout);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site to = LF_OPTION_SCATTER ? t->x : lf_slot_site(t),
                  from = LF_OPTION_SCATTER ? lf_slot_site(t) : t->x;
    const int first = t->direction < 0 ? 0 : t->direction,
              last = t->direction < 0 ? lf_directions(layout_in) - 1 : t->direction;
    for (int mu = first; mu <= last; mu++) {
        lf_record in, out;
        lf_link_move(&in, &a->g, a->field_in, from, mu, precision_in, reconstruct_in, layout_in, 0);
        LF_UNROLL
        for (int i = 0; i < (reconstruct_in ? reconstruct_in : 2 * LF_ELEMENTS); i++)
            lf_record_copy(&out, slot_of(i, layout_out), &in, slot_of(i, layout_in), precision_in);
        lf_link_move(&out, &a->g, a->field_out, to, mu, precision_in, reconstruct_in, layout_out, 1);
    }
}
