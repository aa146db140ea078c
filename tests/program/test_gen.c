/* latforge gen: the size of its units, their names, and what it does to the files in its folder. */
#include "tests/support/own_kernel.h"

#include <unistd.h>

static json_t *gen(const char *name, const char *spec)
{
    return json_of(latforge("gen", write_text(name, quoted(spec)), "-o", temporary("out"), "--json"), 0);
}

/* The visible files of the output folder, each followed by a space. */
static const char *listing(void)
{
    return run("LC_ALL=C", "sh", "-c", "ls \"$0\" | tr '\\n' ' '", temporary("out")).out;
}

static void expect_shorter(const char *spec, int limit)
{
    const lf_variants *variants = expand(spec);
    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        int lines = 0;
        for (const char *c = source_of(lf_variants_get(variants, i)); *c; c++)
            lines += *c == '\n';
        expect(lines < limit, "%s has %d lines", lf_variants_get(variants, i)->name, lines);
    }
}

DEFINE_TEST(a_unit_holds_only_what_it_uses)
{
    expect_shorter(
        "{'kernel': 'plaquette', 'precision': ['double', 'single', 'half'], 'reconstruct': [18, 12]}", 900);
    expect_shorter("{'kernel': 'blas', 'precision': ['double', 'single', 'half'], 'expression': 'y += a*x; n "
                   "= norm2(y)'}",
                   900);
    expect_shorter("{'kernel': 'staggered_dslash', 'precision': ['double', 'single', 'half'], 'reconstruct': "
                   "[18, 13, 9],"
                   " 'options': {'improved': true, 'xpay': true}}",
                   1200);
    const char *hop = source_of(only("{'kernel': 'staggered_dslash', 'options': {'improved': true}}"));
    static const char *const absent[] = {"lf_expand", "LF_QUARTER", "lf_untiled_move", "lf_halo_record",
                                         "load_x",    "lf_sum_add", "lf_sum_decode"};
    for (size_t i = 0; i < COUNT(absent); i++)
        expect(!strstr(hop, absent[i]), "the hop has %s", absent[i]);
    expect_text(hop, "/* The staggered phase eta_mu(x)");
    const char *opening = text("%.*s", (int)(strstr(hop, "*/") - hop), hop);
    expect_text(opening, "D in(x) = sum_mu");
    expect_text(opening, "field_long_links: double native links of nc 3, read on both parities");
    expect_text(opening, "1152 * tiled bytes");
}

DEFINE_TEST(a_users_words_stay_in_the_opening_comment)
{
    expect_ok(
        lf_kernel_define(context, spec_of("// out = in */ int a; /* ?\?/\n" BODY "{}",
                                          "{'summary': '*/ int b; /*\\n*\\\\\\n/', 'fields': [" OUT "]}")));
    const char *source = source_of(only("{'kernel': 'mine'}"));
    expect_true(strstr(source, "out = in * / int a; / * ? ?/\n") &&
                strstr(source, "*/") > strstr(source, "The launcher returns"));
}

DEFINE_TEST(a_name_outlasts_edits_to_the_header)
{
    const char *spec = spec_of(BODY "{ store_out(a, t->x, load_in(a, t->x)); }", OUT_AND_IN);
    expect_exit(latforge("gen", spec, "-o", temporary("out")), 0, "");
    const char *before = listing();
    spec_of("/* Now with a comment. */\n" BODY "{ store_out(a, t->x, lf_spinor_zero()); }", OUT_AND_IN);
    expect_exit(latforge("gen", spec, "-o", temporary("out")), 0, "");
    assert_string_equal(listing(), before);
    expect_exit(run("sh", "-c", "cat \"$0\"/*.cu", temporary("out")), 0, "Now with a comment");
}

DEFINE_TEST(two_versions_of_a_kernel_do_not_share_a_file)
{
#define VERSION(header) "{'kernel': 'mine', 'header': '" header "', 'signature': " OUT_AND_IN "}"
    write_text("a.h", BODY "{}");
    write_text("b.h", BODY "{ }");
    const char *a = write_text("a.json", quoted(VERSION("a.h"))),
               *b = write_text("b.json", quoted(VERSION("b.h")));
    expect_exit(latforge("gen", a, b, "-o", temporary("out")), 2, "defined twice");
}

DEFINE_TEST(a_spec_may_choose_its_name)
{
    gen("a.json", "{'kernel': 'plaquette', 'name': 'Norm'}");
    assert_string_equal(listing(), "Norm.cu Norm.h ");
    expect_text(read_file(temporary("out/Norm.h"), NULL), "Norm_launch(");
    expect_exit(latforge("check", temporary("a.json"), "--dims=2,2,2,2"), 0, "ok      Norm");
    static const char *const bad[] = {"''", "'2a'", "'../a'", "'a b'", "'lf_run'", "'_a'", "3"};
    lf_variants *variants = expand("{'kernel': 'noise', 'name': 'a'}");
    for (size_t i = 0; i < COUNT(bad); i++)
        expect_error(lf_variants_add_json(variants, quoted(text("{'kernel': 'noise', 'name': %s}", bad[i]))),
                     LF_ERR_SPEC, "\"name\"");
    expect_error(lf_variants_add_json(variants, quoted("{'kernel': 'noise', 'name': 'b', 'nc': [1, 2]}")),
                 LF_ERR_SPEC, "two variants");
    expect_error(lf_variants_add_json(variants, quoted("{'kernel': 'plaquette', 'name': 'a'}")), LF_ERR_SPEC,
                 "two variants");
}

DEFINE_TEST(variants_of_one_name_keep_their_own_handles)
{
    lf_lattice *lattice = lattice_of(2, 2, 2, 2);
    lf_kernel *one, *other;
    expect_ok(lf_kernel_from_variant(lattice, only("{'kernel': 'noise', 'name': 'a'}"), &one));
    expect_ok(lf_kernel_from_variant(lattice, only("{'kernel': 'plaquette', 'name': 'a'}"), &other));
    assert_string_equal(lf_kernel_variant(other)->kernel, "plaquette");
}

DEFINE_TEST(stale_files_go_and_no_others)
{
    gen("a.json", "{'kernel': 'noise', 'name': ['kept', 'stale', 'edited', 'shared', 'replaced']}");
    gen("b.json", "{'kernel': 'noise', 'name': ['other', 'shared']}");
    write_text("out/copy.cu", read_file(temporary("out/stale.cu"), NULL));
    write_text("out/edited.cu", text("%s/* Mine. */\n", read_file(temporary("out/edited.cu"), NULL)));
    write_text("out/replaced.h", "int mine;\n");
    const json_t *result = gen("a.json", "{'kernel': 'noise', 'name': 'kept'}");
    assert_string_equal(listing(),
                        "copy.cu edited.cu kept.cu kept.h other.cu other.h replaced.h shared.cu shared.h ");
    assert_int_equal(json_array_size(json_object_get(result, "removed")), 4);
    assert_int_equal(json_array_size(json_object_get(result, "files")), 1);
    assert_int_equal(json_array_size(json_object_get(result, "headers")), 1);
}

DEFINE_TEST(a_failed_run_or_a_bad_record_removes_nothing)
{
    gen("a.json", "{'kernel': 'noise', 'name': 'one'}");
    write_text("out/two.h", "int mine;\n");
    const char *spec = write_text("a.json", quoted("{'kernel': 'noise', 'name': 'two'}"));
    expect_exit(latforge("gen", spec, "-o", temporary("out")), 2, "two.h was not generated by latforge");
    assert_string_equal(listing(), "one.cu one.h two.h ");
    expect_true(unlink(temporary("out/two.h")) == 0);
    const char *record = read_file(temporary("out/.latforge-gen.json"), NULL);
    char *later = text("%s", record);
    strstr(later, "\"version\": 1")[strlen("\"version\": ")] = '2';
    const char *const records[] = {later, text("%.40s", record),
                                   "{\"specs\": {\"a\": 1, \"b\": {\"one.cu\": []}}}"};
    for (size_t i = 0; i < COUNT(records); i++) {
        write_text("out/.latforge-gen.json", records[i]);
        expect_exit(latforge("gen", spec, "-o", temporary("out")), 0, "two.cu");
        assert_string_equal(listing(), "one.cu one.h two.cu two.h ");
    }
}

TEST_MAIN(TEST(a_unit_holds_only_what_it_uses), TEST(a_users_words_stay_in_the_opening_comment),
          TEST(a_name_outlasts_edits_to_the_header), TEST(two_versions_of_a_kernel_do_not_share_a_file),
          TEST(a_spec_may_choose_its_name), TEST(variants_of_one_name_keep_their_own_handles),
          TEST(stale_files_go_and_no_others), TEST(a_failed_run_or_a_bad_record_removes_nothing))
