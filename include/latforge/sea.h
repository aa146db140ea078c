/* Dynamical quarks, as terms of the action of <latforge/hmc.h>. docs/hmc.md has the definitions. */
#ifndef LATFORGE_SEA_H
#define LATFORGE_SEA_H

#include <latforge/hmc.h>
#include <latforge/solver.h>

LF_BEGIN_DECLS

#define LF_MOST_POLES 48

/* r(x) = constant + sum_i residues[i] / (x + poles[i]), for i below `count`. */
typedef struct {
    int count;
    double constant, residues[LF_MOST_POLES], poles[LF_MOST_POLES];
    double top, error; /* from 0 to `top`, it is within that relative error of what it stands for */
} lf_rational;

/* The best approximation to prod_k (x + shifts[k])^powers[k] for x from 0 to `top`, with the fewest poles
 * that give a relative error of at most `error`. There are up to 8 shifts, which are positive and rising. The
 * sums of the first one, two, ... powers must have one sign, or be zero, and be below 1 in size; that
 * keeps the poles real. An error that double precision cannot reach gives LF_ERR_NUMERIC. Local. */
LF_API lf_status lf_rational_approximate(lf_context *context, const double *shifts, const double *powers,
                                         int count, double top, double error, lf_rational *r);

/* r(x), or NaN if `r` is NULL. */
LF_API double lf_rational_value(const lf_rational *r, double x);

typedef struct {
    size_t size;
    const double *residues;      /* a_i, for each member of psi */
    const double *naik_epsilons; /* of each member's D; NULL if all are 0 */
    /* Where V^+ V of the first level's link V has an eigenvalue below this, the force is that of
     * V (V^+ V + filter)^(-1/2). Default 5e-5; a negative one filters nothing. */
    double filter;
    bool periodic_time; /* these two as in lf_staggered_params */
    double theta[3];
} lf_hisq_force_params;

/* H = H + step F, for the action S = sum_i a_i phi_i^+ (b_i - D D)^-1 phi_i of HISQ quarks on the even sites.
 * The set `psi` has each solution (b_i - D D)^-1 phi_i on the even sites, and D of it on the odd ones. It and
 * the momenta are in double precision and on the device. The links may have any format. It needs memory for
 * twelve fields of links. Collective. */
LF_API lf_status lf_hisq_force(lf_field *momenta, const lf_field *links, const lf_field *psi,
                               const lf_hisq_force_params *params, double step);

/* Degenerate HISQ quarks, which weigh a configuration by det(A + 4 mass^2)^(flavours / 4). A is -D D on the
 * even sites. */
typedef struct {
    double mass, naik_epsilon;
    int flavours;
} lf_hisq_quark;

/* Fields phi with the action phi^+ f(A) phi. The functions approximate f, f^(-1/2) and f^(1/2). One with a
 * `top` of 0 is taken to hold everywhere. */
typedef struct {
    double naik_epsilon;
    int count; /* of such fields, which are solved for together; default 1 */
    lf_rational force;
    lf_rational heat_bath; /* without poles, phi is never drawn */
    lf_rational action;    /* without poles, the action is phi^+ force(A) phi */
} lf_pseudofermion;

typedef struct {
    size_t size;
    const lf_hisq_quark *quarks;
    int quark_count;
    /* The term shares the quarks out among fields, and makes their approximations, by these four. Quarks of
     * up to half the regulator's mass are preconditioned by it. Default 0.2; a negative one is none. */
    double regulator;
    double top;                /* of the range; default 64 */
    double error, force_error; /* relative; default 1e-10 for the heat bath and the action, and 1e-8 */
    /* Or it takes them from one of MILC's files, which must be for the quarks, if any are given. */
    const char *rationals;
    /* Or the caller gives these, and no quarks. They are copied. */
    const lf_pseudofermion *fields;
    int field_count;
    double filter; /* these three as in lf_hisq_force_params */
    bool periodic_time;
    double theta[3];
    double tolerance;       /* of the solves for the heat bath and the action; default 1e-10 */
    double force_tolerance; /* default 1e-8 */
    int64_t max_iterations; /* these three as in lf_solve_params */
    lf_precision inner;
    lf_normal_form normal;
} lf_hisq_sea_params;

/* Fills one term, whose size is set, for all the quarks: they share the smearing and its reverse. `links`
 * gives the lattice and Nc, and is not needed afterwards. The term's value is LF_ERR_NUMERIC if the spectrum
 * of A may pass the top of an approximation. A solve that fails gives LF_ERR_CONVERGENCE, and leaves the
 * momenta as they were. Collective. */
LF_API lf_status lf_hisq_sea_term(const lf_field *links, const lf_hisq_sea_params *params,
                                  lf_action_term *term);

/* The set phi of such a term's entry k, on the even sites, or NULL past the last entry. It belongs to the
 * term, is zero until it is drawn, and may be written. `functions` may be NULL, and else gets the entry.
 * Local. */
LF_API lf_field *lf_hisq_sea_field(const lf_action_term *term, int k, const lf_pseudofermion **functions);

/* Two flavours of Wilson or clover quarks. */
typedef struct {
    size_t size;
    double kappa, csw, anisotropy, theta[3]; /* as in lf_wilson_params */
    bool periodic_time;                      /* default antiperiodic */
    int stout_steps;                         /* the quarks see links that are smeared so many times */
    double stout_rho;
    /* Heavier kappas, in falling order, at which the determinant is split into factors. */
    const double *hasenbusch;
    int hasenbusch_count;
    double tolerance;       /* of the solves for the heat bath and the action; default 1e-10 */
    double force_tolerance; /* default 1e-10 */
    int64_t max_iterations; /* these three as in lf_solve_params */
    lf_precision inner;
    lf_krylov_method method;
} lf_wilson_sea_params;

/* Fills hasenbusch_count + 1 terms, of which the first has its size set. Each but the last is the ratio of
 * the determinants at two neighbouring kappas, from the lightest on. The last is the heaviest determinant,
 * with that of the clover term. `links` gives the lattice and Nc, and is not needed afterwards. A solve that
 * fails makes a term's function return LF_ERR_CONVERGENCE, and leaves the momenta as they were. Collective.
 */
LF_API lf_status lf_wilson_sea_terms(const lf_field *links, const lf_wilson_sea_params *params,
                                     lf_action_term *terms);

LF_END_DECLS
#endif
