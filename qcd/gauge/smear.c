#include "qcd/gauge/smear.h"

#include "launchers.h"
#include "qcd/gauge/observables.h"
#include "runtime/core/frame.h"
#include "runtime/field/layout.h"

#include <latforge/links.h>
#include <latforge/staggered.h>

/* The weight of each single path of a class. */
typedef struct {
    double one, three, five, seven, lepage, naik;
    bool has_long_links;
} path_weights;

/* out = keep base + the staples of u around `in`, along the axis `turn` after each link's own. */
typedef struct {
    lf_field *out;
    double keep;
    const lf_field *base, *in;
    int turn;
    double up, down;
} staple_step;

static lf_status add_staples(const lf_field *u, staple_step s)
{
    const lf_link_staple_args args = {.out = s.out,
                                      .base = s.base,
                                      .in = s.in,
                                      .u = u,
                                      .keep = s.keep,
                                      .up = s.up,
                                      .down = s.down,
                                      .turn = s.turn};
    return lf_launch_link_staple(&args, lf_on(LF_BOTH));
}

/* With S_nu(X) both staples around X along nu, the paths nest like Horner's rule:
 *   fat = one U + sum_nu S_nu( three U + sum_rho S_rho( five U + seven S_sigma(U) ) ).
 * A Lepage path is a staple around a staple on the same side. `inner` and `middle` are scratch. */
static lf_status fatten(lf_field *fat, const lf_field *u, path_weights w, lf_field *inner, lf_field *middle)
{
    if (w.three == 0 && w.five == 0 && w.seven == 0 && w.lepage == 0)
        return add_staples(u, (staple_step){fat, w.one, u, u, 1, 0, 0});
    for (int nu = 1; nu <= 3; nu++) {
        for (int i = 0; i < 2; i++) {
            const int rho = (nu + i) % 3 + 1, sigma = 6 - nu - rho;
            LF_TRY(add_staples(u, (staple_step){inner, w.five, u, u, sigma, w.seven, w.seven}));
            LF_TRY(add_staples(u, (staple_step){middle, i ? 1 : w.three, i ? middle : u, inner, rho, 1, 1}));
        }
        LF_TRY(add_staples(u, (staple_step){fat, nu > 1 ? 1 : w.one, nu > 1 ? fat : u, middle, nu, 1, 1}));
        for (int up = 0; up < 2 && w.lepage != 0; up++) {
            LF_TRY(add_staples(u, (staple_step){inner, 0, u, u, nu, up, !up}));
            LF_TRY(add_staples(u, (staple_step){fat, 1, fat, inner, nu, up * w.lepage, !up * w.lepage}));
        }
    }
    return LF_OK;
}

/* `lng` is scratch until it receives the long links, if there are any. */
static lf_status smear_part(lf_field *fat, lf_field *lng, const lf_field *u, path_weights w)
{
    lf_field *scratch;
    lf_frame frame = lf_enter_locally(u->owned.context);
    LF_STEP(lf_borrow_like(u, LF_DOUBLE, LF_BOTH, &scratch));
    LF_STEP(fatten(fat, u, w, scratch, lng));
    if (!w.has_long_links)
        return lf_leave(&frame, LF_OK);
    const lf_link_naik_args args = {.out = lng, .u = u, .c = w.naik};
    return lf_leave(&frame, lf_launch_link_naik(&args, lf_on(LF_BOTH)));
}

/* No path strays more than two sites, so one exchange into a halo that deep serves all passes. */
static lf_status smear_extended(lf_field *fat, lf_field *lng, const lf_field *u, path_weights w)
{
    lf_frame frame = lf_enter_locally(u->owned.context);
    lf_field *wide[3];
    int depth[4];
    lf_lattice *extended;
    for (int mu = 0; mu < 4; mu++)
        depth[mu] = 2 * (u->lattice->part.divided >> mu & 1);
    LF_STEP(lf_lattice_extend(u->lattice, depth, &extended));
    for (int i = 0; i < 3; i++)
        LF_STEP(lf_borrow_field(extended, &u->params, &wide[i]));
    LF_STEP(lf_field_copy(wide[2], u));
    LF_STEP(lf_lattice_trim(extended));
    LF_STEP(smear_part(wide[0], wide[1], wide[2], w));
    LF_STEP(lf_field_copy(fat, wide[0]));
    return lf_leave(&frame, w.has_long_links ? lf_field_copy(lng, wide[1]) : LF_OK);
}

static lf_status smear(lf_field *fat, lf_field *lng, const lf_field *u, path_weights w)
{
    return (u->lattice->part.divided ? smear_extended : smear_part)(fat, lng, u, w);
}

lf_status lf_smear_asqtad(lf_field *fat, lf_field *lng, const lf_field *u, double u0)
{
    const double u2 = u0 * u0, u4 = u2 * u2, u6 = u4 * u2;
    return smear(fat, lng, u,
                 (path_weights){5.0 / 8, 1 / (16 * u2), 1 / (64 * u4), 1 / (384 * u6), -1 / (16 * u4),
                                -1 / (24 * u2), true});
}

lf_status lf_smear_hisq_first(lf_field *v, lf_field *w, const lf_field *u)
{
    LF_TRY(smear(v, w, u, (path_weights){1.0 / 8, 1.0 / 16, 1.0 / 64, 1.0 / 384, 0, 0, false}));
    return lf_links_project(w, v, NULL);
}

lf_status lf_smear_hisq_second(lf_field *fat, lf_field *lng, const lf_field *w, double naik_epsilon)
{
    const path_weights second = {1 + naik_epsilon / 8,     1.0 / 16, 1.0 / 64, 1.0 / 384, -1.0 / 8,
                                 -(1 + naik_epsilon) / 24, true};
    return smear(fat, lng, w, second);
}

lf_status lf_smear_hisq(lf_field *fat, lf_field *lng, const lf_field *u, double naik_epsilon)
{
    lf_field *w;
    lf_frame frame = lf_enter_locally(u->owned.context);
    LF_STEP(lf_borrow_like(u, LF_DOUBLE, LF_BOTH, &w));
    LF_STEP(lf_smear_hisq_first(fat, w, u));
    return lf_leave(&frame, lf_smear_hisq_second(fat, lng, w, naik_epsilon));
}

static lf_status check_output(const lf_field *out, const lf_field *links, const lf_field *other)
{
    const lf_field_params *p = &out->params;
    if (out->lattice != links->lattice || p->kind != LF_LINKS || p->nc != links->params.nc ||
        p->precision != LF_DOUBLE || p->reconstruct || lf_field_is_remote(out))
        return LF_REFUSE(links->owned.context, "fat and long links must be whole, in double precision and on "
                                               "the device, with the lattice and nc of the links");
    if (lf_fields_overlap(out, LF_BOTH, other, LF_BOTH))
        return LF_REFUSE(links->owned.context, "the links, the fat ones and the long ones must all differ");
    return LF_OK;
}

lf_status lf_links_fatten(lf_field *fat, lf_field *lng, const lf_field *links, const double weights[6])
{
    lf_frame frame = lf_enter(lf_field_context(links), __func__);
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    lf_context *context = links->owned.context;
    LF_STEP(LF_NOT_NULL(context, fat));
    LF_STEP(LF_NOT_NULL(context, weights));
    LF_STEP(lf_lattice_expect_plain(links->lattice, __func__));
    const path_weights w = {weights[0], weights[2], weights[3], weights[4], weights[5], weights[1], lng};
    LF_STEP(lng ? LF_OK : lf_borrow_like(links, LF_DOUBLE, LF_BOTH, &lng));
    LF_STEP(check_output(fat, links, links));
    LF_STEP(check_output(lng, links, links));
    LF_STEP(check_output(lng, links, fat));
    const double choices[] = {w.one, w.three, w.five, w.seven, w.lepage, w.naik, w.has_long_links};
    LF_STEP(lf_ranks_agree(&context->ranks, lf_agreement_on("the paths' weights", choices, sizeof choices),
                           NULL));
    LF_STEP(lf_links_in_double(links, &links));
    return lf_leave(&frame, smear(fat, lng, links, w));
}
