/* A plain MPI program that keeps its own arrays, in MILC's order, and uses latforge only to solve.
 * Its links are a constant U(1) field, where the norm of a propagator is a sum over momenta. */
#include <complex.h>
#include <latforge/latforge.h>
#include <latforge/mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { X = 4, Y = 6, Z = 4, T = 8 };
static const double mass = 0.25, one_hop = 9.0 / 8, three_hop = -1.0 / 24;

typedef double complex matrix[3][3], vector[3];

/* Each rank has some whole time slices, with the even sites first. */
static int first_slice, sites;
static matrix (*fat)[4], (*lng)[4];
static vector *source, *solution;
static lf_context *context;

static void check(lf_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", lf_context_error(context));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

/* As in MILC, the links carry the staggered phases and the sign of antiperiodic time. */
static void build_links(double angle)
{
    for (int n = 0; n < sites; n++) {
        const int x = n % X, y = n / X % Y, z = n / X / Y % Z, t = first_slice + n / X / Y / Z;
        const int place = (x + y + z + t) % 2 * sites / 2 + n / 2;
        const int fat_signs[] = {t, t + x, t + x + y, t >= T - 1},
                  long_signs[] = {t, t + x, t + x + y, t >= T - 3};
        for (int mu = 0; mu < 4; mu++)
            for (int c = 0; c < 3; c++) {
                fat[place][mu][c][c] = (fat_signs[mu] % 2 ? -one_hop : one_hop) * cexp(I * angle);
                lng[place][mu][c][c] = (long_signs[mu] % 2 ? -three_hop : three_hop) * cexp(3 * I * angle);
            }
    }
}

static double exact_norm(double angle)
{
    double sum = 0;
    for (int n = 0; n < X * Y * Z * T; n++) {
        const int k[] = {n % X, n / X % Y, n / X / Y % Z, n / X / Y / Z};
        const double turns[] = {1.0 * k[0] / X, 1.0 * k[1] / Y, 1.0 * k[2] / Z, (k[3] + 0.5) / T};
        double energy2 = mass * mass;
        for (int mu = 0; mu < 4; mu++) {
            const double p = 2 * acos(-1) * turns[mu] + angle;
            energy2 += pow(one_hop * sin(p) + three_hop * sin(3 * p), 2);
        }
        sum += 1 / (4 * energy2);
    }
    return sum / (X * Y * Z * T);
}

static double solution_norm(void)
{
    double sum = 0;
    for (int n = 0; n < sites; n++)
        for (int c = 0; c < 3; c++)
            sum += creal(solution[n][c] * conj(solution[n][c]));
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static lf_field *wrap_links(lf_lattice *lattice, void *array, lf_boundary_sign sign)
{
    const lf_field_params params = {.size = sizeof params,
                                    .kind = LF_LINKS,
                                    .order = LF_MILC,
                                    .location = LF_ON_HOST,
                                    .phases = LF_MILC_PHASES,
                                    .boundary_sign = sign};
    lf_field *field;
    check(lf_field_wrap(lattice, &params, &array, sites * sizeof *fat, &field));
    return field;
}

static lf_field *wrap_vectors(lf_lattice *lattice, void *array)
{
    const lf_field_params params = {
        .size = sizeof params, .order = LF_SPACE_SPIN_COLOR, .location = LF_ON_HOST};
    lf_field *field;
    check(lf_field_wrap(lattice, &params, &array, sites * sizeof *source, &field));
    return field;
}

/* Returns the number of wrong answers. */
static int solve_on_three_fields(lf_lattice *lattice, int rank)
{
    lf_field *our_fat = wrap_links(lattice, fat, LF_ONE_HOP_SIGN);
    lf_field *our_long = wrap_links(lattice, lng, LF_THREE_HOP_SIGN);
    lf_field *our_source = wrap_vectors(lattice, source), *our_solution = wrap_vectors(lattice, solution);
    lf_field *b, *x;
    check(lf_field_create(lattice, NULL, &b));
    check(lf_field_create(lattice, NULL, &x));
    const lf_solve_params params = {.size = sizeof params, .mass = mass, .tolerance = 1e-12};
    lf_staggered *op = NULL;
    int wrong = 0;
    for (int step = 0; step < 3; step++) {
        const double angle = 0.2 * step;
        build_links(angle);
        check(op ? lf_staggered_replace_links(op, our_fat, our_long)
                 : lf_staggered_create_from_links(our_fat, our_long, NULL, &op));
        check(lf_field_copy(b, our_source));
        check(lf_staggered_solve(op, &params, x, b, NULL));
        check(lf_field_copy(our_solution, x));
        const double norm = solution_norm(), exact = exact_norm(angle);
        wrong += !(fabs(norm / exact - 1) < 1e-10);
        if (rank == 0)
            printf("angle %.1f: |x|^2 = %.10f, exactly %.10f\n", angle, norm, exact);
    }
    return wrong;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    const lf_context_params params = {.size = sizeof params, .division.grid = {1, 1, 1, ranks}};
    lf_lattice *lattice;
    check(lf_context_create_on(MPI_COMM_WORLD, &params, &context));
    check(lf_lattice_get(context, (int[]){X, Y, Z, T}, &lattice));

    first_slice = rank * (T / ranks);
    sites = X * Y * Z * (T / ranks);
    fat = calloc(sites, sizeof *fat);
    lng = calloc(sites, sizeof *lng);
    source = calloc(sites, sizeof *source);
    solution = calloc(sites, sizeof *solution);
    if (!fat || !lng || !source || !solution)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    source[0][0] = rank == 0;
    const int wrong = solve_on_three_fields(lattice, rank);

    lf_context_destroy(context);
    free(fat);
    free(lng);
    free(source);
    free(solution);
    MPI_Finalize();
    return wrong;
}
