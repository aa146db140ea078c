/* Steers Lanczos until it has every copy of the lowest levels. */
#ifndef LF_QCD_EIGEN_LEVELS_H
#define LF_QCD_EIGEN_LEVELS_H

#include "qcd/eigen/survey.h"

/* The relative rounding of a vector that is stored in that precision, as a root mean square. */
double lf_storage_rounding(lf_precision precision);

/* The vectors that a search needs in its basis. */
int lf_basis_size(const lf_search *search);

/* The eigenvalues that should lie below the filter's cut. */
double lf_count_below_cut(const lf_search *search);

/* Leaves the search's eigenvectors at the start of `basis`, with residuals of about `tolerance` apart from
 * rounding. The filter is applied in that precision. It may raise the survey's cut. Collective. */
lf_status lf_find_levels(lf_search *search, lf_survey *survey, lf_vector_list basis, lf_precision precision,
                         double tolerance);

#endif
