/* Measuring, projecting and fixing the links in MILC's sites. Each call loads them afresh. */
#include "milc/sites.h"

#include <inttypes.h>
#include <string.h>

static void measure_plaquettes(const lf_field *links, double plaquettes[3])
{
    MILC_NEED(plaquettes);
    milc_check(lf_links_plaquette(links, &plaquettes[0], &plaquettes[1], &plaquettes[2]));
}

/* trace = weight times the mean over sites of the path's trace */
static void measure_path(const lf_field *links, const char *path, double weight, double trace[2])
{
    MILC_NEED(trace);
    lf_complex mean;
    milc_check(lf_links_path_trace(links, path, &mean));
    trace[0] = MILC_COLOURS * weight * mean.re;
    trace[1] = MILC_COLOURS * weight * mean.im;
}

static void measure_polyakov_loop(const lf_field *links, double loop[2], int axis)
{
    if (axis < 0 || axis > 3)
        milc_fail("the axis is %d; allowed: 0 to 3", axis);
    const size_t length = (size_t)lf_lattice_dims(milc.lattice)[axis];
    measure_path(links, memset(milc_scratch(length + 1, 1), "xyzt"[axis], length), 1, loop);
}

static const char *spell(const int *steps, int length, int longest)
{
    if (!steps || length < 1 || length > longest)
        milc_fail("a path has %d steps; allowed: 1 to %d", steps ? length : 0, longest);
    char *path = milc_scratch((size_t)length + 1, 1);
    for (int i = 0; i < length; i++) {
        if (steps[i] < 0 || steps[i] > 7)
            milc_fail("a path has the step %d; allowed: 0 to 7", steps[i]);
        path[i] = "xyztTZYX"[steps[i]];
    }
    return path;
}

static void measure_loops(const lf_field *links, double *traces, int **paths, const int *lengths,
                          const double *weights, int count, int longest, double factor)
{
    if (count > 0 && (!traces || !paths || !lengths || !weights))
        milc_fail("there are %d paths; give their steps, lengths and weights, and room for their traces",
                  count);
    const double volume = (double)lf_lattice_volume(milc.lattice);
    for (int i = 0; i < count; i++)
        measure_path(links, spell(paths[i], lengths[i], longest), factor * weights[i] * volume,
                     &traces[2 * i]);
}

void qudaPlaquettePhased(int precision, double plaquettes[3], QudaMILCSiteArg_t *sites, int phased)
{
    milc_enter(__func__, precision);
    measure_plaquettes(milc_load_site_links(sites, phased), plaquettes);
    milc_leave();
}

void qudaPolyakovLoopPhased(int precision, double loop[2], int axis, QudaMILCSiteArg_t *sites, int phased)
{
    milc_enter(__func__, precision);
    measure_polyakov_loop(milc_load_site_links(sites, phased), loop, axis);
    milc_leave();
}

void qudaGaugeLoopTracePhased(int precision, double *traces, int **paths, int *lengths, double *weights,
                              int count, int longest, double factor, QudaMILCSiteArg_t *sites, int phased)
{
    milc_enter(__func__, precision);
    measure_loops(milc_load_site_links(sites, phased), traces, paths, lengths, weights, count, longest,
                  factor);
    milc_leave();
}

void qudaGaugeMeasurementsPhased(int precision, double plaquettes[3], double loop[2], int axis,
                                 double *traces, int **paths, int *lengths, double *weights, int count,
                                 int longest, double factor, QudaMILCSiteArg_t *sites, int phased)
{
    milc_enter(__func__, precision);
    const lf_field *links = milc_load_site_links(sites, phased);
    measure_plaquettes(links, plaquettes);
    measure_polyakov_loop(links, loop, axis);
    measure_loops(links, traces, paths, lengths, weights, count, longest, factor);
    milc_leave();
}

void qudaUnitarizeSU3Phased(int precision, double tolerance, QudaMILCSiteArg_t *sites, int phased)
{
    milc_enter(__func__, precision);
    lf_field *links = milc_load_site_links(sites, phased);
    double change;
    milc_check(lf_links_reunitarise(links, &change));
    if (change > tolerance)
        milc_warn("the links were %.1e from SU(3); the tolerance is %.1e", change, tolerance);
    milc_save_site_links(sites, phased, links);
    milc_leave();
}

static void report_sweep(int64_t sweeps, double functional, double theta, void *interval)
{
    if (sweeps % *(int *)interval == 0)
        milc_say(QUDA_VERBOSE, "sweep %" PRId64 ": functional = %.10f, theta = %.3e", sweeps, functional,
                 theta);
}

void qudaGaugeFixingOVR(int precision, unsigned axes, int most_sweeps, int report_interval, double boost,
                        double tolerance, unsigned reunitarise_interval, unsigned by_theta,
                        QudaMILCSiteArg_t *sites)
{
    (void)reunitarise_interval;
    milc_enter(__func__, precision);
    if (axes != 3 && axes != 4)
        milc_fail("the gauge has %u axes; allowed: 3 for Coulomb, 4 for Landau", axes);
    const lf_gaugefix_params params = {.size = sizeof params,
                                       .condition = axes == 3 ? LF_COULOMB : LF_LANDAU,
                                       .method = LF_OVERRELAX,
                                       .theta = by_theta ? tolerance : 0,
                                       .functional_change = by_theta ? 0 : tolerance,
                                       .change_of_mean = true,
                                       .max_sweeps = most_sweeps,
                                       .counts_sweeps = tolerance == 0 || most_sweeps == 0,
                                       .boost = boost,
                                       .first_parity = LF_ODD,
                                       .progress = report_interval > 0 ? report_sweep : NULL,
                                       .progress_data = &report_interval};
    lf_gaugefix_report report = {.size = sizeof report};
    lf_field *links = milc_load_site_links(sites, false);
    lf_field *g = milc_new_field((lf_field_params){.kind = LF_MATRICES});
    const lf_status status = lf_links_fix_gauge(links, &params, g, &report);
    milc_check_allowing_shortfall(status);
    /* MILC goes on with the gauge that was reached, and ends on links in SU(3). */
    if (status)
        milc_check(lf_links_transform(links, g, links));
    milc_check(lf_links_reunitarise(links, NULL));
    milc_save_site_links(sites, false, links);
    milc_leave();
    milc_say(QUDA_SUMMARIZE, "time = %.4f s, sweeps = %" PRId64 ", functional = %.10f, theta = %.3e",
             milc_seconds(), report.sweeps, report.functional, report.theta);
}
