/* Reads a gauge file, fixes Coulomb gauge, and prints the pion correlator of HISQ quarks from a wall. */
#include <latforge/latforge.h>
#include <stdio.h>
#include <stdlib.h>

static lf_context *context;

static void check(lf_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", lf_context_error(context));
        exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: main_job GAUGE_FILE\n");
        return 2;
    }
    const lf_gaugefix_params coulomb = {.size = sizeof coulomb, .condition = LF_COULOMB};
    const lf_quark_params hisq = {.size = sizeof hisq, .action = LF_FERMION_HISQ};
    const lf_source_params wall = {.size = sizeof wall, .shape = LF_SOURCE_CORNER_WALL};
    const lf_solve_params solve = {.size = sizeof solve, .mass = 0.1};
    lf_field *links, *sources, *solutions = NULL;
    lf_quark *quark;
    check(lf_context_create(NULL, &context));
    check(lf_gauge_read(context, argv[1], NULL, &links, NULL));
    check(lf_links_remove_rounding(links, links));
    check(lf_links_fix_gauge(links, &coulomb, NULL, NULL));
    check(lf_quark_create(links, &hisq, &quark));
    check(lf_propagator_sources(links, &wall, &sources));
    check(lf_quark_solve(quark, &solve, &solutions, sources, NULL));

    const int nt = lf_lattice_dims(lf_field_lattice(links))[3];
    double *correlator = calloc((size_t)nt, sizeof *correlator);
    check(lf_propagator_correlator(solutions, 0, 0, correlator));
    for (int t = 0; correlator && t < nt && lf_context_describe(context)->rank == 0; t++)
        printf("%d %.6e\n", t, correlator[t]);
    free(correlator);
    lf_context_destroy(context);
    return 0;
}
