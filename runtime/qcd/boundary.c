#include "runtime/qcd/boundary.h"

#include "runtime/core/kernel.h"

#include <latforge/blas.h>
#include <latforge/boundary.h>
#include <stdlib.h>

lf_status lf_links_have_open_time(const lf_field *links, bool *is_open)
{
    LF_COLLECTIVE(lf_field_context(links), lf_links_have_open_time(links, is_open));
    LF_TRY(lf_field_expect(links, LF_LINKS, __func__));
    LF_NEED(links->owned.context, is_open);
    lf_link_survey survey;
    LF_TRY(lf_links_survey(links, 1, &survey));
    *is_open = survey.largest_across_time == 0 && survey.largest != 0;
    return LF_OK;
}

lf_status lf_spinor_zero_slices(lf_field *field, int first, int last)
{
    LF_COLLECTIVE(lf_field_context(field), lf_spinor_zero_slices(field, first, last));
    LF_TRY(lf_field_expect(field, LF_SPINOR, __func__));
    const int nt = field->lattice->shape.dims[3];
    if (first < 0 || first > last || last >= nt)
        return LF_REFUSE(field->owned.context, "the time slices are %d to %d; allowed: from 0 up to %d",
                         first, last, nt - 1);
    const lf_arg args[] = {lf_arg_field("x", field), lf_arg_integer("first", first),
                           lf_arg_integer("last", last), lf_arg_end()};
    return lf_kernel_run_sets("zero_slices", NULL, args);
}

lf_status lf_boundary_cut_links(lf_field *links)
{
    return lf_kernel_run("open_boundary", NULL, LF_BOTH, (lf_arg[]){lf_arg_field("u", links), lf_arg_end()});
}

lf_status lf_boundary_cut_clover(lf_field *clover, double shift)
{
    return lf_kernel_run("open_boundary", "clover", LF_BOTH,
                         (lf_arg[]){lf_arg_field("u", clover), lf_arg_real("shift", shift), lf_arg_end()});
}

lf_status lf_boundary_cut_spinor(lf_field *spinor)
{
    const int last = spinor->lattice->shape.dims[3] - 1;
    LF_TRY(lf_spinor_zero_slices(spinor, 0, 0));
    return lf_spinor_zero_slices(spinor, last, last);
}

static lf_status check_source(const lf_field *source, double *largest)
{
    const int last = source->lattice->shape.dims[3] - 1;
    LF_TRY(
        lf_blas_run_slices("s = max(x)", LF_BOTH,
                           (lf_arg[]){lf_arg_field("x", source), lf_arg_result("s", largest), lf_arg_end()}));
    if (largest[0] == 0 && largest[last] == 0)
        return LF_OK;
    return LF_REFUSE(
        source->owned.context,
        "the source is not zero on time slice %d, where quark fields vanish at an open boundary; "
        "put it on the slices 1 to %d",
        largest[0] != 0 ? 0 : last, last - 1);
}

lf_status lf_boundary_check_sources(const lf_field *sources)
{
    double *largest = calloc((size_t)sources->lattice->shape.dims[3], sizeof *largest);
    lf_status status = largest ? LF_OK : LF_NO_MEMORY(&sources->owned.context->error);
    for (int i = 0; !status && i < sources->params.count; i++) {
        const lf_field source = lf_field_member(sources, i);
        status = check_source(&source, largest);
    }
    free(largest);
    return status;
}
