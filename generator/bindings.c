/* The argument struct, and one-line accessors that bind each name to its format. Loops and arithmetic stay in
 * templates/. */
#include "generator/emit.h"

static void emit_arguments(lf_text *out, const lf_descriptor *d)
{
    static const char *const types[] = {
        [LF_ARG_REAL] = "double", [LF_ARG_COMPLEX] = "double", [LF_ARG_INTEGER] = "long long"};
    lf_text_print(out, "\n/* ---- arguments and accessors ---- */\ntypedef struct {\n    lf_geometry g;\n");
    for (int i = 0; i < d->variant.parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        if (p->kind == LF_ARG_FIELD)
            lf_text_print(out, "    lf_view field_%s; /* %s */\n", p->name,
                          lf_storage_describe(&p->field).text);
        else if (!lf_is_result(p->kind))
            lf_text_print(out, "    %s scalar_%s%s;\n", types[p->kind], p->name,
                          p->kind == LF_ARG_COMPLEX ? "[2]" : "");
    }
    lf_text_print(out, "} lf_args;\n\n");
}

/* The constants that give the field's format. */
static void emit_format_constants(lf_text *out, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    const lf_field_params *f = &p->field;
    lf_text_print(out, "enum { precision_%s = %s, ", p->name, lf_precisions.terms[f->precision].symbol);
    if (f->kind == LF_LINKS)
        lf_text_print(out, "reconstruct_%s = %d, ", p->name, f->reconstruct);
    else
        lf_text_print(out, "basis_%s = %s, ", p->name, lf_bases.terms[f->basis].symbol);
    lf_text_print(out, "layout_%s = %s", p->name, lf_orders.terms[f->order].symbol);
    if (f->kind == LF_SPINOR && f->order == LF_QDP_JIT)
        lf_text_print(out, " | LF_TRANSPOSED");
    for (const lf_format_key *key = lf_format_keys + 2; key < lf_format_keys + LF_FORMAT_KEYS; key++) {
        const char *symbol = key->vocabulary->terms[lf_format_get(f, key)].symbol;
        if (symbol && key->vocabulary != &lf_bases)
            lf_text_print(out, " | %s", symbol);
    }
    if (p->reach)
        lf_text_print(out, " | %d * LF_DEEP%s%s", p->reach, p->corners ? " | LF_CORNERS" : "",
                      slot->arriving ? " | LF_ARRIVING" : "");
    lf_text_print(out, "%s%s };\n", lf_is_anisotropic(f) ? " | LF_WEIGHTED" : "",
                  slot->streamed ? " | LF_STREAMED" : "");
}

/* Ends a call with those constants. */
static void emit_format(lf_text *out, const lf_slot *slot, const char *ending)
{
    const char *name = slot->parameter.name;
    lf_text_print(out, "precision_%s, ", name);
    if (slot->parameter.field.kind == LF_LINKS)
        lf_text_print(out, "reconstruct_%s, ", name);
    lf_text_print(out, "layout_%s);%s\n", name, ending);
}

/* A link has a direction, and a spinor in a pointwise kernel a chunk. */
static void emit_field_accessors(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present)
{
    const lf_parameter *p = &slot->parameter;
    const bool links = p->field.kind == LF_LINKS, has_part = links || d->pointwise;
    const char *type = links ? "lf_link" : "lf_spinor", *part = has_part ? "part" : "0",
               *int_part = has_part ? ", int part" : "";
    if (present)
        emit_format_constants(out, slot);
    if (d->raw)
        return;
    if (d->pointwise && !*d->expression && p->reads) {
        lf_text_print(out,
                      "LF_INLINE lf_real bound_%s(const lf_args *a, lf_site x)\n{ return "
                      "lf_spinor_bound(&a->g, a->field_%s, x, ",
                      p->name, p->name);
        emit_format(out, slot, " }");
    }
    if (p->reads) {
        lf_text_print(out, "LF_INLINE %s load_%s(const lf_args *a, lf_site x%s)\n", type, p->name, int_part);
        if (present) {
            lf_text_print(out, "{ return %s_load(&a->g, a->field_%s, x, %s, ", type, p->name, part);
            emit_format(out, slot, " }");
        } else {
            lf_text_print(out, "{ return (void)a, (void)x, (void)%s, %s; }\n", part,
                          links ? "lf_link_diagonal(0)" : "lf_spinor_zero()");
        }
    }
    if (p->writes && !d->pointwise) {
        lf_text_print(out, "LF_INLINE void store_%s(const lf_args *a, lf_site x%s, %s v)\n", p->name,
                      int_part, type);
        if (present) {
            lf_text_print(out, "{ %s(&a->g, a->field_%s, x, %s, ", links ? "lf_link_store" : "lf_chunk_store",
                          p->name, links ? "part, v" : "0, v, lf_spinor_largest(v)");
            emit_format(out, slot, " }");
        } else {
            lf_text_print(out, "{ (void)a, (void)x, (void)%s, (void)v; }\n", part);
        }
    }
}

static void emit_accessors(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present)
{
    const lf_parameter *p = &slot->parameter;
    const char *verb = p->is_maximum ? "max" : "add",
               *type = p->kind == LF_ARG_REAL ? "lf_real" : "long long";
    if (p->kind == LF_ARG_FIELD) {
        emit_field_accessors(out, d, slot, present);
    } else if (p->kind == LF_ARG_COMPLEX) {
        lf_text_print(out,
                      "LF_INLINE lf_complex get_%s(const lf_args *a)\n"
                      "{ return lf_complex_of((lf_real)a->scalar_%s[0], (lf_real)a->scalar_%s[1]); }\n",
                      p->name, p->name, p->name);
    } else if (!lf_is_result(p->kind)) {
        lf_text_print(out, "LF_INLINE %s get_%s(const lf_args *a) ", type, p->name);
        if (present)
            lf_text_print(out, "{ return (%s)a->scalar_%s; }\n", type, p->name);
        else
            lf_text_print(out, "{ return (void)a, 0; }\n");
    } else if (!d->pointwise) {
        lf_text_print(out, "LF_INLINE void %s_%s(lf_thread *t, double v) ", verb, p->name);
        if (present)
            lf_text_print(out, "{ lf_sum_%s(&t->sums[%d], v); }\n", verb, slot->sum);
        else
            lf_text_print(out, "{ (void)t, (void)v; }\n");
    }
}

/* templates/pointwise.h stores all outputs together: their chunks, or their steps. */
static void emit_output_stores(lf_text *out, const lf_descriptor *d, bool steps)
{
    lf_text_print(out,
                  "LF_INLINE void %s, const lf_real *largest)\n{\n    (void)a, (void)x, %s(void)largest;\n",
                  steps ? "lf_store_steps(const lf_args *a, lf_site x"
                        : "lf_store_outputs(const lf_args *a, lf_site x, int chunk, const lf_spinor *v",
                  steps ? "" : "(void)chunk, (void)v, ");
    for (int i = 0, output = 0; i < d->variant.parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        if (!p->writes)
            continue;
        lf_text_print(out, "    lf_%s_store(&a->g, a->field_%s, x, ", steps ? "step" : "chunk", p->name);
        if (!steps)
            lf_text_print(out, "chunk, v[%d], ", output);
        lf_text_print(out, "largest[%d], ", output++);
        emit_format(out, &d->slots[i], "");
    }
    lf_text_print(out, "}\n");
}

void lf_emit_bindings(lf_text *out, const lf_descriptor *d)
{
    emit_arguments(out, d);
    for (int i = 0; i < d->variant.parameter_count; i++)
        emit_accessors(out, d, &d->slots[i], true);
    for (int i = 0; i < d->absent_count; i++)
        if (!lf_descriptor_slot(d, d->absent[i].parameter.name))
            emit_accessors(out, d, &d->absent[i], false);
    for (int steps = 0; d->pointwise && steps < 2; steps++)
        emit_output_stores(out, d, steps);
}
