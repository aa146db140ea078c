/* Handing the reports of solves to the caller. */
#ifndef LF_QCD_SOLVER_REPORT_H
#define LF_QCD_SOLVER_REPORT_H

#include <latforge/solver.h>

/* Fills an entry of the caller's array, which may be NULL, and whose first gives the size. */
void lf_solve_report_export(lf_solve_report *theirs, int index, const lf_solve_report *ours);

#endif
