#include "cli/check/call.h"
#include "cli/check/interpret.h"

#include <math.h>
#include <string.h>

static int components(const host_call *call)
{
    return call->variant->ns * call->variant->nc;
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

static void block_dot(const host_call *call, int64_t site, cplx *terms)
{
    const cplx *x = input(call, "x", site), *y = input(call, "y", site);
    cplx *dot = &terms[position(call, "dots")];
    for (int i = 0; i < components(call); i++)
        *dot += conj(x[i]) * y[i];
}

static void unit_dot(const host_call *call, int64_t site, cplx *terms)
{
    const cplx *x = input(call, "x", site), *y = input(call, "y", site);
    for (int i = 0; i < components(call); i++)
        terms[position(call, "dots")] += scalar(call, "factor") * conj(x[i]) * y[i];
}

static void block_caxpy(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const cplx a = scalar(call, "factor") * call->arguments[position(call, "a")].scalar,
               *x = input(call, "x", site);
    cplx *y = output(call, "y", site);
    for (int i = 0; i < components(call); i++)
        y[i] += a * x[i];
}

static void half_spinors(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int nc = call->variant->nc, parity = plain_parity(call->dims, site);
    SCRATCH(v, 4 * nc);
    cplx *out = output(call, "out", site);
    if (lf_variant_option(call->variant, "expand")) {
        for (int i = 0; i < 4 * nc; i++)
            out[i] = i < 2 * nc ? input(call, "in", site ^ parity)[2 * nc * parity + i] : 0;
        plain_change_basis(nc, out, call->arguments[0].parameter->field.basis, LF_DEGRAND_ROSSI);
        return;
    }
    for (int odd = 0; odd < 2; odd++) {
        memcpy(v, input(call, "in", site ^ parity ^ odd), 4 * (size_t)nc * sizeof *v);
        plain_change_basis(nc, v, LF_DEGRAND_ROSSI, call->arguments[1].parameter->field.basis);
        plain_project(nc, v, (int)scalar(call, "mu"), scalar(call, "plus") != 0 ? 1 : -1);
        memcpy(out + 2 * nc * odd, v, 2 * (size_t)nc * sizeof *v);
    }
}

static void noise(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int i = 0; i < components(call); i++) {
        double pair[2];
        draw_pair(call, site, (uint64_t)scalar(call, "member") << 32 | (unsigned)i, pair);
        const double u = pair[0], v = pair[1], sign = u < 0.5 ? 1 : -1;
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
    SCRATCH(path, elements(call));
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
    for (int mu = 0; mu < directions(call, "u"); mu++) {
        cplx *u = link_out(call, "u", site, mu);
        plain_unitarise(call->variant->nc, u, true);
        fit_to_field(call, "u", u);
        contribute(call, terms, "change", plain_distance(elements(call), u, link_in(call, "u", site, mu)));
    }
}

static void link_project_special(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc;
    for (int mu = 0; mu < 4; mu++) {
        cplx *u = link_out(call, "u", site, mu);
        plain_polar(n, link_in(call, "u", site, mu), u);
        const cplx root = cpow(plain_invert(n, u, NULL), 1.0 / n);
        for (int i = 0; i < n * n; i++)
            u[i] /= root;
    }
}

static void link_unit(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int mu = 0; mu < directions(call, "out"); mu++) {
        plain_identity(call->variant->nc, link_out(call, "out", site, mu));
        fit_to_field(call, "out", link_out(call, "out", site, mu));
    }
}

static void plaquette(const host_call *call, int64_t site, cplx *terms)
{
    SCRATCH(loop, elements(call));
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
    SCRATCH(v, n * n);
    SCRATCH(square, n * n);
    SCRATCH(one, n * n);
    plain_identity(n, one);
    for (int mu = 0; mu < directions(call, "u"); mu++) {
        for (int i = 0; i < n * n; i++)
            square[i] = v[i] = link_in(call, "u", site, mu)[i] / scalar(call, "scale");
        plain_multiply(n, square, v, true);
        const cplx det = plain_invert(n, v, NULL);
        contribute(call, terms, "trace", creal(plain_trace(n, v)));
        contribute(call, terms, "norm", creal(plain_trace(n, square)));
        contribute(call, terms, "det", creal(det));
        contribute(call, terms, "det2", creal(det * det));
        contribute(call, terms, "largest", plain_distance(elements(call), v, NULL));
        if (mu == 3 && plain_coordinate(call->dims, site, 3) == call->dims[3] - 1)
            contribute(call, terms, "largest_across_time", plain_distance(elements(call), v, NULL));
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

/* A hit is the direction of four sums, which on random links all nearly cancel at some sites. */
double reference_sensitivity(const char *kernel)
{
    reference_kernel *const found = reference_find(kernel);
    return found == gauge_relax || found == gauge_hit || found == link_heatbath || found == link_smear ? 20
                                                                                                       : 1;
}

reference_kernel *reference_find(const char *kernel)
{
    static const struct {
        const char *name;
        reference_kernel *function;
    } references[] = {
        {"blas", interpret_expression},
        {"block_caxpy", block_caxpy},
        {"block_dot", block_dot},
        {"carry_force", carry_force},
        {"clover", site_term},
        {"clover_build", clover_build},
        {"clover_determinant", clover_determinant},
        {"clover_insertions", clover_insertions},
        {"clover_invert", clover_invert},
        {"copy_links", copy},
        {"copy_spinor", copy},
        {"corner_force", corner_force},
        {"fat7_nest", fat7_nest},
        {"field_strength", field_strength},
        {"gamma", gamma_matrix},
        {"gauge_energy", gauge_energy},
        {"gauge_gradient", gauge_gradient},
        {"gauge_hit", gauge_hit},
        {"gauge_relax", gauge_relax},
        {"gauge_step", gauge_step},
        {"gauge_weight", gauge_weight},
        {"gradient_kick", gradient_kick},
        {"half_spinors", half_spinors},
        {"insertion_force", insertion_force},
        {"laplace", laplace},
        {"link_flow", link_flow},
        {"link_heatbath", link_heatbath},
        {"link_naik", link_naik},
        {"link_paths", link_paths},
        {"link_phase", link_phase},
        {"link_project", link_project},
        {"link_project_special", link_project_special},
        {"link_rectangles", link_rectangles},
        {"link_reunitarise", link_reunitarise},
        {"link_smear", link_smear},
        {"link_staple", link_staple},
        {"link_survey", link_survey},
        {"link_unit", link_unit},
        {"link_update", link_update},
        {"loop_force", loop_force},
        {"modulate", modulate},
        {"momenta_draw", momenta_draw},
        {"move_counts", move_counts},
        {"move_links", copy},
        {"move_spinor", copy},
        {"naik_reverse", naik_reverse},
        {"noise", noise},
        {"open_boundary", open_boundary},
        {"plaquette", plaquette},
        {"project_reverse", project_reverse},
        {"plaquette_force", plaquette_force},
        {"shift", shift},
        {"source", source},
        {"staggered_dslash", staggered_dslash},
        {"staggered_hadrons", staggered_hadrons},
        {"staggered_normal", staggered_normal},
        {"staggered_outer", staggered_outer},
        {"staple_reverse", staple_reverse},
        {"stout_insertions", stout_insertions},
        {"transform_links", transform_links},
        {"transform_spinor", transform_spinor},
        {"twist_gamma", site_term},
        {"two_link_laplace", two_link_laplace},
        {"unit_dot", unit_dot},
        {"fifth_term", fifth_term},
        {"mobius_dslash", mobius_dslash},
        {"wilson_block_term", wilson_block_term},
        {"wilson_dslash", wilson_dslash},
        {"wilson_force", wilson_force},
        {"wilson_mesons", wilson_mesons},
        {"wilson_nucleon", wilson_nucleon},
        {"zero_slices", zero_slices},
    };
    for (size_t i = 0; i < sizeof references / sizeof *references; i++)
        if (strcmp(references[i].name, kernel) == 0)
            return references[i].function;
    return NULL;
}
