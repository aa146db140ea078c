#include "runtime/comm/file_part.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static size_t bytes_of(const lf_file_part *part)
{
    return part->site_bytes * (size_t)part->lattice->part.sites;
}

/* Open MPI overruns a buffer on a long path, and ROMIO takes a colon for a file system's name. Those go by
 * way of the open `descriptor`; others by name, from which MPI may learn how to lock. */
static lf_status transfer(lf_file_part part, int descriptor, bool writes)
{
    lf_context *context = part.lattice->context;
    lf_network *network = lf_job_network(context);
    char alias[32];
    uint64_t is_awkward = strlen(part.path) > 160 || strchr(part.path, ':');
    snprintf(alias, sizeof alias, "/proc/self/fd/%d", descriptor);
    LF_TRY(lf_job_meet(context, (lf_subject){"the file's layout", (uint64_t)part.offset + part.site_bytes},
                       &is_awkward));
    part.path = is_awkward ? alias : part.path;
    if (lf_job_check(context, network->transfer_file(network, &part, writes)))
        return LF_FAIL(&context->error, writes ? LF_ERR_OUTPUT : LF_ERR_INPUT, "cannot %s: %s",
                       writes ? "write" : "read", context->error.message);
    return lf_job_meet(context, (lf_subject){"the file", 0}, NULL);
}

lf_status lf_file_read_at(int descriptor, int64_t offset, void *bytes, size_t count, lf_error *error)
{
    for (size_t done = 0; done < count;) {
        const ssize_t got = pread(descriptor, (char *)bytes + done, count - done, offset + (off_t)done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return LF_FAIL(error, LF_ERR_INPUT, "cannot read: %s", got ? strerror(errno) : "the file shrank");
        done += got < 0 ? 0 : (size_t)got;
    }
    return LF_OK;
}

lf_status lf_file_part_read(const lf_file_part *part, int descriptor)
{
    lf_context *context = part->lattice->context;
    return context->job
               ? transfer(*part, descriptor, false)
               : lf_file_read_at(descriptor, part->offset, part->sites, bytes_of(part), &context->error);
}

static lf_status cannot_write(lf_context *context)
{
    return LF_FAIL(&context->error, LF_ERR_OUTPUT, "cannot write: %s", strerror(errno));
}

/* MPI may report success after a short write, as on a full disk. */
static lf_status read_back(const lf_file_part *part, int descriptor)
{
    const lf_lattice *lattice = part->lattice;
    const size_t row_bytes = part->site_bytes * (size_t)lattice->part.extent[0];
    char piece[1 << 14];
    for (size_t done = 0, length; done < bytes_of(part); done += length) {
        const size_t within = done % row_bytes;
        const int64_t site =
            lf_lattice_locate(lattice, (int64_t)((done - within) / part->site_bytes), (int[4]){0});
        length = row_bytes - within < sizeof piece ? row_bytes - within : sizeof piece;
        if (pread(descriptor, piece, length,
                  part->offset + site * (int64_t)part->site_bytes + (int64_t)within) != (ssize_t)length ||
            memcmp(piece, (const char *)part->sites + done, length) != 0)
            return LF_FAIL(&lattice->context->error, LF_ERR_OUTPUT,
                           "cannot write: the file does not read back as written; the disk may be full");
    }
    return lf_job_meet(lattice->context, (lf_subject){"the file that they wrote", 0}, NULL);
}

/* MPI may hang if only some ranks can open a file, so each tries first. With no `part`, that is all. */
static lf_status write_together(lf_context *context, const lf_file_part *part, const char *path)
{
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_write(context);
    lf_status status = lf_job_meet(context, (lf_subject){"the file that they opened", 0}, NULL);
    if (!status && part) {
        lf_file_part drafted = *part;
        drafted.path = path;
        status = transfer(drafted, descriptor, true);
        if (!status)
            status = read_back(part, descriptor);
    }
    close(descriptor);
    return status;
}

/* Only the first rank has the `draft`. */
static lf_status share_draft(lf_context *context, const lf_file_part *part, const lf_draft *draft)
{
    lf_text name = {0};
    lf_text_print(&name, "%s", draft ? draft->temporary : "");
    lf_status status = lf_text_check(&name, &context->error);
    if (!status)
        status = lf_job_broadcast(context, &name, 0);
    if (!status)
        status = write_together(context, part, name.data);
    lf_text_free(&name);
    return status;
}

static lf_status fill_draft(const lf_file_part *part, const void *header, const lf_draft *draft)
{
    lf_context *context = part->lattice->context;
    if (!lf_draft_append(draft, (lf_piece){header, (size_t)part->offset}))
        return cannot_write(context);
    if (context->job)
        return share_draft(context, part, draft);
    return lf_draft_append(draft, (lf_piece){part->sites, bytes_of(part)}) ? LF_OK : cannot_write(context);
}

static lf_status open_draft(lf_context *context, const char *path, lf_draft *draft)
{
    const char *obstacle = lf_file_obstacle(path);
    if (obstacle)
        return LF_FAIL(&context->error, LF_ERR_OUTPUT, "cannot write: the path is %s", obstacle);
    return lf_draft_open(draft, AT_FDCWD, path, LF_FILE_DURABLE) ? LF_OK : cannot_write(context);
}

lf_status lf_file_part_write(const lf_file_part *part, const void *header)
{
    lf_context *context = part->lattice->context;
    lf_draft draft;
    if (context->info.rank)
        return share_draft(context, part, NULL);
    LF_TRY(open_draft(context, part->path, &draft));
    const lf_status status = fill_draft(part, header, &draft);
    return lf_draft_close(&draft, !status) || status ? status : cannot_write(context);
}

lf_status lf_file_check_write(lf_context *context, const char *path)
{
    lf_draft draft;
    if (context->info.rank)
        return share_draft(context, NULL, NULL);
    LF_TRY(open_draft(context, path, &draft));
    const lf_status status = context->job ? share_draft(context, NULL, &draft) : LF_OK;
    lf_draft_close(&draft, false);
    return status;
}
