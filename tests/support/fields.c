/* Making, filling and comparing fields. */
#include "tests/support/support.h"

lf_lattice *lattice_of(int x, int y, int z, int t)
{
    lf_lattice *lattice;
    expect_ok(lf_lattice_get(context, (int[]){x, y, z, t}, &lattice));
    return lattice;
}

lf_lattice *divided_lattice(const int part[4], int self_exchange, lf_policy policy)
{
    /* Four ranks meet at corners. */
    const int ranks = lf_context_describe(context)->ranks;
    lf_lattice_params params = {
        sizeof params, {0}, {{ranks == 4 ? 2 : 1, 1, 1, ranks == 4 ? 2 : ranks}, self_exchange, policy, {0}}};
    for (int mu = 0; mu < 4; mu++)
        params.dims[mu] = part[mu] * params.division.grid[mu];
    lf_lattice *lattice;
    expect_ok(lf_lattice_divide(context, &params, &lattice));
    return lattice;
}

lf_field *field_of(lf_lattice *lattice, lf_field_params params)
{
    lf_field *field;
    params.size = sizeof params;
    expect_ok(lf_field_create(lattice, &params, &field));
    return field;
}

int64_t size_of(const lf_field *field)
{
    return (int64_t)lf_field_reals(field) / 2;
}

cplx *values_of(const lf_field *field)
{
    cplx *values = scratch((size_t)size_of(field), sizeof *values);
    expect_ok(lf_field_save(field, (double *)values, lf_field_reals(field)));
    return values;
}

lf_field *set_values(lf_field *field, const cplx *values)
{
    expect_ok(lf_field_load(field, (const double *)values, lf_field_reals(field)));
    return field;
}

lf_field *fill_random(lf_field *field, uint64_t seed)
{
    cplx *values = scratch((size_t)size_of(field), sizeof *values);
    for (int64_t i = 0; i < size_of(field); i++)
        values[i] = random_complex(&seed);
    return set_values(field, values);
}

void values_at(const lf_field *field, const int at[4], uint64_t seed, cplx *values)
{
    const lf_field_params *p = lf_field_describe(field);
    const int *dims = lf_lattice_dims(lf_field_lattice(field)),
              *origin = lf_lattice_part(lf_field_lattice(field))->origin;
    for (int mu = 0; mu < 4; mu++) {
        seed += (uint64_t)(((origin[mu] + at[mu]) % dims[mu] + dims[mu]) % dims[mu]);
        seed = random_bits(&seed);
    }
    for (int i = 0; i < (p->kind == LF_LINKS ? 4 : p->kind == LF_MATRICES ? 1 : p->ns * p->nc); i++)
        if (p->kind != LF_SPINOR)
            random_unitary(&seed, p->nc, true, values + i * p->nc * p->nc);
        else
            values[i] = random_complex(&seed);
}

lf_field *fill_by_place(lf_field *field, uint64_t seed)
{
    const lf_part *part = lf_lattice_part(lf_field_lattice(field));
    cplx *values = scratch((size_t)size_of(field), sizeof *values);
    for (int64_t site = 0; site < part->sites; site++) {
        int at[4];
        for (int mu = 0; mu < 4; mu++)
            at[mu] = plain_coordinate(part->extent, site, mu);
        values_at(field, at, seed, values + site * (size_of(field) / part->sites));
    }
    return set_values(field, values);
}

lf_field *fill_gauge(lf_field *links, double roughness, uint64_t seed)
{
    const int n = lf_field_describe(links)->nc;
    cplx *values = scratch((size_t)size_of(links), sizeof *values);
    for (cplx *u = values; u < values + size_of(links); u += (int64_t)n * n) {
        plain_identity(n, u);
        for (int i = 0; i < n * n; i++)
            u[i] += roughness * random_complex(&seed);
        plain_unitarise(n, u, true);
    }
    return set_values(links, values);
}

lf_field *copy_of(const lf_field *field)
{
    lf_field *copy;
    expect_ok(lf_field_clone(field, NULL, &copy));
    return copy;
}

lf_field *member_of(const lf_field *set, int member)
{
    lf_field *view;
    expect_ok(lf_field_member_view((lf_field *)set, member, &view));
    return view;
}

lf_field *view_of(lf_field *field, lf_parity parity)
{
    lf_field *view;
    expect_ok(lf_field_parity_view(field, parity, &view));
    return view;
}

lf_field *blank_like(const lf_field *field)
{
    lf_field_params params = *lf_field_describe(field);
    params.contents = LF_POISONED;
    return field_of(lf_field_lattice(field), params);
}

double plaquette_of(const lf_field *links)
{
    double mean;
    expect_ok(lf_links_plaquette(links, &mean, NULL, NULL));
    return mean;
}

double distance_between(const lf_field *a, const lf_field *b)
{
    expect_true(size_of(a) == size_of(b));
    return plain_distance(size_of(a), values_of(a), values_of(b));
}

bool same_bits(const lf_field *a, const lf_field *b)
{
    return size_of(a) == size_of(b) &&
           memcmp((char *)values_of(a), (char *)values_of(b), (size_t)size_of(a) * sizeof(cplx)) == 0;
}
