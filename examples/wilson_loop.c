/* Measures the Wilson loops of a gauge file with a kernel of our own. */
#include <latforge/latforge.h>
#include <stdio.h>

static lf_status measure(const lf_field *links, int r, int t, double *mean)
{
    const lf_arg args[] = {lf_arg_field("u", links), lf_arg_integer("r", r), lf_arg_integer("t", t),
                           lf_arg_result("trace", mean), lf_arg_end()};
    const lf_status status = lf_kernel_run("wilson_loop", NULL, LF_BOTH, args);
    *mean /= 3.0 * lf_field_describe(links)->nc * (double)lf_lattice_volume(lf_field_lattice(links));
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "Usage: wilson_loop kernels/wilson_loop.json GAUGE_FILE\n");
        return 2;
    }
    lf_context *context;
    lf_field *links;
    bool failed = lf_context_create(NULL, &context) || lf_kernel_define(context, argv[1]) ||
                  lf_gauge_read(context, argv[2], NULL, &links, NULL);
    for (int size = 0; !failed && size < 9; size++) {
        const int r = 1 + size / 3, t = 1 + size % 3;
        double mean = 0;
        failed = measure(links, r, t, &mean);
        if (!failed && lf_context_describe(context)->rank == 0)
            printf("W(%d,%d) = %.17g\n", r, t, mean);
    }
    if (failed)
        fprintf(stderr, "%s\n", lf_context_error(context));
    lf_context_destroy(context);
    return failed;
}
