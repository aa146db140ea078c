/* Each rank's part of a file whose sites are in lexicographic order. */
#ifndef LF_COMM_FILE_PART_H
#define LF_COMM_FILE_PART_H

#include "runtime/comm/network.h"
#include "runtime/core/replace.h"

/* Both are collective, and their messages leave out the path. A failed write leaves any earlier file whole.
 */
lf_status lf_file_part_read(const lf_file_part *part, int descriptor);
/* The first rank's `header` fills the file up to the part's offset. */
lf_status lf_file_part_write(const lf_file_part *part, const void *header);

#endif
