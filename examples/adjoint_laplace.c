/* The adjoint Laplacian of an SU(2) gauge file, from our own kernel, on the wave sigma_+ exp(2 pi i t / T).
 * It prints the wave's part in the result: the eigenvalue, if the links are constant and diagonal. */
#include <complex.h>
#include <latforge/latforge.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef double complex matrix[2][2];

static double complex wave_at(const lf_lattice *lattice, int64_t site)
{
    const lf_part *part = lf_lattice_part(lattice);
    const int64_t t = part->origin[3] + site / (part->sites / part->extent[3]);
    return cexp(2 * M_PI * I * (double)t / lf_lattice_dims(lattice)[3]);
}

/* Adds this rank's sites to `overlap`. */
static bool apply_to_wave(const lf_field *links, matrix *values, double *overlap)
{
    lf_lattice *lattice = lf_field_lattice(links);
    const lf_field_params params = {.size = sizeof params, .kind = LF_MATRICES, .nc = 2};
    const int64_t sites = lf_lattice_part(lattice)->sites;
    for (int64_t site = 0; values && site < sites; site++)
        values[site][0][1] = wave_at(lattice, site);
    lf_field *in, *out;
    if (lf_field_create(lattice, &params, &in) || lf_field_create(lattice, &params, &out) ||
        lf_field_load(in, (const double *)values, lf_field_reals(in)) ||
        lf_kernel_run("adjoint_laplace", NULL, LF_BOTH,
                      (lf_arg[]){lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_field("u", links),
                                 lf_arg_end()}) ||
        lf_field_save(out, (double *)values, lf_field_reals(out)))
        return false;
    for (int64_t site = 0; values && site < sites; site++)
        *overlap +=
            creal(conj(wave_at(lattice, site)) * values[site][0][1]) / (double)lf_lattice_volume(lattice);
    return true;
}

static bool report(lf_context *context, const lf_field *links)
{
    const lf_context_info *info = lf_context_describe(context);
    matrix *values = calloc((size_t)lf_lattice_part(lf_field_lattice(links))->sites, sizeof *values);
    double own = 0, total = 0, *all = calloc((size_t)info->ranks, sizeof *all);
    const bool good =
        apply_to_wave(links, values, &own) && !lf_context_gather(context, &own, all, sizeof own);
    for (int rank = 0; good && all && rank < info->ranks; rank++)
        total += all[rank];
    if (good && info->rank == 0)
        printf("eigenvalue = %.17g\n", total);
    free(all);
    free(values);
    return good;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "Usage: adjoint_laplace kernels/adjoint_laplace.json GAUGE_FILE\n");
        return 2;
    }
    lf_context *context;
    lf_field *links;
    const bool failed = lf_context_create(NULL, &context) || lf_kernel_define(context, argv[1]) ||
                        lf_gauge_read(context, argv[2], NULL, &links, NULL) || !report(context, links);
    if (failed)
        fprintf(stderr, "%s\n", lf_context_error(context));
    lf_context_destroy(context);
    return failed;
}
