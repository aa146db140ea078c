/* Momenta, the order of the moves, and what a trajectory must conserve. */
#include "qcd/hmc/integrator.h"
#include "runtime/core/frame.h"
#include "tests/support/dynamics.h"

static lf_field *thermal_links(void)
{
    return fill_gauge(link_field(lattice_of(4, 4, 4, 4), .nc = 2), 0.45, 1);
}

static lf_field *drawn_for(const lf_field *links, uint64_t seed)
{
    lf_field *momenta = momenta_for(links);
    expect_ok(lf_momenta_draw(momenta, seed));
    return momenta;
}

static double kinetic_energy(const lf_field *momenta)
{
    double energy;
    expect_ok(lf_momenta_kinetic_energy(momenta, &energy));
    return energy;
}

DEFINE_TEST(momenta_are_independent_gaussians)
{
    const lf_field *links = thermal_links(), *momenta = drawn_for(links, 1);
    const double *h = (const double *)values_of(momenta),
                 *other = (const double *)values_of(drawn_for(links, 2));
    const size_t count = lf_field_reals(momenta);
    double moments[5] = {0}, across_seeds = 0, across_places[13] = {0};
    for (size_t i = 0; i < count; i++) {
        for (int k = 1; k <= 4; k++)
            moments[k] += pow(h[i], k) / (double)count;
        for (size_t k = 1; k < COUNT(across_places); k++)
            across_places[k] += h[i] * h[(i + k) % count] / (double)count;
        across_seeds += h[i] * other[i] / (double)count;
    }
    const double limit = 4 / sqrt((double)count);
    expect_below(fabs(moments[1]), limit);
    expect_below(fabs(moments[2] - 1), sqrt(2) * limit);
    expect_below(fabs(moments[4] - 3), sqrt(96) * limit);
    expect_below(fabs(across_seeds), limit);
    for (size_t k = 1; k < COUNT(across_places); k++)
        expect_below(fabs(across_places[k]), limit);
    expect_near(kinetic_energy(momenta), moments[2] * (double)count / 2, 1e-13);
}

typedef struct {
    double now;
    struct {
        int term;
        double time, size;
    } kicks[4096];
    int count;
} schedule;

static lf_status note_update(void *data, double step)
{
    ((schedule *)data)->now += step;
    return LF_OK;
}

static lf_status note_kick(void *data, int term, double step)
{
    schedule *s = data;
    expect_true(s->count < (int)COUNT(s->kicks));
    s->kicks[s->count].term = term;
    s->kicks[s->count].time = s->now;
    s->kicks[s->count++].size = step;
    return LF_OK;
}

static const schedule *schedule_of(const lf_hmc_term *terms, int count)
{
    schedule *s = scratch(1, sizeof *s);
    const lf_frame frame = lf_enter_locally(context);
    expect_ok(lf_leave(&frame, lf_integrate(context, terms, count, (lf_moves){note_update, note_kick, s})));
    expect_near(s->now, 1.0, 1e-14);
    return s;
}

/* In MILC's units, one step lasts 2. */
DEFINE_TEST(three_gauge_steps_to_one_are_milcs_3g1f)
{
    static const double times[] = {0.4 / 3, 0.4, 1.6 / 3, 2.4 / 3, 3.6 / 3, 4.4 / 3, 1.6, 5.6 / 3};
    const schedule *s = schedule_of((const lf_hmc_term[]){{.steps = 3}, {.steps = 1}}, 2);
    assert_int_equal(s->count, COUNT(times));
    for (int i = 0; i < s->count; i++) {
        const bool is_quark = i == 1 || i == 6;
        assert_int_equal(s->kicks[i].term, is_quark);
        expect_near(2 * s->kicks[i].time, times[i], 1e-14);
        expect_near(2 * s->kicks[i].size, is_quark ? 1 : 1.0 / 3, 1e-14);
    }
}

/* Kicks at one time commute, so each term is followed by itself. */
static void expect_symmetric(const schedule *s, int term)
{
    double total = 0;
    for (int i = 0, k = s->count; i < s->count; i++) {
        if (s->kicks[i].term != term)
            continue;
        while (s->kicks[--k].term != term)
            continue;
        expect_below(fabs(s->kicks[i].time + s->kicks[k].time - 1), 1e-13);
        expect_near(s->kicks[i].size, s->kicks[k].size, 1e-11);
        total += s->kicks[i].size;
    }
    expect_near(total, 1.0, 1e-13);
}

DEFINE_TEST(any_nesting_reads_the_same_backwards)
{
    static const int steps[][3] = {{1, 1, 1}, {1, 3, 9}, {2, 3, 7}, {5, 10, 25}, {4, 4, 2}};
    for (size_t i = 0; i < 27 * COUNT(steps); i++) {
        const int *own = steps[i / 27];
        const lf_hmc_term terms[] = {{NULL, (lf_integrator)(i % 3), own[0]},
                                     {NULL, (lf_integrator)(i / 3 % 3), own[1]},
                                     {NULL, (lf_integrator)(i / 9 % 3), own[2]}};
        const schedule *s = schedule_of(terms, 3);
        for (int term = 0; term < 3; term++)
            expect_symmetric(s, term);
    }
}

/* Two unlike terms, of which the second has twice the steps. */
static lf_hmc_params nested_params(lf_integrator outer, lf_integrator inner, int steps)
{
    static const char *const loops[] = {"xyXY", "ztZT"};
    static const double weights[] = {0.5, 0.7};
    static const lf_gauge_action actions[] = {
        {sizeof *actions, .loops = loops, .weights = weights, .count = 2}, {sizeof *actions, .plaquette = 2}};
    lf_action_term *terms = scratch(2, sizeof *terms);
    lf_hmc_term *scales = scratch(2, sizeof *scales);
    for (int i = 0; i < 2; i++) {
        terms[i].size = sizeof *terms;
        expect_ok(lf_gauge_action_term(context, &actions[i], &terms[i]));
        scales[i] = (lf_hmc_term){&terms[i], i ? inner : outer, steps << i};
    }
    return (lf_hmc_params){.size = sizeof(lf_hmc_params), .terms = scales, .count = 2, .length = 0.5};
}

static double energy_of(const lf_hmc_params *p, const lf_field *links, const lf_field *momenta)
{
    return kinetic_energy(momenta) + value_of(p->terms[0].term, links) + value_of(p->terms[1].term, links);
}

static double delta_h_of(lf_hmc_params p)
{
    lf_field *links = thermal_links(), *momenta = drawn_for(links, 3);
    const double before = energy_of(&p, links, momenta);
    expect_ok(lf_hmc_integrate(links, momenta, &p));
    return energy_of(&p, links, momenta) - before;
}

DEFINE_TEST(delta_h_falls_with_the_order)
{
    for (lf_integrator i = LF_OMELYAN; i <= LF_FOURTH_ORDER; i++) {
        /* Omelyan's leading error is so small that the next hides it until the steps are short. */
        const int steps = i == LF_OMELYAN ? 32 : 8;
        const double order =
            log2(delta_h_of(nested_params(i, i, steps)) / delta_h_of(nested_params(i, i, 2 * steps)));
        expect_below(fabs(order - (i == LF_FOURTH_ORDER ? 4 : 2)), 0.15);
    }
}

DEFINE_TEST(a_reversed_trajectory_returns_to_rounding)
{
    const lf_field *start = thermal_links(), *drawn = drawn_for(start, 4);
    for (int i = 0; i < 9; i++) {
        lf_hmc_params p = nested_params((lf_integrator)(i % 3), (lf_integrator)(i / 3), 2);
        lf_field *links = copy_of(start), *momenta = copy_of(drawn);
        expect_ok(lf_hmc_integrate(links, momenta, &p));
        expect_true(distance_between(links, start) > 0.1);
        /* One goes back in time, and the other forwards with the momenta turned round. */
        p.length *= i % 2 ? -1 : 1;
        expect_ok(lf_blas_scale(i % 2 ? 1 : -1, momenta));
        expect_ok(lf_hmc_integrate(links, momenta, &p));
        expect_ok(lf_blas_scale(i % 2 ? 1 : -1, momenta));
        expect_below(distance_between(links, start), 1e-13);
        expect_below(distance_between(momenta, drawn), 1e-13);
    }
}

/* A term without a force, whose value jumps during a trajectory. */
typedef struct {
    double jump, poison;
    lf_status failure;
    bool has_moved;
    uint64_t seed;
} fake;

static lf_status fake_heat_bath(void *data, const lf_field *links, uint64_t seed)
{
    (void)links;
    ((fake *)data)->seed = seed;
    ((fake *)data)->has_moved = false;
    return LF_OK;
}

static lf_status fake_value(void *data, const lf_field *links, double *action)
{
    (void)links;
    *action = ((fake *)data)->has_moved ? ((fake *)data)->jump : 0;
    return LF_OK;
}

static lf_status fake_force(void *data, lf_field *momenta, const lf_field *links, double step)
{
    (void)links, (void)step;
    fake *f = data;
    f->has_moved = true;
    return f->failure ? f->failure : lf_blas_scale(1 + f->poison, momenta);
}

static lf_status fake_trajectory(lf_field *links, fake fakes[2], int64_t number, lf_hmc_report *report)
{
    const lf_action_term terms[] = {
        {sizeof *terms, "first", &fakes[0], fake_heat_bath, fake_value, fake_force, NULL},
        {sizeof *terms, "second", &fakes[1], fake_heat_bath, fake_value, fake_force, NULL}};
    const lf_hmc_params p = {sizeof p,
                             (const lf_hmc_term[]){{&terms[0], LF_LEAPFROG, 1}, {&terms[1], LF_LEAPFROG, 1}},
                             2, .number = number};
    return lf_hmc_trajectory(links, &p, report, NULL);
}

DEFINE_TEST(the_accept_step_has_metropolis_odds_and_a_rejection_leaves_the_links)
{
    enum { TRIALS = 200 };
    lf_field *links = thermal_links();
    fake fakes[2] = {{.jump = 0.5}, {.jump = 0.7}};
    int accepted = 0;
    for (int i = 0; i < TRIALS; i++) {
        lf_field *before = copy_of(links);
        const uint64_t last_seed = fakes[0].seed;
        lf_hmc_report r = {.size = sizeof r};
        expect_ok(fake_trajectory(links, fakes, i, &r));
        expect_near(r.delta_h, 1.2, 1e-15);
        expect_true(r.accepted != same_bits(links, before) && r.plaquette == plaquette_of(links));
        expect_true(fakes[0].seed != fakes[1].seed && fakes[0].seed != last_seed);
        accepted += r.accepted;
        lf_field_destroy(before);
    }
    const double odds = exp(-1.2);
    expect_below(fabs(accepted - odds * TRIALS), 3 * sqrt(TRIALS * odds * (1 - odds)));
}

DEFINE_TEST(a_failure_is_no_rejection)
{
    lf_field *links = thermal_links(), *before = copy_of(links);
    expect_error(fake_trajectory(links, (fake[2]){[1].failure = LF_ERR_CONVERGENCE}, 0, NULL),
                 LF_ERR_CONVERGENCE, "the force of the term second failed");
    expect_error(fake_trajectory(links, (fake[2]){{.jump = INFINITY}}, 0, NULL), LF_ERR_NUMERIC,
                 "first is not finite");
    expect_error(fake_trajectory(links, (fake[2]){{.poison = 1e300}, {.poison = 1e300}}, 0, NULL),
                 LF_ERR_NUMERIC, "diverged");
    expect_true(same_bits(links, before));
}

DEFINE_TEST(the_size_of_a_force_is_measured_without_changing_a_bit)
{
    lf_field *links = thermal_links(), *twin = copy_of(links);
    lf_hmc_params p = nested_params(LF_LEAPFROG, LF_LEAPFROG, 1);
    p.length = 1e-6;
    const lf_field *force = force_of(p.terms[1].term, links);
    lf_force_size sizes[2];
    double largest;
    expect_ok(lf_hmc_trajectory(links, &p, NULL, sizes));
    expect_ok(lf_hmc_trajectory(twin, &p, NULL, NULL));
    expect_ok(lf_blas_max(force, &largest));
    expect_near(sizes[1].rms, sqrt(2 * kinetic_energy(force) / (4 * 256)), 1e-5);
    expect_near(sizes[1].largest, largest, 1e-5);
    expect_true(same_bits(links, twin));
}

DEFINE_TEST(mistakes_are_refused)
{
    lf_field *links = thermal_links();
    lf_hmc_params p = nested_params(LF_OMELYAN, LF_OMELYAN, 0);
    expect_error(lf_hmc_trajectory(links, &p, NULL, NULL), LF_ERR_ARGUMENT, "has 0 steps");
    p = nested_params(LF_OMELYAN, (lf_integrator)3, 1);
    expect_error(lf_hmc_trajectory(links, &p, NULL, NULL), LF_ERR_ARGUMENT, "no lf_integrator");
    p.terms = (const lf_hmc_term[]){{.steps = 1}, {.steps = 1}};
    expect_error(lf_hmc_trajectory(links, &p, NULL, NULL), LF_ERR_ARGUMENT, "term 0 lacks");
    p = nested_params(LF_OMELYAN, LF_OMELYAN, 1);
    expect_error(
        lf_hmc_trajectory(link_field(lf_field_lattice(links), .precision = LF_SINGLE), &p, NULL, NULL),
        LF_ERR_ARGUMENT, "double precision");
    expect_error(lf_hmc_integrate(links, NULL, &p), LF_ERR_ARGUMENT, "momenta is NULL");
    expect_error(lf_hmc_trajectory(fill_random(links, 1), &p, NULL, NULL), LF_ERR_NUMERIC, "SU(2)");
}

TEST_MAIN(TEST(momenta_are_independent_gaussians), TEST(three_gauge_steps_to_one_are_milcs_3g1f),
          TEST(any_nesting_reads_the_same_backwards), TEST(delta_h_falls_with_the_order),
          TEST(a_reversed_trajectory_returns_to_rounding),
          TEST(the_accept_step_has_metropolis_odds_and_a_rejection_leaves_the_links),
          TEST(a_failure_is_no_rejection), TEST(the_size_of_a_force_is_measured_without_changing_a_bit),
          TEST(mistakes_are_refused))
