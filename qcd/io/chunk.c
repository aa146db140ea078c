#include "qcd/io/chunk.h"

#include "runtime/core/workspace.h"

#include <stdlib.h>

/* A process that reads straight through is fastest within its cache. Scattered spans should be long, and
 * collective transfers few. */
enum { CACHED_BYTES = 1 << 22, SCATTERED_BYTES = 1 << 26, MOST_BYTES = 1 << 28 };

/* A key is a record's number in the file, then its slot's among all strips. */
enum { SLOT_BITS = 22 };
_Static_assert(MOST_BYTES / (2 * 18 * sizeof(double)) < 1 << SLOT_BITS, "openQCD's slots fit a key");

enum { EVEN_TIME_STRIP = 2 * 3 };

static int64_t choose_capacity(const lf_chunk *c, size_t buffer_bytes)
{
    const lf_encoding *e = &c->section->encoding;
    const bool is_scattered = c->field->owned.context->ranks.group || e->order == LF_BY_ODD_SITE;
    const size_t wanted = buffer_bytes ? buffer_bytes : is_scattered ? SCATTERED_BYTES : CACHED_BYTES;
    const size_t each =
        (size_t)c->strips * c->tile_reals * sizeof(double) + lf_encoding_site_bytes(e) * 2 * LF_TILE;
    int64_t tiles = (int64_t)((wanted < MOST_BYTES ? wanted : MOST_BYTES) / each);
    /* Whole time slices are whole stretches of an openQCD file. */
    if (c->lag && tiles > c->lag)
        tiles -= tiles % c->lag;
    return tiles < 1 ? 1 : tiles < c->field_tiles ? tiles : c->field_tiles;
}

lf_status lf_chunk_borrow(const lf_field *field, const lf_section *section, size_t buffer_bytes, lf_chunk *c)
{
    const lf_encoding *e = &section->encoding;
    const lf_part *part = &field->lattice->part;
    const bool is_sorted = e->order == LF_BY_ODD_SITE;
    *c = (lf_chunk){.field = field,
                    .section = section,
                    .strips = 2 * lf_encoding_records(e) * field->params.count,
                    .record_strips = 2 * lf_encoding_records(e),
                    .tile_reals = (size_t)LF_TILE * (size_t)lf_record_reals(&field->params),
                    .field_tiles = (part->sites / 2 + LF_TILE - 1) / LF_TILE,
                    /* openQCD keeps those links with the next time slice. Any lag gives the same result. */
                    .lag = is_sorted ? lf_slice_sites(part->extent) / 2 / LF_TILE : 0};
    c->capacity = choose_capacity(c, buffer_bytes);
    const size_t slots = (size_t)c->capacity * LF_TILE, records = slots * (size_t)c->record_strips,
                 spans = is_sorted ? records : slots;
    lf_context *context = field->owned.context;
    LF_TRY(LF_BORROW(context, c->numbers, (size_t)(c->strips * c->capacity) * c->tile_reals));
    LF_TRY(LF_BORROW(context, c->part.offsets, spans));
    LF_TRY(LF_BORROW(context, c->part.lengths, spans));
    LF_TRY(LF_BORROW(context, c->places, records));
    if (is_sorted)
        LF_TRY(LF_BORROW(context, c->keys, records));
    c->part.bytes = lf_borrow_array(context, records, lf_encoding_record_bytes(e));
    return c->part.bytes ? LF_OK : LF_ERR_MEMORY;
}

static int64_t tile_in_field(const lf_chunk *c, int strip, int64_t tile)
{
    const int64_t number = c->first + tile - (strip == EVEN_TIME_STRIP ? c->lag : 0);
    return number < 0 ? number + c->field_tiles : number;
}

bool lf_chunk_locate(const lf_chunk *c, int strip, int64_t slot, int at[4])
{
    const int64_t site = 2 * (tile_in_field(c, strip, slot / LF_TILE) * LF_TILE + slot % LF_TILE);
    if (site >= c->field->lattice->part.sites)
        return false;
    lf_lattice_locate(c->field->lattice, site, at);
    at[0] += (at[1] ^ at[2] ^ at[3] ^ strip) & 1;
    return true;
}

/* Returns where the bytes will be in the part. */
static uint32_t add_span(lf_chunk *c, int64_t start, size_t bytes)
{
    lf_file_part *p = &c->part;
    const int64_t offset = c->section->offset + start;
    if (!p->spans || p->offsets[p->spans - 1] + p->lengths[p->spans - 1] != offset) {
        p->offsets[p->spans] = offset;
        p->lengths[p->spans++] = 0;
    }
    p->lengths[p->spans - 1] += (int)bytes;
    p->count += bytes;
    return (uint32_t)(p->count - bytes);
}

/* The even and the odd site of a slot are neighbours in the file. */
static void plan_by_site(lf_chunk *c)
{
    const lf_section *s = c->section;
    const int *d = c->field->lattice->shape.dims, slices = s->slices ? s->slices : d[3];
    const size_t site_bytes = lf_encoding_site_bytes(&s->encoding),
                 record_bytes = lf_encoding_record_bytes(&s->encoding);
    const int64_t slots = c->tiles * LF_TILE;
    for (int64_t slot = 0; slot < slots; slot++) {
        int at[4] = {0};
        const bool is_stored =
            lf_chunk_locate(c, 0, slot, at) && at[3] >= s->first_slice && at[3] - s->first_slice < slices;
        const int64_t pair =
            (at[0] & ~1) + d[0] * (at[1] + d[1] * (at[2] + (int64_t)d[2] * (at[3] - s->first_slice)));
        const size_t start = is_stored ? add_span(c, pair * (int64_t)site_bytes, 2 * site_bytes) : 0;
        for (int strip = 0; strip < c->record_strips; strip++) {
            const int record = s->encoding.order == LF_BY_SITE ? strip / 2 : 3 - strip / 2;
            c->places[strip * slots + slot] =
                is_stored ? (uint32_t)(start + (size_t)((at[0] ^ strip) & 1) * site_bytes +
                                       (size_t)record * record_bytes)
                          : LF_NOWHERE;
        }
    }
}

/* An odd site has, for t, x, y and z in turn, the link that leaves it and the one that arrives. */
static uint64_t odd_site_record(const int d[4], int at[4], int mu, bool arrives)
{
    at[mu] = (at[mu] + arrives) % d[mu];
    const int64_t site = at[2] + d[2] * (at[1] + d[1] * (at[0] + (int64_t)d[0] * at[3]));
    return (uint64_t)(site / 2 * 8 + (mu + 1) % 4 * 2 + arrives);
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void plan_by_odd_site(lf_chunk *c)
{
    const size_t record_bytes = lf_encoding_record_bytes(&c->section->encoding);
    const int *dims = c->field->lattice->shape.dims;
    const int64_t slots = c->tiles * LF_TILE;
    size_t count = 0;
    for (int64_t slot = 0; slot < slots; slot++)
        for (int strip = 0, at[4]; strip < c->record_strips; strip++) {
            c->places[strip * slots + slot] = LF_NOWHERE;
            if (lf_chunk_locate(c, strip, slot, at))
                c->keys[count++] = odd_site_record(dims, at, strip / 2, strip % 2 == 0) << SLOT_BITS |
                                   (uint64_t)(strip * slots + slot);
        }
    qsort(c->keys, count, sizeof *c->keys, ascending);
    for (size_t i = 0; i < count; i++)
        c->places[c->keys[i] % (1 << SLOT_BITS)] =
            add_span(c, (int64_t)((c->keys[i] >> SLOT_BITS) * record_bytes), record_bytes);
}

bool lf_chunk_advance(lf_chunk *c)
{
    c->first += c->tiles;
    c->tiles = c->field_tiles - c->first < c->capacity ? c->field_tiles - c->first : c->capacity;
    c->part.spans = 0;
    c->part.count = 0;
    (c->keys ? plan_by_odd_site : plan_by_site)(c);
    return c->tiles > 0;
}

lf_status lf_chunk_transfer(const lf_chunk *c, bool into_field)
{
    lf_context *context = c->field->owned.context;
    const lf_layout *l = &c->field->layout;
    const size_t tile_bytes = c->tile_reals * sizeof(double),
                 pitch = c->field->params.kind == LF_SPINOR ? l->bytes : l->direction;
    if (into_field)
        lf_field_touch(c->field);
    for (int strip = 0; strip < c->strips; strip++)
        /* A strip that lags may go round the end of the field. */
        for (int64_t done = 0, run; done < c->tiles; done += run) {
            const int64_t tile = tile_in_field(c, strip, done);
            char *there = c->field->arrays[0] + (size_t)(strip / 2) * pitch + l->parity[strip % 2] +
                          (size_t)tile * tile_bytes,
                 *here = (char *)c->numbers + (size_t)(strip * c->capacity + done) * tile_bytes;
            run = c->tiles - done < c->field_tiles - tile ? c->tiles - done : c->field_tiles - tile;
            LF_TRY(LF_DEVICE(context, copy, into_field ? there : here, into_field ? here : there,
                             (size_t)run * tile_bytes, context->stream));
        }
    return LF_DEVICE(context, wait, context->stream);
}
