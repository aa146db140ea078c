#include "qcd/io/file_part.h"

#include "runtime/core/context.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Open MPI overruns a buffer on a long path and fails on one of a single letter, and ROMIO takes a colon for
 * a file system's name. Those go by way of the open descriptor; others by name, from which MPI may learn how
 * to lock. */
static lf_status transfer(const lf_file *file, const lf_file_part *part, bool writes)
{
    lf_context *context = file->context;
    lf_network *network = lf_ranks_network(&context->ranks);
    char alias[32];
    uint64_t is_awkward = strlen(file->path) > 160 || strlen(file->path) < 2 || strchr(file->path, ':');
    snprintf(alias, sizeof alias, "/proc/self/fd/%d", file->descriptor);
    LF_TRY(lf_ranks_agree(&context->ranks, (lf_agreement){"the file's next part", writes}, &is_awkward));
    if (lf_ranks_status(&context->ranks,
                        network->transfer_file(network, is_awkward ? alias : file->path, part, writes)))
        return LF_FAIL(&context->error, writes ? LF_ERR_OUTPUT : LF_ERR_INPUT, "cannot %s: %s",
                       writes ? "write" : "read", context->error.message);
    return lf_ranks_agree(&context->ranks, (lf_agreement){"the file", 0}, NULL);
}

lf_status lf_file_read_at(const lf_file *file, int64_t offset, void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t got = pread(file->descriptor, (char *)bytes + done, count - done, offset + (off_t)done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return LF_FAIL(&file->context->error, LF_ERR_INPUT, "cannot read: %s",
                           got ? strerror(errno) : "the file shrank");
        done += got < 0 ? 0 : (size_t)got;
    }
    return LF_OK;
}

lf_status lf_file_cannot_write(lf_context *context)
{
    return LF_FAIL(&context->error, LF_ERR_OUTPUT, "cannot write: %s", strerror(errno));
}

static lf_status write_at(const lf_file *file, int64_t offset, void *bytes, size_t count)
{
    return lf_piece_write(file->descriptor, offset, (lf_piece){bytes, count})
               ? LF_OK
               : lf_file_cannot_write(file->context);
}

/* MPI may report success after a short write, as on a full disk. */
static lf_status read_back(const lf_file *file, int64_t offset, void *bytes, size_t count)
{
    char piece[1 << 16];
    for (size_t done = 0, length; done < count; done += length) {
        length = count - done < sizeof piece ? count - done : sizeof piece;
        if (lf_file_read_at(file, offset + (int64_t)done, piece, length) ||
            memcmp(piece, (const char *)bytes + done, length) != 0)
            return LF_FAIL(&file->context->error, LF_ERR_OUTPUT,
                           "cannot write: the file does not read back as written; the disk may be full");
    }
    return LF_OK;
}

static lf_status each_span(const lf_file *file, const lf_file_part *part,
                           lf_status (*step)(const lf_file *, int64_t, void *, size_t))
{
    size_t done = 0;
    /* An empty part may have no bytes to point into. */
    for (int i = 0; part->bytes && i < part->spans; done += (size_t)part->lengths[i++])
        LF_TRY(step(file, part->offsets[i], (char *)part->bytes + done, (size_t)part->lengths[i]));
    return LF_OK;
}

/* Whether all ranks have the same `hash`. */
static lf_status all_have(lf_context *context, uint64_t hash, bool *have)
{
    lf_reduction extremes[] = {{LF_REDUCE_MAXIMUM, .top = hash}, {LF_REDUCE_MAXIMUM, .top = ~hash}};
    LF_TRY(lf_ranks_reduce(&context->ranks, (lf_agreement){"the file that they read", 0}, extremes,
                           LF_COUNT(extremes)));
    *have = extremes[0].top == ~extremes[1].top;
    return LF_OK;
}

static lf_status hash_contents(const lf_file *file, int64_t bytes, uint64_t *hash)
{
    char piece[1 << 16];
    *hash = 0;
    for (int64_t done = 0; done < bytes; done += (int64_t)sizeof piece) {
        const size_t length = bytes - done < (int64_t)sizeof piece ? (size_t)(bytes - done) : sizeof piece;
        LF_TRY(lf_file_read_at(file, done, piece, length));
        *hash = 1000003 * *hash + lf_hash_bytes(piece, length);
    }
    return LF_OK;
}

/* Nodes number a shared file system differently, so the device is no part of a file's identity here. */
lf_status lf_file_expect_same(lf_file *file, const struct stat *identity)
{
    lf_context *context = file->context;
    if (!context->ranks.group)
        return LF_OK;
    const uint64_t marks[] = {lf_hash_bytes(file->path, strlen(file->path)), identity->st_ino,
                              (uint64_t)identity->st_ctim.tv_sec, (uint64_t)identity->st_ctim.tv_nsec};
    bool is_one_file;
    uint64_t contents;
    LF_TRY(lf_ranks_agree(&context->ranks,
                          (lf_agreement){"the file that they read", (uint64_t)identity->st_size}, NULL));
    LF_TRY(all_have(context, lf_hash_bytes(marks, sizeof marks), &is_one_file));
    if (is_one_file)
        return LF_OK;
    file->is_copy = true;
    LF_TRY(hash_contents(file, identity->st_size, &contents));
    return lf_ranks_agree(&context->ranks, (lf_agreement){"the file that they read", contents}, NULL);
}

lf_status lf_file_read(const lf_file *file, const lf_file_part *part)
{
    return file->context->ranks.group && !file->is_copy ? transfer(file, part, false)
                                                        : each_span(file, part, lf_file_read_at);
}

/* NFS promises that a descriptor sees what others wrote only if they had closed the file before it was
 * opened. So among several ranks, each use of a draft has a descriptor of its own. */
static lf_status with_new_descriptor(const lf_file *file, int access, const lf_file_part *part,
                                     lf_status (*step)(const lf_file *, int64_t, void *, size_t))
{
    lf_file reopened = *file;
    reopened.descriptor = open(file->path, access | O_CLOEXEC);
    if (reopened.descriptor < 0)
        return lf_file_cannot_write(file->context);
    const lf_status status = each_span(&reopened, part, step);
    return close(reopened.descriptor) && !status ? lf_file_cannot_write(file->context) : status;
}

lf_status lf_file_write(const lf_file *file, const lf_file_part *part)
{
    if (!file->context->ranks.group)
        return each_span(file, part, write_at);
    LF_TRY(transfer(file, part, true));
    return with_new_descriptor(file, O_RDONLY, part, read_back);
}

lf_status lf_file_write_text(const lf_file *file, int64_t offset, const lf_text *text)
{
    LF_TRY(lf_text_check(text, &file->context->error));
    const lf_file_part part = {
        .bytes = text->data, .spans = 1, .offsets = &offset, .lengths = &(int){(int)text->length}};
    if (!file->context->ranks.group)
        return each_span(file, &part, write_at);
    return file->context->info.rank ? LF_OK : with_new_descriptor(file, O_WRONLY, &part, write_at);
}

/* MPI may hang if only some ranks can open a file, so each tries first. */
static lf_status fill_together(lf_context *context, const char *path, lf_file_filler *fill, void *data)
{
    const lf_file file = {context, path, .descriptor = open(path, O_RDWR | O_CLOEXEC)};
    if (file.descriptor < 0)
        return lf_file_cannot_write(context);
    lf_status status = lf_ranks_agree(&context->ranks, (lf_agreement){"the file that they opened", 0}, NULL);
    if (!status && fill)
        status = fill(&file, data);
    if (close(file.descriptor) && !status)
        status = lf_file_cannot_write(context);
    return status ? status
                  : lf_ranks_agree(&context->ranks, (lf_agreement){"the file that they wrote", 0}, NULL);
}

/* Only the first rank knows the draft's name. */
static lf_status share_draft(lf_context *context, const char *temporary, lf_file_filler *fill, void *data)
{
    lf_text name = {0};
    lf_text_print(&name, "%s", temporary);
    lf_status status = lf_text_check(&name, &context->error);
    if (!status)
        status = lf_ranks_broadcast(&context->ranks, &name, 0);
    if (!status)
        status = fill_together(context, name.data, fill, data);
    lf_text_free(&name);
    return status;
}

static lf_status replace(lf_context *context, const char *path, bool is_shared, lf_file_filler *fill,
                         void *data)
{
    const char *obstacle = lf_file_obstacle(path);
    if (obstacle)
        return LF_FAIL(&context->error, LF_ERR_OUTPUT, "cannot write: the path is %s", obstacle);
    lf_draft draft;
    if (!lf_draft_open(&draft, AT_FDCWD, path, LF_FILE_DURABLE))
        return lf_file_cannot_write(context);
    context->draft_path = draft.temporary;
    const lf_file own = {context, draft.temporary, .descriptor = draft.file};
    const lf_status status = is_shared ? share_draft(context, draft.temporary, fill, data)
                             : fill    ? fill(&own, data)
                                       : LF_OK;
    const bool keeps = fill && !status, is_kept = lf_draft_close(&draft, keeps);
    context->draft_path = NULL;
    return keeps && !is_kept ? lf_file_cannot_write(context) : status;
}

lf_status lf_file_create(lf_context *context, const char *path, lf_file_filler *fill, void *data)
{
    return context->info.rank ? share_draft(context, "", fill, data)
                              : replace(context, path, true, fill, data);
}

lf_status lf_file_create_alone(lf_context *context, const char *path, lf_file_filler *fill, void *data)
{
    return replace(context, path, false, fill, data);
}
