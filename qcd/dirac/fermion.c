/* The built-in actions, and the options that each takes. */
#include "generator/base/error.h"

#include <latforge/quark.h>
#include <math.h>
#include <string.h>

/* Sets of actions. */
enum {
    HISQ = 1 << LF_FERMION_HISQ,
    ASQTAD = 1 << LF_FERMION_ASQTAD,
    STAGGERED = HISQ | ASQTAD | 1 << LF_FERMION_NAIVE,
    CLOVER = 1 << LF_FERMION_CLOVER | 1 << LF_FERMION_TWISTED_CLOVER,
    TWISTED = 1 << LF_FERMION_TWISTED_MASS | 1 << LF_FERMION_TWISTED_CLOVER,
    WILSON = 1 << LF_FERMION_WILSON | CLOVER | TWISTED
};

/* The other actions of an option's family accept its neutral value, so that one script can serve them all. */
static const struct {
    const char *name;
    unsigned needed_by, taken_by, family;
    double neutral;
} options[] = {
    {"mass", STAGGERED, STAGGERED, STAGGERED, NAN},
    {"u0", 0, ASQTAD, STAGGERED, 1},
    {"naik-epsilon", 0, HISQ, STAGGERED, 0},
    {"normal", 0, STAGGERED, STAGGERED, NAN},
    {"kappa", WILSON, WILSON, WILSON, NAN},
    {"csw", 0, CLOVER, WILSON, 0},
    {"mu", TWISTED, TWISTED, WILSON, 0},
    {"anisotropy", 0, WILSON, WILSON, NAN},
    {"cf", 0, WILSON, WILSON, NAN},
    {"wuppertal", 0, WILSON, WILSON, NAN},
    {"solver", 0, WILSON, WILSON, NAN},
    {"schur", 0, WILSON, WILSON, NAN},
};

static unsigned set_of(lf_fermion action)
{
    return (unsigned)action <= LF_FERMION_TWISTED_CLOVER ? 1U << action : 0;
}

int lf_fermion_spins(lf_fermion action)
{
    return set_of(action) & WILSON ? 4 : 1;
}

const char *lf_fermion_objection(lf_fermion action, const char *option, const double *value)
{
    const unsigned own = set_of(action);
    for (int i = 0; option && i < LF_COUNT(options); i++) {
        if (strcmp(options[i].name, option) != 0)
            continue;
        if (!value)
            return own & options[i].needed_by ? "is needed by" : NULL;
        const unsigned accepting = *value == options[i].neutral ? options[i].family : options[i].taken_by;
        return own & accepting ? NULL : "does not apply to";
    }
    return NULL;
}
