/* The library inside an MPI program. test_ranks runs it on three ranks. */
#include "qcd/multigrid/multigrid.h"

#include "tests/support/multigrid.h"

#include <latforge/mpi.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static int rank;
static const int shape[4] = {4, 2, 2, 2};

static lf_context_params usual_params(void)
{
    return (lf_context_params){
        .size = sizeof(lf_context_params), .backend = test_backend(), .tuning = LF_TUNING_OFF};
}

/* The first rank's, as each has its own folder. */
static const char *common_file(const char *name)
{
    char *path = scratch(4096, 1);
    snprintf(path, 4096, "%s", temporary(name));
    MPI_Bcast(path, 4096, MPI_CHAR, 0, MPI_COMM_WORLD);
    return path;
}

static void expect_usable(lf_lattice *lattice)
{
    lf_field *x = spinor_field(lattice, .nc = 3);
    double norm = 0;
    expect_ok(lf_spinor_corner_wall(x, lf_lattice_dims(lattice)[3] - 1, 0, 1) || lf_blas_norm2(x, &norm));
    expect_true(norm == 2);
}

DEFINE_TEST(an_error_on_one_rank_comes_back_on_all)
{
    lf_lattice *lattice = divided_lattice(shape, 0, LF_POLICY_AUTO), *other;
    lf_field *x = spinor_field(lattice, .nc = 3), *u = fill_by_place(link_field(lattice, .nc = 3), 1), *made;
    lf_staggered *op;
    expect_error(lf_field_create(lattice,
                                 &(lf_field_params){sizeof(lf_field_params), .nc = 65536,
                                                    .count = rank == 1 ? 1 << 30 : 1},
                                 &made),
                 LF_ERR_MEMORY, "rank 1: out of");
    expect_true(!made);
    expect_error(lf_blas_axpy(1, rank == 2 ? u : x, x), LF_ERR_ARGUMENT, "rank 2: ");
    expect_ok(
        lf_staggered_create(u, &(lf_staggered_params){sizeof(lf_staggered_params), LF_NAIVE, .u0 = 1}, &op));
    lf_field *y = spinor_field(lattice, .nc = 3);
    /* Before the kernels are loaded, and again when the others are already sending. */
    for (int round = 0; round < 2; round++) {
        expect_error(lf_staggered_apply(op, 1, rank == round ? x : y, x), LF_ERR_ARGUMENT,
                     "two different fields");
        expect_ok(lf_staggered_apply(op, 1, y, x) || lf_field_zero(x));
    }
    expect_error(lf_staggered_solve(op, &(lf_solve_params){sizeof(lf_solve_params), .mass = 1 + (rank == 1)},
                                    y, x, NULL),
                 LF_ERR_RANKS, "the solver's parameters");
    expect_error(lf_lattice_get(context, (int[]){2, 2, 2, rank ? 6 : 12}, &other), LF_ERR_RANKS,
                 "the lattice");
    expect_error(rank ? lf_field_zero(x) : lf_spinor_noise(x, (lf_distribution)9, 1), LF_ERR_ARGUMENT,
                 "rank 0: ");
    expect_error(rank ? lf_field_zero(x) : lf_field_copy(x, y), LF_ERR_RANKS, "not all in");
    expect_ok(lf_blas_axpy(1, x, y) || lf_blas_scale(2, y));
    expect_error(rank ? lf_blas_axpy(1, x, y) : lf_blas_scale(2, y), LF_ERR_RANKS, "its kernels");
    expect_error(lf_staggered_apply(op, rank, y, x), LF_ERR_RANKS, "arguments");
    expect_error(lf_staggered_create(
                     u, &(lf_staggered_params){sizeof(lf_staggered_params), .periodic_time = rank}, &op),
                 LF_ERR_RANKS, "the action's");
    expect_error(
        lf_links_generate(
            u, &(lf_generate_params){sizeof(lf_generate_params), .sweeps = 4, .thermalise = rank}, NULL),
        LF_ERR_RANKS, "the chain");
    lf_kernel *kernel;
    expect_ok(lf_kernel_from_json(lattice, "{\"kernel\": \"source\"}", &kernel) ||
              lf_spinor_point(x, (int[4]){0}, 0, 0));
    expect_error(
        lf_kernel_configure(kernel, &(lf_launch_config){sizeof(lf_launch_config), .grid = rank ? 7 : -1}),
        LF_ERR_ARGUMENT, "rank 0: grid");
    expect_true(lf_kernel_config(kernel, LF_BOTH)->grid == 0);
    expect_usable(lattice);
}

#define expect_differing(call) expect_error(call, LF_ERR_RANKS, "differ")

DEFINE_TEST(sources_and_noise_need_the_same_arguments_on_all_ranks)
{
    lf_lattice *lattice = divided_lattice(shape, 0, LF_POLICY_AUTO);
    lf_field *x = spinor_field(lattice, .nc = 3);
    const int odd = rank == 1;
    expect_differing(lf_spinor_point(x, (int[]){0, 0, 0, 2 * odd}, 0, 0));
    expect_differing(lf_spinor_point(x, (int[4]){0}, 0, odd));
    expect_differing(lf_spinor_corner_wall(x, odd, 0, 0));
    expect_differing(lf_spinor_noise(x, odd ? LF_Z2 : LF_Z4, 1));
    expect_differing(lf_spinor_noise(x, LF_Z2, UINT64_MAX - (uint64_t)odd));
    lf_ghosts *ghosts;
    expect_differing(lf_ghosts_create(
        x, &(lf_ghosts_params){sizeof(lf_ghosts_params), .precision = LF_SINGLE, .lends_rounded = odd},
        &ghosts));
    expect_usable(lattice);
}

/* Most are refused before a kernel is loaded, so there are few to compile. */
DEFINE_TEST(operations_on_spinors_need_the_same_arguments_on_all_ranks)
{
    lf_lattice *lattice = divided_lattice(shape, 0, LF_POLICY_AUTO);
    lf_field *x = spinor_field(lattice, .nc = 3, .ns = 4), *y = spinor_field(lattice, .nc = 3, .ns = 4),
             *u = fill_by_place(link_field(lattice, .nc = 3), 1),
             *clover = field_of(lattice, (lf_field_params){.kind = LF_CLOVER, .nc = 3});
    const int odd = rank == 1;
    expect_differing(lf_spinor_gamma(y, 1 + odd, x));
    expect_differing(lf_spinor_chiral(y, odd ? -1 : 1, x));
    expect_differing(lf_site_term_apply(y, &(lf_site_term){sizeof(lf_site_term), .twist = 1 + odd}, x));
    expect_differing(lf_spinor_shift(y, u, odd, LF_FORWARD, true, x));
    expect_differing(lf_spinor_shift(y, u, 3, LF_FORWARD, odd, x));
    expect_differing(lf_spinor_laplace(y, u, 3, 0.1 + odd, true, x));
    expect_differing(lf_spinor_wuppertal(x, u, 0.5 + odd, 1000000000));
    expect_differing(lf_links_field_strength(matrix_field(lattice, .nc = 3), u, 0, 1 + odd));
    expect_differing(lf_clover_build(clover, u, 0.1, 0.1 + odd));
    expect_differing(lf_clover_invert(clover, clover, 1 + odd, 0));
    expect_usable(lattice);
}

DEFINE_TEST(long_jobs_are_refused_before_they_change_the_links)
{
    lf_lattice *lattice = divided_lattice(shape, 0, LF_POLICY_AUTO);
    lf_field *u = fill_by_place(link_field(lattice, .nc = 3), 1);
    const lf_field *before = copy_of(u);
    const int odd = rank == 1;
    for (int bit = 0; bit < 64; bit += 63)
        expect_differing(lf_links_generate(
            u,
            &(lf_generate_params){sizeof(lf_generate_params), 6, (uint64_t)odd << bit, .sweeps = 1000000000},
            NULL));
    expect_differing(lf_links_heatbath(u, 6 + odd, 1, 0));
    expect_differing(lf_links_heatbath(u, 6, (uint64_t)odd, 0));
    expect_differing(lf_links_heatbath(u, 6, 1, odd));
    expect_differing(lf_links_fix_gauge(
        u, &(lf_gaugefix_params){sizeof(lf_gaugefix_params), .theta = odd ? 1e-9 : 1e-8}, NULL, NULL));
    expect_true(same_bits(u, before));
}

DEFINE_TEST(a_failed_local_step_comes_back_from_the_next_collective_call)
{
    lf_lattice *lattice = divided_lattice(shape, 0, LF_POLICY_AUTO);
    lf_ghosts *g;
    expect_ok(lf_ghosts_create(spinor_field(lattice, .nc = 3), NULL, &g));
    if (rank != 1)
        expect_ok(lf_ghosts_pack(g, LF_ALL_FACES, NULL));
    expect_true(lf_ghosts_gather(g, LF_ALL_FACES, NULL) == (rank == 1 ? LF_ERR_STATE : LF_OK));
    expect_error(lf_ghosts_start(g, LF_ALL_FACES, NULL), LF_ERR_STATE, "rank 1: the next step");
    expect_usable(lattice);
}

DEFINE_TEST(links_that_one_rank_refuses_are_replaced_on_none)
{
    lf_lattice *lattice = divided_lattice(shape, 0, LF_POLICY_AUTO);
    lf_field *u = fill_by_place(link_field(lattice, .nc = 3), 1),
             *v = fill_by_place(link_field(lattice, .nc = 3), 2);
    lf_staggered *op;
    expect_ok(lf_staggered_create_from_links(
        u, NULL, &(lf_staggered_params){sizeof(lf_staggered_params), .action = LF_NAIVE}, &op));
    expect_error(lf_staggered_replace_links(op, v, rank == 1 ? v : NULL), LF_ERR_ARGUMENT,
                 "rank 1: the naive action");
    expect_true(same_bits(lf_staggered_fat_links(op), u));
    expect_ok(lf_staggered_replace_links(op, v, NULL));
    expect_true(same_bits(lf_staggered_fat_links(op), v));
}

DEFINE_TEST(a_rank_that_leaves_strands_nobody)
{
    lf_field *x = spinor_field(divided_lattice(shape, 0, LF_POLICY_AUTO), .nc = 3);
    double norm;
    if (rank == 2)
        expect_error(lf_field_member_view(x, 5, &x), LF_ERR_ARGUMENT, "no member");
    for (int again = 0; again < 2 && rank != 2; again++)
        expect_error(lf_blas_norm2(x, &norm), LF_ERR_RANKS,
                     "rank 2 has left the job; its last error was: there is no member");
}

DEFINE_TEST(a_context_that_fails_on_one_rank_fails_on_all)
{
    lf_context_params params = usual_params();
    params.backend = rank == 1 ? (lf_backend)9 : params.backend;
    lf_context_destroy(context);
    expect_error(lf_context_create(&params, &context), LF_ERR_ARGUMENT, "rank 1: backend is 9");
}

DEFINE_TEST(groups_of_ranks_work_apart_with_the_same_bits)
{
    MPI_Comm group;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 1, -rank, &group);
    const lf_context_params params = usual_params();
    lf_context_destroy(context);
    expect_ok(lf_context_create_on(group, &params, &context));
    MPI_Comm_free(&group);
    expect_true(lf_context_describe(context)->ranks == (rank == 1 ? 1 : 2) &&
                lf_context_describe(context)->rank == (rank == 0));
    lf_lattice *lattice = lattice_of(4, 2, 2, 6);
    lf_field *x = spinor_field(lattice, .nc = 3);
    double own[2], all[3][2];
    expect_ok(lf_spinor_noise(x, LF_GAUSSIAN, 9) || lf_blas_norm2(x, &own[0]));
    /* Terms of very different sizes on different ranks. */
    cplx *values = values_of(x);
    for (int64_t i = 0; i < size_of(x); i++)
        values[i] *= lf_lattice_part(lattice)->origin[0] +
                                 plain_coordinate(lf_lattice_part(lattice)->extent, i / 3, 0) <
                             2
                         ? 1
                         : 1e-7;
    expect_ok(lf_blas_norm2(set_values(x, values), &own[1]));
    MPI_Allgather(own, 2, MPI_DOUBLE, all, 2, MPI_DOUBLE, MPI_COMM_WORLD);
    assert_memory_equal(all[0], all[1], sizeof own);
    expect_true(own[1] > 0.3 * own[0] && own[1] < 0.7 * own[0]);
}

/* As on a disk that fills up. */
static lf_status write_within(const lf_field *links, const char *path, rlim_t bytes)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max});
    const lf_status status = lf_gauge_write(links, path, NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    return status;
}

/* As on nodes that share no disk. */
static lf_status write_in_own_folder(const lf_field *links)
{
    char *usual = getcwd(scratch(4096, 1), 4096);
    expect_true(usual && chdir(temporary("")) == 0);
    const lf_status status = lf_gauge_write(links, "apart", NULL);
    expect_true(chdir(usual) == 0);
    return status;
}

DEFINE_TEST(ranks_write_the_file_that_one_process_would_and_read_their_parts)
{
    const char *together = common_file(text("long, with: colon %0200d", 0)), *alone = temporary("alone");
    lf_field *links = fill_by_place(
                 link_field(divided_lattice(shape, 0, LF_POLICY_AUTO), .precision = LF_SINGLE), 4),
             *read;
    expect_ok(lf_gauge_write(links, together, NULL) || lf_gauge_read(context, together, NULL, &read, NULL));
    expect_true(lf_field_reals(read) == 32 * 72 && same_bits(read, links));
    expect_error(lf_gauge_read(context, rank == 2 ? alone : together, NULL, &read, NULL), LF_ERR_INPUT,
                 "rank 2: ");
    expect_error(lf_gauge_write(links, text("%s/no", together), NULL), LF_ERR_OUTPUT, "cannot write");
    /* Each of these must leave the file as it is. */
    expect_error(write_within(links, together, 20000), LF_ERR_OUTPUT, "cannot write");
    expect_error(write_in_own_folder(links), LF_ERR_OUTPUT, "rank 1: ");
    cplx *values = values_of(links);
    values[36] = rank == 2 ? NAN : values[36];
    expect_error(lf_gauge_write(set_values(links, values), together, NULL), LF_ERR_NUMERIC, "site 1,0,0,4");

    lf_context_params params = usual_params();
    params.alone = true;
    lf_context_destroy(context);
    expect_ok(lf_context_create(&params, &context));
    expect_ok(lf_gauge_write(fill_by_place(link_field(lattice_of(4, 2, 2, 6), .precision = LF_SINGLE), 4),
                             alone, NULL));
    size_t sizes[2];
    const char *first = read_file(together, &sizes[0]), *second = read_file(alone, &sizes[1]);
    expect_true(sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* The norm of each time slice of a solution, on a lattice whose blocks are three sites long. */
static double *solve_by_multigrid(int grid_axis)
{
    lf_lattice_params divided = {sizeof divided, {6, 6, 6, 6}, .division.grid = {1, 1, 1, 1}};
    divided.division.grid[grid_axis] = lf_context_describe(context)->ranks;
    lf_lattice *lattice;
    expect_ok(lf_lattice_divide(context, &divided, &lattice));
    const lf_linop *M = clover_operator(fill_by_place(link_field(lattice, .nc = 3), 1), 0.12, 0);
    lf_multigrid *mg =
        multigrid_for(M, (lf_multigrid_params){.blocks = {{3, 3, 3, 2}, {1, 2, 1, 1}}, .vectors = {4, 2}});
    lf_field *b = fill_by_place(spinor_field(lattice, .ns = 4), 2), *x = blank_like(b);
    double *norms = scratch(6, sizeof *norms);
    expect_ok(lf_multigrid_solve(mg, NULL, x, b, NULL));
    expect_ok(lf_blas_run_slices("s = norm2(x)", LF_BOTH,
                                 (lf_arg[]){lf_arg_field("x", x), lf_arg_result("s", norms), lf_arg_end()}));
    expect_galerkin_identities(mg);
    return norms;
}

/* Along z, two ranks share each block, and one has no coarse site. */
DEFINE_TEST(multigrid_has_the_same_bits_on_ranks_in_another_order)
{
    lf_context_params params = usual_params();
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    lf_context_destroy(context);
    expect_ok(lf_context_create_on(reversed, &params, &context));
    MPI_Comm_free(&reversed);
    const double *along_z = solve_by_multigrid(2), *along_t = solve_by_multigrid(3);
    lf_context_destroy(context);
    params.alone = true;
    expect_ok(lf_context_create(&params, &context));
    const double *alone = rank ? along_z : solve_by_multigrid(0);
    for (int t = 0; t < 6; t++)
        expect_true(along_z[t] == alone[t] && along_t[t] == alone[t] && alone[t] > 0);
}

/* A job that moves to multigrid can then still go back on all ranks. */
DEFINE_TEST(all_ranks_hear_if_one_lacks_the_memory_for_multigrid)
{
    lf_lattice *lattice = divided_lattice(shape, 0, LF_POLICY_AUTO);
    const lf_linop *M = clover_operator(fill_by_place(link_field(lattice, .nc = 3), 1), 0.12, 0);
    for (int is_short = 0; is_short < 2; is_short++) {
        const lf_multigrid_params params = {.vectors = {is_short && rank == 1 ? 1 << 20 : 2}};
        bool fits;
        expect_ok(lf_multigrid_try_memory(M, &params, 12, &fits));
        expect_true(fits == !is_short);
    }
    expect_text(lf_context_error(context), "multigrid needs about");
    expect_usable(lattice);
}

/* The last test, for it ends MPI. */
DEFINE_TEST(a_context_may_outlive_mpi)
{
    lf_field *x = spinor_field(divided_lattice(shape, 0, LF_POLICY_AUTO), .nc = 3);
    MPI_Finalize();
    expect_error(lf_field_zero(x), LF_ERR_RANKS, "has left");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const struct CMUnitTest tests[] = {TEST(an_error_on_one_rank_comes_back_on_all),
                                       TEST(sources_and_noise_need_the_same_arguments_on_all_ranks),
                                       TEST(operations_on_spinors_need_the_same_arguments_on_all_ranks),
                                       TEST(long_jobs_are_refused_before_they_change_the_links),
                                       TEST(a_failed_local_step_comes_back_from_the_next_collective_call),
                                       TEST(links_that_one_rank_refuses_are_replaced_on_none),
                                       TEST(a_rank_that_leaves_strands_nobody),
                                       TEST(a_context_that_fails_on_one_rank_fails_on_all),
                                       TEST(groups_of_ranks_work_apart_with_the_same_bits),
                                       TEST(ranks_write_the_file_that_one_process_would_and_read_their_parts),
                                       TEST(multigrid_has_the_same_bits_on_ranks_in_another_order),
                                       TEST(all_ranks_hear_if_one_lacks_the_memory_for_multigrid),
                                       TEST(a_context_may_outlive_mpi)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
