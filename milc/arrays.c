#include "milc/arrays.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { HASHED_AT_ONCE = 1 << 20 };

size_t milc_sites(void)
{
    return (size_t)lf_lattice_part(milc.lattice)->sites;
}

int milc_threads(void)
{
    return lf_context_describe(milc.context)->threads;
}

static size_t link_bytes(void)
{
    return milc_sites() * 4 * MILC_LINK_REALS * milc_real_bytes();
}

lf_field *milc_new_field(lf_field_params params)
{
    lf_field *field;
    params.size = sizeof params;
    milc_check(lf_field_create(milc.lattice, &params, &field));
    return milc_temporary(field);
}

lf_field *milc_wrap(const void *array, size_t bytes, lf_field_params params)
{
    lf_field *field;
    params.size = sizeof params;
    params.precision = params.precision ? params.precision : milc_precision();
    params.location = LF_ON_HOST;
    milc_check(lf_field_wrap(milc.lattice, &params, &(void *){(void *)array}, bytes, &field));
    return milc_temporary(field);
}

lf_field *milc_new_vectors(lf_parity parity, int count)
{
    return milc_new_field((lf_field_params){.parity = parity, .count = count});
}

lf_field *milc_member(lf_field *set, int member)
{
    lf_field *view;
    milc_check(lf_field_member_view(set, member, &view));
    return milc_temporary(view);
}

static lf_field *wrap_vector(const void *array, lf_parity parity)
{
    if (!array)
        milc_fail("a vector is NULL");
    const size_t half = milc_sites() / 2 * MILC_VECTOR_REALS * milc_real_bytes();
    return milc_wrap((const char *)array + (parity == LF_ODD ? half : 0), parity == LF_BOTH ? 2 * half : half,
                     (lf_field_params){.parity = parity, .order = LF_SPACE_SPIN_COLOR});
}

lf_field *milc_load_vector(lf_field *vector, const void *array, lf_parity parity)
{
    milc_check(lf_field_copy(vector, wrap_vector(array, parity)));
    return vector;
}

lf_field *milc_load_vectors(void *const *arrays, int count, lf_parity parity)
{
    lf_field *set = milc_new_vectors(parity, count);
    for (int i = 0; i < count; i++)
        milc_load_vector(milc_member(set, i), arrays[i], parity);
    return set;
}

void milc_save_vector(void *array, const lf_field *vector, lf_parity parity)
{
    milc_check(lf_field_copy(wrap_vector(array, parity), vector));
}

lf_field *milc_new_links(void)
{
    return milc_new_field((lf_field_params){.kind = LF_LINKS, .contents = LF_UNINITIALISED});
}

lf_field *milc_wrap_links(const void *array, lf_phases phases, lf_boundary_sign sign)
{
    if (!array)
        milc_fail("an array of links is NULL");
    return milc_wrap(
        array, link_bytes(),
        (lf_field_params){.kind = LF_LINKS, .order = LF_MILC, .phases = phases, .boundary_sign = sign});
}

lf_field *milc_load_links(const lf_field *wrapped)
{
    lf_field *links = milc_new_links();
    milc_check(lf_field_copy(links, wrapped));
    return links;
}

/* Each piece has its place as its seed, so the sum depends on their order but not on the threads. */
static uint64_t hash_array(const char *array, size_t bytes)
{
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic) num_threads(milc_threads())
    for (size_t at = 0; at < bytes; at += HASHED_AT_ONCE)
        sum +=
            XXH3_64bits_withSeed(array + at, bytes - at < HASHED_AT_ONCE ? bytes - at : HASHED_AT_ONCE, at);
    return sum;
}

milc_digest milc_hash_links(const void *first, const void *second)
{
    if (!first)
        milc_fail("an array of links is NULL");
    const uint64_t mine[] = {hash_array(first, link_bytes()), second ? hash_array(second, link_bytes()) : 0};
    const size_t ranks = (size_t)lf_context_describe(milc.context)->ranks;
    void *all = milc_scratch(ranks, sizeof mine);
    milc_check(lf_context_gather(milc.context, mine, all, sizeof mine));
    return XXH3_64bits(all, ranks * sizeof mine) | 1;
}
