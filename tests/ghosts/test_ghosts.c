/* Ghosts and extended fields. It runs alone, with self-exchange, and test_ranks runs it on several ranks. */
#include "tests/support/support.h"

enum { X = 1, Y = 2, Z = 4, T = 8 };
static const int shape[4] = {4, 2, 6, 2};

static lf_ghosts *ghosts_of(lf_field *field, lf_ghosts_params params)
{
    lf_ghosts *ghosts;
    params.size = sizeof params;
    expect_ok(lf_ghosts_create(field, &params, &ghosts));
    return ghosts;
}

static lf_field *ghost_field(lf_ghosts *ghosts)
{
    lf_field *field;
    expect_ok(lf_ghosts_field(ghosts, &field));
    return field;
}

static int64_t site_size(const lf_field *field)
{
    const lf_field_params *p = lf_field_describe(field);
    return (int64_t)p->nc * (p->kind == LF_LINKS ? 4 * p->nc : p->ns);
}

/* The worst error of any ghost, which must be as many as the shape has. `sign` is that of gamma_mu in the
 * projector for ghosts below, or 0 for none. */
static double ghost_error(lf_ghosts *ghosts, const lf_field *field, lf_ghosts_params p, uint64_t seed,
                          int sign)
{
    const lf_part *part = lf_lattice_part(lf_field_lattice(field));
    const int64_t size = site_size(field);
    cplx *values = values_of(ghost_field(ghosts)), *wanted = scratch((size_t)size, sizeof *wanted);
    int box[4], at[4];
    double worst = 0;
    for (int mu = 0; mu < 4; mu++)
        box[mu] = part->extent[mu] + 2 * p.depth + 2;
    for (int64_t i = 0; i < (int64_t)box[0] * box[1] * box[2] * box[3]; i++) {
        int beyond = 0, axis = 0, sum = 0;
        bool exists = true;
        for (int mu = 0; mu < 4; mu++) {
            sum += at[mu] = plain_coordinate(box, i, mu) - p.depth - 1;
            const int by = at[mu] < 0 ? -at[mu] : at[mu] - part->extent[mu] + 1;
            exists &= by <= (part->divided >> mu & 1 ? p.depth : 0);
            beyond += by > 0;
            axis = by > 0 ? mu : axis;
        }
        exists &=
            beyond && (p.corners || beyond == 1) && (!p.parity || p.parity == (sum & 1 ? LF_ODD : LF_EVEN));
        const int64_t site = lf_ghosts_find(ghosts, at);
        expect_true(exists == (site >= 0));
        if (!exists)
            continue;
        values_at(field, at, seed, wanted);
        for (int both = 0; sign && both < 2; both++) {
            cplx *spinor = both ? wanted : values + site * size;
            plain_change_basis((int)size / 4, spinor, LF_DEGRAND_ROSSI, lf_field_describe(field)->basis);
            plain_project((int)size / 4, spinor, axis, at[axis] < 0 ? sign : -sign);
        }
        worst = fmax(worst, plain_distance(size, values + site * size, wanted));
    }
    return worst;
}

static double exchange_error(lf_field *field, lf_ghosts_params p)
{
    lf_ghosts *ghosts = ghosts_of(fill_by_place(field, 7), p);
    expect_ok(lf_ghosts_exchange(ghosts, NULL));
    expect_true(!p.policy || lf_ghosts_policy(ghosts) == p.policy);
    const double error = ghost_error(ghosts, field, p, 7, !p.project ? 0 : p.dagger ? -1 : 1);
    lf_ghosts_destroy(ghosts);
    return error;
}

DEFINE_TEST(every_policy_fills_ghosts_of_any_depth_and_their_corners)
{
    const bool has_company = lf_context_describe(context)->ranks > 1,
               on_gpu = test_backend() == LF_BACKEND_CUDA;
    lf_field *field = spinor_field(divided_lattice(shape, X | Y | T, LF_POLICY_AUTO), .nc = 3);
    for (lf_policy policy = LF_STAGED; policy <= LF_DIRECT; policy++) {
        lf_ghosts *ghosts;
        const lf_status status =
            lf_ghosts_create(field, &(lf_ghosts_params){sizeof(lf_ghosts_params), .policy = policy}, &ghosts);
        if (has_company && policy == (on_gpu ? LF_DIRECT : LF_IPC) && status) {
            expect_error(status, LF_ERR_UNAVAILABLE, "the policy");
            continue;
        }
        for (int i = 0; i < 4; i++)
            expect_true(exchange_error(field, (lf_ghosts_params){.depth = 1 + i * 4 / 3,
                                                                 .corners = i % 2,
                                                                 .parity = (lf_parity)(i % 3),
                                                                 .policy = policy}) == 0);
    }
}

DEFINE_TEST(ghosts_come_in_any_format_and_may_travel_narrower)
{
    lf_lattice *lattice = divided_lattice(shape, X | Z, LF_POLICY_AUTO);
    expect_true(
        exchange_error(link_field(lattice, .nc = 3), (lf_ghosts_params){.depth = 2, .corners = true}) == 0);
    const double narrowed =
        exchange_error(spinor_field(lattice, .nc = 3), (lf_ghosts_params){.depth = 3, .precision = LF_HALF});
    expect_true(narrowed > 1e-6 && narrowed < 2e-5);
    if (SANITIZED)
        return;
    expect_below(exchange_error(spinor_field(lattice, .ns = 2, .nc = 25, .precision = LF_HALF,
                                             .order = LF_SPACE_COLOR_SPIN),
                                (lf_ghosts_params){.depth = 1}),
                 2e-5);
    expect_below(exchange_error(link_field(lattice, .precision = LF_SINGLE, .reconstruct = 8),
                                (lf_ghosts_params){.depth = 1}),
                 1e-5);
}

DEFINE_TEST(projected_ghosts_agree_under_their_projector)
{
    lf_field *field =
        spinor_field(divided_lattice(shape, X | Y | Z | T, LF_POLICY_AUTO), .ns = 4, .basis = LF_UKQCD);
    const lf_ghosts_params plain = {.depth = 1, .project = true};
    lf_ghosts *first = ghosts_of(fill_by_place(field, 7), plain);
    expect_ok(lf_ghosts_exchange(first, NULL));
    expect_below(exchange_error(field, (lf_ghosts_params){.depth = 1, .project = true, .dagger = true}),
                 1e-14);
    expect_below(ghost_error(first, field, plain, 7, 1), 1e-14);
}

DEFINE_TEST(faces_take_their_steps_apart_on_their_own_streams)
{
    const lf_ghosts_params p = {.depth = 3, .policy = LF_STAGED};
    lf_field *field = spinor_field(divided_lattice(shape, Y | T, LF_POLICY_AUTO), .nc = 3);
    lf_ghosts *g = ghosts_of(field, p);
    lf_stream *streams[8];
    for (int face = 0; face < 8; face++)
        expect_ok(lf_stream_create(context, &streams[face]));
    for (uint64_t seed = 0; seed < 3; seed++) {
        fill_by_place(field, seed);
        expect_ok(lf_ghosts_pack(g, LF_ALL_FACES, NULL));
        for (int face = 7; face >= 0; face--)
            expect_ok(lf_ghosts_gather(g, 1 << face, streams[face]) ||
                      lf_ghosts_start(g, 1 << face, streams[face]));
        for (bool arrived = false; !arrived;)
            expect_ok(lf_ghosts_test(g, LF_ABOVE(3), &arrived));
        expect_ok(lf_ghosts_wait(g, LF_ALL_FACES));
        for (int face = 0; face < 8; face++)
            expect_ok(lf_ghosts_scatter(g, 1 << face, streams[face]) ||
                      lf_ghosts_unpack(g, 1 << face, streams[7 - face]));
        expect_ok(lf_context_wait(context));
        expect_true(ghost_error(g, field, p, seed, 0) == 0);
    }
    expect_ok(lf_ghosts_pack(g, LF_BELOW(1), NULL));
    expect_error(lf_ghosts_start(g, LF_BELOW(1), NULL), LF_ERR_STATE, "below along y is gather");
    expect_error(lf_ghosts_exchange(g, NULL), LF_ERR_STATE, "gather");
}

DEFINE_TEST(link_ghosts_are_injected_into_their_owners)
{
    lf_lattice *lattice = divided_lattice(shape, Z, LF_POLICY_AUTO);
    lf_field *source = fill_by_place(link_field(lattice, .nc = 3), 1),
             *target = fill_by_place(link_field(lattice, .nc = 3), 2);
    lf_ghosts *from = ghosts_of(source, (lf_ghosts_params){.depth = 2}),
              *to = ghosts_of(target, (lf_ghosts_params){.depth = 2});
    const cplx *new = values_of(source), *old = values_of(target);
    expect_ok(lf_ghosts_exchange(from, NULL) || lf_field_copy(ghost_field(to), ghost_field(from)));
    expect_ok(lf_ghosts_inject(to, LF_BELOW(2), NULL));
    const cplx *got = values_of(target);
    for (int64_t site = 0; site < lf_lattice_part(lattice)->sites; site++)
        expect_true(plain_distance(36, got + 36 * site,
                                   (plain_coordinate(shape, site, 2) >= 4 ? new : old) + 36 * site) == 0);
}

static lf_lattice *extension_of(lf_lattice *lattice, int x, int y, int z, int t)
{
    lf_lattice *extended;
    expect_ok(lf_lattice_extend(lattice, (int[]){x, y, z, t}, &extended));
    return extended;
}

DEFINE_TEST(an_extended_field_has_the_sites_around_its_part)
{
    lf_lattice *lattice = divided_lattice(shape, 0, LF_POLICY_AUTO),
               *extended = extension_of(lattice, 1, 5, 0, 2);
    expect_true(lf_lattice_part(extended)->extent[1] == 14 && lf_lattice_part(extended)->origin[1] == -6);
    const lf_field_params formats[] = {
        {.nc = 3},
        {.kind = LF_LINKS},
        {.order = LF_SPACE_SPIN_COLOR, .site_order = LF_LEXICOGRAPHIC, .location = LF_ON_HOST}};
    for (size_t i = 0; i < COUNT(formats); i++) {
        lf_field *field = fill_by_place(field_of(lattice, formats[i]), 5),
                 *back = field_of(lattice, formats[i]);
        lf_field *wide =
            field_of(extended, (lf_field_params){.kind = formats[i].kind, .contents = LF_POISONED});
        expect_ok(lf_field_copy(wide, field) || lf_field_copy(back, wide));
        expect_true(same_bits(
            wide, fill_by_place(field_of(extended, (lf_field_params){.kind = formats[i].kind}), 5)));
        expect_true(same_bits(back, field));
    }
    /* Other formats are read once, and not rounded again on the way. */
    lf_field *coarse =
        fill_by_place(link_field(lattice, .precision = LF_QUARTER, .order = LF_MILC, .anisotropy = 2.5), 1);
    lf_field *wide = link_field(extended, .nc = 3), *back = link_field(lattice, .nc = 3);
    expect_ok(lf_field_copy(wide, coarse) || lf_field_copy(back, wide));
    expect_true(same_bits(back, coarse));
}

DEFINE_TEST(sums_leave_the_halo_out_and_stencils_use_it)
{
    lf_lattice *lattice = divided_lattice(shape, Z, LF_POLICY_AUTO),
               *extended = extension_of(lattice, 2, 0, 0, 2);
    double sums[2][2 + 8] = {{0}};
    lf_field *x[2];
    for (int i = 0; i < 2; i++) {
        x[i] = spinor_field(i ? extended : lattice, .nc = 3);
        expect_ok(lf_spinor_noise(x[i], LF_GAUSSIAN, 3));
        expect_ok(lf_blas_run_slices(
            "x *= 2; s = norm2(x)", LF_BOTH,
            (lf_arg[]){lf_arg_field("x", x[i]), lf_arg_result("s", sums[i] + 2), lf_arg_end()}));
        expect_ok(lf_links_plaquette(fill_by_place(link_field(i ? extended : lattice, .nc = 3), 1), NULL,
                                     sums[i], sums[i] + 1));
    }
    assert_memory_equal(sums[0], sums[1], sizeof *sums);
    expect_true(sums[0][0] != 0 && sums[0][1 + lf_lattice_dims(lattice)[3]] > 0);
    cplx *right = values_of(x[1]), *spoilt = values_of(x[1]);
    spoilt[0] = NAN;
    expect_ok(lf_field_fill_halo(set_values(x[1], spoilt)));
    expect_true(plain_distance(size_of(x[1]), values_of(x[1]), right) == 0);
    lf_field *u = link_field(extended, .nc = 3);
    lf_staggered *op;
    expect_error(lf_staggered_create(u, NULL, &op), LF_ERR_ARGUMENT, "extended");
    expect_error(lf_kernel_run("staggered_dslash", "improved", LF_EVEN,
                               (lf_arg[]){lf_arg_field("out", x[1]), lf_arg_field("in", x[1]),
                                          lf_arg_field("links", u), lf_arg_field("long_links", u),
                                          lf_arg_integer("antiperiodic", 0), lf_arg_end()}),
                 LF_ERR_ARGUMENT, "halo along x is 2 deep");
}

/* The odd sites from the even, and the number of exchanges that it took. */
static int64_t hop(lf_field *x, const lf_field *u, bool improved)
{
    lf_arg args[6] = {lf_arg_field("out", x), lf_arg_field("in", x), lf_arg_field("links", u),
                      lf_arg_integer("antiperiodic", 1)};
    if (improved)
        args[4] = lf_arg_field("long_links", u);
    const int64_t before = lf_context_describe(context)->exchanges;
    expect_ok(lf_kernel_run("staggered_dslash", improved ? "improved" : NULL, LF_ODD, args));
    return lf_context_describe(context)->exchanges - before;
}

DEFINE_TEST(one_hop_and_three_hops_alternate_on_fields_that_change)
{
    lf_field *x[2], *u[2];
    for (int i = 0; i < 2; i++) {
        lf_lattice *lattice = divided_lattice((int[]){4, 2, 8, 2}, i ? X | Y | Z | T : 0, LF_POLICY_AUTO);
        x[i] = spinor_field(lattice, .nc = 3);
        u[i] = link_field(lattice, .nc = 3);
    }
    for (uint64_t round = 0; round < 6; round++) {
        for (int i = 0; i < 2; i++) {
            if (round % 3 == 0)
                fill_by_place(u[i], round);
            hop(fill_by_place(x[i], round), u[i], round % 2);
        }
        expect_true(same_bits(x[0], x[1]));
    }
}

DEFINE_TEST(ghosts_are_sent_again_exactly_when_they_may_be_stale)
{
    lf_lattice *lattice = divided_lattice(shape, T, LF_POLICY_AUTO);
    lf_field *x = fill_by_place(spinor_field(lattice, .nc = 3), 1),
             *u = fill_by_place(link_field(lattice, .nc = 3), 2);
    expect_true(hop(x, u, false) == 2);
    expect_true(hop(x, u, false) == 1);
    lf_ghosts *g = ghosts_of(x, (lf_ghosts_params){.parity = LF_EVEN});
    expect_ok(lf_ghosts_exchange(g, NULL));
    expect_true(hop(x, u, false) == 0);
    for (int lends = 0; lends < 2; lends++) {
        expect_ok(lf_ghosts_exchange(
            ghosts_of(x, (lf_ghosts_params){.precision = LF_HALF, .lends_rounded = lends}), NULL));
        expect_true(hop(x, u, false) == !lends);
    }
    expect_ok(lf_links_reunitarise(u, NULL));
    expect_true(hop(x, u, false) == 2);
    const cplx *right = values_of(x);
    /* One rank's pointer is enough. */
    if (lf_context_describe(context)->rank == 0)
        lf_field_data(u, 0);
    expect_true(hop(x, u, false) == 2 && plain_distance(size_of(x), values_of(x), right) == 0);
    expect_ok(lf_ghosts_pack(g, LF_ALL_FACES, NULL));
    expect_error(
        lf_kernel_run("staggered_dslash", NULL, LF_ODD,
                      (lf_arg[]){lf_arg_field("out", x), lf_arg_field("in", x), lf_arg_field("links", u),
                                 lf_arg_integer("antiperiodic", 1), lf_arg_end()}),
        LF_ERR_STATE, "being exchanged");
}

DEFINE_TEST(buffers_are_allocated_once_and_can_be_freed)
{
    lf_lattice *lattice = divided_lattice(shape, T, LF_POLICY_AUTO);
    const lf_context_info *info = lf_context_describe(context);
    lf_field *x = spinor_field(lattice, .nc = 3), *u = link_field(lattice, .nc = 3);
    hop(x, u, false);
    expect_ok(lf_lattice_trim(lattice));
    const size_t bare = info->live_bytes;
    hop(x, u, false);
    const size_t with_ghosts = info->live_bytes;
    for (int i = 0; i < 20; i++) {
        lf_field *y = spinor_field(lattice, .nc = 3);
        lf_ghosts_destroy(ghosts_of(y, (lf_ghosts_params){.parity = LF_EVEN}));
        hop(y, u, false);
        lf_field_destroy(y);
    }
    expect_true(with_ghosts > bare && info->live_bytes == with_ghosts);
    expect_ok(lf_lattice_trim(lattice));
    expect_true(info->live_bytes == bare);
}

DEFINE_TEST(bad_ghosts_are_refused)
{
    lf_lattice *lattice = divided_lattice(shape, T, LF_POLICY_AUTO), *extended;
    lf_field *x = spinor_field(lattice, .precision = LF_SINGLE);
    lf_ghosts *g;
    const struct {
        lf_ghosts_params params;
        const char *cause;
    } cases[] = {{{.depth = -1}, "negative"},
                 {{.depth = 1 << 30}, "the limit is"},
                 {{.precision = LF_DOUBLE}, "lower one"},
                 {{.project = true}, "ns 4"},
                 {{.dagger = true}, "needs"},
                 {{.parity = 7}, "parity"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        lf_ghosts_params params = cases[i].params;
        params.size = sizeof params;
        expect_error(lf_ghosts_create(x, &params, &g), LF_ERR_ARGUMENT, cases[i].cause);
    }
    expect_error(lf_lattice_extend(lattice, (int[]){0, -1, 0, 0}, &extended), LF_ERR_ARGUMENT, "along y");
    expect_error(lf_lattice_extend(lattice, (int[]){200, 200, 200, 200}, &extended), LF_ERR_ARGUMENT, "2^28");
}

TEST_MAIN(TEST(every_policy_fills_ghosts_of_any_depth_and_their_corners),
          TEST(ghosts_come_in_any_format_and_may_travel_narrower),
          TEST(projected_ghosts_agree_under_their_projector),
          TEST(faces_take_their_steps_apart_on_their_own_streams),
          TEST(link_ghosts_are_injected_into_their_owners),
          TEST(an_extended_field_has_the_sites_around_its_part),
          TEST(sums_leave_the_halo_out_and_stencils_use_it),
          TEST(one_hop_and_three_hops_alternate_on_fields_that_change),
          TEST(ghosts_are_sent_again_exactly_when_they_may_be_stale),
          TEST(buffers_are_allocated_once_and_can_be_freed), TEST(bad_ghosts_are_refused))
