#include "qcd/measure/hadron.h"

#include "generator/base/names.h"

#include <string.h>

static const lf_hadron named[] = {
    {LF_NUCLEON, {0}, "nucleon_plus"}, {LF_NUCLEON, {1}, "nucleon_minus"},    {LF_LOCAL_MESON, {15}, "pion5"},
    {LF_LOCAL_MESON, {0}, "pion05"},   {LF_LOCAL_MESON, {1}, "rhox"},         {LF_LOCAL_MESON, {2}, "rhoy"},
    {LF_LOCAL_MESON, {4}, "rhoz"},     {LF_LOCAL_MESON, {9}, "rhox0"},        {LF_LOCAL_MESON, {10}, "rhoy0"},
    {LF_LOCAL_MESON, {12}, "rhoz0"},   {LF_STAGGERED_NUCLEON, {0}, "nucleon"}};

/* Reads a name that ends in two numbers from 0 to 15, with a separator between them. */
static bool read_numbered(const char *name, const char *stem, lf_hadron *hadron)
{
    char start[32], digits[2][3];
    int end = 0;
    if (sscanf(name, "%31[^0-9]%2[0-9]%*1[_ -]%2[0-9]%n", start, digits[0], digits[1], &end) != 3 ||
        name[end] || !lf_name_means(start, stem))
        return false;
    int *n = hadron->numbers;
    for (int i = 0; i < 2; i++)
        n[i] = digits[i][1] ? 10 * (digits[i][0] - '0') + digits[i][1] - '0' : digits[i][0] - '0';
    snprintf(hadron->name, sizeof hadron->name, "%s_%d_%d", stem, n[0] & 15, n[1] & 15);
    return n[0] < 16 && n[1] < 16;
}

lf_status lf_hadron_named(const char *name, int ns, lf_hadron *hadron, lf_error *error)
{
    const bool is_wilson = ns == 4;
    *hadron = (lf_hadron){.kind = is_wilson ? LF_MESON : LF_SPIN_TASTE};
    if (read_numbered(name, is_wilson ? "meson" : "spin_taste", hadron))
        return LF_OK;
    for (int i = 0; i < LF_COUNT(named); i++)
        if ((named[i].kind == LF_NUCLEON) == is_wilson && lf_name_means(name, named[i].name)) {
            *hadron = named[i];
            return LF_OK;
        }
    lf_error_set(error, "unknown channel \"%.80s\"; %s, for numbers from 0 to 15", name,
                 is_wilson ? "the Wilson family has nucleon_plus, nucleon_minus and meson_SINK_SOURCE"
                           : "staggered quarks have pion5, pion05, rhox, rhoy, rhoz, rhox0, rhoy0, rhoz0, "
                             "nucleon and spin_taste_SPIN_TASTE");
    lf_make_printable(error->message);
    return LF_ERR_ARGUMENT;
}

lf_status lf_hadron_check_colours(const lf_hadron *hadron, int nc, lf_error *error)
{
    if (nc == 3 || !lf_hadron_is_nucleon(hadron))
        return LF_OK;
    return LF_FAIL(error, LF_ERR_ARGUMENT, "the channel %s needs three colours, but Nc is %d", hadron->name,
                   nc);
}
