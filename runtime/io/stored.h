/* A rank's sites as a file stores them, whatever its format. */
#ifndef LF_IO_STORED_H
#define LF_IO_STORED_H

#include "runtime/comm/file_part.h"
#include "runtime/core/field.h"

#define LF_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

typedef struct {
    lf_field_kind kind;     /* links or matrices */
    int nc, rows;           /* the last row may be left out */
    lf_precision precision; /* double or single */
    bool is_big_endian;
} lf_encoding;

typedef struct {
    lf_encoding encoding;
    lf_lattice *lattice;
    void *numbers; /* the owner frees them */
} lf_stored;

static inline int lf_encoding_matrices(const lf_encoding *encoding)
{
    return encoding->kind == LF_LINKS ? 4 : 1;
}

static inline bool lf_encoding_is_swapped(const lf_encoding *encoding)
{
    return encoding->is_big_endian != LF_HOST_IS_BIG_ENDIAN;
}

size_t lf_encoding_site_bytes(const lf_encoding *encoding);

lf_status lf_stored_allocate(lf_stored *stored);
size_t lf_stored_bytes(const lf_stored *stored);
lf_file_part lf_stored_part(const lf_stored *stored, const char *path, int64_t offset);

/* Moves the bytes, so that the numbers keep their values in the given order. */
void lf_stored_reorder(lf_stored *stored, bool big_endian);

/* Gives each matrix that lacks its last row the one that makes it special unitary, in double precision. */
lf_status lf_stored_complete(lf_stored *stored);

/* Returns `failure`, naming the site, unless this rank's numbers are all finite. */
lf_status lf_stored_expect_finite(const lf_stored *stored, lf_status failure);

/* The share of the whole lattice's rows that have unit length. Collective. */
lf_status lf_stored_unit_share(const lf_stored *stored, double *share);

/* A new double-precision field of complete matrices, which are left in the host's byte order. Collective.
 * The caller destroys the field, also after a failure. */
lf_status lf_stored_make_field(lf_stored *stored, lf_field **field);

#endif
