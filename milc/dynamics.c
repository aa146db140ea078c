/* The steps of MILC's molecular dynamics. MILC puts the old links back in silence when it rejects a
 * trajectory, so only the momenta ever stay on the device. */
#include "milc/sites.h"

#include <math.h>

static lf_field *momenta_of(const QudaMILCSiteArg_t *sites)
{
    return milc.momenta ? milc.momenta : milc_load_site_momenta(sites);
}

static void return_momenta(const QudaMILCSiteArg_t *sites, const lf_field *momenta)
{
    if (!milc.momenta)
        milc_save_site_momenta(sites, momenta);
}

void qudaMomLoad(int precision, QudaMILCSiteArg_t *sites)
{
    milc_enter(__func__, precision);
    lf_field_destroy(milc.momenta);
    milc_check(lf_field_clone(milc_load_site_momenta(sites), NULL, &milc.momenta));
    milc_leave();
}

void qudaMomSave(int precision, QudaMILCSiteArg_t *sites)
{
    milc_enter(__func__, precision);
    if (milc.momenta)
        milc_save_site_momenta(sites, milc.momenta);
    lf_field_destroy(milc.momenta);
    milc.momenta = NULL;
    milc_leave();
}

double qudaMomAction(int precision, QudaMILCSiteArg_t *sites)
{
    milc_enter(__func__, precision);
    double energy;
    milc_check(lf_momenta_kinetic_energy(momenta_of(sites), &energy));
    milc_leave();
    return energy - 4 * 4 * (double)lf_lattice_volume(milc.lattice);
}

void qudaUpdateUPhasedPipeline(int precision, double step, QudaMILCSiteArg_t *sites, int phased, int pipeline)
{
    (void)pipeline;
    milc_enter(__func__, precision);
    lf_field *links = milc_load_site_links(sites, phased);
    milc_check(lf_links_update(links, momenta_of(sites), step));
    milc_save_site_links(sites, phased, links);
    milc_leave();
}

void qudaGaugeForcePhased(int precision, int count, double *weights, double eb3, QudaMILCSiteArg_t *sites,
                          int phased)
{
    milc_enter(__func__, precision);
    if (count < 1 || count > 3 || !weights)
        milc_fail("the action has %d kinds of loop; allowed: 1 to 3, with a weight for each", count);
    const lf_gauge_action action = {.size = sizeof action,
                                    .plaquette = weights[0],
                                    .rectangle = count > 1 ? weights[1] : 0,
                                    .twisted = count > 2 ? weights[2] : 0};
    lf_field *links = milc_load_site_links(sites, phased), *momenta = momenta_of(sites);
    /* The force needs links that are in SU(3) to double precision, which floats are not. */
    milc_check(lf_links_remove_rounding(links, links));
    milc_check(lf_gauge_action_force(&action, momenta, links, MILC_COLOURS * eb3));
    return_momenta(sites, momenta);
    milc_leave();
}

void qudaHisqParamsInit(QudaHisqParams_t params)
{
    milc.force_filter = params.force_filter != 0 ? params.force_filter : -1;
}

/* MILC may have rounded its weights to floats. */
static void expect_weight(double given, double wanted, const char *whose)
{
    if (!(fabs(given - wanted) <= 1e-6 * fabs(wanted)))
        milc_fail(
            "a weight of %s is %.9g, where HISQ has %.9g; build MILC without WANT_FF_GPU for other actions",
            whose, given, wanted);
}

static void expect_hisq(const double first_level[6], const double second_level[6])
{
    static const double first[] = {1.0 / 8, 0, -1.0 / 16, 1.0 / 64, -1.0 / 384, 0};
    static const double second[] = {1, -1.0 / 24, -1.0 / 16, 1.0 / 64, -1.0 / 384, -1.0 / 8};
    MILC_NEED(first_level);
    MILC_NEED(second_level);
    for (int i = 0; i < 6; i++) {
        expect_weight(first_level[i], first[i], "the first level");
        expect_weight(second_level[i], second[i], "the second level");
    }
}

/* Recovers each term's residue a and Naik epsilon from its weights. */
static lf_hisq_force_params force_params(double *const *weights, int count, int naik_count)
{
    double *residues = milc_scratch((size_t)count, sizeof *residues);
    double *epsilons = milc_scratch((size_t)count, sizeof *epsilons);
    for (int i = 0; i < count; i++) {
        residues[i] = weights[i][0] / 2;
        expect_weight(weights[i][1], -weights[i][0] / 24, "a term's long links");
    }
    for (int i = count - naik_count; i < count; i++) {
        const double *again = weights[i + naik_count];
        epsilons[i] = again[0] == 0 ? 0 : 8 * again[0] / weights[i][0];
        expect_weight(again[1], -again[0] / 3, "a Naik epsilon's long links");
    }
    /* The boundary sign stays in the links, as it does for the solves. */
    return (lf_hisq_force_params){.size = sizeof(lf_hisq_force_params),
                                  .residues = residues,
                                  .naik_epsilons = epsilons,
                                  .filter = milc.force_filter,
                                  .periodic_time = true};
}

/* Smearing u again takes less time than copying v and w would. */
void qudaHisqForce(int precision, int count, int naik_count, double step, double **weights, void **psi,
                   const double second_level[6], const double first_level[6], const void *w, const void *v,
                   const void *u, void *force)
{
    (void)w, (void)v;
    milc_enter(__func__, precision);
    if (count < 1 || naik_count < 0 || naik_count > count || !weights || !psi)
        milc_fail("there are %d terms, %d with a Naik epsilon; give at least one, with weights and a vector "
                  "for each",
                  count, naik_count);
    expect_hisq(first_level, second_level);
    const lf_hisq_force_params params = force_params(weights, count, naik_count);
    const QudaMILCSiteArg_t output = {.mom = force};
    lf_field *momenta = milc.momenta ? milc.momenta : milc_new_field((lf_field_params){.kind = LF_ALGEBRA});
    const lf_field *links = milc_load_links(milc_wrap_links(u, LF_MILC_PHASES, LF_NO_SIGN));
    milc_check(lf_hisq_force(momenta, links, milc_load_vectors(psi, count, LF_BOTH), &params, step));
    return_momenta(&output, momenta);
    milc_leave();
}
