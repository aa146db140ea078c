/* Ghost buffers that the ranks of a node map from each other by CUDA IPC.
 *
 * CUDA forbids freeing memory that a peer still maps, and each rank closes its channels when it likes. So the
 * buffer of a closed channel stays in the pool, unused, until every rank is known to have closed that one. */
#ifndef LF_GHOSTS_PEERS_H
#define LF_GHOSTS_PEERS_H

#include "runtime/core/context.h"
#include "runtime/ghosts/channel.h"

struct lf_channel;

bool lf_peers_share_node(const lf_context *context, int rank);

/* Collective. LF_ERR_UNAVAILABLE, on all ranks, if any cannot map what it needs. */
lf_status lf_peers_map(struct lf_channel *channel);
/* Local, and harmless for a channel that maps nothing. */
void lf_peers_unmap(struct lf_channel *channel);

/* Takes the buffers that are still held out of a context that is ending. The result frees them. */
lf_cleanup lf_peers_hand_over(lf_context *context);

#endif
