/* Each order against its index formula, in memory that the caller owns. */
#include "tests/support/support.h"

enum {
    X = 4,
    Y = 2,
    Z = 6,
    T = 8,
    VH = X * Y * Z * T / 2,
    PADDED_VH = X * Y * (Z + 4) * T / 2,
    FILLER = 0x5b
};
static const int dims[4] = {X, Y, Z, T};

typedef struct {
    int64_t l, p, h, padded_h; /* lexicographic number, parity, index, and index with z padded */
    int at[4];
} site;

static site site_at(int64_t l)
{
    site s = {l, plain_parity(dims, l), l / 2, 0, {0}};
    for (int mu = 0; mu < 4; mu++)
        s.at[mu] = plain_coordinate(dims, l, mu);
    s.padded_h = (s.at[0] + X * (s.at[1] + Y * (s.at[2] + 2 + (Z + 4) * s.at[3]))) / 2;
    return s;
}

/* Which half of the field the site is in. */
static int64_t half_of(const lf_field_params *f, site s)
{
    return f->parity != LF_BOTH ? 0 : f->site_order == LF_ODD_EVEN ? 1 - s.p : s.p;
}

static int64_t site_number(const lf_field_params *f, site s)
{
    return f->site_order == LF_LEXICOGRAPHIC ? s.l : half_of(f, s) * VH + s.h;
}

static int64_t real_bytes(const lf_field_params *f)
{
    return f->precision == LF_DOUBLE ? 8 : f->precision == LF_SINGLE ? 4 : f->precision == LF_HALF ? 2 : 1;
}

static int64_t spinor_offset(const lf_field_params *f, site s, int spin, int c, int z)
{
    const int64_t ns = f->ns, nc = f->nc, j = (spin * nc + c) * 2 + z;
    /* In fixed point the first parity's norms come before the second parity. */
    const int64_t norms =
        f->precision >= LF_HALF && f->site_order != LF_LEXICOGRAPHIC ? half_of(f, s) * 4 / real_bytes(f) : 0;
    if (f->order == LF_SPACE_SPIN_COLOR)
        return site_number(f, s) * ns * nc * 2 + j + norms * VH;
    if (f->order == LF_SPACE_COLOR_SPIN)
        return ((site_number(f, s) * nc + c) * ns + spin) * 2 + z + norms * VH;
    if (f->order == LF_PADDED)
        return (half_of(f, s) * PADDED_VH + s.padded_h) * ns * nc * 2 + j + norms * PADDED_VH;
    if (f->order == LF_QDP_JIT)
        return (((z * nc + c) * ns + spin) * 2 + 1 - half_of(f, s)) * VH + s.h;
    const int64_t n = f->order == LF_FLOAT2   ? 2
                      : f->order == LF_FLOAT4 ? 4
                                              : 8,
                  groups = (2 * ns * nc + n - 1) / n;
    const int64_t parity_bytes = VH * (groups * n * real_bytes(f) + (f->precision >= LF_HALF ? 4 : 0));
    return half_of(f, s) * ((parity_bytes + 127) / 128 * 128 / real_bytes(f)) + (j / n * VH + s.h) * n +
           j % n;
}

/* Takes a real out of the array, and leaves filler in its place. */
static double take(const lf_field_params *f, char *array, int64_t offset)
{
    char *at = array + offset * real_bytes(f);
    const double value = f->precision == LF_DOUBLE   ? *(double *)at
                         : f->precision == LF_SINGLE ? *(float *)at
                         : f->precision == LF_HALF   ? *(int16_t *)at
                                                     : *(int8_t *)at;
    memset(at, FILLER, (size_t)real_bytes(f));
    return value;
}

static char *arrays[4];
static size_t array_bytes;

static lf_field *wrap(lf_field_params params)
{
    lf_lattice *lattice = lattice_of(X, Y, Z, T);
    lf_field *field;
    params.size = sizeof params;
    params.location = LF_ON_HOST;
    expect_ok(lf_field_bytes(lattice, &params, &array_bytes));
    for (int i = 0; i < 4; i++)
        arrays[i] = memset(scratch(array_bytes, 1), FILLER, array_bytes);
    expect_ok(lf_field_wrap(lattice, &params, (void *const *)arrays, array_bytes, &field));
    return field;
}

static void expect_nothing_else_written(void)
{
    for (size_t i = 0; i < 4 * array_bytes; i++)
        expect(arrays[i / array_bytes][i % array_bytes] == FILLER,
               "byte %zu is outside the formula, but was written", i);
}

static void check_spinors(lf_field_params params)
{
    lf_field *field = wrap(params);
    const lf_field_params *f = lf_field_describe(field);
    const double full = f->precision == LF_HALF ? 32767 : 127, error = f->precision >= LF_HALF ? 0.501 / full
                                                                       : f->precision == LF_SINGLE ? 3e-8
                                                                                                   : 0;
    lf_field *source = fill_random(spinor_field(lf_field_lattice(field), .nc = f->nc, .ns = f->ns), 1), *back;
    expect_ok(lf_field_copy(field, source));
    expect_ok(lf_field_clone(source, NULL, &back));
    expect_ok(lf_field_copy(back, field));
    expect_below(distance_between(back, source), error);
    const double *values = (const double *)values_of(source);
    const int reals = 2 * f->ns * f->nc;
    for (int64_t l = 0; l < 2 * VH; l++) {
        const site s = site_at(l);
        if (!(f->parity & (s.p ? LF_ODD : LF_EVEN)))
            continue;
        float *norm = lf_field_norms(field, s.p ? LF_ODD : LF_EVEN);
        expect_true(!norm == (f->precision < LF_HALF));
        if (norm) {
            norm += f->order == LF_PADDED ? s.padded_h : f->site_order == LF_LEXICOGRAPHIC ? l : s.h;
            expect_near(*norm * full, plain_distance(reals / 2, (const cplx *)values + l * reals / 2, NULL),
                        2e-7);
        }
        for (int j = 0; j < reals; j++) {
            const double stored =
                take(f, arrays[0], spinor_offset(f, s, j / 2 / f->nc, j / 2 % f->nc, j % 2));
            expect(fabs(stored * (norm ? *norm : 1) - values[l * reals + j]) <= error, "%s: site %d, real %d",
                   lf_field_print(field, scratch(400, 1), 400), (int)l, j);
        }
        if (norm)
            memset(norm, FILLER, sizeof *norm);
    }
    expect_nothing_else_written();
}

DEFINE_TEST(counts_follow_their_formula_and_saturate)
{
    lf_field *field = wrap((lf_field_params){.precision = LF_SINGLE, .order = LF_COUNTS});
    cplx *values = values_of(fill_random(spinor_field(lf_field_lattice(field), .nc = 3), 1));
    values[0] = 5 - 1e30 * I;
    set_values(field, values);
    values[0] = 2 - 2 * I;
    for (int64_t i = 0; i < 3 * 2 * VH; i++) {
        const site s = site_at(i / 3);
        const int64_t n = s.p * VH + s.h,
                      word = ((const int64_t *)arrays[0])[(n / 32 * 3 + i % 3) * 32 + n % 32];
        const int64_t re = (int32_t)word, im = (word - re) / 0x100000000;
        expect_below(cabs(0x1p-30 * ((double)re + (double)im * I) - values[i]), 2e-7);
    }
}

DEFINE_TEST(spinor_orders_follow_their_formulae)
{
    int turn = 0;
    for (lf_order order = LF_QDP_JIT; order <= LF_FLOAT8; order += 1 + (order + 1 == LF_COUNTS))
        for (int shape = SANITIZED ? order % 4 : 0; shape < 4; shape += SANITIZED ? 4 : 1, turn++) {
            const bool plain = order == LF_SPACE_SPIN_COLOR || order == LF_SPACE_COLOR_SPIN;
            const lf_site_order sites = order == LF_QDP_JIT   ? LF_EVEN_ODD
                                        : shape == 1          ? LF_ODD_EVEN
                                        : shape == 2 && plain ? LF_LEXICOGRAPHIC
                                                              : LF_EVEN_ODD;
            check_spinors((lf_field_params){.nc = (int[]){3, 3, 24, 5}[shape],
                                            .ns = (int[]){1, 4, 2, 4}[shape],
                                            .order = order,
                                            .site_order = sites,
                                            .parity = shape == 3 ? LF_ODD : LF_BOTH,
                                            .precision = (lf_precision)(LF_DOUBLE + (turn + turn / 4) % 4)});
        }
}

DEFINE_TEST(fixed_point_norms_follow_each_parity_and_native_half_is_16_bytes_a_site)
{
    const lf_field *grouped = wrap((lf_field_params){.ns = 4, .precision = LF_HALF, .order = LF_FLOAT8});
    assert_ptr_equal(lf_field_norms(grouped, LF_EVEN), arrays[0] + VH * 24 * 2);
    assert_ptr_equal(lf_field_norms(grouped, LF_ODD), arrays[0] + array_bytes / 2 + VH * 24 * 2);
    lf_field *native = wrap((lf_field_params){.precision = LF_HALF});
    cplx *values = scratch((size_t)size_of(native), sizeof *values);
    values[3 * 83 + 1] = -3 * I;
    set_values(native, values);
    const site s = site_at(83);
    const char *record = arrays[0] + 16 * (s.p * VH + s.h);
    expect_true(array_bytes == 2 * VH * 16 && ((const int16_t *)record)[3] == -32767);
    expect_near(((const float *)record)[3], 3.0 / 32767, 1e-7);
}

static int64_t link_offset(const lf_field_params *f, site s, int mu, int r, int k, int z)
{
    const int64_t n = site_number(f, s), p = half_of(f, s), m = (3 * r + k) * 2 + z,
                  transposed = (3 * k + r) * 2 + z;
    switch (f->order) {
    case LF_QDP:
        return 18 * n + m;
    case LF_QDP_JIT:
        return ((9 * z + 3 * r + k) * 2 + p) * VH + s.h;
    case LF_MILC:
        return 18 * (4 * n + mu) + m;
    case LF_MILC_SITE:
        return (n * (int64_t)f->site_size + (int64_t)f->site_offset) / real_bytes(f) + 18 * mu + m;
    case LF_CPS:
        return 18 * (4 * n + mu) + transposed;
    case LF_BQCD:
        return 18 * ((2 * mu + p) * (X / 2 + 2) * (Y + 2) * (Z + 2) * (T + 2) + s.h) + transposed;
    case LF_TIFR:
        return 18 * ((2 * mu + p) * VH + s.h) + transposed;
    default:
        return 18 * ((2 * mu + p) * PADDED_VH + s.padded_h) + transposed;
    }
}

static double carried(const lf_field_params *f, site s, int mu)
{
    const int x = s.at[0], y = s.at[1], z = s.at[2], t = s.at[3];
    const int exponents[][4] = {[LF_MILC_PHASES] = {t, t + x, t + x + y, 0},
                                [LF_CPS_PHASES] = {0, x, x + y, x + y + z},
                                [LF_CHROMA_PHASES] = {1, 1 + x, 1 + x + y, 1 + x + y + z},
                                [LF_TIFR_PHASES] = {1 + y + z + t, z + t, 1 + t, 0}};
    const int signed_slices = f->boundary_sign == LF_THREE_HOP_SIGN ? 3 : f->boundary_sign == LF_ONE_HOP_SIGN;
    const int exponent = exponents[f->phases][mu] + (mu == 3 && t >= T - signed_slices);
    return (exponent % 2 ? -1 : 1) * f->tifr_scale * (f->order == LF_CPS ? f->anisotropy : 1) /
           (mu < 3 ? f->anisotropy : 1);
}

static void check_links(lf_field_params params)
{
    params.kind = LF_LINKS;
    lf_field *field = wrap(params), *source = fill_gauge(link_field(lf_field_lattice(field), .nc = 3), 1, 1);
    lf_field *back = link_field(lf_field_lattice(field), .nc = 3);
    expect_ok(lf_field_copy(field, source));
    expect_ok(lf_field_copy(back, field));
    const lf_field_params *f = lf_field_describe(field);
    const double unit = f->precision == LF_HALF ? f->scale / 32767 : 1, error = f->precision == LF_HALF ? 2e-4
                                                                                : f->precision == LF_SINGLE
                                                                                    ? 5e-7
                                                                                    : 2e-15;
    expect_below(distance_between(back, source), error);
    const double *values = (const double *)values_of(source);
    for (int64_t i = 0; i < 2 * size_of(source); i++) {
        const site s = site_at(i / 72);
        const int mu = (int)(i / 18 % 4), m = (int)(i % 18);
        const double stored = take(f, arrays[f->order == LF_QDP || f->order == LF_QDP_JIT ? mu : 0],
                                   link_offset(f, s, mu, m / 6, m / 2 % 3, m % 2));
        expect(fabs(stored * unit - carried(f, s, mu) * values[i]) <= error, "%s: real %d",
               lf_field_print(field, scratch(400, 1), 400), (int)i);
    }
    expect_nothing_else_written();
}

DEFINE_TEST(link_orders_and_what_they_carry_follow_their_formulae)
{
    const lf_field_params cases[] = {
        {.order = LF_MILC,
         .site_order = LF_LEXICOGRAPHIC,
         .phases = LF_MILC_PHASES,
         .boundary_sign = LF_ONE_HOP_SIGN},
        {.order = LF_MILC_SITE, .precision = LF_SINGLE, .site_size = 332, .site_offset = 20},
        {.order = LF_CPS, .site_order = LF_ODD_EVEN, .anisotropy = 2.5, .phases = LF_CPS_PHASES},
        {.order = LF_TIFR_PADDED,
         .precision = LF_HALF,
         .tifr_scale = 3,
         .anisotropy = 0.8,
         .phases = LF_TIFR_PHASES},
        {.order = LF_QDP, .anisotropy = 2.5, .boundary_sign = LF_THREE_HOP_SIGN},
        {.order = LF_QDP_JIT,
         .precision = LF_SINGLE,
         .phases = LF_CHROMA_PHASES,
         .boundary_sign = LF_ONE_HOP_SIGN},
        {.order = LF_MILC, .precision = LF_HALF},
        {.order = LF_MILC_SITE, .site_size = 600, .site_offset = 16, .phases = LF_MILC_PHASES},
        {.order = LF_BQCD},
        {.order = LF_TIFR, .tifr_scale = -0.5},
    };
    for (size_t i = 0; i < (SANITIZED ? 4 : COUNT(cases)); i++)
        check_links(cases[i]);
}

DEFINE_TEST(twelve_reals_are_the_first_two_rows_with_what_they_carry)
{
    lf_field *field = wrap((lf_field_params){.kind = LF_LINKS,
                                             .order = LF_MILC,
                                             .reconstruct = 12,
                                             .anisotropy = 2,
                                             .boundary_sign = LF_ONE_HOP_SIGN});
    const lf_field *source = fill_gauge(link_field(lf_field_lattice(field), .nc = 3), 1, 1);
    expect_ok(lf_field_copy(field, source));
    expect_below(distance_between(field, source), 1e-14);
    const lf_field_params *f = lf_field_describe(field);
    const double *values = (const double *)values_of(source);
    for (int64_t i = 0; i < 2 * VH * 48; i++) {
        const site s = site_at(i / 48);
        expect_below(fabs(take(f, arrays[0], 48 * site_number(f, s) + i % 48) -
                          carried(f, s, (int)(i / 12 % 4)) * values[i / 12 * 18 + i % 12]),
                     1e-14);
    }
}

/* In each basis, the spinors that gamma_5 keeps have a known form. */
DEFINE_TEST(a_right_handed_spinor_looks_right_in_every_basis)
{
    lf_lattice *lattice = lattice_of(2, 2, 2, 2);
    lf_field *rossi = fill_random(spinor_field(lattice, .nc = 1, .ns = 4), 1);
    cplx *right = values_of(rossi);
    for (int64_t i = 0; i < size_of(rossi); i++)
        right[i] *= i % 4 < 2;
    set_values(rossi, right);
    for (lf_basis basis = LF_UKQCD; basis <= LF_DIRAC_PAULI; basis++) {
        lf_field *changed = spinor_field(lattice, .nc = 1, .ns = 4, .basis = basis);
        expect_ok(lf_field_copy(changed, rossi));
        const cplx *v = values_of(changed);
        const double upper_over_lower = basis == LF_UKQCD ? 1 : basis == LF_CHIRAL ? 0 : -1;
        for (int64_t i = 0; i < size_of(rossi); i += 4)
            expect_below(cabs(v[i] - upper_over_lower * v[i + 2]) +
                             cabs(v[i + 1] - upper_over_lower * v[i + 3]),
                         1e-15);
        double before, after;
        expect_ok(lf_blas_norm2(rossi, &before));
        expect_ok(lf_blas_norm2(changed, &after));
        expect_near(after, before, 1e-15);
    }
}

TEST_MAIN(TEST(counts_follow_their_formula_and_saturate), TEST(spinor_orders_follow_their_formulae),
          TEST(fixed_point_norms_follow_each_parity_and_native_half_is_16_bytes_a_site),
          TEST(link_orders_and_what_they_carry_follow_their_formulae),
          TEST(twelve_reals_are_the_first_two_rows_with_what_they_carry),
          TEST(a_right_handed_spinor_looks_right_in_every_basis))
