#include "milc/session.h"

#include "milc/ranks.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

milc_session milc;

/* A field or a piece of memory that lasts until the end of the call. */
typedef struct temporary {
    struct temporary *earlier;
    lf_field *field;
    void *memory;
} temporary;

static struct {
    const char *name;
    int precision;
    double start;
    temporary *latest;
} call;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* One write for each line, so that those of several ranks do not mix. */
__attribute__((format(printf, 3, 0))) static void print(FILE *stream, const char *kind, const char *format,
                                                        va_list arguments)
{
    char message[4096];
    vsnprintf(message, sizeof message, format, arguments);
    fflush(stdout);
    fprintf(stream, "latforge: %s%s: %s\n", kind, call.name, message);
    fflush(stream);
}

void milc_say(QudaVerbosity level, const char *format, ...)
{
    if (level > milc.verbosity || lf_context_describe(milc.context)->rank)
        return;
    va_list arguments;
    va_start(arguments, format);
    print(stdout, "", format, arguments);
    va_end(arguments);
}

void milc_warn(const char *format, ...)
{
    if (lf_context_describe(milc.context)->rank)
        return;
    va_list arguments;
    va_start(arguments, format);
    print(stderr, "warning: ", format, arguments);
    va_end(arguments);
}

void milc_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(stderr, "error: ", format, arguments);
    va_end(arguments);
    milc_ranks_abort();
}

void milc_check(lf_status status)
{
    if (status)
        milc_fail("%s", lf_context_error(milc.context));
}

void milc_check_allowing_shortfall(lf_status status)
{
    if (status == LF_ERR_CONVERGENCE)
        milc_warn("%s", lf_context_error(milc.context));
    else
        milc_check(status);
}

void milc_enter(const char *name, int precision)
{
    call.name = name;
    call.precision = precision;
    call.start = now();
    if (!milc.context)
        milc_fail("qudaInit must come first");
    if (precision != 1 && precision != 2)
        milc_fail("the precision is %d; allowed: 1 for float, 2 for double", precision);
}

void milc_leave(void)
{
    while (call.latest) {
        temporary *t = call.latest;
        call.latest = t->earlier;
        lf_field_destroy(t->field);
        free(t->memory);
        free(t);
    }
}

lf_precision milc_precision(void)
{
    return call.precision == 1 ? LF_SINGLE : LF_DOUBLE;
}

size_t milc_real_bytes(void)
{
    return call.precision == 1 ? sizeof(float) : sizeof(double);
}

double milc_seconds(void)
{
    return now() - call.start;
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        milc_fail("out of memory: cannot allocate %zu times %zu bytes", count, size);
    return memory;
}

static temporary *add_temporary(void)
{
    temporary *t = allocate(1, sizeof *t);
    t->earlier = call.latest;
    return call.latest = t;
}

lf_field *milc_temporary(lf_field *field)
{
    return add_temporary()->field = field;
}

void *milc_scratch(size_t count, size_t size)
{
    return add_temporary()->memory = allocate(count, size);
}

static lf_backend chosen_backend(void)
{
    const char *name = getenv("LATFORGE_MILC_BACKEND");
    if (!name || !*name || strcmp(name, "auto") == 0)
        return LF_BACKEND_AUTO;
    if (strcmp(name, "cuda") != 0 && strcmp(name, "host") != 0)
        milc_fail("LATFORGE_MILC_BACKEND is \"%s\"; allowed: auto, cuda, host", name);
    return strcmp(name, "cuda") == 0 ? LF_BACKEND_CUDA : LF_BACKEND_HOST;
}

static int chosen_eigenvector_count(void)
{
    const char *text = getenv("LATFORGE_MILC_DEFLATE");
    if (!text)
        return 0;
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end || count < 0 || count > INT_MAX)
        milc_fail("LATFORGE_MILC_DEFLATE is \"%s\"; give a number of eigenvectors, or 0 for none", text);
    return (int)count;
}

/* Any rank may have something to say, such as that its cache cannot be written. */
static void pass_on(lf_log_level level, const char *message, void *unused)
{
    (void)unused;
    fprintf(stderr, "latforge: %s%s\n", level == LF_LOG_WARNING ? "warning: " : "", message);
}

static lf_log_level log_level(QudaVerbosity verbosity)
{
    return verbosity >= QUDA_DEBUG_VERBOSE ? LF_LOG_DEBUG
           : verbosity == QUDA_VERBOSE     ? LF_LOG_INFO
                                           : LF_LOG_WARNING;
}

void qudaInit(QudaInitArgs_t args)
{
    qudaFinalize();
    call.name = __func__;
    MILC_NEED(args.layout.latsize);
    MILC_NEED(args.layout.machsize);
    lf_context_params params = {.size = sizeof params,
                                .backend = chosen_backend(),
                                .device = args.layout.device,
                                .log = pass_on,
                                .log_level = log_level(args.verbosity)};
    memcpy(params.division.grid, args.layout.machsize, sizeof params.division.grid);
    milc.verbosity = args.verbosity;
    milc.eigenvector_count = chosen_eigenvector_count();
    milc_check(milc_ranks_join(params, &milc.context));
    milc_check(lf_lattice_get(milc.context, args.layout.latsize, &milc.lattice));
    const lf_context_info *info = lf_context_describe(milc.context);
    milc_say(QUDA_SUMMARIZE, "version %s, backend = %s (%s), ranks = %d", lf_version(), info->backend_name,
             info->device_name, info->ranks);
}

void qudaFinalize(void)
{
    lf_context_destroy(milc.context);
    free(milc.packed);
    milc = (milc_session){0};
}

/* The library copies through pinned buffers of its own, so pinning MILC's arrays would gain nothing. */
void *qudaAllocatePinned(size_t bytes)
{
    call.name = __func__;
    void *memory;
    if (posix_memalign(&memory, 64, bytes))
        milc_fail("out of memory: cannot allocate %zu bytes", bytes);
    return memory;
}

void qudaFreePinned(void *memory)
{
    free(memory);
}
