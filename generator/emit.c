/* Writes bindings only: constants, the argument struct and accessors. The rest is pasted from templates/. */
#include "generator/emit.h"

#include "generator/templates.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    lf_text *out;
    lf_text pasted; /* each path so far, in quotes */
} emitter;

/* Pastes a template once, with its own includes in place. */
static void paste(emitter *e, const char *path)
{
    static const char directive[] = "#include \"";
    char quoted[136];
    snprintf(quoted, sizeof quoted, "\"%s\"", path);
    if (strstr(lf_text_string(&e->pasted), quoted) || e->pasted.failed)
        return;
    lf_text_print(&e->pasted, "%s", quoted);
    const lf_template *file = lf_template_find(path);
    if (!file) {
        lf_text_print(e->out, "#error no template %s\n", quoted);
        return;
    }
    /* Includes go first, so that each file's text stays in one piece. */
    for (const char *at = file->text; (at = strstr(at, directive));) {
        at += strlen(directive);
        char included[128];
        snprintf(included, sizeof included, "%.*s", (int)strcspn(at, "\""), at);
        paste(e, included);
    }
    lf_text_print(e->out, "\n/* ---- templates/%s ---- */\n", path);
    for (const char *line = file->text; *line;) {
        const size_t length = strcspn(line, "\n");
        if (strncmp(line, directive, strlen(directive)) != 0)
            lf_text_print(e->out, "%.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static void emit_variant_constants(lf_text *out, const lf_descriptor *d)
{
    const lf_variant *v = &d->variant;
    int record_reals = 0, results = 0, maxima = 0;
    for (int i = 0; i < v->parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        if (p->kind == LF_ARG_FIELD && lf_record_reals(&p->field) > record_reals)
            record_reals = lf_record_reals(&p->field);
        if (p->kind == LF_ARG_RESULT)
            maxima |= p->is_maximum << results++;
    }
    lf_text_print(out, "#define LF_ENTRY %s\n", v->name);
    lf_text_print(out, "#define LF_NC %d\n#define LF_NS %d\n", v->nc, v->ns);
    lf_text_print(out, "#define LF_ARITHMETIC_BITS %d\n", lf_descriptor_precision(d) == LF_DOUBLE ? 64 : 32);
    lf_text_print(out, "#define LF_RECORD_REALS %d\n", record_reals);
    for (int mu = 0; mu < 4; mu++)
        lf_text_print(out, "#define LF_%c %d%s\n", "XYZT"[mu], v -> dims[mu],
                      v -> dims[mu] ? "" : " /* an argument */");
    lf_text_print(out, "#define LF_RESULTS %d\n#define LF_MAXIMA 0x%x\n", results, maxima);
    lf_text_print(out, "#define LF_PER_SLICE %d\n", v->per_slice);
    for (int i = 0; i < d->option_count; i++) {
        lf_text_print(out, "#define LF_OPTION_");
        for (const char *c = d->options[i].name; *c; c++)
            lf_text_print(out, "%c", *c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
        lf_text_print(out, " %d\n", d->options[i].on);
    }
}

static void emit_build_constants(lf_text *out, const lf_descriptor *d, lf_build build)
{
    const lf_form form = d->forms[build.form];
    lf_text_print(out, "#define LF_ROLES %d\n#define LF_PHASES %d\n", form.roles, form.phases);
    lf_text_print(out, "#define LF_MAX_THREADS %d\n", build.max_threads);
    lf_text_print(out, "#define LF_LAUNCH_BOUNDS __launch_bounds__(LF_MAX_THREADS");
    if (build.min_blocks)
        lf_text_print(out, ", %d", build.min_blocks);
    lf_text_print(out, ")\n");
}

static void emit_arguments(lf_text *out, const lf_descriptor *d)
{
    lf_text_print(out, "\n/* ---- arguments and accessors ---- */\ntypedef struct {\n    lf_geometry g;\n");
    for (int i = 0; i < d->variant.parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        if (p->kind == LF_ARG_FIELD)
            lf_text_print(out, "    lf_view field_%s; /* %s */\n", p->name,
                          lf_storage_describe(&p->field).text);
        else if (p->kind != LF_ARG_RESULT)
            lf_text_print(out, "    %s scalar_%s;\n", p->kind == LF_ARG_REAL ? "double" : "long long",
                          p->name);
    }
    lf_text_print(out, "} lf_args;\n\n");
}

/* The constant arguments that bind a load or a store to the field's format. */
static void emit_format(lf_text *out, const lf_slot *slot)
{
    const lf_field_params *f = &slot->parameter.field;
    lf_text_print(out, "%s, ", lf_precisions.terms[f->precision].symbol);
    if (f->kind == LF_LINKS)
        lf_text_print(out, "%d, ", f->reconstruct);
    lf_text_print(out, "%s", lf_orders.terms[f->order].symbol);
    if (lf_site_orders.terms[f->site_order].symbol)
        lf_text_print(out, " | %s", lf_site_orders.terms[f->site_order].symbol);
    lf_text_print(out, "%s); }\n", slot->streamed ? " | LF_STREAMED" : "");
}

static void emit_field_accessors(lf_text *out, const lf_slot *slot, bool present)
{
    const lf_parameter *p = &slot->parameter;
    const bool links = p->field.kind == LF_LINKS;
    const char *type = links ? "lf_link" : "lf_spinor", *mu = links ? ", mu" : "",
               *int_mu = links ? ", int mu" : "";
    const char *ignore = links ? "(void)a, (void)x, (void)mu" : "(void)a, (void)x";
    if (p->reads) {
        lf_text_print(out, "LF_INLINE %s load_%s(const lf_args *a, lf_site x%s)\n", type, p->name, int_mu);
        if (present) {
            lf_text_print(out, "{ return %s_load(a->field_%s, x%s, ", type, p->name, mu);
            emit_format(out, slot);
        } else {
            lf_text_print(out, "{ return %s, %s; }\n", ignore,
                          links ? "lf_link_diagonal(0)" : "lf_spinor_zero()");
        }
    }
    if (p->writes) {
        lf_text_print(out, "LF_INLINE void store_%s(const lf_args *a, lf_site x%s, %s v)\n", p->name, int_mu,
                      type);
        if (present) {
            lf_text_print(out, "{ %s_store(a->field_%s, x%s, v, ", type, p->name, mu);
            emit_format(out, slot);
        } else {
            lf_text_print(out, "{ %s, (void)v; }\n", ignore);
        }
    }
}

/* `result` is the slot's number among the results that are present. */
static void emit_accessors(lf_text *out, const lf_slot *slot, bool present, int result)
{
    const lf_parameter *p = &slot->parameter;
    const char *verb = p->is_maximum ? "max" : "add",
               *type = p->kind == LF_ARG_REAL ? "lf_real" : "long long";
    if (p->kind == LF_ARG_FIELD) {
        emit_field_accessors(out, slot, present);
    } else if (p->kind == LF_ARG_RESULT) {
        lf_text_print(out, "LF_INLINE void %s_%s(lf_thread *t, double v) ", verb, p->name);
        if (present)
            lf_text_print(out, "{ lf_sum_%s(&t->sums[%d], v); }\n", verb, result);
        else
            lf_text_print(out, "{ (void)t, (void)v; }\n");
    } else {
        lf_text_print(out, "LF_INLINE %s get_%s(const lf_args *a) ", type, p->name);
        if (present)
            lf_text_print(out, "{ return (%s)a->scalar_%s; }\n", type, p->name);
        else
            lf_text_print(out, "{ return (void)a, 0; }\n");
    }
}

static bool is_present(const lf_descriptor *d, const char *name)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (strcmp(d->slots[i].parameter.name, name) == 0)
            return true;
    return false;
}

static void paste_storage(emitter *e, const lf_slot *slots, int count)
{
    for (int i = 0; i < count; i++)
        if (slots[i].parameter.kind == LF_ARG_FIELD)
            paste(e, slots[i].parameter.field.kind == LF_LINKS ? "storage/link.h" : "storage/spinor.h");
}

lf_status lf_emit(lf_text *out, const lf_descriptor *d, lf_build build, lf_error *error)
{
    char *spec = lf_descriptor_json(d);
    if (!spec)
        return LF_NO_MEMORY(error);
    lf_text_print(out, "/* Generated by latforge from\n *   %s\n", spec);
    lf_text_print(out, " * This is both CUDA and C11. For the bits that the library gives, compile with\n"
                       " * nvcc --fmad=false, or cc -ffp-contract=off. */\n\n");
    free(spec);
    emit_variant_constants(out, d);
    emit_build_constants(out, d, build);

    const int count = d->variant.parameter_count,
              first_result = count - lf_descriptor_count(d, LF_ARG_RESULT);
    emitter e = {out, {0}};
    paste(&e, "thread.h");
    paste_storage(&e, d->slots, count);
    paste_storage(&e, d->absent, d->absent_count);
    emit_arguments(out, d);
    for (int i = 0; i < count; i++)
        emit_accessors(out, &d->slots[i], true, i - first_result);
    for (int i = 0; i < d->absent_count; i++)
        if (!is_present(d, d->absent[i].parameter.name))
            emit_accessors(out, &d->absent[i], false, 0);
    char body[64];
    snprintf(body, sizeof body, "kernels/%s.h", d->variant.kernel);
    paste(&e, body);
    paste(&e, "launch.h");
    out->failed |= e.pasted.failed;
    lf_text_free(&e.pasted);
    return lf_text_check(out, error);
}
