/* Compressed and fixed-point links: their errors, and what they refuse. */
#include "tests/support/support.h"

static const int reconstructs[] = {13, 12, 9, 8};

static lf_field *unitary_links(lf_lattice *lattice, bool special, double scale, uint64_t seed)
{
    lf_field *links = link_field(lattice, .nc = 3);
    cplx *values = scratch((size_t)size_of(links), sizeof *values);
    for (int64_t i = 0; i < size_of(links) / 9; i++)
        (i % 2 ? random_unitary : random_awkward_unitary)(&seed, 3, special, values + 9 * i);
    plain_identity(3, values);
    for (int64_t i = 0; i < size_of(links); i++)
        values[i] *= scale;
    return set_values(links, values);
}

DEFINE_TEST(every_unitary_link_comes_back_within_the_stated_error)
{
    const double bounds[] = {[LF_DOUBLE] = 1e-13, [LF_SINGLE] = 1e-5, [LF_HALF] = 1e-3}, scale = -1.0 / 24;
    lf_lattice *lattice = SANITIZED ? lattice_of(2, 6, 6, 6) : lattice_of(12, 12, 12, 14);
    for (size_t r = 0; r < COUNT(reconstructs); r++) {
        const lf_field *exact = unitary_links(lattice, reconstructs[r] % 2 == 0, scale, r);
        for (lf_precision precision = SANITIZED ? LF_HALF : LF_DOUBLE; precision <= LF_HALF; precision++) {
            lf_field *stored = link_field(lattice, .precision = precision, .reconstruct = reconstructs[r],
                                          .contents = LF_POISONED);
            expect_ok(lf_field_copy(stored, exact));
            expect_below(distance_between(stored, exact) / fabs(scale), bounds[precision]);
        }
    }
}

DEFINE_TEST(fixed_point_links_take_their_scale_from_the_data)
{
    lf_lattice *lattice = lattice_of(2, 2, 2, 4);
    const lf_field *large = unitary_links(lattice, false, 1e3, 1), *zero = link_field(lattice, .nc = 3);
    lf_field *half = link_field(lattice, .precision = LF_HALF);
    expect_ok(lf_field_copy(half, large));
    expect_below(distance_between(half, large), 1e3 * 0.51 / 32767);
    expect_ok(lf_field_copy(half, zero));
    expect_below(distance_between(half, zero), 0);
}

DEFINE_TEST(links_that_a_format_cannot_hold_are_refused)
{
    lf_lattice *lattice = lattice_of(2, 2, 2, 4);
    const lf_field *special = unitary_links(lattice, true, 1, 1);
    lf_field *twelve = link_field(lattice, .reconstruct = 12),
             *thirteen = link_field(lattice, .reconstruct = 13);
    expect_ok(lf_field_copy(twelve, special));
    expect_error(lf_field_copy(twelve, unitary_links(lattice, false, 2, 2)), LF_ERR_NUMERIC, "determinant 1");
    expect_below(distance_between(twelve, special), 1e-13);

    lf_field *other = link_field(lattice, .nc = 3);
    expect_error(lf_field_copy(thirteen, other), LF_ERR_NUMERIC, "unitary");
    cplx *values = values_of(special);
    values[40] += 1e-9;
    expect_error(lf_field_copy(thirteen, set_values(other, values)), LF_ERR_NUMERIC, "unitary");
    values[40] = NAN;
    expect_error(lf_field_copy(link_field(lattice, .precision = LF_HALF), set_values(other, values)),
                 LF_ERR_NUMERIC, "finite");
    expect_error(lf_field_zero(twelve), LF_ERR_ARGUMENT, "cannot be zero");
}

DEFINE_TEST(quarter_precision_is_no_excuse_and_compressed_links_stay_copyable)
{
    lf_lattice *lattice = lattice_of(2, 2, 2, 4);
    lf_staggered *op;
    const lf_field *gauge = fill_gauge(link_field(lattice, .nc = 3), 0.3, 1);
    lf_field *coarse = link_field(lattice, .precision = LF_QUARTER),
             *twelve = link_field(lattice, .reconstruct = 12);
    lf_field *thirteen = link_field(lattice, .precision = LF_QUARTER, .reconstruct = 13);
    expect_ok(lf_staggered_create(gauge, NULL, &op));
    expect_error(lf_field_copy(thirteen, lf_staggered_fat_links(op)), LF_ERR_NUMERIC, "unitary");
    cplx *phased = values_of(gauge);
    for (int i = 0; i < 9; i++)
        phased[i] *= cexp(0.05 * I);
    expect_error(lf_field_copy(twelve, set_values(coarse, phased)), LF_ERR_NUMERIC, "determinant 1");

    expect_ok(lf_field_copy(coarse, gauge) || lf_field_copy(thirteen, coarse) ||
              lf_field_copy(twelve, thirteen));
    lf_field *reordered = link_field(lattice, .reconstruct = 12, .order = LF_MILC);
    expect_ok(lf_field_copy(reordered, twelve));
    expect_below(distance_between(reordered, twelve), 1e-15);
}

TEST_MAIN(TEST(quarter_precision_is_no_excuse_and_compressed_links_stay_copyable),
          TEST(every_unitary_link_comes_back_within_the_stated_error),
          TEST(fixed_point_links_take_their_scale_from_the_data),
          TEST(links_that_a_format_cannot_hold_are_refused))
