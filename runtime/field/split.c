/* Lists that split a rank's sites into those well inside its part and the rest. */
#include "runtime/field/split.h"

#include "runtime/core/pool.h"

#include <stdlib.h>
#include <string.h>

typedef struct lf_split {
    struct lf_split *next;
    int margin[4];
    unsigned inside;
    lf_block *table; /* the inner sites and then the outer, each in their usual order */
} lf_split;

/* An index stands for two neighbours along x, one of each parity, so one list serves both. */
static lf_status fill(lf_split *split, const lf_lattice *lattice)
{
    const int *extent = lattice->part.extent, *margin = split->margin;
    const unsigned count = (unsigned)(lattice->part.sites / 2);
    unsigned *entries = malloc(count * sizeof *entries), inner = 0;
    if (!entries)
        return LF_NO_MEMORY(&lattice->context->error);
    split->inside = 1;
    for (int mu = 0; mu < 4; mu++)
        split->inside *= extent[mu] > 2 * margin[mu] ? (unsigned)(extent[mu] - 2 * margin[mu]) : 0;
    split->inside /= 2;
    for (unsigned index = 0; index < count; index++) {
        bool is_inner = true;
        for (int mu = 0, rest = 2 * (int)index; mu < 4; rest /= extent[mu++])
            is_inner &= rest % extent[mu] >= margin[mu] && rest % extent[mu] < extent[mu] - margin[mu];
        entries[is_inner ? inner++ : split->inside + index - inner] = index;
    }
    const lf_status status =
        lf_block_upload(lattice->context, entries, count * sizeof *entries, &split->table);
    free(entries);
    return status;
}

lf_status lf_lattice_split(lf_lattice *lattice, const int margin[4], lf_site_list *inner, lf_site_list *outer)
{
    const int even[4] = {margin[0] + margin[0] % 2, margin[1], margin[2], margin[3]};
    lf_split *split = lattice->splits;
    while (split && memcmp(split->margin, even, sizeof even) != 0)
        split = split->next;
    if (!split) {
        split = calloc(1, sizeof *split);
        if (!split)
            return LF_NO_MEMORY(&lattice->context->error);
        memcpy(split->margin, even, sizeof even);
        const lf_status status = fill(split, lattice);
        if (status) {
            lf_block_release(lattice->context, split->table);
            free(split);
            return status;
        }
        split->next = lattice->splits;
        lattice->splits = split;
    }
    const unsigned *entries = (const unsigned *)split->table->memory;
    *inner = (lf_site_list){entries, split->inside};
    *outer = (lf_site_list){entries + split->inside, (unsigned)(lattice->part.sites / 2) - split->inside};
    return LF_OK;
}

void lf_splits_free(lf_lattice *lattice)
{
    for (lf_split *next; lattice->splits; lattice->splits = next) {
        next = lattice->splits->next;
        lf_block_release(lattice->context, lattice->splits->table);
        free(lattice->splits);
    }
}
