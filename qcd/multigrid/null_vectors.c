/* The filter is a Chebyshev polynomial in A = S^+ S, with the asymmetric Schur complement S. Unlike a solver
 * it needs no sums, and it serves any mass or twist, since A is positive whatever those are. */
#include "qcd/multigrid/null_vectors.h"

#include "launchers.h"
#include "qcd/multigrid/finest.h"
#include "runtime/core/frame.h"
#include "runtime/core/stop.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <math.h>

/* The filter magnifies a zero mode by e^exponent over the bulk of the spectrum. Low modes are so few that
 * much less would leave mostly noise. The higher the degree, the lower the modes that pass. */
static const double filter_exponent = 13;
static const int filter_degree = 90;

/* Vectors that were null for links much like these need only part of that. */
static const double refreshing_share = 0.4;

typedef struct {
    lf_group w, between, odd;
} workspace;

static lf_status borrow_workspace(const lf_multigrid *mg, int count, workspace *s)
{
    LF_TRY(lf_group_borrow(mg, mg->null_vectors, LF_EVEN, count, &s->w));
    LF_TRY(lf_group_borrow(mg, mg->null_vectors, LF_EVEN, count, &s->between));
    return lf_group_borrow(mg, mg->null_vectors, LF_ODD, count, &s->odd);
}

/* s->w = A v */
static lf_status multiply(const lf_multigrid *mg, workspace *s, const lf_group *v)
{
    lf_product back = lf_group_product(mg, &s->w, &s->between, LF_EVEN, &s->odd);
    back.dagger = true;
    LF_TRY(lf_context_check_stop(mg->owned.context));
    LF_TRY(lf_wilson_schur(mg->op, LF_ASYMMETRIC, lf_group_product(mg, &s->between, v, LF_EVEN, &s->odd)));
    return lf_wilson_schur(mg->op, LF_ASYMMETRIC, back);
}

/* to = from / |from|, with the squared norm of `from`. */
static lf_status normalise(lf_field *to, const lf_field *from, double *norm2)
{
    LF_TRY(lf_blas_norm2(from, norm2));
    return lf_launch_rescaled(&(lf_rescaled_args){.y = to, .x = from, .a = *norm2 > 0 ? 1 / sqrt(*norm2) : 0},
                              lf_on(LF_EVEN));
}

/* Power iteration. The filter would blow up an eigenvalue above its bound. After these steps, one that is
 * further above the estimate than the margin would have grown by 1e7, and so taken over. */
static lf_status bound_spectrum(const lf_multigrid *mg, double *bound)
{
    const int steps = mg->owned.context->rehearsal ? 1 : 60;
    const double margin = 1.15;
    lf_frame frame = lf_enter_locally(mg->owned.context);
    workspace s;
    lf_group v;
    double norm2;
    LF_STEP(borrow_workspace(mg, 1, &s));
    LF_STEP(lf_group_borrow(mg, mg->null_vectors, LF_EVEN, 1, &v));
    LF_STEP(lf_linop_noise(&mg->M, *v.of, 0));
    for (int step = 0; step < steps; step++) {
        LF_STEP(multiply(mg, &s, &v));
        LF_STEP(normalise(*v.of, *s.w.of, &norm2));
    }
    *bound = margin * sqrt(norm2);
    return lf_leave(&frame, LF_OK);
}

/* v = T_degree(y) v, up to a factor, where y = 1 at A = low and -1 at A = high. The terms of the recurrence
 * T_n+1 = 2 y T_n - T_n-1 are kept with the signs +, +, -, -, so that each step adds to the older one. */
static lf_status filter(const lf_multigrid *mg, const lf_group *v, int degree, double low, double high)
{
    lf_frame frame = lf_enter_locally(mg->owned.context);
    workspace s;
    lf_group pair[2] = {*v};
    LF_STEP(borrow_workspace(mg, v->count, &s));
    LF_STEP(lf_group_borrow(mg, mg->null_vectors, LF_EVEN, v->count, &pair[1]));
    for (int i = 0; i < v->count; i++)
        LF_STEP(lf_field_zero(pair[1].of[i]));
    for (int n = 0; n < degree; n++) {
        const double factor = (n ? 2 : 1) * (n % 2 ? -1 : 1) / (high - low);
        LF_STEP(multiply(mg, &s, &pair[n % 2]));
        for (int i = 0; i < v->count; i++) {
            const lf_chebyshev_step_args args = {.y = pair[1 - n % 2].of[i],
                                                 .x = pair[n % 2].of[i],
                                                 .ax = s.w.of[i],
                                                 .c = -2 * factor,
                                                 .d = (high + low) * factor};
            LF_STEP(lf_launch_chebyshev_step(&args, lf_on(LF_EVEN)));
        }
    }
    for (int i = 0; i < v->count; i++) {
        double norm2;
        LF_STEP(normalise(v->of[i], pair[degree % 2].of[i], &norm2));
    }
    return lf_leave(&frame, LF_OK);
}

lf_status lf_null_vectors_find(lf_multigrid *mg, bool refreshed)
{
    /* A small lattice has no very low modes. */
    const double share = refreshed ? refreshing_share : 1, length = sqrt(sqrt((double)mg->M.lattice->volume));
    const int degree = mg->owned.context->rehearsal ? 1 : (int)(share * fmin(filter_degree, 6 * length));
    double high = 0;
    lf_frame frame = lf_enter_locally(mg->owned.context);
    LF_STEP(bound_spectrum(mg, &high));
    const double root = share * filter_exponent / (2 * degree), low = high * fmin(root * root, 0.25);
    lf_group v;
    for (int first = 0; first < mg->null_vectors->params.count; first += v.count) {
        LF_STEP(lf_group_of_set(mg, mg->null_vectors, first, &v));
        for (int i = 0; i < v.count && !refreshed; i++)
            LF_STEP(lf_linop_noise(&mg->M, v.of[i], (uint64_t)(1 + first + i)));
        LF_STEP(filter(mg, &v, degree, low, high));
    }
    return lf_leave(&frame, LF_OK);
}

/* The odd sites are kappa B^-1 Hop v, where M v vanishes. */
static lf_status extend_group(const lf_multigrid *mg, lf_field *vectors, int first, const lf_group *v)
{
    lf_frame frame = lf_enter_locally(mg->owned.context);
    lf_group odd;
    LF_STEP(lf_group_borrow(mg, mg->null_vectors, LF_ODD, v->count, &odd));
    LF_STEP(lf_wilson_launch(mg->op, (lf_wilson_step){.shape = LF_B_UNDER_HOP},
                             lf_group_product(mg, &odd, v, LF_ODD, NULL)));
    for (int i = 0; i < v->count; i++) {
        const lf_field whole = lf_field_member(vectors, first + i);
        LF_STEP(lf_launch_rescaled(&(lf_rescaled_args){.y = &whole, .x = v->of[i], .a = 1}, lf_on(LF_EVEN)));
        LF_STEP(lf_launch_rescaled(
            &(lf_rescaled_args){.y = &whole, .x = odd.of[i], .a = mg->op->params.kappa}, lf_on(LF_ODD)));
    }
    return lf_leave(&frame, LF_OK);
}

lf_status lf_null_vectors_extend(const lf_multigrid *mg, lf_field *vectors)
{
    lf_frame frame = lf_enter_locally(mg->owned.context);
    lf_group v;
    for (int first = 0; first < vectors->params.count; first += v.count) {
        LF_STEP(lf_group_of_set(mg, mg->null_vectors, first, &v));
        LF_STEP(extend_group(mg, vectors, first, &v));
    }
    return lf_leave(&frame, LF_OK);
}
