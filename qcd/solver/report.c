#include "qcd/solver/report.h"

#include "runtime/core/params.h"

#include <math.h>
#include <string.h>

static double worse(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

static void add(lf_solve_report *total, const lf_solve_report *other)
{
    total->iterations += other->iterations;
    total->converged &= other->converged;
    total->residual = worse(total->residual, other->residual);
    total->heavy_quark_residual = worse(total->heavy_quark_residual, other->heavy_quark_residual);
    total->slice_error = worse(total->slice_error, other->slice_error);
    if (other->reliable_updates > total->reliable_updates)
        total->reliable_updates = other->reliable_updates;
    if (other->method > total->method)
        total->method = other->method;
    if (other->inner < total->inner) {
        total->inner = other->inner;
        total->inner_reconstruct = other->inner_reconstruct;
    }
}

static bool has_size(const lf_solve_report *report)
{
    return report && report->size >= sizeof report->size && report->size <= sizeof *report;
}

lf_status lf_solve_report_total(lf_solve_report *total, const lf_solve_report *reports, int count)
{
    if (!has_size(total) || !has_size(reports) || count < 1)
        return LF_ERR_ARGUMENT;
    lf_solve_report sum = {0}, other = {0};
    memcpy(&sum, reports, reports->size);
    for (int i = 1; i < count; i++)
        add(&sum, memcpy(&other, (const char *)reports + (size_t)i * reports->size, reports->size));
    lf_params_export(total, &sum);
    return LF_OK;
}

void lf_solve_report_export(lf_solve_report *theirs, int index, const lf_solve_report *ours)
{
    if (!theirs)
        return;
    char *entry = (char *)theirs + (size_t)index * theirs->size;
    memmove(entry, &theirs->size, sizeof theirs->size);
    lf_params_export(entry, ours);
}
