/* References for multigrid's kernels on arrays. Their sizes fill neither squares nor tiles, and their tables
 * of sites have ghosts and padding. docs/multigrid.md states the layouts. */
#include "cli/check/array_trial.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { NO_SITE = INT_MIN, PLACES = 24, GHOSTS = 3 };

/* A coarse level of three sites, of which the last is odd. */
enum { SITES = 3, EVEN_SITES = 2, FIRST_ODD = 5 };

static int place_of(int site)
{
    return site < EVEN_SITES ? site : site - EVEN_SITES + FIRST_ODD;
}

static void add_integer(array_trial *t, const char *name, int64_t value)
{
    array_add_number(t, lf_arg_integer(name, value));
}

typedef struct {
    float complex *own, *ghosts;
    int size, columns;
} vectors;

static float complex *at(const vectors *v, int site, int column)
{
    return site >= 0 ? v->own + (column * PLACES + site) * v->size
                     : v->ghosts + (~site * v->columns + column) * v->size;
}

static float complex *add_random(array_trial *t, const char *name, int count)
{
    float complex *values = array_add(t, name, (size_t)count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = (float complex)random_complex(&t->state);
    return values;
}

/* `ghosts` names their argument, or is NULL. */
static vectors add_vectors(array_trial *t, const char *name, const char *ghosts, int size, int columns)
{
    vectors v = {.size = size, .columns = columns};
    v.own = add_random(t, name, columns * PLACES * size);
    v.ghosts = ghosts ? add_random(t, ghosts, GHOSTS * columns * size) : NULL;
    return v;
}

/* Each entry is two halves. */
typedef struct {
    uint16_t (*entries)[2];
    int rows, columns;
} matrices;

static int squares(int length)
{
    return (length + 7) / 8;
}

static uint16_t *entry(const matrices *m, int matrix, int row, int column)
{
    const int square = (matrix * squares(m->columns) + column / 8) * squares(m->rows) + row / 8;
    return m->entries[64 * square + 8 * (row % 8) + column % 8];
}

static double half_value(uint16_t half)
{
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    return (half >> 15 ? -1 : 1) * (exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24));
}

static cplx value(const uint16_t *halves)
{
    return half_value(halves[0]) + I * half_value(halves[1]);
}

/* Random parts are between 1/64 and 1/8 in size. */
static matrices add_matrices(array_trial *t, const char *name, int count, int rows, int columns,
                             bool is_random)
{
    const size_t entries = (size_t)64 * (size_t)count * (size_t)squares(rows) * (size_t)squares(columns);
    const matrices m = {array_add(t, name, entries * sizeof *m.entries), rows, columns};
    for (int i = 0; is_random && i < 2 * count * rows * columns; i++) {
        const uint64_t bits = random_bits(&t->state);
        entry(&m, i / 2 / columns / rows, i / 2 / columns % rows, i / 2 % columns)[i % 2] =
            (uint16_t)((bits & 0x83ff) | (9 + (bits >> 32) % 3) << 10);
    }
    return m;
}

/* Each place and ghost stands at most once in it, unless it is longer than they are many. */
static const int *add_table(array_trial *t, const char *name, int count)
{
    int *table = array_add(t, name, (size_t)count * sizeof *table);
    for (int i = 0; i < count; i++)
        table[i] = i % 7 == 5 ? NO_SITE : i * 5 % (PLACES + GHOSTS) - GHOSTS;
    return table;
}

enum { PARITY_SITES = 4 };

typedef struct {
    vectors fine, coarse;
    matrices basis;
    const int *sites;
    int parities, width, depth;
} blocks;

static blocks add_blocks(array_trial *t, int round, bool has_coarse)
{
    const int rows = !has_coarse ? 10 : round ? 26 : 2, columns = !has_coarse ? rows - round : round ? 17 : 3;
    blocks b = {.parities = 1 + round, .width = round ? 10 : 6};
    b.depth = b.parities * PARITY_SITES * b.width;
    b.fine = add_vectors(t, "fine", "ghosts", 2 * b.width, columns);
    b.basis = add_matrices(t, "basis", 2 * SITES * b.parities, rows, PARITY_SITES * b.width, has_coarse);
    b.sites = add_table(t, "block_sites", SITES * b.parities * PARITY_SITES);
    add_integer(t, "fine_pitch", PLACES * b.fine.size);
    add_integer(t, "fine_size", b.fine.size);
    add_integer(t, "columns", columns);
    add_integer(t, "vectors", rows);
    add_integer(t, "blocks", SITES);
    add_integer(t, "parity_sites", PARITY_SITES);
    add_integer(t, "parities", b.parities);
    if (!has_coarse)
        return b;
    b.coarse = add_vectors(t, "coarse", NULL, 2 * rows, columns);
    add_integer(t, "coarse_pitch", PLACES * b.coarse.size);
    add_integer(t, "coarse_size", b.coarse.size);
    add_integer(t, "even_blocks", EVEN_SITES);
    add_integer(t, "first_odd", FIRST_ODD);
    return b;
}

/* Number 2 b + c stands for chirality c of block b. */
static cplx basis_value(const blocks *b, int number, int i, int k)
{
    return value(entry(&b->basis, k / b->basis.columns * 2 * SITES + number, i, k % b->basis.columns));
}

/* NULL for padding. */
static float complex *fine_at(const blocks *b, int number, int k, int column)
{
    const int site = b->sites[number / 2 * b->parities * PARITY_SITES + k / b->width];
    return site == NO_SITE ? NULL : at(&b->fine, site, column) + number % 2 * b->width + k % b->width;
}

static float complex *coarse_at(const blocks *b, int number, int i, int column)
{
    return at(&b->coarse, place_of(number / 2), column) + number % 2 * b->basis.rows + i;
}

static void block_restrict(array_trial *t, int round)
{
    const blocks b = add_blocks(t, round, true);
    if (!array_launch(t))
        return;
    for (int n = 0; n < 2 * SITES * b.fine.columns; n++)
        for (int i = 0, number = n % (2 * SITES), column = n / (2 * SITES); i < b.basis.rows; i++) {
            cplx sum = 0;
            for (int k = 0; k < b.depth; k++)
                sum += fine_at(&b, number, k, column)
                           ? conj(basis_value(&b, number, i, k)) * *fine_at(&b, number, k, column)
                           : 0;
            array_compare(t, "coarse", *coarse_at(&b, number, i, column), sum);
        }
}

static void block_prolong(array_trial *t, int round)
{
    const blocks b = add_blocks(t, round, true);
    if (!array_launch(t))
        return;
    for (int n = 0; n < 2 * SITES * b.fine.columns; n++)
        for (int k = 0, number = n % (2 * SITES), column = n / (2 * SITES); k < b.depth; k++) {
            cplx sum = 0;
            for (int i = 0; i < b.basis.rows; i++)
                sum += basis_value(&b, number, i, k) * *coarse_at(&b, number, i, column);
            if (fine_at(&b, number, k, column))
                array_compare(t, "fine", *fine_at(&b, number, k, column), sum);
        }
}

static void gram_schmidt(int count, int length, cplx *rows)
{
    for (cplx *v = rows; v < rows + count * length; v += length)
        for (cplx *u = rows; u <= v; u += length) {
            cplx dot = 0;
            for (int k = 0; k < length; k++)
                dot += conj(u[k]) * v[k];
            for (int k = 0; k < length; k++)
                v[k] = u < v ? v[k] - dot * u[k] : dot != 0 ? v[k] / sqrt(creal(dot)) : 0;
        }
}

/* One vector is zero, and must leave a row of zeros. */
static void block_orthonormalise(array_trial *t, int round)
{
    const blocks b = add_blocks(t, round, false);
    const int rows = b.basis.rows, size = rows * b.depth;
    SCRATCH(expected, 2 * SITES * size);
    for (int n = 0; n < 2 * SITES * size; n++) {
        const int column = n % size / b.depth;
        float complex *given = column < b.fine.columns ? fine_at(&b, n / size, n % b.depth, column) : NULL;
        if (given)
            expected[n] = *given = column == 3 ? 0 : *given;
    }
    for (int number = 0; number < 2 * SITES; number++)
        gram_schmidt(rows, b.depth, expected + number * size);
    if (!array_launch(t))
        return;
    for (int n = 0; n < 2 * SITES * size; n++)
        array_compare(t, "basis", basis_value(&b, n / size, n % size / b.depth, n % b.depth), expected[n]);
}

static void coarse_hop(array_trial *t, int round)
{
    const int size = round ? 28 : 4, columns = round ? 17 : 3, directions = round ? 8 : 1, first = 2;
    const double k = -0.7;
    const vectors out = add_vectors(t, "out", NULL, size, columns),
                  x = add_vectors(t, "x", NULL, size, round * columns),
                  in = add_vectors(t, "in", "ghosts", size, columns);
    const matrices links = add_matrices(t, "links", SITES, size, directions * size, true);
    const int *neighbours = add_table(t, "neighbours", round * SITES * directions);
    add_integer(t, "pitch", PLACES * size);
    add_integer(t, "size", size);
    add_integer(t, "columns", columns);
    add_integer(t, "first", first);
    add_integer(t, "sites", SITES);
    array_add_number(t, lf_arg_real("k", k));
    if (!array_launch(t))
        return;
    for (int n = 0; n < SITES * columns * size; n++) {
        const int row = n % size, column = n / size % columns, site = n / size / columns;
        cplx sum = x.own ? at(&x, first + site, column)[row] : 0;
        for (int j = 0; j < directions * size; j++) {
            const int from = neighbours ? neighbours[site * directions + j / size] : first + site;
            sum += from == NO_SITE ? 0
                                   : k * value(entry(&links, site, row, j)) * at(&in, from, column)[j % size];
        }
        array_compare(t, "out", at(&out, first + site, column)[row], sum);
    }
}

static vectors add_site_matrices(array_trial *t, int size)
{
    add_integer(t, "pitch", PLACES * size);
    add_integer(t, "size", size);
    add_integer(t, "sites", SITES);
    add_integer(t, "even_sites", EVEN_SITES);
    add_integer(t, "first_odd", FIRST_ODD);
    return add_vectors(t, "matrices", NULL, size, size);
}

/* Row and column 1 are zero, and count as those of the identity. */
static void coarse_invert(array_trial *t, int round)
{
    const int size = round ? 36 : 4, area = size * size;
    const vectors m = add_site_matrices(t, size);
    SCRATCH(given, SITES * area);
    SCRATCH(inverse, SITES * area);
    for (int n = 0; n < SITES * area; n++) {
        const int row = n % area / size, column = n % size;
        float complex *element = at(&m, place_of(n / area), column) + row;
        *element = row == 1 || column == 1 ? 0 : *element / (float)size + (row == column);
        given[n] = row == 1 && column == 1 ? 1 : *element;
    }
    for (int site = 0; site < SITES; site++)
        plain_invert(size, given + site * area, inverse + site * area);
    if (!array_launch(t))
        return;
    for (int n = 0; n < SITES * area; n++)
        array_compare(t, "matrices", at(&m, place_of(n / area), n % size)[n % area / size], inverse[n]);
}

static void coarse_links(array_trial *t, int round)
{
    const int size = round ? 12 : 4, directions = round ? 8 : 1, direction = round ? 3 : 0;
    const vectors m = add_site_matrices(t, size);
    const matrices links = add_matrices(t, "links", SITES, size, directions * size, false);
    add_integer(t, "directions", directions);
    add_integer(t, "direction", direction);
    if (!array_launch(t))
        return;
    for (int n = 0; n < SITES * size * links.columns; n++) {
        const int j = n % links.columns, row = n / links.columns % size, site = n / links.columns / size;
        array_compare(t, "links", value(entry(&links, site, row, j)),
                      j / size == direction ? at(&m, place_of(site), j % size)[row] : 0);
    }
}

static void coarse_pack(array_trial *t, int round)
{
    const int size = 12, columns = 5, each = size * columns;
    const vectors v = add_vectors(t, "vectors", "message", size, columns);
    int *places = array_add(t, "places", GHOSTS * sizeof *places);
    SCRATCH(sent, GHOSTS * each);
    for (int n = 0; n < GHOSTS * each; n++) {
        places[n / each] = 17 - 5 * (n / each);
        sent[n] = at(&v, round ? ~(n / each) : places[n / each], n % each / size)[n % size];
    }
    add_integer(t, "pitch", PLACES * size);
    add_integer(t, "size", size);
    add_integer(t, "columns", columns);
    add_integer(t, "sites", GHOSTS);
    add_integer(t, "unpack", round);
    if (!array_launch(t))
        return;
    for (int n = 0; n < GHOSTS * each; n++) {
        array_compare(t, "vectors", at(&v, places[n / each], n % each / size)[n % size], sent[n]);
        array_compare(t, "message", v.ghosts[n], sent[n]);
    }
}

array_reference *array_reference_find(const char *kernel)
{
    static const struct {
        const char *name;
        array_reference *function;
    } references[] = {
        {"block_orthonormalise", block_orthonormalise},
        {"block_prolong", block_prolong},
        {"block_restrict", block_restrict},
        {"coarse_hop", coarse_hop},
        {"coarse_invert", coarse_invert},
        {"coarse_links", coarse_links},
        {"coarse_pack", coarse_pack},
    };
    for (size_t i = 0; i < sizeof references / sizeof *references; i++)
        if (strcmp(references[i].name, kernel) == 0)
            return references[i].function;
    return NULL;
}
