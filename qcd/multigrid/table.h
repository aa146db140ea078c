/* A list of sites for a kernel to look up, such as each site's neighbours or each block's sites. Those that
 * are another rank's become ghosts, so one mechanism serves the faces of a part and blocks that ranks share.
 */
#ifndef LF_QCD_MULTIGRID_TABLE_H
#define LF_QCD_MULTIGRID_TABLE_H

#include "qcd/multigrid/sites.h"

/* An entry that stands for no site. */
#define LF_NO_POSITION ((lf_position){{-1, 0, 0, 0}})

typedef struct {
    const lf_level_sites *sites;
    lf_block *entries;           /* as in templates/multigrid/layout.h */
    lf_block *exported;          /* the places of the sites that are other ranks' ghosts, rank after rank */
    int *ghosts_of, *exports_to; /* for each rank */
    int ghosts, exports;
    bool crosses_ranks; /* some rank has ghosts */
} lf_site_table;

/* After a failure the table is still to be freed. Collective. */
lf_status lf_table_create(lf_site_table *table, const lf_level_sites *sites, const lf_position *list,
                          size_t count);

void lf_table_free(lf_site_table *table);

/* Borrows room for the ghosts of these vectors, or gives NULL if there are none. Local. */
lf_status lf_table_borrow_ghosts(const lf_site_table *table, const lf_field *vectors, void **ghosts);

/* The same, and fills it from the other ranks. Collective. */
lf_status lf_table_fetch_ghosts(const lf_site_table *table, const lf_field *vectors, void **ghosts);

/* Sends ghosts that a kernel has written to the ranks that own their sites. Collective. */
lf_status lf_table_return_ghosts(const lf_site_table *table, lf_field *vectors, const void *ghosts);

#endif
