/* openQCD files, their look-alikes, and open boundaries. */
#include "tests/support/stored.h"

#include <endian.h>

enum { HEADER_BYTES = 24 };

static blob with_header(double plaquette, const cplx *values, size_t count)
{
    uint32_t extents[4];
    for (int i = 0; i < 4; i++)
        extents[i] = htole32((uint32_t)usual_dims[(i + 3) % 4]);
    const blob trace = {stored_numbers(&(cplx){3 * plaquette}, 1, 64, false).bytes, sizeof(double)};
    return joined(joined((blob){(char *)extents, sizeof extents}, trace),
                  stored_numbers(values, count, 64, false));
}

static blob sample_of(const lf_field *field, double plaquette)
{
    const int *d = usual_dims;
    const cplx *u = values_of(field);
    cplx *stored = scratch((size_t)size_of(field), sizeof *u), *next = stored;
    for (int n = 0; n < d[0] * d[1] * d[2] * d[3]; n++) {
        const int z = n % d[2], y = n / d[2] % d[1], x = n / d[2] / d[1] % d[0], t = n / d[2] / d[1] / d[0];
        const int64_t site = x + d[0] * (y + d[1] * (z + d[2] * t));
        for (int k = 0; (x + y + z + t) % 2 && k < 8; k++, next += 9) {
            const int mu = (k / 2 + 3) % 4;
            memcpy(next, u + 9 * (4 * (k % 2 ? plain_neighbour(d, site, mu, -1) : site) + mu), 9 * sizeof *u);
        }
    }
    return with_header(plaquette, stored, (size_t)size_of(field));
}

DEFINE_TEST(the_links_around_odd_sites_are_read_and_written)
{
    const lf_field *original = random_links(3);
    const lf_write_params params = {.size = sizeof params, .format = LF_FORMAT_OPENQCD};
    const char *path = saved(sample_of(original, plaquette_of(original)));
    expect_read(path, original, 0, "not verified");
    assert_string_equal(report.format, "openqcd");
    expect_true(!report.has_open_time);
    expect_ok(lf_gauge_write(original, temporary("written"), &params));
    expect_same_file(path, temporary("written"));
}

DEFINE_TEST(the_size_and_the_plaquette_must_fit)
{
    const lf_field *original = random_links(3);
    const double plaquette = plaquette_of(original);
    const blob file = sample_of(original, plaquette);
    const size_t cuts[] = {0, 15, 16, 23, HEADER_BYTES, HEADER_BYTES + 8 * 144, file.count - 1};
    for (size_t i = 0; i < COUNT(cuts); i++)
        expect_unread(saved((blob){file.bytes, cuts[i]}), "cut short");
    expect_unread(saved(joined(file, (blob){"", 1})), "too long");
    file.bytes[HEADER_BYTES + 805] ^= 16;
    expect_unread(saved(file), "plaquette mismatch");
    expect_read(saved(sample_of(original, plaquette + 5e-13)), original, 0, "not verified");
    expect_unread(saved(sample_of(original, NAN)), "plaquette mismatch");
    const char *path = saved(sample_of(original, plaquette + 2e-12));
    expect_unread(path, "Schroedinger-functional");
    expect_ok(read_path(path, &lenient));
    expect_true(strstr(warnings, "plaquette mismatch") && same_bits(links, original));
}

DEFINE_TEST(look_alikes_are_refused_by_name)
{
    const lf_field *original = random_links(3);
    const size_t count = (size_t)size_of(original);
    const cplx *u = values_of(original);
    cplx *time_first = scratch(count, sizeof *u);
    for (size_t i = 0; i < count; i++)
        time_first[i] = u[(i / 9 ^ 3) * 9 + i % 9];
    const char *path = saved(with_header(plaquette_of(original), time_first, count));
    expect_unread(path, "DDalphaAMG");
    expect_error(read_path(path, &lenient), LF_ERR_INPUT, "DDalphaAMG");
    uint32_t hirep[7] = {htobe32(3), htobe32(6), htobe32(2), htobe32(4), htobe32(2)};
    expect_unread(saved(joined((blob){(char *)hirep, sizeof hirep}, stored_links(original, 3, 64, true))),
                  "HiRep");
}

DEFINE_TEST(an_open_boundary_is_reported_and_kept)
{
    lf_field *open = random_links(3);
    cplx *u = values_of(open), *last_link = u + size_of(open) - 9;
    for (int64_t i = size_of(open) / 6 * 5; i < size_of(open); i++)
        u[i] = i / 9 % 4 == 3 ? 0 : u[i];
    set_values(open, u);
    const char *path = saved(sample_of(open, plaquette_of(open)));
    expect_read(path, open, 0, "not verified");
    expect_true(report.has_open_time && !strstr(warnings, "not unitary"));
    expect_ok(lf_links_reunitarise(links, NULL));
    expect_below(distance_between(links, open), 1e-14);

    const char *fixed = temporary("fixed");
    expect_exit(latforge("gaugefix", path, "--gauge=coulomb", "-o", fixed), 0, "");
    const json_t *info = json_of(latforge("info", fixed, "--json"), 0);
    assert_string_equal(string_at(info, "boundary"), "open");
    assert_string_equal(string_at(info, "format"), "openqcd");
    expect_exit(latforge("solve", path, "--action=hisq", "--mass=0.5"), 2, "HISQ cannot keep");

    /* Only the whole slice is a boundary. */
    plain_identity(3, last_link);
    set_values(open, u);
    expect_read(saved(sample_of(open, plaquette_of(open))), open, 0, "not verified");
    expect_true(!report.has_open_time && strstr(warnings, "not unitary"));
    expect_error(lf_links_reunitarise(links, NULL), LF_ERR_NUMERIC, "15 of the links");
}

TEST_MAIN(TEST(the_links_around_odd_sites_are_read_and_written), TEST(the_size_and_the_plaquette_must_fit),
          TEST(look_alikes_are_refused_by_name), TEST(an_open_boundary_is_reported_and_kept))
