#include "tests/support/stored.h"

const int usual_dims[4] = {2, 4, 2, 6};
const lf_read_params lenient = {.size = sizeof lenient, .ignore_checksum = true};
lf_field *links;
lf_read_report report;

lf_lattice *usual_lattice(void)
{
    return lattice_of(usual_dims[0], usual_dims[1], usual_dims[2], usual_dims[3]);
}

lf_field *random_links(int nc)
{
    return fill_by_place(link_field(usual_lattice(), .nc = nc), 1);
}

blob blob_at(const char *path)
{
    blob b;
    b.bytes = read_file(path, &b.count);
    return b;
}

blob joined(blob a, blob b)
{
    const blob both = {scratch(a.count + b.count + 1, 1), a.count + b.count};
    memcpy(both.bytes, a.bytes, a.count);
    memcpy(both.bytes + a.count, b.bytes, b.count);
    return both;
}

const char *saved(blob b)
{
    return write_file(temporary("sample"), b.bytes, b.count);
}

blob stored_numbers(const cplx *values, size_t count, int bits, bool big_endian)
{
    blob b = {scratch(count, sizeof *values), 0};
    for (size_t i = 0; i < 2 * count; i++) {
        const double wide = i % 2 ? cimag(values[i / 2]) : creal(values[i / 2]);
        uint32_t narrow_pattern;
        uint64_t pattern;
        memcpy(&narrow_pattern, &(float){(float)wide}, sizeof narrow_pattern);
        memcpy(&pattern, &wide, sizeof pattern);
        pattern = bits == 32 ? narrow_pattern : pattern;
        for (int shift = 0; shift < bits; shift += 8)
            b.bytes[b.count++] = (char)(pattern >> (big_endian ? bits - 8 - shift : shift));
    }
    return b;
}

blob stored_links(const lf_field *field, int rows, int bits, bool big_endian)
{
    const int nc = lf_field_describe(field)->nc;
    cplx *values = values_of(field);
    size_t kept = 0;
    for (int64_t i = 0; i < size_of(field); i++)
        if (i / nc % nc < rows)
            values[kept++] = values[i];
    return stored_numbers(values, kept, bits, big_endian);
}

char *replaced(const char *original, const char *from, const char *to)
{
    expect_text(original, from);
    const char *rest = original, *done = "";
    for (const char *found; (found = strstr(rest, from)); rest = found + strlen(from))
        done = text("%s%.*s%s", done, (int)(found - rest), rest, to);
    return text("%s%s", done, rest);
}

lf_status read_path(const char *path, const lf_read_params *params)
{
    *warnings = 0;
    report = (lf_read_report){.size = sizeof report};
    return lf_gauge_read(context, path, params, &links, &report);
}

void expect_read(const char *path, const lf_field *wanted, double tolerance, const char *warning)
{
    expect_ok(read_path(path, NULL));
    assert_string_equal(report.checksum, warning && strstr(warning, "not verified") ? "absent" : "ok");
    expect_below(distance_between(links, wanted), tolerance);
    expect(warning ? strstr(warnings, warning) != NULL : !*warnings, "the warnings are \"%s\"", warnings);
}

void expect_unread(const char *path, const char *cause)
{
    expect_error(read_path(path, NULL), LF_ERR_INPUT, cause);
    expect_text(lf_context_error(context), text("%s: ", path));
    expect_true(!links);
}

bool same_files(const char *a, const char *b)
{
    const blob first = blob_at(a), second = blob_at(b);
    return first.count == second.count && memcmp(first.bytes, second.bytes, first.count) == 0;
}

void expect_entries(const char *folder, const char *names)
{
    assert_string_equal(run("LC_ALL=C", "ls", "-A", "--ignore=stdout", "--ignore=stderr", folder).out, names);
}
