/* Ghosts: copies of the sites just beyond a rank's part. A launch exchanges those that its kernel needs by
 * itself, so these calls are for programs that want to place the steps, or to see the values. */
#ifndef LATFORGE_GHOSTS_H
#define LATFORGE_GHOSTS_H

#include <latforge/field.h>
#include <latforge/stream.h>

LF_BEGIN_DECLS

typedef struct lf_ghosts lf_ghosts;

/* A set of faces. A face is named by where its ghosts lie; filling it sends sites from the other side. */
#define LF_BELOW(mu) (1 << 2 * (mu))
#define LF_ABOVE(mu) (2 << 2 * (mu))
#define LF_ALL_FACES 0xff

typedef struct {
    size_t size;
    int depth;        /* default 1; it may exceed a rank's extent */
    bool corners;     /* also the sites that are beyond the part along several axes */
    lf_parity parity; /* default: all that the field has. Links always have both */
    lf_policy policy; /* default: the lattice's */
    /* Spinors */
    lf_precision precision; /* on the way; default the field's, which keeps every bit */
    /* For ns 4, send half: a ghost then equals its site only under 1 - gamma_mu above and 1 + gamma_mu below,
     * or the other way round with `dagger`. */
    bool project, dagger;
    /* Lets launches read ghosts that travelled in a lower precision, so results depend on the grid. */
    bool lends_rounded;
} lf_ghosts_params;

/* Allocates the ghosts of one field on the device, and their buffers, once. Those of a set have its
 * count, and all its vectors travel in one message for each face. Collective. Handles with the same
 * depth, corners and format on the way share their ghosts. So does a launch that needs just those, which then
 * sends them only if the field may have been written since it was packed. */
LF_API lf_status lf_ghosts_create(lf_field *field, const lf_ghosts_params *params, lf_ghosts **ghosts);
LF_API void lf_ghosts_destroy(lf_ghosts *ghosts);

/* The steps, which each face takes in this order; any other gives LF_ERR_STATE and does nothing. Each is
 * queued on its stream after the face's previous step. Axes that are not divided send nothing.
 *
 * Only `start` is collective. It waits until its faces are gathered, unless none leaves the device. A failure
 * in another step also comes back on all ranks from their next collective call. */
LF_API lf_status lf_ghosts_pack(lf_ghosts *ghosts, int faces, lf_stream *stream);
LF_API lf_status lf_ghosts_gather(lf_ghosts *ghosts, int faces, lf_stream *stream);
LF_API lf_status lf_ghosts_start(lf_ghosts *ghosts, int faces, lf_stream *stream);
LF_API lf_status lf_ghosts_test(lf_ghosts *ghosts, int faces, bool *arrived);
LF_API lf_status lf_ghosts_wait(lf_ghosts *ghosts, int faces);
LF_API lf_status lf_ghosts_scatter(lf_ghosts *ghosts, int faces, lf_stream *stream);
LF_API lf_status lf_ghosts_unpack(lf_ghosts *ghosts, int faces, lf_stream *stream);

/* All steps for all faces, which extracts the ghosts from their owners. Collective. */
LF_API lf_status lf_ghosts_exchange(lf_ghosts *ghosts, lf_stream *stream);

/* The reverse: writes the ghosts of `faces` over the sites that they are copies of. Where copies of a site
 * differ the last face wins, and among one face's corners any of them. Collective. */
LF_API lf_status lf_ghosts_inject(lf_ghosts *ghosts, int faces, lf_stream *stream);

/* The ghosts as a native field on a lattice of their own, to save, load or pass to kernels. It belongs to
 * `ghosts`. Refused for links whose stored numbers are not simply those of the link. */
LF_API lf_status lf_ghosts_field(lf_ghosts *ghosts, lf_field **field);

/* That field's lexicographic site for the ghost at `position`, counted from the origin of the rank's part.
 * -1 if there is no such ghost. */
LF_API int64_t lf_ghosts_find(const lf_ghosts *ghosts, const int position[4]);

/* The policy in use. */
LF_API lf_policy lf_ghosts_policy(const lf_ghosts *ghosts);

/* Fills the halo of a field on an extended lattice afresh from the ranks' own sites. Collective. */
LF_API lf_status lf_field_fill_halo(lf_field *field);

LF_END_DECLS
#endif
