/* MILC's fat links, D and solvers. */
#include "tests/milc/caller.h"

static const QudaFatLinkArgs_t no_args;
static const double mass = 0.1, naik_epsilon = -0.2;

typedef struct {
    void *fat, *lng;
} link_arrays;

static hop_links values_in(link_arrays links)
{
    return (hop_links){from_milc(links.fat, LINKS), from_milc(links.lng, LINKS)};
}

static link_arrays smeared_by_library(void *links, const double weights[6])
{
    const link_arrays out = {to_milc(new_links(), LINKS), to_milc(new_links(), LINKS)};
    qudaLoadKSLink(precision, no_args, weights, links, out.fat, out.lng);
    return out;
}

/* By the same three calls as in MILC. */
static link_arrays hisq_links(double epsilon)
{
    void *w = to_milc(new_links(), LINKS);
    qudaLoadUnitarizedLink(precision, no_args, first_level, to_milc(phased(rough_links(1)), LINKS), NULL, w);
    const hop_links links = values_in(smeared_by_library(w, second_level));
    const hop_links sum = with_epsilon(links, epsilon, values_in(smeared_by_library(w, naik_part)));
    return (link_arrays){to_milc(sum.fat, LINKS), to_milc(sum.lng, LINKS)};
}

DEFINE_TEST(links_are_smeared_with_the_weights_given)
{
    const double weights[] = {0.7, -0.05, -0.08, 0.02, -0.003, -0.06};
    const matrix *u = phased(rough_links(1));
    const hop_links wanted = smeared(u, weights), part = smeared(u, naik_part);
    IN_EACH_PRECISION (precision) {
        void *links = to_milc(u, LINKS), *fat = to_milc(u, LINKS), *w = to_milc(u, LINKS);
        const link_arrays got = smeared_by_library(links, weights),
                          got_part = smeared_by_library(links, naik_part);
        expect_below(miss(got.fat, wanted.fat, LINKS) + miss(got.lng, wanted.lng, LINKS), rounding());
        expect_below(miss(got_part.fat, part.fat, LINKS) + miss(got_part.lng, part.lng, LINKS), rounding());
        qudaLoadUnitarizedLink(precision, no_args, weights, links, fat, w);
        expect_below(miss(fat, wanted.fat, LINKS), rounding());
        expect_below(miss(w, projected(wanted.fat), LINKS), 100 * rounding());
        qudaLoadKSLink(precision, no_args, weights, links, links, NULL);
        expect_below(miss(links, wanted.fat, LINKS), rounding());
    }
}

DEFINE_TEST(fattening_refuses_fields_that_it_would_spoil)
{
    lf_lattice *lattice = lattice_of(4, 6, 2, 8);
    lf_field *u = link_field(lattice, .nc = 3), *fat = link_field(lattice, .nc = 3);
    expect_error(lf_links_fatten(u, NULL, u, naik_part), LF_ERR_ARGUMENT, "must all differ");
    expect_error(lf_links_fatten(fat, fat, u, naik_part), LF_ERR_ARGUMENT, "must all differ");
    expect_error(lf_links_fatten(fat, link_field(lattice, .reconstruct = 12), u, naik_part), LF_ERR_ARGUMENT,
                 "whole");
}

static QudaInvertArgs_t args_for(int parity)
{
    return (QudaInvertArgs_t){.max_iter = 5000, .evenodd = (QudaParity)parity, .mixed_precision = 1};
}

/* In place, and with no signal that the links are new. */
static void expect_dslash(link_arrays links, int parity)
{
    const cplx *v = random_vector(2);
    const hop_links values = {from_milc(links.fat, LINKS), links.lng ? from_milc(links.lng, LINKS) : NULL};
    void *array = to_milc(v, VECTOR);
    qudaDslash(precision, precision, args_for(parity), links.fat, links.lng, array, array, &(int){0});
    expect_below(miss(array, on_parity(parity, dslash(values, v), v), VECTOR), 10 * rounding());
}

DEFINE_TEST(dslash_writes_one_parity)
{
    IN_EACH_PRECISION (precision)
        for (int parity = 0; parity < 2; parity++)
            expect_dslash(hisq_links(parity * naik_epsilon), parity);
    expect_dslash((link_arrays){to_milc(phased(rough_links(1)), LINKS), NULL}, 0);
}

typedef struct {
    double residual, heavy_quark;
    int iterations;
} result;

static double site_norm2(const cplx *v, int x)
{
    return pow(cabs(v[3 * x]), 2) + pow(cabs(v[3 * x + 1]), 2) + pow(cabs(v[3 * x + 2]), 2);
}

static result true_residuals(link_arrays links, int parity, double shift, const cplx *b, const void *solution)
{
    const hop_links values = values_in(links);
    const cplx *x = from_milc(solution, VECTOR);
    const cplx *r = add_vector(add_vector(dslash(values, dslash(values, x)), -shift, x), 1, b);
    double r2 = 0, b2 = 0, ratios = 0;
    for (int site = 0; site < VOLUME; site++)
        if (plain_parity(dims, site) == parity) {
            r2 += site_norm2(r, site);
            b2 += site_norm2(b, site);
            ratios += site_norm2(r, site) / site_norm2(x, site);
        }
    return (result){.residual = sqrt(r2 / b2), .heavy_quark = sqrt(2 * ratios / VOLUME)};
}

/* A residual is that of the solution before it is rounded. */
static void expect_residuals(result got, result wanted)
{
    expect_below(fabs(got.residual - wanted.residual), 1e-3 * got.residual + rounding());
    expect_below(fabs(got.heavy_quark - wanted.heavy_quark), 1e-3 * got.heavy_quark + rounding());
}

/* Checks the residuals that it reports, and that the other parity of x is untouched. */
static result invert(link_arrays links, QudaInvertArgs_t args, double target, double heavy_quark_target,
                     void *source, void *x)
{
    const cplx *b = from_milc(source, VECTOR), *before = from_milc(x, VECTOR);
    result got = {0};
    qudaInvert(precision, precision, mass, args, target, heavy_quark_target, links.fat, links.lng, source, x,
               &got.residual, &got.heavy_quark, &got.iterations);
    expect_residuals(got, true_residuals(links, args.evenodd, 4 * mass * mass, b, x));
    expect_true(miss(x, on_parity(args.evenodd, from_milc(x, VECTOR), before), VECTOR) == 0);
    return got;
}

static result invert_from_zero(link_arrays links, QudaInvertArgs_t args, double target,
                               double heavy_quark_target)
{
    return invert(links, args, target, heavy_quark_target, to_milc(random_vector(3), VECTOR),
                  to_milc(new_vector(), VECTOR));
}

DEFINE_TEST(a_solve_starts_from_its_guess_on_either_parity)
{
    IN_EACH_PRECISION (precision)
        for (int parity = 0; parity < 2; parity++) {
            const link_arrays links = hisq_links(parity * naik_epsilon);
            void *b = to_milc(random_vector(3), VECTOR), *x = to_milc(random_vector(4), VECTOR);
            const result first = invert(links, args_for(parity), 1e-5, 0, b, x);
            expect_true(first.residual < 1e-5 && first.residual > 1e-7 && first.iterations > 10);
            expect_true(invert(links, args_for(parity), 1e-4, 0, b, x).iterations == 0);
            expect_true(invert(links, args_for(parity), 1e-9, 0, b, b).residual < 1e-9);
        }
}

DEFINE_TEST(a_source_of_zero_leaves_no_residual)
{
    const link_arrays links = hisq_links(0);
    void *x = to_milc(random_vector(4), VECTOR);
    result got = {1, 1, 1};
    qudaInvert(precision, precision, mass, args_for(0), 1e-8, 0, links.fat, links.lng,
               to_milc(new_vector(), VECTOR), x, &got.residual, &got.heavy_quark, &got.iterations);
    expect_true(got.residual == 0 && got.heavy_quark == 0 && got.iterations == 0);
    expect_true(miss(x, on_parity(0, new_vector(), from_milc(x, VECTOR)), VECTOR) == 0);
}

DEFINE_TEST(a_solve_ends_strictly_below_each_target_that_is_not_zero)
{
    const link_arrays links = hisq_links(0);
    QudaInvertArgs_t args = args_for(0);
    const result heavy = invert_from_zero(links, args, 0, 1e-6);
    expect_true(heavy.heavy_quark < 1e-6 && heavy.residual > 1e-9);
    expect_true(invert_from_zero(links, args, 1e-3, 1e-9).heavy_quark < 1e-9);
    expect_true(invert_from_zero(links, args, 1e-9, 1e-3).residual < 1e-9);
    expect_true(invert_from_zero(links, args, 1, 0).residual < 1);
    expect_true(invert_from_zero(links, args, 0, 0).residual < 1e-14);
    args.max_iter = 5;
    const result cut_short = invert_from_zero(links, args, 1e-9, 0);
    expect_true(cut_short.iterations == 5 && cut_short.residual > 1e-3);
}

DEFINE_TEST(shifts_come_in_any_order_with_their_own_targets)
{
    double shifts[] = {0.04, 9, 0.01, 0.5};
    const double targets[] = {1e-5, 0, 1e-6, 1e-10}, none[COUNT(shifts)] = {0};
    IN_EACH_PRECISION (precision) {
        const int parity = precision - 1;
        const link_arrays links = hisq_links(naik_epsilon);
        void *x[COUNT(shifts)];
        for (size_t i = 0; i < COUNT(x); i++)
            x[i] = to_milc(random_vector(5), VECTOR);
        const cplx *b = from_milc(x[0], VECTOR);
        double residuals[COUNT(x)], heavy_quark[COUNT(x)];
        int iterations = -1;
        QudaInvertArgs_t args = args_for(parity);
        args.mixed_precision = 0;
        qudaMultishiftInvert(precision, 2, COUNT(x), shifts, args, targets, none, links.fat, links.lng, x[0],
                             x, residuals, heavy_quark, &iterations);
        expect_true(iterations > 10);
        for (size_t i = 0; i < COUNT(x); i++) {
            /* The large shift without a target has followed CG down to rounding. */
            expect_true(residuals[i] < (targets[i] != 0 ? targets[i] : 1e-13));
            expect_residuals((result){.residual = residuals[i], .heavy_quark = heavy_quark[i]},
                             true_residuals(links, parity, shifts[i], b, x[i]));
            expect_true(miss(x[i], on_parity(parity, from_milc(x[i], VECTOR), b), VECTOR) == 0);
        }
    }
}

DEFINE_TEST(with_a_loose_target_all_shifts_follow_cg_in_double)
{
    const link_arrays links = hisq_links(0);
    void *b = to_milc(random_vector(3), VECTOR), *x[] = {to_milc(new_vector(), VECTOR), b};
    double residuals[2], heavy_quark[2];
    qudaMultishiftInvert(precision, precision, 2, (double[]){0.01, 9}, args_for(0), (double[]){1e-4, 1e-4},
                         (double[]){0, 0}, links.fat, links.lng, b, x, residuals, heavy_quark, &(int){0});
    expect_true(residuals[0] < 1e-4 && residuals[1] < 1e-13);
}

DEFINE_TEST(shifts_may_have_only_heavy_quark_targets)
{
    const link_arrays links = hisq_links(0);
    const cplx *b = random_vector(3);
    void *x[] = {to_milc(b, VECTOR), to_milc(b, VECTOR)};
    double shifts[] = {1, 0.04}, residuals[2], heavy_quark[2];
    qudaMultishiftInvert(precision, precision, 2, shifts, args_for(0), (double[]){0, 0},
                         (double[]){1e-8, 1e-6}, links.fat, links.lng, to_milc(b, VECTOR), x, residuals,
                         heavy_quark, &(int){0});
    for (int i = 0; i < 2; i++) {
        expect_true(heavy_quark[i] < 1e-8);
        expect_residuals((result){.residual = residuals[i], .heavy_quark = heavy_quark[i]},
                         true_residuals(links, 0, shifts[i], b, x[i]));
    }
}

DEFINE_TEST(sources_share_one_solve)
{
    const link_arrays links = hisq_links(0);
    void *b[] = {to_milc(random_vector(3), VECTOR), to_milc(random_vector(4), VECTOR)};
    void *x[] = {to_milc(new_vector(), VECTOR), b[1]};
    result got = {0}, worst = {0};
    qudaInvertMsrc(precision, precision, mass, args_for(1), 1e-8, 0, links.fat, links.lng, b, x,
                   &got.residual, &got.heavy_quark, &got.iterations, 2);
    for (int i = 0; i < 2; i++) {
        const result one = true_residuals(links, 1, 4 * mass * mass, random_vector(3 + i), x[i]);
        worst.residual = fmax(worst.residual, one.residual);
        worst.heavy_quark = fmax(worst.heavy_quark, one.heavy_quark);
    }
    expect_residuals(got, worst);
    expect_true(got.residual < 1e-8 &&
                got.iterations > 1.5 * invert_from_zero(links, args_for(1), 1e-8, 0).iterations);
}

/* Multiplies `count` of the links along x, ending with the lattice's last, by a phase. */
static void twist(void *array, double angle, int count)
{
    matrix *links = from_milc(array, LINKS);
    for (int i = 9 * (VOLUME - count); i < 9 * VOLUME; i++)
        links[i / 9 * 4].e[i % 9] *= cexp(I * angle);
    overwrite(array, links, LINKS);
}

DEFINE_TEST(links_that_change_in_silence_are_loaded_again)
{
    const link_arrays links = hisq_links(0);
    expect_true(invert_from_zero(links, args_for(0), 1e-8, 0).residual < 1e-8);
    twist(links.fat, 0.2, VOLUME);
    twist(links.lng, 0.6, VOLUME);
    expect_true(invert_from_zero(links, args_for(0), 1e-8, 0).residual < 1e-8);
    /* Only one rank sees each of these. */
    twist(links.lng, 1e-8, 1);
    expect_dslash(links, 0);
    twist(links.fat, 1e-8, 1);
    expect_dslash(links, 0);
}

/* Each search for eigenvectors prints a line. */
static int searches_in(const char *output)
{
    const char *found = strstr(output, "24 eigenvectors on the even sites");
    return found ? 1 + searches_in(found + 1) : 0;
}

/* Runs in a process of its own, which asks for eigenvectors. */
static int solve_light_and_heavy_quarks(void)
{
    verbosity = QUDA_SUMMARIZE;
    milc_setup(NULL);
    const link_arrays light = hisq_links(0), heavy = hisq_links(naik_epsilon);
    void *b = to_milc(random_vector(3), VECTOR), *x = to_milc(new_vector(), VECTOR);
    double unused;
    printf("iterations %d\n", invert_from_zero(light, args_for(0), 1e-8, 0).iterations);
    qudaInvert(2, 2, 0.6, args_for(0), 1e-8, 0, heavy.fat, heavy.lng, b, x, &unused, &unused, &(int){0});
    invert_from_zero(hisq_links(0), args_for(0), 1e-8, 0);
    twist(light.fat, 1e-3, 1);
    invert_from_zero(light, args_for(0), 1e-8, 0);
    /* A polish of the odd sites, whose guess comes from a solve that is too heavy for deflation. */
    qudaInvert(2, 2, 0.1501, args_for(1), 1e-8, 0, light.fat, light.lng, b, x, &unused, &unused, &(int){0});
    qudaInvert(2, 2, 0.1499, args_for(1), 1e-4, 0, light.fat, light.lng, b, x, &unused, &unused, &(int){0});
    return milc_teardown(NULL);
}

DEFINE_TEST(eigenvectors_last_as_long_as_their_links)
{
    const outcome deflated = run("LATFORGE_MILC_DEFLATE=24", built("tests/test_milc_solvers"), "deflation");
    expect_exit(deflated, 0, "");
    expect_true(searches_in(deflated.out) == 2 && !strstr(deflated.out, "odd sites"));
    const char *line = strstr(deflated.out, "\niterations ");
    expect_true(line);
    expect_below(strtod(strchr(line, ' '), NULL),
                 0.8 * invert_from_zero(hisq_links(0), args_for(0), 1e-8, 0).iterations);
}

DEFINE_TEST(ranks_take_their_places_from_qmp)
{
    start_milc(true);
    expect_dslash(hisq_links(0), 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        MILC_TEST(links_that_change_in_silence_are_loaded_again),
        MILC_TEST(ranks_take_their_places_from_qmp),
        MILC_TEST(links_are_smeared_with_the_weights_given),
        TEST(fattening_refuses_fields_that_it_would_spoil),
        MILC_TEST(dslash_writes_one_parity),
        MILC_TEST(a_solve_starts_from_its_guess_on_either_parity),
        MILC_TEST(a_source_of_zero_leaves_no_residual),
        MILC_TEST(a_solve_ends_strictly_below_each_target_that_is_not_zero),
        MILC_TEST(shifts_come_in_any_order_with_their_own_targets),
        MILC_TEST(with_a_loose_target_all_shifts_follow_cg_in_double),
        MILC_TEST(shifts_may_have_only_heavy_quark_targets),
        MILC_TEST(sources_share_one_solve),
        MILC_TEST(eigenvectors_last_as_long_as_their_links),
    };
    if (argc > 1)
        return solve_light_and_heavy_quarks();
    return run_milc_tests(argv[0], tests, COUNT(tests), 2);
}
