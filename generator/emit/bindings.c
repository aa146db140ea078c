#include "generator/emit/bindings.h"

#include "generator/emit/emit.h"
#include "generator/emit/field_accessors.h"
#include <string.h>

static void emit_arguments(lf_text *out, const lf_descriptor *d)
{
    static const char *const types[] = {
        [LF_ARG_REAL] = "lf_real_argument", [LF_ARG_COMPLEX] = "double", [LF_ARG_INTEGER] = "long long"};
    lf_text_print(out, "\n/* ---- arguments and accessors ---- */\ntypedef struct {\n    lf_geometry g;\n");
    for (int i = 0; i < d->variant.parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        if (d->slots[i].member)
            continue;
        if (p->kind == LF_ARG_FIELD)
            lf_text_print(out, "    lf_view field_%s%s; /* %s */\n", d->slots[i].group,
                          d->slots[i].is_each ? "[LF_MEMBERS]" : "", lf_storage_describe(&p->field).text);
        else if (!lf_is_result(p->kind))
            lf_text_print(out, "    %s scalar_%s%s;\n", types[p->kind], d->slots[i].group,
                          p->kind == LF_ARG_COMPLEX ? "[2]"
                          : d->slots[i].is_each     ? "[LF_MEMBERS]"
                                                    : "");
    }
    lf_text_print(out, "} lf_args;\n\n");
}

static void emit_accessors(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present)
{
    const lf_parameter *p = &slot->parameter;
    const char *verb = p->is_maximum ? "max" : "add",
               *type = p->kind == LF_ARG_REAL ? "lf_real" : "long long";
    if (p->kind == LF_ARG_FIELD) {
        lf_emit_field_accessors(out, d, slot, present);
    } else if (p->kind == LF_ARG_COMPLEX) {
        lf_text_print(out,
                      "LF_INLINE lf_complex get_%s(const lf_args *a)\n"
                      "{ return lf_complex_of((lf_real)a->scalar_%s[0], (lf_real)a->scalar_%s[1]); }\n",
                      p->name, p->name, p->name);
    } else if (p->kind == LF_ARG_REAL && slot->is_each) {
        lf_text_print(out, "LF_INLINE lf_real get_%s(const lf_args *a, int member) ", slot->group);
        if (present)
            lf_text_print(out, "{ return (lf_real)lf_scalar(&a->g, %d + member, a->scalar_%s[member]); }\n",
                          (int)(slot - d->slots), slot->group);
        else
            lf_text_print(out, "{ return (void)a, (void)member, 0; }\n");
    } else if (slot->is_sliced && present) {
        lf_text_print(out,
                      "LF_INLINE lf_real get_%s(const lf_args *a, lf_site x)\n"
                      "{ return (lf_real)lf_slice_scalar(&a->g, %d, a->scalar_%s, x); }\n",
                      p->name, (int)(slot - d->slots), p->name);
    } else if (!lf_is_result(p->kind)) {
        lf_text_print(out, "LF_INLINE %s get_%s(const lf_args *a) ", type, p->name);
        if (present && p->kind == LF_ARG_REAL)
            lf_text_print(out, "{ return (lf_real)lf_scalar(&a->g, %d, a->scalar_%s); }\n",
                          (int)(slot - d->slots), p->name);
        else if (present)
            lf_text_print(out, "{ return a->scalar_%s; }\n", p->name);
        else
            lf_text_print(out, "{ return (void)a, 0; }\n");
    } else if (!d->pointwise) {
        const char *member = slot->is_each ? "member" : "0";
        lf_text_print(out, "LF_INLINE void %s_%s(lf_thread *t, %slf_term v) ", verb, slot->group,
                      slot->is_each ? "int member, " : "");
        if (present)
            lf_text_print(out, "{ %slf_terms_%s(&t->sums[%d + %s], t->x, v); }\n",
                          d->counts_terms ? "v = 1; " : "", verb, slot->sum, member);
        else
            lf_text_print(out, "{ (void)t, (void)%s, (void)v; }\n", member);
    }
}

static bool has_group(const lf_descriptor *d, const char *group)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (strcmp(d->slots[i].group, group) == 0)
            return true;
    return false;
}

void lf_emit_bindings(lf_text *out, const lf_descriptor *d)
{
    emit_arguments(out, d);
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (!d->slots[i].member)
            emit_accessors(out, d, &d->slots[i], true);
    for (int i = 0; i < d->absent_count; i++)
        if (!has_group(d, d->absent[i].group))
            emit_accessors(out, d, &d->absent[i], false);
    for (int steps = 0; d->pointwise && steps < 2; steps++)
        lf_emit_output_stores(out, d, steps);
}
