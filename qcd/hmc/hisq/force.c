/* The gradient G of a field X of links is defined by dS = Re Tr G^+ dX. It starts as outer products for the
 * fat and the long links, and goes back through level 2, the projection and level 1.
 *
 * Let S_a X be both staples around X, along the axis a turns after each link's own, and T_a = 2 + S_a. Then
 * fat7 is the sum of T_a T_b T_c U / 384 over the six orders of the three turns. Each T is its own adjoint,
 * so G passes through the same steps as U, and the staples' sides gain a term wherever the two meet. */
#include "qcd/hmc/hisq/force.h"

#include "generator/base/storage.h"
#include "launchers.h"
#include "qcd/gauge/smear.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/field/layout.h"

#include <latforge/blas.h>
#include <latforge/links.h>
#include <math.h>

enum { VECTORS_AT_ONCE = 5 };
static const double seven = 1.0 / 384, usual_filter = 5e-5;

/* U or G, with T_a of it for each turn a from 1 to 3. */
typedef struct {
    const lf_field *plain;
    lf_field *once[4];
} operand;

/* One level of smearing, on the way back. */
typedef struct {
    lf_field *gradient; /* of the links that were smeared */
    operand u, g;
    double lepage;
    lf_field *above,
        *below; /* what the upper and the lower staples go round; without Lepage, both take `below` */
} level;

/* out = keep base + up S+ in + down S- in */
static lf_status add_staples(const level *l, lf_field *out, double keep, const lf_field *base,
                             const lf_field *in, int turn, double up, double down)
{
    const lf_link_staple_args args = {.out = out,
                                      .base = base,
                                      .in = in,
                                      .u = l->u.plain,
                                      .keep = keep,
                                      .up = up,
                                      .down = down,
                                      .turn = turn};
    return lf_launch_link_staple(&args, lf_on(LF_BOTH));
}

/* Adds the gradient of Re Tr g^+ (S+ above + S- below) / 384 with respect to the staples' sides. */
static lf_status add_sides(const level *l, int turn, const lf_field *g, const lf_field *above,
                           const lf_field *below)
{
    const lf_staple_reverse_args args = {.gradient = l->gradient,
                                         .g = g,
                                         .above = above,
                                         .below = below,
                                         .u = l->u.plain,
                                         .weight = seven,
                                         .turn = turn};
    return lf_launch_staple_reverse(&args, lf_on(LF_BOTH));
}

/* Sets `below` and `above` to (T_b T_c + T_c T_b) x, and adds `centre` times that to the gradient. A Lepage
 * path is a staple around a staple on the same side, so it then makes the two differ. */
static lf_status nest(const level *l, const operand *x, int a, double centre)
{
    const int b = a % 3 + 1, c = b % 3 + 1;
    const lf_fat7_nest_args args = {.above = l->above,
                                    .below = l->below,
                                    .gradient = l->gradient,
                                    .first = x->once[c],
                                    .second = x->once[b],
                                    .x = x->plain,
                                    .u = l->u.plain,
                                    .lepage = l->lepage / seven,
                                    .centre = centre,
                                    .turn = a};
    return lf_launch_fat7_nest(&args, lf_on(LF_BOTH));
}

/* The link at the centre of all paths gains their smearing of G. This is its outermost staple. */
static lf_status add_centre(const level *l, int a)
{
    if (l->lepage == 0)
        return add_staples(l, l->gradient, 1, l->gradient, l->below, a, seven, seven);
    LF_TRY(add_staples(l, l->gradient, 1, l->gradient, l->above, a, seven, 0));
    return add_staples(l, l->gradient, 1, l->gradient, l->below, a, 0, seven);
}

/* The staples of turn a, as the outermost, the middle and the innermost of a path. */
static lf_status reverse_turn(const level *l, int a)
{
    const int b = a % 3 + 1, c = b % 3 + 1;
    const lf_field *above = l->lepage != 0 ? l->above : l->below;
    LF_TRY(nest(l, &l->u, a, 0));
    LF_TRY(add_sides(l, a, l->g.plain, above, l->below));

    LF_TRY(add_sides(l, a, l->g.once[b], l->u.once[c], l->u.once[c]));
    LF_TRY(add_sides(l, a, l->g.once[c], l->u.once[b], l->u.once[b]));

    LF_TRY(nest(l, &l->g, a, 2 * seven));
    LF_TRY(add_sides(l, a, l->u.plain, above, l->below));
    return add_centre(l, a);
}

static lf_status borrow_links(const lf_field *model, lf_contents contents, lf_field **links)
{
    lf_field_params params = lf_field_params_like(model, LF_DOUBLE, LF_BOTH);
    params.contents = contents;
    return lf_borrow_field(model->lattice, &params, links);
}

static lf_status smear_once(const level *l, operand *x)
{
    for (int a = 1; a <= 3; a++) {
        LF_TRY(borrow_links(x->plain, LF_UNINITIALISED, &x->once[a]));
        LF_TRY(add_staples(l, x->once[a], 2, x->plain, x->plain, a, 1, 1));
    }
    return LF_OK;
}

/* Adds the gradient of `u`, given the gradient `g` of its fat7 smearing plus Lepage paths of that weight. */
static lf_status reverse_level(lf_field *gradient, const lf_field *u, const lf_field *g, double lepage,
                               lf_field *scratch)
{
    level l = {gradient, {.plain = u}, {.plain = g}, lepage, .below = scratch};
    lf_frame frame = lf_enter_locally(u->owned.context);
    LF_STEP(smear_once(&l, &l.u));
    LF_STEP(smear_once(&l, &l.g));
    LF_STEP(borrow_links(u, LF_UNINITIALISED, &l.above));
    for (int a = 1; a <= 3; a++)
        LF_STEP(reverse_turn(&l, a));
    return lf_leave(&frame, LF_OK);
}

/* A hop whose links enter D with the factor constant + slope eps. */
typedef struct {
    int length;
    double constant, slope;
} hop;

/* The last launch is padded with weights of zero, so that one variant serves any count. */
static lf_status add_outer_products(lf_field *gradient, const lf_field *psi, const lf_hisq_force_params *p,
                                    hop h)
{
    lf_field members[VECTORS_AT_ONCE];
    const lf_field *vectors[VECTORS_AT_ONCE];
    for (int i = 0; i < psi->params.count;) {
        double weights[VECTORS_AT_ONCE] = {0};
        int taken = 0;
        for (; i < psi->params.count && taken < VECTORS_AT_ONCE; i++) {
            const double epsilon = p->naik_epsilons ? p->naik_epsilons[i] : 0;
            weights[taken] = 2 * p->residues[i] * (h.constant + h.slope * epsilon);
            members[taken] = lf_field_member(psi, i);
            taken += weights[taken] != 0;
        }
        for (int k = 0; k < VECTORS_AT_ONCE; k++)
            vectors[k] = &members[k < taken ? k : 0];
        const lf_staggered_outer_args args = {.members = VECTORS_AT_ONCE,
                                              .gradient = gradient,
                                              .psi = vectors,
                                              .weight = weights,
                                              .hop = h.length,
                                              .antiperiodic = !p->periodic_time};
        if (taken)
            LF_TRY(lf_launch_staggered_outer(&args, lf_on(LF_BOTH)));
    }
    return LF_OK;
}

lf_status lf_borrow_hisq_gradients(const lf_field *links, lf_hisq_gradients *g)
{
    LF_TRY(borrow_links(links, LF_ZEROED, &g->fat));
    LF_TRY(borrow_links(links, LF_ZEROED, &g->naik));
    return borrow_links(links, LF_ZEROED, &g->w);
}

lf_status lf_hisq_gradients_add(lf_hisq_gradients g, const lf_field *psi, const lf_hisq_force_params *params)
{
    LF_TRY(add_outer_products(g.fat, psi, params, (hop){1, 1, 0}));
    LF_TRY(add_outer_products(g.naik, psi, params, (hop){3, -1.0 / 24, -1.0 / 24}));
    return add_outer_products(g.w, psi, params, (hop){1, 0, 1.0 / 8});
}

lf_status lf_hisq_kick(lf_field *momenta, lf_hisq_levels levels, lf_hisq_gradients g,
                       const lf_hisq_force_params *params, double step)
{
    const double untwist[] = {-params->theta[0], -params->theta[1], -params->theta[2]};
    LF_TRY(lf_links_twist(g.fat, untwist, 1));
    LF_TRY(lf_links_twist(g.naik, untwist, 3));
    LF_TRY(lf_links_twist(g.w, untwist, 1));
    const lf_naik_reverse_args naik = {.gradient = g.w, .g = g.naik, .u = levels.w};
    LF_TRY(lf_launch_naik_reverse(&naik, lf_on(LF_BOTH)));
    /* Level 2 gives the link itself a weight of 1, of which fat7 has 1/8. */
    LF_TRY(lf_blas_axpy(7.0 / 8, g.fat, g.w));
    LF_TRY(reverse_level(g.w, levels.w, g.fat, -1.0 / 8, g.naik));

    const lf_project_reverse_args projection = {
        .gradient = g.w, .v = levels.v, .filter = params->filter != 0 ? params->filter : usual_filter};
    LF_TRY(lf_launch_project_reverse(&projection, lf_on(LF_BOTH)));

    lf_field *g_u = g.fat;
    LF_TRY(lf_field_zero(g_u));
    LF_TRY(reverse_level(g_u, levels.u, g.w, 0, g.naik));
    const lf_gradient_kick_args kick = {.h = momenta, .u = levels.u, .gradient = g_u, .step = step};
    return lf_launch_gradient_kick(&kick, lf_on(LF_BOTH));
}

lf_status lf_borrow_hisq_levels(const lf_field *links, lf_hisq_levels *levels)
{
    LF_TRY(borrow_links(links, LF_UNINITIALISED, &levels->v));
    LF_TRY(borrow_links(links, LF_UNINITIALISED, &levels->w));
    levels->u = links;
    if (!lf_storage_equal(&links->params, &levels->v->params) || lf_field_is_remote(links)) {
        lf_field *plain;
        LF_TRY(borrow_links(links, LF_UNINITIALISED, &plain));
        LF_TRY(lf_field_copy(plain, links));
        levels->u = plain;
    }
    return lf_smear_hisq_first(levels->v, levels->w, levels->u);
}

static lf_status check_fields(const lf_field *momenta, const lf_field *links, const lf_field *psi)
{
    const int nc = momenta->params.nc;
    lf_context *context = momenta->owned.context;
    if (links->lattice != momenta->lattice || psi->lattice != momenta->lattice || links->params.nc != nc ||
        psi->params.nc != nc)
        return LF_REFUSE(context, "the momenta, the links and psi must have one lattice and one nc");
    if (psi->params.ns != 1 || psi->params.parity != LF_BOTH)
        return LF_REFUSE(context, "psi must have one spin and both parities");
    if (momenta->params.precision != LF_DOUBLE || psi->params.precision != LF_DOUBLE ||
        lf_field_is_remote(momenta) || lf_field_is_remote(psi))
        return LF_REFUSE(context, "the momenta and psi must be in double precision, on the device");
    return LF_OK;
}

static lf_status check_numbers(lf_context *context, const lf_hisq_force_params *p, int count, double step)
{
    if (!p->residues)
        return LF_REFUSE(context, "the residues are NULL; give one for each member of psi");
    if (!isfinite(step) || !isfinite(p->filter))
        return LF_REFUSE(context, "the step is %g and the filter %g; both must be finite", step, p->filter);
    lf_ranks_note(&context->ranks, LF_NUMBERS(step, p->filter, p->periodic_time, count));
    for (int i = 0; i < count; i++) {
        const double epsilon = p->naik_epsilons ? p->naik_epsilons[i] : 0;
        if (!isfinite(p->residues[i]) || !isfinite(epsilon))
            return LF_REFUSE(context,
                             "pole %d has the residue %g and the Naik epsilon %g; both must be finite", i,
                             p->residues[i], epsilon);
        lf_ranks_note(&context->ranks, LF_NUMBERS(p->residues[i], epsilon));
    }
    return lf_ranks_agree(&context->ranks, (lf_agreement){"the force's parameters", 0}, NULL);
}

lf_status lf_hisq_force(lf_field *momenta, const lf_field *links, const lf_field *psi,
                        const lf_hisq_force_params *params, double step)
{
    lf_frame frame = lf_enter(lf_field_context(momenta), __func__);
    LF_STEP(lf_field_expect(momenta, LF_ALGEBRA, __func__));
    lf_context *context = momenta->owned.context;
    LF_STEP(LF_NOT_NULL(context, links));
    LF_STEP(LF_NOT_NULL(context, psi));
    LF_STEP(lf_field_expect(links, LF_LINKS, __func__));
    LF_STEP(lf_field_expect(psi, LF_SPINOR, __func__));
    LF_STEP(lf_lattice_expect_plain(momenta->lattice, __func__));
    LF_STEP(check_fields(momenta, links, psi));
    lf_hisq_force_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_hisq_force_params"));
    LF_STEP(check_numbers(context, &p, psi->params.count, step));
    lf_hisq_levels levels;
    lf_hisq_gradients gradients;
    LF_STEP(lf_borrow_hisq_levels(links, &levels));
    LF_STEP(lf_borrow_hisq_gradients(links, &gradients));
    LF_STEP(lf_hisq_gradients_add(gradients, psi, &p));
    return lf_leave(&frame, lf_hisq_kick(momenta, levels, gradients, &p, step));
}
