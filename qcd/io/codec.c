#include "qcd/io/codec.h"

#include "qcd/io/last_row.h"
#include "runtime/backend/float_mode.h"

#include <math.h>
#include <string.h>

/* Well above the drift of links that were evolved in single precision. */
#define UNIT_TOLERANCE 1e-4

/* In reals, from one element of a site to its next. */
enum { ELEMENT_PITCH = 2 * LF_TILE };

/* Less work than this is not worth waking threads for. */
enum { SHARED_BYTES = 1 << 18 };

static int threads_for(const lf_chunk *c)
{
    return c->part.count < SHARED_BYTES ? 1 : c->field->owned.context->device.host_threads;
}

static void swap_bytes(const lf_chunk *c)
{
    const lf_encoding *e = &c->section->encoding;
    uint32_t *words = c->part.bytes;
    const size_t count = c->part.count / sizeof *words;
    const bool is_double = e->precision == LF_DOUBLE;
    if (!lf_encoding_is_swapped(e))
        return;
#pragma omp parallel for num_threads(threads_for(c))
    for (size_t i = 0; i < count; i += 2) {
        const uint32_t first = __builtin_bswap32(words[i]), second = __builtin_bswap32(words[i + 1]);
        words[i] = is_double ? second : first;
        words[i + 1] = is_double ? first : second;
    }
}

static double *numbers_of(const lf_chunk *c, int strip, int64_t slot)
{
    return c->numbers + (size_t)(strip * c->capacity + slot / LF_TILE) * c->tile_reals + slot % LF_TILE * 2;
}

static uint32_t place_of(const lf_chunk *c, int strip, int64_t slot)
{
    return c->places[strip * c->tiles * LF_TILE + slot];
}

static bool are_finite(const double *numbers, int count, size_t pitch)
{
    bool all = true;
    for (int i = 0; i < count; i++, numbers += pitch)
        all = all && isfinite(numbers[0]) && isfinite(numbers[1]);
    return all;
}

/* Returns the row's squared length. */
static inline double decode_row(const void *record, int row, int nc, bool is_double, double *to, size_t pitch)
{
    const double *doubles = (const double *)record + (is_double ? 2 * (size_t)row * (size_t)nc : 0);
    const float *floats = (const float *)record + 2 * (size_t)row * (size_t)nc;
    double squares[2] = {0, 0};
    for (int i = 0; i < nc; i++, to += pitch) {
        const double re = is_double ? doubles[2 * i] : floats[2 * i],
                     im = is_double ? doubles[2 * i + 1] : floats[2 * i + 1];
        to[0] = re;
        to[1] = im;
        squares[0] += re * re;
        squares[1] += im * im;
    }
    return squares[0] + squares[1];
}

/* Returns whether the new row is finite. */
static bool complete(int nc, double *numbers)
{
    double matrix[LF_MAX_LINK_NC * LF_MAX_LINK_NC][2];
    const int given = (nc - 1) * nc;
    for (int i = 0; i < given; i++)
        memcpy(matrix[i], numbers + i * ELEMENT_PITCH, sizeof *matrix);
    lf_last_row_rebuild(nc, (double *)matrix);
    for (int i = given; i < nc * nc; i++)
        memcpy(numbers + i * ELEMENT_PITCH, matrix[i], sizeof *matrix);
    return are_finite(numbers + given * ELEMENT_PITCH, nc, ELEMENT_PITCH);
}

static bool leaves_last_slice(const lf_chunk *c, int strip, int64_t slot)
{
    int at[4];
    return strip / 2 == 3 && lf_chunk_locate(c, strip, slot, at) &&
           at[3] == c->field->lattice->shape.dims[3] - 1;
}

/* Decodes one link, matrix or spinor, and counts its rows. Returns whether it is finite. */
static bool decode_record(const lf_chunk *c, int strip, int64_t slot, const void *record, int64_t *unit_rows,
                          int64_t *open_rows)
{
    const lf_encoding *e = &c->section->encoding;
    const int nc = e->nc;
    double *numbers = numbers_of(c, strip, slot), *to = numbers;
    bool is_finite = true;
    for (int row = 0; row < e->rows; row++, to += (size_t)nc * ELEMENT_PITCH) {
        const double norm = e->precision == LF_DOUBLE ? decode_row(record, row, nc, true, to, ELEMENT_PITCH)
                                                      : decode_row(record, row, nc, false, to, ELEMENT_PITCH);
        if (fabs(norm - 1) < UNIT_TOLERANCE)
            ++*unit_rows;
        else if (norm == 0)
            *open_rows += leaves_last_slice(c, strip, slot);
        else if (!isfinite(norm))
            is_finite = is_finite && are_finite(to, nc, ELEMENT_PITCH);
    }
    return (e->kind == LF_SPINOR || e->rows == nc || complete(nc, numbers)) && is_finite;
}

/* Decodes one site of a whole propagator into all members. Returns whether it is finite. */
static bool decode_propagator(const lf_chunk *c, int parity, int64_t slot, const void *record)
{
    const lf_encoding *e = &c->section->encoding;
    const int nc = e->nc, ns = c->field->params.ns;
    const size_t member_pitch = 2 * (size_t)c->capacity * c->tile_reals;
    bool is_finite = true;
    for (int row = 0; row < e->rows; row++) {
        const int sink = row / (ns * nc) * nc + row % nc, source_spin = row / nc % ns;
        double *to = numbers_of(c, 2 * source_spin * nc + parity, slot) + sink * ELEMENT_PITCH;
        decode_row(record, row, nc, e->precision == LF_DOUBLE, to, member_pitch);
        is_finite = is_finite && are_finite(to, nc, member_pitch);
    }
    return is_finite;
}

/* `number` is the slot's, times the number of strips, plus its strip's. */
static void note_bad(const lf_chunk *c, int64_t number, lf_findings *findings)
{
    if (findings->has_bad || number == INT64_MAX)
        return;
    const int strip = (int)(number % c->record_strips);
    findings->has_bad = lf_chunk_locate(c, strip, number / c->record_strips, findings->bad_at);
    findings->bad_direction = strip / 2;
}

void lf_chunk_decode(const lf_chunk *c, lf_findings *findings)
{
    const lf_encoding *e = &c->section->encoding;
    int64_t unit_rows = 0, open_rows = 0, bad = INT64_MAX;
    swap_bytes(c);
    if (c->part.count < (size_t)c->tiles * 2 * LF_TILE * lf_encoding_site_bytes(e))
        memset(c->numbers, 0, (size_t)(c->strips * c->capacity) * c->tile_reals * sizeof *c->numbers);
#pragma omp parallel for reduction(+ : unit_rows, open_rows) reduction(min : bad) num_threads(threads_for(c))
    for (int64_t tile = 0; tile < c->tiles; tile++) {
        femode_t mode;
        lf_float_mode_reset(&mode);
        for (int strip = 0; strip < c->record_strips; strip++)
            for (int64_t slot = tile * LF_TILE; slot < (tile + 1) * LF_TILE; slot++) {
                const uint32_t place = place_of(c, strip, slot);
                if (place == LF_NOWHERE)
                    continue;
                const void *record = (const char *)c->part.bytes + place;
                const bool is_finite = e->is_whole_propagator
                                           ? decode_propagator(c, strip, slot, record)
                                           : decode_record(c, strip, slot, record, &unit_rows, &open_rows);
                if (!is_finite && slot * c->record_strips + strip < bad)
                    bad = slot * c->record_strips + strip;
            }
        fesetmode(&mode);
    }
    findings->unit_rows += unit_rows;
    findings->open_rows += open_rows;
    note_bad(c, bad, findings);
}

/* Returns whether the record is finite. */
static bool encode_record(const lf_encoding *e, const double *numbers, void *record)
{
    double *doubles = record;
    float *floats = record;
    bool is_finite = true;
    for (int i = 0; i < 2 * e->rows * e->nc; i++) {
        const double real = numbers[(size_t)(i / 2) * ELEMENT_PITCH + i % 2];
        if (e->precision == LF_DOUBLE)
            doubles[i] = real;
        else
            floats[i] = (float)real;
        is_finite &= isfinite(e->precision == LF_DOUBLE ? real : floats[i]) != 0;
    }
    return is_finite;
}

void lf_chunk_encode(const lf_chunk *c, lf_findings *findings)
{
    int64_t bad = INT64_MAX;
#pragma omp parallel for reduction(min : bad) num_threads(threads_for(c))
    for (int64_t slot = 0; slot < c->tiles * LF_TILE; slot++) {
        femode_t mode;
        lf_float_mode_reset(&mode);
        for (int strip = 0; strip < c->record_strips; strip++) {
            const uint32_t place = place_of(c, strip, slot);
            if (place != LF_NOWHERE &&
                !encode_record(&c->section->encoding, numbers_of(c, strip, slot),
                               (char *)c->part.bytes + place) &&
                slot * c->record_strips + strip < bad)
                bad = slot * c->record_strips + strip;
        }
        fesetmode(&mode);
    }
    swap_bytes(c);
    note_bad(c, bad, findings);
}

/* Returns whether the record comes back as it was. */
static bool round_trip_record(const lf_chunk *c, int strip, int64_t slot, int64_t *unit_rows,
                              int64_t *open_rows)
{
    const lf_encoding *e = &c->section->encoding;
    const double *numbers = numbers_of(c, strip, slot);
    void *record = (char *)c->part.bytes + place_of(c, strip, slot);
    double before[LF_MAX_LINK_NC * LF_MAX_LINK_NC][2];
    for (int i = 0; i < e->nc * e->nc; i++)
        memcpy(before[i], numbers + i * ELEMENT_PITCH, sizeof *before);
    encode_record(e, numbers, record);
    decode_record(c, strip, slot, record, unit_rows, open_rows);
    bool is_same = true;
    for (int i = 0; i < e->nc * e->nc; i++, numbers += ELEMENT_PITCH)
        is_same = is_same && numbers[0] == before[i][0] && numbers[1] == before[i][1];
    return is_same;
}

void lf_chunk_round_trip(const lf_chunk *c, lf_findings *findings)
{
    int64_t unit_rows = 0, open_rows = 0, changed = 0;
#pragma omp parallel for reduction(+ : unit_rows, open_rows, changed) num_threads(threads_for(c))
    for (int64_t slot = 0; slot < c->tiles * LF_TILE; slot++)
        for (int strip = 0; strip < c->record_strips; strip++)
            if (place_of(c, strip, slot) != LF_NOWHERE)
                changed += !round_trip_record(c, strip, slot, &unit_rows, &open_rows);
    findings->unit_rows += unit_rows;
    findings->open_rows += open_rows;
    findings->changed += changed;
}
