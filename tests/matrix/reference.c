#include "tests/matrix/reference.h"

#include "tests/matrix/interpret.h"

#include <math.h>
#include <string.h>

/* Of the first member, which the others follow. -1 if this variant has no such argument. */
static int position(const host_call *call, const char *name)
{
    const size_t length = strlen(name);
    for (int i = 0; i < call->variant->parameter_count; i++) {
        const char *own = call->arguments[i].parameter->name;
        if (strncmp(own, name, length) == 0 && (!own[length] || strcmp(own + length, "0") == 0))
            return i;
    }
    return -1;
}

static const cplx *input(const host_call *call, const char *name, int64_t site)
{
    const host_argument *a = &call->arguments[position(call, name)];
    return a->before + site * a->site_size;
}

static cplx *output(const host_call *call, const char *name, int64_t site)
{
    const host_argument *a = &call->arguments[position(call, name)];
    return a->after + site * a->site_size;
}

static double scalar(const host_call *call, const char *name)
{
    return creal(call->arguments[position(call, name)].scalar);
}

static void contribute(const host_call *call, cplx *terms, const char *name, double value)
{
    const int i = position(call, name);
    if (i >= 0)
        terms[i] = call->arguments[i].parameter->is_maximum ? fmax(creal(terms[i]), value) : terms[i] + value;
}

static int64_t elements(const host_call *call)
{
    return (int64_t)call->variant->nc * call->variant->nc;
}

static int components(const host_call *call)
{
    return call->variant->ns * call->variant->nc;
}

static const cplx *link_in(const host_call *call, const char *name, int64_t site, int mu)
{
    return input(call, name, site) + mu * elements(call);
}

static cplx *link_out(const host_call *call, const char *name, int64_t site, int mu)
{
    return output(call, name, site) + mu * elements(call);
}

/* Multiplies `product` by the link of one step from *site, and moves there. */
static void walk(const host_call *call, const char *name, cplx *product, int64_t *site, int mu, int sign)
{
    const int64_t next = plain_neighbour(call->dims, *site, mu, sign);
    plain_multiply(call->variant->nc, product, link_in(call, name, sign > 0 ? *site : next, mu), sign < 0);
    *site = next;
}

static double real_dot_at(int count, const cplx *x, const cplx *y)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += creal(conj(x[i]) * y[i]);
    return sum;
}

static double hop_sign(const host_call *call, int64_t site, int mu, int hop)
{
    int minus_signs = (hop < 0) + lf_variant_option(call->variant, "dagger");
    if (mu < 3)
        minus_signs += plain_coordinate(call->dims, site, 3);
    for (int nu = 0; mu < 3 && nu < mu; nu++)
        minus_signs += plain_coordinate(call->dims, site, nu);
    if (mu == 3 && scalar(call, "antiperiodic") != 0)
        minus_signs +=
            (int)fabs(floor((plain_coordinate(call->dims, site, 3) + hop) / (double)call->dims[3]));
    return minus_signs % 2 ? -1 : 1;
}

/* sum += factor D in, at one site. */
static void add_hops(const host_call *call, int64_t site, const cplx *in, double factor, cplx *sum)
{
    static const int hops[] = {1, -1, 3, -3};
    const int n = call->variant->nc, hop_count = lf_variant_option(call->variant, "improved") ? 4 : 2;
    for (int k = 0; k < 4 * hop_count; k++) {
        const int mu = k / hop_count, hop = hops[k % hop_count];
        const int64_t there = plain_neighbour(call->dims, site, mu, hop);
        const cplx *u = link_in(call, hop * hop == 1 ? "links" : "long_links", hop > 0 ? site : there, mu);
        const double sign = factor * hop_sign(call, site, mu, hop);
        for (int r = 0; r < n; r++)
            for (int c = 0; c < n; c++)
                sum[r] += sign * (hop > 0 ? u[r * n + c] : conj(u[c * n + r])) * in[there * n + c];
    }
}

static void staggered_dslash(const host_call *call, int64_t site, cplx *terms)
{
    const int n = call->variant->nc, first_x = position(call, "x"), dot = position(call, "dot"),
              norm = position(call, "norm");
    for (int m = 0; m < call->variant->members; m++) {
        cplx *out = call->arguments[position(call, "out") + m].after + site * n;
        const cplx *x = first_x < 0 ? NULL : call->arguments[first_x + m].before + site * n;
        const cplx *old = call->arguments[position(call, "out") + m].before;
        const double of_x = !x    ? 0
                            : old ? creal(call->arguments[position(call, "d") + m].scalar)
                                  : scalar(call, "a");
        for (int c = 0; c < n; c++)
            out[c] = (old ? old[site * n + c] : 0) + (x ? of_x * x[c] : 0);
        add_hops(call, site, call->arguments[position(call, "in") + m].before,
                 old ? creal(call->arguments[position(call, "c") + m].scalar) : 1, out);
        if (x && dot >= 0)
            terms[dot + m] = real_dot_at(n, x, out);
        if (norm >= 0)
            terms[norm + m] = real_dot_at(n, out, out);
    }
}

/* Two gathers, which leave D in among the call's spare values. */
static void staggered_normal(const host_call *call, int64_t site, cplx *terms)
{
    cplx *hopped = call->spare + site * call->variant->nc;
    add_hops(call, site, input(call, "in", 0), 1, hopped);
    contribute(call, terms, "norm", real_dot_at(call->variant->nc, hopped, hopped));
}

void reference_finish(const host_call *call, int64_t site)
{
    memcpy(output(call, "out", site), input(call, "out", site), (size_t)call->variant->nc * sizeof(cplx));
    add_hops(call, site, call->spare, -1 / (scalar(call, "gain") * scalar(call, "largest")),
             output(call, "out", site));
}

static void move_counts(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int i = 0; i < components(call); i++)
        output(call, "out", site)[i] =
            input(call, "in", site)[i] +
            (lf_variant_option(call->variant, "scatter") ? input(call, "out", site)[i] : 0);
}

static void copy(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    memcpy(output(call, "out", site), input(call, "in", site),
           (size_t)call->arguments[0].site_size * sizeof(cplx));
    if (call->variant->ns == 4)
        plain_change_basis(call->variant->nc, output(call, "out", site),
                           call->arguments[0].parameter->field.basis,
                           call->arguments[1].parameter->field.basis);
}

static void half_spinors(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int nc = call->variant->nc, parity = plain_parity(call->dims, site);
    cplx *out = output(call, "out", site), v[4 * nc];
    if (lf_variant_option(call->variant, "expand")) {
        for (int i = 0; i < 4 * nc; i++)
            out[i] = i < 2 * nc ? input(call, "in", site ^ parity)[2 * nc * parity + i] : 0;
        plain_change_basis(nc, out, call->arguments[0].parameter->field.basis, LF_DEGRAND_ROSSI);
        return;
    }
    for (int odd = 0; odd < 2; odd++) {
        memcpy(v, input(call, "in", site ^ parity ^ odd), sizeof v);
        plain_change_basis(nc, v, LF_DEGRAND_ROSSI, call->arguments[1].parameter->field.basis);
        plain_project(nc, v, (int)scalar(call, "mu"), scalar(call, "plus") != 0 ? 1 : -1);
        memcpy(out + 2 * nc * odd, v, sizeof v / 2);
    }
}

static void noise(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const uint64_t seed = (uint64_t)(int64_t)scalar(call, "seed");
    const uint32_t key[2] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    for (int i = 0; i < components(call); i++) {
        uint32_t words[4] = {(uint32_t)site, 0, (uint32_t)i, (uint32_t)scalar(call, "member")};
        plain_philox(words, key);
        const double u = ldexp(words[1], -32) + ldexp(words[0] >> 11, -53),
                     v = ldexp(words[3], -32) + ldexp(words[2] >> 11, -53);
        const double sign = u < 0.5 ? 1 : -1;
        const cplx draws[] = {[LF_GAUSSIAN] = sqrt(-log(1 - u)) * cexp(2 * M_PI * I * v),
                              [LF_UNIFORM] = u + I * v,
                              [LF_Z2] = sign,
                              [LF_Z4] = v < 0.5 ? sign : I * sign};
        output(call, "out", site)[i] = draws[(int)scalar(call, "distribution")];
    }
}

static void source(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    static const char *const axes[] = {"x", "y", "z", "t"};
    bool lit = true;
    for (int mu = 0; mu < 4; mu++) {
        const int at = plain_coordinate(call->dims, site, mu);
        lit &= mu < 3 && lf_variant_option(call->variant, "corner_wall") ? at % 2 == 0
                                                                         : at == scalar(call, axes[mu]);
    }
    for (int i = 0; i < components(call); i++) {
        const int spin = i / call->variant->nc, colour = i % call->variant->nc;
        output(call, "out", site)[i] =
            lit && spin == scalar(call, "spin") && colour == scalar(call, "colour");
    }
}

static void link_staple(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    cplx path[elements(call)];
    for (int mu = 0; mu < 4; mu++) {
        const int nu = (mu + (int)scalar(call, "turn")) % 4;
        cplx *out = link_out(call, "out", site, mu);
        for (int i = 0; i < elements(call); i++)
            out[i] = scalar(call, "keep") * link_in(call, "base", site, mu)[i];
        for (int side = -1; side <= 1; side += 2) {
            const double weight = scalar(call, side > 0 ? "up" : "down");
            int64_t at = site;
            plain_identity(call->variant->nc, path);
            walk(call, "u", path, &at, nu, side);
            walk(call, "in", path, &at, mu, 1);
            walk(call, "u", path, &at, nu, -side);
            for (int i = 0; i < elements(call); i++)
                out[i] += weight * path[i];
        }
    }
}

static void link_naik(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int mu = 0; mu < 4; mu++) {
        cplx *out = link_out(call, "out", site, mu);
        int64_t at = site;
        plain_identity(call->variant->nc, out);
        for (int step = 0; step < 3; step++)
            walk(call, "u", out, &at, mu, 1);
        for (int i = 0; i < elements(call); i++)
            out[i] *= scalar(call, "c");
    }
}

static void link_project(const host_call *call, int64_t site, cplx *terms)
{
    for (int mu = 0; mu < 4; mu++)
        plain_polar(call->variant->nc, link_in(call, "in", site, mu), link_out(call, "out", site, mu));
    contribute(call, terms, "by_svd", call->variant->nc == 3 ? 0 : 4);
}

static void link_reunitarise(const host_call *call, int64_t site, cplx *terms)
{
    memcpy(output(call, "u", site), input(call, "u", site), 4 * (size_t)elements(call) * sizeof(cplx));
    for (int mu = 0; mu < 4; mu++)
        plain_unitarise(call->variant->nc, link_out(call, "u", site, mu), true);
    contribute(call, terms, "change",
               plain_distance(4 * elements(call), output(call, "u", site), input(call, "u", site)));
}

static void plaquette(const host_call *call, int64_t site, cplx *terms)
{
    cplx loop[elements(call)];
    for (int mu = 0; mu < 4; mu++)
        for (int nu = 0; nu < mu; nu++) {
            int64_t at = site;
            plain_identity(call->variant->nc, loop);
            for (int side = 0; side < 4; side++)
                walk(call, "u", loop, &at, side % 2 ? nu : mu, side < 2 ? 1 : -1);
            contribute(call, terms, mu == 3 ? "temporal" : "spatial",
                       creal(plain_trace(call->variant->nc, loop)));
        }
}

static void link_survey(const host_call *call, int64_t site, cplx *terms)
{
    const int n = call->variant->nc;
    cplx v[n * n], square[n * n], one[n * n];
    plain_identity(n, one);
    for (int mu = 0; mu < 4; mu++) {
        for (int i = 0; i < n * n; i++)
            square[i] = v[i] = link_in(call, "u", site, mu)[i] / scalar(call, "scale");
        plain_multiply(n, square, v, true);
        const cplx det = plain_invert(n, v, NULL);
        contribute(call, terms, "trace", creal(plain_trace(n, v)));
        contribute(call, terms, "norm", creal(plain_trace(n, square)));
        contribute(call, terms, "det", creal(det));
        contribute(call, terms, "det2", creal(det * det));
        contribute(call, terms, "largest", plain_distance(elements(call), v, NULL));
        contribute(call, terms, "off_unitary", plain_distance(elements(call), square, one));
        for (int row = 0; row < n; row++) {
            double sum = 0;
            for (int column = 0; column < n; column++)
                sum += cabs(square[row * n + column]);
            contribute(call, terms, "stretch2", sum);
        }
        contribute(call, terms, "off_special", plain_distance(1, &det, one));
    }
}

reference_kernel *reference_find(const char *kernel)
{
    static const struct {
        const char *name;
        reference_kernel *function;
    } references[] = {
        {"blas", interpret_expression},
        {"copy_links", copy},
        {"copy_spinor", copy},
        {"half_spinors", half_spinors},
        {"link_naik", link_naik},
        {"link_project", link_project},
        {"link_reunitarise", link_reunitarise},
        {"link_staple", link_staple},
        {"link_survey", link_survey},
        {"move_counts", move_counts},
        {"move_links", copy},
        {"move_spinor", copy},
        {"noise", noise},
        {"plaquette", plaquette},

        {"source", source},
        {"staggered_dslash", staggered_dslash},
        {"staggered_normal", staggered_normal},
    };
    for (size_t i = 0; i < sizeof references / sizeof *references; i++)
        if (strcmp(references[i].name, kernel) == 0)
            return references[i].function;
    return NULL;
}
