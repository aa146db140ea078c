/* One tile of a product of complex matrices, by one warp. A GPU uses its tensor cores, which round the
 * single-precision factor to 11 bits. Sums always go in the same order. */
#include "multigrid/matrix.h"
#include "multigrid/vectors.h"
#include "target/warp.h"

enum { LF_AS_STORED, LF_CONJUGATED, LF_TRANSPOSE };

/* C = X + factor A B, where C has `rows` rows and the sum runs over an even `depth`. */
typedef struct {
    lf_rows c;
    lf_complex *x; /* takes the place of c.vectors.own, or is NULL for no X */
    lf_real factor;
    lf_matrix a;
    int form_of_a;
    lf_rows b;
    int rows, depth;
} lf_matrix_product;

typedef union {
    lf_entry e[2];
    lf_bytes8 bytes;
} lf_entry_pair;

/* A(row, k) and A(row, k + 1), for an even k. */
LF_INLINE lf_entry_pair lf_pair_of_a(const lf_matrix_product *p, unsigned row, unsigned k)
{
    lf_entry_pair pair;
    if (p->form_of_a == LF_TRANSPOSE) {
        const lf_entry *first = lf_matrix_at(p->a, k, row);
        pair.e[0] = first[0];
        pair.e[1] = first[LF_SQUARE];
    } else {
        LF_READ(pair.bytes, lf_bytes8, lf_matrix_at(p->a, row, k), 0);
    }
    return pair;
}

LF_INLINE lf_complex lf_value_of_a(const lf_matrix_product *p, lf_entry entry)
{
    return p->form_of_a == LF_CONJUGATED ? lf_conj(lf_entry_value(entry)) : lf_entry_value(entry);
}

/* The entry of C for that sum. */
LF_INLINE lf_complex lf_result_for(const lf_matrix_product *p, lf_row row, int column, lf_complex sum)
{
    lf_vectors x = p->c.vectors;
    x.own = p->x;
    row.site = p->x ? row.site : LF_NO_SITE;
    return lf_axpy(p->factor, sum, lf_row_get(lf_column(x, column), row));
}

LF_INLINE int lf_within(int index, int count)
{
    return index < count ? index : count - 1;
}

#ifdef __CUDACC__

/* A tile has so many squares, and so many steps along the sum are loaded before any is used. */
enum { LF_DOWN = LF_TILE_ROWS / LF_SQUARE, LF_ACROSS = LF_TILE_COLUMNS / LF_SQUARE, LF_STEPS_AT_ONCE = 3 };

/* Thread 4 g + q holds A(g, q) of an 8 x 4 matrix and B(q, g) of a 4 x 8 one, and adds their product's
 * entries (g, 2 q) and (g, 2 q + 1) to its two sums. */
LF_INLINE void lf_warp_multiply_add(lf_complex a, lf_complex b, lf_complex *sums)
{
    /* As real matrices, (Re C; Im C) = (Re A, -Im A; Im A, Re A) (Re B; Im B). The hardware drops the low 13
     * bits of a factor, so half of that is first added to B. A has none. */
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
                 "{%0,%1,%2,%3};"
                 : "+f"(sums[0].re), "+f"(sums[1].re), "+f"(sums[0].im), "+f"(sums[1].im)
                 : "r"(__float_as_uint(a.re)), "r"(__float_as_uint(a.im)), "r"(__float_as_uint(-a.im)),
                   "r"(__float_as_uint(a.re)), "r"(__float_as_uint(b.re) + 0x1000U),
                   "r"(__float_as_uint(b.im) + 0x1000U));
}

/* A thread's share of one step: LF_SQUARE columns of A, and as many rows of B. */
typedef struct {
    lf_entry_pair a[LF_DOWN];
    lf_component_pair b[LF_ACROSS];
} lf_factors;

/* `row` is the thread's first. Beyond the last row it reads that again, and nothing is stored for it. Beyond
 * the depth, B is zero. */
LF_INLINE lf_factors lf_factors_load(const lf_matrix_product *p, int row, const lf_vectors *columns,
                                     int wanted)
{
    const unsigned k = wanted < p->depth ? wanted : 0;
    lf_row of_b = lf_row_at(&p->b, k);
    lf_factors f;
    of_b.site = wanted < p->depth ? of_b.site : LF_NO_SITE;
    LF_UNROLL_ALWAYS
    for (int i = 0; i < LF_DOWN; i++)
        f.a[i] = lf_pair_of_a(p, lf_within(row + i * LF_SQUARE, p->rows), k);
    LF_UNROLL_ALWAYS
    for (int j = 0; j < LF_ACROSS; j++)
        f.b[j] = lf_row_pair(columns[j], of_b);
    return f;
}

/* All loads come first, as none could start before an earlier store. */
LF_INLINE void lf_tile_store(const lf_matrix_product *p, int row, int column, lf_complex sums[][LF_ACROSS][2])
{
    lf_row rows[LF_DOWN];
    LF_UNROLL_ALWAYS
    for (int i = 0; i < LF_DOWN; i++) {
        rows[i] = lf_row_at(&p->c, lf_within(row + i * LF_SQUARE, p->rows));
        rows[i].site = row + i * LF_SQUARE < p->rows ? rows[i].site : LF_NO_SITE;
    }
    LF_UNROLL_ALWAYS
    for (int stores = 0; stores < 2; stores++) {
        LF_UNROLL_ALWAYS
        for (int n = 0; n < 2 * LF_ACROSS * LF_DOWN; n++) {
            const int i = n % LF_DOWN, j = n / LF_DOWN / 2, second = n / LF_DOWN % 2,
                      own = column + j * LF_SQUARE + second;
            lf_row at = rows[i];
            at.site = own < p->b.vectors.columns ? at.site : LF_NO_SITE;
            if (stores)
                lf_row_set(lf_column(p->c.vectors, own), at, sums[i][j][second]);
            else
                sums[i][j][second] = lf_result_for(p, at, own, sums[i][j][second]);
        }
    }
}

LF_INLINE void lf_product_corner(const lf_matrix_product *p, int top, int left, int lane)
{
    const int g = lane / 4, q = lane % 4;
    lf_complex sums[LF_DOWN][LF_ACROSS][2] = {};
    lf_vectors columns[LF_ACROSS];
    LF_UNROLL_ALWAYS
    for (int j = 0; j < LF_ACROSS; j++)
        columns[j] = lf_column(p->b.vectors, lf_within(left + j * LF_SQUARE + g, p->b.vectors.columns));
    LF_ROLLED
    for (int first = 0; first < p->depth; first += LF_STEPS_AT_ONCE * LF_SQUARE) {
        lf_factors f[LF_STEPS_AT_ONCE];
        LF_UNROLL_ALWAYS
        for (int s = 0; s < LF_STEPS_AT_ONCE; s++)
            f[s] = lf_factors_load(p, top + g, columns, first + s * LF_SQUARE + 2 * q);
        /* Without this, the compiler delays each load until it is needed. */
        lf_warp_wait();
        LF_UNROLL_ALWAYS
        for (int s = 0; s < 2 * LF_STEPS_AT_ONCE; s++) {
            LF_UNROLL_ALWAYS
            for (int n = 0; n < LF_DOWN * LF_ACROSS; n++)
                lf_warp_multiply_add(lf_value_of_a(p, f[s / 2].a[n / LF_ACROSS].e[s % 2]),
                                     f[s / 2].b[n % LF_ACROSS].e[s % 2], sums[n / LF_ACROSS][n % LF_ACROSS]);
        }
    }
    lf_tile_store(p, top + g, left + 2 * q, sums);
}

#else

/* A row of a square fills a SIMD register. A compiler makes poor code of a vector that is wider than those.
 */
typedef float lf_square_row __attribute__((vector_size(LF_SQUARE * sizeof(float))));
typedef float lf_pair_parts __attribute__((vector_size(4 * sizeof(float))));

enum { LF_ACROSS = LF_TILE_COLUMNS / LF_SQUARE };

typedef struct {
    lf_square_row re, im;
} lf_complex_row;

/* lf_value_of_a() for both entries at once, as re, im, re, im. */
LF_INLINE lf_pair_parts lf_values_of_a(const lf_matrix_product *p, lf_entry_pair pair)
{
    typedef unsigned words __attribute__((vector_size(sizeof(lf_pair_parts))));
    const words entries = {pair.e[0], pair.e[0] >> 16, pair.e[1], pair.e[1] >> 16};
    const float im = p->form_of_a == LF_CONJUGATED ? -LF_HALF_UNBIAS : LF_HALF_UNBIAS;
    const lf_pair_parts factors = {LF_HALF_UNBIAS, im, LF_HALF_UNBIAS, im};
    return (lf_pair_parts)LF_HALF_WIDENED(entries) * factors;
}

LF_INLINE void lf_product_corner(const lf_matrix_product *p, int top, int left, int lane)
{
    const int rows = lf_within(LF_TILE_ROWS - 1, p->rows - top) + 1;
    const int columns = lf_within(LF_TILE_COLUMNS - 1, p->b.vectors.columns - left) + 1;
    lf_complex_row sums[LF_TILE_ROWS][LF_ACROSS] = {0}, b[LF_ACROSS][2] = {0};
    lf_pair_parts a[LF_TILE_ROWS];
    (void)lane;
    for (int k = 0; k < p->depth; k += 2) {
        const lf_row of_b = lf_row_at(&p->b, k);
        for (unsigned j = 0; j < (unsigned)columns; j++) {
            const lf_component_pair pair = lf_row_pair(lf_column(p->b.vectors, left + j), of_b);
            lf_complex_row *to = b[j / LF_SQUARE];
            to[0].re[j % LF_SQUARE] = pair.e[0].re, to[0].im[j % LF_SQUARE] = pair.e[0].im;
            to[1].re[j % LF_SQUARE] = pair.e[1].re, to[1].im[j % LF_SQUARE] = pair.e[1].im;
        }
        for (int i = 0; i < rows; i++)
            a[i] = lf_values_of_a(p, lf_pair_of_a(p, top + i, k));
        for (int n = 0; n * LF_SQUARE < columns; n++) {
            const lf_complex_row x = b[n][0], y = b[n][1];
            for (int i = 0; i < rows; i++) {
                sums[i][n].re += (a[i][0] * x.re - a[i][1] * x.im) + (a[i][2] * y.re - a[i][3] * y.im);
                sums[i][n].im += (a[i][0] * x.im + a[i][1] * x.re) + (a[i][2] * y.im + a[i][3] * y.re);
            }
        }
    }
    for (int i = 0; i < rows; i++) {
        const lf_row row = lf_row_at(&p->c, top + i);
        for (unsigned j = 0; j < (unsigned)columns; j++) {
            const lf_complex_row *of = &sums[i][j / LF_SQUARE];
            const lf_complex sum = lf_complex_of(of->re[j % LF_SQUARE], of->im[j % LF_SQUARE]);
            lf_row_set(lf_column(p->c.vectors, left + j), row, lf_result_for(p, row, left + j, sum));
        }
    }
}

#endif

/* Works out and stores the tile with that number, which is below lf_product_tiles(). */
LF_INLINE void lf_product_tile(const lf_matrix_product *p, unsigned tile, int lane)
{
    const unsigned across = lf_pieces(p->b.vectors.columns, LF_TILE_COLUMNS);
    lf_product_corner(p, tile / across * LF_TILE_ROWS, tile % across * LF_TILE_COLUMNS, lane);
}
