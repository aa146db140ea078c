#include "runtime/io/output.h"

#include <unistd.h>

lf_status lf_output_params(lf_context *context, const lf_write_params *given, lf_write_params *p)
{
    LF_TRY(lf_params_import(context, p, sizeof *p, given, "lf_write_params"));
    if ((unsigned)p->format > LF_FORMAT_OPENQCD)
        return LF_REFUSE(context, "the format is %d, which is no lf_file_format", (int)p->format);
    if (p->precision && p->precision != LF_DOUBLE && p->precision != LF_SINGLE)
        return LF_REFUSE(context, "the precision is %s; allowed in a file: double, single",
                         lf_vocabulary_name(&lf_precisions, p->precision));
    return LF_OK;
}

lf_status lf_output_expect(const lf_field *field, lf_field_kind kind, const char *path, const char *caller)
{
    LF_TRY(lf_field_expect(field, kind, caller));
    LF_TRY(lf_lattice_expect_plain(field->lattice, caller));
    return path ? LF_OK : LF_REFUSE(field->owned.context, "%s: path is NULL", caller);
}

lf_status lf_output_write(const lf_file *file, int64_t *position, lf_section section, size_t buffer_bytes,
                          const lf_field *field, lf_framer *print, const void *data)
{
    enum { TRIAL, BEFORE, AFTER, TRIAL_AFTER, TEXTS };
    lf_text texts[TEXTS] = {0};
    section.bytes = lf_section_bytes(&section, field->lattice->shape.dims);
    print(&section, data, &texts[TRIAL], &texts[TRIAL_AFTER]);
    section.offset = *position + (int64_t)texts[TRIAL].length;
    lf_status status = lf_text_check(&texts[TRIAL], &file->context->error);
    if (!status)
        status = lf_flow_out(file, &section, buffer_bytes, field);
    print(&section, data, &texts[BEFORE], &texts[AFTER]);
    if (!status)
        status = lf_file_write_text(file, *position, &texts[BEFORE]);
    if (!status)
        status = lf_file_write_text(file, section.offset + section.bytes, &texts[AFTER]);
    *position = section.offset + section.bytes + (int64_t)texts[AFTER].length;
    for (int i = 0; i < TEXTS; i++)
        lf_text_free(&texts[i]);
    return status;
}

void lf_context_abandon_write(const lf_context *context)
{
    const char *path = context ? context->draft_path : NULL;
    if (path)
        unlink(path);
}
