/* out(x) = sum_p weight_p U_p(x) tail(where p ends), with U_p(x) the product of the links along path p from
 * x. Feeding `out` back as `tail` gives paths of any length. Staples as paths give a gauge force. */
#include "operators/path.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_link sum = lf_link_diagonal(0);
    LF_ROLLED
    for (int p = 0; p < get_paths(a); p++) {
        walker w = start_walk(t->x);
        LF_ROLLED
        for (int i = 0; i < get_length(a); i++)
            take_step(a, &w, (int)get_steps(a, p, i));
        const lf_link whole = LF_OPTION_TAIL ? lf_link_times(w.product, load_tail(a, w.end, 0)) : w.product;
        sum = lf_link_axpy(get_weights(a, p), whole, sum);
    }
    store_out(a, t->x, 0, sum);
    add_trace(t, lf_trace(sum).re, lf_trace(sum).im);
}
