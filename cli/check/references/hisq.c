/* References for the HISQ force. A gradient is what remains of a closed loop when one link is cut out. */
#include "cli/check/call.h"

#include <math.h>
#include <string.h>

static void add_matrix(const host_call *call, cplx *sum, double weight, const cplx *m)
{
    for (int i = 0; i < elements(call); i++)
        sum[i] += weight * m[i];
}

void staggered_outer(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc, hop = (int)scalar(call, "hop");
    for (int mu = 0; mu < 4; mu++) {
        const double sign = (plain_parity(call->dims, site) ? -1 : 1) * hop_sign(call, site, mu, hop);
        const int64_t there = plain_neighbour(call->dims, site, mu, hop);
        for (int m = 0; m < call->variant->members; m++) {
            const cplx *psi = call->arguments[position(call, "psi") + m].before;
            const double weight = sign * creal(call->arguments[position(call, "weight") + m].scalar);
            for (int i = 0; i < n * n; i++)
                link_out(call, "gradient", site, mu)[i] +=
                    weight * psi[site * n + i / n] * conj(psi[there * n + i % n]);
        }
    }
}

/* Each path goes back to the start of a long link, along that, and back to the end of the site's link. */
void naik_reverse(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    SCRATCH(path, elements(call));
    for (int k = 0; k < 12; k++) {
        const int mu = k / 3, behind = k % 3;
        int64_t at = site;
        plain_identity(call->variant->nc, path);
        for (int step = 0; step < behind; step++)
            walk(call, "u", path, &at, mu, -1);
        plain_multiply(call->variant->nc, path, link_in(call, "g", at, mu), false);
        at = plain_neighbour(call->dims, at, mu, 3);
        for (int step = behind; step < 2; step++)
            walk(call, "u", path, &at, mu, -1);
        add_matrix(call, link_out(call, "gradient", site, mu), 1, path);
    }
}

/* sum += weight times the staple along `side` nu around that field's link. */
static void add_staple(const host_call *call, const char *name, int64_t site, int mu, int nu, int side,
                       double weight, cplx *sum)
{
    SCRATCH(path, elements(call));
    plain_identity(call->variant->nc, path);
    walk(call, "u", path, &site, nu, side);
    walk(call, name, path, &site, mu, 1);
    walk(call, "u", path, &site, nu, -side);
    add_matrix(call, sum, weight, path);
}

void fat7_nest(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int turn = (int)scalar(call, "turn");
    for (int mu = 0; mu < 4; mu++) {
        cplx *above = link_out(call, "above", site, mu), *below = link_out(call, "below", site, mu);
        for (int k = 0; k < 4; k++) {
            const char *name = k < 2 ? "first" : "second";
            add_matrix(call, below, 1, link_in(call, name, site, mu));
            add_staple(call, name, site, mu, (mu + (turn + k / 2) % 3 + 1) % 4, k % 2 ? -1 : 1, 1, below);
        }
        add_matrix(call, link_out(call, "gradient", site, mu), scalar(call, "centre"), below);
        if (scalar(call, "lepage") == 0)
            continue;
        memcpy(above, below, (size_t)elements(call) * sizeof *above);
        add_staple(call, "x", site, mu, (mu + turn) % 4, 1, scalar(call, "lepage"), above);
        add_staple(call, "x", site, mu, (mu + turn) % 4, -1, scalar(call, "lepage"), below);
    }
}

void staple_reverse(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    static const char *const near[] = {"g", "below"}, *const far[] = {"above", "g"};
    SCRATCH(path, elements(call));
    for (int k = 0; k < 16; k++) {
        const int mu = k / 4, nu = (mu + (int)scalar(call, "turn")) % 4, side = k & 2 ? -1 : 1;
        int64_t at = site;
        plain_identity(call->variant->nc, path);
        walk(call, near[k % 2], path, &at, mu, side);
        walk(call, "u", path, &at, nu, 1);
        walk(call, far[k % 2], path, &at, mu, -side);
        add_matrix(call, link_out(call, "gradient", site, nu), scalar(call, "weight"), path);
    }
}

/* Whether the Hermitian q - shift is positive, by the pivots of its elimination. */
static bool exceeds(int n, const cplx *q, double shift)
{
    SCRATCH(m, n * n);
    for (int i = 0; i < n * n; i++)
        m[i] = q[i] - (i / n == i % n ? shift : 0);
    for (int k = 0; k < n; k++) {
        if (!(creal(m[k * n + k]) > 0))
            return false;
        for (int i = (k + 1) * n; i < n * n; i++)
            m[i] -= i % n > k ? m[i - i % n + k] * m[k * n + i % n] / m[k * n + k] : 0;
    }
    return true;
}

/* Replaces a positive matrix by its square root, by the iteration of Denman and Beavers. */
static void take_root(int n, cplx *root, cplx *inverse)
{
    SCRATCH(a, n * n);
    SCRATCH(b, n * n);
    plain_identity(n, inverse);
    for (int iteration = 0; iteration < 20; iteration++) {
        plain_invert(n, inverse, a);
        plain_invert(n, root, b);
        for (int i = 0; i < n * n; i++) {
            root[i] = (root[i] + a[i]) / 2;
            inverse[i] = (inverse[i] + b[i]) / 2;
        }
    }
}

/* Replaces z by the solution of h y + y h = z. */
static void solve_sylvester(int n, const cplx *h, cplx *z)
{
    const int size = n * n;
    SCRATCH(system, size * size);
    SCRATCH(inverse, size * size);
    SCRATCH(y, size);
    for (int i = 0; i < size; i++)
        for (int k = 0; k < n; k++) {
            system[i * size + k * n + i % n] += h[i - i % n + k];
            system[i * size + i - i % n + k] += h[k * n + i % n];
        }
    plain_invert(size, system, inverse);
    for (int i = 0; i < size * size; i++)
        y[i / size] += inverse[i] * z[i % size];
    memcpy(z, y, (size_t)size * sizeof *z);
}

/* out = a^+ b */
static void dagger_times(int n, cplx *out, const cplx *a, const cplx *b)
{
    plain_identity(n, out);
    plain_multiply(n, out, a, true);
    plain_multiply(n, out, b, false);
}

/* With H^2 = V^+ V it is G / H - V Y, where H Y + Y H = H^-1 (V^+ G + G^+ V) H^-1. */
void project_reverse(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc;
    SCRATCH(h, n * n);
    SCRATCH(inverse, n * n);
    SCRATCH(y, n * n);
    SCRATCH(m, n * n);
    for (int mu = 0; mu < 4; mu++) {
        const cplx *v = link_in(call, "v", site, mu);
        cplx *g = link_out(call, "gradient", site, mu);
        dagger_times(n, h, v, v);
        plain_identity(n, m);
        add_matrix(call, h, exceeds(n, h, scalar(call, "filter")) ? 0 : scalar(call, "filter"), m);
        take_root(n, h, inverse);
        dagger_times(n, m, v, g);
        dagger_times(n, y, g, v);
        add_matrix(call, m, 1, y);
        dagger_times(n, y, inverse, m);
        plain_multiply(n, y, inverse, false);
        solve_sylvester(n, h, y);
        memcpy(m, v, (size_t)elements(call) * sizeof *m);
        plain_multiply(n, m, y, false);
        plain_multiply(n, g, inverse, false);
        add_matrix(call, g, -1, m);
    }
}

void gradient_kick(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc, parts = n * n - 1;
    SCRATCH(loops, n * n);
    SCRATCH(generator, n * n);
    for (int i = 0; i < 4 * parts; i++) {
        memcpy(loops, link_in(call, "u", site, i / parts), (size_t)elements(call) * sizeof *loops);
        plain_multiply(n, loops, link_in(call, "gradient", site, i / parts), true);
        plain_generator(n, i % parts, generator);
        output(call, "h", site)[i] += scalar(call, "step") * real_dot_at(n * n, generator, loops);
    }
}
