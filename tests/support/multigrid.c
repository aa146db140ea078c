#include "qcd/multigrid/galerkin.h"
#include "qcd/multigrid/vectors.h"
#include "runtime/core/frame.h"
#include "runtime/field/layout.h"

#include "tests/support/multigrid.h"

/* The matrices are in half precision. */
static const double tolerance = 3e-3;

lf_linop *clover_operator(const lf_field *links, double kappa, double mu)
{
    lf_wilson *op;
    lf_linop *M;
    expect_ok(lf_wilson_create(
        links, &(lf_wilson_params){sizeof(lf_wilson_params), kappa, .csw = 1.3, .mu = mu}, &op));
    expect_ok(lf_wilson_linop(op, LF_BOTH, LF_SYMMETRIC, &M));
    return M;
}

lf_multigrid *multigrid_for(const lf_linop *M, lf_multigrid_params params)
{
    lf_multigrid *mg;
    params.size = sizeof params;
    expect_ok(lf_multigrid_create(M, &params, &mg));
    return mg;
}

static lf_field *vectors_on(const lf_level *level, int count)
{
    lf_field *v;
    expect_ok(lf_vectors_borrow(&level->sites, LF_BOTH, count, &v));
    return v;
}

static lf_field *noise_on(const lf_multigrid *mg, const lf_level *level, int count, int seed)
{
    lf_field *v = vectors_on(level, count);
    if (level != mg->levels)
        expect_ok(lf_vectors_noise(&level->sites, v, seed));
    for (int i = 0; level == mg->levels && i < count; i++) {
        lf_field member = lf_field_member(v, i);
        fill_by_place(&member, (uint64_t)seed + (uint64_t)i);
    }
    return v;
}

static cplx dot(const lf_field *a, const lf_field *b)
{
    lf_complex z;
    expect_ok(lf_blas_complex_dot(a, b, &z));
    return z.re + I * z.im;
}

/* It spoils `got`. */
static void expect_close(lf_field *got, const lf_field *wanted)
{
    expect_ok(lf_blas_axpy(-1, wanted, got));
    expect_below(sqrt(creal(dot(got, got)) / creal(dot(wanted, wanted))), tolerance);
}

static lf_field *times_m(const lf_multigrid *mg, const lf_level *level, const lf_field *v)
{
    lf_field *product = vectors_on(level, 1), *part = vectors_on(level, 1);
    if (level == mg->levels) {
        lf_field *in = spinor_field(v->lattice, .nc = v->params.nc, .ns = 4), *out = blank_like(in);
        expect_ok(lf_field_copy(in, v) || lf_wilson_apply(mg->op, false, out, in) ||
                  lf_field_copy(product, out));
    }
    for (int term = 0; level != mg->levels && term < LF_TERMS; term++)
        expect_ok(lf_coarse_block_term(&level->op, (int[]){1, 1, 1, 1}, term, part, v) ||
                  lf_blas_axpy(1, part, product));
    return product;
}

/* A field's site holds two components, and a pair of its sites has one of each half. */
static lf_field *times_gamma_5(const lf_level *level, const lf_field *v)
{
    cplx *values = values_of(v);
    for (int64_t i = 0; i < size_of(v); i++)
        values[i] *= (i / 4 * 2 + i % 2) % level->sites.size < level->sites.size / 2 ? 1 : -1;
    return set_values(vectors_on(level, 1), values);
}

/* M^+ = gamma_5 M gamma_5 - 2 i a gamma_5, where a is the twist. */
static void expect_adjoint(const lf_multigrid *mg, const lf_level *level, const lf_field *v)
{
    const lf_field *mv = times_m(mg, level, v), *u = mv;
    const cplx wanted = dot(times_gamma_5(level, times_m(mg, level, times_gamma_5(level, u))), v) +
                        2 * I * lf_wilson_twist(mg->op) * dot(times_gamma_5(level, u), v);
    expect_below(cabs(dot(u, mv) - wanted) / cabs(wanted), tolerance);
}

/* The even-odd form must agree with M v = b. */
static void expect_even_odd(const lf_level *level, const lf_field *v, const lf_field *b)
{
    lf_field *r = vectors_on(level, 1), *w = vectors_on(level, 1), *x = vectors_on(level, 1);
    lf_field even_w = lf_vectors_even(w), even_x = lf_vectors_even(x);
    const lf_field even_r = lf_vectors_even(r);
    expect_ok(lf_coarse_prepare(&level->op, r, b) || lf_coarse_schur(&level->op, w, v));
    expect_close(&even_w, &even_r);
    expect_ok(lf_field_copy(&even_x, v) || lf_coarse_reconstruct(&level->op, x, r));
    expect_close(x, v);
}

void expect_galerkin_identities(lf_multigrid *mg)
{
    const lf_frame frame = lf_enter_locally(context);
    for (lf_level *level = mg->levels; level->coarser; level = level->coarser) {
        lf_level *coarser = level->coarser;
        lf_transfer *transfer = &level->transfer;
        lf_coarse_free(&coarser->op);
        expect_ok(lf_transfer_orthonormalise(transfer, noise_on(mg, level, coarser->sites.size / 2, 10)) ||
                  lf_galerkin_build(mg, level));
        lf_field *v = noise_on(mg, coarser, 1, 1), *pv = vectors_on(level, 1), *b = vectors_on(coarser, 1);
        expect_ok(lf_prolong(transfer, pv, v, LF_BOTH) || lf_restrict(transfer, b, pv, LF_BOTH));
        expect_close(b, v);
        expect_ok(lf_restrict(transfer, b, times_m(mg, level, pv), LF_BOTH));
        expect_close(times_m(mg, coarser, v), b);
        expect_even_odd(coarser, v, b);
        expect_adjoint(mg, coarser, v);
    }
    expect_ok(lf_leave(&frame, LF_OK));
}
