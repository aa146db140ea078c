/* What identities are made of, in plain arithmetic on the host. */
#include "tests/support/support.h"

cplx inner_product(const lf_field *a, const lf_field *b)
{
    const cplx *x = values_of(a), *y = values_of(b);
    cplx sum = 0;
    for (int64_t i = 0; i < size_of(a); i++)
        sum += conj(x[i]) * y[i];
    return sum;
}

lf_field *transformed(const lf_field *field, const cplx *g)
{
    const lf_field_params *p = lf_field_describe(field);
    const int n = p->nc, columns = p->kind == LF_LINKS ? n : 1, per_site = p->kind == LF_LINKS ? 4 : p->ns;
    const int64_t size = (int64_t)n * columns;
    const cplx *from = values_of(field);
    cplx *to = scratch((size_t)size_of(field), sizeof *to);
    for (int64_t item = 0; item < size_of(field) / size; item++) {
        const int64_t site = item / per_site;
        for (int i = 0; i < size; i++)
            for (int k = 0; k < n; k++)
                to[item * size + i] += g[(site * n + i / columns) * n + k] *
                                       from[item * size + (int64_t)k * columns + i % columns];
        if (p->kind == LF_LINKS)
            plain_multiply(n, to + item * size,
                           g + size * plain_neighbour(lf_lattice_dims(lf_field_lattice(field)), site,
                                                      (int)(item % 4), 1),
                           true);
    }
    return set_values(field_of(lf_field_lattice(field), *p), to);
}

lf_field *fill_wave(lf_field *field, const double p[4])
{
    const int *dims = lf_lattice_dims(lf_field_lattice(field));
    const int per_site = lf_field_describe(field)->ns * lf_field_describe(field)->nc;
    cplx *values = scratch((size_t)size_of(field), sizeof *values);
    for (int64_t i = 0; i < size_of(field); i++) {
        values[i] = (double)(1 + i % per_site);
        for (int mu = 0; mu < 4; mu++)
            values[i] *= cexp(I * p[mu] * plain_coordinate(dims, i / per_site, mu));
    }
    return set_values(field, values);
}

double distance_from_multiple(const lf_field *a, cplx factor, const lf_field *b)
{
    expect_true(size_of(a) == size_of(b));
    cplx *values = values_of(b);
    for (int64_t i = 0; i < size_of(b); i++)
        values[i] *= factor;
    return plain_distance(size_of(a), values_of(a), values);
}

double relative_miss(const lf_field *a, const lf_field *b)
{
    expect_true(size_of(a) == size_of(b));
    const cplx *got = values_of(a), *wanted = values_of(b);
    long double miss = 0, size = 0;
    for (int64_t i = 0; i < size_of(a); i++) {
        miss += powl(cabs(wanted[i] - got[i]), 2);
        size += powl(cabs(wanted[i]), 2);
    }
    return (double)sqrtl(miss / size);
}
