/* multigrid GAUGE: one multigrid set-up serves the pions of three values of kappa. */
#include <latforge/latforge.h>
#include <stdio.h>
#include <stdlib.h>

static lf_context *context;

static void check(lf_status status)
{
    if (!status)
        return;
    fprintf(stderr, "%s\n", lf_context_error(context));
    exit(EXIT_FAILURE);
}

static lf_linop *clover_operator(const lf_field *links, double kappa)
{
    const lf_quark_params params = {sizeof params, LF_FERMION_CLOVER, .kappa = kappa};
    lf_quark *quark;
    lf_linop *M;
    check(lf_quark_create(links, &params, &quark));
    check(lf_quark_linop(quark, LF_BOTH, LF_SYMMETRIC, &M));
    return M;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: multigrid GAUGE\n", stderr);
        return 2;
    }
    const double kappas[] = {0.13, 0.125, 0.12};
    lf_field *links, *b, *x;
    check(lf_context_create(NULL, &context));
    check(lf_gauge_read(context, argv[1], NULL, &links, NULL));
    check(lf_propagator_sources(links, &(lf_source_params){sizeof(lf_source_params), .ns = 4}, &b));
    check(lf_field_clone(b, NULL, &x));
    double *pion = calloc((size_t)lf_lattice_dims(lf_field_lattice(links))[3], sizeof *pion);

    lf_multigrid *multigrid;
    for (int i = 0; i < 3; i++) {
        const lf_linop *M = clover_operator(links, kappas[i]);
        check(i ? lf_multigrid_update(multigrid, M) : lf_multigrid_create(M, NULL, &multigrid));
        check(lf_multigrid_solve(multigrid, NULL, x, b, NULL));
        check(lf_propagator_correlator(x, 0, 0, pion));
        printf("kappa %g: pion %.10e at t = 1\n", kappas[i], pion[1]);
    }
    free(pion);
    lf_context_destroy(context);
    return 0;
}
