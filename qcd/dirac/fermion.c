/* What callers can ask about a built-in action. */
#include "qcd/dirac/quark_options.h"

#include <string.h>

int lf_fermion_spins(lf_fermion action)
{
    return action >= LF_FERMION_WILSON && (int)action <= LF_LAST_FERMION ? 4 : 1;
}

const char *lf_fermion_objection(lf_fermion action, const char *option, const double *value)
{
    const lf_option *const tables[] = {lf_action_options, lf_source_options, lf_solver_options, NULL};
    for (int i = 0; option && tables[i]; i++)
        for (const lf_option *row = tables[i]; row->name; row++)
            if (strcmp(row->name, option) == 0)
                return lf_option_objection(row, action, value);
    return NULL;
}
