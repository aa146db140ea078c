/* Stochastic Lanczos quadrature. A few steps of Lanczos from a noise vector give a tridiagonal matrix. Its
 * eigenvalues, weighted by the squares of their vectors' first components, approximate the density of the
 * operator's eigenvalues, most finely at the two ends. No vectors are kept, so none are reorthogonalised. */
#include "qcd/eigen/survey.h"

#include "launchers.h"
#include "qcd/eigen/dense.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <latforge/blas.h>
#include <math.h>

enum { FIRST_STEPS = 24, MOST_STEPS = 1500, NODES_BELOW_CUT = 3 };

/* The Lanczos run from one noise vector. */
typedef struct {
    double alpha[MOST_STEPS], beta[MOST_STEPS];
    lf_tridiagonal_pairs nodes; /* the lowest, which after the first steps are all that matter */
    int steps;
    bool has_ended; /* it has met every level of the spectrum */
} probe;

typedef struct {
    lf_search *search;
    lf_block_operator op;
    lf_vector_block previous;
    probe *probes;
    double size; /* the largest |A v| so far */
} quadrature;

static lf_status start(quadrature *q)
{
    double norms[LF_MAX_WIDTH];
    LF_TRY(lf_block_noise(q->search, q->op.in));
    LF_TRY(lf_blas_norm2(q->op.in.set, norms));
    for (int i = 0; i < q->search->width; i++)
        LF_TRY(lf_blas_scale(1 / sqrt(norms[i]), &q->op.in.members.items[i]));
    return LF_OK;
}

static lf_status step(quadrature *q)
{
    const lf_vector_block v = q->op.in, w = q->op.out, u = q->previous;
    double alpha[LF_MAX_WIDTH];
    LF_TRY(lf_block_multiply(&q->op));
    LF_TRY(lf_blas_real_dot(v.set, w.set, alpha));
    for (int i = 0; i < q->search->width; i++) {
        probe *p = &q->probes[i];
        double beta2;
        if (p->has_ended)
            continue;
        const lf_lanczos_step_args args = {.u = &u.members.items[i],
                                           .v = &v.members.items[i],
                                           .w = &w.members.items[i],
                                           .alpha = alpha[i],
                                           .beta = p->steps ? p->beta[p->steps - 1] : 0,
                                           .u2 = &beta2};
        LF_TRY(lf_launch_lanczos_step(&args, lf_on(LF_PARITY_DEFAULT)));
        if (!isfinite(beta2))
            return LF_FAIL(&q->search->context->error, LF_ERR_NUMERIC,
                           "the operator gives numbers that are not finite");
        q->size = fmax(q->size, sqrt(alpha[i] * alpha[i] + beta2));
        p->alpha[p->steps] = alpha[i];
        p->beta[p->steps++] = sqrt(beta2);
        p->has_ended = sqrt(beta2) <= 1e-6 * q->size;
        LF_TRY(lf_blas_scale(p->has_ended ? 0 : 1 / sqrt(beta2), &u.members.items[i]));
    }
    q->op.in = u;
    q->previous = v;
    return LF_OK;
}

/* The share of the spectrum below x. Each node has half its weight on either side, and between nodes the
 * share grows linearly. */
static double share_below(const probe *p, double x)
{
    double share = 0;
    for (int k = 0; k < p->nodes.count && x >= p->nodes.values[k]; k++) {
        const double weight = p->nodes.first[k] * p->nodes.first[k];
        const double way = k + 1 < p->nodes.count && x < p->nodes.values[k + 1]
                               ? (x - p->nodes.values[k]) / (p->nodes.values[k + 1] - p->nodes.values[k])
                               : 1;
        const double next = k + 1 < p->nodes.count ? p->nodes.first[k + 1] * p->nodes.first[k + 1] : 0;
        share += (k ? 0 : weight / 2) + way * (weight + next) / 2;
    }
    return share;
}

/* Where the probes' mean share is that, by bisection. */
static double quantile(const quadrature *q, double share, double low, double high)
{
    for (int halvings = 0; halvings < 50; halvings++) {
        const double middle = (low + high) / 2;
        double sum = 0;
        for (int i = 0; i < q->search->width; i++)
            sum += share_below(&q->probes[i], middle);
        *(sum < share * q->search->width ? &low : &high) = middle;
    }
    return high;
}

/* Whether more steps would hardly move the cut: it has several nodes below it, or the next node above it is
 * an eigenvalue. */
static bool resolves(const probe *p, double cut)
{
    int k = 0;
    while (k < p->nodes.count && p->nodes.values[k] < cut)
        k++;
    if (p->has_ended || k >= NODES_BELOW_CUT || k == p->nodes.count)
        return true;
    return k > 0 && p->beta[p->steps - 1] * fabs(p->nodes.last[k]) <
                        0.1 * (p->nodes.values[k] - p->nodes.values[k - 1]);
}

static lf_status evaluate(const quadrature *q, double count, lf_survey *survey, bool *is_resolved)
{
    const lf_search *search = q->search;
    double lowest = INFINITY, second = INFINITY, highest = -INFINITY;
    int steps = 0;
    for (probe *p = q->probes; p < q->probes + search->width; p++) {
        lf_tridiagonal_pairs last;
        LF_TRY(lf_tridiagonal_eigenpairs(search->context, p->steps, p->alpha, p->beta, 0, &p->nodes));
        LF_TRY(lf_tridiagonal_eigenpairs(search->context, p->steps, p->alpha, p->beta, p->steps - 1, &last));
        lowest = fmin(lowest, p->nodes.values[0]);
        second = fmin(second, p->steps > 1 ? p->nodes.values[1] : INFINITY);
        highest = fmax(highest, last.values[0]);
        steps = p->has_ended ? MOST_STEPS : p->steps;
    }
    /* Kuczynski and Wozniakowski's bound on what the highest node lacks, which fails once in a thousand for
     * each probe. */
    const double lack = (log((double)search->dimension * search->slices) / 2 + 7.5) / (2 * steps - 1);
    const double range = fmax(highest - lowest, 1e-3 * q->size), share = count / (double)search->dimension;
    survey->lowest = lowest;
    survey->top = highest + (0.005 + lack * lack) * range;
    survey->cut = share < 0.9 && isfinite(second) ? fmax(quantile(q, share, lowest, highest),
                                                         fmax((lowest + second) / 2, lowest + 1e-9 * range))
                                                  : survey->top + 0.2 * range;
    *is_resolved = true;
    for (int i = 0; i < search->width; i++)
        *is_resolved &= resolves(&q->probes[i], survey->cut);
    return LF_OK;
}

lf_status lf_spectrum_survey(lf_search *search, lf_precision precision, double count, lf_survey *survey)
{
    quadrature q = {.search = search};
    lf_frame frame = lf_enter_locally(search->context);
    LF_STEP(lf_borrow_block_operator(search, precision, &q.op));
    LF_STEP(lf_borrow_vector_block(search, precision, &q.previous));
    LF_STEP(LF_BORROW(search->context, q.probes, search->width));
    LF_STEP(start(&q));
    if (search->context->rehearsal) {
        *survey = (lf_survey){.cut = 0.1, .top = 1};
        return lf_leave(&frame, step(&q));
    }
    bool is_resolved = false;
    for (int steps = 0, goal = FIRST_STEPS; !is_resolved && goal <= MOST_STEPS; goal += goal / 8) {
        for (; steps < goal; steps++)
            LF_STEP(step(&q));
        LF_STEP(evaluate(&q, count, survey, &is_resolved));
        LF_STEP(lf_search_report(search));
    }
    return lf_leave(&frame, LF_OK);
}
