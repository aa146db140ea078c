#include "qcd/solver/krylov.h"

#include "launchers.h"
#include "runtime/field/layout.h"

#include <string.h>

const lf_method *lf_method_of(lf_krylov_method method)
{
    static const lf_method *const methods[] = {
        [LF_BICGSTAB] = &lf_bicgstab, [LF_CG] = &lf_cg, [LF_GCR] = &lf_gcr, [LF_MR] = &lf_mr};
    return methods[method];
}

static bool has_format(const lf_field *field, const lf_field_params *params)
{
    const lf_field_params *has = lf_field_describe(field);
    return has && has->precision == params->precision && has->order == params->order &&
           has->parity == params->parity && has->basis == params->basis;
}

/* Leaves a zeroed field of that format in *field, or with NULL none. */
static lf_status provide(lf_lattice *lattice, const lf_field_params *params, lf_field **field)
{
    if (params && has_format(*field, params))
        return lf_field_zero(*field);
    lf_field_destroy(*field);
    *field = NULL;
    return params ? lf_field_create(lattice, params, field) : LF_OK;
}

/* Rounding z would show in the true residual. The other vectors can be as sloppy as the links, since z and r
 * step along the same rounded ones. */
static lf_status provide_vectors(lf_krylov *k, lf_krylov_system *s)
{
    lf_lattice *lattice = k->A->lattice;
    lf_field_params precise = k->sloppy;
    precise.precision = k->precision == LF_DOUBLE ? LF_DOUBLE : LF_SINGLE;
    lf_field **sloppy[] = {&s->r, &s->p, &s->w, &s->t, &s->shadow};
    LF_TRY(provide(lattice, &precise, &s->z));
    for (int i = 0; i < LF_COUNT(sloppy); i++)
        LF_TRY(provide(lattice, i < 2 + k->method->extra_vectors(k) ? &k->sloppy : NULL, sloppy[i]));
    for (int i = 0; i < 2 * LF_MAX_RESTART; i++)
        if (!k->method->keeps_basis || !has_format(s->basis[i / 2][i % 2], &k->sloppy))
            LF_TRY(provide(lattice, NULL, &s->basis[i / 2][i % 2]));
    for (int i = 0; i < LF_CG_SHIFTS; i++) {
        LF_TRY(provide(lattice, i < k->shifts ? &precise : NULL, &s->shifted[i].y));
        LF_TRY(provide(lattice, i < k->shifts ? &precise : NULL, &s->shifted[i].q));
    }
    return LF_OK;
}

static lf_status provide_block(lf_context *context, size_t bytes, lf_memory_kind kind, lf_block **block)
{
    if (!bytes || (*block && (*block)->bytes >= bytes))
        return LF_OK;
    lf_block_release(context, *block);
    return lf_block_acquire(context, bytes, kind, block);
}

/* Fixed point lacks the range for a heavy-quark residual. */
static void choose_formats(lf_krylov *k, lf_krylov_task task)
{
    const bool needs_range = task.inner == LF_HALF && task.params->heavy_quark_tolerance != 0;
    k->sloppy = lf_field_params_like(task.model, needs_range ? LF_SINGLE : task.inner, k->A->parity);
    if (k->A->takes_any_order && (!k->preconditioner || k->preconditioner->takes_any_order))
        k->sloppy.order = lf_fastest_order(k->A->lattice, task.inner, k->A->nc);
    k->plan = (lf_cg_plan){.scratch = k->sloppy};
    k->plan.scratch.parity ^= LF_BOTH;
    k->is_fused = k->method == &lf_cg && k->A->fused_cg && (k->A->is_positive || !task.is_shifted);
    if (k->is_fused)
        k->A->fused_cg->plan(k->A, task.params, task.inner, task.count, task.shift, &k->plan);
}

lf_status lf_krylov_start(lf_krylov *k, lf_krylov_task task)
{
    lf_krylov_forget_graph(k);
    k->method = lf_method_of(task.method);
    k->precision = task.inner;
    k->count = k->width = task.count;
    k->shifts = task.shifts;
    choose_formats(k, task);
    LF_TRY(provide_block(k->context, k->method->state_bytes, LF_DEVICE_MEMORY, &k->state));
    LF_TRY(provide_block(k->context, k->method->pinned_bytes, LF_PINNED_MEMORY, &k->pinned));
    for (int i = 0; i < task.count; i++) {
        lf_krylov_system *s = k->active[i] = &k->systems[i];
        s->scalars = (lf_cg_scalars){0};
        s->breakdowns = 0;
        LF_TRY(provide_vectors(k, s));
        const bool has_scratch = k->A->needs_scratch && (i == 0 || i < k->A->width);
        LF_TRY(provide(k->A->lattice, has_scratch ? &k->plan.scratch : NULL, &k->scratch[i]));
    }
    return LF_OK;
}

void lf_krylov_forget_graph(lf_krylov *k)
{
    if (k->graph)
        LF_DEVICE(k->context, graph_destroy, k->graph);
    k->graph = NULL;
}

void lf_krylov_free(lf_krylov *k)
{
    for (lf_krylov_system *s = k->systems; s < k->systems + LF_MAX_WIDTH; s++) {
        lf_field **vectors[] = {&s->z, &s->r, &s->p, &s->w, &s->t, &s->shadow, &k->scratch[s - k->systems]};
        for (int i = 0; i < LF_COUNT(vectors); i++)
            lf_field_destroy(*vectors[i]);
        for (int i = 0; i < 2 * LF_MAX_RESTART; i++)
            lf_field_destroy(s->basis[i / 2][i % 2]);
        for (int i = 0; i < LF_CG_SHIFTS; i++) {
            lf_field_destroy(s->shifted[i].y);
            lf_field_destroy(s->shifted[i].q);
        }
    }
    lf_block_release(k->context, k->state);
    lf_block_release(k->context, k->pinned);
    lf_krylov_forget_graph(k);
    for (int i = 0; i < 2 && k->events[i]; i++)
        LF_DEVICE(k->context, event_destroy, k->events[i]);
}

lf_status lf_krylov_multiply(const lf_krylov *k, lf_field *const *out, const lf_field *const *in, bool dagger,
                             const int *skip)
{
    LF_TRY(lf_linop_multiply(
        k->A, (lf_product){k->precision, k->width, out, in, k->A->parity, k->scratch, dagger, skip}));
    for (int i = 0; i < k->count; i++)
        if (k->active[i]->shift != 0)
            LF_TRY(lf_launch_axpy(&(lf_axpy_args){.y = out[i], .x = in[i], .a = k->active[i]->shift},
                                  (lf_launch_site){.skip = skip}));
    return LF_OK;
}
