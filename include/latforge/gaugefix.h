/* Landau and Coulomb gauge, and gauge transformations. See docs/gauge.md. */
#ifndef LATFORGE_GAUGEFIX_H
#define LATFORGE_GAUGEFIX_H

#include <latforge/field.h>

LF_BEGIN_DECLS

typedef enum { LF_LANDAU, LF_COULOMB } lf_gauge_condition;

/* AUTO is the Fourier-accelerated conjugate gradient, unless a parameter of overrelaxation is set or the
 * sweeps are counted. */
typedef enum { LF_METHOD_AUTO, LF_OVERRELAX, LF_FOURIER } lf_gaugefix_method;

/* DEFERRED keeps only the transformation, and writes the links at the end. The others update them in place,
 * with four or eight threads a site. The last bits of the ATOMIC ones differ from run to run. */
typedef enum {
    LF_HIT_DEFERRED,
    LF_HIT_REDUCE_4,
    LF_HIT_REDUCE_8,
    LF_HIT_TURNS_4,
    LF_HIT_TURNS_8,
    LF_HIT_ATOMIC_4,
    LF_HIT_ATOMIC_8
} lf_hit_form;

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): members are only ever appended */
    size_t size;
    lf_gauge_condition condition;
    lf_gaugefix_method method;

    /* It stops when every time slice of Coulomb gauge, or the lattice of Landau gauge, meets these. */
    double theta;             /* default 1e-14, or 1e-10 in single precision; none if only the next is set */
    double functional_change; /* in one sweep; default none */
    int64_t max_sweeps;       /* default 100000 */
    bool counts_sweeps;       /* instead run exactly max_sweeps, which may be 0 */

    bool has_guess;  /* start from the transformation that is passed */
    int reconstruct; /* of the links while iterating: 18, 12 or 8; by default as few as pay */

    /* Overrelaxation */
    double boost;           /* in [1, 2); the default grows with the lattice */
    lf_parity first_parity; /* default odd */
    lf_hit_form form;

    /* Called after each sweep, with estimates. */
    void (*progress)(int64_t sweeps, double functional, double theta, void *data);
    void *progress_data;

    bool change_of_mean; /* `functional_change` is that of the mean over time slices, as in MILC */
} lf_gaugefix_params;

typedef struct {
    size_t size;
    /* Measured afresh on the links reached. In Landau gauge the third equals the second. */
    double functional, theta, theta_worst_slice;
    int64_t sweeps;
    double seconds;          /* of the whole call, without compiling, tuning or planning_seconds */
    double planning_seconds; /* of the Fourier transforms */
    lf_gaugefix_method method;
    double boost;    /* 0 for the Fourier method */
    int reconstruct; /* 0 if the links were whole */
} lf_gaugefix_report;

/* Fixes the gauge of `links`, a double- or single-precision field on the device. `transform` is NULL, or
 * matrices that receive g. `params` and `report` may be NULL. After a failure the links are as they were;
 * LF_ERR_CONVERGENCE still fills the report and the transformation, from which another call can go on. */
LF_API lf_status lf_links_fix_gauge(lf_field *links, const lf_gaugefix_params *params, lf_field *transform,
                                    lf_gaugefix_report *report);

/* Measures how near the links are to that gauge: the functional that fixing maximises, and theta, the mean
 * square of the gauge condition's violation, also on the worst time slice. Any of the three may be NULL.
 * Collective. */
LF_API lf_status lf_links_measure_gauge(const lf_field *links, lf_gauge_condition condition,
                                        double *functional, double *theta, double *theta_worst_slice);

/* out_mu(x) = g(x) in_mu(x) g(x + mu)^+. `out` may be `in`. */
LF_API lf_status lf_links_transform(lf_field *out, const lf_field *g, const lf_field *in);

/* out(x) = g(x) in(x), or g(x)^+ in(x) if `inverse`, on the sites of `out` and for each member of a set.
 * `out` may be `in`. */
LF_API lf_status lf_spinor_transform(lf_field *out, const lf_field *g, const lf_field *in, bool inverse);

LF_END_DECLS
#endif
