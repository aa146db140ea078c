#include "generator/emit/shaped_accessors.h"

static bool has_same_type(const lf_slot *a, const lf_slot *b)
{
    const lf_field_params *f = &a->parameter.field, *g = &b->parameter.field;
    return a->has_own_shape && f->nc == g->nc && f->ns == g->ns &&
           (f->kind == LF_SPINOR) == (g->kind == LF_SPINOR);
}

/* The first field whose accessors have this slot's type, which may be the slot itself. They are written in
 * this order, and an absent field has none if one of its name is present. */
static const lf_slot *first_of_type(const lf_descriptor *d, const lf_slot *slot)
{
    for (const lf_slot *other = d->slots; other < d->slots + d->variant.parameter_count; other++)
        if (has_same_type(other, slot))
            return other;
    for (const lf_slot *other = d->absent; other < d->absent + d->absent_count; other++)
        if (has_same_type(other, slot) && !lf_descriptor_has_group(d, other->group))
            return other;
    return slot;
}

/* Fields of one shape share a type, so that what is loaded from one can be stored in another. */
static void emit_type(lf_text *out, const lf_descriptor *d, const lf_slot *slot)
{
    const lf_field_params *f = &slot->parameter.field;
    const bool is_spinor = f->kind == LF_SPINOR;
    const lf_slot *first = first_of_type(d, slot);
    const char *n = slot->group;
    lf_text_print(out, "enum { nc_%s = %d, ns_%s = %d };\n", n, f->nc, n, f->ns);
    if (!lf_slot_has_other_shape(d, slot))
        lf_text_print(out, "typedef %s type_%s;\n", is_spinor ? "lf_spinor" : "lf_link", n);
    else if (first != slot)
        lf_text_print(out, "typedef type_%s type_%s;\n", first->group, n);
    else
        lf_text_print(out, "typedef struct { lf_complex e[%d]; } type_%s;\n", lf_record_reals(f) / 2, n);
}

/* Ends a call with the place and the format of a record. */
static void emit_record(lf_text *out, const lf_slot *slot, lf_accessor_text text)
{
    const lf_field_params *f = &slot->parameter.field;
    const bool is_spinor = f->kind == LF_SPINOR;
    lf_text_print(out, "%s, %s, lf_shape_of(%d, %d, %d), precision_%s, layout_%s);", text.view,
                  is_spinor ? "0" : "part", is_spinor ? f->ns : f->nc, f->nc, lf_site_matrices(f->kind),
                  slot->group, slot->group);
}

static void emit_element_loader(lf_text *out, const lf_descriptor *d, const lf_slot *slot,
                                lf_accessor_text text)
{
    lf_text_print(out, "LF_INLINE lf_complex element_%s(const lf_args *a, lf_site x%s, int i)\n{ %s",
                  slot->group, text.parameters, text.load_guard);
    if (d->definition)
        lf_text_print(out, "i = lf_guard_index(&a->g, %d, i, %d); ", (int)(slot - d->slots),
                      lf_record_reals(&slot->parameter.field) / 2);
    lf_text_print(out, "lf_complex z; lf_elements_load(&z, i, 1, ");
    emit_record(out, slot, text);
    lf_text_print(out, " return z; }\n");
}

static void emit_loader(lf_text *out, const lf_slot *slot, lf_accessor_text text)
{
    const char *n = slot->group;
    lf_text_print(out,
                  "LF_INLINE type_%s load_%s(const lf_args *a, lf_site x%s)\n"
                  "{ %stype_%s v; lf_elements_load(v.e, 0, %d, ",
                  n, n, text.parameters, text.load_guard, n, lf_record_reals(&slot->parameter.field) / 2);
    emit_record(out, slot, text);
    lf_text_print(out, " return v; }\n");
}

static void emit_storer(lf_text *out, const lf_slot *slot, lf_accessor_text text)
{
    lf_text_print(
        out, "LF_INLINE void store_%s(const lf_args *a, lf_site x%s, type_%s v)\n{ %slf_elements_store(v.e, ",
        slot->group, text.parameters, slot->group, text.store_guard);
    emit_record(out, slot, text);
    lf_text_print(out, " }\n");
}

/* spins_F() has the 4 x 4 block of a colour at the sink and one at the source, and colours_F() the reverse.
 */
static void emit_block_loader(lf_text *out, const lf_descriptor *d, const lf_slot *slot,
                              lf_accessor_text text, bool of_spins)
{
    const lf_field_params *f = &slot->parameter.field;
    const char *n = slot->group, *type = of_spins ? "lf_spin_matrix" : "lf_link";
    const int number = (int)(slot - d->slots), choices = of_spins ? f->nc : f->ns,
              pitch = of_spins ? 1 : f->nc;
    lf_text_print(out, "LF_INLINE %s %s_%s(const lf_args *a, lf_site x, int sink, int source)\n{ ", type,
                  of_spins ? "spins" : "colours", n);
    if (!*text.view) {
        lf_text_print(
            out, "const %s m = {{{0, 0}}}; return (void)a, (void)x, (void)sink, (void)source, m; }\n", type);
        return;
    }
    if (d->definition)
        lf_text_print(out,
                      "int k = 0; %ssink = lf_guard_index(&a->g, %d, sink, %d); source = "
                      "lf_guard_index(&a->g, %d, source, %d); ",
                      text.load_guard, number, choices, number, choices);
    lf_text_print(
        out,
        "%s m; lf_propagator_block(m.e, %d, %d * sink, %d * source, %d, &a->g, a->field_%s, a->sets[%d], x, "
        "lf_shape_of(%d, %d, 0), precision_%s, layout_%s); return m; }\n",
        type, of_spins ? 4 : f->nc, pitch, pitch, of_spins ? f->nc : 1, n, number, f->ns, f->nc, n, n);
}

/* The template still names a field that the options leave out, in branches that are never taken. */
static void emit_idle_accessors(lf_text *out, const lf_descriptor *d, const lf_slot *slot,
                                lf_accessor_text text)
{
    const lf_parameter *p = &slot->parameter;
    const char *n = slot->group;
    const char *unused = p->is_set          ? "(void)a, (void)x, (void)k"
                         : slot->is_each    ? "(void)a, (void)x, (void)member"
                         : *text.parameters ? "(void)a, (void)x, (void)part"
                                            : "(void)a, (void)x";
    if (p->reads && p->field.kind == LF_SPINOR)
        lf_text_print(out,
                      "LF_INLINE lf_complex element_%s(const lf_args *a, lf_site x%s, int i)\n"
                      "{ return %s, (void)i, lf_complex_of(0, 0); }\n",
                      n, text.parameters, unused);
    if (p->reads && lf_slot_has_other_shape(d, slot))
        lf_text_print(out,
                      "LF_INLINE type_%s load_%s(const lf_args *a, lf_site x%s)\n"
                      "{ const type_%s v = {{{0, 0}}}; return %s, v; }\n",
                      n, n, text.parameters, n, unused);
    if (p->writes && lf_slot_has_other_shape(d, slot))
        lf_text_print(out,
                      "LF_INLINE void store_%s(const lf_args *a, lf_site x%s, type_%s v)\n{ %s, (void)v; }\n",
                      n, text.parameters, n, unused);
}

void lf_emit_shaped_accessors(lf_text *out, const lf_descriptor *d, const lf_slot *slot,
                              lf_accessor_text text)
{
    const lf_parameter *p = &slot->parameter;
    emit_type(out, d, slot);
    if (p->is_propagator && p->reads && p->field.ns == 4)
        emit_block_loader(out, d, slot, text, true);
    if (p->is_propagator && p->reads && p->field.nc == d->variant.nc)
        emit_block_loader(out, d, slot, text, false);
    if (!*text.view) {
        emit_idle_accessors(out, d, slot, text);
        return;
    }
    if (p->reads && p->field.kind == LF_SPINOR && p->field.order != LF_COUNTS)
        emit_element_loader(out, d, slot, text);
    if (p->reads && lf_slot_has_other_shape(d, slot))
        emit_loader(out, slot, text);
    if (p->writes && lf_slot_has_other_shape(d, slot))
        emit_storer(out, slot, text);
}
