/* References for the Wilson family, and for domain-wall quarks. */
#include "cli/check/call.h"

#include <math.h>
#include <string.h>

static bool has(const host_call *call, const char *option)
{
    return lf_variant_option(call->variant, option);
}

static int basis_of(const host_call *call)
{
    return (int)call->arguments[position(call, "in")].parameter->field.basis;
}

/* In the DeGrand-Rossi basis. */
static void read_spinor(const host_call *call, const char *name, int member, int64_t site, cplx *v)
{
    const int n = call->variant->nc;
    memcpy(v, call->arguments[position(call, name) + member].before + 4 * n * site,
           4 * (size_t)n * sizeof *v);
    plain_change_basis(n, v, LF_DEGRAND_ROSSI, basis_of(call));
}

static void write_spinor(const host_call *call, const char *name, int member, int64_t site, const cplx *v)
{
    const int n = call->variant->nc;
    cplx *out = memcpy(call->arguments[position(call, name) + member].after + 4 * n * site, v,
                       4 * (size_t)n * sizeof *v);
    plain_change_basis(n, out, basis_of(call), LF_DEGRAND_ROSSI);
}

void gamma_matrix(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc;
    SCRATCH(v, 4 * n);
    SCRATCH(w, 4 * n);
    read_spinor(call, "in", 0, site, v);
    memcpy(w, v, 4 * (size_t)n * sizeof *v);
    plain_gamma(n, w, (int)scalar(call, "mu") - 1);
    for (int i = 0; i < 4 * n && has(call, "project"); i++)
        w[i] = (v[i] + (scalar(call, "plus") != 0 ? w[i] : -w[i])) / 2;
    write_spinor(call, "out", 0, site, w);
}

/* v = A v, where A is 1 if the variant lacks that field. */
static void apply_clover(const host_call *call, const char *name, int64_t site, cplx *v)
{
    const int rows = 2 * call->variant->nc;
    for (int chirality = 0; chirality < 2 && position(call, name) >= 0; chirality++) {
        SCRATCH(block, rows * rows);
        SCRATCH(product, rows);
        plain_unpack_block(rows, (const double *)input(call, name, site) + chirality * rows * rows, block);
        for (int i = 0; i < rows * rows; i++)
            product[i / rows] += block[i] * v[chirality * rows + i % rows];
        memcpy(v + chirality * rows, product, (size_t)rows * sizeof *v);
    }
}

/* `v` has one flavour or two. */
static void apply_site_term(const host_call *call, int64_t site, int flavours, cplx *v)
{
    const int n = call->variant->nc;
    const double way = has(call, "inverse") ? -1 : 1, split = flavours == 2 ? scalar(call, "split") : 0;
    const double twist =
        position(call, "twist") < 0 ? 0 : (has(call, "dagger") ? -1 : 1) * scalar(call, "twist");
    SCRATCH(before, flavours * 4 * n);
    SCRATCH(turned, 4 * n);
    memcpy(before, v, (size_t)(flavours * 4 * n) * sizeof *v);
    for (int f = 0; f < flavours; f++, v += 4 * n) {
        memcpy(turned, v, 4 * (size_t)n * sizeof *v);
        plain_gamma(n, turned, 4);
        apply_clover(call, "clover", site, v);
        for (int i = 0; i < 4 * n; i++) {
            v[i] +=
                way * (I * (f ? -twist : twist) * turned[i] - split * before[(flavours - 1 - f) * 4 * n + i]);
            v[i] /= has(call, "inverse") && position(call, "clover_inverse") < 0
                        ? 1 + twist * twist - split * split
                        : 1;
        }
        apply_clover(call, "clover_inverse", site, v);
    }
}

void site_term(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc, flavours = 1 + has(call, "doublet");
    SCRATCH(v, flavours * 4 * n);
    for (int f = 0; f < flavours; f++)
        read_spinor(call, f ? "in_down" : "in", 0, site, v + f * 4 * n);
    apply_site_term(call, site, flavours, v);
    for (int f = 0; f < flavours; f++)
        write_spinor(call, f ? "out_down" : "out", 0, site, v + f * 4 * n);
}

/* sum += weight times v, brought to the site from its neighbour. */
static void add_transported(const host_call *call, int64_t site, int mu, int hop, double weight,
                            const cplx *v, cplx *sum)
{
    const int n = call->variant->nc, to = plain_coordinate(call->dims, site, 3) + hop;
    if (mu == 3 && scalar(call, "antiperiodic") != 0 && (to < 0 || to == call->dims[3]))
        weight = -weight;
    const cplx *u = link_in(call, "links", hop > 0 ? site : plain_neighbour(call->dims, site, mu, hop), mu);
    for (int i = 0; i < call->variant->ns * n; i++)
        for (int c = 0; c < n; c++)
            sum[i] += weight * (hop > 0 ? u[i % n * n + c] : conj(u[c * n + i % n])) * v[i - i % n + c];
}

void wilson_block_term(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    static const char *const lengths[] = {"block_x", "block_y", "block_z", "block_t"};
    const int n = call->variant->nc, term = (int)scalar(call, "term");
    SCRATCH(sum, 4 * n);
    SCRATCH(v, 4 * n);
    if (term == 0) {
        read_spinor(call, "in", 0, site, sum);
        apply_site_term(call, site, 1, sum);
    }
    for (int k = 0; k < 8; k++) {
        const int mu = k / 2, hop = k % 2 ? -1 : 1, at = plain_coordinate(call->dims, site, mu);
        const double length = scalar(call, lengths[mu]);
        if (term != (floor(at / length) == floor((at + hop) / length) ? 0 : 1 + k))
            continue;
        read_spinor(call, "in", 0, plain_neighbour(call->dims, site, mu, hop), v);
        plain_project(n, v, mu, -hop);
        add_transported(call, site, mu, hop, -scalar(call, "kappa") * (mu < 3 ? scalar(call, "spatial") : 1),
                        v, sum);
    }
    write_spinor(call, "out", 0, site, sum);
}

/* sum += Hop in, for one member of a list. In a set, a vector's sites start at `first`. */
static void add_hop(const host_call *call, int member, int64_t first, int64_t site, cplx *sum)
{
    SCRATCH(v, 4 * call->variant->nc);
    for (int k = 0; k < 8; k++) {
        const int mu = k / 2, hop = k % 2 ? -1 : 1;
        read_spinor(call, "in", member, first + plain_neighbour(call->dims, site, mu, hop), v);
        plain_project(call->variant->nc, v, mu, has(call, "dagger") ? hop : -hop);
        add_transported(call, site, mu, hop, mu < 3 ? scalar(call, "spatial") : 1, v, sum);
    }
}

void wilson_dslash(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc;
    for (int m = 0; m < call->variant->members; m++) {
        SCRATCH(sum, 4 * n);
        SCRATCH(v, 4 * n);
        add_hop(call, m, 0, site, sum);
        if (has(call, "xpay")) {
            read_spinor(call, "x", m, site, v);
            if (!has(call, "outside"))
                apply_site_term(call, site, 1, has(call, "inverse") ? sum : v);
            for (int i = 0; i < 4 * n; i++)
                sum[i] = call->arguments[position(call, "a") + m].scalar * v[i] + scalar(call, "k") * sum[i];
        }
        if (!has(call, "xpay") || has(call, "outside"))
            apply_site_term(call, site, 1, sum);
        write_spinor(call, "out", m, site, sum);
    }
}

static int64_t first_site(const host_call *call, int slice)
{
    return (int64_t)slice * call->dims[0] * call->dims[1] * call->dims[2] * call->dims[3];
}

/* v = (b + c L) (1 - k L)^-1 v, or the adjoint, with whole matrices. That of P- is the transpose of that of
 * P+. */
static void apply_fifth(const host_call *call, bool dagger, cplx *v)
{
    const int ls = call->variant->members, each = 4 * call->variant->nc;
    SCRATCH(above, ls * ls);
    SCRATCH(below, ls * ls);
    SCRATCH(inverse, ls * ls);
    SCRATCH(product, ls * each);
    for (int s = 0; s < ls; s++) {
        const double l = s ? 1 : -scalar(call, "mass");
        above[s * ls + s] = scalar(call, "b");
        below[s * ls + s] = 1;
        above[s * ls + (s + ls - 1) % ls] += scalar(call, "c") * l;
        below[s * ls + (s + ls - 1) % ls] -= scalar(call, "k") * l;
    }
    plain_invert(ls, below, inverse);
    plain_multiply(ls, above, inverse, false);
    for (int i = 0; i < ls * each; i++)
        for (int s = i / each, r = 0; r < ls; r++)
            product[i] +=
                above[(i % each < each / 2) != dagger ? s * ls + r : r * ls + s] * v[r * each + i % each];
    memcpy(v, product, (size_t)(ls * each) * sizeof *v);
}

void fifth_term(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int ls = call->variant->members, each = 4 * call->variant->nc;
    SCRATCH(v, ls * each);
    for (int s = 0; s < ls; s++)
        read_spinor(call, "in", 0, first_site(call, s) + site, v + s * each);
    apply_fifth(call, scalar(call, "dagger") != 0, v);
    for (int s = 0; s < ls; s++)
        write_spinor(call, "out", 0, first_site(call, s) + site, v + s * each);
}

/* v = of_v v + of_field times the field's spinor there. */
static void combine(const host_call *call, double of_v, cplx *v, double of_field, const char *name,
                    int64_t site)
{
    SCRATCH(w, 4 * call->variant->nc);
    read_spinor(call, name, 0, site, w);
    for (int i = 0; i < 4 * call->variant->nc; i++)
        v[i] = of_v * v[i] + of_field * w[i];
}

void mobius_dslash(const host_call *call, int64_t site, cplx *terms)
{
    const int ls = call->variant->members, each = 4 * call->variant->nc;
    SCRATCH(v, ls * each);
    for (int s = 0; s < ls; s++)
        add_hop(call, 0, first_site(call, s), site, v + s * each);
    if (has(call, "fifth"))
        apply_fifth(call, has(call, "dagger"), v);
    for (int s = 0; s < ls; s++) {
        const int64_t there = first_site(call, s) + site;
        if (has(call, "xpay"))
            combine(call, scalar(call, "h"), v + s * each, scalar(call, "a"), "x", there);
        if (has(call, "update"))
            combine(call, scalar(call, "step"), v + s * each, scalar(call, "keep"), "out", there);
        write_spinor(call, "out", 0, there, v + s * each);
        for (int i = 0; i < each && has(call, "solution"); i++)
            output(call, "z", there)[i] += scalar(call, "along") * input(call, "x", there)[i];
    }
    if (has(call, "norm"))
        contribute(call, terms, "norm", real_dot_at(ls * each, v, v));
    if (!has(call, "next"))
        return;
    apply_fifth(call, !has(call, "dagger"), v);
    for (int s = 0; s < ls; s++)
        write_spinor(call, "next", 0, first_site(call, s) + site, v + s * each);
}

static void add_neighbour(const host_call *call, int64_t site, int mu, int hop, double weight)
{
    add_transported(call, site, mu, hop, weight,
                    input(call, "in", plain_neighbour(call->dims, site, mu, hop)), output(call, "out", site));
}

void laplace(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    for (int i = 0; i < call->variant->ns * call->variant->nc; i++)
        output(call, "out", site)[i] = scalar(call, "a") * input(call, "x", site)[i];
    for (int k = 0; k < (has(call, "spatial") ? 6 : 8); k++)
        add_neighbour(call, site, k / 2, k % 2 ? -1 : 1, scalar(call, "k"));
}

void shift(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    add_neighbour(call, site, (int)scalar(call, "mu"), 1, scalar(call, "ahead"));
    add_neighbour(call, site, (int)scalar(call, "mu"), -1, scalar(call, "behind"));
}

/* A leaf that turns the other way is the adjoint of one that does not. */
void field_strength(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc, mu = (int)scalar(call, "mu"), nu = (mu + (int)scalar(call, "turn")) % 4;
    SCRATCH(path, n * n);
    for (int leaf = 0; leaf < 4; leaf++) {
        const int along_mu = leaf % 2 ? -1 : 1, along_nu = leaf / 2 ? -1 : 1;
        int64_t at = site;
        plain_identity(n, path);
        for (int side = 0; side < 4; side++)
            walk(call, "u", path, &at, side % 2 ? nu : mu,
                 (side % 2 ? along_nu : along_mu) * (side < 2 ? 1 : -1));
        for (int i = 0; i < n * n; i++)
            output(call, "out", site)[i] +=
                along_mu * along_nu * (path[i] - conj(path[i % n * n + i / n])) / 8;
    }
}

/* Column by column, from the gamma matrices. */
void clover_build(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int n = call->variant->nc, rows = 2 * n;
    SCRATCH(upper, rows * rows);
    SCRATCH(lower, rows * rows);
    SCRATCH(v, 4 * n);
    cplx *const blocks[2] = {upper, lower};
    plain_identity(rows, blocks[0]);
    plain_identity(rows, blocks[1]);
    for (int plane = 0; plane < 16; plane++) {
        const int mu = plane / 4, nu = plane % 4;
        for (int column = 0; mu < nu && column < 4 * n; column++) {
            const cplx *f = input(call, (char[]){"xyzt"[mu], "xyzt"[nu], 0}, site);
            for (int i = 0; i < 4 * n; i++)
                v[i] = i / n == column / n ? f[i % n * n + column % n] : 0;
            plain_gamma(n, v, nu);
            plain_gamma(n, v, mu);
            for (int row = 0; row < rows; row++)
                blocks[column / rows][row * rows + column % rows] -=
                    scalar(call, nu == 3 ? "temporal" : "spatial") * v[column / rows * rows + row];
        }
    }
    for (int chirality = 0; chirality < 2; chirality++)
        plain_pack_block(rows, blocks[chirality],
                         (double *)output(call, "out", site) + chirality * rows * rows);
}

void clover_invert(const host_call *call, int64_t site, cplx *terms)
{
    (void)terms;
    const int rows = 2 * call->variant->nc;
    SCRATCH(block, rows * rows);
    SCRATCH(inverse, rows * rows);
    for (int chirality = 0; chirality < 2; chirality++) {
        plain_unpack_block(rows, (const double *)input(call, "in", site) + chirality * rows * rows, block);
        if (has(call, "square"))
            plain_multiply(rows, block, block, false);
        for (int i = 0; i < rows && has(call, "square"); i++)
            block[i * rows + i] += scalar(call, "shift");
        plain_invert(rows, block, inverse);
        plain_pack_block(rows, inverse, (double *)output(call, "out", site) + chirality * rows * rows);
    }
}
