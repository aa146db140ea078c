/* Each rank's part of a file whose sites are in lexicographic order. */
#ifndef LF_COMM_FILE_PART_H
#define LF_COMM_FILE_PART_H

#include "runtime/comm/network.h"
#include "runtime/core/replace.h"

/* Messages leave out the path. All but the first are collective. */
lf_status lf_file_read_at(int descriptor, int64_t offset, void *bytes, size_t count, lf_error *error);
lf_status lf_file_part_read(const lf_file_part *part, int descriptor);
/* The first rank's `header` fills the file up to the part's offset. A failure leaves any earlier file whole.
 */
lf_status lf_file_part_write(const lf_file_part *part, const void *header);
/* Takes the steps of a write up to its first byte, and undoes them. */
lf_status lf_file_check_write(lf_context *context, const char *path);

#endif
