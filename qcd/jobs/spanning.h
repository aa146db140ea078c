/* The propagators of the job "solve" for quarks whose vectors span several members. Each function makes the
 * job's solutions from its sources, and is collective. LF_ERR_CONVERGENCE still gives all. */
#ifndef LF_QCD_JOBS_SPANNING_H
#define LF_QCD_JOBS_SPANNING_H

#include "qcd/jobs/job.h"

#include <latforge/mobius.h>

/* What only domain-wall quarks measure. The caller provides an entry of `midpoint` for each time slice. */
typedef struct {
    int first_slice; /* from which time is counted */
    double *midpoint, condensate;
} lf_wall_measures;

/* The physical propagator. `total` has its size set. */
lf_status lf_job_solve_domain_wall(lf_job *job, lf_mobius *op, const lf_solve_params *params,
                                   lf_solve_report *total, lf_wall_measures *measures);

enum { LF_DOUBLET_PROPAGATORS = 4 };

/* A propagator for each flavour at the source and at the sink, the latter changing fastest. `totals` gets an
 * entry for each, and the two from one source flavour share their solve's iterations and seconds. */
lf_status lf_job_solve_doublet(lf_job *job, lf_quark *quark, const lf_solve_params *params,
                               lf_solve_report *totals);

#endif
