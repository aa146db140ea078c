#include "runtime/qcd/heavy_quark.h"

#include <latforge/blas.h>
#include <math.h>
#include <stdlib.h>

/* With r = u b - y. The sum counts a site where x is zero as 1, so the slices of an open boundary are left
 * out. */
static lf_status measure(const lf_problem *p, lf_parity parity, double u, const lf_field *y, double *slices,
                         double *residual)
{
    const lf_lattice *lattice = p->x.lattice;
    const int count = lattice->shape.dims[3];
    const double sites = (double)lattice->volume / count * lf_parity_count(parity) / 2;
    const lf_arg args[] = {lf_arg_field("x", &p->x), lf_arg_field("b", &p->b),   lf_arg_field("y", y),
                           lf_arg_real("u", u),      lf_arg_result("h", slices), lf_arg_end()};
    LF_TRY(lf_blas_run_slices("h = heavy_quark(x, u*b - y)", parity, args));
    double sum = 0;
    for (int t = 0; t < count; t++) {
        const double mean = t < p->empty_slices || t >= count - p->empty_slices ? 0 : slices[t] / sites;
        slices[t] = sqrt(mean);
        sum += mean;
    }
    *residual = sqrt(sum / (count - 2 * p->empty_slices));
    return LF_OK;
}

static lf_status measure_whole(const lf_problem *p, lf_parity parity, double u, const lf_field *y,
                               double *residual)
{
    double *slices = calloc((size_t)p->x.lattice->shape.dims[3], sizeof *slices);
    const lf_status status =
        slices ? measure(p, parity, u, y, slices, residual) : LF_NO_MEMORY(&p->x.owned.context->error);
    free(slices);
    return status;
}

lf_status lf_heavy_quark_of_defect(const lf_problem *p, lf_parity parity, const lf_field *defect,
                                   double *slices, double *residual)
{
    return slices ? measure(p, parity, 0, defect, slices, residual)
                  : measure_whole(p, parity, 0, defect, residual);
}

lf_status lf_heavy_quark_of_product(const lf_problem *p, lf_parity parity, const lf_field *product,
                                    double *residual)
{
    return measure_whole(p, parity, p->unit, product, residual);
}
