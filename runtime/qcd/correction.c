/* The steps of a reliable update for an operator that leaves its product in a field. */
#include "runtime/qcd/solve.h"

#include <latforge/blas.h>

lf_status lf_problem_take_step(const lf_krylov_system *s, const lf_field *along)
{
    const lf_problem *p = s->data;
    const bool has_rest = s->scalars.alpha != 0;
    const lf_arg args[] = {lf_arg_field("x", &p->x), lf_arg_field("z", s->z),
                           has_rest ? lf_arg_field("w", along) : lf_arg_end(),
                           lf_arg_real("alpha", s->scalars.alpha), lf_arg_end()};
    return lf_blas_run(has_rest ? "x += z + alpha*w; z = 0" : "x += z; z = 0", s->z->params.parity, args);
}

lf_status lf_problem_subtract(const lf_problem *p, lf_parity parity, const lf_field *defect,
                              const lf_field *product, double *defect2)
{
    const lf_arg args[] = {lf_arg_field("r", defect),    lf_arg_field("b", &p->b),
                           lf_arg_field("mx", product),  lf_arg_real("u", p->unit),
                           lf_arg_result("r2", defect2), lf_arg_end()};
    return lf_blas_run("r = u*b - mx; r2 = norm2(r)", parity, args);
}

lf_status lf_system_replace_residual(lf_krylov_system *s, const lf_field *fresh)
{
    const lf_arg args[] = {lf_arg_field("r", s->r),
                           lf_arg_field("p", s->p),
                           lf_arg_field("t", fresh),
                           lf_arg_real("c", lf_drift_share(s)),
                           lf_arg_result("r2", &s->measured.r2),
                           lf_arg_result("rp", &s->measured.overlap),
                           lf_arg_end()};
    LF_TRY(lf_blas_run("p -= c*(t - r); r = t; r2 = norm2(r); rp = redot(r, p)", LF_PARITY_DEFAULT, args));
    s->measured.ratio = s->measured.true2 > 0 ? s->measured.r2 / s->measured.true2 : 1;
    return LF_OK;
}
