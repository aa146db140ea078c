#include "cli/check/plain.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cplx *plain_allocate(int64_t count)
{
    cplx *numbers = calloc((size_t)count, sizeof *numbers);
    if (numbers)
        return numbers;
    fputs("latforge: out of host memory for the reference\n", stderr);
    _Exit(EXIT_FAILURE);
}

void plain_release(cplx *const *numbers)
{
    free(*numbers);
}

static int64_t stride(const int dims[4], int mu)
{
    return mu ? dims[mu - 1] * stride(dims, mu - 1) : 1;
}

int plain_coordinate(const int dims[4], int64_t site, int mu)
{
    return (int)(site / stride(dims, mu) % dims[mu]);
}

int plain_parity(const int dims[4], int64_t site)
{
    int64_t sum = 0;
    for (int mu = 0; mu < 4; site /= dims[mu++])
        sum += site % dims[mu];
    return (int)(sum % 2);
}

int64_t plain_neighbour(const int dims[4], int64_t site, int mu, int hop)
{
    const int from = plain_coordinate(dims, site, mu), to = ((from + hop) % dims[mu] + dims[mu]) % dims[mu];
    return site + (to - from) * stride(dims, mu);
}

void plain_identity(int n, cplx *out)
{
    for (int i = 0; i < n * n; i++)
        out[i] = i / n == i % n;
}

void plain_multiply(int n, cplx *u, const cplx *v, bool dagger)
{
    cplx *product = plain_allocate(n * n);
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++) {
            cplx sum = 0;
            for (int k = 0; k < n; k++)
                sum += u[row * n + k] * (dagger ? conj(v[column * n + k]) : v[k * n + column]);
            product[row * n + column] = sum;
        }
    memcpy(u, product, (size_t)(n * n) * sizeof *u);
    free(product);
}

cplx plain_trace(int n, const cplx *u)
{
    cplx sum = 0;
    for (int i = 0; i < n; i++)
        sum += u[i * n + i];
    return sum;
}

static double squared(cplx z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

/* Gauss-Jordan on (u | 1). */
cplx plain_invert(int n, const cplx *u, cplx *inverse)
{
    assert(n > 0);
    const int width = 2 * n;
    cplx *rows = plain_allocate(n * width), det = 1;
    for (int r = 0; r < n; r++)
        for (int c = 0; c < 2 * n; c++)
            rows[r * width + c] = c < n ? u[r * n + c] : c - n == r;
    for (int k = 0; k < n; k++) {
        int best = k;
        for (int r = k; r < n; r++)
            best = squared(rows[r * width + k]) > squared(rows[best * width + k]) ? r : best;
        const cplx pivot = rows[best * width + k], reciprocal = 1 / pivot;
        det *= best == k ? pivot : -pivot;
        for (int c = 0; c < 2 * n; c++) {
            const cplx held = rows[best * width + c];
            rows[best * width + c] = rows[k * width + c];
            rows[k * width + c] = held * reciprocal;
        }
        for (int r = 0; r < n; r++) {
            const cplx factor = r == k ? 0 : rows[r * width + k];
            for (int c = 0; c < 2 * n; c++)
                rows[r * width + c] -= factor * rows[k * width + c];
        }
    }
    for (int i = 0; inverse && i < n * n; i++)
        inverse[i] = rows[i / n * width + n + i % n];
    free(rows);
    return det;
}

void plain_unitarise(int n, cplx *u, bool special)
{
    for (int r = 0; r < n; r++) {
        /* The second pass removes what rounding left of the first. */
        for (int turn = 0; turn < 2 * r; turn++) {
            const int earlier = turn % r;
            cplx along = 0;
            for (int c = 0; c < n; c++)
                along += conj(u[earlier * n + c]) * u[r * n + c];
            for (int c = 0; c < n; c++)
                u[r * n + c] -= along * u[earlier * n + c];
        }
        double length2 = 0;
        for (int c = 0; c < n; c++)
            length2 += squared(u[r * n + c]);
        for (int c = 0; c < n; c++)
            u[r * n + c] /= sqrt(length2);
    }
    const cplx det = special ? plain_invert(n, u, NULL) : 1;
    for (int c = 0; c < n; c++)
        u[(n - 1) * n + c] *= conj(det);
}

/* Newton's iteration, X <- (X + X^-+) / 2. */
void plain_polar(int n, const cplx *u, cplx *out)
{
    const size_t bytes = (size_t)(n * n) * sizeof *u;
    cplx *inverse = plain_allocate(2 * n * n), *before = inverse + n * n;
    memcpy(out, u, bytes);
    for (int step = 0; step < 200; step++) {
        memcpy(before, out, bytes);
        plain_invert(n, out, inverse);
        for (int i = 0; i < n * n; i++)
            out[i] = (out[i] + conj(inverse[i % n * n + i / n])) / 2;
        if (plain_distance((int64_t)n * n, out, before) < 1e-10)
            break;
    }
    free(inverse);
}

/* By a series in m / 2^8. */
void plain_exponential(int n, const cplx *m, cplx *out)
{
    enum { HALVINGS = 8, ORDER = 14 };
    SCRATCH(copy, n * n);
    plain_identity(n, out);
    for (int k = ORDER; k > 1; k--) {
        plain_multiply(n, out, m, false);
        for (int i = 0; i < n * n; i++)
            out[i] = (i / n == i % n) + out[i] / (k << HALVINGS);
    }
    /* Squaring exp - 1 rather than exp keeps its small terms. */
    plain_multiply(n, out, m, false);
    for (int i = 0; i < n * n; i++)
        out[i] /= 1 << HALVINGS;
    for (int k = 0; k < HALVINGS; k++) {
        memcpy(copy, out, (size_t)(n * n) * sizeof *out);
        plain_multiply(n, copy, out, false);
        for (int i = 0; i < n * n; i++)
            out[i] = 2 * out[i] + copy[i];
    }
    for (int i = 0; i < n * n; i += n + 1)
        out[i] += 1;
}

double plain_distance(int64_t count, const cplx *a, const cplx *b)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        const cplx difference = a[i] - (b ? b[i] : 0);
        const double re = fabs(creal(difference)), im = fabs(cimag(difference));
        if (isnan(re + im))
            return INFINITY;
        largest = re > largest ? re : largest;
        largest = im > largest ? im : largest;
    }
    return largest;
}

void plain_change_basis(int nc, cplx *spinor, int to, int from)
{
    const double h = M_SQRT1_2;
    const double t[4][4][4] = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}},
                               {{0, h, 0, h}, {-h, 0, -h, 0}, {0, h, 0, -h}, {-h, 0, h, 0}},
                               {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
                               {{0, -h, 0, -h}, {h, 0, h, 0}, {0, h, 0, -h}, {-h, 0, h, 0}}};
    for (int c = 0; c < nc && to != from; c++) {
        cplx rossi[4] = {0};
        for (int i = 0; i < 16; i++)
            rossi[i / 4] += t[from][i % 4][i / 4] * spinor[i % 4 * nc + c];
        for (int s = 0; s < 4; s++)
            spinor[s * nc + c] = t[to][s][0] * rossi[0] + t[to][s][1] * rossi[1] + t[to][s][2] * rossi[2] +
                                 t[to][s][3] * rossi[3];
    }
}

void plain_project(int nc, cplx *spinor, int mu, int sign)
{
    const cplx gamma[4][4][4] = {{{0, 0, 0, I}, {0, 0, I, 0}, {0, -I, 0, 0}, {-I, 0, 0, 0}},
                                 {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
                                 {{0, 0, I, 0}, {0, 0, 0, -I}, {-I, 0, 0, 0}, {0, I, 0, 0}},
                                 {{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}};
    for (int c = 0; c < nc; c++) {
        const cplx v[4] = {spinor[c], spinor[nc + c], spinor[2 * nc + c], spinor[3 * nc + c]};
        for (int pair = 0; pair < 16; pair++)
            spinor[pair / 4 * nc + c] += sign * gamma[mu][pair / 4][pair % 4] * v[pair % 4];
    }
}

void plain_gamma(int nc, cplx *spinor, int mu)
{
    for (int nu = mu == 4 ? 3 : mu; nu >= (mu == 4 ? 0 : mu); nu--)
        for (int c = 0; c < nc; c++) {
            cplx v[4] = {spinor[c], spinor[nc + c], spinor[2 * nc + c], spinor[3 * nc + c]};
            plain_project(1, v, nu, 1);
            for (int s = 0; s < 4; s++)
                spinor[s * nc + c] = v[s] - spinor[s * nc + c];
        }
}

void plain_unpack_block(int n, const double *packed, cplx *block)
{
    for (int i = 0; i < n; i++)
        block[i * n + i] = *packed++;
    for (int column = 0; column < n; column++)
        for (int row = column + 1; row < n; row++, packed += 2) {
            block[row * n + column] = packed[0] + I * packed[1];
            block[column * n + row] = packed[0] - I * packed[1];
        }
}

void plain_pack_block(int n, const cplx *block, double *packed)
{
    for (int i = 0; i < n; i++)
        *packed++ = creal(block[i * n + i]);
    for (int column = 0; column < n; column++)
        for (int row = column + 1; row < n; row++) {
            *packed++ = creal(block[row * n + column]);
            *packed++ = cimag(block[row * n + column]);
        }
}

void plain_generator(int n, int part, cplx *t)
{
    memset(t, 0, (size_t)(n * n) * sizeof *t);
    for (int p = 0; p < n; p++)
        for (int q = p + 1; q < n; q++, part -= 2)
            if (part == 0 || part == 1) {
                t[p * n + q] = M_SQRT1_2 * (part ? I : 1);
                t[q * n + p] = -conj(t[p * n + q]);
            }
    for (int k = part + 1, i = 0; k > 0 && k < n && i <= k; i++)
        t[i * n + i] = I * (i < k ? 1 : -k) / sqrt(k * (k + 1.0));
}

void plain_philox(uint32_t counter[4], const uint32_t key[2])
{
    uint32_t k[2] = {key[0], key[1]};
    for (int turn = 0; turn < 10; turn++, k[0] += 0x9E3779B9, k[1] += 0xBB67AE85) {
        const uint64_t p = (uint64_t)counter[0] * 0xD2511F53, q = (uint64_t)counter[2] * 0xCD9E8D57;
        const uint32_t next[4] = {(uint32_t)(q >> 32) ^ counter[1] ^ k[0], (uint32_t)q,
                                  (uint32_t)(p >> 32) ^ counter[3] ^ k[1], (uint32_t)p};
        memcpy(counter, next, sizeof next);
    }
}

/* SplitMix64 */
uint64_t random_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

double random_uniform(uint64_t *state)
{
    return (double)(random_bits(state) >> 11) * 0x1p-52 - 1;
}

cplx random_complex(uint64_t *state)
{
    const double re = random_uniform(state);
    return re + I * random_uniform(state);
}

void random_unitary(uint64_t *state, int n, bool special, cplx *u)
{
    for (int i = 0; i < n * n; i++)
        u[i] = random_complex(state);
    plain_unitarise(n, u, special);
}

void random_awkward_unitary(uint64_t *state, int n, bool special, cplx *u)
{
    const cplx quarter_turns[] = {1, I, -1, -I};
    const uint64_t style = random_bits(state);
    const bool permuted = style & 1, phased = style & 2, any_phase = style & 4, disturbed = style & 8;
    plain_identity(n, u);
    for (int r = n - 1; r >= 0; r--) {
        const int other = permuted ? (int)(random_bits(state) % (unsigned)(r + 1)) : r;
        const cplx phase = !phased     ? 1
                           : any_phase ? cexp(I * M_PI * random_uniform(state))
                                       : quarter_turns[random_bits(state) % 4];
        for (int c = 0; c < n; c++) {
            const cplx held = u[other * n + c];
            u[other * n + c] = u[r * n + c];
            u[r * n + c] = phase * held;
        }
    }
    const double noise = disturbed ? pow(10, -9 + 8 * random_uniform(state)) : 0;
    for (int i = 0; i < n * n; i++)
        u[i] += noise * random_complex(state);
    plain_unitarise(n, u, special);
}
