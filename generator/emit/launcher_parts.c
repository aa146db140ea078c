#include "generator/emit/launcher_parts.h"

#include <inttypes.h>
#include <string.h>

/* Declares a parameter, whose name is `prefix` and the slot's. Only the first of several members is
 * described. */
static void add_parameter(lf_launcher *l, const lf_slot *slot, const char *type, const char *prefix,
                          const char *about)
{
    const bool is_numbered = strcmp(slot->parameter.name, slot->group) != 0;
    const bool is_quartet = strcmp(prefix, "field") == 0 && strstr(type, "*const");
    lf_text_print(&l->parameters, "%s%s_%s%s\n", type, prefix, slot->parameter.name, is_quartet ? "[4]" : "");
    if (!slot->member)
        lf_text_print(&l->manual, " *   %s_%s%s: %s\n", prefix, slot->parameter.name,
                      is_numbered ? " and so on" : "", about);
}

static void refuse_if(lf_launcher *l, const char *condition, const char *message)
{
    lf_text_print(&l->checks, "    if (%s)\n        return \"%s\";\n", condition, message);
}

/* The member of lf_args that holds the slot. */
static lf_formula member_of(const lf_slot *slot)
{
    const char *prefix = slot->parameter.kind == LF_ARG_FIELD ? "field" : "scalar";
    return slot->is_each ? lf_formula_of("a.%s_%s[%d]", prefix, slot->group, slot->member)
                         : lf_formula_of("a.%s_%s", prefix, slot->group);
}

/* The number of a field's vectors. */
static lf_formula vectors_of(const lf_descriptor *d, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    if (p->has_fixed_count)
        return lf_formula_of("%d", p->field.count);
    return p->is_set ? lf_formula_of("vectors_%s", p->name)
                     : lf_formula_of("%s", lf_slot_is_along_axis(d, slot) ? "vectors" : "1");
}

/* The extents of a scalar's or a result's "shape", each between `before` and `after`. */
static lf_formula shape_of(const lf_descriptor *d, const lf_parameter *p, const char *before,
                           const char *after)
{
    lf_formula all = {""};
    for (int axis = 0; axis < p->axes; axis++) {
        const lf_formula extent =
            p->sized_by[axis] < 0 ? lf_formula_of("%d", p->shape[axis])
                                  : lf_formula_of("scalar_%s", d->slots[p->sized_by[axis]].parameter.name);
        all = lf_formula_of("%s%s%s%s", all.text, before, extent.text, after);
    }
    return all;
}

static bool may_be_half(const lf_slot *slot, const lf_field_formulae *f)
{
    return f->has_halves && slot->parameter.sites != LF_SITES_ALL;
}

static void describe_layout(lf_launcher *l, const lf_slot *slot, const lf_field_formulae *f)
{
    const lf_field_params *field = &slot->parameter.field;
    for (const lf_slot *earlier = l->d->slots; earlier < slot; earlier++)
        if (lf_storage_equal(&earlier->parameter.field, field) && field->order != LF_MILC_SITE)
            return;
    lf_text_print(&l->manual, " *     %s bytes%s. Real i of %d", f->bytes.text,
                  f->arrays > 1 ? " in each of four arrays" : "", f->reals);
    if (field->kind == LF_SPINOR && field->precision >= LF_HALF)
        lf_text_print(&l->manual, ", or for i = %d the float that a stored 1 stands for,", f->reals);
    const size_t width =
        l->manual.length - (size_t)(strrchr(lf_text_string(&l->manual), '\n') - l->manual.data);
    lf_text_print(&l->manual, " is at%s%s\n",
                  width + strlen(f->offset.text) > LF_LONGEST_LINE ? "\n *     " : " ", f->offset.text);
    lf_text_print(&l->formulae, "%s %s ", f->bytes.text, f->offset.text);
}

static void add_view(lf_launcher *l, const lf_slot *slot, const lf_field_formulae *f)
{
    const char *n = slot->parameter.name, *factor = may_be_half(slot, f) ? " * whole" : "";
    const lf_formula view = member_of(slot);
    const bool even_is_first = strcmp(f->even.text, "0") == 0, odd_is_first = strcmp(f->odd.text, "0") == 0;
    lf_text_print(&l->setup, "    %s = lf_view_of(field_%s%s, %s, %s%s, %s%s, %s);\n", view.text, n,
                  f->arrays > 1 ? "[0]" : "", f->direction.text, f->even.text, even_is_first ? "" : factor,
                  f->odd.text, odd_is_first ? "" : factor, f->stride.text);
    if (f->arrays > 1)
        lf_text_print(&l->setup,
                      "    for (int mu = 0; mu < 4; mu++)\n        %s.array[mu] = (char *)field_%s[mu];\n",
                      view.text, n);
    for (int odd = 0; odd < 2 && *f->steps[odd].text; odd++)
        lf_text_print(&l->setup, "    %s.array[%d] += %s%s;\n", view.text, 1 + odd, f->steps[odd].text,
                      *factor && !(odd ? odd_is_first : even_is_first)
                          ? lf_formula_of(" - %s * !whole", odd ? f->odd.text : f->even.text).text
                          : "");
    if (lf_descriptor_has_axis(l->d))
        lf_text_print(&l->setup, "    a.sets[%d].count = %s;\n    a.sets[%d].pitch = %s%s;\n",
                      (int)(slot - l->d->slots), vectors_of(l->d, slot).text, (int)(slot - l->d->slots),
                      f->bytes.text, *factor ? " / (2 - whole)" : "");
}

/* What lf_field_view() does in the library. */
static void add_link_factors(lf_launcher *l, const lf_slot *slot)
{
    const lf_field_params *field = &slot->parameter.field;
    const char *n = slot->parameter.name;
    const bool is_tifr = field->order == LF_TIFR || field->order == LF_TIFR_PADDED;
    const lf_formula view = member_of(slot),
                     xi = lf_is_anisotropic(field) ? lf_formula_of("anisotropy_%s", n) : lf_formula_of("1.0");
    if (lf_is_scaled(field)) {
        add_parameter(l, slot, "double ", "scale",
                      "what a stored 1, or the largest integer, stands for; 1 for unitary links");
        lf_text_print(&l->setup, "    %s.scale = scale_%s;\n", view.text, n);
    }
    if (lf_is_anisotropic(field))
        add_parameter(l, slot, "double ", "anisotropy", "the anisotropy that the stored links carry");
    if (is_tifr)
        add_parameter(l, slot, "double ", "tifr_scale", "the factor that the stored links carry");
    if (!is_tifr && !lf_is_anisotropic(field))
        return;
    const lf_formula weight = is_tifr                  ? lf_formula_of("tifr_scale_%s", n)
                              : field->order == LF_CPS ? xi
                                                       : lf_formula_of("1.0");
    lf_text_print(&l->setup, "    %s.temporal = %s", view.text, weight.text);
    if (field->reconstruct && field->precision >= LF_HALF)
        lf_text_print(&l->setup, " / (__builtin_fabs(%s) * __builtin_fmax(1, 1 / %s))", weight.text, xi.text);
    lf_text_print(&l->setup, ";\n    %s.spatial = %s.temporal / %s;\n", view.text, view.text, xi.text);
}

static void add_site_size(lf_launcher *l, const lf_slot *slot, const char *name)
{
    const lf_field_params *field = &slot->parameter.field;
    add_parameter(l, slot, "long long ", "site_size",
                  "the bytes of a site's struct. The field's address is that of the first site's links");
    refuse_if(l,
              lf_formula_of("%s < %zu || %s > 1 << 30 || %s %% %d", name, lf_site_bytes(field), name, name,
                            lf_real_bytes(field->precision))
                  .text,
              lf_formula_of("%s must be a multiple of %d, from %zu on", name, lf_real_bytes(field->precision),
                            lf_site_bytes(field))
                  .text);
}

/* Refuses the same array for a field that is written and another, unless their sites cannot meet. */
static void refuse_aliases(lf_launcher *l, const lf_slot *written)
{
    const lf_descriptor *d = l->d;
    const lf_parameter *p = &written->parameter;
    int count = 0;
    for (const lf_slot *other = d->slots; other < d->slots + lf_descriptor_count(d, LF_ARG_FIELD); other++) {
        const lf_parameter *q = &other->parameter;
        const bool is_alike = lf_storage_equal(&p->field, &q->field),
                   keeps_apart = is_alike && p->sites != q->sites && p->sites != LF_SITES_ALL &&
                                 q->sites != LF_SITES_ALL;
        if (other == written || q->field.kind != p->field.kind ||
            (is_alike && !lf_slots_hazard(d, written, other)))
            continue;
        const char *p_first = lf_formulae_of(&p->field, "").arrays > 1 ? "[0]" : "",
                   *q_first = lf_formulae_of(&q->field, "").arrays > 1 ? "[0]" : "";
        lf_text_print(&l->checks, "%s%sfield_%s%s == field_%s%s%s",
                      !count      ? "    if ("
                      : count % 2 ? " || "
                                  : " ||\n        ",
                      keeps_apart ? "(" : "", p->name, p_first, q->name, q_first,
                      keeps_apart ? " && parity >= LF_UNIT_BOTH)" : "");
        count++;
    }
    if (count)
        lf_text_print(&l->checks,
                      ")\n        return \"field_%s is written, and needs an array of its own\";\n", p->name);
}

static void add_field(lf_launcher *l, const lf_slot *slot)
{
    static const char *const sites[] = {[LF_SITES_SAME] = "the launch's parity",
                                        [LF_SITES_OPPOSITE] = "the other parity",
                                        [LF_SITES_ALL] = "both parities"};
    const lf_parameter *p = &slot->parameter;
    const lf_formula site_size = lf_formula_of("site_size_%s", p->name);
    const lf_field_formulae f = lf_formulae_of(&p->field, site_size.text);
    const lf_formula about = lf_formula_of("%s, %s on %s", lf_storage_describe(&p->field).text,
                                           p->adds      ? "added to"
                                           : !p->writes ? "read"
                                           : p->reads   ? "updated"
                                                        : "written",
                                           sites[p->sites]);
    add_parameter(l, slot,
                  f.arrays > 1 ? "void *const "
                  : p->writes  ? "void *"
                               : "const void *",
                  "field", about.text);
    describe_layout(l, slot, &f);
    if (f.arrays > 1)
        lf_text_print(&l->addresses, "\n!field_%s", p->name);
    for (int mu = 0; mu < f.arrays; mu++)
        lf_text_print(&l->addresses, "\nLF_MISPLACED(field_%s%s, %d)", p->name,
                      f.arrays > 1 ? lf_formula_of("[%d]", mu).text : "",
                      p->field.order == LF_MILC_SITE ? lf_real_bytes(p->field.precision) : 16);
    add_view(l, slot, &f);
    if (p->field.order == LF_MILC_SITE)
        add_site_size(l, slot, site_size.text);
    if (p->field.kind != LF_SPINOR)
        add_link_factors(l, slot);
    if (p->has_fixed_count && !slot->member)
        lf_text_print(&l->manual, " *     %d such vectors follow one another%s.\n", p->field.count,
                      p->is_propagator ? ", one for each spin and colour of the source" : "");
    if (p->field.order == LF_COUNTS && !slot->member)
        lf_text_print(&l->manual, " *     Its reals are integers: see docs/storage.md of latforge.\n");
    if (p->is_set && !p->has_fixed_count) {
        add_parameter(l, slot, "int ", "vectors", "the number of its vectors, which lie one after another");
        refuse_if(l,
                  lf_formula_of("vectors_%s < 1 || vectors_%s > %d", p->name, p->name, LF_MAX_VECTORS).text,
                  lf_formula_of("vectors_%s must be from 1 to %d", p->name, LF_MAX_VECTORS).text);
    }
    if (lf_parameter_needs_one_parity(p) && !slot->member)
        refuse_if(l, "parity == LF_UNIT_BOTH",
                  lf_formula_of("field_%s is updated from its neighbours, so launch on one parity at a time",
                                p->name)
                      .text);
    if (p->writes)
        refuse_aliases(l, slot);
}

/* A scalar that has several values, or is an address. */
static void add_device_scalar(lf_launcher *l, const lf_slot *slot)
{
    const lf_descriptor *d = l->d;
    const lf_parameter *p = &slot->parameter;
    const char *type = p->kind == LF_ARG_INTEGER ? "long long" : "double";
    lf_formula shape = shape_of(d, p, "[", "]");
    for (int side = 0; p->is_matrix && side < 2 && d->sides[side] >= 0; side++)
        shape = lf_formula_of("%s[%s]", shape.text, vectors_of(d, &d->slots[d->sides[side]]).text);
    const lf_formula about =
        lf_formula_of("%s%s%s%s on the device", type, shape.text, p->per_slice ? "[extents[3]]" : "",
                      lf_parameter_parts(p) == 2 ? "[2]" : "");
    add_parameter(l, slot, slot->is_address ? "void *" : lf_formula_of("const %s *", type).text, "scalar",
                  slot->is_address ? "an address on the device" : about.text);
    lf_text_print(&l->setup,
                  "    %s.address = (const double *)scalar_%s;\n    a.g.on_device |= 1ULL << %d;\n",
                  member_of(slot).text, p->name, (int)(slot - d->slots));
    if (!slot->is_address)
        lf_text_print(&l->addresses, "\nLF_MISPLACED(scalar_%s, 8)", p->name);
}

static void add_scalar(lf_launcher *l, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    const bool is_integer = p->kind == LF_ARG_INTEGER,
               has_range = is_integer || (p->kind == LF_ARG_REAL && p->low < p->top);
    const lf_formula range = lf_formula_of("from %" PRId64 " to %" PRId64, p->low, p->top),
                     member = member_of(slot);
    const char *n = p->name;
    if (p->kind == LF_ARG_COMPLEX) {
        add_parameter(l, slot, "const double *", "scalar", "a complex number, as two doubles on the host");
        lf_text_print(&l->addresses, "\n!scalar_%s", n);
        lf_text_print(&l->setup, "    %s.value[0] = scalar_%s[0], %s.value[1] = scalar_%s[1];\n", member.text,
                      n, member.text, n);
        return;
    }
    add_parameter(l, slot, is_integer ? "long long " : "double ", "scalar",
                  has_range ? range.text : "a real number");
    lf_text_print(&l->setup, "    %s%s = scalar_%s;\n", member.text, is_integer ? "" : ".value", n);
    if (has_range)
        refuse_if(l,
                  lf_formula_of("!(scalar_%s >= %s && scalar_%s <= %" PRId64 ")", n,
                                p->low == INT64_MIN ? "-9223372036854775807 - 1"
                                                    : lf_formula_of("%" PRId64, p->low).text,
                                n, p->top)
                      .text,
                  lf_formula_of("scalar_%s must be %s", n, range.text).text);
}

lf_formula lf_axis_length(const lf_descriptor *d, bool in_tiles)
{
    lf_formula length = lf_formula_of("%s", d->along_sets ? "vectors" : "1");
    for (int side = 0; side < 2; side++) {
        const int tile = lf_descriptor_tile(d, side);
        const lf_formula count = tile ? vectors_of(d, &d->slots[d->sides[side]]) : length;
        if (tile)
            length = in_tiles
                         ? lf_formula_of("%s * ((%s + %d) / %d)", length.text, count.text, tile - 1, tile)
                         : lf_formula_of("%s * %s", length.text, count.text);
    }
    return length;
}

static void add_result(lf_launcher *l, const lf_slot *slot)
{
    const lf_descriptor *d = l->d;
    const lf_parameter *p = &slot->parameter;
    const int parts = lf_parameter_parts(p);
    lf_formula shape = lf_formula_of("%s", d->along_sets ? "[vectors]" : "");
    for (int side = 0; side < 2; side++)
        if (lf_descriptor_tile(d, side))
            shape = lf_formula_of("%s[%s]", shape.text, vectors_of(d, &d->slots[d->sides[side]]).text);
    shape = lf_formula_of("%s%s%s%s", shape.text, shape_of(d, p, "[", "]").text,
                          d->variant.per_slice ? "[extents[3]]" : "", parts == 2 ? "[2]" : "");
    add_parameter(l, slot, "double *", "result",
                  lf_formula_of("where the %s goes, as %s%s on the host; or NULL",
                                p->is_maximum ? "largest magnitude"
                                : parts == 2  ? "complex sum"
                                              : "sum",
                                *shape.text ? "double" : "a double", shape.text)
                      .text);
    const lf_formula length = lf_formula_of("1%s", shape_of(d, p, " * ", "").text),
                     first = p->axes ? lf_formula_of("start_%s", p->name) : lf_formula_of("%d", slot->sum);
    if (p->axes)
        lf_text_print(&l->setup, "    const long long %s = sums;\n    sums += %d * %s;\n", first.text, parts,
                      length.text);
    lf_text_print(&l->outputs,
                  "    lf_hand_over(error ? 0 : result_%s, &a.g, %d, entries, sums, %s, %s, %d);\n", p->name,
                  p->is_maximum, first.text, length.text, parts);
}

lf_launcher lf_launcher_of(const lf_descriptor *d)
{
    lf_launcher l = {.d = d};
    for (const lf_slot *slot = d->slots; slot < d->slots + d->variant.parameter_count; slot++) {
        const lf_parameter *p = &slot->parameter;
        if (p->kind == LF_ARG_FIELD)
            add_field(&l, slot);
        else if (lf_is_result(p->kind))
            add_result(&l, slot);
        else if (slot->is_address || p->is_matrix || p->per_slice || p->axes)
            add_device_scalar(&l, slot);
        else
            add_scalar(&l, slot);
    }
    if (d->along_sets) {
        lf_text_print(&l.parameters, "int vectors\n");
        lf_text_print(
            &l.manual,
            " *   vectors: the number of vectors in each spinor field, which lie one after another\n");
        refuse_if(&l, "vectors < 1", "vectors must be at least 1");
    }
    lf_text_print(&l.parameters, "const int extents[4]\nint parity\nvoid *stream\n");
    return l;
}

void lf_launcher_free(lf_launcher *l, lf_text *out)
{
    lf_text texts[] = {l->parameters, l->manual, l->formulae, l->addresses, l->checks, l->setup, l->outputs};
    for (int i = 0; i < LF_COUNT(texts); i++) {
        out->failed |= texts[i].failed;
        lf_text_free(&texts[i]);
    }
}
