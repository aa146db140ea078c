/* Specs and extents as people type and save them, their slips, and the limits on a spec. */
#include "tests/support/specs.h"

#include <time.h>

static const char *const clean =
    "{'kernel': 'staggered_dslash', 'precision': 'single', 'nc': 3, 'reconstruct': 13,\n"
    " 'dims': [8, 8, 8, 16], 'divided': 'zt', 'options': {'improved': true, 'dagger': false},\n"
    " 'fields': {'out': {'precision': 'double', 'order': 'space-color-spin', 'site_order': 'odd-even'},\n"
    "            'long_links': {'anisotropy': 2.5}}}\n";

static char *replaced(const char *spec, const char *from, const char *to)
{
    const char *at = strstr(spec, from);
    expect(at, "no %s in %s", from, spec);
    return text("%.*s%s%s", (int)(at - spec), spec, to, at + strlen(from));
}

static lf_variants *variants;

static lf_status add_bytes(const void *bytes, size_t count)
{
    expect_ok(lf_variants_create(context, &variants));
    return lf_variants_add_file(variants, write_file(temporary("typed.json"), bytes, count));
}

static lf_status add(const char *spec)
{
    return add_bytes(quoted(spec), strlen(spec));
}

static void expect_clean_source(lf_status status, const char *spelling)
{
    expect(!status, "%s: %s", spelling, lf_context_error(context));
    expect(lf_variants_count(variants) == 1 &&
               strcmp(source_of(lf_variants_get(variants, 0)), source_of(only(clean))) == 0,
           "%s gives other source", spelling);
}

DEFINE_TEST(other_spellings_give_the_same_source)
{
    static const char *const cases[][2] = {
        {"'nc'", "'Nc'"},
        {"'nc'", "'colours'"},
        {"'nc'", "'N_color'"},
        {"'nc': 3", "'nc': 3.0"},
        {"'nc': 3", "'nc': '3'"},
        {"'nc': 3", "'nc': [3, '3.0', 3e0], 'Spins': 1"},
        {"'single'", "'float'"},
        {"'single'", "'FP32'"},
        {"'double'", "'fp64'"},
        {"'reconstruct': 13", "'recon': '13'"},
        {"'dims': [8, 8, 8, 16]", "'Extents': ['8', 8.0, 8, 16]"},
        {"'dims': [8, 8, 8, 16]", "'Dims': [[8, 8, 8, 16]]"},
        {"'staggered_dslash'", "'Staggered Dslash'"},
        {"'space-color-spin'", "'space_colour_spin'"},
        {"'site_order'", "'siteOrder'"},
        {"'long_links'", "'long-links'"},
        {"2.5", "'2.5'"},
        {"true", "'True'"},
        {"false", "'false'"},
        {"{'kernel'", "{'$schema': 'spec.schema.json', 'kernel'"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_clean_source(add(replaced(clean, cases[i][0], cases[i][1])), cases[i][1]);
    char *shouted = text("%s", clean);
    bool in_quotes = false;
    for (char *c = shouted; *c; c++) {
        in_quotes ^= *c == '\'';
        *c = (char)(in_quotes && *c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
    }
    expect_clean_source(add(shouted), shouted);
}

DEFINE_TEST(the_names_of_an_expression_keep_their_case)
{
    assert_string_equal(
        source_of(only("{'KERNEL': 'BLAS', 'EXPR': 'y += a*x; s = NORM2(y)', 'SCALARS': {'A': 'Complex'},"
                       " 'FIELDS': {'X': {'PRECISION': 'HALF'}}}")),
        source_of(only("{'kernel': 'blas', 'expression': 'y += a*x; s = norm2(y)',"
                       " 'scalars': {'a': 'complex'}, 'fields': {'x': {'precision': 'half'}}}")));
    const lf_variant *v =
        only("{'kernel': 'blas', 'expression': 'ap = Ap', 'fields': {'Ap': {'prec': 'half'}}}");
    expect_true(lf_variant_parameter(v, 0)->field.precision == LF_DOUBLE &&
                lf_variant_parameter(v, 1)->field.precision == LF_HALF);
    expect_error(add("{'kernel': 'blas', 'expression': 'ap = Ap', 'fields': {'AP': {}}}"), LF_ERR_SPEC,
                 "unknown field \"AP\"");
}

/* ASCII in units of `width` bytes, with CRLF, after a byte-order mark. */
static char *saved(const char *spec, int width, bool big_endian, size_t *count)
{
    char *bytes = scratch(2 * strlen(spec) + 4, (size_t)width), *next = bytes;
    const char *mark = width == 1 ? "\xef\xbb\xbf" : big_endian ? "\xfe\xff" : "\xff\xfe";
    stpcpy(next + (big_endian && width > 1 ? width - 2 : 0), mark);
    next += width == 1 ? 3 : width;
    for (const char *c = quoted(spec); *c; c++)
        for (int part = *c != '\n'; part < 2; part++, next += width)
            next[big_endian ? width - 1 : 0] = (char)(part ? *c : '\r');
    *count = (size_t)(next - bytes);
    return bytes;
}

DEFINE_TEST(each_encoding_gives_the_same_source_and_lines)
{
    size_t count;
    for (int form = 1; form < 6; form++) {
        const int width = 1 << form / 2;
        const char *bytes = saved(text("%9000s", clean), width, form % 2, &count);
        expect_clean_source(add_bytes(bytes, count), text("form %d", form));
        if (width > 1)
            expect_error(add_bytes(bytes, count - 1), LF_ERR_SPEC, "but is cut or damaged");
        bytes = saved(replaced(clean, "odd-even", "odd"), width, form % 2, &count);
        expect_error(add_bytes(bytes, count), LF_ERR_SPEC, "typed.json:3: field out");
    }
    const char *bytes = saved(clean, 2, false, &count);
    expect_error(add_bytes(bytes + 2, count - 2), LF_ERR_SPEC, "UTF-16 with a byte-order mark");
}

DEFINE_TEST(a_slip_gets_its_line_and_cause)
{
    static const char *const cases[][3] = {
        {"'precision'", "'precison'", ":1: unknown key 'precison' (did you mean 'precision'?)"},
        {"'kernel'", "'Kernal'", ":1: unknown key 'Kernal' (did you mean 'kernel'?)"},
        {"'nc'", "'cn'", "(did you mean 'nc'?)"},
        {"'nc'", "'colurs'", "(did you mean 'nc'?)"},
        {"'options'", "'option'", ":2: unknown key 'option' (did you mean 'options'?)"},
        {"'dagger'", "'dager'", ":2: unknown option 'dager' (did you mean 'dagger'?)"},
        {"'out'", "'output'", ":3: unknown field 'output' (did you mean 'out'?)"},
        {"'order'", "'ordre'", ":3: field out: unknown key 'ordre' (did you mean 'order'?)"},
        {"staggered_dslash", "stagered_dslash", "(did you mean 'staggered_dslash'?)"},
        {"'precision': 'double'", "'PREC': 'dobule'",
         ":3: field out: 'precision' is 'dobule' (did you mean 'double'?)"},
        {"'nc'", "'weather'", "unknown key 'weather'; allowed"},
        {"'single'", "'fp16'", ":1: 'precision' is 'fp16'; allowed"},
        {"'single'", "'float16'", "'precision' is 'float16'; allowed"},
        {"'single'", "'s\xc3\xadngle'", "outside ASCII"},
        {"'nc': 3", "'nc': '3 colours'", "a whole number"},
        {"'nc': 3", "'nc': '0x3'", "a whole number"},
        {"'nc': 3", "'nc': 3.0000001", "a whole number"},
        {"2.5", "'2,5'", ":4: field long_links: 'anisotropy' is '2,5'"},
        {"'divided'", "'nc': 3, 'divided'", ":2: not valid JSON: a duplicate key"},
        {"'divided'", "'Nc': 3, 'divided'", ":2: duplicate key 'Nc': an earlier one also means 'nc'"},
        {"'divided'", "'colors': 3, 'divided'", ":2: duplicate key 'colors'"},
        {"'zt',", "'zt', // don't", ":2: not valid JSON: JSON has no comments"},
        {"13,", "13/* {[ */,", ":1: not valid JSON: JSON has no comments"},
        {"{'kernel'", "# hop\n{'kernel'", ":1: not valid JSON: JSON has no comments"},
        {"}}}\n", "}}}\n// end", ":5: not valid JSON: JSON has no comments"},
        {"}}}", "}},\n\n}", ":4: not valid JSON: a trailing comma"},
        {"16]", "16,]", ":2: not valid JSON: a trailing comma"},
        {"13,", "13", ":2: not valid JSON: a comma or a colon is missing"},
        {"true", "True", ":2: not valid JSON: a bare word"},
        {"'zt'", "\xe2\x80\x9czt\xe2\x80\x9d", ":2: not valid JSON: a character outside ASCII"},
        {"'zt'", "'z\xe9'", ":2: not valid JSON: the text is not UTF-8"},
        {"}}}", "}}", ":4: not valid JSON: the text ends before"},
        {"}}}\n", "}}}\n{}", ":5: not valid JSON: several specs must stand in one list"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_error(add(replaced(clean, cases[i][0], cases[i][1])), LF_ERR_SPEC, quoted(cases[i][2]));
    expect_error(add_bytes(clean, strlen(clean)), LF_ERR_SPEC,
                 ":1: not valid JSON: JSON takes double quotes");
    expect_error(add(text("[%s,\n3]", clean)), LF_ERR_SPEC, ":6: a spec is an object");
}

static char *repeated(const char *piece, size_t count)
{
    char *all = scratch(count * strlen(piece) + 1, 1);
    for (char *next = all; count > 0; count--)
        next = stpcpy(next, piece);
    return all;
}

/* 100 alternatives for each of two keys. */
static char *ten_thousand(const char *kernel)
{
    char *colours = "1", *extents = "[2, 2, 2, 2]";
    for (int i = 2; i <= 100; i++) {
        colours = text("%s, %d", colours, i);
        extents = text("%s, [2, 2, 2, %d]", extents, 2 * i);
    }
    return text("{'kernel': %s, 'nc': [%s], 'dims': [%s]}", kernel, colours, extents);
}

static char *expression_of_length(int length)
{
    return text("{'kernel': 'blas', 'expression': 'x = %*s'}", length - 4, "y");
}

DEFINE_TEST(a_spec_may_reach_each_limit)
{
    expect_clean_source(add(text("%*s", 1 << 20, clean)), "1 MiB");
    expect_ok(add(expression_of_length(2048)));
    expect_ok(add("[{'kernel': 'plaquette', 'nc': 64}, {'kernel': 'noise', 'nc': 65536, 'ns': 4}]"));
    if (SANITIZED)
        return;
    expect_ok(add(ten_thousand("'noise'")));
    assert_int_equal(lf_variants_count(variants), 10000);
}

DEFINE_TEST(one_beyond_a_limit_is_refused_at_once)
{
    const char *const cases[][2] = {
        {text("%*s", (1 << 20) + 1, clean), "the limit is 1 MiB"},
        {text("%s%s", repeated("[", 17), repeated("]", 17)), "nest too deep; the limit is 16"},
        {repeated("{'fields': ", 90000), "nest too deep; the limit is 16"},
        /* The first entry would fail if it were resolved before the second was counted. */
        {text("[%s,\n{'kernel': 'noise'}]", ten_thousand("'unknown'")),
         ":2: too many variants; the limit is 10000"},
        {ten_thousand("['noise', 'source']"), "too many variants; the limit is 10000"},
        {"{'kernel': 'plaquette', 'nc': 65}", "1 to 64"},
        {"{'kernel': 'noise', 'nc': 65537}", "1 to 65536"},
        {"{'kernel': 'cg_step', 'nc': 2147483647, 'ns': 4}", "1 to 65536"},
        {"{'kernel': 'cg_step', 'ns': 2147483647}", "1, 2, 4"},
        {"{'kernel': 'noise', 'nc': 1e30}", "a whole number"},
        {expression_of_length(2049), "the limit is 2048"},
        {text("{'kernel': 'noise', '%s': 1}", repeated("n", 1000000)), "unknown key"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *spec = quoted(cases[i][0]);
        expect_ok(lf_variants_create(context, &variants));
        const clock_t start = clock();
        expect_error(lf_variants_add_json(variants, spec), LF_ERR_SPEC, cases[i][1]);
        expect_below((double)(clock() - start) / CLOCKS_PER_SEC, 1);
    }
    expect_error(add(cases[0][0]), LF_ERR_INPUT, cases[0][1]);
    expect_error(lf_variants_add_file(variants, "/dev/zero"), LF_ERR_INPUT, cases[0][1]);
}

DEFINE_TEST(no_name_becomes_code)
{
    static const char *const places[] = {
        "{'kernel': 'noise@'}",
        "{'kernel': 'noise', '@': 1}",
        "{'kernel': 'noise', 'order': 'native@'}",
        "{'kernel': 'noise', 'nc': '3@'}",
        "{'kernel': 'source', 'options': {'corner_wall@': true}}",
        "{'kernel': 'noise', 'fields': {'out@': {}}}",
        "{'kernel': 'blas', 'expression': 'x = y@'}",
        "{'kernel': 'blas', 'expression': 'x = a*y', 'scalars': {'a@': 'real'}}"};
    static const char *const intruders[] = {"*/ int z; /*", "\\n#error",  "$(id)",
                                            "/../x",        "\\u001b[2J", "%n"};
    for (size_t i = 0; i < COUNT(places) * COUNT(intruders); i++) {
        expect_error(add(replaced(places[i % COUNT(places)], "@", intruders[i / COUNT(places)])), LF_ERR_SPEC,
                     "typed.json:1: ");
        expect_true(!strchr(lf_context_error(context), '\033'));
    }
    expect_clean_source(add(replaced(clean, "{'kernel'", "{'$schema': '*/ int z; /*', 'kernel'")), "$schema");
}

DEFINE_TEST(extents_take_commas_or_times_signs)
{
    static const char *const good[] = {"2,2,2,4", "2x2x2x4", "2X2X2X4", "2 x 2 x 2 x 4",
                                       "2\u00d72\u00d72\u00d74"};
    static const char *const bad[] = {"2x2x2", "2x2x2x4x", "2x2xx2x4", "2x2x2x4.5", "2x2x2x99999999999"};
    const char *spec = write_text("fixed.json", quoted("{'kernel': 'cg_step', 'dims': [2, 2, 2, 4]}"));
    /* Other extents than the spec's bring a warning. */
    expect_text(latforge("check", spec, "--dims", "2x2x4x2").err, "keeps the extents");
    for (size_t i = 0; i < COUNT(good); i++) {
        const outcome result = latforge("check", spec, "--dims", good[i], "--policy", "Staged");
        expect_exit(result, 0, "0 failed");
        assert_string_equal(result.err, "");
    }
    for (size_t i = 0; i < COUNT(bad); i++)
        expect_exit(latforge("check", spec, "--dims", bad[i]), 2, "8x8x8x16");
}

TEST_MAIN(TEST(other_spellings_give_the_same_source), TEST(the_names_of_an_expression_keep_their_case),
          TEST(each_encoding_gives_the_same_source_and_lines), TEST(a_slip_gets_its_line_and_cause),
          TEST(a_spec_may_reach_each_limit), TEST(one_beyond_a_limit_is_refused_at_once),
          TEST(no_name_becomes_code), TEST(extents_take_commas_or_times_signs))
