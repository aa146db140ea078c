/* A few tiles of a field on their way to or from a file: as the file has them, and as the field does. */
#ifndef LF_QCD_IO_CHUNK_H
#define LF_QCD_IO_CHUNK_H

#include "qcd/io/file_part.h"
#include "qcd/io/section.h"
#include "runtime/field/field.h"

#define LF_NOWHERE UINT32_MAX

/* In native order and double precision, a field is one array of tiles for each direction or member and each
 * parity. Such an array is called a strip here, and a tile is [complex element][site]. A chunk holds the same
 * range of tiles of every strip. A slot is one site of one strip of the chunk, and corresponds to one record
 * of the file. */
typedef struct {
    const lf_field *field;
    const lf_section *section;
    int strips, record_strips; /* these differ where a record fills all members */
    size_t tile_reals;
    int64_t field_tiles, capacity, first, tiles;
    int64_t lag;     /* by which the even sites' time links trail the other strips */
    double *numbers; /* [strip][capacity][tile_reals] */
    lf_file_part part;
    uint32_t *places; /* [record strip][slot]: the record's offset in the part's bytes, or LF_NOWHERE */
    uint64_t *keys;   /* for sorting */
} lf_chunk;

/* Sets up a chunk of about `buffer_bytes`, or of a default size for 0, with buffers from the caller's frame.
 * It holds no tiles until lf_chunk_advance(). */
lf_status lf_chunk_borrow(const lf_field *field, const lf_section *section, size_t buffer_bytes,
                          lf_chunk *chunk);

/* Goes on to the next tiles, or the first, and finds their records. False after the last; all ranks have the
 * same number of chunks. */
bool lf_chunk_advance(lf_chunk *chunk);

/* The slot's position on the whole lattice. False if it is padding. */
bool lf_chunk_locate(const lf_chunk *chunk, int strip, int64_t slot, int at[4]);

/* Copies the numbers into the field, or out of it. Complete on return. */
lf_status lf_chunk_transfer(const lf_chunk *chunk, bool into_field);

#endif
