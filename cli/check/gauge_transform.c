#include "cli/check/gauge_transform.h"

#include <string.h>

/* No site has this number. */
enum { SOURCE = -1 };

static void transformation_at(int n, int64_t site, cplx *g)
{
    uint64_t state = ~(uint64_t)site;
    state = random_bits(&state);
    random_unitary(&state, n, n > 1, g);
}

/* v = g v, or g^* v, for n numbers that are `stride` apart. */
static void rotate(int n, const cplx *g, bool conjugated, cplx *v, int64_t stride)
{
    SCRATCH(rotated, n);
    for (int i = 0; i < n * n; i++)
        rotated[i / n] += (conjugated ? conj(g[i]) : g[i]) * v[i % n * stride];
    for (int i = 0; i < n; i++)
        v[i * stride] = rotated[i];
}

/* m = g m h^+, for a block of n x n in rows of `width`. A NULL h is 1. */
static void sandwich(int n, const cplx *g, cplx *m, int width, const cplx *h)
{
    for (int column = 0; column < n; column++)
        rotate(n, g, false, m + column, width);
    for (int row = 0; h && row < n; row++)
        rotate(n, h, true, m + row * width, 1);
}

/* For an element of su(n), whose real parts are `stride` doubles apart. */
static void transform_parts(int n, const cplx *g, double *parts, int stride)
{
    SCRATCH(m, n * n);
    SCRATCH(generator, n * n);
    for (int part = 0; part < n * n - 1; part++) {
        plain_generator(n, part, generator);
        for (int i = 0; i < n * n; i++)
            m[i] += parts[part * stride] * generator[i];
    }
    sandwich(n, g, m, n, g);
    for (int part = 0; part < n * n - 1; part++) {
        plain_generator(n, part, generator);
        parts[part * stride] = 0;
        for (int i = 0; i < n * n; i++)
            parts[part * stride] += creal(conj(generator[i]) * m[i]);
    }
}

static void transform_clover(int n, const cplx *g, double *packed)
{
    const int rows = 2 * n;
    SCRATCH(block, rows * rows);
    for (int chirality = 0; chirality < 2; chirality++, packed += rows * rows) {
        plain_unpack_block(rows, packed, block);
        for (int spins = 0; spins < 4; spins++)
            sandwich(n, g, block + (spins / 2 * rows + spins % 2) * n, rows, g);
        plain_pack_block(rows, block, packed);
    }
}

static void transform_matrices(const host_call *call, const host_argument *a, int64_t site, const cplx *g,
                               cplx *values)
{
    const int n = call->variant->nc;
    const lf_transformation way = a->parameter->transforms;
    const int hops = way == LF_AS_LINKS ? 1 : way == LF_AS_LONG_LINKS ? 3 : 0;
    SCRATCH(h, n * n);
    for (int mu = 0; mu < a->site_size / n / n; mu++) {
        transformation_at(n, plain_neighbour(call->dims, site, mu, hops), h);
        sandwich(n, g, values + mu * n * n, n, way == LF_AS_VECTORS ? NULL : h);
    }
}

/* `values` are those of the site's first vector, and the others follow `pitch` apart. */
static void transform_spinors(const host_argument *a, const cplx *g, cplx *values, int64_t pitch)
{
    const int n = a->parameter->field.nc;
    for (int64_t vector = 0; vector < a->vectors; vector++)
        for (int64_t first = 0; first < a->site_size; first += n)
            rotate(n, g, false, values + vector * pitch + first, 1);
    if (a->parameter->transforms != LF_AS_PROPAGATOR)
        return;
    SCRATCH(h, n * n);
    transformation_at(n, SOURCE, h);
    for (int64_t vector = 0; vector < a->vectors; vector += n)
        for (int64_t i = 0; i < a->site_size; i++)
            rotate(n, h, true, values + vector * pitch + i, pitch);
}

void gauge_transform(const host_call *call, const host_argument *a, cplx *values)
{
    const int n = call->variant->nc, *dims = call->dims;
    const lf_field_kind kind = a->parameter->field.kind;
    const int64_t volume =
        a->parameter->transforms == LF_AS_NEUTRAL ? 0 : (int64_t)dims[0] * dims[1] * dims[2] * dims[3];
#pragma omp parallel for schedule(static)
    for (int64_t site = 0; site < volume; site++) {
        cplx *own = values + site * a->site_size;
        SCRATCH(g, (int64_t)n * n);
        transformation_at(n, site, g);
        if (kind == LF_CLOVER)
            transform_clover(n, g, (double *)own);
        else if (kind == LF_LINKS || kind == LF_MATRICES)
            transform_matrices(call, a, site, g, own);
        else if (kind == LF_SPINOR && a->parameter->transforms == LF_AS_ADJOINT)
            transform_parts(n, g, (double *)own, 1);
        else if (kind == LF_SPINOR)
            transform_spinors(a, g, own, volume * a->site_size);
        for (int mu = 0; kind == LF_ALGEBRA && mu < 4; mu++)
            transform_parts(n, g, (double *)(own + mu * (n * n - 1)), 2);
    }
}
