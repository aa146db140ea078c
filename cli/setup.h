/* Steps that most commands take. Those that return a bool return whether the run is still sound. */
#ifndef CLI_SETUP_H
#define CLI_SETUP_H

#include "cli/cli.h"

/* Compares the ranks' command lines, and creates the context. */
bool cli_open(cli *c, lf_backend backend);

/* Destroys the context, if there is one. */
void cli_close(cli *c);

/* Puts the backend and the device into the result. */
void cli_report_device(cli *c);

/* Puts the grid into the result, and says how the lattice is divided, if it is. */
void cli_report_part(cli *c, const lf_lattice *lattice);

/* The sum of a count over all ranks. Works also after the run has failed on all of them. */
bool cli_total(cli *c, int64_t own, int64_t *total);

/* Reads the specs among the inputs. Warns of a variant whose fixed extents are not those of --dims. */
bool cli_load_specs(cli *c, lf_variants **variants);

/* Sorts the values, and gives the middle one. */
double cli_median(double *values, size_t count);

#endif
