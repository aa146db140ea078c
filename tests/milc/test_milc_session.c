/* Starting and ending under MILC, in good order or after an error. */
#include "tests/milc/caller.h"

DEFINE_TEST(pinned_memory_is_aligned_and_outlasts_the_library)
{
    char *memory = memset(qudaAllocatePinned(1000), 1, 1000);
    qudaFinalize();
    expect_true((uintptr_t)memory % 16 == 0 && memory[999] == 1);
    qudaFreePinned(memory);
    qudaFreePinned(NULL);
}

/* Runs in a process of its own. With several ranks, the last alone has the wrong precision. */
static void make_mistake(const char *mistake)
{
    milc_setup(NULL);
    double plaquettes[3];
    QudaMILCSiteArg_t *sites = make_sites(new_links(), NULL);
    const lf_context_info *info = lf_context_describe(context);
    if (strcmp(mistake, "precision") == 0)
        qudaPlaquettePhased(info->rank == info->ranks - 1 ? 3 : 2, plaquettes, sites, false);
    if (strcmp(mistake, "momenta") == 0)
        qudaMomAction(2, sites);
    if (strcmp(mistake, "weights") == 0)
        qudaHisqForce(2, 1, 0, 1, (double *[]){plaquettes}, (void *[]){NULL}, second_level, second_level,
                      NULL, NULL, NULL, NULL);
    if (strcmp(mistake, "grid") == 0)
        qudaInit((QudaInitArgs_t){QUDA_SILENT, {(int[]){4, 4, 4, 5}, (int[]){1, 1, 1, 1}, 0}});
    qudaFinalize();
    qudaPlaquettePhased(2, plaquettes, sites, false);
}

DEFINE_TEST(an_error_ends_the_job_with_its_cause)
{
    const char *self = built("tests/test_milc_session"), *leaks = "ASAN_OPTIONS=detect_leaks=0";
    expect_exit(run(leaks, self, "precision"), 1, "latforge: error: qudaPlaquettePhased: the precision is 3");
    expect_exit(run(leaks, self, "momenta"), 1, "qudaMomAction: the sites have no momenta");
    expect_exit(run(leaks, self, "weights"), 1, "where HISQ has 0.125");
    expect_exit(run(leaks, self, "grid"), 1, "even");
    expect_exit(run(leaks, self, "order"), 1, "qudaInit must come first");
    expect_exit(run(leaks, "LATFORGE_MILC_DEFLATE=12x", self, "order"), 1, "give a number of eigenvectors");
    expect_exit(mpirun(2, self, "precision"), 1, "the precision is 3");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {MILC_TEST(pinned_memory_is_aligned_and_outlasts_the_library),
                                       TEST(an_error_ends_the_job_with_its_cause)};
    if (argc > 1)
        make_mistake(argv[1]);
    return argc > 1 ? 0 : cmocka_run_group_tests(tests, NULL, NULL);
}
