/* References for gauge fixing, gauge transformations and the heatbath. A subgroup's element is built as a
 * whole matrix, and every sum is made afresh from the transformed links. */
#include "cli/check/call.h"

#include <math.h>
#include <string.h>

static int axes(const host_call *call)
{
    return lf_variant_option(call->variant, "coulomb") ? 3 : 4;
}

static void copy_matrix(int n, cplx *to, const cplx *from)
{
    memmove(to, from, (size_t)(n * n) * sizeof *to);
}

/* u = h u */
static void multiply_left(int n, const cplx *h, cplx *u)
{
    SCRATCH(product, n * n);
    copy_matrix(n, product, h);
    plain_multiply(n, product, u, false);
    copy_matrix(n, u, product);
}

/* K with the site transformed by `g`, and its neighbours by the field "around" if there is one. */
static void site_sum(const host_call *call, int64_t site, const cplx *g, cplx *k)
{
    const int n = call->variant->nc;
    SCRATCH(path, n * n);
    memset(k, 0, (size_t)(n * n) * sizeof *k);
    for (int hop = 0; hop < 2 * axes(call); hop++) {
        int64_t at = site;
        copy_matrix(n, path, g);
        walk(call, "u", path, &at, hop / 2, hop % 2 ? -1 : 1);
        if (position(call, "around") >= 0)
            plain_multiply(n, path, input(call, "around", at), true);
        for (int i = 0; i < n * n; i++)
            k[i] += conj(path[i % n * n + i / n]);
    }
}

/* Returns Tr Delta Delta^+. */
static double gradient_of(int n, const cplx *k, cplx *delta)
{
    for (int i = 0; i < n * n; i++)
        delta[i] =
            k[i] - conj(k[i % n * n + i / n]) - (i / n == i % n ? 2 * I * cimag(plain_trace(n, k)) / n : 0);
    return real_dot_at(n * n, delta, delta);
}

void gauge_gradient(const host_call *call, int64_t site, cplx *terms)
{
    const int n = call->variant->nc;
    const bool is_trial = lf_variant_option(call->variant, "trial");
    SCRATCH(k, n * n);
    SCRATCH(delta, n * n);
    SCRATCH(t, n * n);
    plain_identity(n, t);
    site_sum(call, site, is_trial ? input(call, "around", site) : t, k);
    contribute(call, terms, "theta", gradient_of(n, k, delta));
    contribute(call, terms, "trace", creal(plain_trace(n, k)));
    for (int part = 0; is_trial && part < n * n / 2 * 2; part++) {
        plain_generator(n, part, t);
        const double along = ((double *)output(call, "delta", site))[part] = real_dot_at(n * n, t, delta);
        contribute(call, terms, "slope", along * ((const double *)input(call, "direction", site))[part]);
    }
}

static void subgroup_part(int n, const cplx *k, int p, int q, double a[4])
{
    a[0] = creal(k[p * n + p] + k[q * n + q]);
    a[1] = cimag(k[p * n + q] + k[q * n + p]);
    a[2] = creal(k[p * n + q] - k[q * n + p]);
    a[3] = cimag(k[p * n + p] - k[q * n + q]);
}

static double length_of(const double a[4])
{
    return sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2] + a[3] * a[3]);
}

/* u = h u, for the element of SU(2) along `a`. */
static void rotate(int n, const double a[4], int p, int q, cplx *u)
{
    const double r = length_of(a);
    SCRATCH(h, n * n);
    plain_identity(n, h);
    h[p * n + p] = (a[0] + I * a[3]) / r;
    h[p * n + q] = (a[2] + I * a[1]) / r;
    h[q * n + p] = (-a[2] + I * a[1]) / r;
    h[q * n + q] = (a[0] - I * a[3]) / r;
    multiply_left(n, h, u);
}

/* The subgroup's share of theta, which over all subgroups at one K adds up to Tr Delta Delta^+. */
static double subgroup_theta(int n, const double a[4])
{
    return 2 * (a[1] * a[1] + a[2] * a[2]) + 4 * a[3] * a[3] / n;
}

/* Takes `g` through all hits, and leaves the last K. Returns the subgroups' shares before and after each. */
static double overrelax(const host_call *call, int64_t site, cplx *g, cplx *k)
{
    const int n = call->variant->nc;
    double a[4], theta = 0;
    site_sum(call, site, g, k);
    for (int gap = 1; gap < n; gap++)
        for (int p = 0; p + gap < n; p++) {
            subgroup_part(n, k, p, p + gap, a);
            theta += subgroup_theta(n, a);
            const double s = a[1] * a[1] + a[2] * a[2] + a[3] * a[3];
            const double b = (scalar(call, "boost") * a[0] * a[0] + s) / (a[0] * a[0] + s);
            rotate(n, (double[]){a[0], b * a[1], b * a[2], b * a[3]}, p, p + gap, g);
            site_sum(call, site, g, k);
            subgroup_part(n, k, p, p + gap, a);
            theta += subgroup_theta(n, a);
        }
    return theta;
}

void gauge_relax(const host_call *call, int64_t site, cplx *terms)
{
    const int n = call->variant->nc;
    SCRATCH(k, n * n);
    SCRATCH(delta, n * n);
    cplx *g = output(call, "g", site);
    site_sum(call, site, g, k);
    contribute(call, terms, "theta", gradient_of(n, k, delta));
    overrelax(call, site, g, k);
    contribute(call, terms, "theta", gradient_of(n, k, delta));
    contribute(call, terms, "trace", creal(plain_trace(n, k)));
}

void gauge_hit(const host_call *call, int64_t site, cplx *terms)
{
    const int n = call->variant->nc;
    SCRATCH(h, n * n);
    SCRATCH(k, n * n);
    plain_identity(n, h);
    contribute(call, terms, "theta", overrelax(call, site, h, k));
    contribute(call, terms, "trace", creal(plain_trace(n, k)));
    for (int mu = 0; mu < 4; mu++) {
        multiply_left(n, h, link_out(call, "u", site, mu));
        plain_multiply(n, link_out(call, "u", plain_neighbour(call->dims, site, mu, -1), mu), h, true);
    }
    if (position(call, "g") >= 0)
        multiply_left(n, h, output(call, "g", site));
}

void gauge_step(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc;
    const double *old = (const double *)input(call, "direction", site),
                 *z = (const double *)input(call, "z", site);
    double *next = (double *)output(call, "direction", site);
    SCRATCH(move, n * n);
    SCRATCH(series, n * n);
    SCRATCH(t, n * n);
    cplx *g = output(call, "g", site);
    for (int part = 0; part < n * n / 2 * 2; part++) {
        next[part] = z[part] + scalar(call, "beta") * old[part];
        plain_generator(n, part, t);
        for (int i = 0; i < n * n; i++)
            move[i] += (scalar(call, "alpha") * next[part] + scalar(call, "more") * old[part]) * t[i];
    }
    copy_matrix(n, series, move);
    plain_multiply(n, series, move, false);
    for (int i = 0; i < n * n; i++)
        series[i] = (i / n == i % n) + move[i] + series[i] / 2;
    multiply_left(n, series, g);
    plain_unitarise(n, g, true);
    fit_to_field(call, "g", g);
}

void gauge_weight(const host_call *call, int64_t site, cplx *terms)
{
    double momentum2 = 0;
    for (int mu = 0; mu < axes(call); mu++)
        momentum2 += pow(sin(M_PI * plain_coordinate(call->dims, site, mu) / call->dims[mu]), 2);
    const int count = call->variant->nc * call->variant->ns;
    const cplx *old = input(call, "r", site);
    cplx *r = output(call, "r", site), *z = output(call, "z", site);
    for (int i = 0; i < count; i++) {
        r[i] += scalar(call, "mix") * (z[i] - r[i]);
        z[i] = momentum2 == 0 ? 0 : scalar(call, "factor") * r[i] / momentum2;
    }
    contribute(call, terms, "norm", real_dot_at(count, z, r));
    contribute(call, terms, "overlap", real_dot_at(count, z, old));
}

void transform_links(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int mu = 0; mu < 4; mu++) {
        cplx *out = link_out(call, "out", site, mu);
        int64_t at = site;
        copy_matrix(call->variant->nc, out, input(call, "g", site));
        walk(call, "in", out, &at, mu, 1);
        plain_multiply(call->variant->nc, out, input(call, "g", at), true);
    }
}

void transform_spinor(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc;
    const bool dagger = lf_variant_option(call->variant, "dagger");
    const cplx *g = input(call, "g", site), *in = input(call, "in", site);
    for (int i = 0; i < call->variant->ns * n; i++)
        for (int c = 0; c < n; c++)
            output(call, "out", site)[i] +=
                (dagger ? conj(g[c * n + i % n]) : g[i % n * n + c]) * in[i - i % n + c];
}

/* An element of SU(2) with the weight exp(strength x[0]). */
static void draw_element(const host_call *call, int64_t site, uint64_t counter, double strength, double x[4])
{
    double axis[2], first[2], second[2] = {0};
    draw_pair(call, site, counter++, axis);
    double distance;
    for (bool is_taken = false; !is_taken;) {
        draw_pair(call, site, counter++, first);
        if (strength >= 2)
            draw_pair(call, site, counter++, second);
        distance =
            strength >= 2
                ? -(log(1 - first[0]) + pow(cos(2 * M_PI * second[1]), 2) * log(1 - second[0])) / strength
                : -log1p(first[0] * expm1(-2 * strength)) / strength;
        is_taken = !(first[1] * first[1] > (strength >= 2 ? 1 - distance / 2 : distance * (2 - distance)));
    }
    const double radius = sqrt(distance * (2 - distance)),
                 across = radius * sqrt(4 * axis[0] * (1 - axis[0]));
    memcpy(x,
           (double[]){1 - distance, across * sin(2 * M_PI * axis[1]), across * cos(2 * M_PI * axis[1]),
                      radius * (1 - 2 * axis[0])},
           sizeof(double[4]));
}

/* The sum of the six plaquettes that end on the link, which is `u`. */
static void plaquettes_of(const host_call *call, int64_t site, int mu, const cplx *u, cplx *k)
{
    const int n = call->variant->nc;
    SCRATCH(path, n * n);
    memset(k, 0, (size_t)(n * n) * sizeof *k);
    for (int staple = 0; staple < 6; staple++) {
        const int nu = (mu + 1 + staple / 2) % 4, side = staple % 2 ? -1 : 1;
        int64_t at = site;
        plain_identity(n, path);
        walk(call, "u", path, &at, nu, side);
        walk(call, "u", path, &at, mu, 1);
        walk(call, "u", path, &at, nu, -side);
        plain_multiply(n, path, u, true);
        for (int i = 0; i < n * n; i++)
            k[i] += path[i];
    }
}

void link_heatbath(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc, mu = (int)scalar(call, "mu");
    SCRATCH(k, n * n);
    cplx *u = link_out(call, "u", site, mu);
    for (int gap = 1, number = 0; gap < n; gap++)
        for (int p = 0; p + gap < n; p++, number++) {
            double a[4], x[4];
            plaquettes_of(call, site, mu, u, k);
            subgroup_part(n, k, p, p + gap, a);
            rotate(n, a, p, p + gap, u);
            if (lf_variant_option(call->variant, "overrelax"))
                memcpy(x, a, sizeof x);
            else
                draw_element(
                    call, site,
                    (1ULL << 63) +
                        ((((uint64_t)scalar(call, "sweep") * 4 + (unsigned)mu) * 2048 + (unsigned)number)
                         << 10),
                    scalar(call, "beta") * length_of(a) / n, x);
            rotate(n, x, p, p + gap, u);
        }
}
