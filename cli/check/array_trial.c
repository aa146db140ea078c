#include "cli/check/array_trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Matrices are in half precision, and tensor cores round vectors likewise. */
static const double tolerance = 3e-3;

static bool accept(array_trial *t, lf_status status)
{
    return trial_accept(&(trial){.context = t->context, .verdict = t->verdict}, status);
}

void array_add_number(array_trial *t, lf_arg arg)
{
    t->args[t->count++] = arg;
}

void *array_add(array_trial *t, const char *name, size_t bytes)
{
    const size_t doubles = (bytes + sizeof(double) - 1) / sizeof(double);
    double *host = bytes ? (double *)plain_allocate((int64_t)doubles / 2 + 1) : NULL;
    t->arrays[t->count].host = host;
    t->arrays[t->count].doubles = doubles;
    array_add_number(t, lf_arg_real(name, 0));
    return host;
}

bool array_launch(array_trial *t)
{
    bool good = true;
    for (int i = 0; good && i < t->count; i++) {
        if (!t->arrays[i].host)
            continue;
        good = accept(t, lf_scalars_create(t->context, t->arrays[i].doubles, &t->arrays[i].device)) &&
               accept(t, lf_scalars_load(t->arrays[i].device, 0, t->arrays[i].host, t->arrays[i].doubles));
        t->args[i] = lf_arg_device_real(t->args[i].name, t->arrays[i].device, 0);
    }
    good = good && accept(t, lf_kernel_launch(t->kernel, LF_PARITY_DEFAULT, NULL, t->args));
    for (int i = 0; good && i < t->count; i++)
        good = !t->arrays[i].host ||
               accept(t, lf_scalars_save(t->arrays[i].device, 0, t->arrays[i].host, t->arrays[i].doubles));
    return good;
}

void array_compare(array_trial *t, const char *name, cplx got, cplx expected)
{
    verdict *v = t->verdict;
    const double error = plain_distance(1, &got, &expected);
    if (error > fmax(v->error, tolerance))
        snprintf(v->failure, sizeof v->failure, "%s is off by %.2e; allowed: %.0e", name, error, tolerance);
    v->error = fmax(v->error, error);
}

bool array_check(lf_context *context, const lf_variant *variant, verdict *v)
{
    *v = (verdict){.tolerance = tolerance};
    for (int round = 0; round < 2 && !*v->failure; round++) {
        /* The even sites of the lattice give the number of threads: one warp, and then three. */
        array_trial t = {context, .verdict = v, .state = (uint64_t)round};
        lf_lattice *lattice;
        int dims[4];
        trial_whole_dims(context, (int[]){2, 2, 4, round ? 12 : 4}, dims);
        if (accept(&t, lf_lattice_get(context, dims, &lattice)) &&
            accept(&t, lf_kernel_from_variant(lattice, variant, &t.kernel)))
            array_reference_find(variant->kernel)(&t, round);
        for (int i = 0; i < t.count; i++) {
            lf_scalars_destroy(t.arrays[i].device);
            free(t.arrays[i].host);
        }
    }
    return !*v->failure;
}
