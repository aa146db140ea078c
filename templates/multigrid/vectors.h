/* Vectors as multigrid's kernels see them: the columns of a matrix, in single precision, whose rows are the
 * components of one site after another. */
#include "math/complex.h"
#include "multigrid/layout.h"

typedef struct {
    lf_complex *own;    /* [column][place][component] */
    lf_complex *ghosts; /* [ghost][column][component] */
    long long pitch;    /* from one column of `own` to the next */
    int size, columns;  /* the size counts a site's components */
} lf_vectors;

LF_INLINE lf_vectors lf_vectors_of(void *own, void *ghosts, long long pitch, long long size,
                                   long long columns)
{
    const lf_vectors v = {(lf_complex *)own, (lf_complex *)(ghosts ? ghosts : own), pitch, (int)size,
                          (int)columns};
    return v;
}

/* The same vectors, starting at that column. */
LF_INLINE lf_vectors lf_column(lf_vectors v, int column)
{
    v.own += column * v.pitch;
    v.ghosts += column * v.size;
    return v;
}

/* The first component of a site in the first column. The site is given as in a table of sites. */
LF_INLINE lf_complex *lf_components(lf_vectors v, int site)
{
    const unsigned index = site >= 0 ? site : ~site, stride = site >= 0 ? v.size : v.columns * v.size;
    return (site >= 0 ? v.own : v.ghosts) + (lf_word)index * stride;
}

/* The sites of a coarse level are numbered without a gap, but its vectors have one before the odd sites. */
LF_INLINE int lf_place_of(unsigned number, long long even_sites, long long first_odd_place)
{
    return (int)(number < even_sites ? number : number - even_sites + first_odd_place);
}

/* Some rows of vectors: `width` components, from `first` on, of each site in a table. Without a table there
 * is only the site `place`. */
typedef struct {
    lf_vectors vectors;
    const int *sites;
    int place;
    unsigned first, width;
    unsigned reciprocal; /* 2^32 / width, rounded up, which spares a division for each row */
} lf_rows;

LF_INLINE lf_rows lf_rows_of(lf_vectors vectors, const int *sites, int place, unsigned first, unsigned width)
{
    const lf_rows r = {vectors, sites, place, first, width, ~0U / width + 1};
    return r;
}

typedef struct {
    int site;
    unsigned component;
} lf_row;

LF_INLINE lf_row lf_row_at(const lf_rows *r, unsigned k)
{
    const unsigned n = (unsigned)((lf_word)k * r->reciprocal >> 32);
    const lf_row row = {r->sites ? r->sites[n] : r->place, r->first + k - n * r->width};
    return row;
}

/* These unions let a GPU move one or two components in one instruction. */
typedef union {
    lf_complex value;
    lf_bytes8 bytes;
} lf_component;

typedef union {
    lf_complex e[2];
    lf_bytes16 bytes;
} lf_component_pair;

/* A row of the first column. LF_NO_SITE reads as zero, and takes no store. */
LF_INLINE lf_complex lf_row_get(lf_vectors v, lf_row row)
{
    lf_component c;
    c.value = lf_complex_of(0, 0);
    if (row.site != LF_NO_SITE)
        LF_READ(c.bytes, lf_bytes8, lf_components(v, row.site) + row.component, 0);
    return c.value;
}

LF_INLINE void lf_row_set(lf_vectors v, lf_row row, lf_complex z)
{
    lf_component c;
    c.value = z;
    if (row.site != LF_NO_SITE)
        LF_WRITE(lf_components(v, row.site) + row.component, lf_bytes8, c.bytes);
}

/* A row with an even component, and the next. */
LF_INLINE lf_component_pair lf_row_pair(lf_vectors v, lf_row row)
{
    lf_component_pair pair;
    pair.e[0] = pair.e[1] = lf_complex_of(0, 0);
    if (row.site != LF_NO_SITE)
        LF_READ(pair.bytes, lf_bytes16, lf_components(v, row.site) + row.component, 0);
    return pair;
}
