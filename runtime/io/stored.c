#include "runtime/io/stored.h"

#include "generator/storage.h"
#include "runtime/io/last_row.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t matrix_reals(const lf_encoding *encoding)
{
    return 2 * (size_t)encoding->rows * (size_t)encoding->nc;
}

static size_t matrix_count(const lf_stored *stored)
{
    return (size_t)stored->lattice->part.sites * (size_t)lf_encoding_matrices(&stored->encoding);
}

static size_t real_count(const lf_stored *stored)
{
    return matrix_count(stored) * matrix_reals(&stored->encoding);
}

static inline double real_at(const lf_stored *stored, size_t i)
{
    const bool is_swapped = lf_encoding_is_swapped(&stored->encoding);
    union {
        uint32_t narrow_bits;
        uint64_t wide_bits;
        float narrow;
        double wide;
    } real;
    if (stored->encoding.precision == LF_SINGLE) {
        memcpy(&real, (const float *)stored->numbers + i, sizeof(float));
        real.narrow_bits = is_swapped ? __builtin_bswap32(real.narrow_bits) : real.narrow_bits;
        return real.narrow;
    }
    memcpy(&real, (const double *)stored->numbers + i, sizeof(double));
    real.wide_bits = is_swapped ? __builtin_bswap64(real.wide_bits) : real.wide_bits;
    return real.wide;
}

size_t lf_encoding_site_bytes(const lf_encoding *encoding)
{
    return matrix_reals(encoding) *
           (size_t)(lf_encoding_matrices(encoding) * lf_real_bytes(encoding->precision));
}

size_t lf_stored_bytes(const lf_stored *stored)
{
    return (size_t)stored->lattice->part.sites * lf_encoding_site_bytes(&stored->encoding);
}

lf_status lf_stored_allocate(lf_stored *stored)
{
    stored->numbers = malloc(lf_stored_bytes(stored));
    return stored->numbers ? LF_OK : LF_NO_MEMORY(&stored->lattice->context->error);
}

lf_file_part lf_stored_part(const lf_stored *stored, const char *path, int64_t offset)
{
    return (lf_file_part){path, offset, lf_encoding_site_bytes(&stored->encoding), stored->lattice,
                          stored->numbers};
}

void lf_stored_reorder(lf_stored *stored, bool big_endian)
{
    if (stored->encoding.is_big_endian == big_endian)
        return;
    stored->encoding.is_big_endian = big_endian;
    const size_t count = real_count(stored);
    uint32_t *narrow = stored->numbers;
    uint64_t *wide = stored->numbers;
    if (stored->encoding.precision == LF_SINGLE)
        for (size_t i = 0; i < count; i++)
            narrow[i] = __builtin_bswap32(narrow[i]);
    else
        for (size_t i = 0; i < count; i++)
            wide[i] = __builtin_bswap64(wide[i]);
}

lf_status lf_stored_complete(lf_stored *stored)
{
    const int nc = stored->encoding.nc;
    if (stored->encoding.rows == nc)
        return LF_OK;
    lf_stored whole = {
        {stored->encoding.kind, nc, nc, LF_DOUBLE, LF_HOST_IS_BIG_ENDIAN}, stored->lattice, NULL};
    LF_TRY(lf_stored_allocate(&whole));
    const size_t count = matrix_count(stored), given = matrix_reals(&stored->encoding);
#pragma omp parallel for num_threads(stored->lattice->context->device.host_threads)
    for (size_t m = 0; m < count; m++) {
        double *matrix = (double *)whole.numbers + m * matrix_reals(&whole.encoding);
        for (size_t i = 0; i < given; i++)
            matrix[i] = real_at(stored, m * given + i);
        lf_last_row_rebuild(nc, matrix);
    }
    free(stored->numbers);
    *stored = whole;
    return LF_OK;
}

lf_status lf_stored_expect_finite(const lf_stored *stored, lf_status failure)
{
    const size_t count = real_count(stored);
    size_t i = 0;
    while (i < count && isfinite(real_at(stored, i)))
        i++;
    if (i == count)
        return LF_OK;
    static const char *const links[] = {"x link", "y link", "z link", "t link"};
    const size_t matrix = i / matrix_reals(&stored->encoding);
    int at[4];
    lf_lattice_locate(stored->lattice, (int64_t)matrix / lf_encoding_matrices(&stored->encoding), at);
    return LF_FAIL(
        &stored->lattice->context->error, failure, "the %s at site %d,%d,%d,%d holds NaN or infinity",
        stored->encoding.kind == LF_LINKS ? links[matrix % 4] : "matrix", at[0], at[1], at[2], at[3]);
}

lf_status lf_stored_unit_share(const lf_stored *stored, double *share)
{
    /* Well above the drift of links that were evolved in single precision. */
    const double tolerance = 1e-4;
    const size_t row_reals = 2 * (size_t)stored->encoding.nc, rows = real_count(stored) / row_reals;
    int64_t unit_rows = 0;
#pragma omp parallel for reduction(+ : unit_rows) num_threads(stored->lattice->context->device.host_threads)
    for (size_t row = 0; row < rows; row++) {
        double norm = 0;
        for (size_t i = 0; i < row_reals; i++) {
            const double real = real_at(stored, row * row_reals + i);
            norm += real * real;
        }
        unit_rows += fabs(norm - 1) < tolerance;
    }
    lf_tally totals[] = {{LF_TALLY_SUM, .digit = {unit_rows}}, {LF_TALLY_SUM, .digit = {rows}}};
    LF_TRY(lf_job_combine(stored->lattice->context, (lf_subject){"the file's rows", 0}, totals, 2));
    *share = (double)totals[0].digit[0] / (double)totals[1].digit[0];
    return LF_OK;
}

lf_status lf_stored_make_field(lf_stored *stored, lf_field **field)
{
    const lf_encoding *e = &stored->encoding;
    const lf_field_params params = {.size = sizeof params, .kind = e->kind, .nc = e->nc};
    lf_stored_reorder(stored, LF_HOST_IS_BIG_ENDIAN);
    LF_TRY(lf_field_create(stored->lattice, &params, field));
    return lf_field_upload(*field, stored->numbers, e->precision);
}
