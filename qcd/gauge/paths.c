/* Products of links along paths, all by the kernel link_paths. */
#include "qcd/gauge/paths.h"

#include "launchers.h"
#include "qcd/gauge/observables.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <latforge/blas.h>
#include <stdlib.h>
#include <string.h>

/* What one launch takes; see templates/kernels/paths/link_paths.json. */
enum { REACH = 2, MOST_STEPS = 256, MOST_PATHS = 4096 };

static const char letters[] = "TZYX.xyzt";

/* As templates/operators/path.h numbers them. */
static int step_of(char letter)
{
    return (int)(strchr(letters, letter) - letters) - 4;
}

/* Adds the step to `moved`, and returns how far the path has then gone along the step's axis. */
static int64_t move(int64_t moved[4], char letter)
{
    const int step = step_of(letter);
    return llabs(moved[abs(step) - 1] += step > 0 ? 1 : -1);
}

/* How many of the path's first steps one launch can take. */
static size_t leg_length(const char *path)
{
    int64_t moved[4] = {0};
    size_t length = 0;
    while (path[length] && length < MOST_STEPS && move(moved, path[length]) <= REACH)
        length++;
    return length;
}

static lf_status check_letters(lf_context *context, const char *path)
{
    LF_TRY(LF_NOT_NULL(context, path));
    if (!*path || path[strspn(path, "xyztXYZT")])
        return LF_REFUSE(context,
                         "the path is \"%.100s\"; expected steps among xyzt forwards and XYZT backwards, "
                         "such as xyXY",
                         path);
    return LF_OK;
}

lf_status lf_path_check_closed(const lf_lattice *lattice, const char *path)
{
    LF_TRY(check_letters(lattice->context, path));
    int64_t moved[4] = {0};
    for (const char *letter = path; *letter; letter++)
        move(moved, *letter);
    for (int mu = 0; mu < 4; mu++)
        if (moved[mu] % lattice->shape.dims[mu])
            return LF_REFUSE(lattice->context,
                             "the path %.100s is not closed: it ends %lld along %c from its start, and the "
                             "lattice has %d sites there",
                             path, (long long)moved[mu], "xyzt"[mu], lattice -> shape.dims[mu]);
    return LF_OK;
}

/* The path is cut into legs by its letters alone, so that every grid multiplies in the same order. Each
 * launch puts one leg in front of the product of those after it. The whole `product` is borrowed. */
static lf_status multiply_by_legs(const lf_field *links, const char *path, lf_field **product,
                                  lf_complex *trace)
{
    lf_context *context = links->owned.context;
    const lf_field_params matrices = {
        .size = sizeof matrices, .kind = LF_MATRICES, .nc = links->params.nc, .contents = LF_UNINITIALISED};
    lf_field *products[2];
    size_t *starts, legs = 0;
    LF_TRY(LF_BORROW(context, starts, strlen(path) + 1));
    for (; path[starts[legs]]; legs++)
        starts[legs + 1] = starts[legs] + leg_length(path + starts[legs]);
    for (int i = 0; i < 2; i++)
        LF_TRY(lf_borrow_field(links->lattice, &matrices, &products[i]));
    for (size_t leg = legs; leg-- > 0;) {
        int64_t steps[MOST_STEPS];
        const size_t length = starts[leg + 1] - starts[leg];
        for (size_t i = 0; i < length; i++)
            steps[i] = step_of(path[starts[leg] + i]);
        const bool has_tail = leg + 1 < legs;
        const lf_link_paths_args args = {.out = products[leg % 2],
                                         .u = links,
                                         .tail = has_tail ? products[1 - leg % 2] : NULL,
                                         .paths = 1,
                                         .length = (int64_t)length,
                                         .steps = steps,
                                         .weights = &(double){1},
                                         .trace = leg ? NULL : trace,
                                         .with.tail = has_tail};
        LF_TRY(lf_launch_link_paths(&args, lf_on(LF_BOTH)));
    }
    *product = products[0];
    return LF_OK;
}

lf_status lf_links_path_trace(const lf_field *links, const char *path, lf_complex *trace)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    LF_STEP(LF_NOT_NULL(context, trace));
    LF_STEP(lf_lattice_expect_plain(links->lattice, __func__));
    LF_STEP(lf_path_check_closed(links->lattice, path));
    LF_STEP(lf_ranks_agree(&context->ranks, lf_agreement_on("the path", path, strlen(path)), NULL));
    lf_complex sum = {0};
    LF_STEP(lf_links_in_double(links, &links));
    LF_STEP(multiply_by_legs(links, path, &(lf_field *){NULL}, &sum));
    const double count = links->params.nc * (double)links->lattice->volume;
    *trace = (lf_complex){sum.re / count, sum.im / count};
    return lf_leave(&frame, LF_OK);
}

/* Sets the paths, their length and their steps. Shorter paths are filled up with zeros. */
static lf_status make_table(lf_context *context, const char *const *paths, int count,
                            lf_link_paths_args *args)
{
    if (count < 1 || count > MOST_PATHS)
        return LF_REFUSE(context, "count is %d; allowed: 1 to %d paths", count, MOST_PATHS);
    size_t longest = 0;
    for (int p = 0; p < count; p++) {
        LF_TRY(check_letters(context, paths[p]));
        const size_t length = leg_length(paths[p]);
        if (paths[p][length])
            return LF_REFUSE(context,
                             "the path %.100s goes more than %d sites from its start, or has over %d steps",
                             paths[p], REACH, MOST_STEPS);
        longest = length > longest ? length : longest;
    }
    int64_t *steps;
    LF_TRY(LF_BORROW(context, steps, (size_t)count * longest));
    for (size_t p = 0; p < (size_t)count; p++)
        for (size_t i = 0; paths[p][i]; i++)
            steps[p * longest + i] = step_of(paths[p][i]);
    args->paths = count;
    args->length = (int64_t)longest;
    args->steps = steps;
    return LF_OK;
}

lf_status lf_links_path_sum(lf_field *out, const lf_field *links, const char *const *paths,
                            const double *weights, int count)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    LF_STEP(LF_NOT_NULL(context, out));
    LF_STEP(LF_NOT_NULL(context, paths));
    LF_STEP(LF_NOT_NULL(context, weights));
    lf_link_paths_args args = {.out = out, .u = links, .weights = weights};
    LF_STEP(make_table(context, paths, count, &args));
    return lf_leave(&frame, lf_launch_link_paths(&args, lf_on(LF_BOTH)));
}

static lf_status add_long_path(lf_field *out, const lf_field *links, const char *path, double weight,
                               lf_complex *trace)
{
    lf_frame frame = lf_enter_locally(links->owned.context);
    lf_field *product;
    lf_complex own = {0};
    LF_STEP(multiply_by_legs(links, path, &product, trace ? &own : NULL));
    if (trace)
        *trace = (lf_complex){trace->re + weight * own.re, trace->im + weight * own.im};
    return lf_leave(&frame, lf_blas_axpy(weight, product, out));
}

lf_status lf_paths_add_up(lf_field *out, const lf_field *links, const char *const *paths,
                          const double *weights, int count, lf_complex *trace)
{
    bool fits_one_launch = count > 0 && count <= MOST_PATHS;
    for (int p = 0; p < count; p++)
        fits_one_launch &= !paths[p][leg_length(paths[p])];
    if (fits_one_launch) {
        lf_link_paths_args args = {.out = out, .u = links, .weights = weights, .trace = trace};
        LF_TRY(make_table(links->owned.context, paths, count, &args));
        return lf_launch_link_paths(&args, lf_on(LF_BOTH));
    }
    if (trace)
        *trace = (lf_complex){0};
    LF_TRY(lf_field_zero(out));
    for (int p = 0; p < count; p++)
        LF_TRY(add_long_path(out, links, paths[p], weights[p], trace));
    return LF_OK;
}
