/* References for the forces of the Wilson family and of stout links. */
#include "cli/check/call.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int generators(const host_call *call)
{
    return call->variant->nc * call->variant->nc - 1;
}

/* m += weight times the element of su(Nc) that a field has for a link. */
static void add_element(const host_call *call, const char *name, int64_t site, int mu, double weight, cplx *m)
{
    SCRATCH(t, elements(call));
    for (int part = 0; part < generators(call); part++) {
        plain_generator(call->variant->nc, part, t);
        for (int i = 0; i < elements(call); i++)
            m[i] += weight * input(call, name, site)[mu * generators(call) + part] * t[i];
    }
}

static void read_in_degrand_rossi(const host_call *call, const char *name, int64_t site, cplx *v)
{
    const int n = call->variant->nc;
    memcpy(v, input(call, name, site), 4 * (size_t)n * sizeof *v);
    plain_change_basis(n, v, LF_DEGRAND_ROSSI,
                       (int)call->arguments[position(call, name)].parameter->field.basis);
}

/* Re y(to)^+ (1 - hop gamma_mu) u x(from), with u^+ for a hop backwards. */
static double hop_term(const host_call *call, int64_t to, int64_t from, int mu, int hop, const cplx *u)
{
    const int n = call->variant->nc;
    SCRATCH(x, 4 * n);
    SCRATCH(y, 4 * n);
    read_in_degrand_rossi(call, "x", from, x);
    read_in_degrand_rossi(call, "y", to, y);
    plain_project(n, x, mu, -hop);
    cplx sum = 0;
    for (int i = 0; i < 4 * n; i++)
        for (int c = 0; c < n; c++)
            sum += conj(y[i]) * (hop > 0 ? u[i % n * n + c] : conj(u[c * n + i % n])) * x[i - i % n + c];
    return creal(sum);
}

/* Under U -> exp(s T) U, the derivative is Re Tr(T F), which is minus F's part along the generator T. */
void wilson_force(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const bool is_last = plain_coordinate(call->dims, site, 3) == call->dims[3] - 1;
    const double in_time = is_last && scalar(call, "antiperiodic") != 0 ? -1 : 1;
    SCRATCH(du, elements(call));
    for (int i = 0; i < 4 * generators(call); i++) {
        const int mu = i / generators(call);
        const int64_t ahead = plain_neighbour(call->dims, site, mu, 1);
        plain_generator(call->variant->nc, i % generators(call), du);
        plain_multiply(call->variant->nc, du, link_in(call, "links", site, mu), false);
        output(call, "force", site)[i] =
            -scalar(call, "k") * (mu < 3 ? scalar(call, "spatial") : in_time) *
            (hop_term(call, site, ahead, mu, 1, du) + hop_term(call, ahead, site, mu, -1, du));
    }
}

/* Column by column, G is applied to a unit vector, and the gamma matrices to the result. */
void clover_insertions(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc, rows = 2 * n;
    const double weight = plain_parity(call->dims, site) * scalar(call, "determinant");
    SCRATCH(x, 4 * n);
    SCRATCH(y, 4 * n);
    SCRATCH(v, 4 * n);
    SCRATCH(block, rows * rows);
    read_in_degrand_rossi(call, "x", site, x);
    read_in_degrand_rossi(call, "y", site, y);
    for (int k = 0; k < 16 * 4 * n; k++) {
        const int mu = k % 4, nu = k / 4 % 4, column = k / 16, chirality = column / rows;
        if (mu >= nu)
            continue;
        plain_unpack_block(rows, (const double *)input(call, "inverse", site) + chirality * rows * rows,
                           block);
        for (int i = 0; i < 4 * n; i++)
            v[i] = x[i] * conj(y[column]) +
                   (i / rows == chirality ? weight * block[i % rows * rows + column % rows] : 0);
        plain_gamma(n, v, nu);
        plain_gamma(n, v, mu);
        cplx *out = output(call, (char[]){"xyzt"[mu], "xyzt"[nu], 0}, site);
        for (int row = 0; row < n; row++) {
            out[row * n + column % n] -= v[column - column % n + row] / 2;
            out[column % n * n + row] += conj(v[column - column % n + row]) / 2;
        }
    }
}

void clover_determinant(const host_call *call, int64_t site, cplx *terms)
{
    const int rows = 2 * call->variant->nc;
    SCRATCH(block, rows * rows);
    for (int chirality = 0; chirality < 2; chirality++) {
        plain_unpack_block(rows, (const double *)input(call, "clover", site) + chirality * rows * rows,
                           block);
        contribute(call, terms, "log", log(cabs(plain_invert(rows, block, NULL))));
    }
}

/* The exponential of (Z, F; 0, Z) is (exp Z, exp(Z) I; 0, exp Z). */
void stout_insertions(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc, count = n * n;
    for (int mu = 0; mu < 4; mu++) {
        SCRATCH(z, count);
        SCRATCH(f, count);
        SCRATCH(t, count);
        SCRATCH(both, 4 * count);
        SCRATCH(exponential, 4 * count);
        SCRATCH(rotation, count);
        SCRATCH(corner, count);
        add_element(call, "z", site, mu, 1, z);
        add_element(call, "force", site, mu, 1, f);
        for (int i = 0; i < count; i++) {
            const int at = i / n * 2 * n + i % n;
            both[at] = both[at + 2 * count + n] = z[i];
            both[at + n] = f[i];
        }
        plain_exponential(2 * n, both, exponential);
        for (int i = 0; i < count; i++) {
            rotation[i] = exponential[i / n * 2 * n + i % n];
            corner[i] = exponential[i / n * 2 * n + i % n + n];
        }
        plain_multiply(n, f, rotation, false);
        for (int part = 0; part < generators(call); part++) {
            SCRATCH(turned, count);
            plain_generator(n, part, t);
            memcpy(turned, rotation, (size_t)count * sizeof *turned);
            plain_multiply(n, turned, t, false);
            output(call, "force", site)[mu * generators(call) + part] = real_dot_at(count, turned, f);
            output(call, "z", site)[mu * generators(call) + part] = real_dot_at(count, turned, corner);
        }
    }
}

/* The matrix that the kernel inserts at a corner, which a plaquette enters and leaves by those steps. A step
 * is +-(1 + its axis). */
static void inserted_at(const host_call *call, int64_t corner, int in, int out, cplx *m)
{
    const int first = abs(in) - 1, second = abs(out) - 1;
    if (lf_variant_option(call->variant, "stout")) {
        add_element(call, "insertions", corner, first, in < 0, m);
        add_element(call, "insertions", corner, second, -(out > 0), m);
        return;
    }
    const char name[] = {"xyzt"[first < second ? first : second], "xyzt"[first < second ? second : first], 0};
    for (int i = 0; i < elements(call); i++)
        m[i] = ((in * out > 0) == (first < second) ? 1 : -1) * input(call, name, corner)[i];
}

/* Each of a link's six plaquettes is walked once for each of its corners. */
void insertion_force(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc;
    SCRATCH(t, n * n);
    SCRATCH(product, n * n);
    for (int k = 0; k < 4 * 6 * 4; k++) {
        const int mu = k / 24, nu = (mu + 1 + k / 8 % 3) % 4, side = k & 4 ? -1 : 1, corner = k % 4;
        const int steps[] = {mu + 1, side * (nu + 1), -mu - 1, -side * (nu + 1)};
        int64_t at = site;
        SCRATCH(m, n * n);
        plain_identity(n, product);
        for (int i = 0; i < 4; i++) {
            walk(call, "u", product, &at, abs(steps[i]) - 1, steps[i] > 0 ? 1 : -1);
            if (i != corner)
                continue;
            inserted_at(call, at, steps[i], steps[(i + 1) % 4], m);
            plain_multiply(n, product, m, false);
        }
        for (int part = 0; part < generators(call); part++) {
            plain_generator(n, part, t);
            output(call, "force", site)[mu * generators(call) + part] +=
                scalar(call, "weight") * real_dot_at(n * n, t, product);
        }
    }
}
