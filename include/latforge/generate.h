/* Quenched configurations of the Wilson action, and the updates that make them. See docs/gauge.md. */
#ifndef LATFORGE_GENERATE_H
#define LATFORGE_GENERATE_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* Unit links, random ones, or the links as they are. */
typedef enum { LF_START_COLD, LF_START_HOT, LF_START_GIVEN } lf_start;

/* Zero is a value like any other here, so begin with lf_generate_params_init(). */
typedef struct {
    size_t size;
    double beta;
    uint64_t seed;
    int sweeps;
    int thermalise; /* the first sweeps, left out of the mean; if negative half of them, up to 200 */
    int overrelax;  /* passes in a sweep, before its heatbath */
    lf_start start;
    /* Called after each sweep. */
    void (*progress)(int64_t sweeps, double plaquette, void *data);
    void *progress_data;
    /* The number of the first sweep, which keys its random numbers. A chain that goes on from given links
     * has the bits of an unbroken one if this counts the sweeps so far. All numbers stay below 2^40. */
    int64_t first_sweep;
} lf_generate_params;

typedef struct {
    size_t size;
    double plaquette;                       /* of the links reached */
    double plaquette_mean, plaquette_error; /* NaN if too few sweeps were measured */
    double seconds;                         /* of the sweeps, without compiling or tuning */
    int sweeps, measured_sweeps;
} lf_generate_report;

/* Sets all of `params` but its size, which the caller has set, as `latforge generate` does by default. */
LF_API void lf_generate_params_init(lf_generate_params *params);

/* Runs a Markov chain from its `start`, and leaves its last configuration in `links`, which must
 * not be compressed. The result follows from the parameters, and not from the process grid. `report` may be
 * NULL. Collective. */
LF_API lf_status lf_links_generate(lf_field *links, const lf_generate_params *params,
                                   lf_generate_report *report);

/* One heatbath update of every link, for the Wilson action at `beta`. The links must be whole, and are
 * reunitarised. Links that are not in SU(Nc) to rounding give LF_ERR_NUMERIC, and stay as they were. The
 * result follows from the seed and the sweep's number, which must be new each time and below 2^40, and not
 * from the process grid. */
LF_API lf_status lf_links_heatbath(lf_field *links, double beta, uint64_t seed, int64_t sweep);

/* One reflection of every link in each subgroup. It keeps the action, and shortens autocorrelations. */
LF_API lf_status lf_links_overrelax(lf_field *links);

LF_END_DECLS
#endif
