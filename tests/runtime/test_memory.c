/* Each allocation fails in turn: the library's own, which the linker sends here, jansson's, and the device's.
 * A job then gives the right answer or LF_ERR_MEMORY, and its context stays usable. The sanitized run finds
 * any leak.
 *
 * A place is a chain of callers. Each fails once, the first time that it is reached. */
#include "runtime/core/context.h"
#include "tests/support/jobs.h"
#include "tests/support/specs.h"

#include <dirent.h>
#include <execinfo.h>
#include <glob.h>

enum { MAX_PLACES = 1 << 17, USUAL_CALLERS = 11, ALL_CALLERS = 64 };

static struct {
    uint64_t tried[MAX_PLACES];
    int callers, failures;
    bool jansson_is_exhausted;
} faults;

/* Until the run's one failure. Other threads are left alone. */
static _Thread_local bool is_armed;

static bool is_new_place(void)
{
    void *callers[ALL_CALLERS];
    uint64_t place = 0;
    for (int i = backtrace(callers, faults.callers); i-- > 0; place = random_bits(&place))
        place += (uintptr_t)callers[i];
    uint64_t *slot = &faults.tried[place % MAX_PLACES];
    while (*slot && *slot != place)
        slot = faults.tried + (slot - faults.tried + 1) % MAX_PLACES;
    const bool is_new = !*slot;
    *slot = place;
    return is_new;
}

static bool must_fail(void)
{
    const int cause = errno;
    const bool fails = is_armed && is_new_place();
    is_armed &= !fails;
    faults.failures += fails;
    errno = fails ? ENOMEM : cause;
    return fails;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WRAP(type, name, failure, parameters, ...)                                                           \
    type real_##name parameters __asm__("__real_" #name);                                                    \
    type failing_##name parameters __asm__("__wrap_" #name);                                                 \
    type failing_##name parameters                                                                           \
    {                                                                                                        \
        return must_fail() ? failure : real_##name(__VA_ARGS__);                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
WRAP(void *, malloc, NULL, (size_t size), size)
WRAP(void *, calloc, NULL, (size_t count, size_t size), count, size)
WRAP(void *, realloc, NULL, (void *old, size_t size), old, size)
WRAP(int, posix_memalign, ENOMEM, (void **memory, size_t alignment, size_t size), memory, alignment, size)
WRAP(char *, strdup, NULL, (const char *string), string)
WRAP(FILE *, fopen, NULL, (const char *path, const char *mode), path, mode)
WRAP(FILE *, fdopen, NULL, (int descriptor, const char *mode), descriptor, mode)
WRAP(intptr_t, iconv_open, -1, (const char *to, const char *from), to, from)

/* jansson 2.14 does not notice when its token buffer fails to double: it drops a character, or overruns the
 * buffer, and reports only a later failure. So after such a request its memory stays exhausted. */
static void *jansson_allocate(size_t size)
{
    if (faults.jansson_is_exhausted) {
        errno = ENOMEM;
        return NULL;
    }
    void *memory = failing_malloc(size);
    faults.jansson_is_exhausted = !memory && size >= 32 && !(size & (size - 1));
    return memory;
}

static const lf_backend_table *real_backend;

static lf_status device_allocate(lf_device *device, size_t bytes, bool pinned, void **memory)
{
    return must_fail() ? LF_FAIL(device->error, LF_ERR_MEMORY, "out of device memory")
                       : real_backend->allocate(device, bytes, pinned, memory);
}

static int open_files(void)
{
    DIR *folder = opendir("/proc/self/fd");
    expect_true(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* Leaves its answer, or its message if it fails. */
typedef lf_status attempt(const void *input, double *answer, lf_error *error);

/* Repeats the attempt until it reaches no new place. Every success must give `wanted`. One that outlives its
 * failure has passed the later places untried, so `forget` then drops what it has remembered. */
static void fail_in_turn(attempt *try, void (*forget)(void), const void *input, double wanted)
{
    faults.callers = is_full_run() ? ALL_CALLERS : USUAL_CALLERS;
    json_set_alloc_funcs(jansson_allocate, free);
    const int files = open_files(), before = faults.failures;
    for (bool has_failed = true; has_failed;) {
        double answer = NAN;
        lf_error error = {0};
        is_armed = true;
        const lf_status status = try(input, &answer, &error);
        has_failed = !is_armed;
        is_armed = faults.jansson_is_exhausted = false;
        expect(status ? has_failed && status == LF_ERR_MEMORY && strstr(error.message, "memory")
                      : answer == wanted,
               "failure %d gave %s and %.17g for %.17g: %s", faults.failures, lf_status_text(status), answer,
               wanted, error.message);
        expect_true(faults.failures < MAX_PLACES / 2);
        if (has_failed && !status && forget)
            forget();
    }
    printf("# %d places\n", faults.failures - before);
    expect_true(faults.failures > before);
    /* The CUDA driver keeps files of its own. */
    expect_true(open_files() == files || test_backend() == LF_BACKEND_CUDA);
}

static lf_status noting(lf_status status, const lf_context *on, lf_error *error)
{
    return LF_FAIL(error, status, "%s", lf_context_error(on));
}

static lf_status add_hash(char **string, double *sum)
{
    *sum += (double)(lf_hash(&(lf_text){.data = *string, .length = strlen(*string)}) >> 24);
    free(*string);
    return LF_OK;
}

static lf_status generate(lf_variants *variants, const char *path, double *sum)
{
    char *string;
    *sum = 0;
    const lf_status refusal = lf_variants_add_json(variants, "{\"kernel\": \"noise\", \"order\": \"natve\"}");
    if (refusal != LF_ERR_SPEC || !strstr(lf_context_error(context), "(did you mean \"native\"?)"))
        return refusal;
    LF_TRY(lf_variants_add_file(variants, path));
    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        LF_TRY(lf_variant_source(context, lf_variants_get(variants, i), &string));
        add_hash(&string, sum);
    }
    LF_TRY(lf_spec_schema(context, &string));
    return add_hash(&string, sum);
}

static lf_status try_generating(const void *path, double *answer, lf_error *error)
{
    lf_variants *variants;
    lf_status status = lf_variants_create(context, &variants);
    if (!status)
        status = generate(variants, path, answer);
    lf_variants_destroy(variants);
    return noting(status, context, error);
}

DEFINE_TEST(while_reading_specs_and_writing_source)
{
    const char *spec =
        quoted("[{'kernel': 'blas', 'expression': 'y -= 2.5*a*x - conj(z); s = cdot(x, y)', 'nc': [3, 24],"
               "  'scalars': {'a': 'complex'}, 'fields': {'x': {'precision': 'half'}}},"
               " {'kernel': 'staggered_dslash', 'dims': [4, 4, 4, 8], 'divided': 't', 'members': 2,"
               "  'options': {'improved': true}, 'fields': {'links': {'anisotropy': 2}}}]");
    uint16_t *utf16 = scratch(strlen(spec) + 1, sizeof *utf16);
    for (size_t i = 0; i <= strlen(spec); i++)
        utf16[i] = i ? (uint16_t)spec[i - 1] : 0xfeff;
    const char *path = write_file(temporary("spec.json"), utf16, 2 * (strlen(spec) + 1));
    double wanted;
    expect_ok(try_generating(path, &wanted, &(lf_error){0}));
    fail_in_turn(try_generating, NULL, path, wanted);
}

static lf_status sum_zeros(lf_context *on, double *answer)
{
    lf_lattice *lattice;
    lf_field *x;
    LF_TRY(lf_lattice_get(on, (int[]){2, 2, 2, 2}, &lattice));
    LF_TRY(lf_field_create(lattice, &(lf_field_params){.size = sizeof(lf_field_params), .nc = 1}, &x));
    return lf_blas_norm2(x, answer);
}

static lf_status try_a_new_context(const void *cache, double *answer, lf_error *error)
{
    const lf_context_params params = {sizeof params, test_backend(), .tuning = LF_TUNING_ON,
                                      .cache_dir = cache};
    lf_context *own;
    lf_status status = lf_context_create(&params, &own);
    if (!status)
        status = sum_zeros(own, answer);
    noting(status, own, error);
    lf_context_destroy(own);
    return status;
}

static void forget_tuning(void)
{
    glob_t found;
    if (glob(temporary("cache/*.tune"), 0, NULL, &found) == 0)
        expect_true(remove(found.gl_pathv[0]) == 0);
    globfree(&found);
}

DEFINE_TEST(while_starting_compiling_tuning_and_caching)
{
    fail_in_turn(try_a_new_context, forget_tuning, temporary("cache"), 0);
}

static lf_status try_job(const void *j, double *answer, lf_error *error)
{
    return noting(job_run(context, j, answer), context, error);
}

static void open_failing_context(void)
{
    static lf_backend_table failing_backend;
    assert_string_equal(warnings, "");
    reopen_context(LF_TUNING_OFF, NULL);
    failing_backend = *(real_backend = context->device.table);
    failing_backend.allocate = device_allocate;
    context->device.table = &failing_backend;
}

DEFINE_TEST(while_solving_fixing_updating_and_saving)
{
    job jobs[] = {job_of(JOB_HISQ),     job_of(JOB_CLOVER), job_of(JOB_FOURIER), job_of(JOB_OVERRELAX),
                  job_of(JOB_HEATBATH), job_of(JOB_FILE),   job_of(JOB_NAIVE)};
    jobs[COUNT(jobs) - 1].self_exchange = 8;
    for (size_t i = 0; i < COUNT(jobs); i++) {
        const double wanted = job_answer(&jobs[i]);
        const size_t kept = lf_context_describe(context)->live_bytes;
        open_failing_context();
        fail_in_turn(try_job, open_failing_context, &jobs[i], wanted);
        assert_int_equal(lf_context_describe(context)->live_bytes, kept);
        reopen_context(LF_TUNING_OFF, NULL);
    }
}

/* The answer is a hash of the last file. */
static lf_status carry_through_formats(const char *path, const char *copy, double *answer)
{
    const lf_file_format formats[] = {LF_FORMAT_ILDG, LF_FORMAT_NERSC, LF_FORMAT_SCIDAC};
    for (size_t i = 0; i < COUNT(formats); i++) {
        lf_field *links;
        LF_TRY(lf_gauge_read(context, i ? copy : path, NULL, &links, NULL));
        const lf_status status =
            lf_gauge_write(links, copy, &(lf_write_params){sizeof(lf_write_params), .format = formats[i]});
        lf_field_destroy(links);
        LF_TRY(status);
    }
    const bool was_armed = is_armed;
    size_t count;
    is_armed = false;
    const char *bytes = read_file(copy, &count);
    is_armed = was_armed;
    *answer = (double)(lf_hash_bytes(bytes, count) >> 24);
    return LF_OK;
}

static lf_status try_carrying(const void *paths, double *answer, lf_error *error)
{
    const char *const *path = paths;
    return noting(carry_through_formats(path[0], path[1], answer), context, error);
}

DEFINE_TEST(while_carrying_metadata)
{
    const char *const paths[] = {shared_path("gauge/unity.lime"), temporary("copy")};
    double wanted;
    expect_ok(try_carrying(paths, &wanted, &(lf_error){0}));
    fail_in_turn(try_carrying, NULL, paths, wanted);
}

TEST_MAIN(TEST(while_carrying_metadata), TEST(while_reading_specs_and_writing_source),
          TEST(while_starting_compiling_tuning_and_caching), TEST(while_solving_fixing_updating_and_saving))
