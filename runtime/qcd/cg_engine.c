/* An iteration is the operator, a step length, the residual, the direction's weight, and the direction. The
 * kernel that finds that weight also closes a gate when the host is needed, after which launches do nothing.
 * So the host can queue iterations far ahead, and where they stop does not depend on how many it queued. */
#include "runtime/qcd/cg_engine.h"

#include <string.h>

enum { GRAPH_ITERATIONS = 2 };

/* Pinned. */
typedef struct {
    lf_cg_state state;
    int signal;
} host_memory;

static lf_cg_state *on_device(const lf_cg_engine *e)
{
    return (lf_cg_state *)e->state->memory;
}

lf_status lf_cg_engine_open(lf_cg_engine *e)
{
    lf_context *context = e->context;
    const lf_field *model = e->op->model;
    e->pinned = context->spare_solver_memory;
    context->spare_solver_memory = NULL;
    if (!e->pinned)
        LF_TRY(LF_DEVICE(context, allocate, sizeof(host_memory), true, &e->pinned));
    LF_TRY(lf_block_acquire(context, sizeof(lf_cg_state), false, &e->state));
    for (int i = 0; i < 2; i++) {
        LF_TRY(lf_kernel_named(model->lattice, "cg_step", i ? "direction" : NULL, &e->steps[i]));
        LF_TRY(LF_DEVICE(context, event_create, false, &e->events[i]));
    }
    return LF_OK;
}

static void forget_graph(lf_cg_engine *e)
{
    if (e->graph)
        LF_DEVICE(e->context, graph_destroy, e->graph);
    e->graph = NULL;
}

void lf_cg_engine_close(lf_cg_engine *e)
{
    lf_block_release(e->context, e->state);
    if (e->context->spare_solver_memory)
        LF_DEVICE(e->context, release, e->pinned, true);
    else
        e->context->spare_solver_memory = e->pinned;
    forget_graph(e);
    for (int i = 0; i < 2 && e->events[i]; i++)
        LF_DEVICE(e->context, event_destroy, e->events[i]);
}

lf_status lf_krylov_pass(const char *expression, lf_steering steering, const lf_arg *args)
{
    lf_kernel *kernel;
    LF_TRY(lf_kernel_for_args("blas", NULL, expression, args, &kernel));
    return lf_kernel_steer(kernel, args->as.field->params.parity, steering, args);
}

static lf_status queue_directions(const lf_cg_engine *e)
{
    lf_cg_state *state = on_device(e);
    for (int i = 0; i < e->count; i++) {
        const lf_krylov_system *s = e->active[i];
        const lf_cg_scalars *c = &state->systems[i];
        const lf_arg args[] = {lf_arg_field("z", s->z),
                               lf_arg_field("p", s->p),
                               lf_arg_field("r", s->r),
                               lf_arg_resident("alpha", &c->alpha),
                               lf_arg_resident("beta", &c->beta),
                               lf_arg_resident("gamma", &c->gamma),
                               s->w ? lf_arg_field("w", s->w) : lf_arg_end(),
                               lf_arg_end()};
#define DIRECTION "; p = gamma*r + beta*p; pp = norm2(p); top = max(p)"
        LF_TRY(lf_krylov_pass(s->w ? "z += alpha*w" DIRECTION : "z += alpha*p" DIRECTION,
                              (lf_steering){&state->gate, state->of_p[i][0]}, args));
    }
    return LF_OK;
}

static lf_status queue_followers(const lf_cg_engine *e, int system)
{
    const lf_krylov_system *s = e->active[system];
    for (int k = 0; k < e->followers; k++) {
        const lf_cg_rider *c = &on_device(e)->rider[system * e->followers + k];
        const lf_arg args[] = {lf_arg_field("q", s->followers[k].q),
                               lf_arg_field("y", s->followers[k].y),
                               lf_arg_field("r", s->r),
                               lf_arg_resident("zeta", &c->zeta),
                               lf_arg_resident("beta", &c->beta),
                               lf_arg_resident("alpha", &c->alpha),
                               lf_arg_end()};
        if (!s->followers[k].scalars.is_done)
            LF_TRY(lf_krylov_pass("q = zeta*r + beta*q; y += alpha*q", (lf_steering){&c->gate, NULL}, args));
    }
    return LF_OK;
}

/* On the normal equations, p^+ A A^+ p is |w|^2 for w = A^+ p. */
static lf_status begin_normal(const lf_cg_engine *e, const lf_cg_vectors *v)
{
    lf_cg_state *state = on_device(e);
    LF_TRY(e->op->apply(e->op->data, (lf_product){v->width, v->w, v->p, true, &state->gate}));
    for (int i = 0; i < e->count; i++)
        LF_TRY(lf_krylov_pass("s = norm2(x)", (lf_steering){&state->gate, state->pap[i]},
                              (lf_arg[]){lf_arg_field("x", v->w[i]), lf_arg_end()}));
    return LF_OK;
}

static lf_status reduce_normal(const lf_cg_engine *e, const lf_cg_vectors *v)
{
    lf_cg_state *state = on_device(e);
    LF_TRY(e->op->apply(e->op->data,
                        (lf_product){v->width, v->t, (const lf_field *const *)v->w, false, &state->gate}));
    for (int i = 0; i < e->count; i++) {
        const lf_arg args[] = {lf_arg_field("r", v->r[i]), lf_arg_field("t", v->t[i]),
                               lf_arg_resident("c", &v->scalars[i].of_ap), lf_arg_end()};
        LF_TRY(lf_krylov_pass("r += c*t; rr = norm2(r)", (lf_steering){&state->gate, state->rr[i]}, args));
    }
    return LF_OK;
}

static lf_status queue_iteration(const lf_cg_engine *e)
{
    lf_cg_state *state = on_device(e);
    lf_cg_vectors v = {.width = e->width,
                       .scalars = state->systems,
                       .largest = (const double *)&state->of_p[0][1][LF_SUM_TOP]};
    for (int i = 0; i < e->width; i++) {
        v.p[i] = e->active[i < e->count ? i : 0]->p;
        v.r[i] = e->active[i]->r;
        v.w[i] = e->active[i]->w;
        v.t[i] = e->active[i]->t;
    }
    LF_TRY(lf_results_share(e->context, state->of_p[0][0], 2 * e->count, 0xaaaaaaaa));
    LF_TRY(e->op->apply ? begin_normal(e, &v)
                        : e->op->begin(e->op->data, &v, (lf_steering){&state->gate, state->pap[0]}));
    LF_TRY(lf_results_share(e->context, state->pap[0], e->count, 0));
    LF_TRY(lf_kernel_run_on_state(e->steps[0], &state->gate, state, (unsigned)e->count));
    for (int i = 0; i < e->count; i++)
        LF_TRY(queue_followers(e, i));
    LF_TRY(e->op->apply ? reduce_normal(e, &v)
                        : e->op->reduce(e->op->data, &v, (lf_steering){&state->gate, state->rr[0]}));
    LF_TRY(lf_results_share(e->context, state->rr[0], e->count, 0));
    LF_TRY(lf_kernel_run_on_state(e->steps[1], &state->gate, state, (unsigned)e->count));
    return queue_directions(e);
}

/* Nothing may be compiled or tuned while recording, so one iteration goes first, and hides the cost. */
static lf_status record_graph(lf_cg_engine *e)
{
    lf_context *context = e->context;
    LF_TRY(queue_iteration(e));
    LF_TRY(LF_DEVICE(context, graph_begin, context->stream));
    lf_status status = LF_OK;
    for (int i = 0; !status && i < GRAPH_ITERATIONS; i++)
        status = queue_iteration(e);
    const lf_error pending = context->error;
    const lf_status ending = LF_DEVICE(context, graph_end, context->stream, &e->graph);
    if (status)
        context->error = pending;
    return status ? status : ending;
}

/* One graph is always queued behind the one that the host is waiting for. */
static lf_status replay(lf_cg_engine *e, const volatile int *signal)
{
    lf_context *context = e->context;
    int work = e->count;
    for (int i = 0; i < e->count * e->followers; i++)
        work += !e->active[i / e->followers]->followers[i % e->followers].scalars.is_done;
    if (work != e->recorded)
        forget_graph(e);
    e->recorded = work;
    if (!e->graph)
        LF_TRY(record_graph(e));
    for (int turn = 0; !*signal; turn++) {
        LF_TRY(lf_context_check_stop(context));
        LF_TRY(LF_DEVICE(context, graph_launch, e->graph, context->stream));
        LF_TRY(LF_DEVICE(context, event_record, e->events[turn % 2], context->stream));
        if (turn)
            LF_TRY(LF_DEVICE(context, event_wait, e->events[1 - turn % 2]));
    }
    return LF_OK;
}

/* An exchange has steps on the host, so a divided lattice takes one iteration at a time. */
static lf_status iterate(lf_cg_engine *e, const volatile int *signal)
{
    if (lf_context_has_graphs(e->context) && !e->op->needs_host && !e->op->model->lattice->part.divided)
        return replay(e, signal);
    while (!*signal) {
        LF_TRY(lf_context_check_stop(e->context));
        LF_TRY(queue_iteration(e));
        LF_TRY(LF_DEVICE(e->context, wait, e->context->stream));
    }
    return LF_OK;
}

static void exchange_scalars(const lf_cg_engine *e, lf_cg_state *state, bool outwards)
{
    for (int i = 0; i < e->count; i++) {
        lf_krylov_system *s = e->active[i];
        *(outwards ? &state->systems[i] : &s->scalars) = outwards ? s->scalars : state->systems[i];
        for (int k = 0; k < e->followers; k++) {
            lf_cg_rider *sent = &state->rider[i * e->followers + k], *kept = &s->followers[k].scalars;
            *(outwards ? sent : kept) = outwards ? *kept : *sent;
        }
    }
}

lf_status lf_cg_engine_run(lf_cg_engine *e, int64_t limit, int64_t *iterations)
{
    lf_context *context = e->context;
    host_memory *host = e->pinned;
    lf_cg_state *state = on_device(e);
    const size_t bytes =
        offsetof(lf_cg_state, rider) + (size_t)(e->count * e->followers) * sizeof *state->rider;
    memset(&host->state, 0, bytes);
    host->signal = 0;
    host->state.signal = &host->signal;
    host->state.limit = limit;
    host->state.gain = e->op->gain;
    host->state.riders = e->followers;
    exchange_scalars(e, &host->state, true);
    e->width = lf_narrowed_width(e->width, e->count);
    LF_TRY(LF_DEVICE(context, copy, state, &host->state, bytes, context->stream));
    LF_TRY(
        LF_DEVICE(context, fill, state->pap, 0, sizeof *state - offsetof(lf_cg_state, pap), context->stream));
    LF_TRY(queue_directions(e));
    LF_TRY(iterate(e, &host->signal));
    LF_TRY(LF_DEVICE(context, copy, &host->state, state, bytes, context->stream));
    LF_TRY(LF_DEVICE(context, wait, context->stream));
    exchange_scalars(e, &host->state, false);
    *iterations = host->state.iterations;
    return LF_OK;
}
