/* One multigrid cycle, which approximates the inverse of a level's Schur complement S. On each level but the
 * coarsest it is a coarse correction, and then a smoother:
 *
 *     z = P M_coarse^-1 R b;   z += smoother (b - S z)
 *
 * The first works since S^-1 b is the even part of M^-1 (b, 0). All calls are collective. */
#ifndef LF_QCD_MULTIGRID_CYCLE_H
#define LF_QCD_MULTIGRID_CYCLE_H

#include "qcd/multigrid/finest.h"

/* The system that a coarse level's solver works on: its own cycle preconditions it, unless it is the
 * coarsest. */
lf_coarse_system lf_level_system(const lf_level *level);

/* The coarse correction on a coarse level: z = P M_coarse^-1 R X r, and then r -= S z. The site term X comes
 * in because that level's S has been divided by it. */
lf_status lf_level_correct(const lf_level *level, lf_field *z, lf_field *r);

/* The cycle on the finest level. The group may have up to LF_MAX_WIDTH vectors, which share the coarse
 * levels. */
lf_status lf_cycle(const lf_multigrid *mg, const lf_group *z, const lf_group *b);

#endif
