/* A spinor in any gamma basis is an orthogonal T times the spinor in DeGrand-Rossi's. */
#include "math/spinor.h"

/* An element of T, without the 1/sqrt(2) of the bases that have two in a row. */
LF_INLINE int lf_basis_element(int basis, int row, int column)
{
    const char *signs = basis == LF_UKQCD         ? "0+0+ -0-0 0+0- -0+0"
                        : basis == LF_CHIRAL      ? "000- 00+0 0+00 -000"
                        : basis == LF_DIRAC_PAULI ? "0-0- +0+0 0+0- -0+0"
                                                  : "+000 0+00 00+0 000+";
    return (signs[5 * row + column] == '+') - (signs[5 * row + column] == '-');
}

/* T_to T_from^T v. All but the multiply-adds of the elements that are not zero happens at compile time. */
LF_INLINE lf_spinor lf_change_basis(lf_spinor v, int to, int from)
{
    if (to == from || LF_NS != 4)
        return v;
    const int roots = (to == LF_UKQCD || to == LF_DIRAC_PAULI) + (from == LF_UKQCD || from == LF_DIRAC_PAULI);
    const lf_real size = (lf_real)(roots == 2 ? 0.5 : roots == 1 ? 0.70710678118654752440 : 1);
    lf_spinor changed = lf_spinor_zero();
    LF_UNROLL
    for (int pair = 0; pair < LF_NS * LF_NS; pair++) {
        const int row = pair / LF_NS, column = pair % LF_NS;
        int element = 0;
        LF_UNROLL
        for (int k = 0; k < 4; k++)
            element += lf_basis_element(to, row, k) * lf_basis_element(from, column, k);
        LF_UNROLL
        for (int c = 0; c < LF_CHUNK; c++)
            if (element)
                changed.e[row * LF_CHUNK + c] =
                    lf_axpy(size * element, v.e[column * LF_CHUNK + c], changed.e[row * LF_CHUNK + c]);
    }
    return changed;
}
