#include "qcd/multigrid/finest.h"

#include "launchers.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

lf_field_params lf_finest_params(const lf_multigrid *mg, lf_parity parity, int count)
{
    lf_field_params params = lf_linop_field_params(&mg->M, mg->precision, count);
    params.parity = parity;
    params.order = lf_fastest_order(mg->M.lattice, mg->precision, mg->M.nc);
    return params;
}

lf_status lf_group_borrow(const lf_multigrid *mg, const lf_field *model, lf_parity parity, int count,
                          lf_group *group)
{
    lf_field_params params = lf_finest_params(mg, parity, 1);
    params.basis = model->params.basis;
    params.contents = LF_UNINITIALISED;
    for (group->count = 0; group->count < count; group->count++)
        LF_TRY(lf_borrow_field(model->lattice, &params, &group->of[group->count]));
    return LF_OK;
}

lf_status lf_group_of_set(const lf_multigrid *mg, const lf_field *set, int first, lf_group *group)
{
    lf_field *views;
    group->count = lf_group_size(set->params.count - first, mg->M.width);
    LF_TRY(LF_BORROW(mg->owned.context, views, group->count));
    for (int i = 0; i < group->count; i++) {
        views[i] = lf_field_member(set, first + i);
        group->of[i] = &views[i];
    }
    return LF_OK;
}

lf_product lf_group_product(const lf_multigrid *mg, const lf_group *out, const lf_group *in, lf_parity parity,
                            const lf_group *odd)
{
    return (lf_product){mg->precision,      in->count, out->of,
                        lf_group_input(in), parity,    .scratch = odd ? odd->of : NULL};
}

/* Applies `second` to B^-1 Hop in. */
static lf_status hop_twice(const lf_multigrid *mg, const lf_group *out, lf_wilson_step second,
                           const lf_group *in, const lf_group *odd)
{
    second.k *= mg->op->params.kappa * mg->op->params.kappa;
    LF_TRY(lf_wilson_launch(mg->op, (lf_wilson_step){.shape = LF_B_UNDER_HOP},
                            lf_group_product(mg, odd, in, LF_ODD, NULL)));
    return lf_wilson_launch(mg->op, second, lf_group_product(mg, out, odd, LF_EVEN, NULL));
}

lf_status lf_finest_residual(const lf_multigrid *mg, const lf_group *out, const lf_group *b,
                             const lf_group *z, const lf_group *odd)
{
    LF_TRY(hop_twice(mg, out, (lf_wilson_step){LF_B_UNDER_ALL, lf_group_input(b), NULL, 1}, z, odd));
    for (int i = 0; i < z->count; i++)
        LF_TRY(lf_launch_axpy(&(lf_axpy_args){.y = out->of[i], .x = z->of[i], .a = -1}, lf_on(LF_EVEN)));
    return LF_OK;
}

lf_status lf_finest_two_hops(const lf_multigrid *mg, const lf_group *out, double a, const lf_group *x,
                             double k, const lf_group *in, const lf_group *odd)
{
    double each_a[LF_MAX_WIDTH];
    for (int i = 0; i < in->count; i++)
        each_a[i] = a;
    return hop_twice(mg, out, (lf_wilson_step){LF_B_UNDER_HOP, lf_group_input(x), each_a, k}, in, odd);
}
