/* The vectors that go through an operator together, and its Chebyshev polynomials on them.
 *
 * The eigensolver always looks for the bottom of a spectrum. For the top it works with -A, so "the operator"
 * in this folder is `sign` times A. */
#ifndef LF_QCD_EIGEN_BLOCK_H
#define LF_QCD_EIGEN_BLOCK_H

#include "qcd/solver/linop.h"
#include "runtime/algebra/block_blas.h"

#include <latforge/eigen.h>

/* What all stages of one search share. */
typedef struct {
    lf_context *context;
    const lf_linop *A;
    lf_eigen_params params;
    double sign;
    int slices;        /* separate eigenproblems: 1, or one on each time slice */
    int64_t dimension; /* of each */
    int width;         /* of a block */
    int64_t products;
    int found;
    uint64_t seed; /* of the next noise */
} lf_search;

/* Starts a search, with the width of block that suits A. Local. */
lf_search lf_search_of(const lf_linop *A, const lf_eigen_params *params);

/* Tells the caller how far the search has come, and asks whether to go on. */
lf_status lf_search_report(const lf_search *search);

/* A zeroed set of `width` vectors in the operator's shape. */
typedef struct {
    lf_field *set;
    lf_vector_list members;
} lf_vector_block;

/* Borrows a block from the workspace. Local. */
lf_status lf_borrow_vector_block(const lf_search *search, lf_precision precision, lf_vector_block *block);

/* Fills a block with new noise, on the sites where the operator acts. */
lf_status lf_block_noise(lf_search *search, lf_vector_block block);

/* Two blocks, and what the operator needs to act on them in their precision. */
typedef struct {
    lf_search *search;
    lf_vector_block in, out;
    lf_field *scratch[LF_MAX_WIDTH], *product[LF_MAX_WIDTH];
} lf_block_operator;

/* Borrows the fields from the workspace, and has A make its links of that precision. Collective. */
lf_status lf_borrow_block_operator(lf_search *search, lf_precision precision, lf_block_operator *op);

/* out = the operator on in. */
lf_status lf_block_multiply(const lf_block_operator *op);

/* The Chebyshev polynomial that stays between -1 and 1 from `cut` to `top`, and grows fast below `cut`. Its
 * degree is odd, so that an eigenvalue beyond `top` could not pass for a low one. */
typedef struct {
    double cut, top;
    int degree;
} lf_filter;

/* The filter from that cut which is about cosh(`growth`) at `lowest`. */
lf_filter lf_filter_for(double lowest, double cut, double top, double growth);

/* The filter's value at an eigenvalue below its cut. */
double lf_filter_value(lf_filter filter, double eigenvalue);

/* The eigenvalue at which the filter has a value of 1 or more. */
double lf_filter_eigenvalue(lf_filter filter, double value);

/* out = the filter of the operator, on in. It overwrites in. */
lf_status lf_block_filter(const lf_block_operator *op, lf_filter filter);

#endif
