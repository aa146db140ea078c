/* Plain references for MILC's calls, on whole fields in lexicographic order. They apply links literally, with
 * whatever signs those carry. Fields last until the end of the test. */
#ifndef TESTS_MILC_PLAIN_H
#define TESTS_MILC_PLAIN_H

#include "tests/support/support.h"

enum { NT = 8, VOLUME = 4 * 6 * 2 * NT };
extern const int dims[4];

typedef struct {
    cplx e[9];
} matrix;

/* MILC's weights for the two levels of HISQ, and for the part that a Naik epsilon multiplies. */
extern const double first_level[6], second_level[6], naik_part[6];

typedef struct {
    matrix *fat, *lng;
} hop_links;

cplx *new_vector(void);
cplx *random_vector(uint64_t seed);
matrix *new_links(void);
matrix *rough_links(uint64_t seed);
matrix *random_momenta(uint64_t seed);

/* exp(step H) U. If `links` is NULL, U is 1. */
matrix *moved(const matrix *links, const matrix *momenta, double step);

/* a + weight b */
matrix *links_sum(const matrix *a, double weight, const matrix *b);

/* The links times MILC's staggered phases and the sign of antiperiodic time. */
matrix *phased(const matrix *links);

/* The mean over the sites of the trace along a path, whose steps are mu forwards and 7 - mu backwards. */
cplx mean_trace(const matrix *links, const int *steps, int length);

/* The sum over the sites and loops of weight (3 - Re Tr), for plaquettes, rectangles and twisted loops. */
double gauge_action(const matrix *links, const double weights[3]);

hop_links smeared(const matrix *links, const double weights[6]);
hop_links with_epsilon(hop_links links, double epsilon, hop_links part);
matrix *projected(const matrix *links);

/* ahead U(x) v(x + hop mu) + behind U(x - hop mu)^+ v(x - hop mu) */
cplx *shifted(const matrix *links, int mu, int hop, double ahead, double behind, const cplx *v);

/* v += weight w, and returns v. */
cplx *add_vector(cplx *v, double weight, const cplx *w);

/* D v on both parities. There may be no long links. */
cplx *dslash(hop_links links, const cplx *v);

/* `v` on the sites of `parity`, and `other` on the rest. */
cplx *on_parity(int parity, const cplx *v, const cplx *other);

/* MILC's spin-taste operator, on phased links. */
cplx *spin_taste(const matrix *links, int spin, int taste, const cplx *v);

#endif
