/* A ghost buffer holds one field's ghosts of one shape, and knows whether they are still true copies. */
#ifndef LF_GHOSTS_BUFFER_H
#define LF_GHOSTS_BUFFER_H

#include "runtime/ghosts/channel.h"

typedef struct lf_ghost_buffer {
    struct lf_ghost_buffer *next; /* in the context */
    lf_field source;              /* borrowed, and the buffer goes when its block does */
    lf_halo halo;
    lf_wire wire;     /* launches use the buffer that has none, or only a projection */
    lf_field ghosts;  /* flat, with as many vectors, and a block of its own */
    int handles;      /* lf_ghosts that use it */
    int busy_handles; /* and those of them that are between packing and unpacking */
    void *filled;     /* an event, recorded when a handle has unpacked */
    bool is_loaded;   /* the kernels that fill it are */
    /* These parities were true at these counts of writes. */
    lf_parity fresh;
    uint64_t source_writes, own_writes;
} lf_ghost_buffer;

/* Made on first use. Local. */
lf_status lf_ghost_buffer_get(const lf_field *field, const lf_halo *halo, lf_wire wire,
                              lf_ghost_buffer **buffer);
void lf_ghost_buffer_free(lf_ghost_buffer *buffer);

bool lf_ghost_buffer_is_fresh(const lf_ghost_buffer *buffer, lf_parity parity);
/* After unpacking all faces, which were packed when the source had seen `source_writes`. */
void lf_ghost_buffer_stamp(lf_ghost_buffer *buffer, lf_parity parity, uint64_t source_writes);

/* Frees what a lattice keeps for exchanges. */
void lf_exchanges_free(lf_lattice *lattice);

#endif
