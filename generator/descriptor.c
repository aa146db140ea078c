/* What can be read off a descriptor. */
#include "generator/descriptor.h"

#include <string.h>

int lf_descriptor_count(const lf_descriptor *d, lf_arg_kind kind)
{
    int count = 0;
    for (int i = 0; i < d->variant.parameter_count; i++)
        count += d->slots[i].parameter.kind == kind;
    return count;
}

const lf_slot *lf_descriptor_slot(const lf_descriptor *d, const char *name)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (strcmp(d->slots[i].parameter.name, name) == 0)
            return &d->slots[i];
    return NULL;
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

lf_precision lf_descriptor_precision(const lf_descriptor *d)
{
    lf_precision widest = lf_descriptor_count(d, LF_ARG_FIELD) ? LF_QUARTER : LF_DOUBLE;
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++)
        if (d->slots[i].parameter.field.precision < widest)
            widest = d->slots[i].parameter.field.precision;
    return widest;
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

double lf_variant_flops(const lf_variant *variant)
{
    return variant ? lf_descriptor_of(variant)->flops : 0;
}

double lf_variant_bytes(const lf_variant *variant, lf_parity parity)
{
    if (!variant)
        return 0;
    parity = parity ? parity : variant->parity;
    double bytes = 0;
    for (int i = 0; i < lf_descriptor_count(lf_descriptor_of(variant), LF_ARG_FIELD); i++) {
        const lf_parameter *p = lf_variant_parameter(variant, i);
        bytes += (double)lf_site_bytes(&p->field) * (p->reads + p->writes) *
                 lf_parity_count(lf_parameter_parity(p, parity));
    }
    return bytes / lf_parity_count(parity);
}
