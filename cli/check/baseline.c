#include "cli/check/baseline.h"

#include "cli/check/baseline_spec.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        const lf_status tried = (call);                                                                      \
        if (tried)                                                                                           \
            return tried;                                                                                    \
    } while (0)

/* The plainest form, in a context of its own, which frees what a failure leaves. Its arrays follow the order
 * of the trial's arguments. */
typedef struct {
    trial *t;
    json_t *spec;
    lf_lattice *lattice;
    lf_kernel *kernel;
    lf_arg args[MAX_ARGUMENTS + 1];
    lf_field *fields[MAX_ARGUMENTS];
    cplx *before[MAX_ARGUMENTS]; /* what each output field holds when a launch starts */
    bool is_written[MAX_ARGUMENTS];
} baseline;

static lf_status get_kernel(baseline *b)
{
    char *text = json_dumps(b->spec, 0);
    const lf_status status = text ? lf_kernel_from_json(b->lattice, text, &b->kernel) : LF_ERR_MEMORY;
    free(text);
    return status;
}

static const lf_parameter *find_parameter(const lf_variant *variant, const char *name)
{
    for (int i = 0; i < variant->parameter_count; i++)
        if (strcmp(lf_variant_parameter(variant, i)->name, name) == 0)
            return lf_variant_parameter(variant, i);
    return NULL;
}

/* The counterpart of the trial's argument i. A reference may lack one that it has no use for. */
static const lf_parameter *parameter_of(const baseline *b, int i)
{
    return find_parameter(lf_kernel_variant(b->kernel), b->t->call.arguments[i].parameter->name);
}

/* Whether the trial itself is of the plainest form, on one CPU process and without ghosts. */
static bool is_same_as_trial(const baseline *b)
{
    const trial *t = b->t;
    const lf_context_info *info = lf_context_describe(t->context);
    bool same = info->backend == LF_BACKEND_HOST && info->ranks == 1;
    for (int i = 0; i < t->call.variant->parameter_count; i++) {
        const lf_parameter *p = t->call.arguments[i].parameter;
        const lf_field_params *own = &p->field, *plain = &parameter_of(b, i)->field;
        same &= own->precision == plain->precision && own->order == plain->order &&
                own->site_order == plain->site_order && !own->reconstruct && !own->phases &&
                !own->boundary_sign && (own->anisotropy == 0 || own->anisotropy == 1) &&
                !(p->reach && lf_lattice_part(t->lattice)->divided);
    }
    return same;
}

static lf_status make_field(baseline *b, int i)
{
    const host_argument *a = &b->t->call.arguments[i];
    lf_field_params params = parameter_of(b, i)->field;
    b->t->answer_precision =
        params.precision > b->t->answer_precision ? params.precision : b->t->answer_precision;
    params.parity = LF_BOTH;
    params.contents = LF_POISONED;
    TRY(lf_field_create(b->lattice, &params, &b->fields[i]));
    b->args[i] = lf_arg_field(a->parameter->name, b->fields[i]);
    if (a->before)
        TRY(host_load(b->fields[i], a->before));
    if (!a->after)
        return LF_OK;
    b->before[i] = calloc((size_t)host_count(b->fields[i]), sizeof(cplx));
    return b->before[i] ? host_save(b->fields[i], b->before[i]) : LF_ERR_MEMORY;
}

static lf_status launch(baseline *b)
{
    lf_arg taken[MAX_ARGUMENTS + 1] = {{0}}, *next = taken;
    for (int i = 0; i < b->t->call.variant->parameter_count; i++)
        if (parameter_of(b, i))
            *next++ = b->args[i];
    return lf_kernel_launch(b->kernel, b->t->parity, NULL, taken);
}

/* The terms of a sum are taken to be of order one. */
static void keep_result(trial *t, int i)
{
    const double terms = t->call.arguments[i].parameter->is_maximum
                             ? 1
                             : (double)lf_lattice_volume(t->lattice) / trial_slices(t);
    for (int64_t value = 0, row = i * t->row; value < trial_values(t, i); value++) {
        t->expected[row + value] = trial_result(t, i, value);
        t->size[row + value] = cabs(t->expected[row + value]) + sqrt(terms);
    }
}

/* Whether each slice has an element that is not zero. An array may rightly leave some out, as a histogram
 * does. */
static bool has_no_zero(const trial *t, int result)
{
    for (int slice = 0; slice < trial_slices(t); slice++) {
        int64_t value = slice;
        while (value < trial_values(t, result) && trial_result(t, result, value) == 0)
            value += trial_slices(t);
        if (value >= trial_values(t, result))
            return false;
    }
    return true;
}

static bool is_changed(const baseline *b, int i, const cplx *now)
{
    return memcmp(now, b->before[i], (size_t)host_count(b->fields[i]) * sizeof *now) != 0;
}

/* A field that is only written must get every spinor or link of the sites that the kernel runs on. */
static void check_coverage(const baseline *b, int i)
{
    const trial *t = b->t;
    const host_argument *a = &t->call.arguments[i];
    const lf_field_params *f = &a->parameter->field;
    const int64_t size = host_record_size(f);
    long long due = 0, missed = 0, spoilt = 0;
    const int64_t volume = lf_lattice_volume(t->lattice);
    for (int64_t at = 0; at < a->vectors * volume * a->site_size; at += size) {
        if (!trial_includes(t, t->parity, at / a->site_size % volume))
            continue;
        due++;
        missed += memcmp(a->after + at, b->before[i] + at, (size_t)size * sizeof(cplx)) == 0;
        spoilt += isinf(plain_distance(size, a->after + at, NULL)) != 0;
    }
    char *failure = t->verdict->failure;
    const size_t room = sizeof t->verdict->failure;
    const char *name = a->parameter->name,
               *what = size == a->site_size && f->kind != LF_MATRICES ? "sites" : "matrices";
    if (missed == due)
        snprintf(failure, room, "the field \"%s\" is never written", name);
    else if (missed)
        snprintf(
            failure, room,
            "the field \"%s\" is only partly written: %lld of %lld %s are not; if they are to keep their "
            "values, its access is \"update\"",
            name, missed, due, what);
    else if (spoilt)
        snprintf(failure, room,
                 "the field \"%s\" has components that are never written or not finite, in %lld of %lld %s",
                 name, spoilt, due, what);
}

static lf_status keep_outputs(baseline *b)
{
    trial *t = b->t;
    for (int i = 0; i < t->call.variant->parameter_count; i++) {
        const host_argument *a = &t->call.arguments[i];
        if (a->after)
            TRY(host_save(b->fields[i], a->after));
        if (a->after && !a->before && !*t->verdict->failure)
            check_coverage(b, i);
        if (trial_has_results(t, i))
            keep_result(t, i);
        b->is_written[i] =
            a->after ? is_changed(b, i, a->after) : trial_has_results(t, i) && has_no_zero(t, i);
    }
    return LF_OK;
}

static bool is_output(const trial *t, int i)
{
    return t->call.arguments[i].after || trial_has_results(t, i);
}

/* The first output that is not known to be written, or -1. */
static int first_in_doubt(const baseline *b)
{
    for (int i = 0; i < b->t->call.variant->parameter_count; i++)
        if (is_output(b->t, i) && !b->is_written[i])
            return i;
    return -1;
}

static lf_status note_change(baseline *b, int i)
{
    cplx *now = calloc((size_t)host_count(b->fields[i]), sizeof *now);
    const lf_status status = now ? host_save(b->fields[i], now) : LF_ERR_MEMORY;
    b->is_written[i] = !status && is_changed(b, i, now);
    free(now);
    return status;
}

static lf_status launch_and_note_writes(baseline *b)
{
    TRY(launch(b));
    for (int i = 0; i < b->t->call.variant->parameter_count; i++)
        if (trial_has_results(b->t, i))
            b->is_written[i] |= has_no_zero(b->t, i);
        else if (b->before[i] && !b->is_written[i])
            TRY(note_change(b, i));
    return LF_OK;
}

/* A sum may rightly be 0, and an integer argument may switch an update or a sum off. So the kernel runs again
 * with its terms counted rather than added, and with each integer at its top and at its lowest few values. */
static lf_status settle_doubts(baseline *b)
{
    enum { LOWEST_FEW = 8 };
    if (json_object_set_new(json_object_get(b->spec, "signature"), "counts_terms", json_true()))
        return LF_ERR_MEMORY;
    TRY(get_kernel(b));
    TRY(launch_and_note_writes(b));
    for (uint64_t turn = 0; turn <= LOWEST_FEW && first_in_doubt(b) >= 0; turn++) {
        for (int i = 0; i < b->t->call.variant->parameter_count; i++) {
            const lf_parameter *p = parameter_of(b, i);
            const bool is_top = turn == LOWEST_FEW || turn > (uint64_t)p->top - (uint64_t)p->low;
            if (b->args[i].kind == LF_ARG_INTEGER && !trial_is_extent(b->t, i))
                b->args[i].as.integer = is_top ? trial_high_integer(p) : p->low + (int64_t)turn;
        }
        TRY(launch_and_note_writes(b));
    }
    return LF_OK;
}

static void report_idleness(const baseline *b)
{
    const trial *t = b->t;
    verdict *v = t->verdict;
    bool has_outputs = false;
    for (int i = 0; i < t->call.variant->parameter_count; i++)
        has_outputs |= is_output(t, i);
    const int idle = first_in_doubt(b);
    if (!has_outputs)
        snprintf(v->failure, sizeof v->failure, "its signature has no result and no field that is written");
    else if (idle >= 0 && trial_has_results(t, idle))
        snprintf(v->failure, sizeof v->failure,
                 "the result \"%s\" is never written%s; where a site has no term for it, give it 0",
                 t->args[idle].name, t->call.variant->per_slice ? " for one or more time slices" : "");
    else if (idle >= 0)
        snprintf(v->failure, sizeof v->failure, "the field \"%s\" is never written, or never changed",
                 b->args[idle].name);
}

static bool have_same_extents(const baseline *b, const lf_parameter *own, const lf_parameter *theirs)
{
    bool same = own->axes == theirs->axes;
    for (int axis = 0; same && axis < own->axes; axis++)
        same = own->sized_by[axis] < 0 || theirs->sized_by[axis] < 0
                   ? own->sized_by[axis] == theirs->sized_by[axis] && own->shape[axis] == theirs->shape[axis]
                   : lf_variant_parameter(lf_kernel_variant(b->kernel), theirs->sized_by[axis]) ==
                         parameter_of(b, own->sized_by[axis]);
    return same;
}

/* Whether both take or give the same numbers, so that the trial's arrays serve the reference. */
static bool is_counterpart(const baseline *b, int i)
{
    const trial *t = b->t;
    const lf_parameter *own = t->call.arguments[i].parameter, *theirs = parameter_of(b, i);
    const lf_field_params *f = &own->field, *g = &theirs->field;
    if (trial_has_results(t, i) && lf_kernel_variant(b->kernel)->per_slice != t->call.variant->per_slice)
        return false;
    return own->kind == theirs->kind && own->writes == theirs->writes && (own->reads || !theirs->reads) &&
           own->is_propagator == theirs->is_propagator && own->per_slice == theirs->per_slice &&
           f->kind == g->kind && f->nc == g->nc && f->ns == g->ns && have_same_extents(b, own, theirs);
}

/* Arguments are matched by name. The reference gives every output, and may have further results. */
static bool reference_fits(const baseline *b)
{
    const lf_variant *own = b->t->call.variant, *reference = lf_kernel_variant(b->kernel);
    verdict *v = b->t->verdict;
    for (int i = 0; i < own->parameter_count && !*v->failure; i++) {
        const char *name = lf_variant_parameter(own, i)->name;
        if (!parameter_of(b, i) && is_output(b->t, i))
            snprintf(v->failure, sizeof v->failure, "it lacks the output \"%s\"", name);
        else if (parameter_of(b, i) && !is_counterpart(b, i))
            snprintf(v->failure, sizeof v->failure, "its \"%s\" has another kind, shape or access", name);
    }
    for (int i = 0; i < reference->parameter_count && !*v->failure; i++) {
        const lf_parameter *p = lf_variant_parameter(reference, i);
        if (p->kind != LF_ARG_RESULT && p->kind != LF_ARG_COMPLEX_RESULT && !find_parameter(own, p->name))
            snprintf(v->failure, sizeof v->failure, "it takes \"%s\", which %s lacks", p->name, own->kernel);
    }
    return !*v->failure;
}

static lf_status run_alone(baseline *b, lf_context *alone)
{
    trial *t = b->t;
    TRY(lf_lattice_get(alone, t->call.dims, &b->lattice));
    TRY(get_kernel(b));
    if (t->verdict->has_reference && !reference_fits(b))
        return LF_OK;
    t->verdict->is_against_itself = !t->verdict->has_reference && is_same_as_trial(b);
    for (int i = 0; i < t->call.variant->parameter_count; i++) {
        b->args[i] = t->args[i];
        if (t->call.arguments[i].parameter->kind == LF_ARG_FIELD && parameter_of(b, i))
            TRY(make_field(b, i));
    }
    TRY(launch(b));
    TRY(keep_outputs(b));
    /* Agreeing with a reference shows that the outputs are written. */
    if (*t->verdict->failure || t->verdict->has_reference || t->is_repeat)
        return LF_OK;
    if (first_in_doubt(b) >= 0)
        TRY(settle_doubts(b));
    report_idleness(b);
    return LF_OK;
}

bool baseline_run(trial *t)
{
    char *json;
    if (!trial_accept(t, lf_variant_json(t->context, t->call.variant, &json)))
        return false;
    baseline b = {.t = t, .spec = baseline_spec(json, &t->verdict->has_reference)};
    const lf_context_params params = {
        .size = sizeof params, .backend = LF_BACKEND_HOST, .tuning = LF_TUNING_OFF, .alone = true};
    lf_context *alone = NULL;
    lf_status status = b.spec ? lf_context_create(&params, &alone) : LF_ERR_MEMORY;
    if (!status)
        status = run_alone(&b, alone);
    t->verdict->status = status;
    if (status)
        snprintf(t->verdict->failure, sizeof t->verdict->failure, "%s",
                 alone && *lf_context_error(alone) ? lf_context_error(alone) : lf_status_text(status));
    if (*t->verdict->failure && t->verdict->has_reference)
        trial_explain(t, "its reference");
    lf_context_destroy(alone);
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        free(b.before[i]);
    json_decref(b.spec);
    free(json);
    return !*t->verdict->failure;
}
