/* The one kind of linear operator that the solvers work on. An action or a caller fills one in. */
#ifndef LF_QCD_SOLVER_LINOP_H
#define LF_QCD_SOLVER_LINOP_H

#include "runtime/algebra/launch.h"

#include "templates/solver/cg_state.h"

#include <latforge/solver.h>

/* The most vectors that go through an operator and a solver together: a propagator's. CG takes fewer. */
enum { LF_MAX_WIDTH = 12 };

/* Vectors go in the fewest groups of up to `width`, of nearly equal sizes. This is the size of the next, when
 * so many are `left`. A width of 0 counts as 1. */
static inline int lf_group_size(int left, int width)
{
    return width ? left / ((left + width - 1) / width) : 1;
}

/* out[i] = A in[i], or A^+ in[i], for i below `width`. */
typedef struct {
    lf_precision precision; /* of the operator's own fields; prepare() has made them */
    int width;
    lf_field *const *out;
    const lf_field *const *in;
    lf_parity parity;         /* the sites of `out` to compute */
    lf_field *const *scratch; /* one on the other parity for each vector, if the operator needs_scratch */
    bool dagger;
    const int *skip; /* as in lf_launch_site. An operator that needs_host may ignore it */
} lf_product;

/* The systems (A + shift[i]) x[i] = unit[i] b[i], for i below `count`. The arrays repeat the first system up
 * to `width`, so that a kernel for that many can serve. Each has a spare field of its own, in double
 * precision. */
typedef struct {
    int count, width;
    lf_field *x[LF_MAX_WIDTH], *spare[LF_MAX_WIDTH];
    const lf_field *b[LF_MAX_WIDTH];
    double shift[LF_MAX_WIDTH], unit[LF_MAX_WIDTH];
} lf_systems;

/* How a system on all sites is solved by iterating on one parity. */
typedef struct {
    /* The Schur complement on that parity. */
    lf_linop (*schur)(const lf_linop *A, lf_parity parity);
    /* Sets x on `other`, the parity that is not iterated on, so that the equations there hold. */
    lf_status (*reconstruct)(const lf_linop *A, lf_parity other, const lf_systems *systems);
    bool reconstruct_leaves_product; /* A x on those sites, in each `spare` */
    /* Turns the residual of A, on the sites of `out`, into that of the Schur complement. NULL if they are
     * equal. */
    lf_status (*prepare)(const lf_linop *A, lf_precision precision, lf_field *out, const lf_field *residual);
    /* Turns a solution of the Schur complement into one of A, on the sites of `out` and in double precision.
     * NULL if they are equal. */
    lf_status (*finish)(const lf_linop *A, lf_field *out, const lf_field *solution);
    /* A is anti-Hermitian and joins only opposite parities. A shift s of A is then one of s^2 in the Schur
     * complement, whose solutions count s times. */
    bool squares_shifts;
    double rounding; /* below this relative residual, that of the reconstructed sites may count */
} lf_even_odd;

/* The vectors of one CG iteration. Those beyond the active systems' are padding, whose results go unused. */
typedef struct {
    lf_precision precision;
    lf_normal_form form;
    int width;
    const lf_field *p[LF_MAX_WIDTH];
    lf_field *r[LF_MAX_WIDTH], *const *scratch;
    lf_field *z[LF_MAX_WIDTH];
    /* On the device. */
    const lf_cg_scalars *scalars;
    const double *largest; /* part of p[0] */
} lf_cg_vectors;

/* What an operator has chosen for CG's passes. */
typedef struct {
    lf_normal_form form;
    lf_field_params scratch; /* the field that each system needs */
    double gain;             /* as in lf_cg_state */
} lf_cg_plan;

/* CG's use of an operator, in fewer passes over memory than a product and BLAS take. For an operator that is
 * not positive, and has no shift, the two passes are the whole iteration on A A^+, with p as the direction of
 * z. */
typedef struct {
    /* `plan` comes with the usual scratch. */
    void (*plan)(const lf_linop *A, const lf_solve_params *params, lf_precision precision, int count,
                 double shift, lf_cg_plan *plan);
    /* Begins A p, and sums p^+ A p. If A is not positive: p = A^+ r + beta p, and sums |p|^2. */
    lf_status (*begin)(const lf_linop *A, const lf_cg_vectors *v, lf_launch_site where);
    /* r += of_ap A p + of_p p, and sums |r|^2. If A is not positive, also z += z_step p. */
    lf_status (*finish)(const lf_linop *A, const lf_cg_vectors *v, lf_launch_site where);
} lf_fused_cg;

/* What an operator makes of a fixed noise vector u of unit length. It tells operators apart, on any backend.
 */
typedef struct {
    double mean, skew; /* the real and the imaginary part of u^+ A u */
    double rms;        /* |A u|, and so the root mean square of the eigenvalues; 0 if not yet measured */
} lf_operator_fingerprint;

/* Plain data, which borrows `data`, so a copy is as good. Only the shape and apply() are required. */
struct lf_linop {
    lf_owned owned;
    lf_lattice *lattice;
    int nc, ns;
    int span; /* the members of a set that make one of its vectors; default 1 */
    lf_parity parity;

    void *data;
    lf_operator callback; /* a caller's */
    lf_schur_form form;   /* the Wilson family's */

    lf_status (*apply)(const lf_linop *A, lf_product product);
    /* out += c A in + d in, in fewer passes than apply() and BLAS take. It follows prepare(). */
    lf_status (*accumulate)(const lf_linop *A, lf_product product, double c, double d);
    /* Makes the operator's fields in a lower precision, unless it has them, and gives the reals of a link. */
    lf_status (*prepare)(const lf_linop *A, lf_precision precision, int *reconstruct);
    /* Refuses sources that it cannot take, and may adjust a guess x. */
    lf_status (*admit)(const lf_linop *A, const lf_solve_params *params, lf_field *x, const lf_field *b);
    const lf_even_odd *even_odd;
    const lf_fused_cg *fused_cg;

    int width; /* the most vectors that apply() takes; default 1 */
    bool is_positive;
    bool needs_scratch;
    bool takes_any_order;    /* of vectors, and is fastest in that of lf_fastest_order() */
    bool needs_host;         /* it may wait for the device, so its iterations cannot be queued ahead */
    bool has_open_time;      /* it is zero on the first and the last time slice */
    bool is_local;           /* in time, so each time slice of a solution can be made right */
    bool keeps_slices_apart; /* it joins no two time slices, so each has its own eigenvectors */

    /* Defaults of a solve. Without them it is in double precision, by CG if A is positive and else by
     * BiCGStab. */
    lf_precision (*usual_inner)(const lf_linop *A, double least_shift, double most_shift);
    lf_krylov_method usual_method;
    bool shift_is_twice_mass;             /* for messages */
    int *solves;                          /* counts those in progress, if set */
    lf_operator_fingerprint *fingerprint; /* keeps it once measured, if set */
};

static inline int lf_linop_span(const lf_linop *A)
{
    return A->span ? A->span : 1;
}

static inline bool lf_is_empty_slice(const lf_linop *A, int t)
{
    return A->has_open_time && (t == 0 || t == A->lattice->shape.dims[3] - 1);
}

/* Counts a solve as begun, with 1, or as ended, with -1. Links cannot be replaced in between. */
static inline void lf_linop_count_solve(const lf_linop *A, int change)
{
    if (A->solves)
        *A->solves += change;
}

/* Those of a zeroed, native set of `count` vectors in the operator's shape. */
lf_field_params lf_linop_field_params(const lf_linop *A, lf_precision precision, int count);

/* Fills a field or a set with Gaussian noise, on the sites where the operator acts. Collective. */
lf_status lf_linop_noise(const lf_linop *A, lf_field *noise, uint64_t seed);

/* Measures the operator's fingerprint, in double precision. Collective. */
lf_status lf_linop_fingerprint(const lf_linop *A, lf_operator_fingerprint *fingerprint);

/* A->apply() for a product of any width, in groups that share the first of its scratch fields. */
lf_status lf_linop_multiply(const lf_linop *A, lf_product product);

/* A^+ A, which borrows A. */
lf_linop lf_linop_normal_of(const lf_linop *A);

/* Refuses a form that is neither symmetric nor asymmetric. */
lf_status lf_schur_form_check(lf_context *context, lf_schur_form form);

/* The whole of the public `call` that gives an action's operator: refuses a parity or an even-odd form that
 * is none, and makes a handle. Collective. */
lf_status lf_linop_offer(lf_linop described, const char *call, lf_linop **A);

/* A public handle with a copy of `model`. */
lf_status lf_linop_keep(const lf_linop *model, lf_linop **A);

/* Refuses what is not two different spinors or sets on the device, of the operator's shape. */
lf_status lf_linop_check_fields(const lf_linop *A, const lf_field *out, const lf_field *in);

#endif
