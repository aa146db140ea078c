/* Quarks of any built-in action behind one handle, with the sources and the defaults of `latforge solve`.
 * <latforge/staggered.h>, <latforge/wilson.h> and <latforge/mobius.h> have what only one family can do. */
#ifndef LATFORGE_QUARK_H
#define LATFORGE_QUARK_H

#include <latforge/solver.h>

LF_BEGIN_DECLS

typedef struct lf_quark lf_quark;

/* The staggered ones, the Wilson family, and domain-wall quarks. */
typedef enum {
    LF_FERMION_HISQ,
    LF_FERMION_ASQTAD,
    LF_FERMION_NAIVE,
    LF_FERMION_WILSON,
    LF_FERMION_CLOVER,
    LF_FERMION_TWISTED_MASS,
    LF_FERMION_TWISTED_CLOVER,
    LF_FERMION_MOBIUS
} lf_fermion;

/* 1 for a staggered action, and 4 for the others. */
LF_API int lf_fermion_spins(lf_fermion action);

/* For programs that take the options of `latforge solve`, such as "kappa" or "naik-epsilon". `value` is NULL
 * if the option is absent, and points to NaN if it is no number. Gives NULL if the action accepts that, and
 * otherwise the words that go between the two names in a message: "is needed by" or "does not apply to". */
LF_API const char *lf_fermion_objection(lf_fermion action, const char *option, const double *value);

typedef struct {
    size_t size;
    lf_fermion action;
    bool periodic_time;      /* default antiperiodic */
    bool has_open_time;      /* demands open boundaries. The operator finds them in the links either way */
    bool has_csw;            /* a csw of 0 means 0, rather than the default */
    double u0, naik_epsilon; /* as in lf_staggered_params */
    double kappa, csw, mu, anisotropy; /* as in lf_wilson_params, but a clover action's csw defaults to 1 */
    double cf, theta[3];               /* as in lf_wilson_params */
    double epsilon;                    /* as in lf_wilson_params, for a doublet of an action with a twist */
    double mass, m5, b5, c5;           /* as in lf_mobius_params. Staggered masses are those of a solve */
    int ls;
} lf_quark_params;

/* Builds the action's Dirac operator M on `gauge`, which is not needed afterwards. `params` may be NULL, for
 * HISQ. A parameter of another action is LF_ERR_ARGUMENT. Collective. */
LF_API lf_status lf_quark_create(const lf_field *gauge, const lf_quark_params *params, lf_quark **quark);

/* Frees the operator and its copies of the links. NULL is allowed. */
LF_API void lf_quark_destroy(lf_quark *quark);

/* Between solves, makes it what lf_quark_create() would with these links, on the same lattice and with the
 * same Nc. `has_open_time` is as in lf_quark_params. After a failure it is unchanged. */
LF_API lf_status lf_quark_replace_gauge(lf_quark *quark, const lf_field *gauge, bool has_open_time);

/* out = M in, for two different fields on both parities. `mass` is 0 unless the quark is staggered.
 * Staggered quarks take no sets, and the fields of domain-wall quarks are five-dimensional. */
LF_API lf_status lf_quark_apply(lf_quark *quark, double mass, lf_field *out, const lf_field *in);

/* The operator for solvers of your own choosing, as lf_staggered_linop(), lf_wilson_linop() or
 * lf_mobius_linop() gives it. `form` is for the Wilson family. */
LF_API lf_status lf_quark_linop(lf_quark *quark, lf_parity parity, lf_schur_form form, lf_linop **A);

/* Solves M x = b, as lf_staggered_solve(), lf_wilson_solve() or lf_mobius_solve() does, but for
 * four-dimensional sources of domain-wall quarks as lf_mobius_propagator() does. If *x is NULL it receives a
 * new set, which stays the caller's even if the solve then fails. `totals` is NULL, or has an entry for each
 * mass, over all its sources, with the size set in the first. Masses share the seconds equally.
 * LF_ERR_CONVERGENCE still fills them. */
LF_API lf_status lf_quark_solve(lf_quark *quark, const lf_solve_params *params, lf_field **x,
                                const lf_field *b, lf_solve_report *totals);

LF_END_DECLS
#endif
