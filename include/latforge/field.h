/* Fields of spinors, links, matrices and numbers. docs/storage.md describes the formats. */
#ifndef LATFORGE_FIELD_H
#define LATFORGE_FIELD_H

#include <latforge/lattice.h>

LF_BEGIN_DECLS

typedef struct lf_field lf_field;

/* MATRICES have one colour matrix a site, such as a gauge transformation. They are stored as bare links are,
 * in the native or the MILC order. So is CLOVER, whose two packed Hermitian blocks have as many reals as four
 * links; the MILC order is then the packed host order of other codes.
 * REAL and COMPLEX have one number a site, and an nc of 1. ALGEBRA has an element of su(Nc) for each site and
 * direction, such as the momenta of the links, as Nc^2 - 1 reals. These three are in double or single
 * precision, and in the same two orders. */
typedef enum { LF_SPINOR, LF_LINKS, LF_MATRICES, LF_CLOVER, LF_REAL, LF_COMPLEX, LF_ALGEBRA } lf_field_kind;

/* HALF and QUARTER are 16- and 8-bit fixed point. */
typedef enum { LF_PRECISION_DEFAULT, LF_DOUBLE, LF_SINGLE, LF_HALF, LF_QUARTER } lf_precision;

typedef enum {
    /* both kinds */
    LF_NATIVE,
    LF_QDP_JIT,
    /* spinors */
    LF_SPACE_SPIN_COLOR,
    LF_SPACE_COLOR_SPIN,
    LF_PADDED,
    LF_COUNTS, /* integers that kernels add to in any order; double or single, and below 2 in size */
    LF_FLOAT2,
    LF_FLOAT4,
    LF_FLOAT8,
    /* links */
    LF_MILC,
    LF_MILC_SITE,
    LF_QDP,
    LF_CPS,
    LF_BQCD,
    LF_TIFR,
    LF_TIFR_PADDED,
    /* Spinors, links, matrices and clover terms, in double or single, for a CPU's SIMD. The lattice must
     * not be divided, and its x, y and z extents must be multiples of 4. */
    LF_INTERLEAVED
} lf_order;

typedef enum { LF_EVEN_ODD, LF_LEXICOGRAPHIC, LF_ODD_EVEN } lf_site_order;

/* A set of sites, so LF_BOTH is LF_EVEN | LF_ODD. */
typedef enum { LF_PARITY_DEFAULT, LF_EVEN, LF_ODD, LF_BOTH } lf_parity;

typedef enum { LF_DEGRAND_ROSSI, LF_UKQCD, LF_CHIRAL, LF_DIRAC_PAULI } lf_basis;
typedef enum { LF_NO_PHASES, LF_MILC_PHASES, LF_CPS_PHASES, LF_CHROMA_PHASES, LF_TIFR_PHASES } lf_phases;

/* Antiperiodic time folded into the time links: those of the last slice, or for long links the last three. */
typedef enum { LF_NO_SIGN, LF_ONE_HOP_SIGN, LF_THREE_HOP_SIGN } lf_boundary_sign;

/* On the host backend the two are the same. On a GPU, kernels take only fields on the device. */
typedef enum { LF_ON_DEVICE, LF_ON_HOST } lf_location;

/* Compressed links cannot be zero, and hold nothing useful until written.
 * POISONED sets all bits, which is NaN, to expose reads of what was never written. */
typedef enum { LF_ZEROED, LF_UNINITIALISED, LF_POISONED } lf_contents;

typedef struct {
    size_t size;
    lf_field_kind kind;
    int nc;                 /* default 3, or 1 for numbers */
    int ns;                 /* default 1 */
    lf_parity parity;       /* default both; links always have both */
    lf_precision precision; /* default double */
    lf_order order;
    lf_site_order site_order;
    lf_location location;
    lf_contents contents;

    /* Spinors */
    lf_basis basis; /* for ns 4 */
    int count;      /* the vectors in a set, stored one after another; default 1 */

    /* Links */
    int reconstruct; /* reals stored for a link: 13, 12, 9 or 8; 0 or 18 for all of them */
    /* Links are stored divided by this if they are compressed or in fixed point. Default 1;
     * lf_field_copy() and lf_field_load() set it to suit the data. */
    double scale;
    /* What the links carry in memory. Writing the field applies it and reading removes it, so kernels,
     * lf_field_load() and lf_field_save() all deal in bare links. */
    lf_phases phases;
    lf_boundary_sign boundary_sign;
    double anisotropy; /* spatial links are divided by it; default 1 */
    double tifr_scale; /* in the TIFR orders, all links are multiplied by it; default 1 */
    /* In LF_MILC_SITE: the bytes of a site's struct, and those before its first link. */
    size_t site_size, site_offset;

    /* Spinors: so many consecutive members make one vector, as the slices of a fifth dimension or the
     * flavours of a doublet do. Sums, device scalars and solves are then for each such vector. It divides
     * `count`, and is its default. Default 1. */
    int span;
} lf_field_params;

/* `params` may be NULL, for a double-precision colour vector on every site. */
LF_API lf_status lf_field_create(lf_lattice *lattice, const lf_field_params *params, lf_field **field);

/* A new field with the values of `from`. `params` may be NULL for the same parameters; to change some, start
 * from a copy of lf_field_describe(from), with your own `size`. It remembers the file that `from` was read
 * from, as lf_gauge_write() describes. */
LF_API lf_status lf_field_clone(const lf_field *from, const lf_field_params *params, lf_field **field);

/* A field in the caller's memory, which is at params->location and must outlive it. Links in the QDP orders
 * take four arrays, and all else one. Each has `bytes`, no fewer than lf_field_bytes() gives. */
LF_API lf_status lf_field_wrap(lf_lattice *lattice, const lf_field_params *params, void *const *arrays,
                               size_t bytes, lf_field **field);
LF_API lf_status lf_field_bytes(lf_lattice *lattice, const lf_field_params *params, size_t *bytes);

/* Views of one parity of a spinor field, and of one member of a set. A view shares the field's storage, which
 * lasts until both have been destroyed. */
LF_API lf_status lf_field_parity_view(lf_field *field, lf_parity parity, lf_field **view);
LF_API lf_status lf_field_member_view(lf_field *set, int member, lf_field **view);

/* A view of `count` members of a set from `first` on, such as one of several propagators. It keeps
 * the set's span if it holds whole vectors. */
LF_API lf_status lf_field_members_view(lf_field *set, int first, int count, lf_field **view);

/* Waits for queued work, and returns the memory to the context's pool. */
LF_API void lf_field_destroy(lf_field *field);

/* The parameters with every default filled in. Their `size` is the library's, so set that of a copy. */
LF_API const lf_field_params *lf_field_describe(const lf_field *field);
LF_API lf_lattice *lf_field_lattice(const lf_field *field);

/* One line about the field, cut to fit. Returns `text`. */
LF_API const char *lf_field_print(const lf_field *field, char *text, size_t size);

/* The start of one of the field's arrays, or NULL if it has no such array. Writes through it cannot be seen,
 * so from then on, as for a wrapped field, every stencil exchanges the field's ghosts afresh. */
LF_API void *lf_field_data(const lf_field *field, int array);

/* The norms of one parity of fixed-point spinors: for each site, the value of the integer 1. NULL where there
 * are none, and in native order, which keeps them among the data. */
LF_API float *lf_field_norms(const lf_field *field, lf_parity parity);

/* Queued on the context's stream. Compressed links cannot be zero and are refused. */
LF_API lf_status lf_field_zero(lf_field *field);

/* Assigns, converting between formats and locations, on the parities that both fields have. One may be on an
 * extension of the other's lattice. Links that the format of `to` cannot hold are refused with
 * LF_ERR_NUMERIC, and `to` is left as it was. A copy within the device is queued on the context's stream; any
 * other waits for all streams and is complete on return. Links and matrices that were read from a file pass
 * on what they remember of it. */
LF_API lf_status lf_field_copy(lf_field *to, const lf_field *from);

/* Host arrays hold the rank's sites in lexicographic order (x fastest), a site being
 * [spin][colour][re, im] or [direction][row][column][re, im], with one direction for matrices, or a clover
 * term's packed reals, or a number, or [direction][Nc^2 - 1 reals] for su(Nc), and a set's members one after
 * another. `count` must equal lf_field_reals(). */
LF_API size_t lf_field_reals(const lf_field *field);
LF_API lf_status lf_field_load(lf_field *field, const double *values, size_t count);
LF_API lf_status lf_field_save(const lf_field *field, double *values, size_t count);

LF_END_DECLS
#endif
