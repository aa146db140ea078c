#include "generator/emit/bindings.h"

#include "generator/emit/arrays.h"
#include "generator/emit/emit.h"
#include "generator/emit/field_accessors.h"
#include <string.h>

void lf_emit_arguments(lf_text *out, const lf_descriptor *d)
{
    static const char *const types[] = {[LF_ARG_REAL] = "lf_real_argument",
                                        [LF_ARG_COMPLEX] = "lf_complex_argument",
                                        [LF_ARG_INTEGER] = "long long"};
    lf_text_print(out, "\n/* ---- arguments and accessors ---- */\ntypedef struct {\n    lf_geometry g;\n");
    for (int i = 0; i < d->variant.parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        const char *members = d->slots[i].is_each ? "[LF_MEMBERS]" : "";
        if (d->slots[i].member)
            continue;
        if (p->kind == LF_ARG_FIELD)
            lf_text_print(out, "    lf_view field_%s%s; /* %s */\n", d->slots[i].group, members,
                          lf_storage_describe(&p->field).text);
        else if (!lf_is_result(p->kind))
            lf_text_print(out, "    %s scalar_%s%s;\n",
                          types[p->axes && p->kind == LF_ARG_INTEGER ? LF_ARG_REAL : p->kind],
                          d->slots[i].group, members);
    }
    if (lf_descriptor_has_axis(d))
        lf_text_print(out, "    lf_axis axis;\n    lf_set sets[%d];\n", lf_descriptor_count(d, LF_ARG_FIELD));
    lf_text_print(out, "} lf_args;\n\n");
}

/* The expression for a scalar that is present. On the device it is an array over the vector axis, if any. */
static void emit_scalar_value(lf_text *out, const lf_descriptor *d, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    const int number = (int)(slot - d->slots);
    const char *n = slot->group, *entry = p->is_matrix    ? "lf_matrix_entry(a, i, j)"
                                          : p->per_slice  ? "lf_slice_of(&a->g, x)"
                                          : d->along_sets ? "lf_axis_entry(a)"
                                                          : "0";
    if (p->kind == LF_ARG_INTEGER)
        lf_text_print(out, "a->scalar_%s", n);
    else if (lf_slot_is_plain_complex(slot) && !d->device_complex)
        lf_text_print(out, "lf_complex_of((lf_real)a->scalar_%s.value[0], (lf_real)a->scalar_%s.value[1])", n,
                      n);
    else if (p->kind == LF_ARG_COMPLEX)
        lf_text_print(out,
                      "lf_complex_of((lf_real)lf_complex_scalar(&a->g, %d, a->scalar_%s, %s, 0),\n"
                      "                       (lf_real)lf_complex_scalar(&a->g, %d, a->scalar_%s, %s, 1))",
                      number, n, entry, number, n, entry);
    else
        lf_text_print(out, "(lf_real)lf_scalar(&a->g, %d%s, a->scalar_%s%s, %s)", number,
                      slot->is_each ? " + member" : "", n, slot->is_each ? "[member]" : "", entry);
}

static void emit_scalar_getter(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present)
{
    static const char *const types[] = {
        [LF_ARG_REAL] = "lf_real", [LF_ARG_COMPLEX] = "lf_complex", [LF_ARG_INTEGER] = "long long"};
    const lf_parameter *p = &slot->parameter;
    lf_text_print(out, "LF_INLINE %s get_%s(const lf_args *a%s)\n{ return ", types[p->kind], slot->group,
                  p->is_matrix    ? ", int i, int j"
                  : slot->is_each ? ", int member"
                  : p->per_slice  ? ", lf_site x"
                                  : "");
    if (present)
        emit_scalar_value(out, d, slot);
    else
        lf_text_print(out, "(void)a, %s%s",
                      p->is_matrix    ? "(void)i, (void)j, "
                      : slot->is_each ? "(void)member, "
                      : p->per_slice  ? "(void)x, "
                                      : "",
                      p->kind == LF_ARG_COMPLEX ? "lf_complex_of(0, 0)" : "0");
    lf_text_print(out, "; }\n");
}

static void emit_address_getter(lf_text *out, const lf_slot *slot, bool present)
{
    lf_text_print(out, "LF_INLINE void *get_%s(const lf_args *a)\n", slot->group);
    if (present)
        lf_text_print(out, "{ return (void *)a->scalar_%s.address; }\n", slot->group);
    else
        lf_text_print(out, "{ return (void)a, (void *)0; }\n");
}

/* A complex result takes the two parts of a term apart, as they are doubles whatever the arithmetic. */
static void emit_result_adder(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present)
{
    const bool is_complex = slot->parameter.kind == LF_ARG_COMPLEX_RESULT,
               is_tiled = lf_descriptor_tile(d, 0) || lf_descriptor_tile(d, 1);
    const char *verb = slot->parameter.is_maximum ? "max" : "add",
               *entry = slot->is_each ? "member"
                        : !is_tiled   ? "0"
                                      : "(i * (LF_COLUMN_TILE ? LF_COLUMN_TILE : 1) + j) * LF_ENTRY_SUMS";
    lf_text_print(out, "LF_INLINE void %s_%s(lf_thread *t, %slf_term v%s)\n{ ", verb, slot->group,
                  slot->is_each ? "int member, "
                  : is_tiled    ? "int i, int j, "
                                : "",
                  is_complex ? ", lf_term w" : "");
    for (int part = 0; part <= is_complex; part++) {
        const char term = "vw"[part];
        if (present && d->counts_terms)
            lf_text_print(out, "%c = 1; ", term);
        if (present)
            lf_text_print(out, "lf_terms_%s(&t->sums[%d + %s], t->x, %c); ", verb, slot->sum + part, entry,
                          term);
        else
            lf_text_print(out, "(void)t, (void)(%s), (void)%c; ", entry, term);
    }
    lf_text_print(out, "}\n");
}

static void emit_accessors(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present)
{
    if (slot->parameter.kind == LF_ARG_FIELD)
        lf_emit_field_accessors(out, d, slot, present);
    else if (slot->parameter.axes)
        lf_emit_array_accessor(out, d, slot, present);
    else if (slot->is_address)
        emit_address_getter(out, slot, present);
    else if (!lf_is_result(slot->parameter.kind))
        emit_scalar_getter(out, d, slot, present);
    else if (!d->pointwise)
        emit_result_adder(out, d, slot, present);
}

void lf_emit_bindings(lf_text *out, const lf_descriptor *d)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (!d->slots[i].member)
            emit_accessors(out, d, &d->slots[i], true);
    for (int i = 0; i < d->absent_count; i++)
        if (!lf_descriptor_has_group(d, d->absent[i].group))
            emit_accessors(out, d, &d->absent[i], false);
    for (int steps = 0; d->pointwise && steps < 2; steps++)
        lf_emit_output_stores(out, d, steps);
}
