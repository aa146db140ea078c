#include "runtime/comm/file_part.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static size_t bytes_of(const lf_file_part *part)
{
    return part->site_bytes * (size_t)part->lattice->part.sites;
}

static lf_status transfer(const lf_file_part *part, bool writes)
{
    lf_context *context = part->lattice->context;
    lf_network *network = lf_job_network(context);
    LF_TRY(lf_job_meet(context, (lf_subject){"the file's layout", (uint64_t)part->offset + part->site_bytes},
                       NULL));
    if (lf_job_check(context, network->transfer_file(network, part, writes)))
        return LF_FAIL(&context->error, writes ? LF_ERR_OUTPUT : LF_ERR_INPUT, "cannot %s: %s",
                       writes ? "write" : "read", context->error.message);
    return lf_job_meet(context, (lf_subject){"the file", 0}, NULL);
}

lf_status lf_file_part_read(const lf_file_part *part, int descriptor)
{
    lf_context *context = part->lattice->context;
    if (context->job)
        return transfer(part, false);
    for (size_t done = 0; done < bytes_of(part);) {
        const ssize_t got =
            pread(descriptor, (char *)part->sites + done, bytes_of(part) - done, part->offset + (off_t)done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return LF_FAIL(&context->error, LF_ERR_INPUT, "cannot read: %s",
                           got ? strerror(errno) : "the file shrank");
        done += got < 0 ? 0 : (size_t)got;
    }
    return LF_OK;
}

static lf_status cannot_write(lf_context *context)
{
    return LF_FAIL(&context->error, LF_ERR_OUTPUT, "cannot write: %s", strerror(errno));
}

static lf_status fill_draft(const lf_file_part *part, const void *header, const lf_draft *draft)
{
    lf_context *context = part->lattice->context;
    if (draft && !lf_draft_append(draft, (lf_piece){header, (size_t)part->offset}))
        return cannot_write(context);
    if (!context->job)
        return draft && lf_draft_append(draft, (lf_piece){part->sites, bytes_of(part)})
                   ? LF_OK
                   : cannot_write(context);
    lf_text name = {0};
    lf_text_print(&name, "%s", draft ? draft->temporary : "");
    lf_status status = lf_text_check(&name, &context->error);
    if (!status)
        status = lf_job_broadcast(context, &name, 0);
    lf_file_part drafted = *part;
    drafted.path = name.data;
    if (!status)
        status = transfer(&drafted, true);
    lf_text_free(&name);
    return status;
}

lf_status lf_file_part_write(const lf_file_part *part, const void *header)
{
    lf_context *context = part->lattice->context;
    lf_draft draft;
    if (context->info.rank)
        return fill_draft(part, header, NULL);
    if (!lf_draft_open(&draft, AT_FDCWD, part->path, LF_FILE_DURABLE))
        return cannot_write(context);
    const lf_status status = fill_draft(part, header, &draft);
    return lf_draft_close(&draft, !status) || status ? status : cannot_write(context);
}
