/* N x M block operations. The kernels block_dot and block_caxpy cut them into tiles along their vector axis.
 */
#include "runtime/algebra/block_blas.h"

#include "launchers.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"
#include "runtime/kernel/args.h"

#include <latforge/blas.h>
#include <string.h>

/* The matrix is either on the host or on the device. */
typedef struct {
    lf_context *context;
    lf_vector_list x, y;
    bool is_update;
    double factor;
    const lf_complex *a;
    lf_complex *dots;
    const lf_scalars *on_device;
} block;

lf_status lf_vectors_list(lf_context *context, lf_field *const *fields, int count, lf_vector_list *list)
{
    size_t total = 0;
    for (int i = 0; i < count; i++) {
        LF_NEED(context, fields[i]);
        total += (size_t)lf_field_vectors(fields[i]);
    }
    if (total < 1 || total > LF_MAX_VECTORS)
        return LF_REFUSE(context, "a side of a block has %zu vectors; allowed: 1 to %d", total,
                         LF_MAX_VECTORS);
    LF_TRY(LF_BORROW(context, list->items, total));
    list->count = 0;
    for (int i = 0; i < count; i++)
        for (int vector = 0; vector < lf_field_vectors(fields[i]); vector++)
            list->items[list->count++] = lf_field_vector(fields[i], vector);
    return LF_OK;
}

/* All is checked before the first launch, so that a refusal leaves every y as it was. */
static lf_status check_vectors(const block *b)
{
    const lf_field *first = b->x.items;
    const lf_parity sites = first->params.parity;
    for (int i = 0; i < b->x.count + b->y.count; i++) {
        const bool is_y = i >= b->x.count;
        const int index = is_y ? i - b->x.count : i;
        const lf_field *v = (is_y ? b->y.items : b->x.items) + index;
        const lf_field_params *p = &v->params, *f = &first->params;
        if (v->lattice != first->lattice || p->kind != LF_SPINOR || p->nc != f->nc || p->ns != f->ns ||
            p->parity != sites || p->basis != f->basis || lf_field_is_remote(v))
            return LF_REFUSE(b->context,
                             "%c[%d] does not match x[0]: a block needs spinors on the device, of one "
                             "lattice, parity, nc, ns and basis",
                             is_y ? 'y' : 'x', index);
        if (p->span > 1)
            return LF_REFUSE(b->context, "%c[%d] spans %d members; a block takes views of single ones",
                             is_y ? 'y' : 'x', index, p->span);
        for (int j = 0; b->is_update && is_y && j < i; j++)
            if (lf_fields_overlap(v, sites, j < b->x.count ? b->x.items + j : b->y.items + (j - b->x.count),
                                  sites))
                return LF_REFUSE(b->context, "y[%d] shares memory with another vector of the block", index);
    }
    return LF_OK;
}

/* The vectors from `first` on that have its format, and so can share a launch. */
static lf_vector_list run_from(lf_vector_list all, int first)
{
    lf_vector_list run = {all.items + first, 1};
    while (first + run.count < all.count &&
           lf_storage_equal(&run.items->params, &run.items[run.count].params))
        run.count++;
    return run;
}

lf_status lf_borrow_upload(lf_context *context, const void *values, size_t bytes, const void **copy)
{
    lf_block *memory;
    LF_TRY(lf_borrow_block(context, bytes, LF_DEVICE_MEMORY, &memory));
    *copy = memory->memory;
    return LF_DEVICE(context, copy, memory->memory, values, bytes, context->stream);
}

int lf_vectors_in_one_set(lf_vector_list vectors)
{
    const lf_field *first = vectors.items;
    int count = 1;
    while (count < vectors.count && first[count].block == first->block &&
           first[count].arrays[0] == first->arrays[0] + (size_t)count * lf_field_pitch(first))
        count++;
    return count;
}

/* Separate fields need a list of their views on the device. */
lf_status lf_vectors_as_set(lf_vector_list vectors, lf_field *set)
{
    lf_context *context = vectors.items->owned.context;
    *set = vectors.items[0];
    set->params.count = vectors.count;
    if (lf_vectors_in_one_set(vectors) == vectors.count)
        return LF_OK;
    lf_view *views;
    const void *list;
    LF_TRY(LF_BORROW(context, views, vectors.count));
    for (int i = 0; i < vectors.count; i++)
        views[i] = lf_field_view(&vectors.items[i]);
    LF_TRY(lf_borrow_upload(context, views, (size_t)vectors.count * sizeof *views, &list));
    set->list = list;
    return LF_OK;
}

/* Launches the block's kernel on two sets, with `matrix` as its last argument. */
static lf_status launch(const block *b, const lf_field *x, const lf_field *y, lf_arg matrix)
{
    lf_kernel *kernel;
    lf_arg by_slot[LF_MAX_PARAMETERS];
    LF_TRY(b->is_update ? lf_typed_resolve(&lf_block_caxpy_type,
                                           &(lf_block_caxpy_args){.x = x, .y = y, .factor = b->factor}, NULL,
                                           &kernel, by_slot)
                        : lf_typed_resolve(&lf_block_dot_type, &(lf_block_dot_args){.x = x, .y = y}, NULL,
                                           &kernel, by_slot));
    by_slot[kernel->asked.variant.parameter_count - 1] = matrix;
    return lf_launch(kernel, by_slot, lf_on(x->params.parity));
}

/* The part of the block whose rows and columns are these runs. */
static lf_status run_part(const block *b, lf_vector_list rows, lf_vector_list columns)
{
    lf_field x, y;
    LF_TRY(lf_vectors_as_set(rows, &x));
    LF_TRY(lf_vectors_as_set(columns, &y));
    for (int j = 0; b->is_update && j < columns.count; j++)
        lf_field_touch(&columns.items[j]);
    if (b->on_device)
        return launch(b, &x, &y,
                      b->is_update ? lf_arg_device_complex("a", b->on_device, 0)
                                   : lf_arg_device_complex_result("dots", (lf_scalars *)b->on_device, 0));
    const size_t height = (size_t)rows.count, width = (size_t)columns.count, pitch = (size_t)b->y.count;
    const size_t corner = (size_t)(rows.items - b->x.items) * pitch + (size_t)(columns.items - b->y.items);
    lf_complex *part;
    LF_TRY(LF_BORROW(b->context, part, height * width));
    if (!b->is_update) {
        LF_TRY(launch(b, &x, &y, lf_arg_complex_result("dots", part)));
        for (size_t i = 0; i < height; i++)
            memcpy(b->dots + corner + i * pitch, part + i * width, width * sizeof *part);
        return LF_OK;
    }
    const void *a;
    for (size_t i = 0; i < height; i++)
        memcpy(part + i * width, b->a + corner + i * pitch, width * sizeof *part);
    lf_note_reals(b->context, (const double *)part, 2 * height * width);
    LF_TRY(lf_borrow_upload(b->context, part, height * width * sizeof *part, &a));
    return launch(b, &x, &y, lf_arg_on_device(lf_arg_complex("a", (lf_complex){0, 0}), a));
}

static lf_status run_parts(const block *b)
{
    if (b->on_device && (run_from(b->x, 0).count < b->x.count || run_from(b->y, 0).count < b->y.count))
        return LF_REFUSE(b->context,
                         "with its matrix on the device, a block needs all x in one format, and all y");
    for (int j = 0; j < b->y.count; j += run_from(b->y, j).count)
        for (int i = 0; i < b->x.count; i += run_from(b->x, i).count)
            LF_TRY(run_part(b, run_from(b->x, i), run_from(b->y, j)));
    return LF_OK;
}

static lf_status run_block(block b, const char *call, lf_field *const *x, int x_count, lf_field *const *y,
                           int y_count)
{
    b.context = lf_field_context(x && x_count > 0 && x[0] ? x[0] : y && y_count > 0 ? y[0] : NULL);
    LF_NEED_HANDLE(b.context);
    lf_frame frame = lf_enter(b.context, call);
    if (!x || !y || (!b.a && !b.dots && !b.on_device))
        return lf_leave(&frame, LF_REFUSE(b.context, "%s: %s is NULL", call,
                                          !x   ? "x"
                                          : !y ? "y"
                                               : "the block's matrix"));
    LF_STEP(lf_vectors_list(b.context, x, x_count, &b.x));
    LF_STEP(lf_vectors_list(b.context, y, y_count, &b.y));
    LF_STEP(check_vectors(&b));
    return lf_leave(&frame, run_parts(&b));
}

lf_status lf_blas_block_caxpy(const lf_complex *a, lf_field *const *x, int x_count, lf_field *const *y,
                              int y_count)
{
    return run_block((block){.is_update = true, .factor = 1, .a = a}, __func__, x, x_count, y, y_count);
}

lf_status lf_blas_block_dot(lf_complex *dots, lf_field *const *x, int x_count, lf_field *const *y,
                            int y_count)
{
    return run_block((block){.dots = dots}, __func__, x, x_count, y, y_count);
}

lf_status lf_blas_block_caxpy_on_device(double factor, const lf_scalars *a, lf_field *const *x, int x_count,
                                        lf_field *const *y, int y_count)
{
    return run_block((block){.is_update = true, .factor = factor, .on_device = a}, __func__, x, x_count, y,
                     y_count);
}

lf_status lf_blas_block_dot_on_device(lf_scalars *dots, lf_field *const *x, int x_count, lf_field *const *y,
                                      int y_count)
{
    return run_block((block){.on_device = dots}, __func__, x, x_count, y, y_count);
}
