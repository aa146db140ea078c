#include "cli/check/answer.h"
#include "cli/check/baseline.h"
#include "cli/check/inputs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool trial_is_possible(const lf_variant *variant)
{
    return variant->parameter_count > 0 && lf_variant_parameter(variant, 0)->kind == LF_ARG_FIELD;
}

bool trial_has_results(const trial *t, int argument)
{
    return t->args[argument].kind == LF_ARG_RESULT || t->args[argument].kind == LF_ARG_COMPLEX_RESULT;
}

bool trial_adds_to_neighbours(const trial *t)
{
    return lf_variant_parameter(t->call.variant, 0)->adds;
}

int trial_slices(const trial *t)
{
    return t->call.variant->per_slice ? t->call.dims[3] : 1;
}

int64_t trial_row(const trial *t, int argument)
{
    return argument * t->row;
}

/* The elements of an argument's "shape", or 1. */
static int64_t length_of(const trial *t, int argument)
{
    const lf_parameter *p = t->call.arguments[argument].parameter;
    int64_t length = 1;
    for (int axis = 0; axis < p->axes; axis++)
        length *= p->sized_by[axis] < 0 ? p->shape[axis] : t->args[p->sized_by[axis]].as.integer;
    return length;
}

int64_t trial_values(const trial *t, int argument)
{
    return t->entries * length_of(t, argument) * trial_slices(t);
}

bool trial_is_extent(const trial *t, int argument)
{
    for (int i = 0; i < t->call.variant->parameter_count; i++)
        for (int axis = 0; axis < t->call.arguments[i].parameter->axes; axis++)
            if (t->call.arguments[i].parameter->sized_by[axis] == argument)
                return true;
    return false;
}

cplx trial_coefficient(int entry)
{
    uint64_t state = (uint64_t)entry;
    return 0.5 * random_complex(&state);
}

cplx trial_result(const trial *t, int argument, int64_t value)
{
    const cplx *row = t->results + trial_row(t, argument);
    return t->args[argument].kind == LF_ARG_RESULT ? ((const double *)row)[value] : row[value];
}

bool trial_accept(trial *t, lf_status status)
{
    t->verdict->status = status;
    if (status)
        snprintf(t->verdict->failure, sizeof t->verdict->failure, "%s", lf_context_error(t->context));
    return !status;
}

void trial_explain(trial *t, const char *circumstances)
{
    const verdict before = *t->verdict;
    snprintf(t->verdict->failure, sizeof before.failure, "%.200s: %.2100s", circumstances, before.failure);
}

double trial_tolerance(lf_precision precision)
{
    static const double tolerances[] = {
        [LF_DOUBLE] = 1e-13, [LF_SINGLE] = 1e-5, [LF_HALF] = 1e-3, [LF_QUARTER] = 0.1};
    return tolerances[precision];
}

void *trial_allocate(trial *t, int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    if (!memory)
        snprintf(t->verdict->failure, sizeof t->verdict->failure, "out of host memory for the reference");
    return memory;
}

void trial_whole_dims(const lf_context *context, const int part[4], int dims[4])
{
    const lf_context_info *info = lf_context_describe(context);
    for (int mu = 0; mu < 4; mu++) {
        const int ranks = info->division->grid[mu] ? info->division->grid[mu] : mu == 3 ? info->ranks : 1;
        dims[mu] = part[mu] * (ranks <= info->ranks ? ranks : 1);
    }
}

int64_t trial_whole_site(const trial *t, int64_t own)
{
    const lf_part *part = lf_lattice_part(t->lattice);
    int64_t site = 0;
    for (int mu = 3; mu >= 0; mu--)
        site = site * t->call.dims[mu] + part->origin[mu] + plain_coordinate(part->extent, own, mu);
    return site;
}

bool trial_includes(const trial *t, lf_parity parity, int64_t site)
{
    return parity == LF_BOTH || parity == (plain_parity(t->call.dims, site) ? LF_ODD : LF_EVEN);
}

lf_parity trial_parity_of(const trial *t, const lf_parameter *p)
{
    const lf_parity own = t->parity;
    if (p->field.kind != LF_SPINOR || p->field.site_order == LF_LEXICOGRAPHIC || p->sites == LF_SITES_ALL ||
        own == LF_BOTH)
        return LF_BOTH;
    return (p->sites == LF_SITES_SAME) == (own == LF_EVEN) ? LF_EVEN : LF_ODD;
}

/* A field that is only written has no values at the sites that the kernel does not run on. */
static double largest_written(const trial *t, const host_argument *a)
{
    double largest = 0;
    for (int64_t site = 0; site < lf_lattice_volume(t->lattice); site++)
        if (a->before || trial_includes(t, t->parity, site))
            largest = fmax(largest, plain_distance(a->site_size, a->after + site * a->site_size, NULL));
    return largest;
}

bool trial_make_field(trial *t, int i)
{
    const host_argument *a = &t->call.arguments[i];
    lf_field_params params = a->parameter->field;
    params.parity = trial_parity_of(t, a->parameter);
    params.count = a->vectors;
    /* Whole links in fixed point need room for what they carry. */
    params.scale =
        inputs_scale(t, a->parameter) *
        (params.reconstruct || params.anisotropy == 0 ? 1 : fmax(params.anisotropy, 1 / params.anisotropy));
    if (a->after && params.kind == LF_CLOVER)
        params.scale = largest_written(t, a);
    if (a->after && strcmp(t->call.variant->kernel, "move_links") == 0)
        params.scale = lf_field_describe(t->fields[1])->scale;
    params.contents = LF_POISONED;
    if (a->after && params.kind != LF_SPINOR && !params.reconstruct && t->call.variant->is_own)
        params.scale *= fmax(1, largest_written(t, a) / LINK_SCALE);
    lf_field_destroy(t->fields[i]);
    if (!trial_accept(t, lf_field_create(t->lattice, &params, &t->fields[i])))
        return false;
    t->args[i] = lf_arg_field(a->parameter->name, t->fields[i]);
    if (!a->before || (params.parity == LF_BOTH && lf_context_describe(t->context)->ranks == 1))
        return !a->before || trial_accept(t, host_load(t->fields[i], a->before));
    cplx *own = trial_allocate(t, host_count(t->fields[i]), sizeof *own);
    const int64_t sites = own ? lf_lattice_part(t->lattice)->sites : 0;
#pragma omp parallel for schedule(static)
    for (int64_t site = 0; site < sites * a->vectors; site++)
        if (trial_includes(t, params.parity, trial_whole_site(t, site % sites)))
            memcpy(own + (params.parity == LF_BOTH ? site : site / 2) * a->site_size,
                   a->before +
                       (site / sites * lf_lattice_volume(t->lattice) + trial_whole_site(t, site % sites)) *
                           a->site_size,
                   (size_t)a->site_size * sizeof *own);
    const bool loaded = own && trial_accept(t, host_load(t->fields[i], own));
    free(own);
    return loaded;
}

/* A range as wide as any lattice is a coordinate's, and 1 lies on every lattice. */
int64_t trial_high_integer(const lf_parameter *p)
{
    return p->top <= 1 << 20 ? p->top : p->low > 1 ? p->low : 1;
}

static bool make_matrix(trial *t, int i)
{
    const size_t reals = 2 * (size_t)t->entries;
    cplx *values = trial_allocate(t, t->entries, sizeof *values);
    for (int entry = 0; values && entry < t->entries; entry++)
        values[entry] = trial_coefficient(entry);
    const bool good = values && trial_accept(t, lf_scalars_create(t->context, reals, &t->matrix)) &&
                      trial_accept(t, lf_scalars_load(t->matrix, 0, (const double *)values, reals));
    free(values);
    t->args[i] = lf_arg_device_complex(t->call.arguments[i].parameter->name, t->matrix, 0);
    return good;
}

/* An integer that gives an array's extent stays small enough for a quick test. */
static void make_integer(trial *t, int i, bool is_low)
{
    enum { LONGEST = 40 };
    const lf_parameter *p = t->call.arguments[i].parameter;
    const int64_t longest = p->low > LONGEST ? p->low : LONGEST;
    const int64_t value = is_low                                      ? p->low
                          : trial_is_extent(t, i) && p->top > longest ? longest
                                                                      : trial_high_integer(p);
    t->call.arguments[i].scalar = (double)value;
    t->args[i] = lf_arg_integer(p->name, value);
}

static bool make_array(trial *t, int i, uint64_t *state)
{
    const lf_parameter *p = t->call.arguments[i].parameter;
    const size_t count = (size_t)length_of(t, i) * (size_t)(p->per_slice ? t->call.dims[3] : 1);
    void *values = t->arrays[i] = trial_allocate(t, (int64_t)count, sizeof(cplx));
    t->call.arguments[i].array = values;
    for (size_t k = 0; values && k < count; k++)
        if (p->kind == LF_ARG_INTEGER)
            ((int64_t *)values)[k] = inputs_draw_integer(p, state);
        else if (p->kind == LF_ARG_REAL)
            ((double *)values)[k] = creal(inputs_draw_scalar(t, p, state));
        else
            ((cplx *)values)[k] = inputs_draw_scalar(t, p, state);
    t->args[i] = p->kind == LF_ARG_INTEGER ? lf_arg_integer_array(p->name, values, count)
                 : p->kind == LF_ARG_REAL  ? lf_arg_real_array(p->name, values, count)
                                           : lf_arg_complex_array(p->name, values, count);
    return values;
}

/* Any argument but a single integer, once those have their values. */
static bool make_argument(trial *t, int i, bool low_integers)
{
    const lf_parameter *p = lf_variant_parameter(t->call.variant, i);
    host_argument *a = &t->call.arguments[i];
    uint64_t state = 2 * (uint64_t)i + low_integers;
    if (p->is_matrix && !t->call.variant->is_own)
        return make_matrix(t, i);
    const bool is_result = p->kind == LF_ARG_RESULT || p->kind == LF_ARG_COMPLEX_RESULT;
    if (!is_result && (p->axes || (p->per_slice && t->call.variant->is_own)))
        return make_array(t, i, &state);
    if (p->kind == LF_ARG_REAL || p->kind == LF_ARG_COMPLEX) {
        a->scalar = inputs_draw_scalar(t, p, &state);
        const double re = creal(a->scalar), im = cimag(a->scalar);
        t->args[i] =
            p->kind == LF_ARG_REAL ? lf_arg_real(p->name, re) : lf_arg_complex(p->name, (lf_complex){re, im});
    } else if (is_result) {
        t->args[i] = (lf_arg){p->name, p->kind, {.result = (double *)(t->results + trial_row(t, i))}};
        a->length = length_of(t, i);
        if (p->axes && !t->call.variant->is_own)
            return (a->terms = trial_allocate(t, lf_lattice_volume(t->lattice) * a->length, sizeof(cplx)));
    } else if (p->kind == LF_ARG_FIELD) {
        a->site_size = host_site_size(&p->field);
        const int64_t count = lf_lattice_volume(t->lattice) * a->vectors * a->site_size;
        a->before = p->reads ? trial_allocate(t, count, sizeof(cplx)) : NULL;
        a->after = p->writes ? trial_allocate(t, count, sizeof(cplx)) : NULL;
        if (*t->verdict->failure)
            return false;
        if (p->reads)
            inputs_fill(t, a, random_bits(&state));
    }
    return true;
}

/* trial_judge() makes the fields that are written. */
bool trial_load(trial *t)
{
    for (int i = 0; i < t->call.variant->parameter_count; i++)
        if (t->call.arguments[i].before && !t->call.arguments[i].after && !trial_make_field(t, i))
            return false;
    return true;
}

/* Chooses the counts of the fields and the single integers, on which the size of the results depends. */
static void choose_sizes(trial *t, bool low_integers)
{
    const lf_variant *variant = t->call.variant;
    t->entries = 1;
    for (int i = 0; i < variant->parameter_count; i++) {
        const lf_parameter *p = t->call.arguments[i].parameter = lf_variant_parameter(variant, i);
        /* The plainest form of a user's kernel takes one vector at a time. */
        const int vectors = t->call.arguments[i].vectors =
            p->field.count && (!variant->is_own || p->has_fixed_count) ? p->field.count : 1;
        if (!p->has_fixed_count)
            t->entries = p->is_set ? t->entries * vectors : vectors > t->entries ? vectors : t->entries;
    }
    for (int i = 0; i < variant->parameter_count; i++)
        if (t->call.arguments[i].parameter->kind == LF_ARG_INTEGER && !t->call.arguments[i].parameter->axes)
            make_integer(t, i, low_integers);
    for (int i = 0; i < variant->parameter_count; i++)
        t->row = trial_values(t, i) > t->row ? trial_values(t, i) : t->row;
}

bool trial_open(trial *t, lf_context *context, const lf_variant *variant, const int dims[4],
                bool low_integers, verdict *v)
{
    *t = (trial){.context = context,
                 .verdict = v,
                 .call = {.variant = variant},
                 .parity = variant->parity,
                 .answer_precision = LF_DOUBLE};
    lf_lattice_params shape = {
        sizeof shape, {dims[0], dims[1], dims[2], dims[3]}, *lf_context_describe(context)->division};
    shape.division.self_exchange |= variant->divided;
    if (!trial_accept(t, lf_lattice_divide(context, &shape, &t->lattice)) ||
        !trial_accept(t, lf_kernel_from_variant(t->lattice, variant, &t->kernel)))
        return false;
    t->call.dims = lf_lattice_dims(t->lattice);
    choose_sizes(t, low_integers);
    const int64_t table = trial_row(t, variant->parameter_count);
    t->results = trial_allocate(t, 3 * table, sizeof(cplx));
    if (!t->results)
        return false;
    t->expected = t->results + table;
    t->size = t->expected + table;
    for (int i = 0; i < variant->parameter_count; i++) {
        const lf_parameter *p = t->call.arguments[i].parameter;
        if (p->kind == LF_ARG_FIELD)
            v->tolerance = fmax(v->tolerance, (variant->is_own ? BASELINE_SENSITIVITY
                                                               : reference_sensitivity(variant->kernel)) *
                                                  trial_tolerance(p->field.precision));
        if (!make_argument(t, i, low_integers))
            return false;
    }
    return trial_load(t) && trial_expect(t);
}

void trial_close(trial *t)
{
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        lf_field_destroy(t->fields[i]);
        free(t->call.arguments[i].before);
        free(t->call.arguments[i].after);
        free(t->call.arguments[i].terms);
        free(t->arrays[i]);
    }
    lf_scalars_destroy(t->matrix);
    free(t->results);
    free(t->call.spare);
}
