/* What the test programs share. TEST_BACKEND (host or cuda) says where they run, and LATFORGE_SHARED where
 * the reference data is. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "cli/check/plain.h"

#include <cmocka.h>
#include <jansson.h>
#include <latforge/latforge.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Sanitized kernels are slow to compile and to run, so the longest lists are thinned for them. */
#ifdef __SANITIZE_ADDRESS__
#define SANITIZED true
#else
#define SANITIZED false
#endif

/* Each test gets a fresh context with tuning off, and a fresh folder. */
extern lf_context *context;
int test_setup(void **state);
int test_teardown(void **state);
#define TEST(function) cmocka_unit_test_setup_teardown(function, test_setup, test_teardown)
#define TEST_MAIN(...)                                                                                       \
    int main(void)                                                                                           \
    {                                                                                                        \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                     \
        cmocka_set_test_filter(getenv("TEST_CASES"));                                                        \
        return cmocka_run_group_tests(tests, NULL, NULL);                                                    \
    }
/* Defines a test. Most have no use for cmocka's state. */
#define DEFINE_TEST(name) static void name(void **state __attribute__((unused)))

lf_backend test_backend(void);
const char *test_backend_name(void);
/* Whether COVERAGE is "full", as under make test-full. */
bool is_full_run(void);

/* Replaces the context. Its warnings collect in `warnings`. */
extern char warnings[4096];
void reopen_context(lf_tuning tuning, const char *cache_dir);

void stop_test(const char *file, int line, const char *format, ...)
    __attribute__((noreturn, format(printf, 3, 4)));
#define expect(condition, ...) ((condition) ? (void)0 : stop_test(__FILE__, __LINE__, __VA_ARGS__))
#define expect_true(condition) expect(condition, "%s", #condition)
#define expect_ok(call) expect((call) == LF_OK, "%s: %s", #call, lf_context_error(context))
#define expect_text(text, part) expect(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)
#define expect_error(call, status, part)                                                                     \
    (expect((call) == (status), "%s did not give %s: %s", #call, #status, lf_context_error(context)),        \
     expect_text(lf_context_error(context), part))
#define expect_below(value, limit) check_below(value, limit, #value, __FILE__, __LINE__)
#define expect_near(value, wanted, relative) expect_below(fabs((value) - (wanted)) / fabs(wanted), relative)
void check_below(double value, double limit, const char *what, const char *file, int line);

/* Memory and text that last until the end of the test. */
void *scratch(size_t count, size_t size);
char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
json_t *keep_json(json_t *value);

/* files.c */
void files_setup(void);
void files_teardown(void);
char *temporary(const char *name);
char *write_file(const char *path, const void *bytes, size_t count);
char *write_text(const char *name, const char *content);
char *read_file(const char *path, size_t *count);
/* A path in the shared folder. Where that is absent the test is skipped, or in CI fails. */
const char *shared_folder(void);
char *shared_path(const char *name);
double number_at(const json_t *object, const char *key);
const char *string_at(const json_t *object, const char *key);

/* cases.c */
double number_in(const json_t *array, size_t index);
/* As the program takes it. */
char *position_of(const json_t *array);
/* `check` gets each case as its state. Under the sanitizers, only those whose name or gauge file has the text
 * `sanitized`. Returns the exit status. */
#define run_reference_cases(name, check, sanitized) run_reference_cases_of(name, NULL, check, sanitized)
/* The same for the cases of one kind. */
int run_reference_cases_of(const char *name, const char *kind, CMUnitTestFunction check,
                           const char *sanitized);

/* fields.c */
lf_lattice *lattice_of(int x, int y, int z, int t);
/* The lattice on which each rank has a part of these extents. */
lf_lattice *divided_lattice(const int part[4], int self_exchange, lf_policy policy);
lf_field *field_of(lf_lattice *lattice, lf_field_params params);
#define spinor_field(lattice, ...) field_of(lattice, (lf_field_params){.kind = LF_SPINOR, __VA_ARGS__})
#define link_field(lattice, ...) field_of(lattice, (lf_field_params){.kind = LF_LINKS, __VA_ARGS__})
#define matrix_field(lattice, ...) field_of(lattice, (lf_field_params){.kind = LF_MATRICES, __VA_ARGS__})
int64_t size_of(const lf_field *field); /* in complex numbers */
cplx *values_of(const lf_field *field);
lf_field *set_values(lf_field *field, const cplx *values);
lf_field *fill_random(lf_field *field, uint64_t seed);
/* The same on both parities, or SU(Nc) links, but each site's values follow from its place on the whole
 * lattice. */
lf_field *fill_by_place(lf_field *field, uint64_t seed);
/* Those values for a site, which may lie beyond the rank's part. */
void values_at(const lf_field *field, const int at[4], uint64_t seed, cplx *values);
/* SU(Nc) links at about `roughness` from the identity; 0 gives unit links. */
lf_field *fill_gauge(lf_field *links, double roughness, uint64_t seed);
lf_field *copy_of(const lf_field *field);
/* Views, which share the field's memory. */
lf_field *member_of(const lf_field *set, int member);
lf_field *view_of(lf_field *field, lf_parity parity);
double plaquette_of(const lf_field *links);
double distance_between(const lf_field *a, const lf_field *b);
bool same_bits(const lf_field *a, const lf_field *b);
/* A field in the same format, all NaN. */
lf_field *blank_like(const lf_field *field);

/* physics.c */
cplx inner_product(const lf_field *a, const lf_field *b);
/* g(x) v(x), or g(x) U_mu(x) g(x + mu)^+ */
lf_field *transformed(const lf_field *field, const cplx *g);
/* exp(ipx) times a fixed spinor. */
lf_field *fill_wave(lf_field *field, const double p[4]);
double distance_from_multiple(const lf_field *a, cplx factor, const lf_field *b);
/* |a - b| / |b| */
double relative_miss(const lf_field *a, const lf_field *b);

/* process.c */
typedef struct {
    int exit_status;
    char *out, *err;
} outcome;
/* A path in the build folder that this test program came from. */
char *built(const char *name);
/* `words` ends with NULL. In run(), leading words of the form NAME=value set the environment. */
outcome run_words(const char *const *words);
#define run(...) run_words((const char *[]){"env", __VA_ARGS__, NULL})
#define latforge(...) run(built("bin/latforge"), __VA_ARGS__, "--backend", test_backend_name())
/* Runs a program on several ranks, however few the cores, and ends one that hangs. Skips without MPI. */
void need_mpi(void);
/* The setting that preloads tests/doze.c, where that helps. */
const char *dozing(void);
#define run_among_ranks(...)                                                                                 \
    run("OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",                                      \
        "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_hwloc_base_binding_policy=none",                    \
        "OMPI_MCA_mpi_yield_when_idle=1", dozing(), "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader",           \
        "ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1", "timeout", "600", __VA_ARGS__)
#define mpirun(ranks, ...) (need_mpi(), run_among_ranks("mpirun", "-np", text("%d", ranks), __VA_ARGS__))
/* The one JSON object on stdout, from a run that must have ended with `exit_status`. */
json_t *json_of(outcome result, int exit_status);
extern const lf_write_params as_milc;
/* Inputs for the program: a 4x6x2x8 MILC file, and a spec of two naive hops. */
const char *gauge_file(double roughness);
const char *two_hops(void);
json_t *result_of(const json_t *output, size_t index);
#define expect_exit(result, status, part) check_exit(result, status, part, __FILE__, __LINE__)
void check_exit(outcome result, int exit_status, const char *part, const char *file, int line);

#endif
