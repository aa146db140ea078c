/* Writes a seeded 8x8x8x16 gauge field in the MILC format: unit links plus noise, put back into SU(3).
 * It is no thermalised configuration, but it is rough enough to exercise a solver. */
#include <latforge/latforge.h>
#include <stdio.h>
#include <stdlib.h>

static lf_status load_noisy_links(lf_field *links)
{
    const size_t count = lf_field_reals(links);
    double *values = malloc(count * sizeof *values);
    uint64_t state = 2026;
    for (size_t i = 0; values && i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = (i % 18 % 8 == 0) + 0.6 * ((double)(state >> 11) * 0x1p-53 - 0.5);
    }
    const lf_status status = lf_field_load(links, values, count);
    free(values);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: weak_field OUTPUT\n");
        return 2;
    }
    const lf_field_params params = {.size = sizeof params, .kind = LF_LINKS};
    lf_context *context;
    lf_lattice *lattice;
    lf_field *links;
    const bool failed = lf_context_create(NULL, &context) ||
                        lf_lattice_get(context, (int[]){8, 8, 8, 16}, &lattice) ||
                        lf_field_create(lattice, &params, &links) || load_noisy_links(links) ||
                        lf_links_reunitarise(links, NULL) || lf_gauge_write_milc(links, argv[1]);
    if (failed)
        fprintf(stderr, "%s\n", lf_context_error(context));
    lf_context_destroy(context);
    return failed;
}
