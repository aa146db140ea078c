#include "generator/spec/signature_limits.h"

#include "generator/spec/signature.h"
#include "templates/abi.h"

#include <ctype.h>
#include <string.h>

enum { MAX_BLOCK_THREADS = 1024, MAX_PHASES = 1 << 16 };

static const char *fault_of_set(const lf_descriptor *d, const lf_slot *slot, bool is_spinor)
{
    const lf_parameter *p = &slot->parameter;
    const int index = (int)(slot - d->slots);
    if (p->is_propagator && (d->variant.nc > LF_MAX_LINK_NC || p->field.nc > LF_MAX_LINK_NC || p->tile ||
                             d->chunk_limit || d->variant.takes_sets || d->pointwise || slot->is_each))
        return "a propagator has an nc of up to 64 and no \"tile\" or \"each\", in a kernel that is not "
               "\"pointwise\" and has no \"sets\" or \"chunk\"";
    if (p->has_fixed_count && !p->is_propagator &&
        (p->field.count < 1 || p->field.count > LF_MAX_FIXED_COUNT || p->tile || d->chunk_limit))
        return "\"count\" is 1 to 1,024, and excludes \"tile\" and \"chunk\"";
    if (d->variant.takes_sets && ((p->writes && !is_spinor) || p->adds || p->is_set))
        return "a kernel with \"sets\" writes only spinors, adds to none, and has no \"set\" or \"tile\"";
    if (p->is_set &&
        (!is_spinor || slot->is_each || (slot->projected && (!p->has_fixed_count || d->definition)) ||
         p->adds || d->pointwise || d->raw || d->fetches))
        return "\"set\", \"tile\" and \"count\" are for spinors without \"each\", \"projected\" or the "
               "access \"add\", in a kernel that is not \"pointwise\", \"raw\" or \"ahead\"";
    if (p->tile && (p->tile < 0 || p->tile > LF_MAX_SUMS || (index != d->sides[0] && index != d->sides[1])))
        return "\"tile\" is 1 to 32, and only for the first two fields that are a set";
    for (int side = 0; side < 2; side++)
        if (p->writes && lf_descriptor_tile(d, side) && index != d->sides[side])
            return "all tiles of another field would write it at once";
    if (d->chunk_limit && (d->chunk_limit < 0 || !p->is_set || p->reach))
        return "\"chunk\" is positive, and needs every field to be a set without \"reach\"";
    return NULL;
}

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
    if (slot->has_own_shape && (slot->is_adjoint || p->field.kind > LF_MATRICES))
        return "\"nc\" and \"ns\" are for spinors, links and matrices";
    if (slot->has_own_shape && (d->pointwise || d->raw || d->chunk_limit || d->fetches || slot->projected))
        return "a field with its own \"nc\" or \"ns\" is not \"projected\", nor in a kernel that is "
               "\"pointwise\", \"raw\" or \"ahead\", or has a \"chunk\"";
    if (lf_is_list_of_reals(p->field.kind) && d->fetches)
        return "a kernel that is \"ahead\" takes no field of the kind \"real\", \"complex\" or \"algebra\"";
    return fault_of_set(d, slot, is_spinor);
}

static const char *fault_of_array(const lf_descriptor *d, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    if (slot->is_each || p->is_matrix || slot->is_address)
        return "\"shape\" excludes \"each\" and \"matrix\"";
    if (lf_parameter_most_elements(p) > LF_MAX_ELEMENTS)
        return "its \"shape\" may have up to 1,048,576 elements";
    if (lf_is_result(p->kind) && (d->pointwise || lf_descriptor_tile(d, 0) || lf_descriptor_tile(d, 1)))
        return "a result has no \"shape\" in a kernel that is \"pointwise\", or beside a \"tile\"";
    return NULL;
}

static const char *fault_of_slot(const lf_descriptor *d, const lf_slot *slot)
{
    const lf_parameter *p = &slot->parameter;
    for (const lf_slot *other = d->slots; other < slot; other++)
        if (strcmp(other->parameter.name, p->name) == 0 ||
            (!slot->member && strcmp(other->group, slot->group) == 0))
            return "its \"name\" is used twice";
    if (p->kind == LF_ARG_FIELD)
        return slot->is_each && isdigit((unsigned char)slot->group[strlen(slot->group) - 1])
                   ? "with \"each\", its \"name\" cannot end in a digit, as those number the members"
                   : fault_of_field(d, slot);
    if (slot->is_address && d->definition)
        return "\"address\" is for built-in kernels, as nothing can hold its use to the signature";
    if (slot->is_address && (p->kind != LF_ARG_REAL || slot->is_each || p->per_slice || p->is_matrix))
        return "\"address\" is for a scalar with no other key";
    if (p->low > p->top)
        return "its \"range\" or \"between\" runs backwards";
    if (p->kind == LF_ARG_INTEGER ? slot->is_each || p->per_slice : slot->is_each && p->per_slice)
        return "\"each\" and \"per_slice\" are not for integers, and exclude each other";
    if ((p->kind == LF_ARG_COMPLEX || p->kind == LF_ARG_COMPLEX_RESULT) &&
        (slot->is_each || p->is_maximum || p->low || p->top))
        return "\"complex\" excludes \"each\", \"maximum\", \"range\" and \"between\"";
    if (p->is_matrix &&
        (!lf_descriptor_has_sides(d) || p->kind == LF_ARG_INTEGER || slot->is_each || p->per_slice))
        return "\"matrix\" needs a field that is a set, and excludes \"range\", \"each\" and \"per_slice\"";
    if (lf_is_result(p->kind) && slot->is_each && lf_descriptor_has_sides(d))
        return "beside a field that is a set, no result has \"each\"";
    if (lf_is_result(p->kind) && lf_descriptor_tile_area(d) * d->sum_count > LF_MAX_SUMS)
        return "a thread has room for 32 real sums, over all entries of its \"tile\"";
    return p->axes ? fault_of_array(d, slot) : NULL;
}

static const char *fault_of_whole(const lf_descriptor *d)
{
    const int fields = lf_descriptor_count(d, LF_ARG_FIELD);
    int outputs = 0, spinors = 0;
    bool has_each = false;
    for (int i = 0; i < d->variant.parameter_count; i++)
        has_each |= d->slots[i].is_each;
    for (int i = 0; i < fields; i++) {
        outputs += d->slots[i].parameter.writes;
        spinors += d->slots[i].parameter.field.kind == LF_SPINOR && !d->slots[i].is_adjoint;
    }
    if (d->variant.takes_sets && !spinors)
        return "\"sets\" needs a spinor to run along";
    if (fields < d->variant.is_own + d->raw || fields > LF_MAX_FIELDS)
        return "it needs 1 to 32 \"fields\", and two if it is \"raw\"";
    if (d->sum_count > LF_MAX_SUMS || (d->pointwise && outputs > LF_MAX_OUTPUTS))
        return "it may have 32 real \"results\" without a \"shape\", and if it is pointwise write 8 fields";
    if (d->variant.members > (has_each ? LF_MAX_MEMBERS : LF_MAX_FIXED_COUNT))
        return "it may have 8 \"members\", or 1,024 if no entry has \"each\"";
    if (d->flops < 0)
        return "\"flops\" is negative";
    for (const lf_form *f = d->forms; f < d->forms + d->variant.form_count; f++)
        if (f->lanes < 1 || LF_TILE % f->lanes || (int64_t)f->lanes * f->roles % LF_TILE)
            return "the \"lanes\" of a form divide 32, and with its roles make whole warps";
    for (const lf_form *f = d->forms; f < d->forms + d->variant.form_count; f++)
        if (f->roles < 1 || f->roles > MAX_BLOCK_THREADS / f->lanes || f->phases < 1 ||
            f->phases > MAX_PHASES)
            return "\"forms\" have 1 to 32 roles, or more with fewer lanes, and 1 to 65,536 phases";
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
        return LF_BAD_KEY(error, "signature", "the signature of %s: %s", d->variant.kernel, fault);
    for (const lf_slot *slot = d->slots; !*d->expression && slot < d->slots + d->variant.parameter_count;
         slot++)
        if ((fault = fault_of_slot(d, slot)))
            return LF_BAD_KEY(error, "signature", "the signature of %s, argument %s: %s", d->variant.kernel,
                              slot->group, fault);
    return LF_OK;
}
