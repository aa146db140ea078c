/* From propagators to the correlators of hadrons. One launch serves all channels of a kind. */
#include "launchers.h"
#include "qcd/measure/hadron.h"
#include "qcd/measure/modulate.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/core/workspace.h"

#include <latforge/covariant.h>
#include <latforge/propagator.h>
#include <string.h>

/* Of one launch. The first two are the kernels' limits, and the last keeps its accumulators to 570 MB. */
enum { MOST_ROWS = 256, MOST_MOMENTA = 128, MOST_SUMS = 1 << 19 };

typedef struct {
    const lf_field *a, *b;
    lf_hadron_params p;
    const int *dims;
    int period; /* the largest extent in space */
    lf_hadron *hadrons;
    int count;
    lf_complex *values;
    /* The momenta in hand, their waves, and the latest launch's sums as [row][momentum][time slice]. */
    int first, momenta;
    lf_complex *waves, *sums;
} contraction;

/* exp(-i p.r), or with `corners_only` that where r is even along all axes, and 0 elsewhere. */
static void make_waves(const contraction *c, bool corners_only)
{
    for (int row = 0; row < 3 * c->momenta; row++) {
        const int mu = row % 3, n = c->p.momenta[3 * c->first + row];
        for (int x = 0; x < c->dims[mu]; x++) {
            const int r = x - c->p.origin[mu];
            c->waves[row * c->period + x] =
                corners_only && r % 2 ? (lf_complex){0, 0} : lf_plane_wave(n, -r, c->dims[mu]);
        }
    }
}

/* Copies a row of the sums to a channel's values, with time counted from the source. */
static void deliver(const contraction *c, int channel, int row, double sign)
{
    const int nt = c->dims[3], t0 = c->p.origin[3];
    const bool feels_boundary = lf_hadron_is_nucleon(&c->hadrons[channel]) && !c->p.periodic_time;
    for (int k = 0; k < c->momenta; k++) {
        const lf_complex *from = c->sums + ((size_t)row * c->momenta + k) * nt;
        lf_complex *to = c->values + ((size_t)channel * c->p.momentum_count + c->first + k) * nt;
        for (int t = 0; t < nt; t++) {
            const double factor = feels_boundary && t0 + t >= nt ? -sign : sign;
            to[t] = (lf_complex){factor * from[(t0 + t) % nt].re, factor * from[(t0 + t) % nt].im};
        }
    }
}

/* The different channels of one kind, as the rows of a launch. */
typedef struct {
    int count;
    int64_t numbers[MOST_ROWS][2];
    int by_numbers[16][16]; /* one more than the row */
} rows;

static void list_rows(const contraction *c, lf_hadron_kind kind, rows *r)
{
    *r = (rows){0};
    for (const lf_hadron *h = c->hadrons; h < c->hadrons + c->count; h++) {
        if (h->kind != kind || r->by_numbers[h->numbers[0]][h->numbers[1]])
            continue;
        r->numbers[r->count][0] = h->numbers[0];
        r->numbers[r->count][1] = h->numbers[1];
        r->by_numbers[h->numbers[0]][h->numbers[1]] = ++r->count;
    }
}

static lf_status launch_mesons(const contraction *c, const rows *r)
{
    const lf_wilson_mesons_args args = {.quark = c->a,
                                        .antiquark = c->b,
                                        .channels = r->count,
                                        .gammas = *r->numbers,
                                        .momenta = c->momenta,
                                        .period = c->period,
                                        .waves = c->waves,
                                        .c = c->sums};
    return lf_launch_wilson_mesons(&args, lf_on(LF_BOTH));
}

static lf_status launch_nucleon(const contraction *c)
{
    const lf_wilson_nucleon_args args = {
        .quark = c->a, .momenta = c->momenta, .period = c->period, .waves = c->waves, .c = c->sums};
    return lf_launch_wilson_nucleon(&args, lf_on(LF_BOTH));
}

/* Without `b` it is the nucleon. */
static lf_status launch_staggered(const contraction *c, const lf_field *a, const lf_field *b,
                                  const int64_t *signs, int count)
{
    const lf_staggered_hadrons_args args = {.quark = a,
                                            .antiquark = b,
                                            .channels = count,
                                            .signs = signs,
                                            .momenta = c->momenta,
                                            .period = c->period,
                                            .waves = c->waves,
                                            .c = c->sums,
                                            .with.nucleon = !b};
    return lf_launch_staggered_hadrons(&args, lf_on(LF_BOTH));
}

/* The antiquark's way back adds a factor (-1)^(x + y + z + t). */
static int local_signs(int spin)
{
    return lf_spin_taste_signs(spin, spin) ^ 15;
}

static lf_status launch_local_mesons(const contraction *c, const rows *r)
{
    int64_t signs[16];
    for (int i = 0; i < r->count; i++)
        signs[i] = local_signs((int)r->numbers[i][0]);
    return launch_staggered(c, c->a, c->b, signs, r->count);
}

/* The kernel counts signs from the lattice's origin, and a channel from the source. */
static double sign_at_source(const contraction *c, const lf_hadron *h)
{
    const int signs = h->kind == LF_LOCAL_MESON ? local_signs(h->numbers[0]) : 0;
    int is_odd = 0;
    for (int mu = 0; mu < 4; mu++)
        is_odd ^= signs >> mu & c->p.origin[mu] & 1;
    return is_odd ? -1 : 1;
}

static lf_status contract_kind(const contraction *c, lf_hadron_kind kind)
{
    rows r;
    list_rows(c, kind, &r);
    if (!r.count)
        return LF_OK;
    make_waves(c, kind == LF_STAGGERED_NUCLEON);
    LF_TRY(kind == LF_MESON         ? launch_mesons(c, &r)
           : kind == LF_NUCLEON     ? launch_nucleon(c)
           : kind == LF_LOCAL_MESON ? launch_local_mesons(c, &r)
                                    : launch_staggered(c, c->a, NULL, &(int64_t){0}, 1));
    for (int i = 0; i < c->count; i++) {
        const lf_hadron *h = &c->hadrons[i];
        if (h->kind == kind)
            deliver(c, i, kind == LF_NUCLEON ? h->numbers[0] : r.by_numbers[h->numbers[0]][h->numbers[1]] - 1,
                    sign_at_source(c, h));
    }
    return LF_OK;
}

static lf_status contract_spin_taste(const contraction *c, int channel)
{
    lf_frame frame = lf_enter_locally(c->a->owned.context);
    const int *n = c->hadrons[channel].numbers;
    lf_field_params set = lf_field_params_like(c->a, LF_DOUBLE, LF_BOTH);
    set.count = c->a->params.count;
    lf_field *shifted;
    LF_STEP(lf_borrow_field(c->a->lattice, &set, &shifted));
    LF_STEP(lf_spinor_spin_taste(shifted, c->p.links, n[0], n[1], false, c->p.periodic_time, c->a));
    make_waves(c, false);
    LF_STEP(launch_staggered(c, shifted, c->b, &(int64_t){0}, 1));
    deliver(c, channel, 0, 1);
    return lf_leave(&frame, LF_OK);
}

static lf_status contract(contraction *c)
{
    lf_context *context = c->a->owned.context;
    const int nt = c->dims[3], most_rows = c->count < 2 ? 2 : c->count < MOST_ROWS ? c->count : MOST_ROWS;
    int batch = MOST_SUMS / most_rows / nt;
    batch = batch > MOST_MOMENTA ? MOST_MOMENTA : batch ? batch : 1;
    for (int mu = 0; mu < 3; mu++)
        c->period = c->dims[mu] > c->period ? c->dims[mu] : c->period;
    LF_TRY(LF_BORROW(context, c->waves, 3 * (size_t)batch * c->period));
    LF_TRY(LF_BORROW(context, c->sums, (size_t)most_rows * batch * nt));
    for (c->first = 0; c->first < c->p.momentum_count; c->first += c->momenta) {
        c->momenta = c->p.momentum_count - c->first < batch ? c->p.momentum_count - c->first : batch;
        for (lf_hadron_kind kind = LF_MESON; kind < LF_SPIN_TASTE; kind++)
            LF_TRY(contract_kind(c, kind));
        for (int i = 0; i < c->count; i++)
            if (c->hadrons[i].kind == LF_SPIN_TASTE)
                LF_TRY(contract_spin_taste(c, i));
    }
    return LF_OK;
}

static lf_status check_quarks(const lf_field *a, const lf_field *b)
{
    const lf_field_params *f = &a->params, *g = &b->params;
    if (a->lattice != b->lattice || f->ns != g->ns || f->nc != g->nc)
        return LF_REFUSE(a->owned.context,
                         "the quark and the antiquark differ in their lattice, spins or colours");
    if ((f->ns != 1 && f->ns != 4) || f->count != f->ns * f->nc || g->count != f->count ||
        f->parity != LF_BOTH || g->parity != LF_BOTH)
        return LF_REFUSE(
            a->owned.context,
            "a propagator has 1 or 4 spins, both parities, and here %d members, but the sets have "
            "%d and %d; of several masses, pass a view of one",
            f->ns * f->nc, f->count, g->count);
    return LF_OK;
}

static lf_status read_params(contraction *c, const lf_hadron_params *params)
{
    static const int at_rest[3];
    lf_context *context = c->a->owned.context;
    lf_hadron_params *p = &c->p;
    LF_TRY(lf_params_import(context, p, sizeof *p, params, "lf_hadron_params"));
    if (p->momentum_count < 0 || (p->momentum_count && !p->momenta))
        return LF_REFUSE(context, "momentum_count is %d; it cannot be negative, nor positive without momenta",
                         p->momentum_count);
    if (!p->momentum_count) {
        p->momenta = at_rest;
        p->momentum_count = 1;
    }
    for (int mu = 0; mu < 4; mu++)
        LF_TRY(lf_lattice_expect_coordinate(c->a->lattice, "the origin's ", mu, p->origin[mu]));
    lf_ranks_note(&context->ranks, p->momenta, 3 * (size_t)p->momentum_count * sizeof *p->momenta);
    lf_ranks_note(&context->ranks,
                  LF_NUMBERS(p->origin[0], p->origin[1], p->origin[2], p->origin[3], p->periodic_time));
    return LF_OK;
}

static lf_status read_channels(contraction *c, const char *const *channels)
{
    lf_context *context = c->a->owned.context;
    if (c->count < 1)
        return LF_REFUSE(context, "there are %d channels; give at least one", c->count);
    LF_TRY(LF_BORROW(context, c->hadrons, c->count));
    for (int i = 0; i < c->count; i++) {
        lf_hadron *h = &c->hadrons[i];
        LF_TRY(lf_hadron_named(channels[i] ? channels[i] : "", c->a->params.ns, h, &context->error));
        LF_TRY(lf_hadron_check_colours(h, c->a->params.nc, &context->error));
        if (h->kind == LF_SPIN_TASTE && h->numbers[0] != h->numbers[1] && !c->p.links)
            return LF_REFUSE(context, "the channel %s has shifts, and so needs links", h->name);
        lf_ranks_note(&context->ranks, h->name, strlen(h->name));
    }
    return lf_ranks_agree(&context->ranks, (lf_agreement){"the channels and momenta", (uint64_t)c->count},
                          NULL);
}

lf_status lf_propagator_hadrons(const lf_field *a, const lf_field *b, const char *const *channels,
                                int channel_count, const lf_hadron_params *params, lf_complex *values)
{
    lf_frame frame = lf_enter(lf_field_context(a), __func__);
    LF_STEP(lf_field_expect(a, LF_SPINOR, __func__));
    lf_context *context = a->owned.context;
    LF_STEP(LF_NOT_NULL(context, b));
    LF_STEP(LF_NOT_NULL(context, channels));
    LF_STEP(LF_NOT_NULL(context, values));
    LF_STEP(lf_field_expect(b, LF_SPINOR, __func__));
    LF_STEP(lf_lattice_expect_plain(a->lattice, __func__));
    LF_STEP(check_quarks(a, b));
    contraction c = {a, b, .dims = a->lattice->shape.dims, .count = channel_count, .values = values};
    LF_STEP(read_params(&c, params));
    LF_STEP(read_channels(&c, channels));
    return lf_leave(&frame, contract(&c));
}
