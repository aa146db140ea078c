/* Files that all ranks read or write, each its own parts. Messages leave out the path. */
#ifndef LF_QCD_IO_FILE_PART_H
#define LF_QCD_IO_FILE_PART_H

#include "runtime/core/replace.h"
#include "runtime/ranks/network.h"

/* Every rank has it open. */
typedef struct {
    lf_context *context;
    const char *path;
    int descriptor;
    bool is_copy; /* the ranks have equal files rather than one, so each reads its own without MPI */
} lf_file;

/* Returns LF_ERR_OUTPUT, with the cause that errno gives. */
lf_status lf_file_cannot_write(lf_context *context);

/* Reads exactly `count` bytes, or gives LF_ERR_INPUT. Local. */
lf_status lf_file_read_at(const lf_file *file, int64_t offset, void *bytes, size_t count);

/* Writes what all ranks have alike, such as a header. Only the first rank writes, and none waits for
 * another. */
lf_status lf_file_write_text(const lf_file *file, int64_t offset, const lf_text *text);

/* LF_ERR_RANKS unless all ranks have opened one file, or files with the same bytes. Sets `is_copy`.
 * Collective. */
lf_status lf_file_expect_same(lf_file *file, const struct stat *identity);

/* Reads each rank's part into its bytes. Collective. */
lf_status lf_file_read(const lf_file *file, const lf_file_part *part);

/* Writes each rank's part. With several ranks, each then reads its part back to be sure of it. Collective. */
lf_status lf_file_write(const lf_file *file, const lf_file_part *part);

/* Writes the contents of a temporary file. */
typedef lf_status lf_file_filler(const lf_file *draft, void *data);

/* Has `fill` write a temporary file on all ranks, which takes the place of `path` if all succeed. With no
 * `fill` it only tries whether such a file can be made. Collective. */
lf_status lf_file_create(lf_context *context, const char *path, lf_file_filler *fill, void *data);

/* lf_file_create() for a file that the calling rank writes by itself. Local. */
lf_status lf_file_create_alone(lf_context *context, const char *path, lf_file_filler *fill, void *data);

#endif
