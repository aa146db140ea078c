/* Plain double-precision lattice arithmetic, which shares no code with the templates.
 * Sites are numbered lexicographically, and matrices are n x n, row by row. */
#ifndef CLI_CHECK_PLAIN_H
#define CLI_CHECK_PLAIN_H

#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

typedef double complex cplx;

/* Declares `count` zeroed numbers that last until the end of the block. At a large Nc, a few spinors or
 * matrices would overflow a thread's stack. */
#define SCRATCH(name, count) cplx *const name __attribute__((cleanup(plain_release))) = plain_allocate(count)
/* Ends the program with a message if there is no memory, as a reference has no way to fail. */
cplx *plain_allocate(int64_t count);
void plain_release(cplx *const *numbers);

int plain_coordinate(const int dims[4], int64_t site, int mu);
int plain_parity(const int dims[4], int64_t site);
int64_t plain_neighbour(const int dims[4], int64_t site, int mu, int hop);

void plain_identity(int n, cplx *out);

/* u = u v, or u v^+ if `dagger`. */
void plain_multiply(int n, cplx *u, const cplx *v, bool dagger);
cplx plain_trace(int n, const cplx *u);

/* Returns the determinant. `inverse` may be NULL. */
cplx plain_invert(int n, const cplx *u, cplx *inverse);

/* Gram-Schmidt on the rows; then, if `special`, the last row takes the phase that makes det 1. */
void plain_unitarise(int n, cplx *u, bool special);

/* The unitary factor of a matrix that is not singular. */
void plain_polar(int n, const cplx *u, cplx *out);

/* out = exp m */
void plain_exponential(int n, const cplx *m, cplx *out);

/* The largest real or imaginary part of a - b, or of a if b is NULL. Infinity if any is NaN. */
double plain_distance(int64_t count, const cplx *a, const cplx *b);

/* Changes the gamma basis, numbered as in lf_basis, of 4 spins of `nc` colours. */
void plain_change_basis(int nc, cplx *spinor, int to, int from);

/* spinor = (1 + sign gamma_mu) spinor, in the DeGrand-Rossi basis. */
void plain_project(int nc, cplx *spinor, int mu, int sign);

/* spinor = gamma_mu spinor there, where number 4 is gamma_5. */
void plain_gamma(int nc, cplx *spinor, int mu);

/* Between a Hermitian matrix and the n^2 reals of its packed form. */
void plain_unpack_block(int n, const double *packed, cplx *block);
void plain_pack_block(int n, const cplx *block, double *packed);

/* The matrix along which an element of su(n) has its real part number `part`. Past the last it is zero. */
void plain_generator(int n, int part, cplx *t);

/* Philox4x32-10, in place on the counter. */
void plain_philox(uint32_t counter[4], const uint32_t key[2]);

/* Seeded random numbers: any `state` starts its own sequence. Uniform ones are in [-1, 1). */
uint64_t random_bits(uint64_t *state);
double random_uniform(uint64_t *state);
cplx random_complex(uint64_t *state);

/* In SU(n) if `special`, else in U(n). */
void random_unitary(uint64_t *state, int n, bool special, cplx *u);

/* The same, but from where compression goes wrong: unit, diagonal and permutation matrices, and ones that
 * are a little off those. */
void random_awkward_unitary(uint64_t *state, int n, bool special, cplx *u);

#endif
