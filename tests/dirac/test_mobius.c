/* Domain-wall quarks: their identities, their solves, and their jobs. */
#include "tests/support/support.h"

static lf_field *links_of(int nc)
{
    return fill_gauge(link_field(lattice_of(4, 2, 2, 6), .nc = nc), 0.6, 1);
}

static const lf_mobius_params usual = {sizeof usual, .mass = 0.05, .ls = 4, .m5 = 1.7, .b5 = 1.6, .c5 = 0.6};

static lf_mobius *mobius_of(const lf_field *links, lf_mobius_params params)
{
    lf_mobius *op;
    expect_ok(lf_mobius_create(links, &params, &op));
    return op;
}

static lf_field *noise_on(const lf_field *links, int span, int vectors, uint64_t seed)
{
    return fill_random(spinor_field(lf_field_lattice(links), .nc = lf_field_describe(links)->nc, .ns = 4,
                                    .span = span, .count = span * vectors),
                       seed);
}

DEFINE_TEST(the_adjoint_is_the_adjoint)
{
    const lf_field *links = links_of(2);
    lf_mobius *op = mobius_of(links, usual);
    for (lf_parity parity = LF_EVEN; parity <= LF_BOTH; parity++) {
        lf_field *v[4];
        lf_linop *A;
        for (int i = 0; i < 4; i++)
            v[i] = fill_random(
                spinor_field(lf_field_lattice(links), .nc = 2, .ns = 4, .span = usual.ls, .parity = parity),
                i);
        expect_ok(lf_mobius_linop(op, parity, &A) || lf_linop_apply(A, false, v[2], v[1]) ||
                  lf_linop_apply(A, true, v[3], v[0]));
        expect_below(cabs(inner_product(v[0], v[2]) / inner_product(v[3], v[1]) - 1), 1e-12);
    }
}

/* m |q|^2 + |q_mid|^2 = Re eta^+ q, for any links and any source. */
static void expect_ward_identity(const lf_field *links, lf_mobius_params params, lf_precision inner)
{
    lf_field *eta = noise_on(links, 1, 1, 2), *quark = blank_like(eta), *midpoint = blank_like(eta);
    const lf_solve_params solve = {sizeof solve, .tolerance = 1e-11, .inner = inner};
    lf_solve_report report = {.size = sizeof report};
    lf_mobius *op = mobius_of(links, params);
    expect_ok(lf_mobius_propagator(op, &solve, quark, midpoint, eta, &report));
    expect_true(report.inner == inner && report.method == LF_CG);
    expect_near(creal(params.mass * inner_product(quark, quark) + inner_product(midpoint, midpoint)),
                creal(inner_product(eta, quark)), 1e-9);
    lf_mobius_destroy(op);
}

DEFINE_TEST(the_ward_identity_holds)
{
    expect_ward_identity(links_of(2), usual, LF_DOUBLE);
    if (SANITIZED)
        return;
    expect_ward_identity(links_of(2), usual, LF_HALF);
    for (int nc = 2; nc <= 4; nc++)
        for (int ls = 2; ls <= 32; ls += 2) {
            const lf_mobius_params params = {sizeof params,
                                             .mass = 0.2,
                                             ls,
                                             1.4,
                                             1 + 0.25 * (nc - 2),
                                             0.25 * (nc - 2),
                                             .anisotropy = nc == 2 ? 1.5 : 1,
                                             .theta = {0, nc == 2 ? 0.3 : 0}};
            if (is_full_run() || (nc == 2 && ls == 32) || (nc == 4 && ls == 2))
                expect_ward_identity(links_of(nc), params, LF_DOUBLE);
        }
}

DEFINE_TEST(each_vector_of_a_set_is_one_system)
{
    const lf_field *links = links_of(2), *b = noise_on(links, usual.ls, 2, 3);
    lf_mobius *op = mobius_of(links, usual);
    lf_field *x = blank_like(b), *product = blank_like(b);
    lf_solve_report reports[2] = {{.size = sizeof *reports}};
    lf_solve_params solve = {sizeof solve, .inner = LF_DOUBLE};
    double norms[2];
    expect_ok(lf_mobius_solve(op, &solve, x, b, reports) || lf_mobius_apply(op, false, product, x));
    expect_below(relative_miss(product, b), 1e-10);
    expect_true(reports[1].converged && reports[1].iterations > 0);
    expect_ok(lf_blas_norm2(b, norms));
    expect_near(norms[0] + norms[1], creal(inner_product(b, b)), 1e-13);
    solve.has_guess = true;
    expect_ok(lf_mobius_solve(op, &solve, x, b, reports));
    expect_true(reports[0].iterations + reports[1].iterations == 0);
}

/* A shift, however small, makes CG take its usual steps, through the operator's plain product. */
DEFINE_TEST(tapered_steps_reach_the_same_solution_sooner)
{
    const lf_field *links = links_of(2);
    const lf_field *b = fill_random(
        spinor_field(lf_field_lattice(links), .nc = 2, .ns = 4, .span = usual.ls, .parity = LF_ODD), 6);
    lf_field *x[] = {blank_like(b), blank_like(b)};
    lf_solve_report reports[] = {{.size = sizeof *reports}, {.size = sizeof *reports}};
    lf_linop *S;
    expect_ok(lf_mobius_linop(mobius_of(links, usual), LF_ODD, &S));
    for (int i = 0; i < 2; i++) {
        const lf_solve_params solve = {sizeof solve, .inner = LF_DOUBLE, .shifts = &(double){i * 1e-30},
                                       .shift_count = 1};
        lf_solver *solver;
        expect_ok(lf_solver_create(S, LF_CG, NULL, &solve, &solver) ||
                  lf_solver_apply(solver, x[i], b, &reports[i]));
    }
    expect_below(relative_miss(x[0], x[1]), 1e-8);
    expect(reports[0].iterations < reports[1].iterations, "%d and %d iterations", (int)reports[0].iterations,
           (int)reports[1].iterations);
}

DEFINE_TEST(more_sources_take_no_more_memory)
{
    const lf_field *links = links_of(2), *eta = noise_on(links, 1, 8, 4);
    lf_field *quark = blank_like(eta), *one, *first;
    lf_mobius *op = mobius_of(links, usual);
    const lf_solve_params solve = {sizeof solve, .tolerance = 1e-2, .inner = LF_DOUBLE,
                                   .residual_only = true};
    expect_ok(lf_field_member_view(quark, 0, &one) || lf_field_member_view((lf_field *)eta, 0, &first));
    expect_ok(lf_mobius_propagator(op, &solve, one, NULL, first, NULL));
    const double peak = (double)lf_context_describe(context)->peak_bytes;
    expect_ok(lf_mobius_propagator(op, &solve, quark, NULL, eta, NULL));
    expect_below((double)lf_context_describe(context)->peak_bytes, 1.05 * peak);
}

DEFINE_TEST(eigenvectors_from_a_file_deflate_the_solve)
{
    const lf_field *links = links_of(2), *b = noise_on(links, usual.ls, 1, 5);
    lf_mobius *op = mobius_of(links, usual);
    const lf_eigen_params wanted = {sizeof wanted, .count = 24, .tolerance = 1e-6, .precision = LF_DOUBLE};
    lf_linop *S, *normal;
    lf_eigenvectors *found, *read;
    expect_ok(lf_mobius_linop(op, LF_EVEN, &S) || lf_linop_normal(S, &normal) ||
              lf_eigenvectors_find(normal, &wanted, &found));
    expect_ok(lf_eigenvectors_write(found, temporary("modes"), NULL) ||
              lf_eigenvectors_read(context, temporary("modes"), NULL, &read));
    const lf_eigenvectors_info *info = lf_eigenvectors_describe(read);
    expect_true(info->count == wanted.count &&
                same_bits(info->vectors, lf_eigenvectors_describe(found)->vectors));
    lf_field *v =
                 spinor_field(lf_field_lattice(links), .nc = 2, .ns = 4, .span = usual.ls, .parity = LF_EVEN),
             *av = blank_like(v);
    expect_ok(lf_eigenvectors_get(read, info->count - 1, v) || lf_linop_apply(normal, false, av, v));
    expect_below(distance_from_multiple(av, info->values[info->count - 1], v), 1e-6);

    lf_field *plain = blank_like(b), *deflated = blank_like(b);
    lf_solve_params solve = {sizeof solve, .inner = LF_DOUBLE};
    lf_solve_report slow = {.size = sizeof slow}, fast = slow;
    expect_ok(lf_mobius_solve(op, &solve, plain, b, &slow));
    solve.eigenvectors = read;
    expect_ok(lf_mobius_solve(op, &solve, deflated, b, &fast));
    expect_below(relative_miss(deflated, plain), 1e-8);
    expect_below((double)fast.iterations, 0.8 * (double)slow.iterations);
    lf_mobius_params other = usual;
    other.mass *= 2;
    expect_error(lf_mobius_solve(mobius_of(links, other), &solve, deflated, b, NULL), LF_ERR_ARGUMENT,
                 "another action");
}

DEFINE_TEST(bad_parameters_and_fields_are_refused_by_name)
{
    const lf_field *links = links_of(2);
    const struct {
        lf_mobius_params params;
        const char *message;
    } cases[] = {{{sizeof usual, 0.1, 5, .m5 = 1.8}, "ls is 5"},
                 {{sizeof usual, 0.1, 4, .m5 = 2}, "m5 is 2"},
                 {{sizeof usual, 0.1, 4, .m5 = 0}, "m5 is 0"},
                 {{sizeof usual, NAN, 4, .m5 = 1}, "the mass is nan"},
                 {{sizeof usual, 0.1, 4, .m5 = 1, .c5 = 3}, "c5 3"}};
    lf_mobius *op;
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(lf_mobius_create(links, &cases[i].params, &op), LF_ERR_ARGUMENT, cases[i].message);
    op = mobius_of(links, usual);
    lf_field *flat = noise_on(links, 1, usual.ls, 1), *whole = noise_on(links, usual.ls, 1, 1);
    expect_error(lf_mobius_apply(op, false, whole, flat), LF_ERR_ARGUMENT, "a span of 4");
    expect_error(lf_mobius_propagator(op, NULL, flat, NULL, flat, NULL), LF_ERR_ARGUMENT, "different fields");
    expect_error(lf_mobius_source(op, whole, flat), LF_ERR_ARGUMENT, "eta has a count of 4");
    expect_error(lf_blas_real_dot(flat, whole, (double[4]){0}), LF_ERR_ARGUMENT, "has a span of");
    expect_error(lf_field_create(lf_field_lattice(links),
                                 &(lf_field_params){sizeof(lf_field_params), .count = 6, .span = 4}, &flat),
                 LF_ERR_ARGUMENT, "span is 4");
}

#define solve_with(...) latforge("solve", gauge_file(0.3), "--action=mobius", __VA_ARGS__)

DEFINE_TEST(the_program_refuses_them_too)
{
    expect_exit(solve_with("--mass=0.1", "--ls=5", "--m5=1.8"), 2, "--ls is 5");
    expect_exit(solve_with("--mass=0.1", "--ls=4", "--m5=2"), 2, "--m5 is");
    expect_exit(solve_with("--mass=0.1", "--ls=4", "--m5=0"), 2, "--m5 is");
    expect_exit(solve_with("--mass=0.1,0.2", "--ls=4", "--m5=1"), 2, "take one");
    expect_exit(solve_with("--mass=0.1", "--m5=1"), 2, "--ls is needed by");
}

DEFINE_TEST(spectrum_has_the_same_bits_on_any_grid)
{
    if (SANITIZED)
        skip();
    const char *file = temporary("links"), *backend = text("--backend=%s", test_backend_name());
    const char *job = write_text("job.json", "{\"quarks\": {\"q\": {\"action\": \"mobius\", \"mass\": 0.3, "
                                             "\"ls\": 4, \"m5\": 1.5, \"b5\": 1.5, \"c5\": 0.5,"
                                             " \"tol\": 1e-4, \"inner\": \"double\"}}, \"correlators\": "
                                             "[{\"quarks\": [\"q\"], \"channels\": [\"meson_15_15\"]}]}");
    expect_ok(lf_gauge_write(fill_gauge(link_field(lattice_of(2, 4, 2, 4), .nc = 2), 0.4, 1), file, NULL));
    const json_t *alone = NULL;
    for (int ranks = 1; ranks <= 4; ranks *= 2) {
        const json_t *output =
            json_of(mpirun(ranks, built("bin/latforge"), "spectrum", job, file, "--json", backend,
                           text("--grid=1,%d,1,%d", 1 + ranks / 4, ranks > 1 ? 2 : 1)),
                    0);
        const json_t *found =
            json_object_get(json_array_get(json_object_get(output, "configurations"), 0), "correlators");
        alone = alone ? alone : found;
        expect_true(json_array_size(found) == 1 && json_equal(found, alone));
    }
}

#define QUARK                                                                                                \
    "\"action\": \"mobius\", \"mass\": 0.3, \"ls\": 4, \"m5\": 1.5, \"tol\": 1e-4, \"inner\": \"double\""

static const char *midpoint_job(const char *more)
{
    return text("{\"source\": \"point:0,0,0,2\", \"quarks\": {\"q\": {" QUARK
                "}, \"w\": {\"action\": \"wilson\", \"kappa\": 0.1}}, "
                "\"correlators\": [{\"channels\": [\"midpoint\", \"meson_1_1\"], %s}]}",
                more);
}

/* With two files, the jackknife's error is half the difference of their own ratios. */
DEFINE_TEST(spectrum_gives_the_residual_mass_of_an_ensemble)
{
    if (SANITIZED)
        skip();
    const char *files[] = {temporary("first"), temporary("second")}, *job = midpoint_job("\"quarks\": \"q\"");
    double midpoint[2], pion[2];
    for (int i = 0; i < 2; i++) {
        expect_ok(lf_gauge_write(fill_gauge(link_field(lattice_of(2, 2, 2, 6), .nc = 2), 0.4, 1 + i),
                                 files[i], NULL));
        const json_t *solved = result_of(
            json_of(latforge("solve", files[i], "--action=mobius", "--mass=0.3", "--ls=4", "--m5=1.5",
                             "--tol=1e-4", "--inner=double", "--source=point:0,0,0,2", "--json"),
                    0),
            0);
        const json_t *of_midpoint = json_object_get(solved, "midpoint"),
                     *of_pion = json_object_get(solved, "correlator");
        midpoint[i] = number_in(of_midpoint, 2) + number_in(of_midpoint, 4);
        pion[i] = number_in(of_pion, 2) + number_in(of_pion, 4);
    }
    const json_t *output = json_of(latforge("spectrum", job, files[0], files[1], "--fit=2,2", "--json"), 0);
    const json_t *found =
        json_object_get(json_array_get(json_object_get(output, "correlators"), 0), "midpoint");
    expect_near(number_in(json_object_get(found, "mass"), 0),
                (midpoint[0] + midpoint[1]) / (pion[0] + pion[1]), 1e-12);
    expect_near(number_in(json_object_get(found, "mass_error"), 0),
                fabs(midpoint[0] / pion[0] - midpoint[1] / pion[1]) / 2, 1e-9);

    expect_exit(latforge("spectrum", midpoint_job("\"quarks\": \"w\""), *files), 2, "one domain-wall quark");
    expect_exit(latforge("spectrum", midpoint_job("\"quarks\": [\"q\", \"w\"]"), *files), 2,
                "one domain-wall quark");
    expect_exit(latforge("spectrum", midpoint_job("\"quarks\": \"q\", \"momenta\": [0, 0, 1]"), *files), 2,
                "no momentum");
}

TEST_MAIN(TEST(spectrum_gives_the_residual_mass_of_an_ensemble), TEST(the_adjoint_is_the_adjoint),
          TEST(the_ward_identity_holds), TEST(each_vector_of_a_set_is_one_system),
          TEST(tapered_steps_reach_the_same_solution_sooner), TEST(more_sources_take_no_more_memory),
          TEST(eigenvectors_from_a_file_deflate_the_solve),
          TEST(bad_parameters_and_fields_are_refused_by_name), TEST(the_program_refuses_them_too),
          TEST(spectrum_has_the_same_bits_on_any_grid))
