/* The thread's record at the packed end. Listed sites of a set are packed a tile of each vector in turn, so
 * that any run of tiles, such as a face, is one piece of memory for all vectors. */
LF_INLINE lf_site packed_site(const lf_args *a, const lf_thread *t)
{
    lf_site x = lf_slot_site(t);
#if LF_SETS
    if (a->g.list)
        x.index += x.index / LF_TILE * LF_TILE * (a->axis.length - 1);
#endif
    return (void)a, x;
}

/* Converting to reals and back would change the bits of fixed point, so stored numbers move as they are. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_site to = LF_OPTION_SCATTER ? t->x : packed_site(a, t),
                  from = LF_OPTION_SCATTER ? packed_site(a, t) : t->x;
    const int step = lf_step_slot(precision_in);
    for (int chunk = t->role; chunk < LF_CHUNKS; chunk += LF_ROLES) {
        lf_record in, out;
        lf_spinor_move(&in, &a->g, view_in(a), from, chunk, precision_in, layout_in, 0);
        if (lf_is_fixed(precision_in)) {
            out.by4[step - 1] = 0; /* may end in padding */
            out.by4[step] = in.by4[step];
        }
        LF_UNROLL
        for (int i = 0; i < 2 * LF_COMPONENTS; i++)
            lf_record_copy(&out, lf_component_slot(i / 2, i % 2, layout_out), &in,
                           lf_component_slot(i / 2, i % 2, layout_in), precision_in);
        lf_spinor_move(&out, &a->g, view_out(a), to, chunk, precision_in, layout_out, 1);
        if (lf_is_fixed(precision_in) && LF_CHUNKS > 1 && chunk == 0)
            LF_WRITE(lf_step_address(&a->g, view_out(a), to, precision_in, layout_out), unsigned,
                     out.by4[step]);
    }
}
