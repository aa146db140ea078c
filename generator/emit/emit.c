/* Puts a unit together: constants, templates, bindings. */
#include "generator/emit/emit.h"

#include "generator/base/syntax.h"
#include "generator/emit/arrays.h"
#include "generator/emit/bindings.h"
#include "generator/emit/expression.h"
#include "generator/emit/launcher.h"
#include "generator/emit/opening.h"
#include "generator/prune/prune.h"
#include "generator/spec/canonical.h"
#include "generator/spec/templates.h"
#include "templates/abi.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PACKED_COMPONENTS = 12 };

typedef struct {
    lf_text *out;
    lf_text pasted; /* each path so far, in quotes */
} emitter;

/* Holds the place of a user's header, which is not pruned. */
#define OWN_HEADER "\n#line 0\n"

static const char directive[] = "#include \"";

static void paste(emitter *e, const char *path);

static void paste_includes(emitter *e, const char *text)
{
    for (const char *at = text; (at = strstr(at, directive));) {
        at += strlen(directive);
        char included[128];
        snprintf(included, sizeof included, "%.*s", (int)strcspn(at, "\""), at);
        paste(e, included);
    }
}

/* Whether the text starts with a comment that is about all of it, and not about its first declaration. */
static bool opens_with_title(const char *text)
{
    const char *end = strncmp(text, "/* ", 3) == 0 ? strstr(text, "*/\n") : NULL;
    return end && (end[3] == '\n' || end[3] == '#');
}

/* Pastes a template once, with its own includes in place. */
static void paste(emitter *e, const char *path)
{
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
    paste_includes(e, file->text);
    const bool is_titled = opens_with_title(file->text);
    lf_text_print(e->out, "\n" LF_SECTION_MARK "%s%s", path, is_titled ? ":" : " ---- */\n");
    for (const char *line = file->text + (is_titled ? 2 : 0); *line;) {
        const size_t length = strcspn(line, "\n");
        if (strncmp(line, directive, strlen(directive)) != 0)
            lf_text_append(e->out, line, length + (line[length] == '\n'));
        line += length + (line[length] == '\n');
    }
}

static void paste_body(emitter *e, const lf_descriptor *d)
{
    if (!d->definition) {
        paste(e, lf_template_of_kernel(d->variant.kernel)->path);
        return;
    }
    paste_includes(e, lf_text_string(&d->definition->header.templates));
    lf_text_print(e->out, "\n" OWN_HEADER "\n");
}

/* A signature's "chunk" saves a GPU's registers. A CPU gains more from packs of sites, which must be whole.
 */
static void emit_site_constants(lf_text *out, const lf_descriptor *d)
{
    const int components = d->variant.nc * d->variant.ns, colours = components / d->spins;
    const bool is_whole_on_cpu = d->chunk_limit && d->chunk < colours && components <= MOST_PACKED_COMPONENTS;
    lf_text_print(out, "#define LF_NC %d\n#define LF_NS %d\n", colours, d->spins);
    if (is_whole_on_cpu)
        lf_text_print(out, "#ifndef __CUDACC__\n#define LF_CHUNK %d\n#define LF_RECORD_REALS %d\n#else\n",
                      colours, 2 * components);
    lf_text_print(out, "#define LF_CHUNK %d\n#define LF_RECORD_REALS %d\n%s", d->chunk,
                  lf_descriptor_record_reals(d), is_whole_on_cpu ? "#endif\n" : "");
}

static void emit_variant_constants(lf_text *out, const lf_descriptor *d)
{
    static const char axes[] = "XYZT";
    const lf_variant *v = &d->variant;
    int outputs = 0;
    uint64_t maxima = 0;
    for (int i = 0; i < v->parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        outputs += p->writes;
        for (int entry = 0; p->is_maximum && !p->axes && entry < lf_descriptor_tile_area(d); entry++)
            maxima |= (uint64_t)1 << (entry * d->sum_count + d->slots[i].sum);
    }
    lf_text_print(out, "#define LF_ENTRY %s\n", lf_descriptor_entry(d).text);
    emit_site_constants(out, d);
    lf_text_print(out, "#define LF_ARITHMETIC_BITS %d\n",
                  d->in_double || lf_descriptor_precision(d) == LF_DOUBLE ? 64 : 32);
    for (int mu = 0; mu < 4; mu++)
        lf_text_print(out, "#define LF_%c %d%s\n", axes[mu], v->dims[mu],
                      v->dims[mu] ? "" : " /* an argument */");
    lf_text_print(out, "#define LF_STENCIL %d\n#define LF_DIVIDED %d\n", lf_descriptor_reach(d) > 0,
                  v->divided);
    lf_text_print(out, "#define LF_GUARDED %d\n", d->definition != NULL);
    lf_text_print(out, "#define LF_RESULTS %d\n#define LF_MAXIMA 0x%" PRIx64 "\n",
                  d->sum_count * lf_descriptor_tile_area(d), maxima);
    const int64_t all_sums = d->array_sums ? d->sum_count + d->array_sums : 0;
    lf_text_print(out, "#define LF_PARTIAL_SUMS %d\n",
                  all_sums < LF_MAX_PARTIAL_SUMS ? (int)all_sums : LF_MAX_PARTIAL_SUMS);
    lf_text_print(out, "#define LF_SETS %d\n", lf_descriptor_has_axis(d));
    lf_text_print(out, "#define LF_HAS_PLACES %d\n", d->along_sets || lf_descriptor_has_sides(d));
    if (lf_descriptor_has_axis(d))
        lf_text_print(out,
                      "#define LF_ROW_FIELD (%d)\n#define LF_COLUMN_FIELD (%d)\n#define LF_ROW_TILE %d\n"
                      "#define LF_COLUMN_TILE %d\n#define LF_ENTRY_SUMS %d\n",
                      d->sides[0], d->sides[1], lf_descriptor_tile(d, 0), lf_descriptor_tile(d, 1),
                      d->sum_count);
    if (d->pointwise)
        lf_text_print(out, "#define LF_OUTPUTS %d\n#define LF_FIXED_OUTPUTS %d\n#define LF_RATIOS %d\n",
                      outputs, lf_descriptor_fixed_outputs(d), d->ratio_count);
    if (d->pointwise)
        lf_text_print(out, "#define LF_SITE_RECORDS %d\n", lf_site_matrices(d->slots->parameter.field.kind));
    if (d->pointwise && d->definition)
        lf_text_print(out, "#define LF_COUNTS_TERMS %d\n", d->counts_terms);
    lf_text_print(out, "#define LF_PER_SLICE %d\n#define LF_MEMBERS %d\n#define LF_ONE_PASS %d\n",
                  v->per_slice, v->members, d->one_pass);
    for (int i = 0; i < d->option_count; i++) {
        lf_text_print(out, "#define LF_OPTION_");
        for (const char *c = d->options[i].name; *c; c++)
            lf_text_print(out, "%c", *c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
        lf_text_print(out, " %d\n", d->options[i].on);
    }
}

static bool has_interleaved_field(const lf_descriptor *d)
{
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++)
        if (d->slots[i].parameter.field.order == LF_INTERLEAVED)
            return true;
    return false;
}

/* What docs/cpu.md asks of a kernel whose sites are to share SIMD registers. */
static bool is_packable(const lf_descriptor *d, lf_form form)
{
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++) {
        const lf_field_params *f = &d->slots[i].parameter.field;
        const int components = d->variant.nc * (f->kind != LF_SPINOR ? d->variant.nc : d->variant.ns);
        if ((f->order != LF_NATIVE && f->order != LF_INTERLEAVED) || components > MOST_PACKED_COMPONENTS ||
            lf_slot_checks_links(d, &d->slots[i]) || lf_slot_writes_ghosts(&d->slots[i]))
            return false;
    }
    if (has_interleaved_field(d) && (d->in_double || lf_descriptor_precision(d) == LF_DOUBLE))
        return false;
    return d->packs && form.phases == 1 && !form.ahead && form.lanes == LF_TILE;
}

static void emit_build_constants(lf_text *out, const lf_descriptor *d, lf_build build, bool may_pack)
{
    const lf_form form = d->forms[build.form];
    lf_text_print(out, "#define LF_ROLES %d\n#define LF_PHASES %d\n#define LF_AHEAD %d\n", form.roles,
                  form.phases, form.ahead);
    lf_text_print(out, "#define LF_LANES %d\n#define LF_PACKABLE %d\n", form.lanes,
                  is_packable(d, form) && may_pack);
    lf_text_print(out, "#define LF_HAS_INTERLEAVED %d\n", has_interleaved_field(d));
    const int threads = form.lanes * form.roles;
    lf_text_print(out, "#define LF_MAX_THREADS %d\n",
                  threads > build.max_threads ? threads : build.max_threads);
    lf_text_print(out, "#define LF_LAUNCH_BOUNDS __launch_bounds__(LF_MAX_THREADS");
    if (build.min_blocks)
        lf_text_print(out, ", %d", build.min_blocks);
    lf_text_print(out, ")\n");
}

static const char *storage_template(const lf_descriptor *d, lf_field_kind kind)
{
    if (lf_descriptor_is_by_direction(d))
        return "storage/parts.h";
    if (lf_is_list_of_reals(kind) && !d->raw)
        return kind == LF_ALGEBRA ? "storage/algebra.h" : "storage/numbers.h";
    return kind == LF_SPINOR ? "storage/spinor.h" : "storage/scale.h";
}

static void paste_storage(emitter *e, const lf_descriptor *d, const lf_slot *slots, int count)
{
    for (int i = 0; i < count; i++) {
        const lf_parameter *p = &slots[i].parameter;
        if (slots[i].has_own_shape)
            paste(e, "storage/element.h");
        if (p->is_propagator)
            paste(e, "storage/propagator.h");
        if (lf_slot_has_other_shape(d, &slots[i]))
            continue;
        if (p->kind == LF_ARG_FIELD)
            paste(e, storage_template(d, p->field.kind));
        if (p->field.order == LF_COUNTS)
            paste(e, "storage/counts.h");
        if (lf_slot_checks_links(d, &slots[i]))
            paste(e, "storage/fits.h");
        if (slots[i].is_adjoint)
            paste(e, "storage/adjoint.h");
        if (d->definition && slots[i].projector && d->variant.ns == 4)
            paste(e, "guard_projected.h");
    }
}

/* The kernel's code in full, but for a user's header. */
static lf_status emit_code(lf_text *out, const lf_descriptor *d, lf_build build, bool may_pack,
                           lf_error *error)
{
    emit_variant_constants(out, d);
    emit_build_constants(out, d, build, may_pack);
    emitter e = {out, {0}};
    paste(&e, "thread.h");
    if (d->definition)
        paste(&e, "guard.h");
    paste_storage(&e, d, d->slots, d->variant.parameter_count);
    paste_storage(&e, d, d->absent, d->absent_count);
    lf_emit_arguments(out, d);
    if (lf_descriptor_has_axis(d))
        paste(&e, "sets.h");
    if (d->array_sums) {
        lf_emit_sum_count(out, d);
        paste(&e, "arrays.h");
    }
    lf_emit_bindings(out, d);
    paste_body(&e, d);
    const lf_status status = *d->expression ? lf_emit_expression(out, d, error) : LF_OK;
    if (d->pointwise && d->definition && !*d->expression)
        paste(&e, "guard_pointwise.h");
    if (d->pointwise)
        paste(&e, "pointwise.h");
    paste(&e, "launch.h");
    out->failed |= e.pasted.failed;
    lf_text_free(&e.pasted);
    return status ? status : lf_text_check(out, error);
}

/* Appends the code, with a user's header in its place. */
static void append_code(lf_text *out, const lf_descriptor *d, const char *code)
{
    const char *place = d->definition ? strstr(code, OWN_HEADER) : NULL;
    if (place) {
        lf_text_print(out, "%.*s\n%s", (int)(place - code), code, d->definition->header.source.data);
        lf_text_print(out, "#line %d \"%s.cu\"\n", lf_line_at(out, out->length) + 1, d->variant.name);
    }
    const char *rest = place ? place + strlen(OWN_HEADER) : code;
    lf_text_append(out, rest, strlen(rest));
}

static void append_pruned(lf_text *out, const lf_descriptor *d, const char *code, bool is_for_people)
{
    const char *foreign = d->definition ? d->definition->header.source.data : "";
    lf_text pruned = {0};
    lf_text_print(&pruned, "%s\n", lf_template_find("pruned.h")->text);
    if (is_for_people)
        lf_prune_thoroughly(&pruned, code, foreign, "lf_site lf_thread lf_record");
    else
        lf_prune(&pruned, code, foreign);
    append_code(out, d, lf_text_string(&pruned));
    out->failed |= pruned.failed;
    lf_text_free(&pruned);
}

lf_status lf_emit_unpruned(lf_text *out, const lf_descriptor *d, lf_build build, lf_error *error)
{
    lf_text code = {0};
    const lf_status status = emit_code(&code, d, build, true, error);
    append_code(out, d, lf_text_string(&code));
    lf_text_free(&code);
    return status ? status : lf_text_check(out, error);
}

lf_status lf_emit(lf_text *out, const lf_descriptor *d, lf_build build, lf_error *error)
{
    lf_text code = {0};
    const lf_status status = emit_code(&code, d, build, true, error);
    lf_emit_origin(out, d);
    append_pruned(out, d, lf_text_string(&code), false);
    lf_text_free(&code);
    return status ? status : lf_text_check(out, error);
}

lf_status lf_emit_fingerprint(lf_fingerprint *fingerprint, const lf_descriptor *d, lf_error *error)
{
    lf_text code = {0};
    const lf_status status = emit_code(&code, d, lf_default_build, false, error);
    snprintf(fingerprint->text, sizeof fingerprint->text, LF_FINGERPRINT "%016" PRIx64,
             lf_hash(&code) + (d->definition ? d->definition->hash : 0));
    lf_text_free(&code);
    return status;
}

/* NVRTC compiles no code for the host. */
static void emit_host_code(lf_text *out, const lf_descriptor *d)
{
    emitter e = {out, {0}};
    lf_text_print(out, "\n#ifndef __CUDACC_RTC__\n");
    if (!lf_launcher_obstacle(d)) {
        lf_emit_launcher_constants(out, d);
        paste(&e, "launch/alone.h");
    }
    lf_emit_launcher(out, d);
    lf_text_print(out, "#endif\n");
    out->failed |= e.pasted.failed;
    lf_text_free(&e.pasted);
}

lf_status lf_emit_unit(lf_text *out, const lf_descriptor *d, lf_unit_scope scope, lf_error *error)
{
    lf_fingerprint fingerprint;
    LF_TRY(lf_emit_fingerprint(&fingerprint, d, error));
    lf_text code = {0};
    const lf_status status = emit_code(&code, d, lf_default_build, scope == LF_WHOLE_TEMPLATES, error);
    emit_host_code(&code, d);
    lf_text_print(&code, "\nLF_EXPORT char %s_fingerprint[] = \"%s\";\n", d->variant.name, fingerprint.text);
    lf_emit_opening(out, d);
    if (scope == LF_WHOLE_TEMPLATES)
        append_code(out, d, lf_text_string(&code));
    else
        append_pruned(out, d, lf_text_string(&code), true);
    out->failed |= code.failed;
    lf_text_free(&code);
    return status ? status : lf_text_check(out, error);
}
