/* The life of a test: its context, its memory, its failures. */
#include "tests/support/support.h"

lf_context *context;
char warnings[4096];

typedef struct held {
    struct held *next;
    json_t *json;
    max_align_t memory[];
} held;
static held *holdings;

lf_backend test_backend(void)
{
    return strcmp(test_backend_name(), "cuda") == 0 ? LF_BACKEND_CUDA : LF_BACKEND_HOST;
}

const char *test_backend_name(void)
{
    const char *name = getenv("TEST_BACKEND");
    return name ? name : "host";
}

bool is_full_run(void)
{
    const char *coverage = getenv("COVERAGE");
    return coverage && strcmp(coverage, "full") == 0;
}

static void collect_warning(const char *message, void *unused)
{
    (void)unused;
    snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s\n", message);
}

void reopen_context(lf_tuning tuning, const char *cache_dir)
{
    lf_context_destroy(context);
    *warnings = '\0';
    const lf_context_params params = {.size = sizeof params,
                                      .backend = test_backend(),
                                      .tuning = tuning,
                                      .cache_dir = cache_dir,
                                      .warn = collect_warning};
    expect_ok(lf_context_create(&params, &context));
}

int test_setup(void **state)
{
    (void)state;
    files_setup();
    reopen_context(LF_TUNING_OFF, NULL);
    return 0;
}

int test_teardown(void **state)
{
    (void)state;
    lf_context_destroy(context);
    context = NULL;
    files_teardown();
    for (held *next; holdings; holdings = next) {
        next = holdings->next;
        json_decref(holdings->json);
        free(holdings);
    }
    return 0;
}

void stop_test(const char *file, int line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    fail();
    abort();
}

void check_below(double value, double limit, const char *what, const char *file, int line)
{
    if (!(value <= limit))
        stop_test(file, line, "%s is %.3e, above %.3e", what, value, limit);
}

void *scratch(size_t count, size_t size)
{
    held *block = calloc(1, sizeof *block + count * size);
    expect_true(block);
    block->next = holdings;
    holdings = block;
    return block->memory;
}

char *text(const char *format, ...)
{
    char *made;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&made, format, args);
    va_end(args);
    expect_true(length >= 0);
    char *kept = memcpy(scratch((size_t)length + 1, 1), made, (size_t)length);
    free(made);
    return kept;
}

json_t *keep_json(json_t *value)
{
    expect_true(value);
    scratch(0, 0);
    return holdings->json = value;
}
