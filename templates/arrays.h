/* Results that are arrays. It follows the kernel's lf_args and lf_entry_sums().
 *
 * A GPU thread has no room for so many sums. So each term is added up at once with those of the warp's other
 * threads, and goes to its accumulator. The sums are as exact as any other, so the grouping changes no bit.
 */

/* The accumulator of the thread's vector for sum number `sum`, which counts the plain results first. */
LF_INLINE lf_word *lf_accumulator(const lf_args *a, unsigned slice, int sum)
{
#if LF_SETS
    const lf_word entry = (lf_word)slice * a->axis.entries + lf_axis_entry(a);
#else
    const lf_word entry = slice;
#endif
    return a->g.results + (entry * (unsigned)lf_entry_sums(a) + (unsigned)sum) * LF_SUM_WORDS;
}

LF_INLINE void lf_sum_take(lf_sum *sum, double term, int is_maximum)
{
    if (is_maximum)
        lf_sum_max(sum, term);
    else
        lf_sum_add(sum, term);
}

#ifdef __CUDACC__

#if __CUDA_ARCH__ >= 800
/* The total over those threads of the warp, where each has one term. Its digits are then within 2^31 of 0. */
LF_INLINE lf_sum lf_peers_total(unsigned peers, lf_sum own, int is_maximum)
{
    if (is_maximum) {
        const unsigned high = (unsigned)(own.digit[0] >> 32), highest = __reduce_max_sync(peers, high);
        own.digit[0] =
            (lf_word)highest << 32 | __reduce_max_sync(peers, high == highest ? (unsigned)own.digit[0] : 0U);
        return own;
    }
    own = lf_sum_raise(own, __reduce_max_sync(peers, own.top));
#pragma unroll
    for (int k = 0; k < LF_SUM_DIGITS; k++)
        own.digit[k] = (lf_word)(65536LL * __reduce_add_sync(peers, (int)(own.digit[k] >> 16)) +
                                 __reduce_add_sync(peers, (int)(own.digit[k] & 65535)));
    return own;
}
#endif

/* Adds a term to accumulator number `sum`. The threads of a warp may differ in it, or not call this at all.
 */
LF_INLINE void lf_array_add(const lf_args *a, lf_thread *t, int sum, double term, int is_maximum)
{
    (void)t;
    lf_sum own = lf_sum_zero();
    lf_sum_take(&own, term, is_maximum);
#if __CUDA_ARCH__ >= 800
    const unsigned peers = __match_any_sync(__activemask(), sum);
    own = lf_peers_total(peers, own, is_maximum);
    if ((int)(threadIdx.x % LF_TILE) != __ffs((int)peers) - 1)
        return;
#endif
    lf_sum_publish(lf_accumulator(a, LF_PER_SLICE ? blockIdx.y : 0, sum), own, is_maximum);
}

#else

/* A CPU thread keeps the first LF_PARTIAL_SUMS sums to itself until it has done its share. In place of its
 * top, one may have these marks. */
enum { LF_UNUSED_SUM = 0, LF_MAXIMUM_SUM = -1 };

LF_INLINE int lf_partial_sums(const lf_args *a)
{
    return lf_entry_sums(a) < LF_PARTIAL_SUMS ? lf_entry_sums(a) : LF_PARTIAL_SUMS;
}

LF_INLINE void lf_arrays_clear(const lf_args *a, lf_sum *sums)
{
    for (int i = LF_RESULTS; i < lf_partial_sums(a); i++)
        sums[i].top = LF_UNUSED_SUM;
}

/* Adds a term to accumulator number `sum`. */
LF_RARE void lf_array_add(const lf_args *a, lf_thread *t, int sum, double term, int is_maximum)
{
    lf_sum alone = lf_sum_zero(), *own = sum < LF_PARTIAL_SUMS ? &t->sums[sum] : &alone;
    if (own->top == LF_UNUSED_SUM)
        *own = alone;
    lf_sum_take(own, term, is_maximum);
    if (own == &alone)
        lf_sum_publish(lf_accumulator(a, t->slot / a->g.span, sum), alone, is_maximum);
    else if (is_maximum)
        own->top = LF_MAXIMUM_SUM;
}

LF_INLINE void lf_arrays_publish(const lf_args *a, unsigned slice, const lf_sum *sums)
{
    for (int i = LF_RESULTS; i < lf_partial_sums(a); i++)
        if (sums[i].top != LF_UNUSED_SUM)
            lf_sum_publish(lf_accumulator(a, slice, i), sums[i], sums[i].top == LF_MAXIMUM_SUM);
}

#endif
