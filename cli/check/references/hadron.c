/* Contractions, and the kernels that prepare their quarks. */
#include "cli/check/call.h"

#include <string.h>

static const host_argument *argument(const host_call *call, const char *name)
{
    return &call->arguments[position(call, name)];
}

/* The product of the site's factors along the first `axes`, from a table with a row for each. */
static cplx wave_at(const host_call *call, const cplx *table, int axes, int64_t site)
{
    const int period = (int)scalar(call, "period");
    cplx product = 1;
    for (int mu = 0; mu < axes; mu++)
        product *= table[mu * period + plain_coordinate(call->dims, site, mu) % period];
    return product;
}

static void project(const host_call *call, int64_t site, int channel, cplx density)
{
    const host_argument *c = argument(call, "c");
    const cplx *waves = argument(call, "waves")->array;
    const int momenta = (int)scalar(call, "momenta"), period = (int)scalar(call, "period");
    for (int k = 0; k < momenta; k++)
        c->terms[site * c->length + channel * momenta + k] =
            density * wave_at(call, waves + 3 * k * period, 3, site);
}

/* A propagator's site as a matrix, whose rows are the sink's spin and colour. */
static void read_propagator(const host_call *call, const char *name, int64_t site, cplx *s)
{
    const int n = call->variant->ns * call->variant->nc;
    const int64_t volume = (int64_t)call->dims[0] * call->dims[1] * call->dims[2] * call->dims[3];
    for (int i = 0; i < n * n; i++)
        s[i] = input(call, name, i % n * volume + site)[i / n];
}

/* Gamma_n in the quark's basis. */
static void gamma_numbered(const host_call *call, int n, cplx g[16])
{
    const int basis = (int)argument(call, "quark")->parameter->field.basis;
    for (int column = 0; column < 4; column++) {
        cplx v[4] = {0};
        v[column] = 1;
        plain_change_basis(1, v, LF_DEGRAND_ROSSI, basis);
        for (int mu = 3; mu >= 0; mu--)
            if (n >> mu & 1)
                plain_gamma(1, v, mu);
        plain_change_basis(1, v, basis, LF_DEGRAND_ROSSI);
        for (int row = 0; row < 4; row++)
            g[4 * row + column] = v[row];
    }
}

void wilson_mesons(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int nc = call->variant->nc, n = 4 * nc;
    const int64_t *gammas = argument(call, "gammas")->array;
    SCRATCH(a, n * n);
    SCRATCH(b, n * n);
    read_propagator(call, "quark", site, a);
    read_propagator(call, "antiquark", site, b);
    /* By the spins of S_a at the sink and the source, and then those of S_b. */
    cplx open[256] = {0}, g[16][16];
    for (int spins = 0; spins < 256; spins++)
        for (int c = 0; c < nc * nc; c++)
            open[spins] += a[(spins / 64 * nc + c / nc) * n + spins / 16 % 4 * nc + c % nc] *
                           conj(b[(spins / 4 % 4 * nc + c / nc) * n + spins % 4 * nc + c % nc]);
    for (int i = 0; i < 16; i++)
        gamma_numbered(call, i, g[i]);
    for (int channel = 0; channel < scalar(call, "channels"); channel++) {
        cplx left[16], right[16], w = 0;
        memcpy(left, g[15], sizeof left);
        plain_multiply(4, left, g[gammas[2 * channel]], false);
        memcpy(right, g[8], sizeof right);
        plain_multiply(4, right, g[gammas[2 * channel + 1]], true);
        plain_multiply(4, right, g[8], false);
        plain_multiply(4, right, g[15], false);
        for (int spins = 0; spins < 256; spins++)
            w -= left[spins / 4 % 4 * 4 + spins / 64] * open[spins] * right[spins / 16 % 4 * 4 + spins % 4];
        project(call, site, channel, w);
    }
}

/* Adds to N the term of these colours at the sink and the source, with the sign of their permutations. */
static void add_nucleon_term(const cplx *s, const cplx *b, const int *sink, const int *source, cplx *n)
{
#define S(quark, spin, source_quark, source_spin)                                                            \
    s[(3 * (spin) + sink[quark]) * 12 + 3 * (source_spin) + source[source_quark]]
    for (int pairs = 0; pairs < 256; pairs++) {
        const int alpha = pairs / 64, beta = pairs / 16 % 4, alpha2 = pairs / 4 % 4, beta2 = pairs % 4;
        const cplx weight = sink[3] * source[3] * b[pairs / 16] * b[pairs % 16] * S(1, beta, 1, beta2);
        for (int i = 0; weight != 0 && i < 16; i++)
            n[i] += weight * (S(0, alpha, 0, alpha2) * S(2, i / 4, 2, i % 4) -
                              S(0, alpha, 2, i % 4) * S(2, i / 4, 0, alpha2));
    }
#undef S
}

void wilson_nucleon(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    static const int epsilon[6][4] = {{0, 1, 2, 1},  {1, 2, 0, 1},  {2, 0, 1, 1},
                                      {0, 2, 1, -1}, {2, 1, 0, -1}, {1, 0, 2, -1}};
    cplx s[144], b[16], g4[16], n[16] = {0};
    read_propagator(call, "quark", site, s);
    gamma_numbered(call, 5, b);
    gamma_numbered(call, 8, g4);
    for (int i = 0; i < 36; i++)
        add_nucleon_term(s, b, epsilon[i / 6], epsilon[i % 6], n);
    plain_multiply(4, g4, n, false);
    project(call, site, 0, (plain_trace(4, n) + plain_trace(4, g4)) / 2);
    project(call, site, 1, (plain_trace(4, n) - plain_trace(4, g4)) / 2);
}

void staggered_hadrons(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc;
    const bool is_nucleon = lf_variant_option(call->variant, "nucleon");
    const int64_t *signs = argument(call, "signs")->array;
    SCRATCH(a, n * n);
    SCRATCH(b, n * n);
    read_propagator(call, "quark", site, a);
    if (!is_nucleon) {
        read_propagator(call, "antiquark", site, b);
        plain_multiply(n, a, b, true);
    }
    const cplx w = is_nucleon ? plain_invert(n, a, NULL) : plain_trace(n, a);
    for (int channel = 0; channel < scalar(call, "channels"); channel++) {
        int steps = 0;
        for (int mu = 0; mu < 4; mu++)
            steps += signs[channel] >> mu & 1 ? plain_coordinate(call->dims, site, mu) : 0;
        project(call, site, channel, steps % 2 ? -w : w);
    }
}

static cplx noise_at(const host_call *call, int64_t site)
{
    double pair[2];
    draw_pair(call, site, 0, pair);
    const cplx sign = pair[0] < 0.5 ? 1 : -1, draws[] = {1, sign, pair[1] < 0.5 ? sign : I * sign};
    return draws[(int)scalar(call, "noise")];
}

void modulate(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int nc = call->variant->nc, spin = (int)scalar(call, "spin"), colour = (int)scalar(call, "colour");
    const bool has_field = lf_variant_option(call->variant, "field");
    for (int i = 0; i < call->variant->ns * nc; i++) {
        const bool is_chosen = (spin < 0 || i / nc == spin) && (colour < 0 || i % nc == colour);
        output(call, "out", site)[i] = is_chosen * wave_at(call, argument(call, "factors")->array, 4, site) *
                                       (has_field ? input(call, "in", site)[i] : noise_at(call, site));
    }
}

void link_phase(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const cplx *phases = argument(call, "phases")->array;
    for (int i = 0; i < 3 * elements(call); i++)
        output(call, "u", site)[i] *= phases[i / elements(call)];
}

void two_link_laplace(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc, components = call->variant->ns * n;
    cplx *out = output(call, "out", site);
    SCRATCH(path, n * n);
    for (int i = 0; i < components; i++)
        out[i] = scalar(call, "a") * input(call, "in", site)[i];
    for (int way = 0; way < 6; way++) {
        int64_t at = site;
        plain_identity(n, path);
        for (int step = 0; step < 2; step++)
            walk(call, "links", path, &at, way / 2, way % 2 ? -1 : 1);
        for (int i = 0; i < components; i++)
            for (int c = 0; c < n; c++)
                out[i] += scalar(call, "k") * path[i % n * n + c] * input(call, "in", at)[i - i % n + c];
    }
}
