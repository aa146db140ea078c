#include "cli/check/judge.h"

#include "cli/check/inputs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each rank's 8 bytes, to be freed, or NULL after a failure. */
static void *gather(trial *t, const void *own)
{
    void *all = trial_allocate(t, lf_context_describe(t->context)->ranks, sizeof(uint64_t));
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
    cplx *got = trial_allocate(t, host_count(t->fields[i]), sizeof *got);
    bool good = got && trial_accept(t, host_save(t->fields[i], got));
    double miss = 0, size = TRIAL_INPUT_SIZE;
    uint64_t fingerprint = 0;
    const int64_t sites = good ? lf_lattice_part(t->lattice)->sites : 0;
#pragma omp parallel for schedule(static) reduction(max : miss, size) reduction(+ : fingerprint)
    for (int64_t own = 0; own < sites * a->vectors; own++) {
        const int64_t site = trial_whole_site(t, own % sites),
                      place = own / sites * lf_lattice_volume(t->lattice) + site;
        if (!trial_includes(t, a->parameter->reach ? trial_parity_of(t, a->parameter) : t->parity, site))
            continue;
        const cplx *at = got + (trial_parity_of(t, a->parameter) == LF_BOTH ? own : own / 2) * a->site_size;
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
        const int64_t at = trial_row(t, i) + value;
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
        if (t->call.arguments[i].after && !trial_make_field(t, i))
            return false;
    for (int64_t i = 0; i < trial_row(t, count); i++)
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
