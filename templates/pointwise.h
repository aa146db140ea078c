/* The body of a kernel that works on each site's spinors alone. The kernel's own lf_compute() gives one chunk
 * of each output, and adds to terms[i] for each result i.
 *
 * The first LF_RATIOS results are sums over sites of terms[i] / terms[LF_RESULTS + i]. */

#define LF_OUTPUT_SLOTS (LF_OUTPUTS ? LF_OUTPUTS : 1)
#define LF_TERMS (LF_SUM_SLOTS + LF_RATIOS)

LF_INLINE void lf_add_term(lf_thread *t, int result, double term)
{
    if (lf_is_maximum(result))
        lf_sum_max(&t->sums[result], term);
    else
        lf_sum_add(&t->sums[result], term);
}

/* A site whose denominator is zero counts as 1. */
LF_INLINE double lf_ratio(double above, double below)
{
    return below == 0 ? 1 : above / below;
}

#if LF_CHUNKS == 1

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_spinor out[LF_OUTPUT_SLOTS];
    lf_real largest[LF_OUTPUT_SLOTS];
    double terms[LF_TERMS] = {0};
    lf_compute(a, t->x, 0, out, terms);
    LF_UNROLL
    for (int i = 0; i < LF_OUTPUTS; i++)
        largest[i] = lf_spinor_largest(out[i]);
    lf_store_outputs(a, t->x, 0, out, largest);
    LF_UNROLL
    for (int i = 0; i < LF_RESULTS; i++)
        lf_add_term(t, i, i < LF_RATIOS ? lf_ratio(terms[i], terms[LF_RESULTS + i]) : terms[i]);
}

#else

/* A large site is dealt out among LF_ROLES threads, chunk by chunk. Fixed point needs the site's largest part
 * before any of it is stored, so a first phase computes the outputs only to find that. The last phase stores
 * the steps, once no thread needs the old ones of a field that is updated in place. */
enum { LF_MEASURE = LF_PHASES - 3, LF_STORE, LF_FINISH };

/* A kernel with one output may spare the first phase its pass over the inputs. */
#ifndef LF_LARGEST_IS_KNOWN
#define LF_LARGEST_IS_KNOWN 0
#define LF_KNOWN_LARGEST(a, x) 0
#endif

typedef struct {
    float largest[LF_FIXED_OUTPUTS ? LF_OUTPUTS : 1][LF_ROLES][LF_TILE];
    double ratio[LF_RATIOS ? 2 * LF_RATIOS : 1][LF_ROLES][LF_TILE];
} lf_shared;

LF_INLINE void lf_site_largest(const lf_thread *t, lf_real *largest)
{
    const lf_shared *shared = (const lf_shared *)t->shared;
    LF_UNROLL
    for (int i = 0; i < LF_OUTPUT_SLOTS; i++) {
        largest[i] = 0;
        for (int role = 0; LF_FIXED_OUTPUTS && role < LF_ROLES; role++)
            largest[i] = lf_max(largest[i], shared->largest[i][role][t->lane]);
    }
}

LF_INLINE void lf_measure_chunks(const lf_args *a, lf_thread *t)
{
    lf_spinor out[LF_OUTPUT_SLOTS];
    lf_real largest[LF_OUTPUT_SLOTS] = {LF_LARGEST_IS_KNOWN ? LF_KNOWN_LARGEST(a, t->x) : 0};
    double terms[LF_TERMS] = {0};
    for (int chunk = t->role; !LF_LARGEST_IS_KNOWN && chunk < LF_CHUNKS; chunk += LF_ROLES) {
        lf_compute(a, t->x, chunk, out, terms);
        LF_UNROLL
        for (int i = 0; i < LF_OUTPUTS; i++)
            largest[i] = lf_max(largest[i], lf_spinor_largest(out[i]));
    }
    LF_UNROLL
    for (int i = 0; i < LF_OUTPUTS; i++)
        ((lf_shared *)t->shared)->largest[LF_FIXED_OUTPUTS ? i : 0][t->role][t->lane] = (float)largest[i];
}

LF_INLINE void lf_store_chunks(const lf_args *a, lf_thread *t)
{
    lf_shared *shared = (lf_shared *)t->shared;
    lf_spinor out[LF_OUTPUT_SLOTS];
    lf_real largest[LF_OUTPUT_SLOTS];
    double terms[LF_TERMS] = {0};
    lf_site_largest(t, largest);
    for (int chunk = t->role; chunk < LF_CHUNKS; chunk += LF_ROLES) {
        lf_compute(a, t->x, chunk, out, terms);
        lf_store_outputs(a, t->x, chunk, out, largest);
    }
    LF_UNROLL
    for (int i = 0; i < LF_RATIOS; i++) {
        shared->ratio[2 * i][t->role][t->lane] = terms[i];
        shared->ratio[2 * i + 1][t->role][t->lane] = terms[LF_RESULTS + i];
    }
    LF_UNROLL
    for (int i = LF_RATIOS; i < LF_RESULTS; i++)
        lf_add_term(t, i, terms[i]);
}

LF_INLINE void lf_finish_site(const lf_args *a, lf_thread *t)
{
    const lf_shared *shared = (const lf_shared *)t->shared;
    lf_real largest[LF_OUTPUT_SLOTS];
    lf_site_largest(t, largest);
    lf_store_steps(a, t->x, largest);
    LF_UNROLL
    for (int i = 0; i < LF_RATIOS; i++) {
        double above = 0, below = 0;
        for (int role = 0; role < LF_ROLES; role++) {
            above += shared->ratio[2 * i][role][t->lane];
            below += shared->ratio[2 * i + 1][role][t->lane];
        }
        lf_add_term(t, i, lf_ratio(above, below));
    }
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    if (t->phase == LF_MEASURE)
        lf_measure_chunks(a, t);
    else if (t->phase == LF_STORE)
        lf_store_chunks(a, t);
    else if (t->role == 0)
        lf_finish_site(a, t);
}

#endif
