/* Assignment between fields of any format and location, and to and from host arrays. */
#include "generator/base/storage.h"
#include "launchers.h"
#include "runtime/algebra/extended.h"
#include "runtime/algebra/link_format.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/field/field.h"
#include "runtime/field/layout.h"
#include "runtime/field/transfer.h"

/* Both fields are within the kernels' reach. A clover term goes as the links that it is stored as. */
static lf_status convert(lf_field *to, const lf_field *from, lf_parity parity)
{
    const lf_field_params *t = &to->params;
    lf_field out = *to, in = *from;
    out.params.kind = in.params.kind = t->kind == LF_CLOVER ? LF_LINKS : t->kind;
    if (lf_is_scaled(t))
        LF_TRY(lf_links_find_scale(t, &in, &out.params.scale));
    if (t->kind == LF_SPINOR)
        LF_TRY(lf_launch_copy_spinor(&(lf_copy_spinor_args){.out = &out, .in = &in}, lf_on(parity)));
    else if (lf_is_list_of_reals(t->kind))
        LF_TRY(lf_launch_assign(&(lf_assign_args){.y = &out, .x = &in}, lf_on(parity)));
    else
        LF_TRY(lf_launch_copy_links(
            &(lf_copy_links_args){.out = &out, .in = &in, .with.matrices = t->kind == LF_MATRICES},
            lf_on(parity)));
    to->params.scale = out.params.scale;
    return LF_OK;
}

/* One field is on the host. Its bytes cross as they are, and the GPU converts them. */
static lf_status convert_across(lf_field *to, const lf_field *from, lf_parity parity)
{
    const bool upwards = lf_field_is_remote(from);
    const lf_field *remote = upwards ? from : to;
    lf_field shadow;
    LF_TRY(lf_field_shadow(remote, &shadow));
    /* Bytes that the kernel will not write have to come back as they were. */
    const bool keeps_bytes = !lf_field_fills_region(to, parity) ||
                             (to->params.order >= LF_COUNTS && to->params.order <= LF_FLOAT8) ||
                             to->params.order == LF_NATIVE;
    lf_status status = upwards || keeps_bytes ? lf_field_transfer(&shadow, remote, parity) : LF_OK;
    if (!status)
        status = upwards ? convert(to, &shadow, parity) : convert(&shadow, from, parity);
    if (!status && !upwards) {
        to->params.scale = shadow.params.scale;
        status = lf_field_transfer(to, &shadow, parity);
    }
    if (!status)
        status = lf_context_wait(to->owned.context);
    lf_block_release(to->owned.context, shadow.block);
    return status;
}

static lf_status open_cpu_context(lf_context *context)
{
    lf_context_params params = context->params;
    params.backend = LF_BACKEND_HOST;
    params.alone = true;
    params.cache_dir = context->cache->path.data;
    const lf_status status = lf_context_create(&params, &context->cpu);
    if (status) {
        lf_error_set(&context->error, "%s", lf_context_error(context->cpu));
        lf_context_destroy(context->cpu);
        context->cpu = NULL;
        return status;
    }
    context->cpu->ranks.group = context->ranks.group;
    context->cpu->call = "lf_field_copy";         /* it works only within calls of the GPU's context */
    context->cpu->device.children.data = context; /* which knows when it may be stopped */
    context->cpu->device.processors = context->cpu->device.host_threads = context->device.host_threads;
    context->cpu->info.rank = context->info.rank;
    context->cpu->info.ranks = context->info.ranks;
    return LF_OK;
}

/* Both fields are on the host, so the CPU converts, in a context of its own. */
static lf_status convert_on_cpu(lf_field *to, const lf_field *from, lf_parity parity)
{
    lf_context *context = to->owned.context;
    if (!context->cpu)
        LF_TRY(open_cpu_context(context));
    lf_field fields[] = {*to, *from};
    lf_status status = lf_lattice_intern(context->cpu, &to->lattice->shape, &fields[0].lattice);
    fields[1].lattice = fields[0].lattice;
    fields[0].owned.context = fields[1].owned.context = context->cpu;
    if (!status)
        status = convert(&fields[0], &fields[1], parity);
    to->params.scale = fields[0].params.scale;
    return status ? LF_FAIL(&context->error, status, "%s", lf_context_error(context->cpu)) : LF_OK;
}

static bool same_weights(const lf_field_params *a, const lf_field_params *b)
{
    return a->anisotropy == b->anisotropy && a->tifr_scale == b->tifr_scale;
}

static bool bytes_mean_the_same(const lf_field *to, const lf_field *from, lf_parity parity)
{
    return lf_storage_equal(&to->params, &from->params) && same_weights(&to->params, &from->params) &&
           lf_field_fills_region(to, parity) && lf_field_fills_region(from, parity);
}

static lf_status copy_member(lf_field *to, const lf_field *from, lf_parity parity)
{
    if (bytes_mean_the_same(to, from, parity)) {
        to->params.scale = from->params.scale;
        return lf_field_transfer(to, from, parity);
    }
    const int remote = lf_field_is_remote(to) + lf_field_is_remote(from);
    return (remote == 0 ? convert : remote == 1 ? convert_across : convert_on_cpu)(to, from, parity);
}

static lf_status check_shapes(const lf_field *to, const lf_field *from)
{
    lf_context *context = to->owned.context;
    const lf_field_params *t = &to->params, *f = &from->params;
    if (to->lattice != from->lattice && to->lattice->base != from->lattice &&
        to->lattice != from->lattice->base)
        return LF_REFUSE(context, "cannot copy between fields of different lattices or contexts");
    if (t->kind != f->kind || t->nc != f->nc || t->ns != f->ns)
        return LF_REFUSE(context, "cannot copy %s to %s", lf_storage_describe(f).text,
                         lf_storage_describe(t).text);
    if (t->count != f->count)
        return LF_REFUSE(context, "cannot copy a set of %d vectors to one of %d", f->count, t->count);
    return t->parity & f->parity ? LF_OK
                                 : LF_REFUSE(context, "cannot copy between an even field and an odd one");
}

/* `is_itself` says that the two are one, so that there is nothing to do. */
static lf_status check_overlap(const lf_field *to, const lf_field *from, lf_parity parity, bool *is_itself)
{
    const lf_field_params *t = &to->params, *f = &from->params;
    const bool same_meaning = t->scale == f->scale && same_weights(t, f);
    const lf_overlap overlap = lf_fields_overlap(to, parity, from, parity);
    *is_itself = same_meaning && overlap == LF_SITEWISE;
    if ((overlap && !*is_itself) || lf_members_cross(to, from, parity))
        return LF_REFUSE(to->owned.context,
                         "cannot copy between fields that share memory; copy by way of a third");
    return LF_OK;
}

static lf_status copy_members(lf_field *to, const lf_field *from)
{
    const lf_parity parity = (lf_parity)(to->params.parity & from->params.parity);
    bool is_itself;
    LF_TRY(check_overlap(to, from, parity, &is_itself));
    /* A conversion within the device runs along the whole set. */
    if (to->params.count > 1 && !lf_field_is_remote(to) && !lf_field_is_remote(from) && !is_itself &&
        !bytes_mean_the_same(to, from, parity))
        return convert(to, from, parity);
    for (int i = 0; i < to->params.count && !is_itself; i++) {
        lf_field target = lf_field_member(to, i);
        const lf_field source = lf_field_member(from, i);
        LF_TRY(copy_member(&target, &source, parity));
        to->params.scale = target.params.scale;
    }
    return LF_OK;
}

lf_status lf_field_copy(lf_field *to, const lf_field *from)
{
    lf_frame frame = lf_enter(lf_field_context(to ? to : from), __func__);
    LF_STEP(to ? LF_OK : LF_ERR_ARGUMENT);
    LF_STEP(LF_NOT_NULL(to->owned.context, from));
    LF_STEP(check_shapes(to, from));
    /* A copy of bare bytes launches no kernel, which the ranks would compare. */
    const uint64_t shapes[] = {lf_field_shape_hash(to), lf_field_shape_hash(from)};
    lf_ranks_note(&to->owned.context->ranks, shapes, sizeof shapes);
    LF_STEP(to->lattice == from->lattice ? copy_members(to, from) : lf_extended_copy(to, from));
    lf_field_inherit_origin(to, from);
    return lf_leave(&frame, LF_OK);
}

/* A field that shares its bytes with others is zeroed site by site. */
static lf_status zero_by_copy(lf_field *member)
{
    lf_field *zeros;
    lf_frame frame = lf_enter_locally(member->owned.context);
    LF_STEP(lf_borrow_like(member, LF_SINGLE, member->params.parity, &zeros));
    return lf_leave(&frame, lf_field_copy(member, zeros));
}

lf_status lf_field_zero(lf_field *field)
{
    LF_NEED_HANDLE(field);
    lf_frame frame = lf_enter(lf_field_context(field), __func__);
    lf_context *context = field->owned.context;
    const lf_field_params *p = &field->params;
    if (p->reconstruct)
        return lf_leave(&frame, LF_REFUSE(context, "links stored as %d reals are unitary, and cannot be zero",
                                          p->reconstruct));
    lf_ranks_note(&context->ranks, &(uint64_t){lf_field_shape_hash(field)}, sizeof(uint64_t));
    lf_field_touch(field);
    const lf_backend_table *owner = lf_field_is_remote(field) ? &lf_host_backend : context->device.table;
    for (int i = 0; i < p->count; i++) {
        lf_field member = lf_field_member(field, i);
        if (!lf_field_fills_region(field, p->parity)) {
            LF_STEP(zero_by_copy(&member));
            continue;
        }
        for (int array = 0; array < field->layout.arrays; array++) {
            const lf_region region = lf_field_region(&member, array, p->parity);
            LF_STEP(owner->fill(&context->device, region.start, 0, region.bytes, context->stream));
        }
    }
    return lf_leave(&frame, LF_OK);
}

/* The caller's array as a borrowed field. */
static lf_status host_array(const lf_field *field, const double *values, size_t count, lf_field *array)
{
    LF_NEED_HANDLE(field);
    if (!values || count != lf_field_reals(field))
        return LF_REFUSE(field->owned.context, "the host array holds %zu reals, but the field has %zu",
                         values ? count : 0, lf_field_reals(field));
    const lf_field_params *p = &field->params;
    const lf_field_params params = {.size = sizeof params,
                                    .kind = p->kind,
                                    .nc = p->nc,
                                    .ns = p->ns,
                                    .parity = p->parity,
                                    .precision = LF_DOUBLE,
                                    .order = p->kind == LF_SPINOR ? LF_SPACE_SPIN_COLOR : LF_MILC,
                                    .site_order = p->parity == LF_BOTH ? LF_LEXICOGRAPHIC : LF_EVEN_ODD,
                                    .location = LF_ON_HOST,
                                    .basis = p->basis,
                                    .count = p->count};
    LF_TRY(lf_field_outline(field->lattice, &params, array));
    array->arrays[0] = (char *)values;
    return LF_OK;
}

lf_status lf_field_load(lf_field *field, const double *values, size_t count)
{
    lf_frame frame = lf_enter(lf_field_context(field), __func__);
    lf_field array;
    LF_STEP(host_array(field, values, count, &array));
    LF_STEP(lf_field_copy(field, &array));
    /* These values are not those that a job made. */
    if (field->origin && !field->origin->format)
        lf_field_set_origin(field, NULL);
    return lf_leave(&frame, LF_OK);
}

lf_status lf_field_save(const lf_field *field, double *values, size_t count)
{
    lf_frame frame = lf_enter(lf_field_context(field), __func__);
    lf_field array;
    LF_STEP(host_array(field, values, count, &array));
    return lf_leave(&frame, lf_field_copy(&array, field));
}

lf_status lf_field_clone(const lf_field *from, const lf_field_params *params, lf_field **field)
{
    LF_NEED_HANDLE(from);
    lf_frame frame = lf_enter(lf_field_context(from), __func__);
    LF_STEP(LF_NOT_NULL(from->owned.context, field));
    lf_field_params p;
    LF_STEP(lf_params_import(from->owned.context, &p, sizeof p, params ? params : &from->params,
                             "lf_field_params"));
    /* Sites that `from` lacks are zero. A view of one parity of a lexicographic field has no such order. */
    p.contents = LF_ZEROED;
    if (from->params.parity != LF_BOTH && p.parity != LF_BOTH && p.site_order == LF_LEXICOGRAPHIC)
        p.site_order = LF_EVEN_ODD;
    LF_STEP(lf_field_create(from->lattice, &p, field));
    lf_field_set_origin(*field, from->origin);
    return lf_leave(&frame, lf_field_keep(from->owned.context, lf_field_copy(*field, from), field));
}
