#include "qcd/jobs/spectrum/files.h"

#include "qcd/jobs/spectrum/keywords.h"
#include "runtime/core/frame.h"
#include "runtime/core/replace.h"
#include "runtime/core/stop.h"
#include "runtime/core/workspace.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

static lf_status cannot_read(lf_context *context, const char *path)
{
    return LF_FAIL(&context->error, LF_ERRNO_STATUS(LF_ERR_INPUT), "%s: cannot read it: %s", path,
                   strerror(errno));
}

lf_status lf_spectrum_load_plan(lf_job *job, lf_spectrum_plan *plan)
{
    lf_context *context = job->owned.context;
    lf_text bytes = {0};
    const char *origin;
    lf_status status = lf_job_file_load(job, &bytes, &origin);
    if (!status)
        status = lf_spectrum_plan_parse(plan, &bytes, origin, job->options, &context->error);
    lf_text_free(&bytes);
    LF_TRY(status);
    return lf_ranks_agree(&context->ranks, (lf_agreement){"the job", lf_hash(&plan->record)}, NULL);
}

/* Adds the path of one propagator to `taken`, an object whose keys are those so far. */
static lf_status check_saved(const lf_job *job, const char *path, json_t *taken)
{
    lf_context *context = job->owned.context;
    const char *other = lf_options_text(job->options, "output", 0);
    if (json_object_get(taken, path))
        return LF_REFUSE(
            context,
            "two propagators would be saved as %s; give each quark its own \"save\", with " LF_FILE_MARK
            " in it for the gauge file's path",
            path);
    bool is_taken = other && lf_same_file(path, other);
    for (int i = 0; !is_taken && !access(path, F_OK) && (other = lf_options_text(job->options, "files", i));
         i++)
        is_taken = lf_same_file(path, other);
    if (is_taken)
        return LF_REFUSE(context, "a propagator would be saved over %s", other);
    return json_object_set_new_nocheck(taken, path, json_true()) ? LF_NO_MEMORY(&context->error) : LF_OK;
}

static lf_status check_file(const lf_job *job, const lf_spectrum_plan *plan, const char *file, json_t *taken)
{
    lf_context *context = job->owned.context;
    struct stat entry;
    if (stat(file, &entry) || access(file, R_OK))
        return cannot_read(context, file);
    if (!S_ISREG(entry.st_mode))
        return LF_FAIL(&context->error, LF_ERR_INPUT, "%s: it is %s", file,
                       lf_special_file_name(entry.st_mode));
    lf_status status = LF_OK;
    for (const lf_planned_quark *q = plan->quarks; !status && q < plan->quarks + plan->quark_count; q++) {
        if (!lf_options_given(q->options, "save"))
            continue;
        lf_options *options;
        status = lf_options_from_keys(q->keys, file, &options, &context->error);
        if (!status)
            status = check_saved(job, lf_options_text(options, "save", 0), taken);
        lf_options_destroy(options);
    }
    return status;
}

lf_status lf_spectrum_check_files(lf_job *job, const lf_spectrum_plan *plan)
{
    json_t *taken = json_object();
    lf_status status = LF_OK;
    const char *file;
    for (int i = 0; !status && (file = lf_options_text(job->options, "files", i)); i++)
        status = check_file(job, plan, file, taken);
    json_decref(taken);
    return status;
}

static lf_status add_up(lf_context *context, const char *path, FILE *file, lf_file_digest *digest)
{
    enum { CHUNK = 1 << 20 };
    lf_frame frame = lf_enter_locally(context);
    Bytef *bytes;
    LF_STEP(LF_BORROW(context, bytes, CHUNK));
    *digest = (lf_file_digest){.adler32 = 1};
    for (size_t count; (count = fread(bytes, 1, CHUNK, file));) {
        LF_STEP(lf_context_check_stop(context));
        digest->bytes += (int64_t)count;
        digest->crc32 = (uint32_t)crc32_z(digest->crc32, bytes, count);
        digest->adler32 = (uint32_t)adler32_z(digest->adler32, bytes, count);
    }
    return lf_leave(&frame, ferror(file) ? cannot_read(context, path) : LF_OK);
}

lf_status lf_file_take_digest(lf_context *context, const char *path, lf_file_digest *digest)
{
    *digest = (lf_file_digest){0};
    if (!context->info.rank) {
        FILE *file = fopen(path, "rbe");
        if (!file)
            return cannot_read(context, path);
        const lf_status status = add_up(context, path, file, digest);
        fclose(file);
        LF_TRY(status);
    }
    lf_frame frame = lf_enter_locally(context);
    lf_file_digest *all;
    LF_STEP(LF_BORROW(context, all, context->info.ranks));
    LF_STEP(lf_context_gather(context, digest, all, sizeof *digest));
    *digest = all[0];
    return lf_leave(&frame, LF_OK);
}
