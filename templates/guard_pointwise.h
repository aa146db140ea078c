/* Stands between pointwise.h and a user's lf_compute(). What that leaves unset of an output is stored as NaN
 * rather than as whatever the stack held. What it sets costs nothing here. */

LF_INLINE void lf_guarded_compute(const lf_args *a, lf_site x, int chunk, lf_spinor *out, lf_term *terms)
{
    const lf_value unset = LF_SPREAD(lf_value, (lf_real)lf_double_from_bits(~0ULL));
    LF_UNROLL
    for (int i = 0; i < LF_OUTPUTS; i++) {
        LF_UNROLL
        for (int k = 0; k < LF_COMPONENTS; k++)
            out[i].e[k] = lf_complex_of(unset, unset);
    }
#if LF_COUNTS_TERMS
    /* Adding any term changes the bits of -0, even adding 0. */
    const lf_word untouched = 1ULL << 63;
    double own[LF_SUM_SLOTS];
    for (int i = 0; i < LF_RESULTS; i++)
        own[i] = lf_double_from_bits(untouched);
    lf_compute(a, x, chunk, out, own);
    for (int i = 0; i < LF_RESULTS; i++)
        terms[i] = lf_double_bits(own[i]) == untouched ? terms[i] : 1;
#else
    lf_compute(a, x, chunk, out, terms);
#endif
}

#define lf_compute lf_guarded_compute
