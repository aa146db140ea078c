/* References for smearing, the flow, paths and gauge forces. Every product walks its path link by link. */
#include "cli/check/call.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* sum += weight times the links "u" along the path. A step is +-(1 + its axis), and 0 ends the path. */
static void add_path(const host_call *call, int64_t site, const int *path, double weight, cplx *sum)
{
    SCRATCH(product, elements(call));
    plain_identity(call->variant->nc, product);
    for (; *path; path++)
        walk(call, "u", product, &site, abs(*path) - 1, *path > 0 ? 1 : -1);
    for (int i = 0; i < elements(call); i++)
        sum[i] += weight * product[i];
}

/* The parts of an element of su(Nc) in a field. */
static int parts(const host_call *call)
{
    return call->variant->nc * call->variant->nc - 1;
}

/* Adds `weight` times TA(m) to those parts. */
static void add_parts(const host_call *call, const cplx *m, double weight, cplx *sum)
{
    SCRATCH(t, elements(call));
    for (int part = 0; part < parts(call); part++) {
        plain_generator(call->variant->nc, part, t);
        sum[part] += weight * real_dot_at((int)elements(call), t, m);
    }
}

static void add_matrix(const host_call *call, const cplx *h, double weight, cplx *sum)
{
    SCRATCH(t, elements(call));
    for (int part = 0; part < parts(call); part++) {
        plain_generator(call->variant->nc, part, t);
        for (int i = 0; i < elements(call); i++)
            sum[i] += weight * h[part] * t[i];
    }
}

static const cplx *algebra_in(const host_call *call, const char *name, int64_t site, int mu)
{
    return input(call, name, site) + mu * parts(call);
}

static cplx *algebra_out(const host_call *call, const char *name, int64_t site, int mu)
{
    return output(call, name, site) + mu * parts(call);
}

static int axes_of(const host_call *call)
{
    return lf_variant_option(call->variant, "spatial") ? 3 : 4;
}

/* h = keep x + weight TA(loops), where the first term is there if the kernel has the field. */
static void exponent(const host_call *call, int64_t site, int mu, const cplx *loops, cplx *h)
{
    for (int part = 0; position(call, "x") >= 0 && part < parts(call); part++)
        h[part] = scalar(call, "keep") * algebra_in(call, "x", site, mu)[part];
    add_parts(call, loops, scalar(call, "weight"), h);
}

static void add_plaquettes(const host_call *call, int64_t site, int mu, cplx *loops)
{
    for (int n = -axes_of(call); n <= axes_of(call); n++)
        if (n && abs(n) != mu + 1)
            add_path(call, site, (const int[]){n, mu + 1, -n, -mu - 1, 0}, 1, loops);
}

static const char *const starts[] = {NULL, "start1", "start2", "start3"}, *const ends[] = {NULL, "end1",
                                                                                           "end2", "end3"};

void link_rectangles(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int mu = 0; mu < 4; mu++) {
        SCRATCH(loops, elements(call));
        add_plaquettes(call, site, mu, loops);
        exponent(call, site, mu, loops, algebra_out(call, "x", site, mu));
        for (int turn = 1; turn < 4; turn++) {
            const int m = mu + 1, n = (mu + turn) % 4 + 1;
            SCRATCH(start, elements(call));
            SCRATCH(end, elements(call));
            add_path(call, site, (const int[]){n, m, -n, -n, -m, n, 0}, 1, start);
            add_path(call, plain_neighbour(call->dims, site, mu, 1), (const int[]){-n, -m, n, n, m, -n, 0}, 1,
                     end);
            add_parts(call, start, 1, algebra_out(call, starts[turn], site, mu));
            add_parts(call, end, 1, algebra_out(call, ends[turn], site, mu));
        }
    }
}

/* loops += weight L h L^+, with L the link of one step from the site. */
static void add_carried(const host_call *call, int64_t site, int step, const cplx *h, double weight,
                        cplx *loops)
{
    const int n = call->variant->nc;
    SCRATCH(link, n * n);
    SCRATCH(product, n * n);
    SCRATCH(matrix, n * n);
    add_path(call, site, (const int[]){step, 0}, 1, link);
    add_path(call, site, (const int[]){step, 0}, weight, product);
    add_matrix(call, h, 1, matrix);
    plain_multiply(n, product, matrix, false);
    plain_multiply(n, product, link, true);
    for (int i = 0; i < n * n; i++)
        loops[i] += product[i];
}

/* The kernel takes the links to be unitary but for their scale, which it applies to every term alike. */
static void add_rectangles(const host_call *call, int64_t site, int mu, cplx *loops)
{
    const int64_t ahead = plain_neighbour(call->dims, site, mu, 1);
    const double unit2 =
        call->arguments[position(call, "u")].parameter->field.reconstruct ? LINK_SCALE * LINK_SCALE : 1;
    for (int turn = 1; turn < 4; turn++) {
        const int nu = (mu + turn) % 4;
        for (int side = -1; side <= 1; side += 2) {
            const char *name = (side < 0 ? starts : ends)[4 - turn];
            const int hop = side < 0 ? 0 : -1;
            add_matrix(call, algebra_in(call, name, plain_neighbour(call->dims, site, nu, hop), nu),
                       side * unit2, loops);
            add_carried(call, site, mu + 1,
                        algebra_in(call, name, plain_neighbour(call->dims, ahead, nu, hop), nu), side, loops);
            add_carried(call, site, side * (nu + 1),
                        algebra_in(call, starts[turn], plain_neighbour(call->dims, site, nu, side), mu), side,
                        loops);
        }
    }
}

void link_flow(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc;
    for (int mu = 0; mu < 4; mu++) {
        SCRATCH(loops, n * n);
        SCRATCH(h, n * n);
        SCRATCH(m, n * n);
        if (mu < axes_of(call)) {
            (lf_variant_option(call->variant, "rectangles") ? add_rectangles : add_plaquettes)(call, site, mu,
                                                                                               loops);
            exponent(call, site, mu, loops, h);
            if (position(call, "x") >= 0 && scalar(call, "is_last") == 0)
                memcpy(algebra_out(call, "x", site, mu), h, (size_t)parts(call) * sizeof *h);
        }
        add_matrix(call, h, 1, m);
        cplx *out = link_out(call, "out", site, mu);
        plain_exponential(n, m, out);
        plain_multiply(n, out, link_in(call, "u", site, mu), false);
    }
}

/* The field that holds the link along mu of HYP's level before, for the other axis nu. */
static const char *level_before(const host_call *call, int mu, int nu)
{
    static const char *const names[] = {NULL, "in1", "in2", "in3"};
    return lf_variant_option(call->variant, "nested") ? names[(nu - mu + 4) % 4] : "u";
}

/* Adds the staples that link_smear takes, and counts them. */
static int add_staples(const host_call *call, int64_t site, int mu, int other, cplx *sum)
{
    const bool is_along = position(call, "along") >= 0 && scalar(call, "along") != 0 && other != mu;
    SCRATCH(path, elements(call));
    int count = 0;
    for (int staple = 0; staple < 2 * axes_of(call); staple++) {
        const int nu = staple / 2, side = staple % 2 ? -1 : 1, left = 6 - mu - nu - other;
        if (nu == mu || (is_along ? nu != other : nu == other))
            continue;
        const char *sides = level_before(call, nu, other == mu ? mu : left);
        int64_t at = site;
        plain_identity(call->variant->nc, path);
        walk(call, sides, path, &at, nu, side);
        walk(call, level_before(call, mu, other == mu ? nu : left), path, &at, mu, 1);
        walk(call, sides, path, &at, nu, -side);
        for (int i = 0; i < elements(call); i++)
            sum[i] += path[i];
        count++;
    }
    return count;
}

void link_smear(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc;
    for (int mu = 0; mu < 4; mu++) {
        const int other = (mu + (int)scalar(call, "turn")) % 4;
        const cplx *u = link_in(call, "u", site, mu);
        cplx *out = memcpy(link_out(call, "out", site, mu), u, (size_t)(n * n) * sizeof *u);
        if (mu >= axes_of(call) || other >= axes_of(call))
            continue;
        SCRATCH(v, n * n);
        const int count = add_staples(call, site, mu, other, v);
        for (int i = 0; i < n * n; i++)
            v[i] = (1 - scalar(call, "alpha")) * u[i] + scalar(call, "alpha") / count * v[i];
        plain_polar(n, v, out);
        const cplx root = cpow(plain_invert(n, out, NULL), 1.0 / n);
        for (int i = 0; i < n * n; i++)
            out[i] /= root;
    }
}

/* The parts of G for the plane from step m to step n. Returns Re Tr of its plaquette. */
static double clover_of(const host_call *call, int64_t site, int m, int n, cplx *g)
{
    SCRATCH(q, elements(call));
    add_path(call, site, (const int[]){m, n, -m, -n, 0}, 1, q);
    const double plaquette = creal(plain_trace(call->variant->nc, q));
    add_path(call, site, (const int[]){n, -m, -n, m, 0}, 1, q);
    add_path(call, site, (const int[]){-m, -n, m, n, 0}, 1, q);
    add_path(call, site, (const int[]){-n, m, n, -m, 0}, 1, q);
    add_parts(call, q, 0.25, g);
    return plaquette;
}

void gauge_energy(const host_call *call, int64_t site, cplx *terms)
{
    static const int planes[3][4] = {{1, 2, 3, 4}, {1, 3, 2, 4}, {2, 3, 1, 4}};
    const int count = (int)elements(call);
    for (int i = 0; i < 3; i++) {
        SCRATCH(b, count);
        SCRATCH(e, count);
        contribute(call, terms, "spatial", clover_of(call, site, planes[i][0], planes[i][1], b));
        contribute(call, terms, "temporal", clover_of(call, site, planes[i][2], planes[i][3], e));
        contribute(call, terms, "energy", real_dot_at(count, b, b) + real_dot_at(count, e, e));
        contribute(call, terms, "charge", (i == 1 ? -1 : 1) * real_dot_at(count, b, e));
    }
}

void link_paths(const host_call *call, int64_t site, cplx *terms)
{
    const int n = call->variant->nc, length = (int)scalar(call, "length");
    const int64_t *step = call->arguments[position(call, "steps")].array;
    const double *weights = call->arguments[position(call, "weights")].array;
    cplx *out = output(call, "out", site);
    SCRATCH(product, n * n);
    for (int p = 0; p < (int)scalar(call, "paths"); p++) {
        int64_t at = site;
        int moved[4] = {0};
        plain_identity(n, product);
        for (int i = 0; i < length; i++, step++) {
            const int mu = abs((int)*step) - 1, hop = *step > 0 ? 1 : -1;
            if (mu < 0 || abs(moved[mu] + hop) > 2)
                continue;
            moved[mu] += hop;
            walk(call, "u", product, &at, mu, hop);
        }
        if (position(call, "tail") >= 0)
            plain_multiply(n, product, input(call, "tail", at), false);
        for (int i = 0; i < n * n; i++)
            out[i] += weights[p] * product[i];
    }
    terms[position(call, "trace")] = plain_trace(n, out);
}

/* The field "h" starts as a copy of its input, so the references below add to it. */

void momenta_draw(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int mu = 0; mu < 4; mu++)
        for (int part = 0; part < parts(call); part++) {
            double pair[2];
            draw_pair(call, site, 1ULL << 63 | (unsigned)(4 * (part / 2) + mu), pair);
            algebra_out(call, "h", site, mu)[part] =
                sqrt(-2 * log(1 - pair[0])) * (part % 2 ? sin : cos)(2 * M_PI * pair[1]);
        }
}

void link_update(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int mu = 0; mu < 4; mu++) {
        SCRATCH(m, elements(call));
        add_matrix(call, algebra_in(call, "h", site, mu), scalar(call, "step"), m);
        cplx *u = link_out(call, "u", site, mu);
        plain_exponential(call->variant->nc, m, u);
        plain_multiply(call->variant->nc, u, link_in(call, "u", site, mu), false);
    }
}

void plaquette_force(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int mu = 0; mu < 4; mu++) {
        SCRATCH(loops, elements(call));
        add_plaquettes(call, site, mu, loops);
        add_parts(call, loops, -scalar(call, "weight"), algebra_out(call, "h", site, mu));
    }
}

/* The loops that leave the site by the step p, and whose last step is -q. */
static void add_corner(const host_call *call, int64_t site, int p, int q, cplx *loops)
{
    const double rectangle = scalar(call, "rectangle");
    if (q != -p) {
        add_path(call, site, (const int[]){p, q, -p, -q, 0}, scalar(call, "plaquette"), loops);
        add_path(call, site, (const int[]){p, p, q, -p, -p, -q, 0}, rectangle, loops);
        add_path(call, site, (const int[]){p, q, q, -p, -q, -q, 0}, rectangle, loops);
    }
    for (int b = -4; b <= 4; b++)
        if (b && abs(b) != abs(p) && abs(b) != abs(q))
            add_path(call, site, (const int[]){p, b, q, -p, -b, -q, 0},
                     q == -p ? rectangle : scalar(call, "twisted"), loops);
}

void corner_force(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    static const int steps[] = {1, -1, 2, -2, 3, -3, 4, -4};
    const int pairing = (int)scalar(call, "pairing");
    for (int i = 0; i < 8; i++) {
        SCRATCH(loops, elements(call));
        add_corner(call, site, steps[i], steps[i ^ pairing], loops);
        cplx *sum = algebra_out(call, steps[i] > 0 ? "h" : "behind", site, i / 2);
        if (steps[i] < 0 && pairing == 1)
            memset(sum, 0, (size_t)parts(call) * sizeof *sum);
        add_parts(call, loops, 1, sum);
    }
}

void carry_force(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int mu = 0; mu < 4; mu++) {
        SCRATCH(loops, elements(call));
        add_carried(call, site, mu + 1,
                    algebra_in(call, "behind", plain_neighbour(call->dims, site, mu, 1), mu), 1, loops);
        add_parts(call, loops, -1, algebra_out(call, "h", site, mu));
    }
}

void loop_force(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    add_parts(call, input(call, "loops", site), 1, algebra_out(call, "h", site, (int)scalar(call, "mu")));
}
