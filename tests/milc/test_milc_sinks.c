/* The operators of MILC's sources and sinks, and its contractions. */
#include "tests/milc/caller.h"

DEFINE_TEST(shifts_and_spin_taste_operators_are_those_of_milc)
{
    const cplx *v = random_vector(6);
    IN_EACH_PRECISION (precision) {
        void *links = to_milc(new_links(), LINKS);
        for (int way = 1; way <= 3; way++) {
            const matrix *u = phased(rough_links(way));
            overwrite(links, u, LINKS);
            for (int mu = 0; mu < 4; mu++) {
                void *array = to_milc(v, VECTOR);
                const double ahead = way == 3 ? 0.5 : way == 1;
                qudaShift(precision, precision, links, array, array, mu, way, 0);
                expect_below(miss(array, shifted(u, mu, 1, ahead, 1 - ahead, v), VECTOR), rounding());
            }
            /* Every set of axes, with spins that differ from round to round. */
            for (int axes = 0; axes < 16; axes++) {
                const int spin = (5 * way + 3 * precision + 7 * axes) % 16;
                void *array = to_milc(v, VECTOR);
                qudaSpinTaste(precision, precision, axes ? links : NULL, array, array, spin, spin ^ axes, 0);
                expect_below(miss(array, spin_taste(u, spin, spin ^ axes, v), VECTOR), rounding());
            }
        }
    }
}

static cplx *smeared_once(const matrix *links, double k, const cplx *v)
{
    cplx *out = add_vector(new_vector(), 1 - 6 * k, v);
    for (int i = 0; i < 6; i++)
        add_vector(out, k,
                   shifted(links, i / 2, 1, i % 2, 1 - i % 2, shifted(links, i / 2, 1, i % 2, 1 - i % 2, v)));
    return out;
}

DEFINE_TEST(smearing_changes_one_time_slice_or_all)
{
    const cplx *v = random_vector(7);
    IN_EACH_PRECISION (precision) {
        void *links = to_milc(new_links(), LINKS);
        for (int t0 = -1; t0 < NT; t0 += 3) {
            const QudaTwoLinkQuarkSmearArgs_t args = {t0 % 2 ? 3 : 2, 2.5, 0, t0 == 2, t0, 3};
            const matrix *u = phased(rough_links(t0 + 2));
            cplx *wanted = random_vector(7);
            for (int step = 0; step < args.n_steps; step++)
                wanted = smeared_once(u, args.width * args.width / (16 * args.n_steps), wanted);
            for (int i = 0; i < 3 * VOLUME && t0 >= 0; i++)
                wanted[i] = plain_coordinate(dims, i / 3, 3) == t0 ? wanted[i] : v[i];
            void *array = to_milc(v, VECTOR);
            overwrite(links, u, LINKS);
            qudaTwoLinkGaussianSmear(precision, precision, links, array, args);
            expect_below(miss(array, wanted, VECTOR), rounding());
        }
        qudaFreeTwoLink();
    }
}

static cplx wave_at(const QudaContractArgs_t *args, int k, int x)
{
    cplx wave = 1;
    for (int mu = 0; mu < 4; mu++) {
        const double angle = 2 * M_PI * args->mom_modes[4 * k + mu] *
                             (plain_coordinate(dims, x, mu) - args->source_position[mu]) / dims[mu];
        const QudaFFTSymmType type = args->fft_type[4 * k + mu];
        wave *= (type != QUDA_FFT_SYMM_ODD) * cos(angle) + (type != QUDA_FFT_SYMM_EVEN) * I * sin(angle);
    }
    return wave;
}

DEFINE_TEST(contractions_add_to_the_correlators)
{
    enum { MOMENTA = 130 };
    int modes[4 * MOMENTA], origin[] = {1, 2, 1, 3};
    QudaFFTSymmType types[4 * MOMENTA];
    uint64_t seed = 8;
    for (int i = 0; i < 4 * MOMENTA; i++) {
        modes[i] = (int)(random_bits(&seed) % 5) - 2;
        types[i] = modes[i] % (dims[i % 4] / 2) ? 1 + random_bits(&seed) % 3 : QUDA_FFT_SYMM_EO;
    }
    QudaContractArgs_t args = {MOMENTA, modes, types, origin, 0, 0};
    const cplx *antiquark = random_vector(9), *quark = random_vector(10);
    cplx *wanted = scratch(MOMENTA * NT, sizeof *wanted), *got = scratch(MOMENTA * NT, sizeof *got);
    IN_EACH_PRECISION (precision) {
        for (int i = 0; i < MOMENTA * NT; i++)
            got[i] = wanted[i] = 1 - I;
        for (int k = 0; k < MOMENTA; k++)
            for (int i = 0; i < 3 * VOLUME; i++)
                wanted[k * NT + plain_coordinate(dims, i / 3, 3)] +=
                    wave_at(&args, k, i / 3) * conj(antiquark[i]) * quark[i];
        qudaContractFT(precision, &args, to_milc(antiquark, VECTOR), to_milc(quark, VECTOR), (double *)got);
        expect_below(plain_distance(MOMENTA * NT, got, wanted), 10 * rounding());
    }
    expect_true(args.flops > 0 && args.dtime > 0);
}

int main(int argc, char **argv)
{
    (void)argc;
    const struct CMUnitTest tests[] = {
        MILC_TEST(contractions_add_to_the_correlators),
        MILC_TEST(shifts_and_spin_taste_operators_are_those_of_milc),
        MILC_TEST(smearing_changes_one_time_slice_or_all),
    };
    return run_milc_tests(argv[0], tests, COUNT(tests), 1);
}
