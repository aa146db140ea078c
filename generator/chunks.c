/* How templates/pointwise.h shares out a site that is too large for one thread's registers. */
#include "generator/descriptor.h"

enum { WHOLE_SITE_COMPONENTS = 16, MOST_ROLES = 8 };

/* The fewest colours that a chunk should have. In the orders with whole sites and spin before colour, stores
 * need runs of 32 bytes, or twice that if they are not aligned. */
static int colours_for_stores(const lf_descriptor *d)
{
    int colours = 0;
    for (const lf_slot *slot = d->slots; slot < d->slots + d->variant.parameter_count; slot++) {
        const lf_field_params *f = &slot->parameter.field;
        if (!slot->parameter.writes || (f->order != LF_SPACE_SPIN_COLOR && f->order != LF_PADDED))
            continue;
        const int aligned = f->precision >= LF_HALF ? 8 : 4, needed = f->nc % aligned ? 2 * aligned : aligned;
        colours = needed > colours ? needed : colours;
    }
    return colours;
}

static int choose_chunk(const lf_descriptor *d)
{
    const int nc = d->variant.nc, for_stores = colours_for_stores(d),
              most = WHOLE_SITE_COMPONENTS / d->variant.ns;
    /* Chunks that overlap suit any Nc, but an expression must meet each colour once. */
    if (for_stores && nc % for_stores && !*d->expression) {
        const int limit = for_stores < 2 * most ? for_stores : 2 * most, chunks = (nc + limit - 1) / limit;
        return (nc + chunks - 1) / chunks;
    }
    /* Four colours, or more in fixed point, keep enough bytes in flight. */
    const bool is_odd = nc % 2;
    int chunk = is_odd || lf_descriptor_precision(d) >= LF_HALF ? most : 4;
    if (for_stores >= 8 && chunk < 8)
        chunk = 8;
    /* Powers of two keep accesses wide. An odd Nc has none, and takes its largest factor that fits. */
    while (nc % chunk || chunk == nc)
        chunk = is_odd ? chunk - 1 : chunk / 2;
    return chunk;
}

void lf_descriptor_cut_site(lf_descriptor *d)
{
    d->chunk = d->variant.nc;
    if (!d->pointwise || d->variant.ns * d->variant.nc <= WHOLE_SITE_COMPONENTS)
        return;
    d->chunk = choose_chunk(d);
    const int chunks = (d->variant.nc + d->chunk - 1) / d->chunk;
    if (chunks == 1)
        return;
    /* A few chunks are dealt out evenly. */
    int roles = MOST_ROLES;
    while (chunks < 2 * MOST_ROLES && chunks % roles && roles > 2)
        roles--;
    d->forms[d->variant.form_count++] = (lf_form){roles, lf_descriptor_fixed_outputs(d) ? 3 : 2};
}
