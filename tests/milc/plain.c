#include "tests/milc/plain.h"

const int dims[4] = {4, 6, 2, NT};
const double first_level[6] = {1.0 / 8, 0, -1.0 / 16, 1.0 / 64, -1.0 / 384, 0};
const double second_level[6] = {1, -1.0 / 24, -1.0 / 16, 1.0 / 64, -1.0 / 384, -1.0 / 8};
const double naik_part[6] = {1.0 / 8, -1.0 / 24};

cplx *new_vector(void)
{
    return scratch(3 * VOLUME, sizeof(cplx));
}

cplx *random_vector(uint64_t seed)
{
    cplx *v = new_vector();
    for (int i = 0; i < 3 * VOLUME; i++)
        v[i] = random_complex(&seed);
    return v;
}

matrix *new_links(void)
{
    return scratch(4 * VOLUME, sizeof(matrix));
}

static void add_matrix(matrix *a, double weight, matrix b)
{
    for (int i = 0; i < 9; i++)
        a->e[i] += weight * b.e[i];
}

static matrix times(matrix a, matrix b)
{
    matrix c = {0};
    for (int i = 0; i < 9; i++)
        for (int k = 0; k < 3; k++)
            c.e[i] += a.e[i / 3 * 3 + k] * b.e[3 * k + i % 3];
    return c;
}

static matrix dagger(matrix a)
{
    matrix b;
    for (int i = 0; i < 9; i++)
        b.e[i] = conj(a.e[i % 3 * 3 + i / 3]);
    return b;
}

matrix *random_momenta(uint64_t seed)
{
    matrix *h = new_links(), generator;
    for (int part = 0; part < 8; part++) {
        plain_generator(3, part, generator.e);
        for (int i = 0; i < 4 * VOLUME; i++)
            add_matrix(&h[i], random_uniform(&seed), generator);
    }
    return h;
}

matrix *moved(const matrix *links, const matrix *momenta, double step)
{
    matrix *out = new_links();
    for (int i = 0; i < 4 * VOLUME; i++) {
        matrix exponent = {0};
        add_matrix(&exponent, step, momenta[i]);
        plain_exponential(3, exponent.e, out[i].e);
        out[i] = links ? times(out[i], links[i]) : out[i];
    }
    return out;
}

matrix *rough_links(uint64_t seed)
{
    return moved(NULL, random_momenta(seed), 0.6);
}

matrix *links_sum(const matrix *a, double weight, const matrix *b)
{
    matrix *sum = memcpy(new_links(), a, 4 * VOLUME * sizeof *a);
    for (int i = 0; i < 4 * VOLUME; i++)
        add_matrix(&sum[i], weight, b[i]);
    return sum;
}

matrix *phased(const matrix *links)
{
    matrix *out = new_links();
    for (int x = 0; x < VOLUME; x++) {
        int earlier = plain_coordinate(dims, x, 3);
        add_matrix(&out[4 * x + 3], earlier == NT - 1 ? -1 : 1, links[4 * x + 3]);
        for (int mu = 0; mu < 3; earlier += plain_coordinate(dims, x, mu++))
            add_matrix(&out[4 * x + mu], earlier % 2 ? -1 : 1, links[4 * x + mu]);
    }
    return out;
}

static int axis_of(int step)
{
    return step < 4 ? step : 7 - step;
}

static matrix walk(const matrix *links, int64_t x, const int *steps, int length)
{
    const int mu = axis_of(*steps);
    const int64_t next = plain_neighbour(dims, x, mu, *steps < 4 ? 1 : -1);
    const matrix link = *steps < 4 ? links[4 * x + mu] : dagger(links[4 * next + mu]);
    return length > 1 ? times(link, walk(links, next, steps + 1, length - 1)) : link;
}

cplx mean_trace(const matrix *links, const int *steps, int length)
{
    cplx sum = 0;
    for (int x = 0; x < VOLUME; x++) {
        const matrix product = walk(links, x, steps, length);
        sum += plain_trace(3, product.e);
    }
    return sum / VOLUME;
}

/* Over all signed steps, a plaquette comes up 8 times, a rectangle 4 times and a twisted loop 12 times. */
double gauge_action(const matrix *links, const double weights[3])
{
    double sum = 0;
    for (int a = 0; a < 8; a++)
        for (int b = 0; b < 8; b++) {
            if (axis_of(a) == axis_of(b))
                continue;
            sum += weights[0] / 8 * (3 - creal(mean_trace(links, (int[]){a, b, 7 - a, 7 - b}, 4)));
            sum += weights[1] / 4 * (3 - creal(mean_trace(links, (int[]){a, a, b, 7 - a, 7 - a, 7 - b}, 6)));
            for (int c = 0; c < 8; c++)
                if (axis_of(c) != axis_of(a) && axis_of(c) != axis_of(b))
                    sum += weights[2] / 12 *
                           (3 - creal(mean_trace(links, (int[]){a, b, c, 7 - a, 7 - b, 7 - c}, 6)));
        }
    return sum * VOLUME;
}

/* Adds the path that takes the `count` steps `aside`, then one along mu, and then those steps back. */
static void add_staple(matrix *fat, const matrix *links, int mu, double weight, const int *aside, int count)
{
    int steps[7];
    steps[count] = mu;
    for (int i = 0; i < count; i++) {
        steps[i] = aside[i];
        steps[2 * count - i] = 7 - aside[i];
    }
    for (int x = 0; x < VOLUME && weight != 0; x++)
        add_matrix(&fat[4 * x + mu], weight, walk(links, x, steps, 2 * count + 1));
}

/* `used` has a bit for mu and for the axis of each step aside so far. */
static void add_staples(matrix *fat, const matrix *links, int mu, const double weights[6], int *aside,
                        int count, int used)
{
    add_staple(fat, links, mu, weights[count ? count + 1 : 0], aside, count);
    if (count == 1)
        add_staple(fat, links, mu, weights[5], (int[]){aside[0], aside[0]}, 2);
    for (int step = 0; step < 8; step++)
        if (!(used >> axis_of(step) & 1)) {
            aside[count] = step;
            add_staples(fat, links, mu, weights, aside, count + 1, used | 1 << axis_of(step));
        }
}

hop_links smeared(const matrix *links, const double weights[6])
{
    const hop_links out = {new_links(), new_links()};
    for (int mu = 0; mu < 4; mu++) {
        add_staples(out.fat, links, mu, weights, (int[4]){0}, 0, 1 << mu);
        for (int x = 0; x < VOLUME; x++)
            add_matrix(&out.lng[4 * x + mu], weights[1], walk(links, x, (int[]){mu, mu, mu}, 3));
    }
    return out;
}

hop_links with_epsilon(hop_links links, double epsilon, hop_links part)
{
    return (hop_links){links_sum(links.fat, epsilon, part.fat), links_sum(links.lng, epsilon, part.lng)};
}

matrix *projected(const matrix *links)
{
    matrix *out = new_links();
    for (int i = 0; i < 4 * VOLUME; i++)
        plain_polar(3, links[i].e, out[i].e);
    return out;
}

cplx *shifted(const matrix *links, int mu, int hop, double ahead, double behind, const cplx *v)
{
    cplx *out = new_vector();
    for (int x = 0; x < VOLUME; x++) {
        const int64_t up = plain_neighbour(dims, x, mu, hop), down = plain_neighbour(dims, x, mu, -hop);
        const matrix forward = links[4 * x + mu], backward = dagger(links[4 * down + mu]);
        for (int i = 0; i < 9; i++)
            out[3 * x + i / 3] +=
                ahead * forward.e[i] * v[3 * up + i % 3] + behind * backward.e[i] * v[3 * down + i % 3];
    }
    return out;
}

cplx *add_vector(cplx *v, double weight, const cplx *w)
{
    for (int i = 0; i < 3 * VOLUME; i++)
        v[i] += weight * w[i];
    return v;
}

cplx *dslash(hop_links links, const cplx *v)
{
    cplx *out = new_vector();
    for (int mu = 0; mu < 4; mu++) {
        add_vector(out, 1, shifted(links.fat, mu, 1, 1, -1, v));
        if (links.lng)
            add_vector(out, 1, shifted(links.lng, mu, 3, 1, -1, v));
    }
    return out;
}

cplx *on_parity(int parity, const cplx *v, const cplx *other)
{
    cplx *out = new_vector();
    for (int i = 0; i < 3 * VOLUME; i++)
        out[i] = plain_parity(dims, i / 3) == parity ? v[i] : other[i];
    return out;
}

/* For each gamma_mu of `gammas`, the sign that alternates along the other three axes. */
static cplx *signed_by(int gammas, const cplx *v)
{
    cplx *out = add_vector(new_vector(), 1, v);
    for (int i = 0; i < 3 * VOLUME; i++)
        for (int mu = 0; mu < 4; mu++)
            if (gammas >> mu & (plain_parity(dims, i / 3) ^ plain_coordinate(dims, i / 3, mu)) & 1)
                out[i] = -out[i];
    return out;
}

/* The signed shifts along the axes, antisymmetrised over their orders. That with x first and t last has +. */
static cplx *shifted_in_all_orders(const matrix *links, int axes, const cplx *v)
{
    cplx *out = add_vector(new_vector(), !axes, v);
    double weight = 1.0 / __builtin_popcount((unsigned)axes);
    for (int last = 3; last >= 0; last--)
        if (axes >> last & 1) {
            const cplx *earlier = shifted_in_all_orders(links, axes ^ 1 << last, v);
            add_vector(out, weight, signed_by(1 << last, shifted(links, last, 1, 0.5, 0.5, earlier)));
            weight = -weight;
        }
    return out;
}

/* Of two axes MILC takes the later one first, unless they are x and z. The antiquark's sign is gamma_5's. */
cplx *spin_taste(const matrix *links, int spin, int taste, const cplx *v)
{
    const int axes = spin ^ taste;
    const double sign = __builtin_popcount((unsigned)axes) == 2 && axes != (1 | 4) ? -1 : 1;
    return add_vector(new_vector(), sign,
                      signed_by(15, shifted_in_all_orders(links, axes, signed_by(spin, v))));
}
