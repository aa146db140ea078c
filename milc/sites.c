#include "milc/sites.h"

#include <stdlib.h>
#include <string.h>

/* The place of one member in each site. */
typedef struct {
    char *first;
    size_t bytes, stride;
} member;

static member links_in(const QudaMILCSiteArg_t *sites)
{
    MILC_NEED(sites);
    const size_t bytes = 4 * MILC_LINK_REALS * milc_real_bytes();
    if (sites->site ? sites->link_offset > sites->size || sites->size - sites->link_offset < bytes
                    : !sites->link)
        milc_fail("the sites have no room for four links in this precision");
    return sites->site ? (member){(char *)sites->site + sites->link_offset, bytes, sites->size}
                       : (member){sites->link, bytes, bytes};
}

/* It has room for links in double precision, and is kept because fresh pages are slow to touch. */
static member packed_like(member model)
{
    if (!milc.packed)
        milc.packed = malloc(milc_sites() * 4 * MILC_LINK_REALS * sizeof(double));
    if (!milc.packed)
        milc_fail("out of memory for a copy of the links");
    return (member){milc.packed, model.bytes, model.bytes};
}

static void copy_members(member to, member from)
{
    const size_t count = milc_sites();
#pragma omp parallel for num_threads(lf_context_describe(milc.context)->threads)
    for (size_t i = 0; i < count; i++)
        memcpy(to.first + i * to.stride, from.first + i * from.stride, from.bytes);
}

static lf_field *wrap_links(member packed, bool phased)
{
    return milc_wrap_links(packed.first, phased ? LF_MILC_PHASES : LF_NO_PHASES,
                           phased ? LF_ONE_HOP_SIGN : LF_NO_SIGN);
}

lf_field *milc_load_site_links(const QudaMILCSiteArg_t *sites, bool phased)
{
    const member theirs = links_in(sites), packed = packed_like(theirs);
    copy_members(packed, theirs);
    return milc_load_links(wrap_links(packed, phased));
}

void milc_save_site_links(const QudaMILCSiteArg_t *sites, bool phased, const lf_field *links)
{
    const member theirs = links_in(sites), packed = packed_like(theirs);
    milc_check(lf_field_copy(wrap_links(packed, phased), links));
    copy_members(theirs, packed);
}
