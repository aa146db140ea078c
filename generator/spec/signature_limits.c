#include "generator/spec/signature_limits.h"

#include "generator/spec/signature.h"

#include <ctype.h>
#include <string.h>

enum { MAX_BLOCK_THREADS = 1024, MAX_PHASES = 1 << 16 };

static const char *fault_of_field(const lf_descriptor *d, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    const bool is_spinor = p->field.kind == LF_SPINOR && !slot->is_adjoint;
    if (p->reach < 0 || p->reach > LF_MAX_REACH)
        return "\"reach\" must be from 0 to 16";
    if (!p->reach && (p->corners || slot->arriving || p->adds))
        return "\"corners\", \"arriving\" and the access \"add\" need a \"reach\"";
    if (p->reach && (!p->reads || slot->is_adjoint))
        return "\"reach\" is for a field that is read, and not of the kind \"adjoint\"";
    if (p->adds && (p->field.order != LF_COUNTS || p->corners))
        return "the access \"add\" needs the kind \"counts\", and no \"corners\"";
    if (slot->arriving && (p->field.kind != LF_LINKS || p->corners))
        return "\"arriving\" is for links without \"corners\"";
    if (slot->arriving && p->writes && p->reach != 1)
        return "\"arriving\" links that are written have a \"reach\" of 1";
    if (slot->compressible && p->field.kind != LF_LINKS && p->field.kind != LF_MATRICES)
        return "\"reconstruct\" is for links and matrices";
    if (slot->projected && ((unsigned)slot->projected > 2 || !is_spinor || d->variant.ns != 4 ||
                            p->reach != 1 || p->corners || p->writes))
        return "\"projected\" is 1 or 2, for a spinor of ns 4 that is only read, one hop along an axis";
    if (slot->is_each && !is_spinor)
        return "\"each\" is for spinors";
    if (d->pointwise && (!is_spinor || p->reach || slot->is_each))
        return "a \"pointwise\" kernel takes only spinors, without \"reach\" or \"each\"";
    return NULL;
}

static const char *fault_of_slot(const lf_descriptor *d, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    for (const lf_slot *other = d->slots; other < slot; other++)
        if (strcmp(other->parameter.name, p->name) == 0)
            return "its \"name\" is used twice";
    if (p->kind == LF_ARG_FIELD)
        return isdigit((unsigned char)slot->group[strlen(slot->group) - 1])
                   ? "its \"name\" cannot end in a digit, as those number a kernel's members"
                   : fault_of_field(d, slot);
    if (p->low > p->top)
        return "its \"range\" or \"between\" runs backwards";
    if ((p->kind == LF_ARG_INTEGER && slot->is_each) ||
        (slot->is_sliced && (p->kind != LF_ARG_REAL || slot->is_each)))
        return "\"each\" and \"per_slice\" are for reals, and exclude each other";
    return NULL;
}

static const char *fault_of_whole(const lf_descriptor *d)
{
    const int fields = lf_descriptor_count(d, LF_ARG_FIELD);
    int outputs = 0;
    for (int i = 0; i < fields; i++)
        outputs += d->slots[i].parameter.writes;
    if (fields < d->variant.is_own + d->raw || fields > LF_MAX_FIELDS)
        return "it needs 1 to 32 \"fields\", and two if it is \"raw\"";
    if (d->sum_count > LF_MAX_SUMS || (d->pointwise && outputs > LF_MAX_OUTPUTS))
        return "it may have 32 \"results\", and if it is pointwise write 8 fields";
    if (d->variant.members > LF_MAX_MEMBERS)
        return "it may have 8 \"members\"";
    if (d->flops < 0)
        return "\"flops\" is negative";
    for (const lf_form *f = d->forms; f < d->forms + d->variant.form_count; f++)
        if (f->roles < 1 || f->roles > MAX_BLOCK_THREADS / f->lanes || f->phases < 1 ||
            f->phases > MAX_PHASES)
            return "\"forms\" have 1 to 32 roles, and 1 to 65,536 phases";
    const char *source = d->definition ? d->definition->header.source.data : "";
    for (const lf_form *f = d->forms; f < d->forms + d->variant.form_count; f++)
        if (f->phases == 1 && strstr(source, "->shared") && !strstr(source, "LF_PHASES"))
            return "its header uses shared memory, so its \"forms\" need several phases";
    return NULL;
}

lf_status lf_signature_check_variant(const lf_descriptor *d, lf_error *error)
{
    const char *fault = fault_of_whole(d);
    if (fault)
        return LF_FAIL(error, LF_ERR_SPEC, "the signature of %s: %s", d->variant.kernel, fault);
    for (const lf_slot *slot = d->slots; !*d->expression && slot < d->slots + d->variant.parameter_count;
         slot++)
        if ((fault = fault_of_slot(d, slot)))
            return LF_FAIL(error, LF_ERR_SPEC, "the signature of %s, argument %s: %s", d->variant.kernel,
                           slot->group, fault);
    return LF_OK;
}
