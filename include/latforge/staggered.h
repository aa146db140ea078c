/* The staggered operator M = 2m + D, with MILC's phases, and its solver. See docs/staggered.md and
 * docs/solver.md. */
#ifndef LATFORGE_STAGGERED_H
#define LATFORGE_STAGGERED_H

#include <latforge/field.h>

LF_BEGIN_DECLS

typedef struct lf_staggered lf_staggered;

typedef enum { LF_HISQ, LF_ASQTAD, LF_NAIVE } lf_action;

#define LF_DEFAULT_TOLERANCE 1e-10

typedef struct {
    size_t size;
    lf_action action;
    double u0;           /* the tadpole factor of asqtad; default 1 */
    double naik_epsilon; /* HISQ only */
    bool periodic_time;  /* default antiperiodic */
} lf_staggered_params;

/* Builds the action's links from `gauge`, which carries no phases and is not needed afterwards. */
LF_API lf_status lf_staggered_create(const lf_field *gauge, const lf_staggered_params *params,
                                     lf_staggered **op);
LF_API void lf_staggered_destroy(lf_staggered *op);

/* The operator's links in double precision, without phases. The naive action has no long links: NULL. */
LF_API const lf_field *lf_staggered_fat_links(const lf_staggered *op);
LF_API const lf_field *lf_staggered_long_links(const lf_staggered *op);

/* out = M in, for two different fields on both parities. */
LF_API lf_status lf_staggered_apply(lf_staggered *op, double mass, lf_field *out, const lf_field *in);

/* How CG applies D^+ D: in one pass over the links, or in two that several sources can share. */
typedef enum { LF_NORMAL_AUTO, LF_FUSED, LF_GATHER } lf_normal_form;

typedef struct {
    size_t size;
    double mass;
    double tolerance;       /* on |b - M x| / |b| over the whole lattice */
    int64_t max_iterations; /* default 100000 */
    lf_precision inner;     /* double, single or half; the default follows the backend and the mass */
    /* Called whenever the true residual has been measured. */
    void (*progress)(int64_t iterations, double residual, void *data);
    void *progress_data;
    /* Several masses instead of `mass`, in any order. */
    const double *masses;
    int mass_count;
    /* If not zero, the root mean square over even sites of |r| / |x| must also fall below this. */
    double heavy_quark_tolerance;
    bool has_guess; /* start from x rather than from zero */
    lf_normal_form normal;
} lf_solve_params;

typedef struct {
    size_t size;
    int64_t iterations;
    int64_t reliable_updates;
    double residual;       /* the true one, of the x returned */
    double seconds;        /* of the whole call, without compiling, tuning or link_seconds */
    double link_seconds;   /* making the inner precision's copy of the links, on its first use */
    lf_precision inner;    /* at the end: it steps up, with a warning, if the solve stalls */
    int inner_reconstruct; /* of the links that can be compressed; 0 if they are whole */
    lf_normal_form normal;
    double heavy_quark_residual; /* if it has a tolerance */
} lf_solve_report;

/* Solves M x = b by even-odd CG. `x` and `b` are different double-precision fields on both parities. `b` may
 * be a set of sources, and `x` has a member for each mass and source, the source changing fastest. `reports`
 * is NULL, or has one for each member of `x`, with the size set in the first. LF_ERR_CONVERGENCE still leaves
 * each x reached, and fills the reports. After any later failure, such as of memory, x is undefined. */
LF_API lf_status lf_staggered_solve(lf_staggered *op, const lf_solve_params *params, lf_field *x,
                                    const lf_field *b, lf_solve_report *reports);

LF_END_DECLS
#endif
