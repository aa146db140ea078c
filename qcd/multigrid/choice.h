/* The solve of a job: by multigrid if that is asked for, or once its set-up would pay. */
#ifndef LF_QCD_MULTIGRID_CHOICE_H
#define LF_QCD_MULTIGRID_CHOICE_H

#include <latforge/multigrid.h>
#include <latforge/quark.h>

typedef struct {
    lf_multigrid_params params;
    bool *has_given_way; /* is set just before a move to multigrid */
    /* It has no levels unless multigrid solved. Its seconds include those of every attempt that was given up.
     */
    lf_multigrid_info setup;
} lf_multigrid_choice;

/* As lf_quark_solve(), for the Wilson family and into a new set. The method may also be LF_MULTIGRID, and
 * LF_KRYLOV_AUTO may move to that. Collective. */
lf_status lf_solve_choosing(lf_quark *quark, const lf_solve_params *params, lf_multigrid_choice *choice,
                            lf_field **x, const lf_field *b, lf_solve_report *total);

#endif
