/* Outputs of text, such as generated source and plots. */
#include "qcd/io/output.h"
#include "runtime/core/frame.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool already_holds(const char *path, const char *text)
{
    lf_text old = {0};
    const bool holds = lf_text_load(&old, path, strlen(text)) && !old.failed && old.length == strlen(text) &&
                       memcmp(lf_text_string(&old), text, old.length) == 0;
    lf_text_free(&old);
    return holds;
}

/* Appending keeps what a redirected standard stream has had so far. */
static lf_status write_stream(lf_context *context, const char *path, const char *text)
{
    FILE *stream = fopen(path, "ae");
    const bool is_written = stream && fputs(text, stream) >= 0;
    return stream && !fclose(stream) && is_written ? LF_OK : lf_file_cannot_write(context);
}

static lf_status fill(const lf_file *draft, void *text)
{
    return lf_piece_write(draft->descriptor, 0, (lf_piece){text, strlen(text)})
               ? LF_OK
               : lf_file_cannot_write(draft->context);
}

/* With no `text` it only checks. */
static lf_status save(lf_context *context, const char *path, const char *text)
{
    LF_TRY(lf_output_agree(context, path, NULL, 0));
    if (context->info.rank)
        return LF_OK;
    LF_TRY(lf_inputs_protect(context, path, LF_TEXT_FILE));
    if (lf_file_is_stream(path))
        return text ? write_stream(context, path, text) : LF_OK;
    /* An unchanged file keeps its date, so that make does not compile it again. */
    if (text && already_holds(path, text))
        return LF_OK;
    return lf_file_create_alone(context, path, text ? fill : NULL, (void *)text);
}

lf_status lf_file_save_text(lf_context *context, const char *path, const char *text)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    LF_STEP(LF_NOT_NULL(context, text));
    return lf_leave(&frame, lf_file_prefix_error(context, path, save(context, path, text)));
}

lf_status lf_file_check_save_text(lf_context *context, const char *path)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    return lf_leave(&frame, lf_file_prefix_error(context, path, save(context, path, NULL)));
}
