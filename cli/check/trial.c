#include "cli/check/baseline.h"
#include "cli/check/inputs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An answer that cancels to nothing keeps the rounding errors of inputs, which are at least this big. */
static const double input_size = 0.1;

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

static int64_t row_of(const trial *t, int argument)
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

/* Which vector of a field an entry has. Entries run over the columns of a block fastest. */
static int vector_of(const trial *t, int argument, int entry)
{
    const host_argument *a = &t->call.arguments[argument];
    if (a->parameter->has_fixed_count)
        return 0;
    return a->parameter->is_set && argument == 0 ? entry / (t->entries / a->vectors) : entry % a->vectors;
}

static cplx coefficient(int entry)
{
    uint64_t state = (uint64_t)entry;
    return 0.5 * random_complex(&state);
}

cplx trial_result(const trial *t, int argument, int64_t value)
{
    const cplx *row = t->results + row_of(t, argument);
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

static void *allocate(trial *t, int64_t count, size_t size)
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

/* Each rank's 8 bytes, to be freed, or NULL after a failure. */
static void *gather(trial *t, const void *own)
{
    void *all = allocate(t, lf_context_describe(t->context)->ranks, sizeof(uint64_t));
    if (all && trial_accept(t, lf_context_gather(t->context, own, all, sizeof(uint64_t))))
        return all;
    free(all);
    return NULL;
}

bool trial_largest(trial *t, double *value)
{
    double *all = gather(t, value);
    const bool good = all;
    for (int rank = 0; good && rank < lf_context_describe(t->context)->ranks; rank++)
        *value = fmax(*value, all[rank]);
    free(all);
    return good;
}

static bool add_fingerprints(trial *t, uint64_t own)
{
    uint64_t *all = gather(t, &own);
    const bool good = all;
    for (int rank = 0; good && rank < lf_context_describe(t->context)->ranks; rank++)
        t->fingerprint += all[rank];
    free(all);
    return good;
}

static int64_t whole_site(const trial *t, int64_t own)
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

static lf_parity parity_of(const trial *t, const lf_parameter *p)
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

static bool make_device_field(trial *t, int i)
{
    const host_argument *a = &t->call.arguments[i];
    lf_field_params params = a->parameter->field;
    params.parity = parity_of(t, a->parameter);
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
    cplx *own = allocate(t, host_count(t->fields[i]), sizeof *own);
    const int64_t sites = own ? lf_lattice_part(t->lattice)->sites : 0;
#pragma omp parallel for schedule(static)
    for (int64_t site = 0; site < sites * a->vectors; site++)
        if (trial_includes(t, params.parity, whole_site(t, site % sites)))
            memcpy(own + (params.parity == LF_BOTH ? site : site / 2) * a->site_size,
                   a->before + (site / sites * lf_lattice_volume(t->lattice) + whole_site(t, site % sites)) *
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
    cplx *values = allocate(t, t->entries, sizeof *values);
    for (int entry = 0; values && entry < t->entries; entry++)
        values[entry] = coefficient(entry);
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
    void *values = t->arrays[i] = allocate(t, (int64_t)count, sizeof(cplx));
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
        t->args[i] = (lf_arg){p->name, p->kind, {.result = (double *)(t->results + row_of(t, i))}};
        a->length = length_of(t, i);
        if (p->axes && !t->call.variant->is_own)
            return (a->terms = allocate(t, lf_lattice_volume(t->lattice) * a->length, sizeof(cplx)));
    } else if (p->kind == LF_ARG_FIELD) {
        a->site_size = host_site_size(&p->field);
        const int64_t count = lf_lattice_volume(t->lattice) * a->vectors * a->site_size;
        a->before = p->reads ? allocate(t, count, sizeof(cplx)) : NULL;
        a->after = p->writes ? allocate(t, count, sizeof(cplx)) : NULL;
        if (*t->verdict->failure)
            return false;
        if (p->reads)
            inputs_fill(t, a, random_bits(&state));
    }
    return true;
}

/* Sets the answer for one element of a result, whose terms at successive sites are `stride` apart. */
static void total_element(trial *t, int i, int64_t element, const cplx *terms, int64_t stride)
{
    const int slices = trial_slices(t);
    const int64_t span = lf_lattice_volume(t->lattice) / slices, first = row_of(t, i) + element * slices;
    const bool is_maximum = t->call.arguments[i].parameter->is_maximum;
    for (int slice = 0; slice < slices; slice++) {
        long double complex total = 0;
        double squares = 0;
        for (int64_t site = slice * span; site < (slice + 1) * span; site++) {
            const cplx term = terms[site * stride];
            total = is_maximum ? fmaxl(creall(total), creal(term)) : total + term;
            squares += creal(term) * creal(term) + cimag(term) * cimag(term);
        }
        t->expected[first + slice] = (cplx)total;
        t->size[first + slice] =
            cabs((cplx)total) + (is_maximum ? 1 : sqrt(squares + input_size * input_size * (double)span));
    }
}

/* `terms` has those of the last `count` arguments for each site. Arrays keep their own, which this clears. */
static void total_terms(trial *t, int entry, const cplx *terms, int64_t count)
{
    const int first = t->call.variant->parameter_count - (int)count;
    for (int i = first; i < first + count; i++) {
        const host_argument *a = &t->call.arguments[i];
        if (!a->terms) {
            total_element(t, i, entry, terms + i - first, count);
            continue;
        }
        for (int64_t element = 0; element < a->length; element++)
            total_element(t, i, entry * a->length + element, a->terms + element, a->length);
        memset(a->terms, 0, (size_t)(lf_lattice_volume(t->lattice) * a->length) * sizeof *a->terms);
    }
}

/* The call for one vector, or one pair of them. */
static host_call call_for_entry(const trial *t, int entry)
{
    host_call call = t->call;
    for (int i = 0; i < call.variant->parameter_count; i++) {
        host_argument *a = &call.arguments[i];
        const int64_t start = vector_of(t, i, entry) * lf_lattice_volume(t->lattice) * a->site_size;
        a->before = a->before ? a->before + start : NULL;
        a->after = a->after ? a->after + start : NULL;
        a->scalar = a->parameter->is_matrix ? coefficient(entry) : a->scalar;
    }
    return call;
}

static bool run_reference(trial *t)
{
    const lf_variant *v = t->call.variant;
    reference_kernel *reference = reference_find(v->kernel);
    if (!reference) {
        snprintf(t->verdict->failure, sizeof t->verdict->failure, "%s has no reference", v->kernel);
        return false;
    }
    const int64_t volume = lf_lattice_volume(t->lattice);
    /* Results are the last arguments. */
    int64_t count = 0;
    for (int i = 0; i < v->parameter_count; i++)
        count += trial_has_results(t, i);
    free(t->call.spare);
    t->call.spare = trial_adds_to_neighbours(t) ? allocate(t, volume * v->nc, sizeof(cplx)) : NULL;
    cplx *terms = *t->verdict->failure ? NULL : allocate(t, volume * count + 1, sizeof *terms);
    if (!terms)
        return false;
    for (int entry = 0; entry < t->entries; entry++) {
        const host_call call = call_for_entry(t, entry);
#pragma omp parallel for schedule(static)
        for (int64_t site = 0; site < volume; site++) {
            cplx own[MAX_ARGUMENTS];
            memset(own, 0, (size_t)v->parameter_count * sizeof *own);
            if (trial_includes(t, t->parity, site))
                reference(&call, site, own);
            memcpy(terms + site * count, own + v->parameter_count - count, (size_t)count * sizeof *own);
        }
        total_terms(t, entry, terms, count);
    }
#pragma omp parallel for schedule(static)
    for (int64_t site = 0; site < (t->call.spare ? volume : 0); site++)
        if (trial_includes(t, parity_of(t, t->call.arguments->parameter), site))
            reference_finish(&t->call, site);
    free(terms);
    return true;
}

bool trial_expect(trial *t)
{
    for (const host_argument *a = t->call.arguments; a < t->call.arguments + t->call.variant->parameter_count;
         a++) {
        const size_t bytes =
            (size_t)(lf_lattice_volume(t->lattice) * a->vectors * a->site_size) * sizeof(cplx);
        if (a->after && a->before)
            memcpy(a->after, a->before, bytes);
        else if (a->after)
            memset(a->after, 0, bytes);
    }
    const bool good = t->call.variant->is_own ? baseline_run(t) : run_reference(t);
    t->is_repeat = true;
    return good;
}

/* trial_judge() makes the fields that are written. */
bool trial_load(trial *t)
{
    for (int i = 0; i < t->call.variant->parameter_count; i++)
        if (t->call.arguments[i].before && !t->call.arguments[i].after && !make_device_field(t, i))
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
    const int64_t table = row_of(t, variant->parameter_count);
    t->results = allocate(t, 3 * table, sizeof(cplx));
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

static uint64_t absorbed(uint64_t state, const cplx *values, int64_t count)
{
    for (int64_t i = 0; i < 2 * count; i++) {
        uint64_t bits;
        memcpy(&bits, (const double *)values + i, sizeof bits);
        bits ^= state;
        state = random_bits(&bits);
    }
    return state;
}

static bool weigh(trial *t, const char *name, double miss, double size)
{
    verdict *v = t->verdict;
    const double error = miss == 0 ? 0 : isnan(miss / size) ? INFINITY : miss / size;
    const int *d = t->call.dims;
    v->error = fmax(v->error, error);
    if (error > v->tolerance)
        snprintf(v->failure, sizeof v->failure, "%s is off by %.2e on %dx%dx%dx%d; allowed: %.0e", name,
                 error, d[0], d[1], d[2], d[3], v->tolerance);
    return error <= v->tolerance;
}

static bool judge_field(trial *t, int i)
{
    const host_argument *a = &t->call.arguments[i];
    cplx *got = allocate(t, host_count(t->fields[i]), sizeof *got);
    bool good = got && trial_accept(t, host_save(t->fields[i], got));
    double miss = 0, size = input_size;
    uint64_t fingerprint = 0;
    const int64_t sites = good ? lf_lattice_part(t->lattice)->sites : 0;
#pragma omp parallel for schedule(static) reduction(max : miss, size) reduction(+ : fingerprint)
    for (int64_t own = 0; own < sites * a->vectors; own++) {
        const int64_t site = whole_site(t, own % sites),
                      place = own / sites * lf_lattice_volume(t->lattice) + site;
        if (!trial_includes(t, a->parameter->reach ? parity_of(t, a->parameter) : t->parity, site))
            continue;
        const cplx *at = got + (parity_of(t, a->parameter) == LF_BOTH ? own : own / 2) * a->site_size;
        miss = fmax(miss, plain_distance(a->site_size, at, a->after + place * a->site_size));
        size = fmax(size, plain_distance(a->site_size, a->after + place * a->site_size, NULL));
        fingerprint += absorbed((uint64_t)place, at, a->site_size);
    }
    free(got);
    return good && add_fingerprints(t, fingerprint) && trial_largest(t, &miss) && trial_largest(t, &size) &&
           weigh(t, a->parameter->name, miss, size);
}

static bool judge_result(trial *t, int i)
{
    for (int64_t value = 0; value < trial_values(t, i); value++) {
        const int64_t at = row_of(t, i) + value;
        const cplx got = trial_result(t, i, value);
        t->fingerprint = absorbed(t->fingerprint, &got, 1);
        if (!weigh(t, t->args[i].name, cabs(got - t->expected[at]), creal(t->size[at])))
            return false;
    }
    return true;
}

bool trial_judge(trial *t)
{
    const int count = t->call.variant->parameter_count;
    for (int i = 0; i < count; i++)
        if (t->call.arguments[i].after && !make_device_field(t, i))
            return false;
    for (int64_t i = 0; i < row_of(t, count); i++)
        t->results[i] = NAN * (1 + I);
    if (!trial_accept(t, lf_kernel_launch(t->kernel, t->parity, NULL, t->args)))
        return false;
    t->fingerprint = 0;
    for (int i = 0; i < count; i++)
        if ((t->call.arguments[i].after && !judge_field(t, i)) ||
            (trial_has_results(t, i) && !judge_result(t, i)))
            return false;
    return true;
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
