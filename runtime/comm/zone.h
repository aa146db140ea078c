/* A zone holds one field's ghosts of one shape, and knows whether they are still true copies. */
#ifndef LF_COMM_ZONE_H
#define LF_COMM_ZONE_H

#include "runtime/comm/channel.h"

typedef struct lf_zone {
    struct lf_zone *next; /* in the context */
    lf_field source;      /* borrowed, and the zone goes when its block does */
    lf_halo halo;
    lf_wire wire;     /* launches use the zone that has none, or only a projection */
    lf_field ghosts;  /* flat, with a block of its own */
    int handles;      /* lf_ghosts that use it */
    int busy_handles; /* and those of them that are between packing and unpacking */
    void *filled;     /* an event, recorded when a handle has unpacked */
    bool is_loaded;   /* the kernels that fill it are */
    /* These parities were true at these counts of writes. */
    lf_parity fresh;
    uint64_t source_writes, own_writes;
} lf_zone;

/* Made on first use. Local. */
lf_status lf_zone_get(const lf_field *field, const lf_halo *halo, lf_wire wire, lf_zone **zone);
void lf_zone_free(lf_zone *zone);

bool lf_zone_is_fresh(const lf_zone *zone, lf_parity parity);
/* After unpacking all faces, which were packed when the source had seen `source_writes`. */
void lf_zone_stamp(lf_zone *zone, lf_parity parity, uint64_t source_writes);

#endif
