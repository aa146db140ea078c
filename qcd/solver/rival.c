#include "qcd/solver/solver.h"

#include <math.h>

int64_t lf_rival_limit(const lf_rival *rival, int64_t most)
{
    const int64_t pause = (int64_t)rival->first_pause << rival->pauses;
    return rival->cost != 0 && pause < most ? pause : most;
}

/* The iterations that all sources would still take, at the rate since the last comparison. */
static double forecast(const lf_rival *rival, int64_t iterations, double log_residual, int count)
{
    const double rate = (rival->log_residual - log_residual) / (double)(iterations - rival->iterations);
    const double more = rate > 0 ? log_residual / rate : INFINITY;
    return rival->sources * more + (rival->sources - count) * (double)iterations;
}

lf_status lf_rival_compare(lf_solver *solver, lf_problem *const *problems, int count, bool has_ended)
{
    lf_rival *rival = &solver->rival;
    int64_t iterations = 0;
    double log_residual = 0;
    bool has_stalled = false;
    if (rival->cost == 0)
        return LF_OK;
    for (int i = 0; i < count; i++) {
        const lf_solve_report *report = &problems[i]->report;
        const bool is_short = !(report->residual <= problems[i]->tolerance);
        iterations = report->iterations > iterations ? report->iterations : iterations;
        log_residual += is_short ? log(report->residual / problems[i]->tolerance) / count : 0;
        has_stalled |= has_ended && is_short && report->iterations < solver->params.max_iterations;
    }
    /* A pause costs an update, so a solve that is half done before the first one is spared it. */
    const bool is_quick = !rival->pauses && 2 * log_residual < -log(problems[0]->tolerance);
    if (has_ended) {
        rival->cost = 0;
        rival->has_won = has_stalled && log_residual > log(100);
    } else if (is_quick || iterations == lf_rival_limit(rival, INT64_MAX)) {
        rival->has_won = rival->pauses && log_residual != 0 &&
                         !(forecast(rival, iterations, log_residual, count) < rival->cost);
        rival->pauses++;
        rival->iterations = iterations;
        rival->log_residual = log_residual;
    }
    return rival->has_won ? LF_ERR_CONVERGENCE : LF_OK;
}
