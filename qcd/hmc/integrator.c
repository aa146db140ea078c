/* Terms with one integrator and number of steps form a level. Each level cuts the time between the kicks of
 * the coarser ones by its own kicks, and the links move for the time that is left between any two. */
#include "qcd/hmc/integrator.h"

#include "runtime/core/context.h"
#include "runtime/core/workspace.h"

#include <math.h>
#include <stdlib.h>

/* The times of the kicks within a step of length 1, and their sizes. */
typedef struct {
    int kicks;
    double time[5], size[5];
} scheme;

/* Of the position version of Omelyan, Mryglod and Folk's integrator with five forces. */
#define TIME1 0.2750081212332419
#define TIME2 (TIME1 - 0.1347950099106792)
#define SIZE1 (-0.08442961950707149)
#define SIZE2 0.3549000571574260

static const scheme schemes[] = {
    [LF_LEAPFROG] = {1, {0.5}, {1}},
    [LF_OMELYAN] = {2, {0.2, 0.8}, {0.5, 0.5}},
    [LF_FOURTH_ORDER] = {5,
                         {TIME1, TIME2, 0.5, 1 - TIME2, 1 - TIME1},
                         {SIZE1, SIZE2, 1 - 2 * (SIZE1 + SIZE2), SIZE2, SIZE1}},
};

/* Two times that are closer than this differ only by rounding. */
static const double instant = 1e-14;

/* `steps` equal steps from the time `start` on, and how many of their kicks have been made. */
typedef struct {
    double start, step;
    int steps, made;
} grid;

typedef struct {
    lf_integrator integrator;
    int steps;
    /* A level has one grid for the whole trajectory, as in MILC's nG1F. That needs time to run forwards,
     * which the fourth order breaks. From there down, each interval between coarser kicks gets a new grid. */
    bool has_one_grid;
    grid grid;
} level;

typedef struct {
    const lf_hmc_term *terms;
    level *levels;
    int term_count, level_count;
    lf_moves moves;
    double link_time;
} trajectory;

static int compare_levels(const void *left, const void *right)
{
    const level *a = left, *b = right;
    return a->steps != b->steps ? a->steps - b->steps
                                : schemes[a->integrator].kicks - schemes[b->integrator].kicks;
}

static bool is_on(const level *l, const lf_hmc_term *term)
{
    return l->integrator == term->integrator && l->steps == term->steps;
}

static void find_levels(trajectory *t)
{
    for (const lf_hmc_term *term = t->terms; term < t->terms + t->term_count; term++) {
        int i = 0;
        while (i < t->level_count && !is_on(&t->levels[i], term))
            i++;
        if (i == t->level_count)
            t->levels[t->level_count++] = (level){.integrator = term->integrator, .steps = term->steps};
    }
    qsort(t->levels, (size_t)t->level_count, sizeof *t->levels, compare_levels);
    for (level *l = t->levels; l < t->levels + t->level_count && l->integrator != LF_FOURTH_ORDER; l++) {
        l->has_one_grid = true;
        l->grid = (grid){.step = 1.0 / l->steps, .steps = l->steps};
    }
}

static lf_status move_links_to(trajectory *t, double time)
{
    const double step = time - t->link_time;
    if (fabs(step) < instant)
        return LF_OK;
    t->link_time = time;
    return t->moves.update_links(t->moves.data, step);
}

/* Makes the kicks of the level at `depth` and of all finer ones, between two of a coarser one. */
static lf_status fill_interval(trajectory *t, int depth, double from, double to)
{
    if (depth == t->level_count)
        return LF_OK;
    level *l = &t->levels[depth];
    const scheme *s = &schemes[l->integrator];
    grid *g = &l->grid;
    if (!l->has_one_grid) {
        const int steps = (int)ceil((fabs(to - from) - instant) * l->steps);
        *g = (grid){.start = from, .step = steps ? (to - from) / steps : 0, .steps = steps};
    }
    for (; g->made < g->steps * s->kicks; g->made++) {
        const int whole_steps = g->made / s->kicks, kick = g->made % s->kicks;
        const double time = g->start + (whole_steps + s->time[kick]) * g->step;
        if (l->has_one_grid && time > to)
            break;
        LF_TRY(fill_interval(t, depth + 1, from, time));
        LF_TRY(move_links_to(t, time));
        for (int i = 0; i < t->term_count; i++)
            if (is_on(l, &t->terms[i]))
                LF_TRY(t->moves.kick(t->moves.data, i, s->size[kick] * g->step));
        from = time;
    }
    return fill_interval(t, depth + 1, from, to);
}

lf_status lf_integrate(lf_context *context, const lf_hmc_term *terms, int count, lf_moves moves)
{
    trajectory t = {.terms = terms, .term_count = count, .moves = moves};
    LF_TRY(LF_BORROW(context, t.levels, count));
    find_levels(&t);
    LF_TRY(fill_interval(&t, 0, 0, 1));
    return move_links_to(&t, 1);
}
