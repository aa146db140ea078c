/* The links and momenta in MILC's sites: measurements, gauge fixing and molecular dynamics. */
#include "tests/milc/caller.h"

typedef struct {
    double plaquettes[3];
    cplx loops[3]; /* Polyakov's, and two others */
} measurements;

static void expect_measurements(const measurements *got, const measurements *wanted)
{
    for (int i = 0; i < 3; i++)
        expect_below(fabs(got->plaquettes[i] - wanted->plaquettes[i]) +
                         cabs(got->loops[i] - wanted->loops[i]),
                     rounding());
}

DEFINE_TEST(measurements_leave_out_the_phases)
{
    const matrix *u = rough_links(1);
    int *paths[] = {(int[]){0, 3, 3, 7, 4, 4}, (int[]){1, 5, 6, 2}}, lengths[] = {6, 4};
    double weights[] = {2, -0.5};
    measurements wanted = {.loops = {mean_trace(u, (int[NT]){3, 3, 3, 3, 3, 3, 3, 3}, NT),
                                     2 * mean_trace(u, paths[0], 6), -0.5 * mean_trace(u, paths[1], 4)}};
    for (int mu = 0; mu < 4; mu++)
        for (int nu = 0; nu < mu; nu++)
            wanted.plaquettes[1 + (mu == 3)] += creal(mean_trace(u, (int[]){mu, nu, 7 - mu, 7 - nu}, 4)) / 9;
    wanted.plaquettes[0] = (wanted.plaquettes[1] + wanted.plaquettes[2]) / 2;
    IN_EACH_PRECISION (precision)
        for (int has_phases = 0; has_phases < 2; has_phases++) {
            QudaMILCSiteArg_t *sites = make_sites(has_phases ? phased(u) : u, NULL);
            measurements apart = {0}, together = {0};
            qudaPlaquettePhased(precision, apart.plaquettes, sites, has_phases);
            qudaPolyakovLoopPhased(precision, (double *)apart.loops, 3, sites, has_phases);
            qudaGaugeLoopTracePhased(precision, (double *)&apart.loops[1], paths, lengths, weights, 2, 6,
                                     1.0 / VOLUME, sites, has_phases);
            qudaGaugeMeasurementsPhased(precision, together.plaquettes, (double *)together.loops, 3,
                                        (double *)&together.loops[1], paths, lengths, weights, 2, 6,
                                        1.0 / VOLUME, sites, has_phases);
            expect_measurements(&apart, &wanted);
            expect_measurements(&together, &wanted);
        }
}

static double links_miss(const matrix *a, const matrix *b)
{
    return plain_distance(VOLUME * LINKS, (const cplx *)a, (const cplx *)b);
}

DEFINE_TEST(reunitarising_keeps_the_phases)
{
    const matrix *off = links_sum(rough_links(1), 1e-5, rough_links(2));
    matrix *wanted = links_sum(off, 0, off);
    for (int i = 0; i < 4 * VOLUME; i++)
        plain_unitarise(3, wanted[i].e, true);
    IN_EACH_PRECISION (precision) {
        QudaMILCSiteArg_t *sites = make_sites(phased(off), NULL);
        qudaUnitarizeSU3Phased(precision, 1e-4, sites, true);
        expect_below(links_miss(site_links(sites), phased(wanted)), rounding());
    }
}

static double functional(const matrix *links, int axes)
{
    double sum = 0;
    for (int mu = 0; mu < axes; mu++)
        sum += creal(mean_trace(links, &mu, 1)) / (3 * axes);
    return sum;
}

static matrix *fixed(const matrix *links, unsigned axes, int sweeps, double tolerance, bool by_theta)
{
    QudaMILCSiteArg_t *sites = make_sites(links, NULL);
    qudaGaugeFixingOVR(precision, axes, sweeps, 20, 1.5, tolerance, 20, by_theta, sites);
    return site_links(sites);
}

/* The largest part of the divergence of the links' anti-Hermitian parts, off its diagonal. */
static double largest_divergence(const matrix *links, int axes)
{
    double largest = 0;
    for (int x = 0; x < VOLUME; x++) {
        cplx sum = 0;
        for (int mu = 0; mu < axes; mu++) {
            const cplx *here = links[4 * x + mu].e,
                       *behind = links[4 * plain_neighbour(dims, x, mu, -1) + mu].e;
            sum += here[1] - conj(here[3]) - behind[1] + conj(behind[3]);
        }
        largest = fmax(largest, cabs(sum));
    }
    return largest;
}

DEFINE_TEST(gauge_fixing_stops_where_milc_does)
{
    const matrix *u = rough_links(1);
    const int loop[] = {0, 3, 7, 4};
    int sweeps = 1;
    const matrix *reached = fixed(u, 3, sweeps, 0, false);
    for (double before = 0; functional(reached, 3) - before >= 1e-5;
         reached = fixed(u, 3, ++sweeps, 0, false))
        before = functional(reached, 3);
    expect_true(sweeps > 3);
    expect_below(links_miss(fixed(u, 3, 500, 1e-5, false), reached), rounding());
    expect_below(links_miss(fixed(u, 3, sweeps, 1e-12, false), reached), rounding());
    IN_EACH_PRECISION (precision) {
        const unsigned axes = 2 + precision;
        const matrix *links = fixed(u, axes, 500, 1e-14, true);
        expect_below(largest_divergence(links, axes), 1e-6);
        expect_below(cabs(mean_trace(links, loop, 4) - mean_trace(u, loop, 4)), rounding());
    }
}

/* The sum over the links of Re Tr(a b), for anti-Hermitian matrices. */
static double trace_of_product(const matrix *a, const matrix *b)
{
    double sum = 0;
    for (int i = 0; i < VOLUME * LINKS; i++)
        sum -= creal(a[i / 9].e[i % 9] * conj(b[i / 9].e[i % 9]));
    return sum;
}

static const double nudge = 1e-5;

DEFINE_TEST(the_gauge_force_is_the_derivative_of_the_action)
{
    double weights[] = {1, -0.07, -0.02};
    const double eb3 = 0.3;
    const matrix *u = rough_links(1), *h = random_momenta(11), *direction = random_momenta(12);
    const matrix *ahead = moved(u, direction, nudge), *behind = moved(u, direction, -nudge);
    IN_EACH_PRECISION (precision) {
        const int count = 2 * precision - 1;
        const double used[] = {weights[0], count > 1 ? weights[1] : 0, count > 2 ? weights[2] : 0};
        QudaMILCSiteArg_t *sites = make_sites(phased(u), h);
        qudaGaugeForcePhased(precision, count, weights, eb3, sites, true);
        expect_near(trace_of_product(direction, links_sum(site_momenta(sites), -1, h)),
                    eb3 * (gauge_action(ahead, used) - gauge_action(behind, used)) / (2 * nudge),
                    1e-7 + 10 * rounding());
    }
}

/* Two poles, of which the second has a Naik epsilon. */
static const double residues[] = {0.7, -1.3}, naik_epsilon = -0.2;

/* This has the derivative of the pseudofermions' action, for any vectors in place of the solutions. */
static double sum_over_poles(const matrix *links)
{
    const matrix *w = projected(smeared(phased(links), first_level).fat);
    const hop_links light = smeared(w, second_level), part = smeared(w, naik_part);
    double sum = 0;
    for (int pole = 0; pole < 2; pole++) {
        const cplx *psi = random_vector(20 + pole);
        const cplx *hopped =
            on_parity(0, dslash(with_epsilon(light, pole * naik_epsilon, part), psi), new_vector());
        for (int i = 0; i < 3 * VOLUME; i++)
            sum += 2 * residues[pole] * creal(conj(psi[i]) * hopped[i]);
    }
    return sum;
}

/* Returns what the call leaves in its array for the force, which starts as garbage. */
static matrix *hisq_force(const matrix *links, double step)
{
    const double a = 2 * residues[0], b = 2 * residues[1], e = naik_epsilon;
    double *weights[] = {(double[]){a, -a / 24}, (double[]){b, -b / 24}, (double[]){b * e / 8, -b * e / 24}};
    void *psi[] = {to_milc(random_vector(20), VECTOR), to_milc(random_vector(21), VECTOR)};
    const QudaMILCSiteArg_t force = {.mom = to_milc(links, LINKS)};
    qudaHisqForce(precision, 2, 1, step, weights, psi, second_level, first_level, NULL, NULL,
                  to_milc(phased(links), LINKS), force.mom);
    return site_momenta(&force);
}

DEFINE_TEST(the_hisq_force_is_the_derivative_of_the_action)
{
    const matrix *u = rough_links(1), *direction = random_momenta(12);
    const double derivative =
        (sum_over_poles(moved(u, direction, nudge)) - sum_over_poles(moved(u, direction, -nudge))) /
        (2 * nudge);
    IN_EACH_PRECISION (precision)
        expect_near(trace_of_product(direction, hisq_force(u, 0.1)), 0.1 * derivative,
                    1e-7 + 10 * rounding());
    qudaHisqParamsInit((QudaHisqParams_t){.force_filter = 10});
    expect_true(fabs(trace_of_product(direction, hisq_force(u, 1)) / derivative - 1) > 0.01);
}

DEFINE_TEST(resident_momenta_outlast_a_rejected_trajectory)
{
    double weights[] = {1};
    const matrix *u = rough_links(1), *h = random_momenta(11);
    IN_EACH_PRECISION (precision) {
        QudaMILCSiteArg_t *sites = make_sites(phased(u), h);
        expect_near(qudaMomAction(precision, sites), -trace_of_product(h, h) / 2 - 16 * VOLUME, rounding());
        qudaGaugeForcePhased(precision, 1, weights, 0.1, sites, true);
        const matrix *kicked = links_sum(site_momenta(sites), 1, hisq_force(u, 0.1));
        qudaUpdateUPhasedPipeline(precision, 0.2, sites, true, true);
        expect_below(links_miss(site_links(sites), phased(moved(u, site_momenta(sites), 0.2))), rounding());

        qudaMomLoad(precision, make_sites(phased(u), h));
        sites = make_sites(phased(u), random_momenta(13));
        qudaGaugeForcePhased(precision, 1, weights, 0.1, sites, true);
        hisq_force(u, 0.1);
        expect_near(qudaMomAction(precision, sites), -trace_of_product(kicked, kicked) / 2 - 16 * VOLUME,
                    rounding());
        for (int trajectory = 0; trajectory < 2; trajectory++) {
            qudaUpdateUPhasedPipeline(precision, 0.2, sites, true, true);
            expect_below(links_miss(site_links(sites), phased(moved(u, kicked, 0.2))), rounding());
            overwrite_site_links(sites, phased(u));
        }
        qudaMomSave(precision, sites);
        expect_below(links_miss(site_momenta(sites), kicked), rounding());
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    const struct CMUnitTest tests[] = {
        MILC_TEST(measurements_leave_out_the_phases),
        MILC_TEST(reunitarising_keeps_the_phases),
        MILC_TEST(gauge_fixing_stops_where_milc_does),
        MILC_TEST(the_gauge_force_is_the_derivative_of_the_action),
        MILC_TEST(the_hisq_force_is_the_derivative_of_the_action),
        MILC_TEST(resident_momenta_outlast_a_rejected_trajectory),
    };
    return run_milc_tests(argv[0], tests, COUNT(tests), 1);
}
