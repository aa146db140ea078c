/* Times lf_gauge_read() on the CPU against a bare loop that reads the same file into a fresh array of
 * doubles. The plaquette and the link trace, which only some formats store, are timed too. */
#include <latforge/latforge.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUNS = 5, PIECE = 1 << 16 };

typedef struct {
    double bare, read, plaquette, trace;
} seconds;

static double now(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* It takes the file for `reals` numbers and no more, and checks nothing. */
static bool time_bare_loop(const char *path, size_t reals, lf_precision precision, seconds *best)
{
    static float piece[PIECE];
    const double start = now();
    FILE *file = fopen(path, "rb");
    double *volatile kept = malloc(reals * sizeof *kept), *array = kept;
    size_t done = file && array && precision == LF_DOUBLE ? fread(array, sizeof *array, reals, file) : 0;
    for (size_t got = 1; file && array && got && done < reals; done += got) {
        got = fread(piece, sizeof *piece, reals - done < PIECE ? reals - done : PIECE, file);
#pragma omp simd
        for (size_t i = 0; i < got; i++)
            array[done + i] = piece[i];
    }
    best->bare = fmin(best->bare, now() - start);
    free(array);
    return file && !fclose(file) && done > 0;
}

/* A new context has no memory to reuse. */
static bool time_run(const char *path, seconds *best)
{
    const lf_context_params params = {.size = sizeof params, .backend = LF_BACKEND_HOST, .alone = true};
    lf_read_report report = {.size = sizeof report};
    lf_context *context;
    lf_field *links = NULL;
    double mean;
    bool failed = lf_context_create(&params, &context);
    const double start = now();
    failed = failed || lf_gauge_read(context, path, NULL, &links, &report);
    const double read = now();
    failed = failed || lf_links_plaquette(links, &mean, NULL, NULL);
    const double measured = now();
    failed = failed || lf_links_means(links, &mean, NULL, NULL);
    best->trace = fmin(best->trace, now() - measured);
    best->plaquette = fmin(best->plaquette, measured - read);
    best->read = fmin(best->read, read - start);
    if (failed)
        fprintf(stderr, "%s\n", lf_context_error(context));
    const size_t reals = lf_field_reals(links);
    lf_context_destroy(context);
    return !failed && time_bare_loop(path, reals, report.precision, best);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "Usage: read_speed FILE...\n");
        return 2;
    }
    for (int i = 1; i < argc; i++) {
        seconds best = {INFINITY, INFINITY, INFINITY, INFINITY};
        for (int run = 0; run < RUNS; run++)
            if (!time_run(argv[i], &best))
                return 1;
        printf("%s: bare loop %.3f s, lf_gauge_read %.3f s, plaquette %.3f s, link trace %.3f s\n", argv[i],
               best.bare, best.read, best.plaquette, best.trace);
    }
    return 0;
}
