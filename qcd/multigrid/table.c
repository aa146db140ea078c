#include "qcd/multigrid/table.h"

#include "launchers.h"
#include "qcd/multigrid/vectors.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "templates/multigrid/layout.h"

#include <stdlib.h>

/* Records in host memory, so many for each rank in turn. */
typedef struct {
    void *records;
    const int *counts;
} parcels;

/* The network moves multiples of 32 bytes. */
typedef struct {
    lf_position site, padding;
} request;

static lf_status trade(lf_context *context, parcels out, parcels in, size_t record_bytes)
{
    lf_ranks *ranks = &context->ranks;
    lf_network *network = lf_ranks_network(ranks);
    if (context->rehearsal)
        return LF_OK;
    lf_frame frame = lf_enter_locally(context);
    lf_request *open;
    LF_STEP(LF_BORROW(context, open, 2 * network->ranks));
    LF_STEP(lf_ranks_agree(ranks, (lf_agreement){"the sites of a multigrid level", record_bytes}, NULL));
    int code = 0;
    for (int sends = 0; sends < 2; sends++) {
        const parcels p = sends ? out : in;
        size_t offset = 0;
        for (int peer = 0; peer < network->ranks && !code; peer++) {
            const size_t bytes = (size_t)p.counts[peer] * record_bytes;
            if (bytes)
                code = network->post(network, sends, (char *)p.records + offset, bytes, peer,
                                     &open[2 * peer + sends]);
            offset += bytes;
        }
    }
    for (int i = 0; i < 2 * network->ranks; i++) {
        const int finished = open[i].is_open ? network->finish(network, &open[i], true) : 0;
        code = code ? code : finished;
    }
    return lf_leave(&frame, lf_ranks_status(ranks, code));
}

/* Tells each rank which of its sites this one wants, and learns the same from them. */
static lf_status trade_requests(lf_site_table *table, request *wanted)
{
    lf_context *context = table->sites->finest->context;
    const size_t ranks = (size_t)context->info.ranks;
    int *all, *places;
    request *asked;
    LF_TRY(LF_BORROW(context, all, ranks * ranks));
    LF_TRY(lf_ranks_gather(&context->ranks, table->ghosts_of, all, ranks * sizeof *all));
    for (size_t i = 0; i < ranks * ranks; i++)
        table->crosses_ranks |= all[i] != 0 || context->rehearsal;
    if (!table->crosses_ranks)
        return LF_OK;
    for (size_t peer = 0; peer < ranks; peer++)
        table->exports += table->exports_to[peer] = all[peer * ranks + (size_t)context->info.rank];
    LF_TRY(LF_BORROW(context, asked, table->exports + 1));
    LF_TRY(LF_BORROW(context, places, table->exports + 1));
    LF_TRY(trade(context, (parcels){wanted, table->ghosts_of}, (parcels){asked, table->exports_to},
                 sizeof *asked));
    for (int i = 0; i < table->exports; i++)
        places[i] = lf_sites_place(table->sites, asked[i].site);
    return lf_block_upload(context, places, (size_t)(table->exports + 1) * sizeof *places, &table->exported);
}

/* Ghosts are numbered owner by owner, so that each message is in one piece. */
static lf_status number_ghosts(lf_site_table *table, const lf_position *list, int *entries, size_t count)
{
    lf_context *context = table->sites->finest->context;
    request *wanted;
    int *next;
    LF_TRY(LF_BORROW(context, next, context->info.ranks));
    for (size_t i = 0; i < count; i++)
        if (entries[i] == -1)
            table->ghosts_of[lf_sites_owner(table->sites, list[i])]++;
    for (int peer = 0; peer < context->info.ranks; table->ghosts += table->ghosts_of[peer++])
        next[peer] = table->ghosts;
    LF_TRY(LF_BORROW(context, wanted, table->ghosts + 1));
    for (size_t i = 0; i < count; i++)
        if (entries[i] == -1) {
            const int ghost = next[lf_sites_owner(table->sites, list[i])]++;
            wanted[ghost].site = list[i];
            entries[i] = ~ghost;
        }
    return trade_requests(table, wanted);
}

lf_status lf_table_create(lf_site_table *table, const lf_level_sites *sites, const lf_position *list,
                          size_t count)
{
    lf_context *context = sites->finest->context;
    int *counts = calloc(2 * (size_t)context->info.ranks, sizeof *counts), *entries;
    *table = (lf_site_table){sites, .ghosts_of = counts};
    if (!counts)
        return LF_NO_MEMORY(&context->error);
    table->exports_to = counts + context->info.ranks;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(LF_BORROW(context, entries, count + 1));
    for (size_t i = 0; i < count; i++)
        entries[i] = list[i].at[0] < 0 ? LF_NO_SITE : lf_sites_place(sites, list[i]);
    if (context->info.ranks > 1)
        LF_STEP(number_ghosts(table, list, entries, count));
    return lf_leave(&frame,
                    lf_block_upload(context, entries, (count + 1) * sizeof *entries, &table->entries));
}

void lf_table_free(lf_site_table *table)
{
    if (!table->sites)
        return;
    lf_block_release(table->sites->finest->context, table->entries);
    lf_block_release(table->sites->finest->context, table->exported);
    free(table->ghosts_of);
    *table = (lf_site_table){0};
}

static size_t site_bytes(const lf_site_table *table, const lf_field *vectors)
{
    return (size_t)vectors->params.count * (size_t)table->sites->size * 2 * sizeof(float);
}

static lf_status borrow_sites(const lf_site_table *table, const lf_field *vectors, int count,
                              lf_memory_kind kind, void **memory)
{
    lf_block *block = NULL;
    if (count)
        LF_TRY(lf_borrow_block(vectors->owned.context, (size_t)count * site_bytes(table, vectors), kind,
                               &block));
    *memory = block ? block->memory : NULL;
    return LF_OK;
}

lf_status lf_table_borrow_ghosts(const lf_site_table *table, const lf_field *vectors, void **ghosts)
{
    return borrow_sites(table, vectors, table->ghosts, LF_DEVICE_MEMORY, ghosts);
}

static lf_status pack(const lf_site_table *table, const lf_field *vectors, void *message, bool unpacks)
{
    const lf_coarse_pack_args args = {.vectors = vectors->arrays[0],
                                      .message = message,
                                      .pitch = lf_vectors_pitch(vectors),
                                      .size = table->sites->size,
                                      .columns = vectors->params.count,
                                      .places = table->exported->memory,
                                      .sites = table->exports,
                                      .unpack = unpacks};
    return lf_launch_coarse_pack_locally(&args, lf_on_warps(table->sites, table->exports));
}

static lf_status copy_ghosts(const lf_site_table *table, const lf_field *vectors, void *to, const void *from)
{
    lf_context *context = vectors->owned.context;
    const size_t bytes = (size_t)table->ghosts * site_bytes(table, vectors);
    return bytes ? LF_DEVICE(context, copy, to, from, bytes, context->stream) : LF_OK;
}

/* Messages go through pinned memory, which both the device and MPI can reach. */
static lf_status exchange(const lf_site_table *table, const lf_field *vectors, void *ghosts, bool returns)
{
    lf_context *context = vectors->owned.context;
    parcels own = {.counts = table->exports_to}, theirs = {.counts = table->ghosts_of};
    if (!table->crosses_ranks)
        return LF_OK;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(borrow_sites(table, vectors, table->exports, LF_PINNED_MEMORY, &own.records));
    LF_STEP(borrow_sites(table, vectors, table->ghosts, LF_PINNED_MEMORY, &theirs.records));
    LF_STEP(returns ? copy_ghosts(table, vectors, theirs.records, ghosts)
                    : pack(table, vectors, own.records, false));
    LF_STEP(LF_DEVICE(context, wait, context->stream));
    LF_STEP(trade(context, returns ? theirs : own, returns ? own : theirs, site_bytes(table, vectors)));
    LF_STEP(returns ? pack(table, vectors, own.records, true)
                    : copy_ghosts(table, vectors, ghosts, theirs.records));
    return lf_leave(&frame, LF_OK);
}

lf_status lf_table_fetch_ghosts(const lf_site_table *table, const lf_field *vectors, void **ghosts)
{
    LF_TRY(lf_table_borrow_ghosts(table, vectors, ghosts));
    return exchange(table, vectors, *ghosts, false);
}

lf_status lf_table_return_ghosts(const lf_site_table *table, lf_field *vectors, const void *ghosts)
{
    return exchange(table, vectors, (void *)ghosts, true);
}
