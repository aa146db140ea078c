/* What the jobs and the gauge actions share with lf_links_path_trace(). */
#ifndef LF_QCD_GAUGE_PATHS_H
#define LF_QCD_GAUGE_PATHS_H

#include "runtime/field/field.h"

#include <latforge/links.h>

/* Refuses a path that lf_links_path_trace() would on that lattice. Local. */
lf_status lf_path_check_closed(const lf_lattice *lattice, const char *path);

/* lf_links_path_sum() for any number of paths of any length, whose letters have been checked. `trace` may be
 * NULL; it gets the sum over the sites of Tr `out`. Collective. */
lf_status lf_paths_add_up(lf_field *out, const lf_field *links, const char *const *paths,
                          const double *weights, int count, lf_complex *trace);

#endif
