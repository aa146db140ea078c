/* The links and momenta in MILC's sites. Those hold much else, which stays off the device. */
#ifndef MILC_SITES_H
#define MILC_SITES_H

#include "milc/arrays.h"

/* A temporary copy of the links on the device, without the signs that they have if `phased`. Collective. */
lf_field *milc_load_site_links(const QudaMILCSiteArg_t *sites, bool phased);

/* Writes the links back, with those signs. Collective. */
void milc_save_site_links(const QudaMILCSiteArg_t *sites, bool phased, const lf_field *links);

/* A temporary copy of the momenta on the device. Collective. */
lf_field *milc_load_site_momenta(const QudaMILCSiteArg_t *sites);

/* Writes the momenta back. Collective. */
void milc_save_site_momenta(const QudaMILCSiteArg_t *sites, const lf_field *momenta);

#endif
