#include "cli/check/answer.h"

#include "cli/check/baseline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Which vector of a field an entry has. Entries run over the columns of a block fastest. */
static int vector_of(const trial *t, int argument, int entry)
{
    const host_argument *a = &t->call.arguments[argument];
    if (a->parameter->has_fixed_count)
        return 0;
    return a->parameter->is_set && argument == 0 ? entry / (t->entries / a->vectors) : entry % a->vectors;
}

/* Sets the answer for one element of a result, whose terms at successive sites are `stride` apart. */
static void total_element(trial *t, int i, int64_t element, const cplx *terms, int64_t stride)
{
    const int slices = trial_slices(t);
    const int64_t span = lf_lattice_volume(t->lattice) / slices, first = trial_row(t, i) + element * slices;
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
            cabs((cplx)total) +
            (is_maximum ? 1 : sqrt(squares + TRIAL_INPUT_SIZE * TRIAL_INPUT_SIZE * (double)span));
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
        a->scalar = a->parameter->is_matrix ? trial_coefficient(entry) : a->scalar;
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
    t->call.spare = trial_adds_to_neighbours(t) ? trial_allocate(t, volume * v->nc, sizeof(cplx)) : NULL;
    cplx *terms = *t->verdict->failure ? NULL : trial_allocate(t, volume * count + 1, sizeof *terms);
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
        if (trial_includes(t, trial_parity_of(t, t->call.arguments->parameter), site))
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
