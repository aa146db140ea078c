/* fine = P coarse. For each block and chirality, fine(k) = sum_i V(i, k) coarse(i). */
#include "multigrid/transfer.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_transfer(a, t, 1);
}
