/* The cofactors c of the last row solve A c = 0, where A is the other rows. So one elimination gives them
 * all: the pivots multiply to one of them, and back-substitution finds the rest. */
#include "qcd/io/last_row.h"

#include "generator/base/storage.h"

#include <complex.h>
#include <string.h>

static double norm(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

/* Leaves A upper triangular with a unit diagonal, its columns taken in `order`. Returns the cofactor of the
 * column that comes last, or 0 if the rows are dependent. */
static double complex eliminate(int n, double complex *a, int *order)
{
    double complex cofactor = 1;
    for (int k = 0; k < n - 1; k++) {
        double complex *row = a + k * n;
        int best = k;
        for (int j = k + 1; j < n; j++)
            best = norm(row[order[j]]) > norm(row[order[best]]) ? j : best;
        const int column = order[best];
        order[best] = order[k];
        order[k] = column;
        if (norm(row[column]) == 0)
            return 0;
        cofactor *= best == k ? row[column] : -row[column];
        const double complex inverse = conj(row[column]) / norm(row[column]);
        for (int j = k + 1; j < n; j++) {
            row[order[j]] *= inverse;
            for (int i = k + 1; i < n - 1; i++)
                a[i * n + order[j]] -= a[i * n + column] * row[order[j]];
        }
    }
    return cofactor;
}

void lf_last_row_rebuild(int n, double *matrix)
{
    double complex a[LF_MAX_LINK_NC * LF_MAX_LINK_NC];
    int order[LF_MAX_LINK_NC] = {0};
    const int last = n - 1;
    memcpy(a, matrix, (size_t)(last * n) * sizeof *a);
    for (int j = 0; j < n; j++)
        order[j] = j;
    const double complex known = eliminate(n, a, order);
    double complex *cofactors = a + last * n;
    for (int k = last; k >= 0; k--) {
        double complex c = k == last ? known : 0;
        for (int j = k + 1; j < n; j++)
            c -= a[k * n + order[j]] * cofactors[order[j]];
        cofactors[order[k]] = c;
        matrix[2 * (last * n + order[k])] = creal(c);
        matrix[2 * (last * n + order[k]) + 1] = -cimag(c);
    }
}
