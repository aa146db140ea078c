#include "tests/matrix/baseline.h"

#include <jansson.h>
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

static bool allows_double(const json_t *spec)
{
    const json_t *precisions = json_object_get(json_object_get(spec, "signature"), "precisions"), *name;
    size_t i;
    json_array_foreach (precisions, i, name)
        if (strcmp(json_string_value(name), "double") == 0)
            return true;
    return !precisions;
}

/* Of a field's storage, only its gamma basis can change what the kernel computes. NULL without memory. */
static char *plainest_spec(const char *json)
{
    json_t *spec = json_loads(json, 0, NULL), *storage, *value;
    const char *name, *key;
    void *next;
    json_object_foreach (json_object_get(spec, "fields"), name, storage)
        json_object_foreach_safe(storage, next, key, value) if (strcmp(key, "basis") != 0)
            json_object_del(storage, key);
    if (allows_double(spec))
        json_object_del(spec, "precision");
    json_object_del(spec, "reconstruct");
    json_object_del(spec, "dims");
    json_object_del(spec, "divided");
    char *text = json_dumps(spec, 0);
    json_decref(spec);
    return text;
}

static lf_status make_field(lf_lattice *lattice, const lf_parameter *p, const host_argument *a,
                            lf_field **field)
{
    lf_field_params params = p->field;
    params.parity = LF_BOTH;
    TRY(lf_field_create(lattice, &params, field));
    return a->before ? lf_field_load(*field, (const double *)a->before, lf_field_reals(*field)) : LF_OK;
}

/* The terms of a sum are taken to be of order one. */
static void keep_result(trial *t, int i)
{
    const int slices = trial_slices(t), row = i * t->call.dims[3];
    const double terms =
        t->call.arguments[i].parameter->is_maximum ? 1 : (double)lf_lattice_volume(t->lattice) / slices;
    for (int slice = 0; slice < slices; slice++) {
        t->expected[row + slice] = trial_result(t, i, slice);
        t->size[row + slice] = cabs(t->expected[row + slice]) + sqrt(terms);
    }
}

static lf_status run_alone(trial *t, lf_context *alone, const char *spec)
{
    const int count = t->call.variant->parameter_count;
    lf_lattice *lattice;
    lf_kernel *kernel;
    lf_arg args[MAX_ARGUMENTS + 1] = {{0}};
    lf_field *fields[MAX_ARGUMENTS] = {0};
    TRY(lf_lattice_get(alone, t->call.dims, &lattice));
    TRY(lf_kernel_from_json(lattice, spec, &kernel));
    for (int i = 0; i < count; i++) {
        const lf_parameter *p = lf_variant_parameter(lf_kernel_variant(kernel), i);
        if (p->kind == LF_ARG_FIELD)
            TRY(make_field(lattice, p, &t->call.arguments[i], &fields[i]));
        args[i] = fields[i] ? lf_arg_field(p->name, fields[i]) : t->args[i];
    }
    TRY(lf_kernel_launch(kernel, t->call.variant->parity, NULL, args));
    for (int i = 0; i < count; i++)
        if (t->call.arguments[i].after)
            TRY(lf_field_save(fields[i], (double *)t->call.arguments[i].after, lf_field_reals(fields[i])));
        else if (trial_has_results(t, i))
            keep_result(t, i);
    return LF_OK;
}

bool baseline_run(trial *t)
{
    char *json;
    if (!trial_accept(t, lf_variant_json(t->context, t->call.variant, &json)))
        return false;
    char *spec = plainest_spec(json);
    const lf_context_params params = {
        .size = sizeof params, .backend = LF_BACKEND_HOST, .tuning = LF_TUNING_OFF, .alone = true};
    lf_context *alone = NULL;
    lf_status status = spec ? lf_context_create(&params, &alone) : LF_ERR_MEMORY;
    if (!status)
        status = run_alone(t, alone, spec);
    t->verdict->status = status;
    if (status)
        snprintf(t->verdict->failure, sizeof t->verdict->failure, "%s",
                 alone ? lf_context_error(alone) : lf_status_text(status));
    lf_context_destroy(alone);
    free(spec);
    free(json);
    return !status;
}
