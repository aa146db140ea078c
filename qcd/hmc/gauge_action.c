/* Gauge actions as sums of closed loops. A loop L that starts with a link, and has the weight w, adds
 * -w TA(L) / Nc to that link's force. */
#include "launchers.h"
#include "qcd/gauge/observables.h"
#include "qcd/gauge/paths.h"
#include "qcd/hmc/momenta.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"

#include <math.h>
#include <string.h>

/* The force of a loop takes time and memory as the square of its steps. */
enum { MOST_STEPS = 1024, MOST_LOOPS = 65536 };

static const char *const rectangles[] = {"xxyXXY", "xxzXXZ", "xxtXXT", "yyxYYX", "yyzYYZ", "yytYYT",
                                         "zzxZZX", "zzyZZY", "zztZZT", "ttxTTX", "ttyTTY", "ttzTTZ"};
static const char *const twisted_loops[] = {"xyzXYZ", "xyZXYz", "xYzXyZ", "xYZXyz", "xytXYT", "xyTXYt",
                                            "xYtXyT", "xYTXyt", "xztXZT", "xzTXZt", "xZtXzT", "xZTXzt",
                                            "yztYZT", "yzTYZt", "yZtYzT", "yZTYzt"};

typedef struct {
    const char **paths;
    double *weights;
    int count;
} loop_list;

static lf_status borrow_list(lf_context *context, size_t room, loop_list *list)
{
    list->count = 0;
    LF_TRY(LF_BORROW(context, list->paths, room));
    return LF_BORROW(context, list->weights, room);
}

static void append(loop_list *list, const char *path, double weight)
{
    if (weight == 0)
        return;
    list->paths[list->count] = path;
    list->weights[list->count++] = weight;
}

lf_status lf_gauge_action_init(lf_context *context, lf_gauge_action *action, lf_gauge_kind kind, double beta,
                               double u0, int flavours)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(LF_NOT_NULL(context, action));
    lf_gauge_action own;
    LF_STEP(lf_params_start_report(context, &own, sizeof own, action, "lf_gauge_action"));
    if ((unsigned)kind > LF_GAUGE_ONE_LOOP_HISQ)
        return lf_leave(&frame, LF_REFUSE(context, "kind is %d, which is no lf_gauge_kind", kind));
    if (!isfinite(beta) || !(u0 > 0 && u0 <= 1) || flavours < 0)
        return lf_leave(&frame,
                        LF_REFUSE(context,
                                  "beta is %g, u0 %g and flavours %d; allowed: a finite beta, u0 above 0 "
                                  "and up to 1, and flavours from 0",
                                  beta, u0, flavours));
    const double l = log(u0);
    const double corrections[][2] = {
        [LF_GAUGE_ONE_LOOP] = {0.6264, 0.04335},
        [LF_GAUGE_ONE_LOOP_HISQ] = {0.6264 - 1.1746 * flavours, 0.0433 - 0.0156 * flavours}};
    own.plaquette = beta;
    own.rectangle = kind == LF_GAUGE_WILSON ? 0 : -beta * (1 - corrections[kind][0] * l) / (20 * u0 * u0);
    own.twisted = beta * corrections[kind][1] * l / (u0 * u0);
    lf_params_export(action, &own);
    return lf_leave(&frame, LF_OK);
}

/* Checks the caller's action, and that all ranks have the same. */
static lf_status import_action(const lf_lattice *lattice, const lf_gauge_action *action, lf_gauge_action *own)
{
    lf_context *context = lattice->context;
    LF_TRY(LF_NOT_NULL(context, action));
    LF_TRY(lf_params_import(context, own, sizeof *own, action, "lf_gauge_action"));
    if (own->count < 0 || own->count > MOST_LOOPS || (own->count && (!own->loops || !own->weights)))
        return LF_REFUSE(context, "count is %d; allowed: 0 to %d loops, with `loops` and `weights` for any",
                         own->count, MOST_LOOPS);
    const double weights[] = {own->plaquette, own->rectangle, own->twisted};
    lf_agreement agreement = lf_agreement_on("the gauge action", weights, sizeof weights);
    double sum = own->plaquette + own->rectangle + own->twisted;
    for (int i = 0; i < own->count; i++) {
        LF_TRY(lf_path_check_closed(lattice, own->loops[i]));
        const size_t length = strlen(own->loops[i]);
        if (length > MOST_STEPS)
            return LF_REFUSE(context, "loop %d has %zu steps; allowed: up to %d", i, length, MOST_STEPS);
        agreement.hash = 3 * agreement.hash + lf_hash_bytes(own->loops[i], length);
        agreement.hash = 3 * agreement.hash + lf_hash_bytes(&own->weights[i], sizeof *own->weights);
        sum += own->weights[i];
    }
    if (!isfinite(sum))
        return LF_REFUSE(context, "the weights of the gauge action are not all finite");
    return lf_ranks_agree(&context->ranks, agreement, NULL);
}

/* Adds the action of all loops but the plaquettes. */
static lf_status add_larger_loops(const lf_gauge_action *action, const lf_field *links, double *value)
{
    loop_list list;
    LF_TRY(borrow_list(links->owned.context,
                       (size_t)action->count + LF_COUNT(rectangles) + LF_COUNT(twisted_loops), &list));
    for (int i = 0; i < LF_COUNT(rectangles); i++)
        append(&list, rectangles[i], action->rectangle);
    for (int i = 0; i < LF_COUNT(twisted_loops); i++)
        append(&list, twisted_loops[i], action->twisted);
    for (int i = 0; i < action->count; i++)
        append(&list, action->loops[i], action->weights[i]);
    if (!list.count)
        return LF_OK;
    lf_field *sum;
    lf_complex trace;
    LF_TRY(lf_borrow_kind(links, LF_MATRICES, &sum));
    LF_TRY(lf_paths_add_up(sum, links, list.paths, list.weights, list.count, &trace));
    double weight = 0;
    for (int i = 0; i < list.count; i++)
        weight += list.weights[i];
    *value += weight * (double)links->lattice->volume - trace.re / links->params.nc;
    return LF_OK;
}

lf_status lf_gauge_action_value(const lf_gauge_action *action, const lf_field *links, double *value)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    LF_STEP(LF_NOT_NULL(links->owned.context, value));
    LF_STEP(lf_lattice_expect_plain(links->lattice, __func__));
    lf_gauge_action own;
    LF_STEP(import_action(links->lattice, action, &own));
    LF_STEP(lf_links_in_double(links, &links));
    double plaquette;
    LF_STEP(lf_links_plaquette(links, &plaquette, NULL, NULL));
    *value = own.plaquette * 6 * (double)links->lattice->volume * (1 - plaquette);
    return lf_leave(&frame, add_larger_loops(&own, links, value));
}

/* The force of plaquettes, rectangles and twisted loops together; see templates/kernels/hmc/corner_force.h.
 * Its time goes into loading links, so those of SU(3) are first cut to two rows. */
static lf_status add_corner_force(const lf_gauge_action *action, lf_field *momenta, const lf_field *links,
                                  double factor)
{
    if (links->params.nc == 3) {
        const lf_field_params params = {.size = sizeof params,
                                        .kind = LF_LINKS,
                                        .nc = 3,
                                        .reconstruct = 12,
                                        .contents = LF_UNINITIALISED};
        lf_field *two_rows;
        LF_TRY(lf_borrow_field(links->lattice, &params, &two_rows));
        LF_TRY(lf_launch_copy_links(&(lf_copy_links_args){.out = two_rows, .in = links}, lf_on(LF_BOTH)));
        links = two_rows;
    }
    lf_field *behind;
    LF_TRY(lf_borrow_momenta(links, &behind));
    lf_corner_force_args args = {.h = momenta,
                                 .behind = behind,
                                 .u = links,
                                 .plaquette = factor * action->plaquette,
                                 .rectangle = factor * action->rectangle,
                                 .twisted = factor * action->twisted};
    for (args.pairing = 1; args.pairing < 8; args.pairing++)
        LF_TRY(lf_launch_corner_force(&args, lf_on(LF_EVEN)));
    return lf_launch_carry_force(&(lf_carry_force_args){.h = momenta, .behind = behind, .u = links},
                                 lf_on(LF_ODD));
}

static char reverse_of(char letter)
{
    return (char)(letter ^ ('x' ^ 'X'));
}

/* Appends the loop once for each of its steps along that axis, walked so that it starts with that link. */
static lf_status append_from_each_link(lf_context *context, loop_list *list, const char *loop, char forwards,
                                       double weight)
{
    const size_t length = strlen(loop);
    for (size_t first = 0; first < length; first++) {
        if (loop[first] != forwards && loop[first] != reverse_of(forwards))
            continue;
        char *path;
        LF_TRY(LF_BORROW(context, path, length + 1));
        for (size_t i = 0; i < length; i++)
            if (loop[first] == forwards)
                path[i] = loop[(first + i) % length];
            else
                path[i] = reverse_of(loop[(first + length - i) % length]);
        append(list, path, weight);
    }
    return LF_OK;
}

/* The force of the action's further loops on the links along mu. */
static lf_status add_path_force(const lf_gauge_action *action, lf_field *momenta, const lf_field *links,
                                int mu, double factor)
{
    lf_context *context = links->owned.context;
    lf_frame frame = lf_enter_locally(context);
    size_t steps = 0;
    for (int i = 0; i < action->count; i++)
        steps += strlen(action->loops[i]);
    loop_list list;
    LF_STEP(borrow_list(context, steps, &list));
    for (int i = 0; i < action->count; i++)
        LF_STEP(append_from_each_link(context, &list, action->loops[i], "xyzt"[mu],
                                      factor * action -> weights[i]));
    lf_field *loops;
    LF_STEP(lf_borrow_kind(links, LF_MATRICES, &loops));
    LF_STEP(lf_paths_add_up(loops, links, list.paths, list.weights, list.count, NULL));
    const lf_loop_force_args args = {.h = momenta, .loops = loops, .mu = mu};
    return lf_leave(&frame, lf_launch_loop_force(&args, lf_on(LF_BOTH)));
}

/* It takes the links to be in SU(Nc), as a trajectory keeps them. Checking that would wait for the device. */
static lf_status term_force(void *action, lf_field *momenta, const lf_field *links, double step)
{
    static const char name[] = "the gauge force";
    lf_frame frame = lf_enter(lf_field_context(links), name);
    LF_STEP(lf_momenta_expect(momenta, links, name));
    if (!isfinite(step))
        return lf_leave(&frame, LF_REFUSE(links->owned.context, "step is %g; it must be finite", step));
    lf_gauge_action own;
    LF_STEP(import_action(links->lattice, action, &own));
    LF_STEP(lf_links_in_double(links, &links));
    const double factor = -step / links->params.nc;
    if (own.rectangle != 0 || own.twisted != 0) {
        LF_STEP(add_corner_force(&own, momenta, links, factor));
    } else {
        const lf_plaquette_force_args args = {.h = momenta, .u = links, .weight = factor * own.plaquette};
        LF_STEP(lf_launch_plaquette_force(&args, lf_on(LF_BOTH)));
    }
    for (int mu = 0; mu < 4 && own.count; mu++)
        LF_STEP(add_path_force(&own, momenta, links, mu, factor));
    return lf_leave(&frame, LF_OK);
}

static lf_status term_value(void *action, const lf_field *links, double *value)
{
    return lf_gauge_action_value(action, links, value);
}

lf_status lf_gauge_action_force(const lf_gauge_action *action, lf_field *momenta, const lf_field *links,
                                double step)
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_momenta_expect(momenta, links, __func__));
    LF_STEP(lf_links_expect_special(links, __func__));
    return lf_leave(&frame, term_force((void *)action, momenta, links, step));
}

lf_status lf_gauge_action_term(lf_context *context, const lf_gauge_action *action, lf_action_term *term)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, action);
    LF_NEED(context, term);
    lf_action_term own;
    LF_TRY(lf_params_start_report(context, &own, sizeof own, term, "lf_action_term"));
    own.name = "gauge";
    own.data = (void *)action;
    own.value = term_value;
    own.force = term_force;
    lf_params_export(term, &own);
    return LF_OK;
}
