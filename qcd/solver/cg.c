/* The conjugate gradient, with all its scalars on the device:
 *
 *     alpha = |r|^2 / p^+ A p;   r -= alpha A p;   beta = |r|^2 / |old r|^2;   z += alpha p;   p = r + beta p
 *
 * An operator that is not positive takes it on A A^+ y = r, with z = A^+ y, so that r is still the residual
 * of A.
 *
 * An operator that fuses those passes keeps A^+ p in place of p, and takes the steps of z itself. They then
 * taper off towards the goal, which smooths the iterates at no cost: CG's own residual is several times the
 * least that its Krylov space allows, and would take about a tenth more iterations to get there.
 *
 * The kernel that finds beta also sets a skip flag when the host is needed, after which launches do nothing.
 * So the host can queue iterations far ahead, and where they stop does not depend on how many it queued. */
#include "launchers.h"
#include "qcd/solver/krylov.h"
#include "runtime/core/stop.h"
#include "runtime/kernel/results.h"

#include <string.h>

enum { GRAPH_ITERATIONS = 2 };

typedef struct {
    lf_cg_state state;
    int signal;
} pinned_memory;

static lf_cg_state *on_device(const lf_krylov *k)
{
    return (lf_cg_state *)k->state->memory;
}

static lf_launch_site summing_into(const lf_krylov *k, unsigned long long *sums)
{
    return (lf_launch_site){.skip = &on_device(k)->skip, .sums = sums};
}

static lf_cg_vectors vectors_of(const lf_krylov *k)
{
    lf_cg_state *state = on_device(k);
    lf_cg_vectors v = {.precision = k->precision,
                       .form = k->plan.form,
                       .width = k->width,
                       .scratch = k->scratch,
                       .scalars = state->systems,
                       .largest = (const double *)&state->of_p[0][1][LF_SUM_TOP]};
    for (int i = 0; i < k->width; i++) {
        v.p[i] = k->active[i < k->count ? i : 0]->p;
        v.r[i] = k->active[i]->r;
        v.z[i] = k->active[i]->z;
    }
    return v;
}

/* Sums p^+ A p. Unless the operator fuses the passes, w is then A p, or on the normal equations A^+ p. */
static lf_status sum_pap(const lf_krylov *k)
{
    lf_cg_state *state = on_device(k);
    const lf_cg_vectors v = vectors_of(k);
    if (k->is_fused)
        return k->A->fused_cg->begin(k->A, &v, summing_into(k, state->pap[0]));
    lf_field *w[LF_MAX_WIDTH];
    for (int i = 0; i < k->width; i++)
        w[i] = k->active[i]->w;
    /* A positive operator's shift is among the scalars. */
    LF_TRY(k->A->is_positive ? k->A->apply(k->A, (lf_product){k->precision, k->width, w, v.p, k->A->parity,
                                                              k->scratch, false, &state->skip})
                             : lf_krylov_multiply(k, w, v.p, true, &state->skip));
    for (int i = 0; i < k->count; i++)
        LF_TRY(k->A->is_positive
                   ? lf_launch_real_dot(&(lf_real_dot_args){.x = v.p[i], .y = w[i]},
                                        summing_into(k, state->pap[i]))
                   : lf_launch_norm2(&(lf_norm2_args){.x = w[i]}, summing_into(k, state->pap[i])));
    return LF_OK;
}

/* r -= alpha A p, and sums |r|^2. */
static lf_status update_residual(const lf_krylov *k)
{
    lf_cg_state *state = on_device(k);
    const lf_cg_vectors v = vectors_of(k);
    if (k->is_fused)
        return k->A->fused_cg->finish(k->A, &v, summing_into(k, state->rr[0]));
    lf_field *ap[LF_MAX_WIDTH];
    const lf_field *w[LF_MAX_WIDTH];
    for (int i = 0; i < k->width; i++) {
        w[i] = k->active[i]->w;
        ap[i] = k->A->is_positive ? k->active[i]->w : k->active[i]->t;
    }
    if (!k->A->is_positive)
        LF_TRY(lf_krylov_multiply(k, ap, w, false, &state->skip));
    for (int i = 0; i < k->count; i++) {
        const double *c = &v.scalars[i].of_ap, *d = &v.scalars[i].of_p;
        const lf_launch_site where = summing_into(k, state->rr[i]);
        if (k->A->is_positive && k->active[i]->shift != 0)
            LF_TRY(lf_launch_cg_residual_with_shift(
                &(lf_cg_residual_with_shift_args){
                    .r = v.r[i], .ap = ap[i], .p = v.p[i], .c_on_device = c, .d_on_device = d},
                where));
        else
            LF_TRY(lf_launch_cg_residual(&(lf_cg_residual_args){.r = v.r[i], .ap = ap[i], .c_on_device = c},
                                         where));
    }
    return LF_OK;
}

/* Each shifted system's residual is zeta r, so q = zeta r + beta q; y += alpha q, with its own alpha and
 * beta. */
static lf_status update_shifted(const lf_krylov *k)
{
    for (int i = 0; i < k->count * k->shifts; i++) {
        const lf_krylov_system *s = k->active[i / k->shifts];
        const lf_shifted_system *shifted = &s->shifted[i % k->shifts];
        const lf_cg_shifted *c = &on_device(k)->shifted[i];
        const lf_cg_shifted_args args = {.q = shifted->q,
                                         .y = shifted->y,
                                         .r = s->r,
                                         .zeta_on_device = &c->zeta,
                                         .beta_on_device = &c->beta,
                                         .alpha_on_device = &c->alpha};
        if (!shifted->scalars.is_done)
            LF_TRY(lf_launch_cg_shifted(&args, (lf_launch_site){.skip = &c->skip}));
    }
    return LF_OK;
}

/* z += alpha p; p = gamma r + beta p, where gamma is 1 but after a reliable update. */
static lf_status update_direction(const lf_krylov *k)
{
    lf_cg_state *state = on_device(k);
    for (int i = 0; i < k->count && !lf_krylov_is_smoothed(k); i++) {
        const lf_krylov_system *s = k->active[i];
        const lf_cg_scalars *c = &state->systems[i];
        const lf_launch_site where = summing_into(k, state->of_p[i][0]);
        if (k->A->is_positive)
            LF_TRY(lf_launch_cg_direction(&(lf_cg_direction_args){.z = s->z,
                                                                  .p = s->p,
                                                                  .r = s->r,
                                                                  .alpha_on_device = &c->alpha,
                                                                  .beta_on_device = &c->beta,
                                                                  .gamma_on_device = &c->gamma},
                                          where));
        else
            LF_TRY(lf_launch_cg_normal_direction(&(lf_cg_normal_direction_args){.z = s->z,
                                                                                .w = s->w,
                                                                                .p = s->p,
                                                                                .r = s->r,
                                                                                .alpha_on_device = &c->alpha,
                                                                                .beta_on_device = &c->beta,
                                                                                .gamma_on_device = &c->gamma},
                                                 where));
    }
    return LF_OK;
}

/* Combines the ranks' sums, and has the kernel cg_step turn them into alpha, or into beta. */
static lf_status find_scalar(const lf_krylov *k, bool is_beta)
{
    lf_cg_state *state = on_device(k);
    LF_TRY(lf_results_share(k->context, is_beta ? state->rr[0] : state->pap[0], k->count, 0));
    const lf_local_site where = {
        LF_EVEN, {NULL, (unsigned)k->count}, k->context->stream, &state->skip, k->A->lattice, state};
    return lf_launch_cg_step_locally(&(lf_cg_step_args){.with.direction = is_beta}, where);
}

static lf_status queue_iteration(const lf_krylov *k)
{
    const uint64_t every_second_is_a_maximum = 0xaaaaaaaa;
    if (!lf_krylov_is_smoothed(k))
        LF_TRY(
            lf_results_share(k->context, on_device(k)->of_p[0][0], 2 * k->count, every_second_is_a_maximum));
    LF_TRY(sum_pap(k));
    LF_TRY(find_scalar(k, false));
    LF_TRY(update_shifted(k));
    LF_TRY(update_residual(k));
    LF_TRY(find_scalar(k, true));
    return update_direction(k);
}

/* Nothing may be compiled or tuned while recording, so one iteration goes first, and hides the cost. */
static lf_status record_graph(lf_krylov *k)
{
    lf_context *context = k->context;
    for (int i = 0; i < 2; i++)
        if (!k->events[i])
            LF_TRY(LF_DEVICE(context, event_create, false, &k->events[i]));
    LF_TRY(queue_iteration(k));
    LF_TRY(LF_DEVICE(context, graph_begin, context->stream));
    lf_status status = LF_OK;
    for (int i = 0; !status && i < GRAPH_ITERATIONS; i++)
        status = queue_iteration(k);
    const lf_error pending = context->error;
    const lf_status ending = LF_DEVICE(context, graph_end, context->stream, &k->graph);
    if (status)
        context->error = pending;
    return status ? status : ending;
}

/* One graph is always queued behind the one that the host is waiting for. */
static lf_status replay(lf_krylov *k, const volatile int *signal)
{
    lf_context *context = k->context;
    int work = k->count;
    for (int i = 0; i < k->count * k->shifts; i++)
        work += !k->active[i / k->shifts]->shifted[i % k->shifts].scalars.is_done;
    if (work != k->recorded)
        lf_krylov_forget_graph(k);
    k->recorded = work;
    if (!k->graph)
        LF_TRY(record_graph(k));
    for (int turn = 0; !*signal; turn++) {
        LF_TRY(lf_context_check_stop(context));
        LF_TRY(LF_DEVICE(context, graph_launch, k->graph, context->stream));
        LF_TRY(LF_DEVICE(context, event_record, k->events[turn % 2], context->stream));
        if (turn)
            LF_TRY(LF_DEVICE(context, event_wait, k->events[1 - turn % 2]));
    }
    return LF_OK;
}

/* An exchange has steps on the host, so a divided lattice takes one iteration at a time. */
static lf_status iterate(lf_krylov *k, const volatile int *signal)
{
    if (k->context->rehearsal)
        return queue_iteration(k);
    if (lf_context_has_graphs(k->context) && !k->A->needs_host && !k->A->lattice->part.divided)
        return replay(k, signal);
    while (!*signal) {
        LF_TRY(lf_context_check_stop(k->context));
        LF_TRY(queue_iteration(k));
        LF_TRY(LF_DEVICE(k->context, wait, k->context->stream));
    }
    return LF_OK;
}

static void exchange_scalars(const lf_krylov *k, lf_cg_state *state, bool outwards)
{
    for (int i = 0; i < k->count; i++) {
        lf_krylov_system *s = k->active[i];
        s->scalars.shift = k->A->is_positive ? s->shift : 0;
        *(outwards ? &state->systems[i] : &s->scalars) = outwards ? s->scalars : state->systems[i];
        for (int j = 0; j < k->shifts; j++) {
            lf_cg_shifted *sent = &state->shifted[i * k->shifts + j], *kept = &s->shifted[j].scalars;
            *(outwards ? sent : kept) = outwards ? *kept : *sent;
        }
    }
}

/* The margin is for the drift of the iterated residual. */
static void begin_smoothing(lf_cg_scalars *c)
{
    c->aim2 = 0.9 * c->goal2;
    c->weights = 0;
}

/* z has taken all its steps. Its residual is mostly the last iterate's times that one's weight, so the
 * direction shrinks alike. */
static void end_smoothing(lf_cg_scalars *c)
{
    const double last = c->weights < 1 ? 1 - c->weights : 0;
    c->r2 = last * last * c->r2 + (1 - last) * c->aim2;
    c->beta *= last;
    c->alpha = 0;
}

/* Builds each p from its scalars first, and leaves the last step along it untaken. */
static lf_status run(lf_krylov *k, int64_t limit, int64_t *iterations)
{
    lf_context *context = k->context;
    pinned_memory *host = (pinned_memory *)k->pinned->memory;
    lf_cg_state *state = on_device(k);
    const size_t bytes =
        offsetof(lf_cg_state, shifted) + (size_t)(k->count * k->shifts) * sizeof *state->shifted;
    memset(&host->state, 0, bytes);
    host->signal = 0;
    host->state.signal = &host->signal;
    host->state.limit = limit;
    host->state.gain = k->plan.gain;
    host->state.shifts = k->shifts;
    for (int i = 0; i < k->count && lf_krylov_is_smoothed(k); i++)
        begin_smoothing(&k->active[i]->scalars);
    exchange_scalars(k, &host->state, true);
    LF_TRY(LF_DEVICE(context, copy, state, &host->state, bytes, context->stream));
    LF_TRY(
        LF_DEVICE(context, fill, state->pap, 0, sizeof *state - offsetof(lf_cg_state, pap), context->stream));
    LF_TRY(update_direction(k));
    LF_TRY(iterate(k, &host->signal));
    LF_TRY(LF_DEVICE(context, copy, &host->state, state, bytes, context->stream));
    LF_TRY(LF_DEVICE(context, wait, context->stream));
    exchange_scalars(k, &host->state, false);
    for (int i = 0; i < k->count && lf_krylov_is_smoothed(k); i++)
        end_smoothing(&k->active[i]->scalars);
    *iterations = host->state.iterations;
    return LF_OK;
}

static int extra_vectors(const lf_krylov *k)
{
    return k->is_fused ? 0 : k->A->is_positive ? 1 : 2;
}

static const lf_field *direction(const lf_krylov *k, const lf_krylov_system *s)
{
    return k->A->is_positive || k->is_fused ? s->p : s->w;
}

const lf_method lf_cg = {.name = "CG",
                         .extra_vectors = extra_vectors,
                         .state_bytes = sizeof(lf_cg_state),
                         .pinned_bytes = sizeof(pinned_memory),
                         .run = run,
                         .direction = direction};
