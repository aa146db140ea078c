/* Wilson and clover quarks as terms of the action. */
#include "tests/support/dynamics.h"

enum { FIRST_NC = SANITIZED ? 3 : 2, LAST_NC = SANITIZED ? 3 : 4, MOST_TERMS = 3 };

static const double heavier[] = {0.11, 0.08};

static lf_field *rough_links(int nc, uint64_t seed)
{
    return fill_gauge(link_field(lattice_of(4, 6, 2, 8), .nc = nc), 0.3, seed);
}

/* Solving in double precision throughout spares the kernels of a second one. */
static lf_wilson_sea_params plain_wilson(void)
{
    return (lf_wilson_sea_params){.size = sizeof(lf_wilson_sea_params),
                                  .kappa = 0.125,
                                  .tolerance = 1e-13,
                                  .force_tolerance = 1e-12,
                                  .inner = LF_DOUBLE};
}

static lf_wilson_sea_params with_everything(void)
{
    lf_wilson_sea_params p = plain_wilson();
    p.csw = 1.3;
    p.anisotropy = 1.2;
    p.theta[0] = 0.3;
    p.stout_steps = 2;
    p.stout_rho = 0.11;
    p.hasenbusch = heavier;
    p.hasenbusch_count = 2;
    return p;
}

/* Term j is drawn from the seed j. The context frees them. */
static lf_action_term *drawn_terms(const lf_field *links, lf_wilson_sea_params params)
{
    lf_action_term *terms = scratch(MOST_TERMS, sizeof *terms);
    terms->size = sizeof *terms;
    expect_ok(lf_wilson_sea_terms(links, &params, terms));
    for (int j = 0; j <= params.hasenbusch_count; j++)
        expect_ok(terms[j].heat_bath(terms[j].data, links, (uint64_t)j));
    return terms;
}

/* The heat bath runs on other links, so that psi is not the noise that it drew. */
static void expect_forces_are_derivatives(int nc, lf_wilson_sea_params params)
{
    const lf_action_term *terms = drawn_terms(rough_links(nc, 1), params);
    for (int j = 0; j <= params.hasenbusch_count; j++)
        expect_force_is_derivative(&terms[j], rough_links(nc, 2), 1e-8);
}

DEFINE_TEST(each_force_is_the_derivative_of_its_action)
{
    for (int nc = FIRST_NC; nc <= LAST_NC; nc++)
        expect_forces_are_derivatives(nc, with_everything());
    expect_forces_are_derivatives(3, plain_wilson());
}

/* An exponent this large is taken in pieces. */
DEFINE_TEST(so_it_is_for_strong_smearing)
{
    lf_wilson_sea_params p = plain_wilson();
    p.periodic_time = true;
    p.kappa = 0.1;
    p.stout_steps = 1;
    p.stout_rho = 0.6;
    expect_forces_are_derivatives(3, p);
}

/* The even-odd operator at another kappa, from the public functions alone. */
static lf_linop *operator_at(const lf_field *links, const lf_wilson_sea_params *p, double kappa,
                             lf_wilson **op)
{
    lf_field *smeared = blank_like(links);
    lf_linop *M;
    const lf_smear_params stout = {sizeof stout, LF_SMEAR_STOUT, p->stout_steps, .rho = p->stout_rho};
    const lf_wilson_params params = {sizeof params, kappa, p->csw, .anisotropy = p->anisotropy,
                                     .theta = {p->theta[0]}};
    expect_ok(lf_links_smear(smeared, links, &stout));
    expect_ok(lf_wilson_create(smeared, &params, op));
    expect_ok(lf_wilson_linop(*op, LF_EVEN, LF_ASYMMETRIC, &M));
    return M;
}

/* M v, or M^-1 v. */
static lf_field *times_m(const lf_field *links, const lf_wilson_sea_params *p, double kappa, bool inverse,
                         const lf_field *v)
{
    lf_wilson *op;
    lf_solver *solver;
    const lf_linop *M = operator_at(links, p, kappa, &op);
    const lf_solve_params params = {sizeof params, .tolerance = 1e-12, .inner = LF_DOUBLE};
    lf_field *out = blank_like(v);
    expect_ok(lf_solver_create(M, LF_KRYLOV_AUTO, NULL, &params, &solver));
    expect_ok(lf_linop_apply(inverse ? lf_solver_as_linop(solver) : M, false, out, v));
    return out;
}

static lf_field *noise_of(const lf_field *links, uint64_t seed)
{
    lf_field *noise = spinor_field(lf_field_lattice(links), .ns = 4, .parity = LF_EVEN);
    expect_ok(lf_spinor_noise(noise, LF_GAUSSIAN, seed));
    return noise;
}

static double norm2_of(const lf_field *v)
{
    double norm2;
    expect_ok(lf_blas_norm2(v, &norm2));
    return norm2;
}

DEFINE_TEST(the_factors_are_ratios_of_wilson_operators_on_stout_links)
{
    lf_wilson_sea_params p = with_everything();
    p.csw = 0;
    const double kappas[] = {p.kappa, heavier[0], heavier[1]};
    const lf_field *first = rough_links(3, 1), *then = rough_links(3, 2);
    const lf_action_term *terms = drawn_terms(first, p);
    for (int j = 0; j < MOST_TERMS; j++) {
        const lf_field *noise = noise_of(first, (uint64_t)j),
                       *v = times_m(first, &p, kappas[j], false, noise);
        if (j + 1 < MOST_TERMS)
            v = times_m(then, &p, kappas[j + 1], false, times_m(first, &p, kappas[j + 1], true, v));
        expect_near(value_of(&terms[j], first), norm2_of(noise), 1e-11);
        expect_near(value_of(&terms[j], then), norm2_of(times_m(then, &p, kappas[j], true, v)), 1e-11);
    }
    expect_text(terms[1].name, "wilson 0.11/0.08");
    expect_text(terms[2].name, "wilson 0.08");
}

DEFINE_TEST(only_the_last_factor_has_the_clover_determinant_of_the_odd_sites)
{
    const lf_wilson_sea_params p = with_everything();
    const lf_field *links = rough_links(3, 1);
    const int *dims = lf_lattice_dims(lf_field_lattice(links));
    lf_wilson *op;
    operator_at(links, &p, p.kappa, &op);
    const double *packed = (const double *)values_of(lf_wilson_clover(op));
    double determinant = 0;
    for (int64_t i = 0; i < 2 * lf_lattice_volume(lf_field_lattice(links)); i++) {
        cplx block[36];
        plain_unpack_block(6, packed + 36 * i, block);
        determinant -= 2 * plain_parity(dims, i / 2) * log(cabs(plain_invert(6, block, NULL)));
    }
    const lf_action_term *terms = drawn_terms(links, p);
    expect_true(determinant > 1);
    for (int j = 0; j < MOST_TERMS; j++)
        expect_near(value_of(&terms[j], links),
                    norm2_of(noise_of(links, (uint64_t)j)) + (j == MOST_TERMS - 1 ? determinant : 0), 1e-11);
}

/* The change of K + S along a trajectory with the light factor on the coarser time scale. */
static double integrate(const lf_action_term *terms, lf_field *links, lf_field *momenta, int steps,
                        double length)
{
    const lf_hmc_term scales[] = {{&terms[0], LF_LEAPFROG, steps}, {&terms[1], LF_OMELYAN, steps}};
    const lf_hmc_params params = {sizeof params, scales, COUNT(scales), .length = length};
    double before, after;
    expect_ok(lf_momenta_kinetic_energy(momenta, &before));
    before += value_of(&terms[0], links) + value_of(&terms[1], links);
    expect_ok(lf_hmc_integrate(links, momenta, &params));
    expect_ok(lf_momenta_kinetic_energy(momenta, &after));
    return after + value_of(&terms[0], links) + value_of(&terms[1], links) - before;
}

DEFINE_TEST(a_trajectory_is_of_second_order_and_reversible)
{
    lf_wilson_sea_params p = with_everything();
    p.hasenbusch_count = 1;
    const lf_field *first = rough_links(3, 1);
    const lf_action_term *terms = drawn_terms(first, p);
    lf_field *drawn = momenta_for(first);
    expect_ok(lf_momenta_draw(drawn, 3));
    lf_field *links = copy_of(first), *momenta = copy_of(drawn);
    const double coarse = integrate(terms, links, momenta, 2, 0.05);
    expect_true(distance_between(links, first) > 0.01);
    expect_below(fabs(coarse + integrate(terms, links, momenta, 2, -0.05)), 1e-10);
    expect_below(distance_between(links, first), 1e-14);
    expect_below(distance_between(momenta, drawn), 1e-13);
    expect_near(coarse / integrate(terms, links, momenta, 4, 0.05), 4.0, 0.1);
}

DEFINE_TEST(a_solve_that_fails_is_an_error_and_moves_nothing)
{
    lf_wilson_sea_params p = plain_wilson();
    p.max_iterations = 3;
    const lf_field *links = rough_links(3, 1);
    const lf_action_term *term = drawn_terms(links, p);
    lf_field *momenta = momenta_for(links);
    double action;
    expect_error(term->value(term->data, links, &action), LF_ERR_CONVERGENCE, "iteration limit");
    expect_error(term->force(term->data, momenta, links, 1), LF_ERR_CONVERGENCE, "iteration limit");
    expect_true(same_bits(momenta, momenta_for(links)));
}

#define expect_refused(links, message, ...)                                                                  \
    expect_error(lf_wilson_sea_terms(                                                                        \
                     links, &(lf_wilson_sea_params){sizeof(lf_wilson_sea_params), __VA_ARGS__}, terms),      \
                 LF_ERR_ARGUMENT, message)

DEFINE_TEST(mistakes_are_refused_before_any_trajectory)
{
    lf_field *links = rough_links(3, 1);
    lf_action_term terms[MOST_TERMS] = {{.size = sizeof *terms}};
    expect_refused(links, "kappa is 0", .kappa = 0);
    expect_refused(links, "hasenbusch has 0.11 after a kappa of 0.1;", 0.1, .hasenbusch = heavier,
                   .hasenbusch_count = 2);
    expect_refused(links, "hasenbusch_count is 1", 0.1, .hasenbusch_count = 1);
    expect_refused(links, "-1 steps of 0.1", 0.1, .stout_steps = -1, .stout_rho = 0.1);
    expect_refused(links, "1 for the force", 0.1, .force_tolerance = 1);
    expect_refused(links, "multigrid", 0.1, .method = LF_MULTIGRID);

    const lf_wilson_sea_params p = plain_wilson();
    double action;
    expect_ok(lf_wilson_sea_terms(links, &p, terms));
    expect_error(terms->value(terms->data, links, &action), LF_ERR_STATE, "until its heat bath");
    expect_error(terms->heat_bath(terms->data, rough_links(2, 1), 1), LF_ERR_ARGUMENT, "links of nc 3");
    terms->destroy(terms->data);

    cplx *values = values_of(links);
    for (int64_t site = 4 * 6 * 2 * 7; site < 4 * 6 * 2 * 8; site++)
        memset(values + (4 * site + 3) * 9, 0, 9 * sizeof *values);
    expect_refused(set_values(links, values), "open boundaries", .kappa = 0.1);
}

TEST_MAIN(TEST(each_force_is_the_derivative_of_its_action), TEST(so_it_is_for_strong_smearing),
          TEST(the_factors_are_ratios_of_wilson_operators_on_stout_links),
          TEST(only_the_last_factor_has_the_clover_determinant_of_the_odd_sites),
          TEST(a_trajectory_is_of_second_order_and_reversible),
          TEST(a_solve_that_fails_is_an_error_and_moves_nothing),
          TEST(mistakes_are_refused_before_any_trajectory))
