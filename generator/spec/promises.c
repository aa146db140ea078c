#include "generator/spec/promises.h"

#include "generator/spec/descriptor.h"
#include "generator/spec/signature.h"

#include <ctype.h>
#include <string.h>

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The next place, from `at` on, where `word` stands as a whole name. NULL if there is none. */
static const char *find_name(const char *source, const char *at, const char *word)
{
    for (; (at = strstr(at, word)); at++)
        if ((at == source || !is_in_name(at[-1])) && !is_in_name(at[strlen(word)]))
            return at;
    return NULL;
}

static bool has_name(const char *source, const char *word)
{
    return find_name(source, source, word);
}

static bool has_accessor(const char *source, const char *verb, const lf_slot *slot)
{
    char name[2 * LF_NAME_SIZE];
    snprintf(name, sizeof name, "%s_%s", verb, slot->group);
    return has_name(source, name);
}

/* Whether the name at `at` follows a . or a ->. */
static bool is_member(const char *source, const char *at)
{
    while (at > source && isspace((unsigned char)at[-1]))
        at--;
    return at > source && (at[-1] == '.' || (at[-1] == '>' && at - 1 > source && at[-2] == '-'));
}

/* The sites of a pack share t. */
static bool is_time(const char *at)
{
    return strncmp(at, "at[3]", 5) == 0;
}

/* Whether the header asks where its site is in a way that could tell the sites of a pack apart. */
static bool tells_sites_apart(const char *source, bool is_stencil)
{
    static const char *const members[] = {"at", "number", "index", "outside", "slot", "lane", "held"};
    for (int i = 0; i < LF_COUNT(members); i++)
        for (const char *at = source; (at = find_name(source, at, members[i])); at++)
            if (is_member(source, at) && !is_time(at))
                return true;
    if (has_name(source, "lf_coordinate") || has_name(source, "lf_global_coordinate") ||
        has_name(source, "lf_global_number"))
        return true;
    return !is_stencil && has_name(source, "lf_milc_phase");
}

/* Such links are loaded with the sign of a pack's first site, which only the sites of a stencil's pack share.
 */
static bool has_signed_links(const lf_descriptor *d)
{
    for (int i = 0; i < d->variant.parameter_count; i++)
        if (d->slots[i].parameter.field.phases || d->slots[i].parameter.field.boundary_sign)
            return true;
    return false;
}

/* Whether the header uses mathematics that is written for one site at a time. */
static bool needs_single_sites(const char *source, const char *templates, int nc)
{
    static const char *const headers[] = {"math/adjoint.h", "math/exponential.h", "math/polar.h",
                                          "math/rows.h",    "math/su2.h",         "math/wave.h"};
    for (int i = 0; i < LF_COUNT(headers); i++)
        if (strstr(templates, headers[i]))
            return true;
    return nc != 3 && has_name(source, "lf_determinant");
}

static bool reads_only_projected(const char *source, const lf_slot *slot)
{
    return has_accessor(source, "projected", slot) && !has_accessor(source, "load", slot) &&
           !has_accessor(source, "unscaled", slot) && !has_accessor(source, "fetch", slot);
}

void lf_descriptor_confirm_promises(lf_descriptor *d)
{
    const char *source = d->definition->header.source.data,
               *templates = lf_text_string(&d->definition->header.templates);
    /* Pasted names, and the templates that call accessors, would hide a use from the search. */
    const bool is_plain =
        !strstr(source, "##") && !strstr(templates, "\"kernels/") && !strstr(templates, "\"operators/");
    const bool is_stencil = lf_descriptor_reach(d);
    d->packs &= !needs_single_sites(source, templates, d->variant.nc);
    d->packs &= is_plain && !tells_sites_apart(source, is_stencil) && (is_stencil || !has_signed_links(d));
    for (lf_slot *slot = d->slots; slot < d->slots + d->variant.parameter_count; slot++)
        if (!is_plain || !reads_only_projected(source, slot))
            slot->projected = 0;
}
