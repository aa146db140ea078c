/* Rational approximations, and MILC's files of them. */
#include "tests/support/support.h"

typedef struct {
    int count;
    double shifts[4], powers[4], error;
} product;

static lf_status approximate(product f, lf_rational *r)
{
    return lf_rational_approximate(context, f.shifts, f.powers, f.count, 90, f.error, r);
}

/* By Chebyshev's theorem, the best approximation is the one whose error takes its extremes 2n + 2 times with
 * alternating signs. */
DEFINE_TEST(approximations_are_the_best_of_the_least_degree)
{
    const product cases[] = {{1, {0.01}, {-0.5}, 1e-10},
                             {1, {4e-10}, {0.375}, 1e-9},
                             {1, {2.8}, {-0.25}, 1e-3},
                             {1, {4e-6}, {-0.75}, 1e-12},
                             {3, {4e-6, 0.01, 0.16}, {-0.5, -0.25, 0.75}, 1e-8},
                             {3, {4e-4, 4.001e-4, 0.16}, {0.125, 0.25, -0.375}, 1e-11},
                             {4, {0.001, 0.01, 1, 10}, {-0.5, 0.5, -0.25, 0.125}, 1e-10}};
    for (const product *f = cases; f < cases + COUNT(cases); f++) {
        lf_rational r, closer;
        expect_ok(approximate(*f, &r));
        int extremes = 0;
        double last = 0;
        for (int i = 0; i <= 8000; i++) {
            const double x = f->shifts[0] * expm1(log1p(90 / f->shifts[0]) * i / 8000);
            double ratio = lf_rational_value(&r, x);
            for (int k = 0; k < f->count; k++)
                ratio /= pow(x + f->shifts[k], f->powers[k]);
            expect_below(fabs(ratio - 1), 1.01 * r.error);
            if (fabs(ratio - 1) > 0.97 * r.error && (ratio - 1) * last <= 0) {
                extremes++;
                last = ratio - 1;
            }
        }
        expect(extremes == 2 * r.count + 2, "%d extremes for %d poles", extremes, r.count);
        expect_below(r.error, f->error);
        for (int more = 0; more < 2; more++) {
            const double error = (more ? 0.99 : 1.01) * r.error;
            expect_ok(lf_rational_approximate(context, f->shifts, f->powers, f->count, 90, error, &closer));
            expect_true(closer.count == r.count + more);
        }
    }
}

DEFINE_TEST(functions_without_an_approximation_are_refused)
{
    lf_rational r;
    expect_error(approximate((product){2, {1, 0.1}, {-0.5, 0.5}, 1e-6}, &r), LF_ERR_ARGUMENT, "rising");
    expect_error(approximate((product){2, {0.1, 1}, {-0.25, 0.5}, 1e-6}, &r), LF_ERR_ARGUMENT, "its sign");
    expect_error(approximate((product){1, {0.1}, {1.5}, 1e-6}, &r), LF_ERR_ARGUMENT, "below 1");
    expect_error(approximate((product){1, {0.1}, {0.5}, 0}, &r), LF_ERR_ARGUMENT, "error is 0");
    expect_error(approximate((product){1, {1e-30}, {0.5}, 1e-12}, &r), LF_ERR_NUMERIC, "larger error");
}

/* One field for two flavours of mass 0.05 over two of 0.2, and two for one of 0.2. */
static lf_rational written[3][3];

static char *rationals(const char *newline)
{
    static const char *const labels[] = {"MD", "GR", "FA"};
    char *all = text("n_pseudo 3 # fields%s", newline);
    for (int k = 0; k < 3; k++) {
        all = text("%snaik_term_epsilon -0.125%s", all, newline);
        for (int i = 0; i < 3; i++) {
            const char *f = labels[i];
            const int y = (i == 1 ? 1 : -1) * (k ? 1 : 2), z = i ? 8 : 4;
            lf_rational *r = &written[k][i];
            expect_ok(approximate(
                (product){k ? 1 : 2, {k ? 0.16 : 0.01, 0.16}, {1.0 * y / z, -1.0 * y / z}, 1e-7}, r));
            all = text("%sy_%s %d %d 0 0 z_%s %d %d %d %d\tm_%s %g 0.2 99.9 99.9%sorder_%s %d res_%s %.16e%s",
                       all, f, y, k ? 0 : -y, f, z, z, z, z, f, k ? 0.2 : 0.05, newline, f, r->count, f,
                       r->constant, newline);
            for (int j = 0; j < r->count; j++)
                all = text("%sres_%s %.16e%s", all, f, r->residues[j], newline);
            for (int j = -1; j < r->count; j++)
                all = text("%spole_%s %.16e%s", all, f, j < 0 ? 99.9 : r->poles[j], newline);
        }
    }
    return all;
}

static lf_status term_from(const char *path, lf_hisq_quark quark, lf_action_term *term)
{
    const lf_hisq_sea_params params = {sizeof params, &quark, 1, .rationals = path};
    *term = (lf_action_term){.size = sizeof *term};
    return lf_hisq_sea_term(fill_gauge(link_field(lattice_of(4, 2, 4, 6), .nc = 3), 0.4, 5), &params, term);
}

static const lf_hisq_quark light = {0.05, -0.125, 2};

DEFINE_TEST(a_file_gives_its_functions_and_their_range)
{
    const char *const texts[] = {rationals("\n"), text("\xef\xbb\xbf%s", rationals("\r\n")), rationals("\r")};
    for (size_t i = 0; i < COUNT(texts); i++) {
        lf_action_term term;
        const lf_pseudofermion *f;
        expect_ok(term_from(write_text("rationals", texts[i]), light, &term));
        for (int k = 0; k < 2; k++) {
            expect_true(lf_hisq_sea_field(&term, k, &f) && f->count == k + 1 && f->naik_epsilon == -0.125);
            const lf_rational *got[] = {&f->force, &f->heat_bath, &f->action};
            for (int j = 0; j < 3; j++) {
                expect_true(lf_rational_value(got[j], 0.3) == lf_rational_value(&written[k][j], 0.3));
                expect_true(got[j]->top > 88 && (k == 0 || got[j]->top < 100));
            }
        }
        expect_true(!lf_hisq_sea_field(&term, 2, &f) && !*warnings);
    }
}

static char *edited(const char *original, const char *old, const char *new)
{
    const char *at = strstr(original, old);
    expect_true(at);
    return text("%.*s%s%s", (int)(at - original), original, new, at + strlen(old));
}

DEFINE_TEST(a_wrong_file_is_refused_with_its_line)
{
    const char *good = rationals("\n");
    const char *const cases[][2] = {
        {edited(good, "n_pseudo 3", "n_pseudo 2"), "follows the last field"},
        {edited(good, "n_pseudo 3", "n_pseudo 4"), "ends before naik_term_epsilon"},
        {edited(good, "n_pseudo 3", "n_pseudo 1e9"), ":1: n_pseudo is 1e+09"},
        {edited(good, "-0.125", "-0,125"), ":2: naik_term_epsilon takes 1 number"},
        {edited(good, "z_MD", "zz"), ":3: expected z_MD"},
        {edited(good, "m_MD 0.05", "m_MD 0.04"), ":4: the function MD is off by"},
        {edited(good, "e+01\npole_MD ", "e+01\npole_MD -"), "must be positive"},
        {edited(good, "m_GR 0.05", "m_GR 0.05001"), "GR and FA must have the masses of MD"},
    };
    lf_action_term term;
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(term_from(write_text("rationals", cases[i][0]), light, &term), LF_ERR_INPUT,
                     cases[i][1]);
    expect_error(term_from(write_file(temporary("zeros"), "a\0b", 3), light, &term), LF_ERR_INPUT, "no text");
    expect_error(term_from(temporary("absent"), light, &term), LF_ERR_INPUT, "cannot read");

    const char *path = write_text("rationals", good);
    expect_error(term_from(path, (lf_hisq_quark){0.05, -0.125, 3}, &term), LF_ERR_INPUT, "make 2 flavours");
    expect_error(term_from(path, (lf_hisq_quark){0.05, 0, 2}, &term), LF_ERR_INPUT, "make 0 flavours");
}

TEST_MAIN(TEST(approximations_are_the_best_of_the_least_degree),
          TEST(functions_without_an_approximation_are_refused),
          TEST(a_file_gives_its_functions_and_their_range), TEST(a_wrong_file_is_refused_with_its_line))
