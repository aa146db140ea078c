/* The last stage of a search: true residuals, in double precision. */
#ifndef LF_QCD_EIGEN_POLISH_H
#define LF_QCD_EIGEN_POLISH_H

#include "qcd/eigen/survey.h"

/* Measures the eigenvalues and the residuals of the search's vectors, as [slice][vector], and polishes those
 * that miss its tolerance, as far as that helps. With `is_rough` it starts by polishing. Collective. */
lf_status lf_polish(lf_search *search, const lf_survey *survey, lf_vector_list vectors, bool is_rough,
                    double *values, double *residuals);

#endif
