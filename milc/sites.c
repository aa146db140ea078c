#include "milc/sites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* MILC's momentum has the three elements above the diagonal, the diagonal's imaginary parts, and padding. The
 * library's has the same three times sqrt(2), and two orthonormal parts of the diagonal. */
enum { MOMENTUM_REALS = 10, ABOVE_DIAGONAL = 6, ALGEBRA_REALS = 8 };

/* The place of one member in each site. */
typedef struct {
    char *first;
    size_t bytes, stride;
} member;

static member find(const QudaMILCSiteArg_t *sites, void *own_array, size_t offset, int reals,
                   const char *what)
{
    const size_t bytes = 4 * (size_t)reals * milc_real_bytes();
    if (sites->site ? offset > sites->size || sites->size - offset < bytes : !own_array)
        milc_fail("the sites have no room for four %s in this precision", what);
    return sites->site ? (member){(char *)sites->site + offset, bytes, sites->size}
                       : (member){own_array, bytes, bytes};
}

static member links_in(const QudaMILCSiteArg_t *sites)
{
    MILC_NEED(sites);
    return find(sites, sites->link, sites->link_offset, MILC_LINK_REALS, "links");
}

static member momenta_in(const QudaMILCSiteArg_t *sites)
{
    MILC_NEED(sites);
    if (sites->site && !sites->mom_offset)
        milc_fail("the sites have no momenta");
    return find(sites, sites->mom, sites->mom_offset, MOMENTUM_REALS, "momenta");
}

/* Room for links in double precision. It is kept because fresh pages are slow to touch. */
static void *packed(void)
{
    if (!milc.packed)
        milc.packed = malloc(milc_sites() * 4 * MILC_LINK_REALS * sizeof(double));
    if (!milc.packed)
        milc_fail("out of memory for a copy of the links");
    return milc.packed;
}

static void copy_members(member to, member from)
{
    const size_t count = milc_sites();
#pragma omp parallel for num_threads(milc_threads())
    for (size_t i = 0; i < count; i++)
        memcpy(to.first + i * to.stride, from.first + i * from.stride, from.bytes);
}

static lf_field *packed_links(bool phased)
{
    return milc_wrap_links(packed(), phased ? LF_MILC_PHASES : LF_NO_PHASES,
                           phased ? LF_ONE_HOP_SIGN : LF_NO_SIGN);
}

lf_field *milc_load_site_links(const QudaMILCSiteArg_t *sites, bool phased)
{
    const member theirs = links_in(sites);
    copy_members((member){packed(), theirs.bytes, theirs.bytes}, theirs);
    return milc_load_links(packed_links(phased));
}

void milc_save_site_links(const QudaMILCSiteArg_t *sites, bool phased, const lf_field *links)
{
    const member theirs = links_in(sites);
    milc_check(lf_field_copy(packed_links(phased), links));
    copy_members(theirs, (member){packed(), theirs.bytes, theirs.bytes});
}

static lf_field *packed_momenta(void)
{
    return milc_wrap(packed(), milc_sites() * 4 * ALGEBRA_REALS * sizeof(double),
                     (lf_field_params){.kind = LF_ALGEBRA, .precision = LF_DOUBLE, .order = LF_MILC});
}

static void *momentum_at(member momenta, size_t link)
{
    return momenta.first + link / 4 * momenta.stride + link % 4 * (momenta.bytes / 4);
}

static void read_momentum(double *parts, const void *momentum, bool is_single)
{
    double h[MOMENTUM_REALS - 1];
    for (int i = 0; i < MOMENTUM_REALS - 1; i++)
        h[i] = is_single ? ((const float *)momentum)[i] : ((const double *)momentum)[i];
    for (int i = 0; i < ABOVE_DIAGONAL; i++)
        parts[i] = sqrt(2) * h[i];
    parts[6] = (h[6] - h[7]) / sqrt(2);
    parts[7] = (h[6] + h[7] - 2 * h[8]) / sqrt(6);
}

static void write_momentum(void *momentum, const double *parts, bool is_single)
{
    const double first = parts[6] / sqrt(2), second = parts[7] / sqrt(6);
    double h[MOMENTUM_REALS] = {[ABOVE_DIAGONAL] = second + first, second - first, -2 * second};
    for (int i = 0; i < ABOVE_DIAGONAL; i++)
        h[i] = parts[i] / sqrt(2);
    for (int i = 0; i < MOMENTUM_REALS; i++)
        if (is_single)
            ((float *)momentum)[i] = (float)h[i];
        else
            ((double *)momentum)[i] = h[i];
}

lf_field *milc_load_site_momenta(const QudaMILCSiteArg_t *sites)
{
    const member theirs = momenta_in(sites);
    const size_t links = 4 * milc_sites();
    const bool is_single = milc_precision() == LF_SINGLE;
    double *parts = packed();
#pragma omp parallel for num_threads(milc_threads())
    for (size_t link = 0; link < links; link++)
        read_momentum(parts + ALGEBRA_REALS * link, momentum_at(theirs, link), is_single);
    lf_field *momenta = milc_new_field((lf_field_params){.kind = LF_ALGEBRA});
    milc_check(lf_field_copy(momenta, packed_momenta()));
    return momenta;
}

void milc_save_site_momenta(const QudaMILCSiteArg_t *sites, const lf_field *momenta)
{
    const member theirs = momenta_in(sites);
    const size_t links = 4 * milc_sites();
    const bool is_single = milc_precision() == LF_SINGLE;
    const double *parts = packed();
    milc_check(lf_field_copy(packed_momenta(), momenta));
#pragma omp parallel for num_threads(milc_threads())
    for (size_t link = 0; link < links; link++)
        write_momentum(momentum_at(theirs, link), parts + ALGEBRA_REALS * link, is_single);
}
