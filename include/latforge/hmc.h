/* Molecular dynamics and hybrid Monte Carlo. docs/hmc.md has the definitions.
 *
 * Momenta are an LF_ALGEBRA field H. The links move by U = exp(e H) U, and a force F by H = H + e F, where
 * the action changes by dS = sum Re Tr(X F) ds under U = exp(s X) U. */
#ifndef LATFORGE_HMC_H
#define LATFORGE_HMC_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* One term of an action. Its functions are collective. They are given whole links and momenta in double
 * precision and native order, and the links may have changed since the call before. */
typedef struct {
    size_t size;
    const char *name;
    void *data;
    /* Draws the term's own fields, such as pseudofermions, from `seed` alone. It may be NULL. */
    lf_status (*heat_bath)(void *data, const lf_field *links, uint64_t seed);
    lf_status (*value)(void *data, const lf_field *links, double *action);
    /* H = H + step F */
    lf_status (*force)(void *data, lf_field *momenta, const lf_field *links, double step);
    /* Frees `data`, and is called by whoever made the term. It may be NULL. */
    void (*destroy)(void *data);
} lf_action_term;

LF_END_DECLS
#endif
