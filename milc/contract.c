/* Meson correlators, by the kernel staggered_hadrons. That takes any factor for each axis, and so serves
 * MILC's sines and cosines as well as plane waves. */
#include "milc/arrays.h"

#include <complex.h>
#include <math.h>

enum { MOMENTA_AT_ONCE = 128 };

static double complex factor(const QudaContractArgs_t *args, int momentum, int mu, int at)
{
    const int64_t extent = lf_lattice_dims(milc.lattice)[mu];
    const int64_t turns = args->mom_modes[4 * momentum + mu] * ((int64_t)at - args->source_position[mu]);
    const double complex wave = cexp(2 * M_PI * I * (double)(turns % extent) / (double)extent);
    const QudaFFTSymmType type = args->fft_type[4 * momentum + mu];
    if (type < QUDA_FFT_SYMM_ODD || type > QUDA_FFT_SYMM_EO)
        milc_fail("momentum %d has the fft_type %d along %c; allowed: 1 to 3", momentum, (int)type,
                  "xyzt"[mu]);
    return type == QUDA_FFT_SYMM_ODD ? I * cimag(wave) : type == QUDA_FFT_SYMM_EVEN ? creal(wave) : wave;
}

/* The kernel sums over the colours of a propagator's source, so the others are zero. */
static lf_field *as_propagator(const void *array)
{
    lf_field *propagator = milc_new_vectors(LF_BOTH, MILC_COLOURS);
    milc_load_vector(milc_member(propagator, 0), array, LF_BOTH);
    return propagator;
}

static void add_momenta(const QudaContractArgs_t *args, int first, int count, const lf_field *antiquark,
                        const lf_field *quark, double *correlators)
{
    const int *dims = lf_lattice_dims(milc.lattice);
    const int period = (int)fmax(dims[0], fmax(dims[1], dims[2]));
    const size_t wave_count = (size_t)count * 3 * period;
    lf_complex *waves = milc_scratch(wave_count, sizeof *waves);
    lf_complex *sums = milc_scratch((size_t)count * dims[3], sizeof *sums);
    for (int k = 0; k < count; k++)
        for (int mu = 0; mu < 3; mu++)
            for (int at = 0; at < dims[mu]; at++) {
                const double complex wave = factor(args, first + k, mu, at);
                waves[(k * 3 + mu) * period + at] = (lf_complex){creal(wave), cimag(wave)};
            }
    const lf_arg launch[] = {lf_arg_field("quark", quark),
                             lf_arg_field("antiquark", antiquark),
                             lf_arg_integer("channels", 1),
                             lf_arg_integer_array("signs", &(int64_t){0}, 1),
                             lf_arg_integer("momenta", count),
                             lf_arg_integer("period", period),
                             lf_arg_complex_array("waves", waves, wave_count),
                             lf_arg_complex_result("c", sums),
                             lf_arg_end()};
    milc_check(lf_kernel_run("staggered_hadrons", NULL, LF_BOTH, launch));
    double *to = correlators + 2 * (size_t)first * dims[3];
    for (int i = 0; i < count * dims[3]; i++) {
        const double complex term =
            (sums[i].re + I * sums[i].im) * factor(args, first + i / dims[3], 3, i % dims[3]);
        to[2 * i] += creal(term);
        to[2 * i + 1] += cimag(term);
    }
}

void qudaContractFT(int precision, QudaContractArgs_t *args, void *antiquark, void *quark,
                    double *correlators)
{
    milc_enter(__func__, precision);
    MILC_NEED(args);
    MILC_NEED(correlators);
    if (args->n_mom < 0 || !args->mom_modes || !args->fft_type || !args->source_position)
        milc_fail("there are %d momenta; give their modes, their types and an origin", args->n_mom);
    const lf_field *a = as_propagator(antiquark), *q = as_propagator(quark);
    for (int first = 0; first < args->n_mom; first += MOMENTA_AT_ONCE)
        add_momenta(args, first, (int)fmin(args->n_mom - first, MOMENTA_AT_ONCE), a, q, correlators);
    args->flops = (double)milc_sites() * (8 * MILC_COLOURS + 20.0 * args->n_mom);
    args->dtime = milc_seconds();
    milc_leave();
}
