/* The elements that mark a USQCD propagator file, and the labels of the solutions in it. */
#ifndef LF_QCD_IO_FORMATS_USQCD_H
#define LF_QCD_IO_FORMATS_USQCD_H

#include "runtime/core/origin.h"

typedef struct {
    int ns;
    const char *file, *solution, *type_prefix;
} lf_usqcd_kind;

extern const lf_usqcd_kind lf_usqcd_kinds[2];

#define LF_USQCD_PAIRS "Source_Sink_Pairs"

/* Our own, within the file's <info>. Without it a cut between two propagators could not be seen. */
#define LF_USQCD_COUNT "latforgeSolutions"

/* The label of a member in a set of whole propagators, colour fastest. */
lf_solution_label lf_usual_label(int member, int nc, int ns);

/* Puts labels in the order of a file: propagator by propagator, and within each as `order` says. */
void lf_labels_sort(lf_solution_label *labels, int count, lf_propagator_order order);

/* Given labels that have only their spin and colour, in a file's order, sets each one's `propagator` and
 * `member`, so that the set of solutions has colour fastest. False if memory ran out. */
bool lf_labels_place(lf_solution_label *labels, int count);

#endif
