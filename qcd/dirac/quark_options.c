#include "qcd/dirac/quark_options.h"

#include <limits.h>

/* Sets of actions. */
enum {
    HISQ = 1 << LF_FERMION_HISQ,
    ASQTAD = 1 << LF_FERMION_ASQTAD,
    STAGGERED = LF_STAGGERED_ACTIONS,
    CLOVER = 1 << LF_FERMION_CLOVER | 1 << LF_FERMION_TWISTED_CLOVER,
    TWISTED = 1 << LF_FERMION_TWISTED_MASS | 1 << LF_FERMION_TWISTED_CLOVER,
    WILSON = 1 << LF_FERMION_WILSON | CLOVER | TWISTED,
    MOBIUS = LF_MOBIUS_ACTIONS
};

/* A choice's place in its list is the value of its enumerator. */
static const char *const actions[] = {LF_FERMION_NAMES, NULL};
static const char *const boundaries[] = {"antiperiodic", "periodic", NULL};
static const char *const methods[] = {"auto", "bicgstab", "cg", "gcr", "mr", "multigrid", NULL};
static const char *const schur_forms[] = {"symmetric", "asymmetric", NULL};
static const char *const precisions[] = {"auto", "double", "single", "half", NULL};
static const char *const normal_forms[] = {"auto", "fused", "gather", NULL};

const lf_option lf_action_options[] = {
    {"action", LF_OPTION_CHOICE, .help = "the quark action", .choices = actions, .is_required = true},
    {"mass", LF_OPTION_REALS, "M[,M...]",
     "of staggered quarks, in M = 2m + D, or the one mass of domain-wall quarks", .least = DBL_TRUE_MIN,
     .expected = "positive numbers with commas between them, such as 0.01,0.05",
     .actions = STAGGERED | MOBIUS, .is_required = true},
    {"u0", LF_OPTION_REAL, "U", "the tadpole factor of asqtad", "1", LF_POSITIVE, .actions = ASQTAD,
     .has_neutral_value = true, .neutral_value = 1},
    {"naik-epsilon", LF_OPTION_REAL, "E", "the Naik correction of HISQ", "0", .actions = HISQ,
     .has_neutral_value = true},
    {"kappa", LF_OPTION_REAL, "K", "of the Wilson family", LF_POSITIVE, .actions = WILSON,
     .is_required = true},
    {"csw", LF_OPTION_REAL, "C", "the coefficient of the clover term", "1", .actions = CLOVER,
     .has_neutral_value = true},
    {"mu", LF_OPTION_REAL, "M", "the twisted mass, for an action with a twist", .actions = TWISTED,
     .has_neutral_value = true, .is_required = true},
    {"epsilon", LF_OPTION_REAL, "E", "splits the masses of a twisted doublet, which has four propagators",
     "0", .actions = TWISTED, .has_neutral_value = true},
    {"ls", LF_OPTION_INTEGER, "N", "the even number of slices in the fifth dimension", .least = 2,
     .most = 1024, .actions = MOBIUS, .is_required = true},
    {"m5", LF_OPTION_REAL, "M5", "the height of the domain walls", .least = DBL_TRUE_MIN,
     .most = 2 - DBL_EPSILON, .expected = "a number between 0 and 2, such as 1.8", .actions = MOBIUS,
     .is_required = true},
    {"b5", LF_OPTION_REAL, "B", "a Moebius coefficient; 1 gives Shamir's quarks", "1", LF_POSITIVE,
     .actions = MOBIUS},
    {"c5", LF_OPTION_REAL, "C", "the other Moebius coefficient; 0 gives Shamir's quarks", "0",
     .actions = MOBIUS},
    {"anisotropy", LF_OPTION_REAL, "XI", "divides the spatial links of the Wilson hop", "1", LF_POSITIVE,
     .actions = WILSON | MOBIUS},
    {"cf", LF_OPTION_REAL, "C", "the boundary coefficient of the Wilson family, for open boundaries", "1",
     LF_POSITIVE, .actions = WILSON},
    {"time-bc", LF_OPTION_CHOICE, .help = "the quarks' boundary condition in time", "antiperiodic",
     boundaries},
    {"theta", LF_OPTION_REALS, "X,Y,Z", "twist the boundaries in space by these angles, in units of pi",
     .actions = STAGGERED | WILSON | MOBIUS},
    {0},
};

const lf_option lf_source_options[] = {
    {"smear-links", LF_OPTION_LINK_SMEARING, "METHOD:STEPS,WEIGHT",
     .help = "first smear the links by ape, stout or hyp, such as stout:2,0.1"},
    {"source", LF_OPTION_SOURCE, "KIND:PLACE", .help = LF_SOURCE_FORMS, "point:0,0,0,0"},
    {"spin-taste", LF_OPTION_INTEGERS, "SPIN,TASTE", "apply that staggered operator to the sources",
     .most = 15, .expected = "two whole numbers from 0 to 15", .actions = STAGGERED},
    {"wuppertal", LF_OPTION_SMEARING, "ALPHA,STEPS",
     .help = "smear the sources; staggered ones by two links"},
    {"wuppertal-links", LF_OPTION_LINK_SMEARING, "METHOD:STEPS,WEIGHT",
     "smear the links in space for that, such as ape:20,0.5", .needs = "wuppertal"},
    {0},
};

const lf_option lf_solver_options[] = {
    {"solver", LF_OPTION_CHOICE,
     .help = "for the Wilson family; auto is bicgstab, or cg with a twist, and moves to multigrid if that "
             "would pay",
     "auto", methods, .actions = WILSON},
    {"schur", LF_OPTION_CHOICE, .help = "the even-odd form of the Wilson family", "symmetric", schur_forms,
     .actions = WILSON},
    {"tol", LF_OPTION_REAL, "T", "on |b - Mx| / |b|; every time slice is also made right to 1e4 T", "1e-10",
     LF_POSITIVE},
    {"residual-only", LF_OPTION_SWITCH,
     .help = "stop at the residual alone, though a heavy quark's far time slices are then wrong"},
    {"heavy-quark-tol", LF_OPTION_REAL, "T",
     "a further tolerance, on the root mean square of |r| / |x| over even sites", LF_POSITIVE},
    {"inner", LF_OPTION_CHOICE, .help = "the precision of the iterations; auto goes by backend and mass",
     "auto", precisions},
    {"normal", LF_OPTION_CHOICE,
     .help = "staggered D^+ D in one pass over the links or two; auto goes by backend and sources", "auto",
     normal_forms, .actions = STAGGERED},
    {"max-iterations", LF_OPTION_INTEGER, "N", "for each source; by default 100000, or 500 for multigrid",
     .least = 1},
    {0},
};

const lf_option lf_multigrid_options[] = {
    {"blocks", LF_OPTION_EXTENTS, "X,Y,Z,T", "multigrid's block, once for each level from the finest down",
     .actions = WILSON, .repeats = true},
    {"vectors", LF_OPTION_INTEGERS, "N[,N...]",
     "multigrid's null vectors, for each level from the finest down", .least = 1, .most = INT_MAX,
     .expected = "positive whole numbers with commas between them, such as 24,32", .actions = WILSON},
    {0},
};

const char *lf_option_objection(const lf_option *option, lf_fermion action, const double *value)
{
    if (!option->actions)
        return NULL;
    const unsigned own = (unsigned)action <= LF_LAST_FERMION ? 1U << action : 0;
    if (!value)
        return option->is_required && own & option->actions ? "is needed by" : NULL;
    const unsigned family = option->actions & WILSON ? WILSON : STAGGERED;
    const bool is_neutral = option->has_neutral_value && *value == option->neutral_value;
    return own & (is_neutral ? family : option->actions) ? NULL : "does not apply to";
}
