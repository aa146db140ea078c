/* The eigensolver, deflation and files of eigenvectors, on the public API. */
#include "tests/support/support.h"

#define eigen_params(...) (&(lf_eigen_params){sizeof(lf_eigen_params), __VA_ARGS__})
#define solve_params(...) (&(lf_solve_params){sizeof(lf_solve_params), __VA_ARGS__})

static lf_eigenvectors *found_for(const lf_linop *A, const lf_eigen_params *params)
{
    lf_eigenvectors *set;
    expect_ok(lf_eigenvectors_find(A, params, &set));
    return set;
}

static lf_field *vector_of(const lf_eigenvectors *set, int index)
{
    const lf_field *all = lf_eigenvectors_describe(set)->vectors;
    const lf_field_params *p = lf_field_describe(all);
    lf_field *v = spinor_field(lf_field_lattice(all), .nc = p->nc, .ns = p->ns, .parity = p->parity);
    expect_ok(lf_eigenvectors_get(set, index, v));
    return v;
}

/* Over one of `slices` equal runs of a field's values. */
static cplx dot_on(const cplx *x, const cplx *y, int64_t size, int slices, int slice)
{
    cplx sum = 0;
    for (int64_t i = size / slices * slice; i < size / slices * (slice + 1); i++)
        sum += conj(x[i]) * y[i];
    return sum;
}

/* The vectors are orthonormal, and the residuals are the true ones, on the host. */
static void expect_eigenpairs(const lf_linop *A, const lf_eigenvectors *set, double tolerance)
{
    const lf_eigenvectors_info *info = lf_eigenvectors_describe(set);
    const cplx **vectors = (const cplx **)scratch((size_t)info->count, sizeof(cplx *));
    for (int i = 0; i < info->count; i++) {
        lf_field *v = vector_of(set, i), *product = blank_like(v);
        expect_ok(lf_linop_apply(A, false, product, v));
        const int64_t size = size_of(v);
        cplx *r = values_of(product);
        vectors[i] = values_of(v);
        for (int64_t k = 0; k < size; k++)
            r[k] -= info->values[k / (size / info->slices) * info->count + i] * vectors[i][k];
        for (int t = 0; t < info->slices; t++) {
            const double residual = sqrt(creal(dot_on(r, r, size, info->slices, t)));
            expect_below(residual, tolerance);
            expect_below(fabs(residual - info->residuals[t * info->count + i]), 1e-3 * residual + 1e-13);
            for (int j = 0; j <= i; j++)
                expect_below(cabs(dot_on(vectors[j], vectors[i], size, info->slices, t) - (i == j)),
                             tolerance);
        }
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Those of offset - N on unit links, for N over the first `axes`. */
static const double *free_spectrum(const int dims[4], int axes, int nc, double offset)
{
    const int count = nc * dims[0] * dims[1] * dims[2] * (axes == 4 ? dims[3] : 1);
    double *values = scratch((size_t)count, sizeof *values);
    for (int i = 0; i < count; i++) {
        values[i] = offset;
        for (int mu = 0, rest = i / nc; mu < axes; rest /= dims[mu++])
            values[i] -= 2 * cos(2 * M_PI * (rest % dims[mu]) / dims[mu]);
    }
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values;
}

static lf_status one_minus_neighbours(lf_field *out, const lf_field *in, bool dagger, void *links)
{
    (void)dagger;
    return lf_spinor_laplace(out, links, 4, 1, true, in);
}

DEFINE_TEST(an_indefinite_operator_of_ones_own_gives_every_copy_from_either_end_up_to_its_dimension)
{
    const int dims[] = {4, 2, 2, 4}, dimension = 3 * 64;
    lf_lattice *lattice = lattice_of(dims[0], dims[1], dims[2], dims[3]);
    const lf_operator op = {sizeof op, one_minus_neighbours,
                            .data = fill_gauge(link_field(lattice, .nc = 3), 0, 1)};
    const double *exact = free_spectrum(dims, 4, 3, 1);
    lf_linop *A;
    lf_eigenvectors *set;
    expect_ok(lf_linop_create(&op, spinor_field(lattice, .nc = 3), &A));
    const int counts[] = {1, 17, 50, dimension, dimension - 1};
    for (size_t k = 0; k < COUNT(counts); k += SANITIZED ? 2 : 1) {
        set = found_for(A, eigen_params(.count = counts[k], .highest = k % 2));
        for (int i = 0; i < counts[k]; i++)
            expect_below(
                fabs(lf_eigenvectors_describe(set)->values[i] - exact[k % 2 ? dimension - 1 - i : i]), 1e-12);
        expect_eigenpairs(A, set, LF_DEFAULT_TOLERANCE);
    }
    expect_error(lf_eigenvectors_find(A, eigen_params(.count = dimension + 1), &set), LF_ERR_ARGUMENT,
                 "dimension is only 192");
    expect_true(!set);
}

/* A slice's sites fill no whole tiles. Only the last slice is free, so only that one lacks copies at first.
 */
DEFINE_TEST(the_laplacian_has_its_own_eigenvectors_on_each_time_slice)
{
    const int dims[] = {6, 6, 2, 4}, count = 18;
    lf_lattice *lattice = lattice_of(dims[0], dims[1], dims[2], dims[3]);
    lf_field *links = fill_gauge(link_field(lattice, .nc = 3), 0, 1);
    const cplx *unit = values_of(links);
    cplx *mixed = values_of(fill_gauge(links, 0.3, 1));
    const int64_t slice = size_of(links) / dims[3];
    memcpy(mixed + 3 * slice, unit, (size_t)slice * sizeof *mixed);
    lf_linop *A;
    expect_ok(lf_linop_laplace(set_values(links, mixed), &A));
    const lf_eigenvectors *set = found_for(A, eigen_params(.count = count));
    const lf_eigenvectors_info *info = lf_eigenvectors_describe(set);
    expect_true(info->slices == 4);
    expect_eigenpairs(A, set, LF_DEFAULT_TOLERANCE);
    const double *exact = free_spectrum(dims, 3, 3, 6);
    const double *more = lf_eigenvectors_describe(found_for(A, eigen_params(.count = 2 * count)))->values;
    for (int i = 0; i < count; i++) {
        expect_below(fabs(info->values[3 * count + i] - exact[i]), 1e-12);
        expect_below(fabs(info->values[i] - more[i]), 1e-12);
    }
}

static lf_field *rough_links(uint64_t seed)
{
    return fill_gauge(link_field(lattice_of(4, 4, 4, 6), .nc = 3), 0.7, seed);
}

static lf_staggered *naive_quarks(void)
{
    lf_staggered *op;
    expect_ok(lf_staggered_create(
        rough_links(1), &(lf_staggered_params){sizeof(lf_staggered_params), .action = LF_NAIVE}, &op));
    return op;
}

static lf_linop *operator_on(lf_staggered *op, lf_parity parity)
{
    lf_linop *A;
    expect_ok(lf_staggered_linop(op, parity, &A));
    return A;
}

DEFINE_TEST(vectors_are_stored_in_the_least_precision_that_holds_the_tolerance)
{
    const lf_linop *A = operator_on(naive_quarks(), LF_EVEN);
    const double tolerances[] = {[LF_DOUBLE] = 1e-8, [LF_SINGLE] = 2e-6, [LF_HALF] = 2e-3};
    const double *exact = lf_eigenvectors_describe(found_for(A, eigen_params(.count = 10)))->values;
    for (lf_precision precision = LF_DOUBLE; precision <= LF_HALF; precision++) {
        const lf_eigenvectors *set =
            found_for(A, eigen_params(.count = 10, .tolerance = tolerances[precision]));
        const lf_eigenvectors_info *info = lf_eigenvectors_describe(set);
        expect_true(lf_field_describe(info->vectors)->precision == precision && !*warnings);
        expect_eigenpairs(A, set, tolerances[precision]);
        expect_below(fabs(info->values[9] - exact[9]), tolerances[precision]);
    }
}

static lf_status copy(lf_field *out, const lf_field *in, bool dagger, void *unused)
{
    (void)dagger, (void)unused;
    return lf_field_copy(out, in);
}

DEFINE_TEST(what_cannot_be_found_is_refused)
{
    lf_staggered *op = naive_quarks();
    lf_linop *A = operator_on(op, LF_EVEN);
    lf_eigenvectors *set;
    expect_error(lf_eigenvectors_find(A, NULL, &set), LF_ERR_ARGUMENT, "count is 0");
    expect_error(lf_eigenvectors_find(operator_on(op, LF_BOTH), eigen_params(.count = 1), &set),
                 LF_ERR_ARGUMENT, "not Hermitian");
    expect_error(lf_eigenvectors_find(A, eigen_params(.count = 1, .tolerance = 1e-17), &set), LF_ERR_NUMERIC,
                 "cannot be reached");
    expect_error(lf_eigenvectors_find(A, eigen_params(.count = 1, .precision = LF_SINGLE), &set),
                 LF_ERR_NUMERIC, "to single precision");
    expect_error(lf_eigenvectors_find(A, eigen_params(.count = 4, .tolerance = 6e-16), &set),
                 LF_ERR_CONVERGENCE, "stagnated at a true residual");
    expect_eigenpairs(A, set, 1e-13);
    expect_error(lf_eigenvectors_get(set, 4, vector_of(set, 0)), LF_ERR_ARGUMENT, "0 to 3");

    const lf_operator identity = {sizeof identity, .apply = copy};
    expect_ok(lf_linop_create(&identity, spinor_field(lattice_of(4, 4, 4, 6), .nc = 3), &A));
    expect_eigenpairs(A, found_for(A, eigen_params(.count = 9)), LF_DEFAULT_TOLERANCE);
    expect_ok(lf_linop_create(&identity, spinor_field(lattice_of(16, 16, 16, 128), .nc = 3), &A));
    expect_error(lf_eigenvectors_find(A, eigen_params(.count = 32000), &set), LF_ERR_MEMORY, "need 805 GB");
}

DEFINE_TEST(open_boundaries_add_no_zero_modes)
{
    lf_field *links = fill_gauge(link_field(lattice_of(2, 2, 2, 4), .nc = 3), 0.3, 1);
    cplx *u = values_of(links);
    for (int64_t i = size_of(links) / 4 * 3; i < size_of(links); i++)
        u[i] *= i / 9 % 4 != 3;
    lf_wilson *op;
    lf_linop *M, *A;
    lf_eigenvectors *set;
    expect_ok(lf_wilson_create(set_values(links, u),
                               &(lf_wilson_params){sizeof(lf_wilson_params), .kappa = 0.1, .csw = 1}, &op));
    expect_ok(lf_wilson_linop(op, LF_BOTH, LF_SYMMETRIC, &M) || lf_linop_normal(M, &A));
    set = found_for(A, eigen_params(.count = 5));
    expect_eigenpairs(A, set, LF_DEFAULT_TOLERANCE);
    expect_true(lf_eigenvectors_describe(set)->values[0] > 0.01);
    expect_error(lf_eigenvectors_find(A, eigen_params(.count = 193), &set), LF_ERR_ARGUMENT, "only 192");
}

/* The iterations of the lightest mass, once each solution has been checked. */
static int64_t solve_three_masses(lf_staggered *op, const lf_eigenvectors *set, lf_precision inner)
{
    const double masses[] = {0.05, 0.001, 0.6};
    lf_lattice *lattice = lattice_of(4, 4, 4, 6);
    lf_field *b = spinor_field(lattice, .count = 3), *x = spinor_field(lattice, .count = 9), *source,
             *solution;
    lf_solve_report reports[9] = {{.size = sizeof *reports}};
    /* On an even site, on an odd one, and on all. */
    for (int i = 0; i < 3; i++)
        expect_ok(
            lf_field_member_view(b, i, &source) ||
            (i < 2 ? lf_spinor_point(source, (int[]){i, 0, 0, 0}, 0, i) : lf_spinor_noise(source, LF_Z4, 1)));
    expect_ok(lf_staggered_solve(
        op, solve_params(.masses = masses, .mass_count = 3, .inner = inner, .eigenvectors = set), x, b,
        reports));
    for (int i = 0; i < 9; i++) {
        expect_ok(lf_field_member_view(b, i % 3, &source) || lf_field_member_view(x, i, &solution));
        lf_field *product = blank_like(source);
        expect_ok(lf_staggered_apply(op, masses[i / 3], product, solution));
        expect_below(relative_miss(product, source), 1.01 * LF_DEFAULT_TOLERANCE);
        expect_true(reports[i].deflated == (set ? 60 : 0) && reports[i].inner == inner);
    }
    return reports[3].iterations + reports[4].iterations + reports[5].iterations;
}

DEFINE_TEST(one_set_on_either_parity_deflates_many_sources_and_masses)
{
    lf_staggered *op = naive_quarks();
    const int64_t plain = solve_three_masses(op, NULL, LF_DOUBLE);
    for (lf_parity parity = LF_EVEN; parity <= LF_ODD; parity++) {
        const lf_eigenvectors *set =
            found_for(operator_on(op, parity), eigen_params(.count = 60, .tolerance = 1e-5));
        expect_below((double)solve_three_masses(op, set, parity == LF_EVEN ? LF_HALF : LF_DOUBLE),
                     0.5 * (double)plain);
    }
}

DEFINE_TEST(a_set_of_another_operator_is_refused)
{
    lf_staggered *op = naive_quarks();
    const lf_linop *A = operator_on(op, LF_EVEN);
    const lf_solve_params *params = solve_params(.eigenvectors = found_for(A, eigen_params(.count = 2)));
    const lf_field *b = fill_random(spinor_field(lattice_of(4, 4, 4, 6), .parity = LF_EVEN), 1);
    lf_solver *solver, *other;
    expect_ok(lf_solver_create(A, LF_CG, NULL, params, &solver) ||
              lf_solver_apply(solver, blank_like(b), b, NULL));
    expect_error(lf_solver_create(A, LF_GCR, NULL, params, &other), LF_ERR_ARGUMENT, "only CG");
    expect_error(lf_solver_create(operator_on(op, LF_ODD), LF_CG, NULL, params, &other), LF_ERR_ARGUMENT,
                 "parity is even");
    params = solve_params(.eigenvectors = found_for(A, eigen_params(.count = 2, .highest = true)));
    expect_error(lf_solver_create(A, LF_CG, NULL, params, &other), LF_ERR_ARGUMENT, "not the highest");

    lf_field *links = rough_links(1);
    cplx *u = values_of(links);
    u[100] += 1e-6;
    expect_ok(lf_staggered_replace_gauge(op, set_values(links, u)));
    expect_error(lf_solver_apply(solver, blank_like(b), b, NULL), LF_ERR_ARGUMENT, "other links");
}

static double big_endian_double(const char *bytes)
{
    uint64_t bits = 0;
    double value;
    for (int i = 0; i < 8; i++)
        bits = bits << 8 | (unsigned char)bytes[i];
    memcpy(&value, &bits, sizeof value);
    return value;
}

DEFINE_TEST(a_file_has_the_layout_of_the_manual_and_gives_the_set_back_unless_it_is_cut_or_damaged)
{
    const lf_eigenvectors *set = found_for(operator_on(naive_quarks(), LF_EVEN), eigen_params(.count = 3));
    const char *path = temporary("modes");
    lf_eigenvectors *again;
    expect_ok(lf_eigenvectors_write(set, path, "a <crc32> in words") ||
              lf_eigenvectors_read(context, path, NULL, &again));
    const lf_eigenvectors_info *a = lf_eigenvectors_describe(set), *b = lf_eigenvectors_describe(again);
    expect_true(b->count == 3 && same_bits(a->vectors, b->vectors));
    for (int i = 0; i < 3; i++)
        expect_true(a->values[i] == b->values[i] && a->residuals[i] == b->residuals[i]);

    /* The site 1,0,0,0 of the first field holds the second vector at 0,0,0,0. */
    size_t size;
    char *bytes = read_file(path, &size);
    const char *numbers = (char *)memmem(bytes, size, "scidac-binary-data", 18) + 128;
    for (int i = 0; i < 2; i++)
        expect_true(big_endian_double(numbers + 48 * i) == creal(values_of(vector_of(set, i))[0]));

    for (size_t length = 0; length < size - 8; length += length < 2000 || length > size - 400 ? 8 : 1000)
        expect_error(lf_eigenvectors_read(context, write_file(temporary("cut"), bytes, length), NULL, &again),
                     LF_ERR_INPUT, "cut short");
    const char *second =
        (char *)memmem(numbers, size - (size_t)(numbers - bytes), "scidac-private-record-xml", 25) - 16;
    expect_error(lf_eigenvectors_read(context, write_file(temporary("cut"), bytes, (size_t)(second - bytes)),
                                      NULL, &again),
                 LF_ERR_INPUT, "its 3 eigenvectors need 2");
    char *places[] = {(char *)numbers + 5, (char *)memmem(bytes, size, "<value>", 7) + 12};
    for (size_t i = 0; i < COUNT(places); i++) {
        *places[i] ^= 1;
        expect_error(
            lf_eigenvectors_read(context, write_file(temporary("damaged"), bytes, size), NULL, &again),
            LF_ERR_INPUT, "checksum mismatch");
        *places[i] ^= 1;
    }
    expect_true(!again);
    expect_error(lf_eigenvectors_read(context, gauge_file(0.3), NULL, &again), LF_ERR_INPUT,
                 "not a file of eigenvectors");
}

DEFINE_TEST(a_light_solve_says_once_what_deflation_would_save_and_the_program_then_saves_it)
{
    const char *gauge = temporary("gauge"), *modes = temporary("modes");
    expect_ok(lf_gauge_write(rough_links(1), gauge, NULL));
    const outcome plain = latforge("solve", gauge, "--action=naive", "--mass=0.002,0.001", "--json");
    const char *hint = strstr(plain.err, "(--deflate)");
    expect_true(hint && !strstr(hint + 1, "(--deflate)"));
    expect_true(!strstr(latforge("solve", gauge, "--action=naive", "--mass=0.2").err, "deflat"));
    expect_exit(latforge("eigen", gauge, "--action=naive", "--count=36", "--tol=1e-5", "-o", modes), 0,
                "single");
    const outcome deflated =
        latforge("solve", gauge, "--action=naive", "--mass=0.001", "--eigenvectors", modes, "--json");
    const json_t *before = result_of(json_of(plain, 0), 1), *after = result_of(json_of(deflated, 0), 0);
    expect_true(number_at(before, "deflated") == 0 && number_at(after, "deflated") == 36 &&
                !strstr(deflated.err, "deflat"));
    expect_below(number_at(after, "iterations"), 0.6 * number_at(before, "iterations"));
    expect_exit(latforge("solve", gauge, "--action=naive", "--time-bc=periodic", "--mass=0.1",
                         "--eigenvectors", modes),
                2, "another action");
    expect_exit(
        latforge("solve", gauge, "--action=naive", "--mass=1", "--eigenvectors", modes, "--deflate=2"), 2,
        "not both");
    expect_exit(
        latforge("solve", gauge, "--action=naive", "--mass=1", "--eigenvectors", modes, "--save", modes), 2,
        "eigenvectors");
    expect_exit(latforge("eigen", gauge, "--action=naive", "--count=1", "-o", gauge), 2,
                "gauge configuration");
}

TEST_MAIN(TEST(an_indefinite_operator_of_ones_own_gives_every_copy_from_either_end_up_to_its_dimension),
          TEST(the_laplacian_has_its_own_eigenvectors_on_each_time_slice),
          TEST(vectors_are_stored_in_the_least_precision_that_holds_the_tolerance),
          TEST(what_cannot_be_found_is_refused), TEST(open_boundaries_add_no_zero_modes),
          TEST(one_set_on_either_parity_deflates_many_sources_and_masses),
          TEST(a_set_of_another_operator_is_refused),
          TEST(a_file_has_the_layout_of_the_manual_and_gives_the_set_back_unless_it_is_cut_or_damaged),
          TEST(a_light_solve_says_once_what_deflation_would_save_and_the_program_then_saves_it))
