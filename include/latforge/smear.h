/* APE, stout and HYP smearing of links. docs/flow.md has the definitions. */
#ifndef LATFORGE_SMEAR_H
#define LATFORGE_SMEAR_H

#include <latforge/field.h>

LF_BEGIN_DECLS

typedef enum { LF_SMEAR_APE, LF_SMEAR_STOUT, LF_SMEAR_HYP } lf_smear_method;

typedef struct {
    size_t size;
    lf_smear_method method;
    int steps; /* may be 0 */
    /* From 0 to 1. APE takes the first. HYP takes one for each level from the outermost: three, such as 0.75,
     * 0.6 and 0.3, or two if it is spatial. Those that the method does not take must be 0. */
    double alpha[3];
    double rho;   /* of stout smearing, from 0 to 1 */
    bool spatial; /* only x, y and z take part, and the time links keep their bits */
    /* Called after each step. */
    void (*progress)(int64_t steps, void *data);
    void *progress_data;
} lf_smear_params;

/* Smears the links `in` into `out`, which may be `in`, in double precision whatever their formats. Links that
 * are not finite, and a sum of staples that is singular, give LF_ERR_NUMERIC. Open boundaries allow only
 * spatial smearing. After a failure `out` is as it was. Collective. */
LF_API lf_status lf_links_smear(lf_field *out, const lf_field *in, const lf_smear_params *params);

LF_END_DECLS
#endif
