/* One field as a file stores it, whatever the format. */
#ifndef LF_QCD_IO_SECTION_H
#define LF_QCD_IO_SECTION_H

#include "generator/base/storage.h"

#define LF_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

typedef enum {
    LF_BY_SITE,         /* x fastest, with the links x, y, z, t */
    LF_BY_SITE_T_FIRST, /* the same with t, z, y, x */
    LF_BY_ODD_SITE      /* openQCD's */
} lf_file_order;

/* A record is one link, matrix or spinor: `rows` rows of nc complex numbers. A matrix may lack its last row.
 * A spinor has a row for each spin. A record that `is_whole_propagator` is instead
 * [spin][spin][colour][colour], with each sink index before the source's. */
typedef struct {
    lf_field_kind kind;
    int nc, rows;
    lf_precision precision; /* double or single */
    bool is_big_endian, is_whole_propagator;
    lf_file_order order;
} lf_encoding;

typedef enum { LF_NO_SUM, LF_NERSC_SUM, LF_MILC_SUMS, LF_SCIDAC_SUMS } lf_checksum_kind;

typedef struct {
    lf_checksum_kind kind;
    uint32_t words[2];
    uint32_t
        whole_lattice_words[2]; /* of some time slices, with their sites numbered as on the whole lattice */
} lf_checksum;

typedef struct {
    int64_t offset, bytes;
    lf_encoding encoding;
    int first_slice, slices; /* of time, if it has only some; else zero */
    lf_checksum checksum;
} lf_section;

/* The records of one site. */
static inline int lf_encoding_records(const lf_encoding *e)
{
    return e->kind == LF_LINKS ? 4 : 1;
}

/* The bytes of one record. */
static inline size_t lf_encoding_record_bytes(const lf_encoding *e)
{
    return 2 * (size_t)e->rows * (size_t)e->nc * (size_t)lf_real_bytes(e->precision);
}

/* The bytes of one site. */
static inline size_t lf_encoding_site_bytes(const lf_encoding *e)
{
    return (size_t)lf_encoding_records(e) * lf_encoding_record_bytes(e);
}

/* Whether the file's byte order differs from this machine's. */
static inline bool lf_encoding_is_swapped(const lf_encoding *e)
{
    return e->is_big_endian != LF_HOST_IS_BIG_ENDIAN;
}

/* The sites of one time slice. The extents must have passed lf_dims_check(). */
static inline int64_t lf_slice_sites(const int dims[4])
{
    return (int64_t)dims[0] * dims[1] * dims[2];
}

/* The bytes that the section needs. */
static inline int64_t lf_section_bytes(const lf_section *s, const int dims[4])
{
    return lf_slice_sites(dims) * (s->slices ? s->slices : dims[3]) *
           (int64_t)lf_encoding_site_bytes(&s->encoding);
}

#endif
