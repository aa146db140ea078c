#include "generator/spec/chunks.h"

#include "generator/spec/descriptor.h"
#include "templates/abi.h"

enum { WHOLE_SITE_COMPONENTS = 16, MOST_ROLES = 8, CACHED_SITE_COMPONENTS = 128 };

/* Whether all fields have one basis and colour fastest. One long vector keeps accesses wide at any Nc. */
static bool spins_run_on(const lf_descriptor *d)
{
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++) {
        const lf_field_params *f = &d->slots[i].parameter.field;
        if (f->order == LF_SPACE_COLOR_SPIN || f->order == LF_QDP_JIT || f->order == LF_INTERLEAVED ||
            f->basis != d->slots->parameter.field.basis)
            return false;
    }
    return true;
}

/* Enough to keep bytes in flight. In the orders with whole sites and colour fastest, stores also need runs of
 * 32 bytes. */
static int choose_chunk(const lf_descriptor *d)
{
    const int in_flight = (lf_descriptor_precision(d) >= LF_HALF ? 16 : 8) / d->spins;
    int colours = in_flight > 4 ? in_flight : 4;
    for (const lf_slot *slot = d->slots; slot < d->slots + d->variant.parameter_count; slot++) {
        const lf_field_params *f = &slot->parameter.field;
        if (slot->parameter.writes && (f->order == LF_SPACE_SPIN_COLOR || f->order == LF_PADDED) &&
            f->precision >= LF_HALF && colours < 8)
            colours = 8;
    }
    return colours;
}

/* One thread takes all chunks in turn. An output in fixed point then costs a second pass, so a small site of
 * that sort stays whole. */
static void cut_to_limit(lf_descriptor *d, bool ignores_spin)
{
    const int components = d->variant.ns * d->variant.nc;
    if (components <= d->chunk_limit ||
        (lf_descriptor_fixed_outputs(d) && components <= WHOLE_SITE_COMPONENTS))
        return;
    d->spins = ignores_spin && spins_run_on(d) ? 1 : d->spins;
    d->chunk = d->chunk_limit > d->spins ? d->chunk_limit / d->spins : 1;
}

void lf_descriptor_cut_site(lf_descriptor *d, bool ignores_spin)
{
    const int components = d->variant.ns * d->variant.nc;
    d->spins = d->variant.ns;
    d->chunk = d->variant.nc;
    if (lf_descriptor_is_by_direction(d)) {
        d->chunk = (lf_record_reals(&d->slots->parameter.field) + 1) / 2;
        return;
    }
    if (d->chunk_limit > 0)
        cut_to_limit(d, ignores_spin);
    if (!(d->pointwise || (d->raw && d->slots->parameter.field.kind == LF_SPINOR)) ||
        components <= WHOLE_SITE_COMPONENTS)
        return;
    d->spins = ignores_spin && spins_run_on(d) ? 1 : d->spins;
    const int colours = components / d->spins, chunk = choose_chunk(d),
              chunks = (colours + chunk - 1) / chunk;
    if (chunks == 1)
        return;
    d->chunk = chunk;
    /* A few chunks are dealt out evenly. */
    int roles = MOST_ROLES;
    while (chunks < 2 * MOST_ROLES && chunks % roles && roles > 2)
        roles--;
    const bool reads_twice = !d->raw && lf_descriptor_fixed_outputs(d);
    d->forms[d->variant.form_count++] = (lf_form){roles, d->raw ? 1 : reads_twice ? 3 : 2, LF_TILE, false};
    /* Fewer sites, with more threads each, fit registers or the cache. That would change a sum's bits. */
    static const lf_form narrow[] = {{32, 4, 8, false}, {128, 4, 8, false}};
    for (int i = 0; i < LF_COUNT(narrow) && reads_twice && !d->sum_count; i++)
        if (components > CACHED_SITE_COMPONENTS && (i == 0 || chunks >= narrow[i].roles))
            d->forms[d->variant.form_count++] = narrow[i];
}
