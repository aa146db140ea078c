/* What the options of `latforge solve` ask for. */
#ifndef CLI_SOLVE_REQUEST_H
#define CLI_SOLVE_REQUEST_H

#include "cli/cli.h"

typedef struct {
    lf_staggered_params action;
    lf_solve_params solve;
    double *masses;
    int mass_count;
    bool corner_wall;
    int source[4]; /* a wall has only its time */
    int (*probes)[4];
    int probe_count;
} solve_request;

extern const cli_option solve_options[];

/* `request` starts as {0}, and needs solve_request_free() whatever happens. */
bool solve_request_read(cli *c, solve_request *request);

/* Whether the source and the probes lie on the lattice. */
bool solve_request_fits(cli *c, const solve_request *request, const int dims[4]);
void solve_request_free(solve_request *request);

#endif
