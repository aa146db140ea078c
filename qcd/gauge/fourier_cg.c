#include "qcd/gauge/fourier_cg.h"

#include "launchers.h"
#include "qcd/gauge/fixing.h"
#include "qcd/gauge/gauge_measure.h"
#include "runtime/algebra/fourier.h"
#include "runtime/core/workspace.h"

#include <math.h>

/* Gradients are extrapolated no further than this many trial steps, so that their errors do not grow. */
static const double most_kept = 2;

/* The best step varies widely from one iteration to the next, so the trial step is multiplied only by this
 * power of their ratio. */
static const double following = 0.25;

/* The search of one time slice, or of the lattice. */
typedef struct {
    double step;       /* the latest trial step; 0 if g is at the point that the direction starts from */
    double usual_step; /* the next trial step, unless the search stays */
    double slope;      /* along the direction, at its start */
    double functional; /* at the last trial that was taken */
    double norm;       /* gradient . weighted gradient */
    bool stays;        /* the next trial only measures the point */
} search;

/* Rows of scalars, each with an entry for every search. Those before SENT are arguments of the kernels
 * gauge_weight and gauge_step, and the rest are sums that come back. */
enum { MIX, ALPHA, BETA, MORE, SENT, SLOPE = SENT, NORM, OVERLAP, ROWS };

struct lf_fourier_cg {
    const lf_fixing *fixing;
    lf_field *z; /* the gradient at the trial point, and then the weighted one at the next start */
    lf_field *r; /* the gradient at the start, in momentum space */
    lf_field *direction;
    lf_fourier *fourier;
    search *searches;
    double *rows[ROWS];
    lf_block *sent;
};

static lf_status send_rows(const lf_fourier_cg *cg, int first, int end)
{
    lf_context *context = cg->fixing->context;
    const size_t row_bytes = (size_t)cg->fixing->estimate.count * sizeof(double);
    return !cg->sent ? LF_OK
                     : LF_DEVICE(context, copy, cg->sent->memory + (size_t)first * row_bytes, cg->rows[first],
                                 (size_t)(end - first) * row_bytes, context->stream);
}

/* This rank's part of a row, or NULL if one number serves the whole lattice. */
static const double *row_on_device(const lf_fourier_cg *cg, int row)
{
    if (!cg->sent)
        return NULL;
    return (const double *)cg->sent->memory + (cg->rows[row] - cg->rows[0]) + cg->z->lattice->part.origin[3];
}

static lf_status measure_trial(const lf_fourier_cg *cg)
{
    const lf_fixing *f = cg->fixing;
    const lf_gauge_gradient_args args = {.u = f->u,
                                         .around = f->g,
                                         .delta = cg->z,
                                         .direction = cg->direction,
                                         .trace = f->estimate.functional,
                                         .theta = f->estimate.theta,
                                         .slope = cg->rows[SLOPE],
                                         .with.coulomb = f->estimate.is_coulomb,
                                         .with.trial = true};
    LF_TRY(lf_launch_gauge_gradient(&args, lf_on(LF_BOTH)));
    lf_gauge_slices_normalise(&f->estimate, f->u->params.nc, LF_BOTH);
    return LF_OK;
}

/* Returns how much of the trial step to keep. A step that lowered the functional was too large for its
 * gradient to be trusted, so the search shrinks it, measures the point reached, and starts anew. */
static double judge_trial(const lf_fixing *f, search *s, double functional, double theta, double slope)
{
    const double rounding = (f->u->params.precision == LF_DOUBLE ? 1e-14 : 1e-6) * fabs(functional);
    const double fall = s->slope - slope;
    double kept = fall * most_kept > s->slope ? s->slope / fall : most_kept;
    /* A time slice that has converged stays where it is until the others have too. */
    s->stays = theta < f->params.theta / 4;
    if (s->step == 0 || s->stays) {
        kept = 1;
    } else if (functional < s->functional - rounding) {
        kept = fmin(kept, 0.5);
        s->stays = true;
    }
    s->functional = functional;
    s->slope -= kept * fall;
    s->usual_step *= pow(kept, s->stays ? 1 : following);
    return kept;
}

/* Polak and Ribiere's weight for the old direction, which is dropped if the new one would not climb. */
static double choose_direction(search *s, double norm, double overlap)
{
    double beta = s->step != 0 && !s->stays && s->norm > 0 ? fmax(0, (norm - overlap) / s->norm) : 0;
    beta = norm + beta * s->slope > 0 ? beta : 0;
    s->slope = norm + beta * s->slope;
    s->norm = norm;
    s->step = s->stays || !(norm > 0) ? 0 : s->usual_step;
    return beta;
}

static lf_status weigh_gradient(const lf_fourier_cg *cg)
{
    const lf_gauge_slices *slices = &cg->fixing->estimate;
    /* With this factor, the best step on a smooth field is 1. */
    const lf_gauge_weight_args args = {.r = cg->r,
                                       .z = cg->z,
                                       .mix = *cg->rows[MIX],
                                       .mix_on_device = row_on_device(cg, MIX),
                                       .factor = 1 / (8 * slices->sites),
                                       .norm = cg->rows[NORM],
                                       .overlap = cg->rows[OVERLAP],
                                       .with.coulomb = slices->is_coulomb};
    LF_TRY(send_rows(cg, MIX, MIX + 1));
    LF_TRY(lf_fourier_run(cg->fourier, false));
    LF_TRY(lf_launch_gauge_weight(&args, lf_on(LF_BOTH)));
    return lf_fourier_run(cg->fourier, true);
}

lf_status lf_fourier_cg_sweep(lf_fourier_cg *cg)
{
    const lf_fixing *f = cg->fixing;
    double *const *rows = cg->rows;
    if (!f->sweeps)
        LF_TRY(measure_trial(cg));
    for (int i = 0; i < f->estimate.count; i++) {
        rows[MIX][i] =
            judge_trial(f, &cg->searches[i], f->estimate.functional[i], f->estimate.theta[i], rows[SLOPE][i]);
        rows[MORE][i] = (rows[MIX][i] - 1) * cg->searches[i].step;
    }
    LF_TRY(weigh_gradient(cg));
    for (int i = 0; i < f->estimate.count; i++) {
        rows[BETA][i] = choose_direction(&cg->searches[i], rows[NORM][i], rows[OVERLAP][i]);
        rows[ALPHA][i] = cg->searches[i].step;
    }
    const lf_gauge_step_args args = {.g = f->g,
                                     .direction = cg->direction,
                                     .z = cg->z,
                                     .alpha = *cg->rows[ALPHA],
                                     .alpha_on_device = row_on_device(cg, ALPHA),
                                     .beta = *cg->rows[BETA],
                                     .beta_on_device = row_on_device(cg, BETA),
                                     .more = *cg->rows[MORE],
                                     .more_on_device = row_on_device(cg, MORE)};
    LF_TRY(send_rows(cg, ALPHA, SENT));
    LF_TRY(lf_launch_gauge_step(&args, lf_on(LF_BOTH)));
    return measure_trial(cg);
}

/* cuFFT loads its code on the first run. */
static lf_status plan_transforms(lf_fourier_cg *cg, double *seconds)
{
    lf_context *context = cg->fixing->context;
    LF_TRY(lf_context_wait(context));
    const double start = lf_context_working_seconds(context);
    LF_TRY(lf_fourier_open(cg->z, cg->fixing->estimate.axes, &cg->fourier));
    for (int inverse = 0; inverse < 2 && context->device.has_own_memory; inverse++)
        LF_TRY(lf_fourier_run(cg->fourier, inverse));
    LF_TRY(lf_context_wait(context));
    *seconds = lf_context_working_seconds(context) - start;
    return LF_OK;
}

lf_status lf_fourier_cg_open(const lf_fixing *f, lf_fourier_cg **opened, double *planning_seconds)
{
    const size_t count = (size_t)f->estimate.count;
    LF_TRY(LF_BORROW(f->context, *opened, 1));
    lf_fourier_cg *cg = *opened;
    cg->fixing = f;
    LF_TRY(LF_BORROW(f->context, cg->searches, count));
    LF_TRY(LF_BORROW(f->context, cg->rows[0], ROWS * count));
    for (size_t row = 1; row < ROWS; row++)
        cg->rows[row] = cg->rows[0] + row * count;
    for (size_t i = 0; i < count; i++)
        cg->searches[i].usual_step = 1;
    if (count > 1)
        LF_TRY(lf_borrow_block(f->context, SENT * count * sizeof(double), LF_DEVICE_MEMORY, &cg->sent));
    const lf_field_params adjoint = {.size = sizeof adjoint,
                                     .nc = f->u->params.nc * f->u->params.nc / 2,
                                     .precision = LF_SINGLE,
                                     .order = LF_FLOAT2,
                                     .site_order = LF_LEXICOGRAPHIC};
    LF_TRY(lf_borrow_field(f->u->lattice, &adjoint, &cg->z));
    LF_TRY(lf_borrow_field(f->u->lattice, &adjoint, &cg->r));
    LF_TRY(lf_borrow_field(f->u->lattice, &adjoint, &cg->direction));
    return plan_transforms(cg, planning_seconds);
}

void lf_fourier_cg_close(lf_fourier_cg *cg)
{
    if (cg)
        lf_fourier_close(cg->fourier);
}
