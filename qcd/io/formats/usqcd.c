#include "qcd/io/formats/usqcd.h"

#include <stdlib.h>

const lf_usqcd_kind lf_usqcd_kinds[2] = {{1, "usqcdKSPropFile", "usqcdKSPropInfo", "USQCD_ColorVector_"},
                                         {4, "usqcdPropFile", "usqcdPropInfo", "USQCD_DiracFermion_"}};

lf_solution_label lf_usual_label(int member, int nc, int ns)
{
    return (lf_solution_label){member / nc % ns, member % nc, member / (ns * nc), member};
}

static int compare_keys(const int a[3], const int b[3])
{
    int i = 0;
    while (i < 2 && a[i] == b[i])
        i++;
    return (a[i] > b[i]) - (a[i] < b[i]);
}

static int colour_fastest(const void *first, const void *second)
{
    const lf_solution_label *a = first, *b = second;
    return compare_keys((int[]){a->propagator, a->spin, a->colour},
                        (int[]){b->propagator, b->spin, b->colour});
}

static int spin_fastest(const void *first, const void *second)
{
    const lf_solution_label *a = first, *b = second;
    return compare_keys((int[]){a->propagator, a->colour, a->spin},
                        (int[]){b->propagator, b->colour, b->spin});
}

void lf_labels_sort(lf_solution_label *labels, int count, lf_propagator_order order)
{
    qsort(labels, (size_t)count, sizeof *labels, order == LF_SPIN_FASTEST ? spin_fastest : colour_fastest);
}

static int equals_together(const void *first, const void *second)
{
    const lf_solution_label *a = first, *b = second;
    return compare_keys((int[]){a->spin, a->colour, a->member}, (int[]){b->spin, b->colour, b->member});
}

bool lf_labels_place(lf_solution_label *labels, int count)
{
    /* In this copy, `member` is the place in the file. */
    lf_solution_label *sorted = malloc((size_t)count * sizeof *sorted);
    if (!sorted)
        return false;
    for (int i = 0; i < count; i++)
        sorted[i] = (lf_solution_label){labels[i].spin, labels[i].colour, .member = i};
    qsort(sorted, (size_t)count, sizeof *sorted, equals_together);
    for (int i = 1; i < count; i++)
        if (sorted[i].spin == sorted[i - 1].spin && sorted[i].colour == sorted[i - 1].colour)
            sorted[i].propagator = sorted[i - 1].propagator + 1;
    lf_labels_sort(sorted, count, LF_COLOUR_FASTEST);
    for (int i = 0; i < count; i++) {
        labels[sorted[i].member].propagator = sorted[i].propagator;
        labels[sorted[i].member].member = i;
    }
    free(sorted);
    return true;
}
