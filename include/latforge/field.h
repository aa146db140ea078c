/* Fields in the memory of a context's device. docs/storage.md describes the formats. */
#ifndef LATFORGE_FIELD_H
#define LATFORGE_FIELD_H

#include <latforge/context.h>

LF_BEGIN_DECLS

typedef struct lf_field lf_field;

typedef enum { LF_SPINOR, LF_LINKS } lf_field_kind;

/* HALF and QUARTER are 16- and 8-bit fixed point. */
typedef enum { LF_PRECISION_DEFAULT, LF_DOUBLE, LF_SINGLE, LF_HALF, LF_QUARTER } lf_precision;

typedef enum { LF_NATIVE, LF_SPACE_SPIN_COLOR, LF_SPACE_COLOR_SPIN, LF_MILC } lf_order;
typedef enum { LF_EVEN_ODD, LF_LEXICOGRAPHIC } lf_site_order;

/* A set of sites, so LF_BOTH is LF_EVEN | LF_ODD. */
typedef enum { LF_PARITY_DEFAULT, LF_EVEN, LF_ODD, LF_BOTH } lf_parity;

typedef struct {
    size_t size;
    lf_field_kind kind;
    int nc;                 /* default 3 */
    int ns;                 /* default 1 */
    lf_parity parity;       /* default both; links always have both */
    lf_precision precision; /* default double */
    lf_order order;
    lf_site_order site_order;
    int reconstruct; /* reals stored for a link: 13, 12, 9 or 8; 0 or 18 for all of them */
    /* Links are stored divided by this if they are compressed or in fixed point. Default 1;
     * lf_field_copy() and lf_field_load() set it to suit the data. */
    double scale;
    bool poison; /* start with all bits set (NaN) rather than zero, to expose reads of unwritten sites */
} lf_field_params;

/* `params` may be NULL, for a double-precision colour vector on every site. */
LF_API lf_status lf_field_create(lf_lattice *lattice, const lf_field_params *params, lf_field **field);
LF_API void lf_field_destroy(lf_field *field);

/* The parameters with every default filled in. */
LF_API const lf_field_params *lf_field_describe(const lf_field *field);
LF_API lf_lattice *lf_field_lattice(const lf_field *field);

/* Queued on the context's stream. Compressed links cannot be zero and are refused. */
LF_API lf_status lf_field_zero(lf_field *field);

/* Converts between formats, on the parities that both fields have. Links that the format of `to` cannot
 * hold are refused with LF_ERR_NUMERIC, and `to` is left as it was. */
LF_API lf_status lf_field_copy(lf_field *to, const lf_field *from);

/* Host arrays hold the field's sites in lexicographic order (x fastest), a site being
 * [spin][colour][re, im] or [direction][row][column][re, im]. `count` must equal lf_field_reals().
 * Both calls first wait for all streams, and are complete when they return. */
LF_API size_t lf_field_reals(const lf_field *field);
LF_API lf_status lf_field_load(lf_field *field, const double *values, size_t count);
LF_API lf_status lf_field_save(const lf_field *field, double *values, size_t count);

LF_END_DECLS
#endif
