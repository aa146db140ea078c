/* Copies the listed sites of some vectors into a message, which is laid out as ghosts are, or back out of it.
 */
#include "multigrid/vectors.h"
#include "target/warp.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_vectors v =
        lf_vectors_of(get_vectors(a), get_message(a), get_pitch(a), get_size(a), get_columns(a));
    const unsigned sites = get_sites(a);
    for (unsigned site = lf_first_task(t); site < sites; site += lf_warps(&a->g)) {
        const int own = ((const int *)get_places(a))[site], packed = ~(int)site;
        const int from = get_unpack(a) ? packed : own, to = get_unpack(a) ? own : packed;
        for (int n = t->lane; n < v.columns * v.size; n += LF_WARP)
            lf_components(lf_column(v, n / v.size), to)[n % v.size] =
                lf_components(lf_column(v, n / v.size), from)[n % v.size];
    }
}
