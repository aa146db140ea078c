/* The sites of one level, and which of them this rank holds.
 *
 * A coarse site belongs to the rank that has the first fine site of its block, so a rank holds a box of them,
 * which may be empty. A site's *place* is its index in a vector, which has the even sites, a gap of zeros,
 * and then the odd ones. The two parities are called *halves*, since a level with an odd extent has only one.
 */
#ifndef LF_QCD_MULTIGRID_SITES_H
#define LF_QCD_MULTIGRID_SITES_H

#include "runtime/field/field.h"

enum { LF_EVEN_HALF, LF_ODD_HALF };

typedef struct {
    int at[4]; /* on the whole level */
} lf_position;

typedef struct {
    lf_lattice *finest;
    lf_lattice *lattice; /* of the level's vectors */
    int dims[4];
    int span[4]; /* of one site, in sites of the finest level */
    int origin[4], extent[4];
    bool has_checkerboard; /* with an odd extent it has none, and all sites count as even */
    int count[2];          /* of each half */
    int first_odd;         /* the place of the first odd site */
    int size;              /* the components of a site: those of one chirality, and then the other's */
} lf_level_sites;

/* The sites of the lattice itself, with spinors of `nc` colours. */
lf_level_sites lf_sites_finest(lf_lattice *lattice, int nc);

/* The blocks of `fine`, each with an even number of `vectors` for each chirality. Local. */
lf_status lf_sites_coarsen(const lf_level_sites *fine, const int block[4], int vectors,
                           lf_level_sites *coarse);

static inline int lf_sites_total(const lf_level_sites *sites)
{
    return sites->count[LF_EVEN_HALF] + sites->count[LF_ODD_HALF];
}

/* The half that a site is in. */
static inline int lf_sites_half(const lf_level_sites *sites, lf_position x)
{
    return sites->has_checkerboard && (x.at[0] + x.at[1] + x.at[2] + x.at[3]) % 2;
}

/* This rank's site number `index` of that half. */
lf_position lf_sites_position(const lf_level_sites *sites, int half, int index);

/* The site's place in this rank's vectors, or -1 if it is another rank's. */
int lf_sites_place(const lf_level_sites *sites, lf_position x);

/* The rank that holds the site. */
int lf_sites_owner(const lf_level_sites *sites, lf_position x);

#endif
