/* Inverts an operator of our own by CG: the propagator of a coloured scalar of mass 0.5, from a point. */
#include <latforge/latforge.h>
#include <stdio.h>

/* The operator is Hermitian. Its kernel is compiled for whichever formats the solver passes. */
static lf_status apply(lf_field *out, const lf_field *in, bool dagger, void *links)
{
    (void)dagger;
    const lf_arg args[] = {lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_field("u", links),
                           lf_arg_real("mass", 0.5), lf_arg_end()};
    return lf_kernel_run("scalar", NULL, LF_BOTH, args);
}

static bool solve(lf_field *links, double *norm, lf_solve_report *report)
{
    const lf_operator op = {.size = sizeof op, .apply = apply, .data = links, .is_positive = true};
    const lf_field_params params = {.size = sizeof params, .nc = lf_field_describe(links)->nc};
    lf_field *b, *x;
    return !(lf_field_create(lf_field_lattice(links), &params, &b) || lf_field_clone(b, NULL, &x) ||
             lf_spinor_point(b, (int[]){0, 0, 0, 0}, 0, 0) || lf_operator_solve(&op, NULL, x, b, report) ||
             lf_blas_norm2(x, norm));
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "Usage: scalar_solve kernels/scalar.json GAUGE_FILE\n");
        return 2;
    }
    lf_context *context;
    lf_field *links;
    lf_solve_report report = {.size = sizeof report};
    double norm = 0;
    const bool failed = lf_context_create(NULL, &context) || lf_kernel_define(context, argv[1]) ||
                        lf_gauge_read(context, argv[2], NULL, &links, NULL) || !solve(links, &norm, &report);
    if (failed)
        fprintf(stderr, "%s\n", lf_context_error(context));
    else if (lf_context_describe(context)->rank == 0)
        printf("|x|^2 = %.17g after %d iterations, residual %.1e\n", norm, (int)report.iterations,
               report.residual);
    lf_context_destroy(context);
    return failed;
}
