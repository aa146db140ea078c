/* coarse = R fine. For each block and chirality, coarse(i) = sum_k V(i, k)^* fine(k). */
#include "multigrid/transfer.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_transfer(a, t, 0);
}
