/* Choosing a channel's policy. All give the same bits, and all ranks take the same one. */
#ifndef LF_GHOSTS_POLICY_H
#define LF_GHOSTS_POLICY_H

#include "runtime/ghosts/channel.h"

/* Collective. With LF_POLICY_AUTO the tuner may exchange the ghosts of `ends`. */
lf_status lf_channel_open_best(const lf_routes *routes, lf_ends ends, lf_wire wire, lf_policy policy,
                               lf_channel **channel);

/* The lattice's own channel for such fields, opened on first use. */
lf_status lf_channel_get(const lf_routes *routes, lf_ends ends, lf_wire wire, int use, lf_channel **channel);

#endif
