/* With u_j = K^j r, the smoother leaves r - sum_j c_j (u_j - u_j+1). Its coefficients minimise that for a few
 * samples r. They are real, as the spectrum of K is symmetric about the real axis, or with a twist nearly so.
 */
#include "qcd/multigrid/smoother.h"

#include "qcd/multigrid/cycle.h"
#include "qcd/multigrid/finest.h"
#include "runtime/core/frame.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <math.h>

static const int smoothing_steps = 7;

/* The first is noise, and each later one is what a cycle leaves of the one before. */
static const int samples = 2;

typedef struct {
    int count;
    double matrix[LF_MAX_SMOOTHING][LF_MAX_SMOOTHING + 1]; /* with the right-hand side as its last column */
} normal_equations;

/* out = B^-1 (b - S cycle b). For groups of one. */
static lf_status residual_after_cycle(const lf_multigrid *mg, const lf_group *out, const lf_group *b,
                                      const lf_group *odd)
{
    lf_frame frame = lf_enter_locally(mg->owned.context);
    lf_group z;
    LF_STEP(lf_group_borrow(mg, *b->of, LF_EVEN, 1, &z));
    LF_STEP(lf_cycle(mg, &z, b));
    return lf_leave(&frame, lf_finest_residual(mg, out, b, &z, odd));
}

static lf_status add_sample(lf_multigrid *mg, normal_equations *e, const lf_group *r, const lf_group *odd)
{
    const int n = e->count + 1;
    lf_complex dots[(LF_MAX_SMOOTHING + 1) * (LF_MAX_SMOOTHING + 1)];
    const lf_field_params params = lf_finest_params(mg, LF_EVEN, n);
    lf_field *powers;
    lf_frame frame = lf_enter_locally(mg->owned.context);
    LF_STEP(lf_borrow_field(mg->M.lattice, &params, &powers));
    mg->smoothing = 0;
    for (int j = 0; j < n; j++) {
        lf_field u = lf_field_member(powers, j), before = lf_field_member(powers, j ? j - 1 : 0);
        lf_group next = {1, {&u}}, last = {1, {&before}};
        LF_STEP(j ? lf_finest_two_hops(mg, &next, 0, &last, 1, &last, odd)
                  : residual_after_cycle(mg, &next, r, odd));
    }
    LF_STEP(lf_blas_block_dot(dots, &powers, 1, &powers, 1));
    for (int i = 0; i < e->count && dots->re > 0; i++) {
        const lf_complex *row = dots + i * n, *below = row + n;
        for (int j = 0; j < e->count; j++)
            e->matrix[i][j] += (row[j].re - row[j + 1].re - below[j].re + below[j + 1].re) / dots->re;
        e->matrix[i][e->count] += (row->re - below->re) / dots->re;
    }
    return lf_leave(&frame, LF_OK);
}

/* Gauss-Jordan on a positive matrix. A power that the lower ones all but span, as for a heavy quark, is left
 * out. */
static void solve_for_coefficients(lf_multigrid *mg, normal_equations e)
{
    const double least_pivot = 1e-7 * e.matrix[0][0];
    int used = 0;
    for (; used < e.count && e.matrix[used][used] > least_pivot; used++)
        for (int i = 0; i < e.count; i++) {
            const double factor = i == used ? 0 : e.matrix[i][used] / e.matrix[used][used];
            for (int j = used; j <= e.count; j++)
                e.matrix[i][j] -= factor * e.matrix[used][j];
        }
    mg->smoothing = used > 2 ? used : 2;
    for (int j = 0; j < mg->smoothing; j++)
        mg->coefficients[j] = j < used ? e.matrix[j][e.count] / e.matrix[j][j] : 1;
}

lf_status lf_smoother_fit(lf_multigrid *mg)
{
    normal_equations e = {.count = smoothing_steps};
    lf_frame frame = lf_enter_locally(mg->owned.context);
    lf_group r, odd;
    LF_STEP(lf_group_borrow(mg, mg->null_vectors, LF_EVEN, 1, &r));
    LF_STEP(lf_group_borrow(mg, mg->null_vectors, LF_ODD, 1, &odd));
    LF_STEP(lf_linop_noise(&mg->M, *r.of, 0));
    for (int sample = 0; sample < samples; sample++) {
        /* B is so near to 1 that the smoother's residual can stand for the true one. */
        if (sample)
            LF_STEP(residual_after_cycle(mg, &r, &r, &odd));
        LF_STEP(add_sample(mg, &e, &r, &odd));
        solve_for_coefficients(mg, e);
    }
    return lf_leave(&frame, LF_OK);
}
