#include "qcd/io/output.h"

#include "runtime/core/frame.h"
#include "runtime/core/params.h"

#include <string.h>
#include <unistd.h>

lf_status lf_output_params(lf_context *context, const lf_write_params *given, lf_write_params *p)
{
    LF_TRY(lf_params_import(context, p, sizeof *p, given, "lf_write_params"));
    if ((unsigned)p->format > LF_FORMAT_OPENQCD)
        return LF_REFUSE(context, "the format is %d, which is no lf_file_format", (int)p->format);
    if ((unsigned)p->order > LF_SPIN_FASTEST)
        return LF_REFUSE(context, "the order is %d, which is no lf_propagator_order", (int)p->order);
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

lf_status lf_output_agree(lf_context *context, const char *path, const int64_t *facts, int count)
{
    LF_TRY(lf_ranks_agree(&context->ranks, lf_agreement_on("the output's path", path, strlen(path)), NULL));
    return count
               ? lf_ranks_agree(
                     &context->ranks,
                     lf_agreement_on("the parameters of writing", facts, (size_t)count * sizeof *facts), NULL)
               : LF_OK;
}

/* Only the first rank looks at the path, since it alone replaces what is there. */
lf_status lf_output_create(lf_context *context, const char *path, lf_file_kind kind, lf_file_filler *fill,
                           void *data)
{
    if (context->rehearsal)
        return LF_OK;
    if (context->info.rank)
        return lf_file_create(context, path, fill, data);
    LF_TRY(lf_inputs_protect(context, path, kind));
    lf_known_input *replaced = fill ? lf_inputs_find(context, path) : NULL;
    LF_TRY(lf_file_create(context, path, fill, data));
    /* The new file is now all that is left of that input, so it is protected in its turn. */
    struct stat successor;
    if (replaced && !stat(path, &successor))
        replaced->identity = successor;
    return LF_OK;
}

lf_status lf_file_check_apart(lf_context *context, const char *path, const char *other)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    for (int i = 0; i < 2; i++) {
        const char *name = i ? other : path;
        lf_ranks_note(&context->ranks, name ? name : "", name ? strlen(name) : 0);
    }
    if (path && other && lf_same_file(path, other))
        return lf_leave(&frame, LF_REFUSE(context, "%s and %s are one file, and each needs a file of its own",
                                          path, other));
    return lf_leave(&frame, LF_OK);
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
        status = lf_section_write(file, &section, buffer_bytes, field);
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
