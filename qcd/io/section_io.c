#include "qcd/io/section_io.h"

#include "qcd/io/checksum.h"
#include "runtime/core/frame.h"

static lf_status total_findings(const lf_chunk *chunk, lf_scan *scan)
{
    const lf_lattice *lattice = chunk->field->lattice;
    const lf_encoding *e = &chunk->section->encoding;
    lf_reduction totals[] = {{LF_REDUCE_SUM, .digit = {scan->own.unit_rows}},
                             {LF_REDUCE_SUM, .digit = {scan->own.open_rows}},
                             {LF_REDUCE_SUM, .digit = {scan->own.changed}}};
    LF_TRY(lf_ranks_reduce(&lattice->context->ranks, (lf_agreement){"the file's rows", 0}, totals,
                           LF_COUNT(totals)));
    const int64_t rows = lattice->volume * lf_encoding_records(e) * e->rows,
                  boundary_rows = lf_slice_sites(lattice->shape.dims) * e->rows;
    scan->has_open_time = totals[1].digit[0] == boundary_rows && totals[0].digit[0] > 0;
    scan->is_exact = !totals[2].digit[0];
    scan->unit_share = (double)totals[0].digit[0] / (double)(rows - scan->has_open_time * boundary_rows);
    return LF_OK;
}

static lf_status start(const lf_field *field, const lf_section *section, size_t buffer_bytes, lf_chunk *chunk)
{
    LF_TRY(lf_chunk_borrow(field, section, buffer_bytes, chunk));
    const int64_t layout[] = {section->offset, section->bytes, section->encoding.order, chunk->capacity};
    return lf_ranks_agree(&field->owned.context->ranks,
                          lf_agreement_on("the file's layout or the buffer's size", layout, sizeof layout),
                          NULL);
}

lf_status lf_section_read(const lf_file *file, const lf_section *section, size_t buffer_bytes,
                          lf_field *field, bool fills, lf_scan *scan)
{
    if (file->context->rehearsal)
        return LF_REFUSE(file->context, "a dry run reads no data");
    lf_frame frame = lf_enter_locally(file->context);
    lf_partial_checksum partial = {.context = file->context,
                                   .section = section,
                                   .sites_before =
                                       section->first_slice * lf_slice_sites(field->lattice->shape.dims)};
    lf_chunk chunk;
    *scan = (lf_scan){0};
    LF_STEP(start(field, section, buffer_bytes, &chunk));
    while (lf_chunk_advance(&chunk)) {
        LF_STEP(lf_file_read(file, &chunk.part));
        lf_checksum_add(&partial, &chunk.part);
        lf_chunk_decode(&chunk, &scan->own);
        if (fills)
            LF_STEP(lf_chunk_transfer(&chunk, true));
    }
    LF_STEP(lf_checksum_finish(&partial, &scan->checksum));
    return lf_leave(&frame, total_findings(&chunk, scan));
}

lf_status lf_section_write(const lf_file *file, lf_section *section, size_t buffer_bytes,
                           const lf_field *field)
{
    lf_frame frame = lf_enter_locally(file->context);
    lf_error *error = &file->context->error;
    lf_partial_checksum partial = {.context = file->context, .section = section};
    lf_findings findings = {0};
    lf_chunk chunk;
    LF_STEP(start(field, section, buffer_bytes, &chunk));
    LF_STEP(lf_context_wait(file->context));
    while (lf_chunk_advance(&chunk)) {
        LF_STEP(lf_chunk_transfer(&chunk, false));
        lf_chunk_encode(&chunk, &findings);
        if (lf_findings_expect_finite(field, &findings, LF_ERR_NUMERIC))
            return lf_leave(&frame, LF_FAIL(error, LF_ERR_NUMERIC, "not written: %s", error->message));
        lf_checksum_add(&partial, &chunk.part);
        LF_STEP(lf_file_write(file, &chunk.part));
    }
    return lf_leave(&frame, lf_checksum_finish(&partial, &section->checksum));
}

lf_status lf_section_dry_run(const lf_field *field, const lf_encoding *encoding, size_t buffer_bytes,
                             lf_scan *scan)
{
    lf_frame frame = lf_enter_locally(field->owned.context);
    const lf_section section = {.encoding = *encoding};
    lf_chunk chunk;
    *scan = (lf_scan){0};
    LF_STEP(start(field, &section, buffer_bytes, &chunk));
    LF_STEP(lf_context_wait(field->owned.context));
    while (!field->owned.context->rehearsal && lf_chunk_advance(&chunk)) {
        LF_STEP(lf_chunk_transfer(&chunk, false));
        lf_chunk_round_trip(&chunk, &scan->own);
    }
    return lf_leave(&frame, total_findings(&chunk, scan));
}

lf_status lf_section_plain_copy(const lf_field *field, lf_field **copy)
{
    const lf_field_params *p = &field->params;
    const lf_field_params wanted = {.size = sizeof wanted, .kind = p->kind, .nc = p->nc, .ns = p->ns};
    lf_field plain;
    *copy = NULL;
    LF_TRY(lf_field_outline(field->lattice, &wanted, &plain));
    if (lf_storage_equal(p, &plain.params) && p->parity == LF_BOTH && !lf_field_is_remote(field))
        return LF_OK;
    return lf_field_clone(field, &wanted, copy);
}

lf_status lf_findings_expect_finite(const lf_field *field, const lf_findings *findings, lf_status failure)
{
    static const char *const links[] = {"x link", "y link", "z link", "t link"};
    const lf_field_kind kind = field->params.kind;
    const int *at = findings->bad_at;
    if (!findings->has_bad)
        return LF_OK;
    return LF_FAIL(&field->owned.context->error, failure, "the %s at site %d,%d,%d,%d holds NaN or infinity",
                   kind == LF_LINKS    ? links[findings->bad_direction]
                   : kind == LF_SPINOR ? "spinor"
                                       : "matrix",
                   at[0], at[1], at[2], at[3]);
}
