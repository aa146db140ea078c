#include "qcd/multigrid/sites.h"

#include "generator/base/storage.h"
#include "templates/multigrid/layout.h"

#include <string.h>

static void count_sites(lf_level_sites *s)
{
    const int total = s->extent[0] * s->extent[1] * s->extent[2] * s->extent[3];
    s->has_checkerboard = (s->dims[0] | s->dims[1] | s->dims[2] | s->dims[3]) % 2 == 0;
    const int first_half =
        lf_sites_half(s, (lf_position){{s->origin[0], s->origin[1], s->origin[2], s->origin[3]}});
    s->count[first_half] = s->has_checkerboard ? (total + 1) / 2 : total;
    s->count[!first_half] = total - s->count[first_half];
}

lf_level_sites lf_sites_finest(lf_lattice *lattice, int nc)
{
    lf_level_sites s = {lattice, lattice, .span = {1, 1, 1, 1}, .size = 4 * nc};
    memcpy(s.dims, lattice->shape.dims, sizeof s.dims);
    memcpy(s.origin, lattice->part.origin, sizeof s.origin);
    memcpy(s.extent, lattice->part.extent, sizeof s.extent);
    count_sites(&s);
    s.first_odd = s.count[LF_EVEN_HALF];
    return s;
}

/* BLAS needs no geometry. It sees a coarse vector as a field with two components a site, whose native order
 * is just one component after another, on a lattice that is long enough for any rank's share. */
static lf_status choose_lattice(lf_level_sites *s, int most_sites)
{
    lf_context *context = s->finest->context;
    const int ranks = context->info.ranks, tile_of_places = LF_TILE / 2;
    s->first_odd =
        lf_pieces(s->has_checkerboard ? (most_sites + 1) / 2 : most_sites, tile_of_places) * tile_of_places;
    const int64_t field_sites = (int64_t)s->first_odd * s->size, length = field_sites / 8 * ranks;
    if (field_sites > LF_MAX_LOCAL_VOLUME || length > INT32_MAX)
        return LF_REFUSE(
            context, "a coarse level of %dx%dx%dx%d sites with %d vectors is too large; take larger blocks",
            s->dims[0], s->dims[1], s->dims[2], s->dims[3], s->size / 2);
    const lf_shape shape = {{2, 2, 2, (int)length}, .division.grid = {1, 1, 1, ranks}};
    return lf_lattice_intern(context, &shape, &s->lattice);
}

lf_status lf_sites_coarsen(const lf_level_sites *fine, const int block[4], int vectors,
                           lf_level_sites *coarse)
{
    const lf_part *part = &fine->finest->part;
    int most_sites = 1;
    *coarse = (lf_level_sites){fine->finest, .size = 2 * vectors};
    for (int mu = 0; mu < 4; mu++) {
        const int span = coarse->span[mu] = fine->span[mu] * block[mu];
        coarse->dims[mu] = fine->dims[mu] / block[mu];
        coarse->origin[mu] = lf_pieces(part->origin[mu], span);
        coarse->extent[mu] = lf_pieces(part->origin[mu] + part->extent[mu], span) - coarse->origin[mu];
        most_sites *= lf_pieces(part->extent[mu], span);
    }
    count_sites(coarse);
    return choose_lattice(coarse, most_sites);
}

static lf_position position_of(const lf_level_sites *sites, int number)
{
    lf_position x;
    for (int mu = 0; mu < 4; number /= sites->extent[mu++])
        x.at[mu] = sites->origin[mu] + number % sites->extent[mu];
    return x;
}

/* In a box of any extents, the sites with the lexicographic numbers 2 n and 2 n + 1 differ in parity. */
lf_position lf_sites_position(const lf_level_sites *sites, int half, int index)
{
    const lf_position x = position_of(sites, sites->has_checkerboard ? 2 * index : index);
    return lf_sites_half(sites, x) == half ? x : position_of(sites, 2 * index + 1);
}

int lf_sites_place(const lf_level_sites *sites, lf_position x)
{
    int number = 0;
    for (int mu = 3; mu >= 0; mu--) {
        const int within = x.at[mu] - sites->origin[mu];
        if (within < 0 || within >= sites->extent[mu])
            return -1;
        number = number * sites->extent[mu] + within;
    }
    return sites->has_checkerboard ? lf_sites_half(sites, x) * sites->first_odd + number / 2 : number;
}

int lf_sites_owner(const lf_level_sites *sites, lf_position x)
{
    const lf_part *part = &sites->finest->part;
    int rank = 0;
    for (int mu = 3; mu >= 0; mu--)
        rank = rank * part->grid[mu] + x.at[mu] * sites->span[mu] / part->extent[mu];
    return rank;
}
