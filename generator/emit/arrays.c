#include "generator/emit/arrays.h"

static void emit_extent(lf_text *out, const lf_descriptor *d, const lf_parameter *p, int axis)
{
    if (p->sized_by[axis] < 0)
        lf_text_print(out, "%d", p->shape[axis]);
    else
        lf_text_print(out, "(int)a->scalar_%s", d->slots[p->sized_by[axis]].group);
}

/* The number of accumulators that come before those of the slot `end`. */
static void emit_sums_before(lf_text *out, const lf_descriptor *d, const lf_slot *end)
{
    lf_text_print(out, "LF_RESULTS");
    for (const lf_slot *slot = d->slots; slot < end; slot++) {
        const lf_parameter *p = &slot->parameter;
        if (!lf_is_result(p->kind) || !p->axes)
            continue;
        lf_text_print(out, " + %d", lf_parameter_parts(p));
        for (int axis = 0; axis < p->axes; axis++) {
            lf_text_print(out, " * ");
            emit_extent(out, d, p, axis);
        }
    }
}

void lf_emit_sum_count(lf_text *out, const lf_descriptor *d)
{
    lf_text_print(out, "LF_INLINE int lf_entry_sums(const lf_args *a)\n{ return (void)a, ");
    emit_sums_before(out, d, d->slots + d->variant.parameter_count);
    lf_text_print(out, "; }\n");
}

/* Declares `at`, the element that the indices i0, i1 and so on name. */
static void emit_element(lf_text *out, const lf_descriptor *d, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    for (int axis = 0; axis < p->axes; axis++) {
        lf_text_print(out, axis ? "    at = at * " : "    int at = ");
        if (axis) {
            emit_extent(out, d, p, axis);
            lf_text_print(out, " + ");
        }
        if (d->definition) {
            lf_text_print(out, "lf_guard_index(&a->g, %d, i%d, ", (int)(slot - d->slots), axis);
            emit_extent(out, d, p, axis);
            lf_text_print(out, ");\n");
        } else {
            lf_text_print(out, "i%d;\n", axis);
        }
    }
}

static void emit_getter_body(lf_text *out, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    lf_text_print(out, "    const double *value = a->scalar_%s.address + %d * %s;\n", slot->group,
                  lf_parameter_parts(p),
                  p->per_slice ? "((lf_word)at * (unsigned)a->g.whole[3] + lf_slice_of(&a->g, x))"
                               : "(lf_word)at");
    lf_text_print(out, "    return %s;\n",
                  p->kind == LF_ARG_INTEGER   ? "*(const long long *)value"
                  : p->kind == LF_ARG_COMPLEX ? "lf_complex_of((lf_real)value[0], (lf_real)value[1])"
                                              : "(lf_real)*value");
}

static void emit_adder_body(lf_text *out, const lf_descriptor *d, const lf_slot *slot)
{
    const int parts = lf_parameter_parts(&slot->parameter);
    lf_text_print(out, "    const int sum = ");
    emit_sums_before(out, d, slot);
    lf_text_print(out, " + %d * at;\n", parts);
    for (int part = 0; part < parts; part++) {
        if (d->counts_terms)
            lf_text_print(out, "    %c = 1;\n", "vw"[part]);
        lf_text_print(out, "    lf_array_add(a, t, sum%s, %c, %d);\n", part ? " + 1" : "", "vw"[part],
                      slot -> parameter.is_maximum);
    }
}

/* The template still names an array that the options leave out, in branches that are never taken. */
static void emit_idle_body(lf_text *out, const lf_parameter *p)
{
    lf_text_print(out, "    (void)a%s", p->per_slice ? ", (void)x" : "");
    for (int axis = 0; axis < p->axes; axis++)
        lf_text_print(out, ", (void)i%d", axis);
    if (lf_is_result(p->kind))
        lf_text_print(out, ", (void)t, (void)v%s;\n", p->kind == LF_ARG_RESULT ? "" : ", (void)w");
    else
        lf_text_print(out, ";\n    return %s;\n", p->kind == LF_ARG_COMPLEX ? "lf_complex_of(0, 0)" : "0");
}

void lf_emit_array_accessor(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present)
{
    static const char *const types[] = {
        [LF_ARG_REAL] = "lf_real", [LF_ARG_COMPLEX] = "lf_complex", [LF_ARG_INTEGER] = "long long"};
    const lf_parameter *p = &slot->parameter;
    const bool is_result = lf_is_result(p->kind);
    if (is_result)
        lf_text_print(out, "LF_INLINE void %s_%s(const lf_args *a, lf_thread *t",
                      p->is_maximum ? "max" : "add", slot->group);
    else
        lf_text_print(out, "LF_INLINE %s get_%s(const lf_args *a%s", types[p->kind], slot->group,
                      p->per_slice ? ", lf_site x" : "");
    for (int axis = 0; axis < p->axes; axis++)
        lf_text_print(out, ", int i%d", axis);
    lf_text_print(out, "%s)\n{\n",
                  !is_result                 ? ""
                  : p->kind == LF_ARG_RESULT ? ", double v"
                                             : ", double v, double w");
    if (present)
        emit_element(out, d, slot);
    if (!present)
        emit_idle_body(out, p);
    else if (is_result)
        emit_adder_body(out, d, slot);
    else
        emit_getter_body(out, slot);
    lf_text_print(out, "}\n");
}
