/* The kernels at the two ends of an exchange. */
#ifndef LF_GHOSTS_PACK_H
#define LF_GHOSTS_PACK_H

#include "runtime/field/split.h"
#include "runtime/ghosts/channel.h"

/* Native records, one after another, whatever their parity or direction. A borrowed field. */
lf_field lf_flat_field(lf_lattice *lattice, const lf_field_params *format, void *memory, size_t records);

size_t lf_record_bytes(const lf_field_params *format);

/* to = from, bit for bit. The listed sites are those of `to` if it `scatters`, and else those of `from`. */
lf_status lf_records_move(const lf_field *to, const lf_field *from, bool scatters, lf_parity parity,
                          lf_site_list sites, void *stream);

/* Loads the kernels of the next two, which are then local. Collective. */
lf_status lf_channel_load(lf_channel *channel, lf_ends ends);

lf_status lf_channel_pack(lf_channel *channel, int faces, lf_ends ends, void *stream);

lf_status lf_channel_unpack(lf_channel *channel, int faces, lf_ends ends, void *stream);

#endif
