/* Spinors laid out by the formulae of QUDA's device fields, and wrapped as docs/quda.md says. Its host orders
 * are in test_orders.c. */
#include "tests/support/support.h"

typedef struct {
    lf_precision precision;
    int ns, nc;
    int group; /* the N of QUDA's FloatN; 0 where a whole site is 16 bytes */
    lf_order order;
} quda_field;

static size_t real_bytes(const quda_field *q)
{
    return (size_t)8 >> (q->precision - LF_DOUBLE);
}

static size_t reals_of(const quda_field *q)
{
    return 2 * (size_t)q->ns * (size_t)q->nc;
}

static size_t parity_bytes(const quda_field *q, size_t half_volume)
{
    const size_t site = reals_of(q) * real_bytes(q) + (q->precision >= LF_HALF ? 4 : 0);
    return (half_volume * site + 127) / 128 * 128;
}

static void put(const quda_field *q, char *at, double value)
{
    if (q->precision == LF_DOUBLE)
        *(double *)at = value;
    else if (q->precision == LF_SINGLE)
        *(float *)at = (float)value;
    else if (q->precision == LF_HALF)
        *(int16_t *)at = (int16_t)lrint(value);
    else
        *(int8_t *)at = (int8_t)lrint(value);
}

/* Both parities of `source`, as QUDA would hold them. */
static char *stored_as_quda(const quda_field *q, const lf_field *source)
{
    const lf_lattice *lattice = lf_field_lattice(source);
    const size_t half_volume = (size_t)lf_lattice_volume(lattice) / 2, reals = reals_of(q);
    const double *values = (const double *)values_of(source);
    char *memory = scratch(2, parity_bytes(q, half_volume));
    for (size_t site = 0; site < 2 * half_volume; site++, values += reals) {
        const size_t h = site / 2, n = (size_t)q->group;
        char *parity = memory + (size_t)plain_parity(lf_lattice_dims(lattice), (int64_t)site) *
                                    parity_bytes(q, half_volume);
        float norm = 1;
        if (q->precision >= LF_HALF) {
            norm = (float)(plain_distance((int64_t)reals / 2, (const cplx *)values, NULL) /
                           (q->precision == LF_HALF ? 32767 : 127));
            memcpy(parity + (n ? half_volume * reals * real_bytes(q) + 4 * h : 16 * h + 12), &norm,
                   sizeof norm);
        }
        for (size_t j = 0; j < reals; j++)
            put(q, parity + (n ? (j / n * half_volume + h) * n + j % n : 8 * h + j) * real_bytes(q),
                values[j] / norm);
    }
    return memory;
}

static lf_field_params params_of(const quda_field *q)
{
    return (lf_field_params){sizeof(lf_field_params),   .nc = q->nc,       .ns = q->ns,
                             .precision = q->precision, .order = q->order, .location = LF_ON_HOST};
}

static double rounding(const quda_field *q)
{
    return (double[]){[LF_SINGLE] = 6e-8, [LF_HALF] = 0.51 / 32767, [LF_QUARTER] = 0.51 / 127}[q->precision];
}

static void expect_wrapped(const quda_field *q, lf_lattice *lattice)
{
    const lf_field *source = fill_random(spinor_field(lattice, .nc = q->nc, .ns = q->ns), 1);
    const lf_field_params params = params_of(q);
    const size_t bytes = 2 * parity_bytes(q, (size_t)lf_lattice_volume(lattice) / 2);
    size_t needed;
    lf_field *wrapped;
    expect_ok(lf_field_bytes(lattice, &params, &needed));
    assert_int_equal(needed, bytes);
    expect_ok(lf_field_wrap(lattice, &params, (void *[]){stored_as_quda(q, source)}, bytes, &wrapped));
    expect_below(distance_between(wrapped, source), rounding(q));
}

/* On this lattice the parities of most formats end in padding. */
DEFINE_TEST(grouped_spinors_are_wrapped_for_each_precision_and_ns)
{
    static const quda_field rows[] = {
        {LF_QUARTER, 1, 3, 2, LF_FLOAT2}, {LF_HALF, 4, 3, 8, LF_FLOAT8},    {LF_SINGLE, 4, 3, 4, LF_FLOAT4},
        {LF_DOUBLE, 1, 3, 2, LF_FLOAT2},  {LF_DOUBLE, 2, 6, 2, LF_FLOAT2},  {LF_DOUBLE, 4, 3, 2, LF_FLOAT2},
        {LF_SINGLE, 1, 3, 2, LF_FLOAT2},  {LF_SINGLE, 2, 6, 2, LF_FLOAT2},  {LF_HALF, 1, 6, 2, LF_FLOAT2},
        {LF_HALF, 2, 6, 2, LF_FLOAT2},    {LF_QUARTER, 2, 6, 2, LF_FLOAT2}, {LF_QUARTER, 4, 3, 8, LF_FLOAT8},
        {LF_HALF, 4, 3, 4, LF_FLOAT4},    {LF_SINGLE, 2, 6, 4, LF_FLOAT4},  {LF_HALF, 2, 6, 8, LF_FLOAT8}};
    for (size_t i = 0; i < (SANITIZED ? 3 : COUNT(rows)); i++)
        expect_wrapped(&rows[i], lattice_of(2, 6, 2, 10));
}

static const quda_field half_staggered = {LF_HALF, 1, 3, 0, LF_NATIVE};

DEFINE_TEST(the_half_precision_staggered_spinor_is_native)
{
    expect_wrapped(&half_staggered, lattice_of(4, 2, 6, 8));
}

DEFINE_TEST(where_it_does_not_fill_its_tiles_it_is_refused_and_copied_by_parity)
{
    lf_lattice *lattice = lattice_of(2, 6, 2, 10);
    const lf_field *source = fill_random(spinor_field(lattice, .nc = 3), 1);
    const lf_field_params params = params_of(&half_staggered);
    const size_t half = parity_bytes(&half_staggered, 120);
    char *memory = stored_as_quda(&half_staggered, source);
    lf_field *field, *view;
    expect_error(lf_field_wrap(lattice, &params, (void *[]){memory}, 2 * half, &field), LF_ERR_ARGUMENT,
                 "but the field needs");
    field = field_of(lattice, params);
    for (size_t odd = 0; odd < 2; odd++) {
        expect_ok(lf_field_parity_view(field, odd ? LF_ODD : LF_EVEN, &view));
        memcpy(lf_field_data(view, 0), memory + odd * half, half);
    }
    expect_below(distance_between(field, source), rounding(&half_staggered));
}

/* A site is two blocks of 36 reals, and the even sites come first. */
DEFINE_TEST(the_packed_clover_order_is_milc)
{
    lf_lattice *lattice = lattice_of(2, 4, 2, 6);
    const size_t sites = (size_t)lf_lattice_volume(lattice);
    double *memory = scratch(72 * sites, sizeof *memory), *plain = scratch(72 * sites, sizeof *plain);
    for (size_t i = 0; i < 72 * sites; i++) {
        const size_t site = i / 72, parity = (size_t)plain_parity(lf_lattice_dims(lattice), (int64_t)site);
        memory[72 * (parity * sites / 2 + site / 2) + i % 72] = (double)i;
    }
    const lf_field_params params = {sizeof params, LF_CLOVER, .order = LF_MILC, .location = LF_ON_HOST};
    lf_field *wrapped;
    expect_ok(lf_field_wrap(lattice, &params, (void *[]){memory}, 72 * sites * sizeof *memory, &wrapped));
    expect_ok(lf_field_save(wrapped, plain, 72 * sites));
    for (size_t i = 0; i < 72 * sites; i++)
        expect(plain[i] == (double)i, "real %zu is %g", i, plain[i]);
}

TEST_MAIN(TEST(grouped_spinors_are_wrapped_for_each_precision_and_ns),
          TEST(the_half_precision_staggered_spinor_is_native),
          TEST(where_it_does_not_fill_its_tiles_it_is_refused_and_copied_by_parity),
          TEST(the_packed_clover_order_is_milc))
