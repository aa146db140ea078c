/* N x M block operations, cut into tiles. A tile is one expression, and reads each vector once. */
#include "generator/expression/expression.h"
#include "runtime/core/frame.h"
#include "runtime/field/field.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <stdlib.h>

/* Dot products are bound by the registers of their sums. Updates hold all their outputs in registers. */
enum { DOT_TILE = 9, UPDATE_TILE = 32, UPDATE_ROWS = 16, UPDATE_OUTPUT_BYTES = 384 };

typedef struct {
    lf_field *items; /* borrowed */
    int count;
} vector_list;

typedef struct {
    lf_context *context;
    vector_list x, y;
    const lf_complex *a; /* for an update */
    lf_complex *dots;    /* for dot products */
} block;

static lf_status list_vectors(lf_context *context, lf_field *const *fields, int count, vector_list *list)
{
    size_t total = 0;
    for (int i = 0; i < count; i++) {
        LF_NEED(context, fields[i]);
        total += (size_t)fields[i]->params.count;
    }
    if (total < 1 || total > 1 << 15)
        return LF_REFUSE(context, "a side of a block has %zu vectors; allowed: 1 to %d", total, 1 << 15);
    list->items = calloc(total, sizeof *list->items);
    if (!list->items)
        return LF_NO_MEMORY(&context->error);
    for (int i = 0; i < count; i++)
        for (int member = 0; member < fields[i]->params.count; member++)
            list->items[list->count++] = lf_field_member(fields[i], member);
    return LF_OK;
}

/* All is checked before the first tile, so that a refusal leaves every y as it was. */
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
        for (int j = 0; b->a && is_y && j < i; j++)
            if (lf_fields_overlap(v, sites, j < b->x.count ? b->x.items + j : b->y.items + (j - b->x.count),
                                  sites))
                return LF_REFUSE(b->context, "y[%d] shares memory with another vector of the block", index);
    }
    return LF_OK;
}

static lf_status run_tile(const block *b, int first_row, int rows, int first_column, int columns)
{
    lf_arg args[LF_MAX_PARAMETERS + 1] = {{0}};
    char names[LF_MAX_PARAMETERS][24];
    lf_text expression = {0};
    int n = 0;
    for (; n < rows + columns; n++) {
        snprintf(names[n], sizeof *names, "%c%d", n < rows ? 'x' : 'y', n < rows ? n : n - rows);
        args[n] = lf_arg_field(names[n], n < rows ? b->x.items + first_row + n
                                                  : b->y.items + first_column + (n - rows));
    }
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++, n++) {
            const size_t at = (size_t)(first_row + i) * (size_t)b->y.count + (size_t)(first_column + j);
            snprintf(names[n], sizeof *names, "c%d", i * columns + j);
            args[n] =
                b->a ? lf_arg_complex(names[n], b->a[at]) : lf_arg_complex_result(names[n], b->dots + at);
            if (b->a)
                lf_text_print(&expression, "y%d += %s*x%d; ", j, names[n], i);
            else
                lf_text_print(&expression, "%s = cdot(x%d, y%d); ", names[n], i, j);
        }
    lf_status status = lf_text_check(&expression, &b->context->error);
    if (!status)
        status = lf_blas_run(expression.data, LF_PARITY_DEFAULT, args);
    lf_text_free(&expression);
    return status;
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* The shape depends only on N, M and the formats, and so do the roundings of a y in fixed point. */
static lf_status run_tiles(const block *b)
{
    const lf_field_params *y = &b->y.items->params;
    int rows, columns;
    if (b->a) {
        const int held = least(2 * y->ns * y->nc, 32) * (y->precision == LF_DOUBLE ? 8 : 4);
        columns = least(b->y.count, least(LF_MAX_OUTPUTS, UPDATE_OUTPUT_BYTES / held));
        rows = least(UPDATE_ROWS, UPDATE_TILE / columns);
    } else {
        columns = least(b->y.count, DOT_TILE / least(b->x.count, 3));
        rows = DOT_TILE / columns;
    }
    for (int j = 0; j < b->y.count; j += columns)
        for (int i = 0; i < b->x.count; i += rows)
            LF_TRY(run_tile(b, i, least(rows, b->x.count - i), j, least(columns, b->y.count - j)));
    return LF_OK;
}

static lf_context *context_of(lf_field *const *x, int x_count, lf_field *const *y, int y_count)
{
    return lf_field_context(x && x_count > 0 && x[0] ? x[0] : y && y_count > 0 ? y[0] : NULL);
}

static lf_status run_block(block b, lf_field *const *x, int x_count, lf_field *const *y, int y_count)
{
    b.context = context_of(x, x_count, y, y_count);
    LF_NEED_HANDLE(b.context);

    LF_NEED(b.context, x);
    LF_NEED(b.context, y);
    if (!b.a && !b.dots)
        return LF_REFUSE(b.context, "the block's matrix is NULL");
    lf_status status = list_vectors(b.context, x, x_count, &b.x);
    if (!status)
        status = list_vectors(b.context, y, y_count, &b.y);
    if (!status)
        status = check_vectors(&b);
    if (!status)
        status = run_tiles(&b);
    free(b.x.items);
    free(b.y.items);
    return status;
}

lf_status lf_blas_block_caxpy(const lf_complex *a, lf_field *const *x, int x_count, lf_field *const *y,
                              int y_count)
{
    lf_frame frame = lf_enter(context_of(x, x_count, y, y_count), __func__);
    return lf_leave(&frame, run_block((block){.a = a}, x, x_count, y, y_count));
}

lf_status lf_blas_block_dot(lf_complex *dots, lf_field *const *x, int x_count, lf_field *const *y,
                            int y_count)
{
    lf_frame frame = lf_enter(context_of(x, x_count, y, y_count), __func__);
    return lf_leave(&frame, run_block((block){.dots = dots}, x, x_count, y, y_count));
}
