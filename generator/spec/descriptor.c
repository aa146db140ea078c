/* What can be read off a descriptor. */
#include "generator/spec/descriptor.h"

#include "templates/abi.h"

#include <string.h>

int lf_descriptor_count(const lf_descriptor *d, lf_arg_kind kind)
{
    int count = 0;
    for (int i = 0; i < d->variant.parameter_count; i++)
        count += d->slots[i].parameter.kind == kind;
    return count;
}

const char *lf_slots_hazard(const lf_descriptor *d, const lf_slot *written, const lf_slot *other)
{
    if (other->parameter.writes)
        return "is too";
    if (written->parameter.is_set || other->parameter.is_set)
        return "may be read for another vector";
    if (other->parameter.reach)
        return "is read from neighbouring sites";
    for (int i = 0; d->definition && !d->pointwise && i < d->variant.form_count; i++)
        if (d->forms[i].roles > 1)
            return "may be read by another of the site's threads";
    return other->last_read > written->first_write ? "is still to be read" : NULL;
}

const lf_slot *lf_descriptor_slot(const lf_descriptor *d, const char *name)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (strcmp(d->slots[i].parameter.name, name) == 0)
            return &d->slots[i];
    return NULL;
}

bool lf_descriptor_has_group(const lf_descriptor *d, const char *group)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (strcmp(d->slots[i].group, group) == 0)
            return true;
    return false;
}

int lf_descriptor_reach(const lf_descriptor *d)
{
    int reach = 0;
    for (int i = 0; i < d->variant.parameter_count; i++)
        reach = d->slots[i].parameter.reach > reach ? d->slots[i].parameter.reach : reach;
    return reach;
}

void lf_descriptor_divide(lf_descriptor *d, int axes)
{
    d->variant.divided = !axes || !lf_descriptor_reach(d) ? 0 : d->variant.dims[0] ? axes : LF_ALL_AXES;
}

bool lf_descriptor_fixed_outputs(const lf_descriptor *d)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (d->slots[i].parameter.writes && d->slots[i].parameter.field.precision >= LF_HALF)
            return true;
    return false;
}

int lf_descriptor_record_reals(const lf_descriptor *d)
{
    int most = 2;
    for (int i = 0; i < d->variant.parameter_count; i++) {
        const lf_field_params *f = &d->slots[i].parameter.field;
        const int reals = lf_slot_has_other_shape(d, &d->slots[i]) ? 2
                          : f->kind != LF_SPINOR                   ? lf_record_reals(f)
                                                                   : 2 * d->spins * d->chunk;
        most = reals > most ? reals : most;
    }
    return most;
}

/* Templates pass spinors and links by value, and the compiler decides how many copies that makes. So the
 * answer is several times what GCC needs: pages of a stack that are never touched cost nothing. */
size_t lf_descriptor_stack_bytes(const lf_descriptor *d, lf_form form)
{
    enum { COPIES = 128, KEPT = 3, MARGIN = 8 };
    const size_t any_thread_has = 256 << 10, for_the_rest = 2 << 20, most = 512 << 20;
    /* One CPU thread holds what all threads of a tile keep from phase to phase. */
    const int keepers = form.phases > 1 && !d->pointwise ? form.lanes * form.roles : 0;
    const size_t sum_bytes = 32, partial_sums = d->array_sums < LF_MAX_PARTIAL_SUMS ? (size_t)d->array_sums
                                                                                    : LF_MAX_PARTIAL_SUMS;
    int reals = lf_descriptor_record_reals(d);
    for (const lf_slot *slot = d->slots; slot < d->slots + d->variant.parameter_count; slot++)
        if (lf_slot_has_other_shape(d, slot) && lf_record_reals(&slot->parameter.field) > reals)
            reals = lf_record_reals(&slot->parameter.field);
    /* A body may hold all members, for each site of a pack. */
    const int members = d->has_fixed_sets ? LF_TILE / 2 * d->variant.members : 0;
    const size_t likely = (size_t)(COPIES + KEPT * keepers + members) * (size_t)reals * sizeof(double) +
                          partial_sums * sum_bytes;
    if (likely <= any_thread_has)
        return 0;
    return for_the_rest + (MARGIN * likely < most ? MARGIN * likely : most);
}

lf_precision lf_descriptor_precision(const lf_descriptor *d)
{
    lf_precision widest = lf_descriptor_count(d, LF_ARG_FIELD) ? LF_QUARTER : LF_SINGLE;
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++)
        if (d->slots[i].parameter.field.precision < widest)
            widest = d->slots[i].parameter.field.precision;
    return widest;
}

int64_t lf_parameter_most_elements(const lf_parameter *p)
{
    int64_t most = 1;
    for (int axis = 0; axis < p->axes; axis++)
        most = most * p->shape[axis] > LF_MAX_ELEMENTS ? LF_MAX_ELEMENTS + 1 : most * p->shape[axis];
    return most;
}

lf_parity lf_parameter_parity(const lf_parameter *parameter, lf_parity parity)
{
    if (parameter->sites == LF_SITES_ALL || parity == LF_BOTH)
        return LF_BOTH;
    return parameter->sites == LF_SITES_SAME ? parity : (lf_parity)(parity ^ LF_BOTH);
}

const lf_parameter *lf_variant_parameter(const lf_variant *variant, int index)
{
    if (!variant || index < 0 || index >= variant->parameter_count)
        return NULL;
    return &lf_descriptor_of(variant)->slots[index].parameter;
}

const lf_property *lf_variant_property(const lf_variant *variant, int index)
{
    const lf_descriptor *d = lf_descriptor_of(variant);
    return d && index >= 0 && index < d->property_count ? &d->properties[index] : NULL;
}

bool lf_variant_option(const lf_variant *variant, const char *option)
{
    const lf_descriptor *d = lf_descriptor_of(variant);
    for (int i = 0; d && option && i < d->option_count; i++)
        if (strcmp(d->options[i].name, option) == 0)
            return d->options[i].on;
    return false;
}

const char *lf_variant_expression(const lf_variant *variant)
{
    return variant ? lf_descriptor_of(variant)->expression : "";
}

int lf_descriptor_tile_area(const lf_descriptor *d)
{
    const int rows = lf_descriptor_tile(d, 0), columns = lf_descriptor_tile(d, 1);
    return (rows ? rows : 1) * (columns ? columns : 1);
}

double lf_descriptor_flops(const lf_descriptor *d, const int *counts)
{
    for (int i = 0; d->along_sets && i < d->variant.parameter_count; i++)
        if (lf_slot_is_along_axis(d, &d->slots[i]))
            return d->flops * counts[i];
    return d->flops * (d->sides[0] < 0 ? 1 : counts[d->sides[0]]) *
           (d->sides[1] < 0 ? 1 : counts[d->sides[1]]);
}

double lf_descriptor_bytes(const lf_descriptor *d, const int *counts, lf_parity parity)
{
    double bytes = 0;
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++) {
        const lf_parameter *p = &d->slots[i].parameter;
        bytes += (double)lf_site_bytes(&p->field) * counts[i] * (p->reads + p->writes) *
                 lf_parity_count(lf_parameter_parity(p, parity));
    }
    return bytes / lf_parity_count(parity);
}

typedef struct {
    int of[LF_MAX_PARAMETERS];
} vector_counts;

static vector_counts counts_in_spec(const lf_descriptor *d)
{
    vector_counts counts = {{0}};
    for (int i = 0; i < d->variant.parameter_count; i++)
        counts.of[i] = d->slots[i].parameter.field.count ? d->slots[i].parameter.field.count : 1;
    return counts;
}

double lf_variant_flops(const lf_variant *variant)
{
    const lf_descriptor *d = lf_descriptor_of(variant);
    return d ? lf_descriptor_flops(d, counts_in_spec(d).of) : 0;
}

double lf_variant_bytes(const lf_variant *variant, lf_parity parity)
{
    const lf_descriptor *d = lf_descriptor_of(variant);
    return d ? lf_descriptor_bytes(d, counts_in_spec(d).of, parity ? parity : variant->parity) : 0;
}

bool lf_descriptor_has_addresses(const lf_descriptor *d)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (d->slots[i].is_address)
            return true;
    return false;
}

bool lf_descriptor_works_on_arrays(const lf_descriptor *d)
{
    return !d->definition && lf_descriptor_has_addresses(d);
}
