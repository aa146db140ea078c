#include "runtime/compile/kept_source.h"

#include "runtime/backend/environment.h"
#include "runtime/core/inputs.h"
#include "runtime/core/replace.h"
#include "runtime/core/trace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Leaves room, in a file's name, for the build and for the ending of a draft. */
enum { LONGEST_STEM = 180 };

static lf_status refuse_folder(lf_context *context)
{
    return LF_FAIL(&context->error, LF_ERRNO_STATUS(LF_ERR_OUTPUT),
                   "cannot keep the generated source in %s: %s", context->source_dir.data, strerror(errno));
}

lf_status lf_kept_source_open(lf_context *context)
{
    const char *given = context->params.source_dir;
    const char *path = given && *given ? given : lf_environment("LATFORGE_SOURCE_DIR", NULL);
    context->params.source_dir = NULL;
    /* All ranks have the same source. */
    if (!path || context->info.rank)
        return LF_OK;
    lf_text_print(&context->source_dir, "%s", path);
    LF_TRY(lf_text_check(&context->source_dir, &context->error));
    context->params.source_dir = context->source_dir.data;
    lf_make_folders(context->source_dir.data, 0777);
    context->source_folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return context->source_folder < 0 ? refuse_folder(context) : LF_OK;
}

void lf_kept_source_close(lf_context *context)
{
    if (context->source_folder >= 0)
        close(context->source_folder);
    lf_text_free(&context->source_dir);
}

lf_status lf_kept_source_write(lf_context *context, const char *name, lf_build build, const char *source)
{
    if (context->source_folder < 0)
        return LF_OK;
    char file[NAME_MAX + 1];
    int length = snprintf(file, sizeof file, "%.*s", LONGEST_STEM, name);
    if (name[length])
        length += sprintf(file + length, "-%016" PRIx64, lf_hash_bytes(name, strlen(name)));
    if (memcmp(&build, &lf_default_build, sizeof build) != 0)
        length += sprintf(file + length, "-form%d-%dx%d", build.form, build.max_threads, build.min_blocks);
    sprintf(file + length, ".cu");
    char path[PATH_MAX + sizeof file];
    snprintf(path, sizeof path, "%s/%s", context->source_dir.data, file);
    if (lf_inputs_protect(context, path, LF_TEXT_FILE))
        return LF_REFUSE(context, "%s: %s", path, context->error.message);
    if (!lf_file_replace(context->source_folder, file, &(lf_piece){source, strlen(source)}, 1,
                         LF_FILE_DURABLE))
        return refuse_folder(context);
    lf_log(context, LF_LOG_INFO, "wrote %s/%s", context->source_dir.data, file);
    return LF_OK;
}
