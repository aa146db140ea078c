#include "runtime/compile/rehearsal.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_IDLE_CHECKS = 10000 };

static lf_needed_variant *find_or_add(lf_rehearsal *r, const lf_descriptor *d)
{
    for (int i = 0; i < r->count; i++)
        if (r->variants[i].descriptor.identity == d->identity)
            return &r->variants[i];
    lf_needed_variant *longer = realloc(r->variants, (size_t)(r->count + 1) * sizeof *longer);
    if (!longer)
        return NULL;
    r->variants = longer;
    r->idle_checks = 0;
    longer[r->count] = (lf_needed_variant){.descriptor = *d};
    return &longer[r->count++];
}

lf_status lf_rehearsal_note(lf_rehearsal *rehearsal, const lf_descriptor *d, const lf_build *builds,
                            int count, lf_error *error)
{
    lf_needed_variant *v = find_or_add(rehearsal, d);
    if (!v)
        return LF_NO_MEMORY(error);
    for (int i = 0; i < count && v->build_count < LF_MAX_BUILDS; i++) {
        int place = 0;
        while (place < v->build_count && !lf_build_equal(v->builds[place], builds[i]))
            place++;
        v->builds[place] = builds[i];
        v->build_count += place == v->build_count;
    }
    return LF_OK;
}

bool lf_rehearsal_is_stuck(void *rehearsal)
{
    return ++((lf_rehearsal *)rehearsal)->idle_checks > MOST_IDLE_CHECKS;
}

static int costliest_first(const void *left, const void *right)
{
    const lf_variant *a = &((const lf_needed_variant *)left)->descriptor.variant,
                     *b = &((const lf_needed_variant *)right)->descriptor.variant;
    const double excess = lf_variant_flops(a) / a->members - lf_variant_flops(b) / b->members;
    return excess > 0 ? -1 : excess < 0 ? 1 : strcmp(a->name, b->name);
}

void lf_rehearsal_sort(lf_rehearsal *rehearsal)
{
    if (rehearsal->count)
        qsort(rehearsal->variants, (size_t)rehearsal->count, sizeof *rehearsal->variants, costliest_first);
}

void lf_rehearsal_clear(lf_rehearsal *rehearsal)
{
    free(rehearsal->variants);
    rehearsal->variants = NULL;
    rehearsal->count = rehearsal->idle_checks = 0;
}
