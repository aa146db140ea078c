/* The lowest eigenvalues of the operator are the largest of its filter B, and all values here are B's.
 *
 * A run is Lanczos from one block of noise, with its restarts. It finds only as many copies of a level as the
 * block has vectors. So a level that shows that many calls for another run, a check, which is orthogonal to
 * all that has been found and replaces the last of those by any further copies. */
#include "qcd/eigen/levels.h"

#include "qcd/eigen/lanczos.h"
#include "runtime/core/frame.h"
#include "runtime/core/trace.h"
#include "runtime/core/workspace.h"

#include <math.h>

/* The filter is cosh of this at the lowest eigenvalue. A smaller one takes fewer products, but more vectors.
 */
static const double growth = 3.5;

/* Values nearer to 1, the top of the damped interval, converge so slowly that a higher cut is better. */
static const double least_value = 1.1;

enum { MOST_SPARE = 330, MOST_IDLE_RESTARTS = 50, MOST_IDLE_RUNS = 100 };

typedef struct {
    lf_search *search;
    lf_survey *survey;
    lf_lanczos lanczos;
    int count, idle_restarts;
    double tolerance; /* over the range of the operator's spectrum */
    double noise;     /* how far rounding moves a value, over the largest value */
    double *values;   /* of the locked vectors, as [slice][place in the basis] */
    double *suspects; /* on each slice, the least value that may lack copies; infinity if there is none */
} hunt;

/* What the Ritz pairs of a run have come to. */
typedef struct {
    int wanted, converged; /* the first pairs, on all slices */
    bool has_ended;
} verdict;

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int most(int a, int b)
{
    return a > b ? a : b;
}

double lf_storage_rounding(lf_precision precision)
{
    return precision == LF_DOUBLE ? 5e-17 : precision == LF_SINGLE ? 2.6e-8 : 1.7e-5;
}

/* The vectors with which Lanczos usually finds that many eigenvalues without a restart. A few eigenvalues may
 * take fewer, but not often. */
static int vectors_for(const lf_search *search, int count, bool is_hopeful)
{
    return most(2 * count + 5 * search->width, is_hopeful ? 0 : count + 15 * search->width);
}

/* Whether a step costs so much more than a restart that it pays to look at the Ritz pairs often. */
static bool has_long_steps(const hunt *h)
{
    return h->lanczos.filter.degree > 100;
}

int lf_basis_size(const lf_search *search)
{
    const int count = search->params.count;
    const int size = least(vectors_for(search, count, false), count + MOST_SPARE) + search->width;
    return size < search->dimension ? size : (int)search->dimension;
}

double lf_count_below_cut(const lf_search *search)
{
    return 1.3 * search->params.count + 2 * search->width;
}

static double *values_of(const hunt *h, int slice)
{
    return h->values + (size_t)slice * (size_t)h->lanczos.basis.count;
}

/* The residual of B at which that of the operator meets the tolerance. The error of a Ritz vector is at most
 * its residual over the gap to the damped interval. */
static double enough(const hunt *h, double value)
{
    return fmax(h->tolerance * (fmax(value, least_value) - 1), 1e-16 * cosh(growth));
}

/* Values that are closer than this may be one level. */
static double level_width(const hunt *h, double value)
{
    return 4 * enough(h, value) + h->noise * cosh(growth);
}

/* The least of these values, which descend, that is above `floor` and has as many copies as a block has
 * vectors. Infinity if there is none. */
static double last_full_level(const hunt *h, const double *values, int count, double floor)
{
    const int width = h->search->width;
    double level = INFINITY;
    for (int i = 0; i + width <= count; i++)
        if (values[i] - values[i + width - 1] <= level_width(h, values[i]) &&
            values[i] > floor + level_width(h, floor))
            level = values[i];
    return level;
}

/* The steps in which Lanczos is all but sure to bring out an eigenvector of that value, if no other value
 * exceeds `rest`. Noise starts with 1/sqrt(dimension) of it, and a thousand times less only rarely. */
static double steps_to_reveal(const hunt *h, double value, double rest)
{
    return log(1e3 * sqrt((double)h->search->dimension)) / acosh(1 + 2 * (value - rest) / (rest + 1));
}

/* A run that is stuck gives what it has, for the true residuals to judge. */
static int count_converged(const hunt *h, const lf_ritz_pairs *ritz, int slice)
{
    const int n = h->lanczos.active;
    int k = h->idle_restarts < MOST_IDLE_RESTARTS ? 0 : n;
    while (k < n && ritz->residuals[slice * n + k] <= enough(h, ritz->values[slice * n + k]))
        k++;
    return k;
}

/* A run that adds to the locked vectors wants all that the filter has brought out, up to the count. */
static verdict judge_search(const hunt *h, const lf_ritz_pairs *ritz)
{
    const int n = h->lanczos.active;
    verdict v = {.wanted = least(h->count - h->lanczos.locked, n), .converged = n};
    for (int slice = 0; slice < h->search->slices; slice++) {
        while (v.wanted && ritz->values[slice * n + v.wanted - 1] < least_value)
            v.wanted--;
        v.converged = least(v.converged, count_converged(h, ritz, slice));
    }
    v.converged = least(v.converged, v.wanted);
    v.has_ended = v.converged == v.wanted;
    return v;
}

/* The first Ritz values that are larger than the locked ones which they would replace. */
static int count_replacing(const hunt *h, const lf_ritz_pairs *ritz, int slice)
{
    const int n = h->lanczos.active, room = h->lanczos.pending ? lf_lanczos_room(&h->lanczos) / 2 : n;
    const double *last = values_of(h, slice) + h->count - 1;
    int k = 0;
    while (k < least(least(n, room), h->count) &&
           ritz->values[slice * n + k] > last[-k] + level_width(h, last[-k]))
        k++;
    return k;
}

/* A check ends when those have converged, and the suspect levels have had their chance to show. */
static verdict judge_check(const hunt *h, const lf_ritz_pairs *ritz, int steps)
{
    const int n = h->lanczos.active;
    verdict v = {.has_ended = true};
    for (int slice = 0; slice < h->search->slices; slice++) {
        const int wanted = count_replacing(h, ritz, slice), converged = count_converged(h, ritz, slice);
        const int next = slice * n + least(wanted, n - 1);
        const double rest =
            fmin(fmax(1, ritz->values[next] + ritz->residuals[next]), values_of(h, slice)[h->count - 1]);
        v.wanted = most(v.wanted, wanted);
        v.has_ended &= converged == n || converged > wanted ||
                       (converged == wanted && steps >= steps_to_reveal(h, h->suspects[slice], rest));
    }
    v.converged = v.has_ended ? v.wanted : 0;
    return v;
}

/* Notes the values of the vectors that are about to be locked. A check also finds which levels it leaves
 * suspect, and on slices that want fewer than others, marks the rest as last of all. */
static void note_values(const hunt *h, const lf_ritz_pairs *ritz, int locking, bool is_check)
{
    const int n = h->lanczos.active;
    for (int slice = 0; slice < h->search->slices; slice++) {
        const double *found = ritz->values + slice * n;
        const int good = is_check ? least(locking, count_replacing(h, ritz, slice)) : locking;
        for (int k = 0; k < locking; k++)
            values_of(h, slice)[h->lanczos.locked + k] = k < good ? found[k] : -INFINITY;
        if (!is_check || !locking)
            continue;
        const bool was_cut_short = good && good == lf_lanczos_room(&h->lanczos) / 2;
        h->suspects[slice] = was_cut_short ? found[good - 1] : last_full_level(h, found, good, -INFINITY);
    }
}

static lf_status unmix_levels(const hunt *h, const lf_ritz_pairs *ritz)
{
    const int n = h->lanczos.active;
    for (int slice = 0; slice < h->search->slices; slice++) {
        const double *values = ritz->values + slice * n;
        for (int first = 0, end = 0; first < n && values[first] >= least_value; first = end) {
            while (end < n && values[first] - values[end] <= level_width(h, values[first]) / 4)
                end++;
            if (end - first > 1)
                LF_TRY(lf_lanczos_unmix(&h->lanczos, ritz, slice, first, end));
        }
    }
    return LF_OK;
}

/* One look at the Ritz pairs, and the restart. `goal` gets the size at which to look again. */
static lf_status restart(hunt *h, bool is_check, int steps, int *goal, verdict *v)
{
    lf_lanczos *l = &h->lanczos;
    const int width = h->search->width;
    lf_ritz_pairs ritz;
    lf_frame frame = lf_enter_locally(h->search->context);
    LF_STEP(lf_lanczos_ritz(l, &ritz));
    LF_STEP(unmix_levels(h, &ritz));
    *v = is_check ? judge_check(h, &ritz, steps) : judge_search(h, &ritz);
    lf_log(h->search->context, LF_LOG_INFO,
           "Lanczos has %d vectors locked and %d active, of which %d of %d have converged", l->locked,
           l->active, v->converged, v->wanted);
    note_values(h, &ritz, v->converged, is_check);
    /* The next few values are kept too, which widens the gap that the wanted ones converge by. */
    const int left = v->wanted - v->converged,
              room = least(l->basis.count - l->locked - v->converged - width, l->h.rows);
    const int keeping =
        least(least(left + most(3 * width, v->wanted / 5), 2 * room / 3), l->active - v->converged);
    *goal = keeping + left + (has_long_steps(h) ? 1 : 5) * width;
    return lf_leave(&frame, lf_lanczos_restart(l, &ritz, v->converged, v->has_ended ? 0 : keeping));
}

/* The size at which a check first looks, which is also its last if no copies are missing. */
static int goal_of_check(const hunt *h)
{
    double steps = 2;
    for (int slice = 0; slice < h->search->slices; slice++)
        steps = fmax(steps, steps_to_reveal(h, h->suspects[slice], values_of(h, slice)[h->count - 1]));
    return h->search->width * (int)ceil(fmin(steps, 15));
}

static lf_status run(hunt *h)
{
    lf_lanczos *l = &h->lanczos;
    const bool is_check = l->locked == h->count;
    int goal = is_check ? goal_of_check(h) : vectors_for(h->search, h->count - l->locked, has_long_steps(h)),
        steps = 0;
    verdict v = {0};
    LF_TRY(lf_lanczos_start(l));
    for (h->idle_restarts = 0; !v.has_ended; h->idle_restarts = v.converged ? 0 : h->idle_restarts + 1) {
        const int before = l->active;
        LF_TRY(lf_lanczos_grow(l, goal));
        steps += (l->active - before) / h->search->width;
        LF_TRY(restart(h, is_check, steps, &goal, &v));
        h->search->found = least(l->locked, h->count);
    }
    return LF_OK;
}

/* Puts the largest values first, and drops those beyond the count. */
static lf_status sort_locked(hunt *h)
{
    lf_lanczos *l = &h->lanczos;
    LF_TRY(lf_subspace_sort(lf_vector_range(l->basis, 0, l->locked), h->search->slices, l->basis.count,
                            h->values, NULL));
    l->locked = least(l->locked, h->count);
    return LF_OK;
}

static void set_filter(hunt *h)
{
    const lf_survey *s = h->survey;
    const lf_filter old = h->lanczos.filter, now = lf_filter_for(s->lowest, s->cut, s->top, growth);
    for (int slice = 0; slice < h->search->slices; slice++)
        for (double *value = values_of(h, slice); value < values_of(h, slice) + h->lanczos.locked; value++)
            *value = lf_filter_value(now, lf_filter_eigenvalue(old, *value));
    h->lanczos.filter = now;
    lf_log(h->search->context, LF_LOG_INFO, "the filter has degree %d, and damps from %.4g to %.4g",
           now.degree, h->search->sign * now.cut, h->search->sign * now.top);
}

/* A run that falls short of the count has met degenerate levels, or else the cut is too low. */
static lf_status fill(hunt *h)
{
    lf_lanczos *l = &h->lanczos;
    for (int idle = 0; l->locked < h->count;) {
        const int before = l->locked;
        LF_TRY(run(h));
        idle = l->locked > before ? 0 : idle + 1;
        if (idle == MOST_IDLE_RUNS)
            return LF_FAIL(&h->search->context->error, LF_ERR_NUMERIC,
                           "the eigensolver found only %d of %d eigenvectors; is the operator linear?",
                           l->locked, h->count);
        bool is_degenerate = false;
        for (int slice = 0; slice < h->search->slices; slice++)
            is_degenerate |=
                isfinite(last_full_level(h, values_of(h, slice) + before, l->locked - before, -INFINITY));
        if (l->locked == h->count || is_degenerate)
            continue;
        h->survey->cut += (h->survey->cut - h->survey->lowest) / 2;
        set_filter(h);
    }
    return sort_locked(h);
}

/* Further copies of the last level are not wanted. */
static bool has_suspects(const hunt *h)
{
    bool has_any = false;
    for (int slice = 0; slice < h->search->slices; slice++) {
        const double *values = values_of(h, slice), last = values[h->count - 1];
        if (h->suspects[slice] <= last + level_width(h, last))
            h->suspects[slice] = last_full_level(h, values, h->count, last);
        has_any |= isfinite(h->suspects[slice]);
    }
    return has_any && h->count < h->search->dimension;
}

/* The shortest search that launches all kernels. */
static lf_status rehearse(hunt *h)
{
    lf_lanczos *l = &h->lanczos;
    lf_ritz_pairs ritz;
    LF_TRY(lf_lanczos_start(l));
    LF_TRY(lf_lanczos_grow(l, 1));
    LF_TRY(lf_lanczos_ritz(l, &ritz));
    LF_TRY(lf_lanczos_restart(l, &ritz, l->active, 0));
    h->values[1] = 1;
    return sort_locked(h);
}

lf_status lf_find_levels(lf_search *search, lf_survey *survey, lf_vector_list basis, lf_precision precision,
                         double tolerance)
{
    const double rounding = lf_storage_rounding(basis.items->params.precision);
    hunt h = {.search = search,
              .survey = survey,
              .count = search->params.count,
              .tolerance = fmin(tolerance / (survey->top - survey->lowest), 1e-3),
              .noise = 1e-12 + 300 * rounding / sqrt((double)search->dimension)};
    lf_frame frame = lf_enter_locally(search->context);
    LF_STEP(lf_lanczos_borrow(search, basis, precision, &h.lanczos));
    LF_STEP(LF_BORROW(search->context, h.values, (size_t)search->slices * (size_t)basis.count));
    LF_STEP(LF_BORROW(search->context, h.suspects, search->slices));
    set_filter(&h);
    if (search->context->rehearsal)
        return lf_leave(&frame, rehearse(&h));
    LF_STEP(fill(&h));
    for (bool has_changed = true; has_changed && has_suspects(&h);) {
        LF_STEP(run(&h));
        has_changed = h.lanczos.locked > h.count;
        LF_STEP(sort_locked(&h));
    }
    return lf_leave(&frame, LF_OK);
}
