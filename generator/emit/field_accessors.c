#include "generator/emit/field_accessors.h"

#include "generator/emit/emit.h"
#include "generator/emit/shaped_accessors.h"

#include "templates/abi.h"

#include <string.h>

static void emit_format_constants(lf_text *out, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    const lf_field_params *f = &p->field;
    lf_text_print(out, "enum { precision_%s = %s, ", slot->group, lf_precisions.terms[f->precision].symbol);
    if (f->kind != LF_SPINOR)
        lf_text_print(out, "reconstruct_%s = %d, ", slot->group,
                      lf_is_list_of_reals(f->kind) ? lf_record_reals(f) : f->reconstruct);
    else
        lf_text_print(out, "basis_%s = %s, ", slot->group, lf_bases.terms[f->basis].symbol);
    lf_text_print(out, "layout_%s = %s", slot->group, lf_orders.terms[f->order].symbol);
    if (f->kind == LF_SPINOR && (f->order == LF_QDP_JIT || f->order == LF_INTERLEAVED))
        lf_text_print(out, " | LF_TRANSPOSED");
    if (lf_site_matrices(f->kind) == 1)
        lf_text_print(out, " | LF_ONE_A_SITE");
    for (const lf_format_key *key = lf_format_keys + LF_FIRST_MINOR_KEY;
         key < lf_format_keys + LF_FORMAT_KEYS; key++) {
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

/* Ends a call with the constants of the field's format. */
static void emit_format(lf_text *out, const lf_slot *slot, const char *ending)
{
    const char *name = slot->group;
    lf_text_print(out, "precision_%s, ", name);
    if (slot->parameter.field.kind != LF_SPINOR)
        lf_text_print(out, "reconstruct_%s, ", name);
    lf_text_print(out, "layout_%s);%s\n", name, ending);
}

/* How an accessor names the field, and the part of a site: a direction, a member or a chunk. */
typedef struct {
    const char *type, *parameters, *part, *unused;
    char view[8 * LF_NAME_SIZE];
    char guard[2][320]; /* the statements that open a load and a store, in a user's kernel */
} access;

/* The rounding that stored links may have picked up from the narrowest field. */
static double link_tolerance(const lf_descriptor *d)
{
    static const double tolerances[] = {
        [LF_DOUBLE] = 1e-6, [LF_SINGLE] = 1e-4, [LF_HALF] = 3e-3, [LF_QUARTER] = 0.3};
    lf_precision narrowest = LF_DOUBLE;
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++)
        if (d->slots[i].parameter.field.precision > narrowest)
            narrowest = d->slots[i].parameter.field.precision;
    return tolerances[narrowest];
}

typedef struct {
    char text[6 * LF_NAME_SIZE];
} view_name;

/* The lf_view of the one vector that an accessor touches. */
static view_name view_of(const lf_descriptor *d, const lf_slot *slot)
{
    const char *n = slot->group, *member = slot->is_each ? "[member]" : "";
    const int number = (int)(slot - d->slots);
    view_name view;
    if (slot->parameter.has_fixed_count)
        snprintf(view.text, sizeof view.text, "lf_vector_view(a->field_%s, a->sets[%d], (unsigned)k)", n,
                 number);
    else if (slot->parameter.is_set)
        snprintf(view.text, sizeof view.text, "lf_listed_view(a->field_%s, a->sets[%d], first_%s(a) + k)", n,
                 number, n);
    else if (lf_slot_is_along_axis(d, slot))
        snprintf(view.text, sizeof view.text,
                 "lf_vector_view(a->field_%s%s, a->sets[%d%s], lf_axis_place(a))", n, member, number,
                 slot->is_each ? " + member" : "");
    else
        snprintf(view.text, sizeof view.text, "a->field_%s%s", n, member);
    return view;
}

static void write_guard(char *guard, size_t size, const lf_descriptor *d, const lf_slot *slot, bool is_store)
{
    const lf_parameter *p = &slot->parameter;
    const bool has_parts =
                   (p->field.kind != LF_SPINOR && !lf_is_number(p->field.kind)) || slot->is_each || p->is_set,
               is_local = is_store && !p->adds && !slot->arriving;
    const char *part = slot->is_each ? "member" : p->is_set ? "k" : has_parts ? "part" : "0";
    char parts[2 * LF_NAME_SIZE];
    if (p->is_set)
        snprintf(parts, sizeof parts, "count_%s(a)", slot->group);
    else
        snprintf(parts, sizeof parts, "%d",
                 slot->is_each                               ? d->variant.members
                 : has_parts && p->field.kind != LF_MATRICES ? 4
                                                             : 1);
    const int rules = (p->sites == LF_SITES_SAME       ? LF_SAME_ONLY
                       : p->sites == LF_SITES_OPPOSITE ? LF_OPPOSITE_ONLY
                                                       : 0) |
                      (p->corners ? 0 : LF_AXES_ONLY) | (slot->arriving ? LF_ARRIVING_ONLY : 0) |
                      (is_local ? LF_STORING : 0) |
                      (p->writes && !p->adds && lf_site_matrices(p->field.kind) <= 1 ? LF_IN_PLACE : 0);
    int length = snprintf(guard, size, "x = lf_guard(&a->g, x, %d, %s, %s, %d, %d); ", (int)(slot - d->slots),
                          part, parts, p->reach, rules);
    if (has_parts)
        length += snprintf(guard + length, size - (size_t)length, "%s = lf_guard_part(%s, %s); ", part, part,
                           parts);
    if (is_store && lf_slot_checks_links(d, slot) && lf_slot_has_other_shape(d, slot))
        snprintf(guard + length, size - (size_t)length,
                 "lf_guard_elements(v.e, &a->g, a->field_%s, x, part, lf_shape_of(%d, %d, 1), layout_%s, %d, "
                 "1.0 / %d); ",
                 slot->group, p->field.nc, p->field.nc, slot->group, (int)(slot - d->slots),
                 (int)(1 / link_tolerance(d)));
    else if (is_store && lf_slot_checks_links(d, slot))
        snprintf(guard + length, size - (size_t)length,
                 "lf_guard_link(&a->g, a->field_%s, x, part, v, %d, 1.0 / %d, precision_%s, reconstruct_%s, "
                 "layout_%s); ",
                 slot->group, (int)(slot - d->slots), (int)(1 / link_tolerance(d)), slot->group, slot->group,
                 slot->group);
}

static access access_to(const lf_descriptor *d, const lf_slot *slot, bool present)
{
    const bool links = slot->parameter.field.kind != LF_SPINOR;
    access how = slot->is_each ? (access){"lf_spinor", ", int member", "0", "member", .view = ""}
                 : links || d->pointwise
                     ? (access){links ? "lf_link" : "lf_spinor", ", int part", "part", "part", .view = ""}
                     : (access){slot->is_adjoint ? "lf_adjoint" : "lf_spinor", "", "0", "0", .view = ""};
    const lf_field_kind kind = slot->parameter.field.kind;
    if (lf_descriptor_is_by_direction(d))
        how.type = "lf_spinor";
    else if (kind == LF_ALGEBRA)
        how.type = "lf_algebra";
    else if (lf_is_number(kind))
        how = (access){kind == LF_REAL ? "lf_real" : "lf_complex", "", "0", "0", .view = ""};
    if (slot->parameter.is_set)
        how = d->chunk_limit ? (access){"lf_spinor", ", int k, int part", "part", "k", .view = ""}
                             : (access){"lf_spinor", ", int k", "0", "k", .view = ""};
    if (present)
        snprintf(how.view, sizeof how.view, "&a->g, %s, x", view_of(d, slot).text);
    for (int is_store = 0; is_store < 2 && d->definition && present; is_store++)
        write_guard(how.guard[is_store], sizeof *how.guard, d, slot, is_store);
    return how;
}

static const char *spinor_storer(const lf_slot *slot)
{
    const lf_field_params *f = &slot->parameter.field;
    if (f->kind != LF_SPINOR)
        return lf_is_list_of_reals(f->kind) ? "lf_list_parts_store" : "lf_link_parts_store";
    return f->order == LF_COUNTS ? "lf_counts_store" : "lf_chunk_store";
}

/* The start of the name of the template's function that loads the field. */
static const char *loader_of(const lf_field_params *f, const access *how)
{
    if (f->kind != LF_SPINOR && strcmp(how->type, "lf_spinor") == 0)
        return lf_is_list_of_reals(f->kind) ? "lf_list_parts" : "lf_link_parts";
    return f->order == LF_COUNTS ? "lf_counts" : how->type;
}

static void emit_loader(lf_text *out, const lf_slot *slot, const access *how, bool present)
{
    const lf_field_params *f = &slot->parameter.field;
    lf_text_print(out, "LF_INLINE %s load_%s(const lf_args *a, lf_site x%s)\n", how->type, slot->group,
                  how->parameters);
    if (present) {
        lf_text_print(out, "{ %sreturn %s_load(%s, %s, ", how->guard[0], loader_of(f, how), how->view,
                      how->part);
        emit_format(out, slot, " }");
    } else {
        lf_text_print(out, "{ return (void)a, (void)x, (void)%s, %s_%s; }\n", how->unused, how->type,
                      strcmp(how->type, "lf_link") == 0 ? "diagonal(0)" : "zero()");
    }
}

static void emit_unscaled_loader(lf_text *out, const lf_slot *slot, const access *how, bool present)
{
    const char *n = slot->group;
    lf_text_print(out, "LF_INLINE lf_link unscaled_%s(const lf_args *a, lf_site x, int part)\n{ %sreturn ", n,
                  how->guard[0]);
    if (present) {
        lf_text_print(out,
                      "lf_link_load(&a->g, lf_unscaled(a->field_%s, precision_%s, reconstruct_%s), x, part, ",
                      n, n, n);
        emit_format(out, slot, " }");
    } else {
        lf_text_print(out, "load_%s(a, x, part); }\n", n);
    }
    lf_text_print(out, "LF_INLINE lf_real unit_%s(const lf_args *a)\n{ return ", n);
    if (present)
        lf_text_print(out, "lf_link_unit(a->field_%s, precision_%s, reconstruct_%s); }\n", n, n, n);
    else
        lf_text_print(out, "(void)a, 0; }\n");
}

/* The same for a spinor, whose unit is each site's own. */
static void emit_unscaled_spinor(lf_text *out, const lf_slot *slot, const access *how)
{
    const char *n = slot->group;
    lf_text_print(out,
                  "LF_INLINE lf_spinor unscaled_%s(const lf_args *a, lf_site x%s)\n"
                  "{ %sreturn lf_spinor_load(%s, 0, precision_%s, layout_%s | LF_UNSCALED); }\n",
                  n, how->parameters, how->guard[0], how->view, n, n);
    lf_text_print(out,
                  "LF_INLINE lf_value unit_%s(const lf_args *a, lf_site x%s)\n{ %sreturn lf_spinor_unit(%s, ",
                  n, how->parameters, how->guard[0], how->view);
    emit_format(out, slot, " }");
}

static void emit_rescaled_loader(lf_text *out, const lf_slot *slot, const access *how)
{
    lf_text_print(out,
                  "LF_INLINE lf_spinor rescaled_%s(const lf_args *a, lf_site x%s, lf_real factor)\n"
                  "{ %sreturn lf_spinor_load_scaled(%s, factor, ",
                  slot->group, how->parameters, how->guard[0], how->view);
    emit_format(out, slot, " }");
}

static void emit_projected_loader(lf_text *out, const lf_slot *slot, const access *how)
{
    const char *n = slot->group;
    lf_text_print(out,
                  "LF_INLINE lf_spinor projected_%s(const lf_args *a, lf_site x%s)\n"
                  "{ return lf_hop_projection(load_%s(a, x%s), x, basis_%s, %d); }\n",
                  n, how->parameters, n, slot->is_each ? ", member" : "", n, slot->projector == 2);
}

/* The two halves of a load, for a native field. That of a link is unscaled. */
static void emit_fetchers(lf_text *out, const lf_slot *slot, const access *how, bool present)
{
    const char *n = slot->group;
    const bool links = slot->parameter.field.kind != LF_SPINOR;
    lf_text_print(out, "LF_INLINE void fetch_%s(const lf_args *a, lf_site x%s, lf_record *r)\n{ %s", n,
                  how->parameters, how->guard[0]);
    if (present) {
        lf_text_print(out, "%s_fetch(r, %s, %s", how->type, how->view, links ? "part, " : "");
        emit_format(out, slot, " }");
    } else {
        lf_text_print(out, "(void)a, (void)x, (void)%s, (void)r; }\n", how->unused);
    }
    lf_text_print(out,
                  "LF_INLINE %s fetched_%s(const lf_args *a, lf_site x%s, const lf_record *r)\n{ return ",
                  how->type, n, how->parameters);
    if (!present)
        lf_text_print(out, "(void)r, load_%s(a, x%s); }\n", n, links ? ", part" : "");
    else if (links)
        lf_text_print(
            out, "lf_link_decode(r, &a->g, lf_unscaled(a->field_%s, precision_%s, reconstruct_%s), x, part, ",
            n, n, n);
    else
        lf_text_print(out, "(void)a, (void)x, (void)%s, lf_spinor_decode(r, ", how->unused);
    if (present)
        emit_format(out, slot, " }");
}

static void emit_prefetcher(lf_text *out, const lf_descriptor *d, const lf_slot *slot, const access *how,
                            bool present)
{
    const bool links = slot->parameter.field.kind != LF_SPINOR;
    lf_text_print(out, "LF_INLINE void prefetch_%s(const lf_args *a, lf_site x%s)\n{ ", slot->group,
                  how->parameters);
    if (!present) {
        lf_text_print(out, "(void)a, (void)x, (void)%s; }\n", how->unused);
        return;
    }
    lf_text_print(out, "%s%s_prefetch(%s, x, %s", how->guard[0], how->type, view_of(d, slot).text,
                  links ? "part, " : "");
    emit_format(out, slot, " }");
}

static void emit_storer(lf_text *out, const lf_slot *slot, const access *how, bool present)
{
    lf_text_print(out, "LF_INLINE void %s_%s(const lf_args *a, lf_site x%s, %s v)\n{ %s",
                  slot->parameter.adds ? "add" : "store", slot->group, how->parameters,
                  slot->parameter.adds ? "lf_counts" : how->type, how->guard[1]);
    if (!present)
        lf_text_print(out, "(void)a, (void)x, (void)%s, (void)v; }\n", how->unused);
    else if (slot->parameter.adds)
        lf_text_print(out, "lf_counts_add(%s, v, ", how->view);
    else if (slot->parameter.field.kind != LF_SPINOR || slot->is_adjoint)
        lf_text_print(out, "%s_store(%s, %s, v, ", how->type, how->view, how->part);
    else
        lf_text_print(out, "%s(%s, 0, v, %s, ", spinor_storer(slot), how->view,
                      slot->parameter.field.precision >= LF_HALF ? "lf_spinor_largest(v)"
                                                                 : "LF_SPREAD(lf_value, 0)");
    if (present)
        emit_format(out, slot, " }");
}

/* A site of several chunks is stored with the largest part of them all, and then completed. */
static void emit_chunk_storers(lf_text *out, const lf_slot *slot, const access *how, bool present)
{
    for (int finishes = 0; finishes < 2; finishes++) {
        lf_text_print(out,
                      "LF_INLINE void %s_%s(const lf_args *a, lf_site x, int k, %slf_value largest)\n{ %s",
                      finishes ? "finish" : "store", slot->group, finishes ? "" : "int part, lf_spinor v, ",
                      how->guard[1]);
        if (!present) {
            lf_text_print(out, "}\n");
            continue;
        }
        lf_text_print(out, "%s(%s, %slargest, ", finishes ? "lf_step_store" : spinor_storer(slot), how->view,
                      finishes ? "" : "part, v, ");
        emit_format(out, slot, " }");
    }
}

/* Which vectors of a set the thread has: those of its tile, or else all. */
static void emit_set_range(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present)
{
    const int number = present ? (int)(slot - d->slots) : -1;
    const char *side = number == d->sides[0] ? "LF_ROW_SIDE" : "LF_COLUMN_SIDE";
    for (int is_count = 0; is_count < 2; is_count++) {
        const char *what = is_count ? "count" : "first";
        lf_text_print(out, "LF_INLINE int %s_%s(const lf_args *a) { return ", what, slot->group);
        if (present && slot->parameter.tile)
            lf_text_print(out, "lf_tile_%s(a, %s); }\n", what, side);
        else if (present && is_count && slot->parameter.has_fixed_count)
            lf_text_print(out, "(void)a, %d; }\n", slot->parameter.field.count);
        else if (present && is_count)
            lf_text_print(out, "a->sets[%d].count; }\n", number);
        else
            lf_text_print(out, "(void)a, 0; }\n");
    }
}

void lf_emit_field_accessors(lf_text *out, const lf_descriptor *d, const lf_slot *slot, bool present)
{
    const lf_parameter *p = &slot->parameter;
    const access how = access_to(d, slot, present);
    if (present)
        emit_format_constants(out, slot);
    else
        lf_text_print(out, "enum { %s_%s = 0 };\n", p->field.kind != LF_SPINOR ? "reconstruct" : "basis",
                      slot->group);
    if (d->raw && present && !slot->is_each)
        lf_text_print(out, "LF_INLINE lf_view view_%s(const lf_args *a) { return %s; }\n", slot->group,
                      view_of(d, slot).text);
    if (d->raw)
        return;
    if (p->is_set)
        emit_set_range(out, d, slot, present);
    if (slot->has_own_shape || p->is_propagator)
        lf_emit_shaped_accessors(out, d, slot,
                                 (lf_accessor_text){how.parameters, how.view, how.guard[0], how.guard[1]});
    if (lf_slot_has_other_shape(d, slot))
        return;
    if (d->pointwise && !*d->expression && p->reads && present) {
        lf_text_print(
            out, "LF_INLINE lf_real bound_%s(const lf_args *a, lf_site x)\n{ return lf_spinor_bound(%s, ",
            slot->group, how.view);
        emit_format(out, slot, " }");
    }
    if (p->reads && !p->adds)
        emit_loader(out, slot, &how, present);
    if (p->reads && strcmp(how.type, "lf_link") == 0)
        emit_unscaled_loader(out, slot, &how, present);
    if (present && slot->is_each && p->reach && p->reads && p->field.order != LF_COUNTS)
        emit_rescaled_loader(out, slot, &how);
    if (present && slot->projector)
        emit_unscaled_spinor(out, slot, &how);
    if (present && slot->projector && d->definition)
        emit_projected_loader(out, slot, &how);
    if ((d->fetches && !p->writes) || (present && slot->projector))
        emit_fetchers(out, slot, &how, present);
    if (d->has_fixed_sets && p->reads && (p->has_fixed_count || p->field.kind == LF_LINKS))
        emit_prefetcher(out, d, slot, &how, present);
    if (p->writes && !d->pointwise)
        (d->chunk_limit ? emit_chunk_storers : emit_storer)(out, slot, &how, present);
}

/* templates/pointwise.h stores all outputs together: their chunks, or their steps. */
void lf_emit_output_stores(lf_text *out, const lf_descriptor *d, bool steps)
{
    lf_text_print(out,
                  "LF_INLINE void %s, const lf_value *largest)\n{\n    (void)a, (void)x, %s(void)largest;\n",
                  steps ? "lf_store_steps(const lf_args *a, lf_site x"
                        : "lf_store_outputs(const lf_args *a, lf_site x, int chunk, const lf_spinor *v",
                  steps ? "" : "(void)chunk, (void)v, ");
    for (int i = 0, output = 0; i < d->variant.parameter_count; i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        if (!p->writes || (steps && p->field.kind != LF_SPINOR))
            continue;
        lf_text_print(out, "    %s(&a->g, %s, x, ", steps ? "lf_step_store" : spinor_storer(&d->slots[i]),
                      view_of(d, &d->slots[i]).text);
        if (!steps)
            lf_text_print(out, "chunk, v[%d], ", output);
        lf_text_print(out, "largest[%d], ", output++);
        emit_format(out, &d->slots[i], "");
    }
    lf_text_print(out, "}\n");
}
