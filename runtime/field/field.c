/* Making fields and views of them, and describing them. */
#include "runtime/field/field.h"

#include "generator/base/storage.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <math.h>

static void finish_field(lf_owned *object)
{
    lf_block_release(object->context, ((lf_field *)object)->block);
    lf_origin_release(((lf_field *)object)->origin);
}

static void fill_defaults(lf_field_params *p)
{
    p->nc = p->nc ? p->nc : lf_is_number(p->kind) ? 1 : 3;
    p->ns = p->ns ? p->ns : 1;
    p->span = p->span ? p->span : 1;
    p->count = p->count ? p->count : p->span;
    p->parity = p->parity ? p->parity : LF_BOTH;
    p->precision = p->precision ? p->precision : LF_DOUBLE;
    p->scale = p->scale != 0 ? p->scale : 1;
    p->anisotropy = p->anisotropy != 0 ? p->anisotropy : 1;
    p->tifr_scale = p->tifr_scale != 0 ? p->tifr_scale : 1;
}

/* What lf_storage_check() leaves out, since it is no part of a kernel's format. */
static lf_status check_run_time_params(lf_context *context, const lf_field_params *p)
{
    if ((unsigned)p->location > LF_ON_HOST || (unsigned)p->contents > LF_POISONED)
        return LF_REFUSE(context, "the location or the contents is no value of its enumeration");
    if (p->count < 1 || (p->count > 1 && p->kind != LF_SPINOR))
        return LF_REFUSE(context, "count is %d; allowed: from 1 for spinors, and otherwise 1", p->count);
    if (p->span < 1 || p->count % p->span)
        return LF_REFUSE(context, "span is %d; it must divide the count, which is %d", p->span, p->count);
    if (!isfinite(p->scale) || !isfinite(p->tifr_scale))
        return LF_REFUSE(context, "a field's scales must be finite");
    if (p->tifr_scale != 1 && p->order != LF_TIFR && p->order != LF_TIFR_PADDED)
        return LF_REFUSE(context, "tifr_scale is %g, but the order is not TIFR's", p->tifr_scale);
    if (!p->site_size && !p->site_offset)
        return LF_OK;
    const size_t real_bytes = (size_t)lf_real_bytes(p->precision);
    if (p->order != LF_MILC_SITE)
        return LF_REFUSE(context, "site_size and site_offset apply only to the order milc-site");
    if (p->site_offset > p->site_size || p->site_size - p->site_offset < lf_site_bytes(p) ||
        p->site_size > 1 << 30 || p->site_size % real_bytes || p->site_offset % real_bytes)
        return LF_REFUSE(
            context,
            "site_size %zu and site_offset %zu must be multiples of %zu, and leave %zu bytes for the links",
            p->site_size, p->site_offset, real_bytes, lf_site_bytes(p));
    return LF_OK;
}

lf_status lf_field_outline(lf_lattice *lattice, const lf_field_params *params, lf_field *outline)
{
    lf_context *context = lattice->context;
    *outline = (lf_field){.owned.context = context, .lattice = lattice};
    lf_field_params *p = &outline->params;
    LF_TRY(lf_params_import(context, p, sizeof *p, params, "lf_field_params"));
    fill_defaults(p);
    LF_TRY(lf_storage_check(p, &context->error));
    p->reconstruct = p->reconstruct == 18 ? 0 : p->reconstruct;
    LF_TRY(check_run_time_params(context, p));
    if (p->kind == LF_CLOVER && lf_lattice_is_extended(lattice))
        return LF_REFUSE(context, "a clover term has no halo, so it cannot be on an extended lattice");
    if (p->order == LF_INTERLEAVED && !lf_lattice_can_interleave(lattice))
        return LF_REFUSE(context,
                         "the order interleaved needs a lattice that is neither divided nor extended, "
                         "and whose x, y and z extents are multiples of 4");
    outline->layout = lf_layout_of(lattice, p);
    if (outline->layout.bytes > (SIZE_MAX >> 4) / (size_t)p->count)
        return LF_FAIL(&context->error, LF_ERR_MEMORY, "out of memory: %d vectors of %zu bytes each",
                       p->count, outline->layout.bytes);
    return LF_OK;
}

static size_t array_bytes(const lf_field *field)
{
    return field->layout.bytes * (size_t)field->params.count;
}

bool lf_field_is_remote(const lf_field *field)
{
    return field->params.location == LF_ON_HOST && field->owned.context->device.has_own_memory;
}

/* Makes a borrowed field one of the context's own, which shares its block. */
static lf_status adopt(const lf_field *borrowed, lf_field **field)
{
    *field = lf_owned_create(borrowed->owned.context, sizeof **field, finish_field);
    if (!*field)
        return LF_ERR_MEMORY;
    const lf_owned owned = (*field)->owned;
    **field = *borrowed;
    (*field)->owned = owned;
    (*field)->handle = *field;
    /* A view is only part of what the file held. */
    (*field)->origin = NULL;
    if (borrowed->block)
        borrowed->block->users++;
    return LF_OK;
}

void lf_field_set_origin(lf_field *field, lf_origin *origin)
{
    if (field->handle != field)
        return;
    lf_origin *old = field->origin;
    field->origin = lf_origin_share(origin);
    lf_origin_release(old);
}

/* Not spinors, which solvers copy into each other's places. */
void lf_field_inherit_origin(lf_field *to, const lf_field *from)
{
    /* Only another file's origin displaces a file's. A borrowed field is a temporary, whose values came from
     * `to`. */
    const bool is_from_file = from->origin && from->origin->format,
               has_file = to->origin && to->origin->format,
               is_temporary = from->handle != from && !from->origin;
    if (to->params.kind != LF_SPINOR && !is_temporary && (is_from_file || !has_file))
        lf_field_set_origin(to, from->origin);
}

/* Where a rank keeps its part, and what it first holds, is that rank's own affair. */
uint64_t lf_field_shape_hash(const lf_field *field)
{
    const lf_field_params *p = &field->params;
    const double members[] = {p->kind,          p->nc,          p->ns,         p->parity,
                              p->precision,     p->order,       p->basis,      p->site_order,
                              p->count,         p->reconstruct, p->scale,      p->phases,
                              p->boundary_sign, p->anisotropy,  p->tifr_scale, p->span};
    return lf_hash_bytes(members, sizeof members) +
           3 * lf_hash_bytes(&field->lattice->shape, sizeof field->lattice->shape);
}

lf_status lf_field_keep(lf_context *context, lf_status status, lf_field **field)
{
    if (!status)
        status = lf_ranks_agree(&context->ranks,
                                (lf_agreement){"the field's parameters", lf_field_shape_hash(*field)}, NULL);
    if (status) {
        lf_field_destroy(*field);
        *field = NULL;
    }
    return status;
}

static lf_status fill_block(lf_context *context, const lf_block *block, lf_contents contents)
{
    const int byte = contents == LF_POISONED ? 0xff : 0;
    if (contents == LF_UNINITIALISED)
        return LF_OK;
    if (block->kind == LF_HOST_MEMORY)
        return lf_host_backend.fill(&context->device, block->memory, byte, block->bytes, NULL);
    return LF_DEVICE(context, fill, block->memory, byte, block->bytes, context->stream);
}

static lf_status place_in_block(lf_field *f)
{
    for (int i = 0; i < f->layout.arrays; i++)
        f->arrays[i] = f->block->memory + (size_t)i * array_bytes(f);
    return fill_block(f->owned.context, f->block, f->params.contents);
}

static lf_memory_kind memory_of(const lf_field *f)
{
    return lf_field_is_remote(f) ? LF_HOST_MEMORY : LF_DEVICE_MEMORY;
}

lf_status lf_field_create(lf_lattice *lattice, const lf_field_params *params, lf_field **field)
{
    LF_NEED_HANDLE(lattice);
    lf_context *context = lattice->context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, field));
    *field = NULL;
    lf_field f;
    LF_STEP(lf_field_outline(lattice, params, &f));
    LF_STEP(lf_block_acquire(context, array_bytes(&f) * (size_t)f.layout.arrays, memory_of(&f), &f.block));
    lf_status status = place_in_block(&f);
    /* The first use may be on another stream. */
    if (!status && f.params.contents != LF_UNINITIALISED)
        status = LF_DEVICE(context, wait, context->stream);
    if (!status)
        status = adopt(&f, field);
    lf_block_release(context, f.block);
    return lf_leave(&frame, lf_field_keep(context, status, field));
}

lf_status lf_borrow_field(lf_lattice *lattice, const lf_field_params *params, lf_field **field)
{
    lf_context *context = lattice->context;
    LF_TRY(LF_BORROW(context, *field, 1));
    lf_field *f = *field;
    LF_TRY(lf_field_outline(lattice, params, f));
    LF_TRY(lf_borrow_block(context, array_bytes(f) * (size_t)f->layout.arrays, memory_of(f), &f->block));
    return place_in_block(f);
}

lf_field_params lf_field_params_like(const lf_field *model, lf_precision precision, lf_parity parity)
{
    const lf_field_params *m = &model->params;
    return (lf_field_params){.size = sizeof *m,
                             .kind = m->kind,
                             .nc = m->nc,
                             .ns = m->ns,
                             .basis = m->basis,
                             .parity = parity,
                             .precision = precision,
                             .span = m->span};
}

lf_status lf_field_create_like(const lf_field *model, lf_precision precision, lf_parity parity,
                               lf_field **field)
{
    const lf_field_params params = lf_field_params_like(model, precision, parity);
    return lf_field_create(model->lattice, &params, field);
}

lf_status lf_borrow_kind(const lf_field *model, lf_field_kind kind, lf_field **field)
{
    const lf_field_params params = {
        .size = sizeof params, .kind = kind, .nc = model->params.nc, .contents = LF_UNINITIALISED};
    return lf_borrow_field(model->lattice, &params, field);
}

lf_status lf_borrow_like(const lf_field *model, lf_precision precision, lf_parity parity, lf_field **field)
{
    const lf_field_params params = lf_field_params_like(model, precision, parity);
    return lf_borrow_field(model->lattice, &params, field);
}

lf_status lf_field_bytes(lf_lattice *lattice, const lf_field_params *params, size_t *bytes)
{
    LF_NEED_HANDLE(lattice);
    LF_NEED(lattice->context, bytes);
    lf_field outline;
    LF_TRY(lf_field_outline(lattice, params, &outline));
    *bytes = array_bytes(&outline);
    return LF_OK;
}

static lf_status check_array(const lf_field *f, const void *array)
{
    lf_context *context = f->owned.context;
    const bool on_gpu = context->info.backend == LF_BACKEND_CUDA && f->params.location == LF_ON_DEVICE;
    const size_t alignment = on_gpu ? 16 : (size_t)lf_real_bytes(f->params.precision);
    if (!array || (uintptr_t)array % alignment)
        return LF_REFUSE(context, "an array to wrap is %s; it must be aligned to %zu bytes",
                         array ? "misaligned" : "NULL", alignment);
    if (!LF_DEVICE(context, can_hold, array, f->params.location == LF_ON_HOST))
        return LF_REFUSE(context, "an array to wrap is not in %s memory; set the location to where it is",
                         on_gpu ? "the GPU's" : "host");
    return LF_OK;
}

lf_status lf_field_wrap(lf_lattice *lattice, const lf_field_params *params, void *const *arrays, size_t bytes,
                        lf_field **field)
{
    LF_NEED_HANDLE(lattice);
    lf_frame frame = lf_enter(lf_lattice_context(lattice), __func__);
    LF_STEP(LF_NOT_NULL(lattice->context, arrays));
    LF_STEP(LF_NOT_NULL(lattice->context, field));
    *field = NULL;
    lf_field f;
    LF_STEP(lf_field_outline(lattice, params, &f));
    if (bytes < array_bytes(&f))
        return lf_leave(&frame,
                        LF_REFUSE(lattice->context, "an array to wrap has %zu bytes, but the field needs %zu",
                                  bytes, array_bytes(&f)));
    for (int i = 0; i < f.layout.arrays; i++) {
        LF_STEP(check_array(&f, arrays[i]));
        f.arrays[i] = arrays[i];
    }
    LF_STEP(lf_block_foreign(lattice->context, &f.block));
    const lf_status status = adopt(&f, field);
    lf_block_release(lattice->context, f.block);
    return lf_leave(&frame, lf_field_keep(lattice->context, status, field));
}

lf_status lf_field_parity_view(lf_field *field, lf_parity parity, lf_field **view)
{
    LF_TRY(lf_field_expect(field, LF_SPINOR, __func__));
    LF_NEED(field->owned.context, view);
    if ((parity != LF_EVEN && parity != LF_ODD) || !(parity & field->params.parity))
        return LF_REFUSE(field->owned.context,
                         "a view is of the even or the odd sites, and the field must have them");
    lf_field half = *field;
    half.params.parity = parity;
    return adopt(&half, view);
}

lf_status lf_field_members_view(lf_field *set, int first, int count, lf_field **view)
{
    LF_TRY(lf_field_expect(set, LF_SPINOR, __func__));
    LF_NEED(set->owned.context, view);
    if (first < 0 || first >= set->params.count)
        return LF_REFUSE(set->owned.context, "there is no member %d in a set of %d", first,
                         set->params.count);
    if (count < 1 || count > set->params.count - first)
        return LF_REFUSE(set->owned.context, "count is %d; allowed from member %d on: 1 to %d", count, first,
                         set->params.count - first);
    lf_field some = lf_field_member(set, first);
    some.params.count = count;
    if (first % set->params.span == 0 && count % set->params.span == 0)
        some.params.span = set->params.span;
    return adopt(&some, view);
}

lf_status lf_field_member_view(lf_field *set, int member, lf_field **view)
{
    LF_TRY(lf_field_expect(set, LF_SPINOR, __func__));
    return lf_field_members_view(set, member, 1, view);
}

void lf_field_destroy(lf_field *field)
{
    lf_owned_destroy(field);
}

const lf_field_params *lf_field_describe(const lf_field *field)
{
    return field ? &field->params : NULL;
}

lf_lattice *lf_field_lattice(const lf_field *field)
{
    return field ? field->lattice : NULL;
}

const char *lf_field_print(const lf_field *field, char *text, size_t size)
{
    if (!text || !field)
        return "no field";
    const lf_field_params *p = &field->params;
    const int *d = field->lattice->shape.dims;
    snprintf(text, size, "%s; %d x %s sites of %dx%dx%dx%d; %zu bytes of %s %s memory",
             lf_storage_describe(p).text, p->count,
             p->parity == LF_BOTH ? "all" : lf_vocabulary_name(&lf_parities, p->parity), d[0], d[1], d[2],
             d[3],
             lf_field_region(field, 0, p->parity).bytes * (size_t)p->count * (size_t)field->layout.arrays,
             !field->block->is_foreign ? "its own" : "the caller's",
             p->location == LF_ON_HOST ? "host" : "device");
    return text;
}

void *lf_field_data(const lf_field *field, int array)
{
    if (!field || array < 0 || array >= field->layout.arrays)
        return NULL;
    field->block->is_exposed = true;
    return lf_field_region(field, array, field->params.parity).start;
}

float *lf_field_norms(const lf_field *field, lf_parity parity)
{
    if (!field || field->params.kind != LF_SPINOR || (parity != LF_EVEN && parity != LF_ODD) ||
        !(parity & field->params.parity))
        return NULL;
    field->block->is_exposed = true;
    return (float *)lf_field_view(field).array[1 + (parity == LF_ODD)];
}

size_t lf_field_reals(const lf_field *field)
{
    if (!field)
        return 0;
    const lf_field_params *p = &field->params;
    return (size_t)field->lattice->part.sites / 2 *
           (size_t)(lf_parity_count(p->parity) * lf_record_reals(p)) *
           (size_t)(p->kind == LF_SPINOR ? p->count : lf_site_matrices(p->kind));
}

lf_status lf_field_expect(const lf_field *field, lf_field_kind kind, const char *caller)
{
    LF_NEED_HANDLE(field);
    if (field->params.kind == kind)
        return LF_OK;
    return LF_REFUSE(field->owned.context, "%s needs %s, but the field holds %s", caller, lf_kind_name(kind),
                     lf_storage_describe(&field->params).text);
}
