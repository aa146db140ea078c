/* contraction_speed L: times the 16 diagonal mesons and both nucleons at the 33 momenta with n^2 up to 4, for
 * two random propagators on L^4. */
#include <latforge/latforge.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CHANNELS = 18, MOMENTA = 33, REPEATS = 5 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void list_momenta(int momenta[MOMENTA][3])
{
    int count = 0;
    for (int x = -2; x <= 2; x++)
        for (int y = -2; y <= 2; y++)
            for (int z = -2; z <= 2; z++)
                if (x * x + y * y + z * z <= 4) {
                    momenta[count][0] = x;
                    momenta[count][1] = y;
                    momenta[count++][2] = z;
                }
}

/* The first call compiles and tunes. */
static lf_status time_calls(lf_field *const quarks[2], lf_complex *values)
{
    char mesons[16][32];
    const char *channels[CHANNELS] = {[16] = "nucleon_plus", "nucleon_minus"};
    for (int n = 0; n < 16; n++) {
        snprintf(mesons[n], sizeof mesons[n], "meson_%d_%d", n, n);
        channels[n] = mesons[n];
    }
    int momenta[MOMENTA][3];
    list_momenta(momenta);
    const lf_hadron_params params = {.size = sizeof params, .momenta = *momenta, .momentum_count = MOMENTA};
    lf_status status = LF_OK;
    for (int call = 0; !status && call <= REPEATS; call++) {
        const double start = now();
        status = lf_propagator_hadrons(quarks[0], quarks[1], channels, CHANNELS, &params, values);
        if (call && !status)
            printf("%.4f s\n", now() - start);
    }
    return status;
}

int main(int argc, char **argv)
{
    const long side = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (side < 2 || side > 1024) {
        fprintf(stderr, "Usage: contraction_speed L, from 2 to 1024\n");
        return 2;
    }
    const int dims[4] = {(int)side, (int)side, (int)side, (int)side};
    const lf_field_params propagator = {.size = sizeof propagator, .ns = 4, .count = 12};
    lf_context *context;
    lf_lattice *lattice;
    lf_field *quarks[2];
    lf_complex *values = calloc((size_t)side * CHANNELS * MOMENTA, sizeof *values);
    int failed = lf_context_create(NULL, &context) || lf_lattice_get(context, dims, &lattice);
    for (int i = 0; !failed && i < 2; i++)
        failed = lf_field_create(lattice, &propagator, &quarks[i]) ||
                 lf_spinor_noise(quarks[i], LF_GAUSSIAN, (uint64_t)i);
    failed = failed || time_calls(quarks, values);
    if (failed)
        fprintf(stderr, "%s\n", lf_context_error(context));
    free(values);
    lf_context_destroy(context);
    return failed;
}
