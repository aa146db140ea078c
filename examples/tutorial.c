/* The program of docs/tutorial.md. It solves for the propagator of a naive staggered quark, checks the
 * solution with a kernel that it launches itself, and prints the pion correlator. */
#include <latforge/latforge.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double mass = 0.1;

static lf_context *context;

static void check(lf_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", lf_context_error(context));
        exit(1);
    }
}

/* |b - M x| / |b|, for the first source and its solution. */
static double residual(const lf_field *links, lf_field *sources, lf_field *solutions)
{
    lf_lattice *lattice = lf_field_lattice(links);
    lf_field *compressed, *b, *x, *mx;
    const lf_field_params two_rows = {.size = sizeof two_rows, .kind = LF_LINKS, .reconstruct = 12};
    check(lf_field_clone(links, &two_rows, &compressed));
    check(lf_field_member_view(sources, 0, &b));
    check(lf_field_member_view(solutions, 0, &x));
    check(lf_field_create(lattice, NULL, &mx));

    const char *spec =
        "{\"kernel\": \"staggered_dslash\", \"reconstruct\": 12, \"options\": {\"xpay\": true}}";
    lf_kernel *dslash;
    check(lf_kernel_from_json(lattice, spec, &dslash));
    check(lf_kernel_launch(dslash, LF_BOTH, NULL,
                           (lf_arg[]){lf_arg_field("out", mx), lf_arg_field("in", x), lf_arg_field("x", x),
                                      lf_arg_real("a", 2 * mass), lf_arg_field("links", compressed),
                                      lf_arg_integer("antiperiodic", 1), lf_arg_end()}));

    double r2 = 0, b2 = 0;
    check(lf_blas_run("r2 = norm2(b - mx); b2 = norm2(b)", LF_BOTH,
                      (lf_arg[]){lf_arg_field("b", b), lf_arg_field("mx", mx), lf_arg_result("r2", &r2),
                                 lf_arg_result("b2", &b2), lf_arg_end()}));
    return sqrt(r2 / b2);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: tutorial GAUGE_FILE\n");
        return 2;
    }
    lf_field *links;
    check(lf_context_create(NULL, &context));
    check(lf_gauge_read(context, argv[1], NULL, &links, NULL));
    check(lf_links_remove_rounding(links, links));

    const lf_quark_params naive = {.size = sizeof naive, .action = LF_FERMION_NAIVE};
    const lf_solve_params params = {.size = sizeof params, .mass = mass};
    lf_quark *quark;
    lf_field *sources, *solutions = NULL;
    check(lf_quark_create(links, &naive, &quark));
    check(lf_propagator_sources(links, NULL, &sources));
    check(lf_quark_solve(quark, &params, &solutions, sources, NULL));

    const double relative = residual(links, sources, solutions);

    const int nt = lf_lattice_dims(lf_field_lattice(links))[3];
    double *correlator = calloc((size_t)nt, sizeof *correlator);
    check(lf_propagator_correlator(solutions, 0, 0, correlator));
    if (lf_context_describe(context)->rank == 0) {
        printf("residual %.1e\n", relative);
        for (int t = 0; correlator && t < nt; t++)
            printf("%d %.6e\n", t, correlator[t]);
    }
    free(correlator);
    lf_context_destroy(context);
    return 0;
}
