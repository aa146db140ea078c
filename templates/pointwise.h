/* The body of a kernel that works on each site's spinors alone. The kernel's own lf_compute() gives one chunk
 * of each output, and adds to terms[i] for each result i.
 *
 * The first LF_RATIOS results are sums over sites of terms[i] / terms[LF_RESULTS + i]. */

#define LF_OUTPUT_SLOTS (LF_OUTPUTS ? LF_OUTPUTS : 1)
#define LF_TERMS (LF_SUM_SLOTS + LF_RATIOS)

LF_INLINE void lf_add_term(lf_thread *t, int result, lf_term term)
{
    if (lf_is_maximum(result))
        lf_terms_max(&t->sums[result], t->x, term);
    else
        lf_terms_add(&t->sums[result], t->x, term);
}

/* A site whose denominator is zero counts as 1. */
LF_INLINE lf_term lf_ratio(lf_term above, lf_term below)
{
    return LF_CHOOSE(lf_term, below == 0, 1, above / below);
}

#if LF_SITE_RECORDS

/* On links and other such fields, each direction is a chunk. No output is in fixed point. */
LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    const lf_real unused[LF_OUTPUT_SLOTS] = {0};
    double terms[LF_TERMS] = {0};
    for (int mu = 0; mu < LF_SITE_RECORDS; mu++) {
        lf_spinor out[LF_OUTPUT_SLOTS];
        lf_compute(a, t->x, mu, out, terms);
        lf_store_outputs(a, t->x, mu, out, unused);
    }
    LF_UNROLL
    for (int i = 0; i < LF_RESULTS; i++)
        lf_add_term(t, i, i < LF_RATIOS ? lf_ratio(terms[i], terms[LF_RESULTS + i]) : terms[i]);
}

#elif LF_CHUNKS == 1

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    lf_spinor out[LF_OUTPUT_SLOTS];
    lf_value largest[LF_OUTPUT_SLOTS];
    lf_term terms[LF_TERMS] = {0};
    lf_compute(a, t->x, 0, out, terms);
    LF_UNROLL
    for (int i = 0; i < LF_OUTPUTS; i++)
        largest[i] = LF_FIXED_OUTPUTS ? lf_spinor_largest(out[i]) : LF_SPREAD(lf_value, 0);
    lf_store_outputs(a, t->x, 0, out, largest);
    LF_UNROLL
    for (int i = 0; i < LF_RESULTS; i++)
        lf_add_term(t, i, i < LF_RATIOS ? lf_ratio(terms[i], terms[LF_RESULTS + i]) : terms[i]);
}

#else

/* A large site is dealt out among LF_ROLES threads, chunk by chunk. Fixed point needs the site's largest part
 * before any of it is stored, so a first phase computes the outputs only to find that. The last phase stores
 * the steps, once no thread needs the old ones of a field that is updated in place. */
enum { LF_STORE = LF_PHASES - 2, LF_FINISH };

/* The roles whose largest parts every thread reads. Any others are folded into them in a phase between. */
#define LF_LEADERS (LF_PHASES == 4 ? 8 : LF_ROLES)

/* A kernel with one output may spare the first phase its pass over the inputs. */
#ifndef LF_LARGEST_IS_KNOWN
#define LF_LARGEST_IS_KNOWN 0
#define LF_KNOWN_LARGEST(a, x) 0
#endif

/* Where a thread's share of the outputs fits 256 bytes, it keeps them and need not compute them again. */
#define LF_ROUNDS ((LF_CHUNKS + LF_ROLES - 1) / LF_ROLES)
#define LF_KEEPS                                                                                             \
    (LF_PARTS > 1 && !LF_RESULTS && !LF_LARGEST_IS_KNOWN && LF_ROUNDS * LF_OUTPUTS * sizeof(lf_spinor) <= 256)
#define LF_HOLDS

typedef struct {
    lf_spinor out[LF_KEEPS ? LF_ROUNDS : 1][LF_OUTPUT_SLOTS];
} lf_held;

typedef struct {
    float largest[LF_FIXED_OUTPUTS ? LF_OUTPUTS : 1][LF_ROLES][LF_LANES];
    double ratio[LF_RATIOS ? 2 * LF_RATIOS : 1][LF_ROLES][LF_LANES];
} lf_shared;

LF_INLINE void lf_site_largest(const lf_thread *t, lf_real *largest)
{
    const lf_shared *shared = (const lf_shared *)t->shared;
    LF_UNROLL
    for (int i = 0; i < LF_OUTPUT_SLOTS; i++) {
        largest[i] = 0;
        for (int role = 0; LF_FIXED_OUTPUTS && role < LF_LEADERS; role++)
            largest[i] = lf_max(largest[i], shared->largest[i][role][t->lane]);
    }
}

LF_INLINE void lf_measure_chunk(const lf_args *a, const lf_thread *t, int chunk, lf_spinor *out,
                                lf_real *largest)
{
    double terms[LF_TERMS] = {0};
    lf_compute(a, t->x, chunk, out, terms);
    LF_UNROLL
    for (int i = 0; i < LF_OUTPUTS; i++)
        largest[i] = lf_max(largest[i], lf_spinor_largest(out[i]));
}

LF_INLINE void lf_measure_chunks(const lf_args *a, lf_thread *t)
{
    lf_held *held = (lf_held *)t->held;
    lf_real largest[LF_OUTPUT_SLOTS] = {LF_LARGEST_IS_KNOWN ? LF_KNOWN_LARGEST(a, t->x) : 0};
    LF_UNROLL
    for (int round = 0; round < (LF_KEEPS ? LF_ROUNDS : 0); round++)
        if (LF_CHUNKS % LF_ROLES == 0 || round * LF_ROLES + t->role < LF_CHUNKS)
            lf_measure_chunk(a, t, round * LF_ROLES + t->role, held->out[round], largest);
    for (int chunk = t->role; !LF_KEEPS && !LF_LARGEST_IS_KNOWN && chunk < LF_CHUNKS; chunk += LF_ROLES)
        lf_measure_chunk(a, t, chunk, held->out[0], largest);
    LF_UNROLL
    for (int i = 0; i < LF_OUTPUTS; i++)
        ((lf_shared *)t->shared)->largest[LF_FIXED_OUTPUTS ? i : 0][t->role][t->lane] = (float)largest[i];
}

LF_INLINE void lf_fold_largest(const lf_thread *t)
{
    lf_shared *shared = (lf_shared *)t->shared;
    for (int i = 0; LF_FIXED_OUTPUTS && t->role < LF_LEADERS && i < LF_OUTPUTS; i++) {
        lf_real largest = 0;
        LF_UNROLL
        for (int first = 0; first < LF_ROLES; first += LF_LEADERS)
            largest = lf_max(largest, shared->largest[i][first + t->role][t->lane]);
        shared->largest[i][t->role][t->lane] = (float)largest;
    }
}

LF_INLINE void lf_store_chunks(const lf_args *a, lf_thread *t)
{
    lf_shared *shared = (lf_shared *)t->shared;
    lf_spinor out[LF_OUTPUT_SLOTS];
    lf_real largest[LF_OUTPUT_SLOTS];
    double terms[LF_TERMS] = {0};
    lf_site_largest(t, largest);
    LF_UNROLL
    for (int round = 0; round < (LF_KEEPS ? LF_ROUNDS : 0); round++)
        if (LF_CHUNKS % LF_ROLES == 0 || round * LF_ROLES + t->role < LF_CHUNKS)
            lf_store_outputs(a, t->x, round * LF_ROLES + t->role, ((const lf_held *)t->held)->out[round],
                             largest);
    for (int chunk = t->role; !LF_KEEPS && chunk < LF_CHUNKS; chunk += LF_ROLES) {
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
    if (t->phase == LF_STORE)
        lf_store_chunks(a, t);
    else if (t->phase == 0)
        lf_measure_chunks(a, t);
    else if (t->phase != LF_FINISH)
        lf_fold_largest(t);
    else if (t->role == 0)
        lf_finish_site(a, t);
}

#endif
