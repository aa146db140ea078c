/* Turns the gradient G of W = V (V^+ V)^(-1/2) into that of V. With V^+ V = B diag(q^2) B^+, it is
 *     (G B diag(1/q) - V B Z) B^+,    Z_jk = [(V B)^+ G B + (G B)^+ V B]_jk / (q_j q_k (q_j + q_k)).
 * Where the least q^2 is below `filter`, that is added to all of them, which bounds the force. */
#include "math/polar.h"

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    /* The rotations that make the rows of V^+ orthogonal are B^+, and they leave (V B)^+. */
    lf_link rows = lf_dagger(load_v(a, t->x, t->role)), rotations = lf_link_diagonal(1);
    LF_ROLLED
    for (int sweep = 0; sweep < 60 && lf_jacobi_sweep(&rows, &rotations, 1e-32); sweep++) {
    }
    lf_real q[LF_NC];
    int is_filtered = 0;
    LF_UNROLL
    for (int j = 0; j < LF_NC; j++) {
        q[j] = lf_row_dot(&rows, j, j).re;
        is_filtered |= q[j] < get_filter(a);
    }
    LF_UNROLL
    for (int j = 0; j < LF_NC; j++)
        q[j] = lf_sqrt(q[j] + (is_filtered ? get_filter(a) : 0));

    lf_link gb = lf_link_times(load_gradient(a, t->x, t->role), lf_dagger(rotations));
    lf_link z = lf_link_times(rows, gb);
    z = lf_link_axpy(1, lf_dagger(z), z);
    LF_UNROLL
    for (int i = 0; i < LF_ELEMENTS; i++) {
        const int j = i / LF_NC, k = i % LF_NC;
        z.e[i] = lf_scale(1 / (q[j] * q[k] * (q[j] + q[k])), z.e[i]);
        gb.e[i] = lf_scale(1 / q[k], gb.e[i]);
    }
    gb = lf_link_axpy(-1, lf_link_times(lf_dagger(rows), z), gb);
    store_gradient(a, t->x, t->role, lf_link_times(gb, rotations));
}
