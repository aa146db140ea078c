#include "qcd/eigen/block.h"

#include "launchers.h"
#include "runtime/core/stop.h"

#include <math.h>

/* A narrower block would take too many levels for degenerate ones. */
enum { LEAST_WIDTH = 4 };

static int group_of(const lf_linop *A)
{
    return A->width ? A->width : 1;
}

lf_search lf_search_of(const lf_linop *A, const lf_eigen_params *params)
{
    const int nt = A->lattice->shape.dims[3], group = group_of(A);
    const int64_t slice =
        A->lattice->volume / nt / 2 * lf_parity_count(A->parity) * A->ns * A->nc * lf_linop_span(A);
    return (lf_search){.context = A->lattice->context,
                       .A = A,
                       .params = *params,
                       .sign = params->highest ? -1 : 1,
                       .slices = A->keeps_slices_apart ? nt : 1,
                       .dimension = A->keeps_slices_apart ? slice : slice * (nt - 2 * A->has_open_time),
                       .width = (LEAST_WIDTH + group - 1) / group * group,
                       .seed = 0xe16e0000};
}

lf_status lf_search_report(const lf_search *search)
{
    if (!search->params.progress)
        return LF_OK;
    search->params.progress(search->products, search->found, search->params.progress_data);
    return lf_context_check_stop_now(search->context);
}

lf_status lf_borrow_vector_block(const lf_search *search, lf_precision precision, lf_vector_block *block)
{
    const lf_field_params params = lf_linop_field_params(search->A, precision, search->width);
    LF_TRY(lf_borrow_field(search->A->lattice, &params, &block->set));
    return lf_vectors_list(search->context, &block->set, 1, &block->members);
}

lf_status lf_block_noise(lf_search *search, lf_vector_block block)
{
    return lf_linop_noise(search->A, block.set, search->seed++);
}

lf_status lf_borrow_block_operator(lf_search *search, lf_precision precision, lf_block_operator *op)
{
    const lf_linop *A = search->A;
    int reconstruct;
    *op = (lf_block_operator){.search = search};
    LF_TRY(A->prepare ? A->prepare(A, precision, &reconstruct) : LF_OK);
    LF_TRY(lf_borrow_vector_block(search, precision, &op->in));
    LF_TRY(lf_borrow_vector_block(search, precision, &op->out));
    for (int i = 0; i < group_of(A); i++) {
        if (A->needs_scratch)
            LF_TRY(lf_borrow_like(op->in.set, precision, A->parity ^ LF_BOTH, &op->scratch[i]));
        if (!A->accumulate)
            LF_TRY(lf_borrow_like(op->in.set, precision, A->parity, &op->product[i]));
    }
    return LF_OK;
}

/* Of A on the group of vectors from `first` on. `out` and `in` are filled in. */
static lf_product product_of(const lf_block_operator *op, lf_vector_block to, lf_vector_block from, int first,
                             lf_field **out, const lf_field **in)
{
    const lf_linop *A = op->search->A;
    for (int i = 0; i < group_of(A); i++) {
        out[i] = &to.members.items[first + i];
        in[i] = &from.members.items[first + i];
    }
    op->search->products += group_of(A);
    return (lf_product){
        from.set->params.precision, group_of(A), out, in, A->parity, op->scratch, false, NULL};
}

lf_status lf_block_multiply(const lf_block_operator *op)
{
    const lf_linop *A = op->search->A;
    lf_field *out[LF_MAX_WIDTH];
    const lf_field *in[LF_MAX_WIDTH];
    for (int first = 0; first < op->search->width; first += group_of(A))
        LF_TRY(A->apply(A, product_of(op, op->out, op->in, first, out, in)));
    LF_TRY(lf_context_check_stop(op->search->context));
    return op->search->sign > 0
               ? LF_OK
               : lf_launch_scale(&(lf_scale_args){.x = op->out.set, .a = -1}, lf_on(A->parity));
}

/* to += c A from + d from */
static lf_status accumulate(const lf_block_operator *op, lf_vector_block to, lf_vector_block from, double c,
                            double d)
{
    const lf_linop *A = op->search->A;
    lf_field *out[LF_MAX_WIDTH];
    const lf_field *in[LF_MAX_WIDTH];
    for (int first = 0; first < op->search->width; first += group_of(A)) {
        lf_product product = product_of(op, to, from, first, out, in);
        if (A->accumulate) {
            LF_TRY(A->accumulate(A, product, c, d));
            continue;
        }
        product.out = op->product;
        LF_TRY(A->apply(A, product));
        for (int i = 0; i < product.width; i++)
            LF_TRY(lf_launch_chebyshev_step(
                &(lf_chebyshev_step_args){.y = out[i], .ax = op->product[i], .x = in[i], .c = c, .d = d},
                lf_on(A->parity)));
    }
    return lf_context_check_stop(op->search->context);
}

/* The polynomial's argument, which is 1 at the cut and -1 at the top. */
static double argument(lf_filter filter, double eigenvalue)
{
    return 1 + 2 * (filter.cut - eigenvalue) / (filter.top - filter.cut);
}

/* When nearly the whole spectrum is wanted, the interval that is damped lies beyond it. */
lf_filter lf_filter_for(double lowest, double cut, double top, double growth)
{
    lf_filter filter = {cut, fmax(top, cut + (cut - lowest) / 2), 1};
    filter.degree = (int)fmin(growth / acosh(argument(filter, lowest)), 1e6) | 1;
    return filter;
}

double lf_filter_value(lf_filter filter, double eigenvalue)
{
    return cosh(filter.degree * acosh(fmax(1, argument(filter, eigenvalue))));
}

double lf_filter_eigenvalue(lf_filter filter, double value)
{
    return filter.cut - (cosh(acosh(value) / filter.degree) - 1) * (filter.top - filter.cut) / 2;
}

/* T_{k+1} = 2 X T_k - T_{k-1}, where X is the argument. The blocks hold the T_k with the signs + + - - + +,
 * or
 * + - - + + -, whichever leaves the last one positive. Each step then only adds to the block before. */
lf_status lf_block_filter(const lf_block_operator *op, lf_filter filter)
{
    const lf_vector_block blocks[] = {op->in, op->out};
    const double slope = -2 * op->search->sign / (filter.top - filter.cut), offset = argument(filter, 0);
    double sign = filter.degree % 4 == 1 ? 1 : -1;
    LF_TRY(lf_field_zero(op->out.set));
    for (int k = 0; k < filter.degree; k++) {
        const double factor = k ? 2 * sign : sign;
        LF_TRY(accumulate(op, blocks[1 - k % 2], blocks[k % 2], factor * slope, factor * offset));
        sign = -sign;
    }
    return LF_OK;
}
