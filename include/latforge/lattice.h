/* Lattices, and each rank's part of them. A lattice lives as long as its context. */
#ifndef LATFORGE_LATTICE_H
#define LATFORGE_LATTICE_H

#include <latforge/context.h>

LF_BEGIN_DECLS

typedef struct lf_lattice lf_lattice;

typedef struct {
    size_t size;
    int dims[4];
    lf_division division;
} lf_lattice_params;

/* The box of sites that this rank's fields hold. Ranks fill the grid with x fastest. */
typedef struct {
    int extent[4], origin[4]; /* the halo included, so the origin may be negative */
    int64_t sites;
    int halo[4]; /* of an extended lattice */
    int grid[4];
    int divided; /* bit mu: stencils read ghosts along mu */
} lf_part;

/* The lattice of these extents, in the order x, y, z, t, divided as the context's parameters say. Asking
 * again gives the same lattice. Each rank's extents must be even; if they are not, the message of the
 * LF_ERR_ARGUMENT lists grids that would do. Collective. */
LF_API lf_status lf_lattice_get(lf_context *context, const int dims[4], lf_lattice **lattice);

/* As lf_lattice_get(), but divided as `params` says. Collective. */
LF_API lf_status lf_lattice_divide(lf_context *context, const lf_lattice_params *params,
                                   lf_lattice **lattice);

/* The same lattice with each rank's part grown by a halo, corners included. Depths are rounded up to even, so
 * that sites keep their parity. lf_field_copy() goes between the two, and fills the halo on the way in.
 * Kernels run on the halo too, so each pass of a stencil spoils its outer layers; sums leave it out. An
 * extended lattice cannot be extended again. Collective. */
LF_API lf_status lf_lattice_extend(lf_lattice *lattice, const int depth[4], lf_lattice **extended);

/* Frees the ghosts and buffers that launches and copies keep for the next time. Collective. */
LF_API lf_status lf_lattice_trim(lf_lattice *lattice);

/* The four extents of the whole lattice, or NULL for a NULL lattice. Local. */
LF_API const int *lf_lattice_dims(const lf_lattice *lattice);

/* The number of sites of the whole lattice, or 0 for a NULL lattice. Local. */
LF_API int64_t lf_lattice_volume(const lf_lattice *lattice);

/* This rank's part, which lasts as long as the lattice; or NULL for a NULL lattice. Local. */
LF_API const lf_part *lf_lattice_part(const lf_lattice *lattice);

/* The rank that owns a site of the whole lattice, and the site's lexicographic number in that rank's part. A
 * position outside the lattice gives LF_ERR_ARGUMENT. Local. */
LF_API lf_status lf_lattice_find(const lf_lattice *lattice, const int position[4], int *rank, int64_t *site);

LF_END_DECLS
#endif
