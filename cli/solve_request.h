/* What the options of `latforge solve` ask for. */
#ifndef CLI_SOLVE_REQUEST_H
#define CLI_SOLVE_REQUEST_H

#include "cli/cli.h"

typedef struct {
    lf_quark_params quark;
    lf_source_params source;
    lf_solve_params solve;
    double *masses;
    int mass_count; /* the Wilson family has one: its kappa */
    int (*probes)[4];
    int probe_count;
    const char *saved; /* the file, or NULL */
    lf_write_params writing;
} solve_request;

extern const cli_option solve_options[];

/* In the order of lf_precision and of lf_normal_form. */
#define INNER_PRECISIONS "double|single|half"
#define NORMAL_FORMS "auto|fused|gather"
#define SOLVER_OPTIONS                                                                                       \
    CLI_OPTION("--inner", INNER_PRECISIONS, "the precision of the iterations; default by backend and mass"), \
        CLI_OPTION("--normal", NORMAL_FORMS,                                                                 \
                   "D^+ D in one pass over the links or two; default by backend and sources")

const char *solve_precision_name(lf_precision inner);

/* `request` starts as {0}, and needs solve_request_free() whatever happens. */
bool solve_request_read(cli *c, solve_request *request);

/* Only the masses and the solver's options. */
bool solve_request_read_solver(cli *c, solve_request *request);

/* Whether the source and the probes lie on the lattice. */
bool solve_request_fits(cli *c, const solve_request *request, const int dims[4]);
void solve_request_free(solve_request *request);

#endif
