/* A first, rough look at a spectrum, from which the eigensolver makes its filter. */
#ifndef LF_QCD_EIGEN_SURVEY_H
#define LF_QCD_EIGEN_SURVEY_H

#include "qcd/eigen/block.h"

typedef struct {
    double lowest; /* no less than the lowest eigenvalue, and near it on the scale of the cut */
    double cut;    /* about that many eigenvalues lie below it; always above `lowest` */
    double top;    /* above all eigenvalues */
} lf_survey;

/* Estimates where the spectrum has `count` eigenvalues below it, on each of the search's slices. It takes up
 * to a few hundred products of a block, in that precision. Collective. */
lf_status lf_spectrum_survey(lf_search *search, lf_precision precision, double count, lf_survey *survey);

#endif
