#include "milc/operator.h"

#include "milc/arrays.h"

/* Charm quarks are heavier than this on most lattices. They have links of their own, and must not push out
 * the light quarks' eigenvectors. */
static const double heaviest_deflated_mass = 0.15;

/* Time is periodic to the operator, so whatever boundary condition MILC chose stays in the links. */
lf_staggered *milc_operator(const void *fat, const void *lng)
{
    const milc_digest links = milc_hash_links(fat, lng);
    if (links == milc.operator.links)
        return milc.operator.staggered;
    milc_say(QUDA_VERBOSE, "loading new links");
    const lf_staggered_params params = {
        .size = sizeof params, .action = lng ? LF_HISQ : LF_NAIVE, .periodic_time = true};
    lf_staggered_destroy(milc.operator.staggered);
    milc_check(lf_staggered_create_from_links(milc_wrap_links(fat, LF_MILC_PHASES, LF_NO_SIGN),
                                              lng ? milc_wrap_links(lng, LF_MILC_PHASES, LF_NO_SIGN) : NULL,
                                              &params, &milc.operator.staggered));
    milc.operator.links = links;
    return milc.operator.staggered;
}

static void forget_stale_eigenvectors(void)
{
    if (milc.deflation.links == milc.operator.links)
        return;
    for (int odd = 0; odd < 2; odd++) {
        lf_eigenvectors_destroy(milc.deflation.of_parity[odd]);
        milc.deflation.of_parity[odd] = NULL;
    }
    milc.deflation.links = milc.operator.links;
}

const lf_eigenvectors *milc_eigenvectors(const lf_linop *A, lf_parity parity, double least_shift,
                                         bool may_find)
{
    if (least_shift > 4 * heaviest_deflated_mass * heaviest_deflated_mass)
        return NULL;
    forget_stale_eigenvectors();
    lf_eigenvectors **set = &milc.deflation.of_parity[parity == LF_ODD];
    if (*set || !may_find)
        return *set;
    const lf_eigen_params params = {.size = sizeof params, .count = milc.eigenvector_count};
    milc_check_allowing_shortfall(lf_eigenvectors_find(A, &params, set));
    const lf_eigenvectors_info *found = lf_eigenvectors_describe(*set);
    milc_say(QUDA_SUMMARIZE, "time = %.4f s for %d eigenvectors on the %s sites, from %.3e to %.3e",
             found->seconds, found->count, parity == LF_ODD ? "odd" : "even", found->values[0],
             found->values[found->count - 1]);
    return *set;
}
