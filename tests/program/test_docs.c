/* The blocks of the manual. Commands run in a folder with my.milc and the project's examples and specs. Those
 * marked "norun" need a GPU, a queue or minutes, so only their options are checked. Code comes from files
 * that tests run. */
#include "tests/support/support.h"

#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>

static char **matches(const char *pattern)
{
    glob_t found;
    expect(!glob(pattern, GLOB_BRACE, NULL, &found), "nothing matches %s", pattern);
    char **paths = scratch(found.gl_pathc + 1, sizeof *paths);
    for (size_t i = 0; i < found.gl_pathc; i++)
        paths[i] = text("%s", found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

static char **pages(void)
{
    return matches("{README,docs/*}.md");
}

/* Returns the number of blocks with that language. */
static int each_block(const char *language, void (*check)(const char *page, const char *block))
{
    const char *opening = text("\n```%s\n", language);
    int count = 0;
    for (char **page = pages(); *page; page++)
        for (const char *at = read_file(*page, NULL); (at = strstr(at, opening)); count++) {
            at += strlen(opening);
            check(*page, text("%.*s", (int)(strstr(at, "```") - at), at));
        }
    return count;
}

static char *absolute(const char *path)
{
    char *real = realpath(path, scratch(PATH_MAX, 1));
    expect(real, "%s is absent", path);
    return real;
}

static void run_commands(const char *page, const char *block)
{
    const char *const settings[] = {
        text("PATH=%s:%s", absolute(built("bin")), getenv("PATH")),
        text("LATFORGE_CACHE_DIR=%s", absolute(lf_context_describe(context)->cache_dir)),
        test_backend() == LF_BACKEND_HOST ? "CUDA_VISIBLE_DEVICES=" : "LATFORGE_TUNE=0"};
    const outcome result = run_among_ranks("env", "-C", temporary("."), settings[0], settings[1], settings[2],
                                           "sh", "-euc", block);
    expect(!result.exit_status, "%s:\n%s%s", page, block, result.err);
}

/* The tutorial's commands have left their gauge file. */
static void check_that_the_tutorial_agrees_with_the_program(void)
{
    const char *file = temporary("quenched.milc");
    const outcome own = run(test_backend() == LF_BACKEND_HOST ? "CUDA_VISIBLE_DEVICES=" : "LATFORGE_TUNE=0",
                            built("examples/tutorial"), file);
    expect_exit(own, 0, "residual ");
    const double residual = strtod(own.out + strlen("residual "), NULL);
    expect(residual > 0 && residual < 1e-10, "the tutorial's residual is %g", residual);
    const json_t *solved =
        json_of(latforge("solve", file, "--action", "naive", "--mass", "0.1", "--json"), 0);
    const json_t *correlator = json_object_get(result_of(solved, 0), "correlator");
    for (size_t t = 0; t < 8; t++)
        expect_text(own.out, text("\n%zu %.6e\n", t, json_number_value(json_array_get(correlator, t))));
}

DEFINE_TEST(the_commands_run)
{
    need_mpi();
    expect_ok(lf_gauge_write(fill_gauge(link_field(lattice_of(4, 4, 4, 8), .nc = 3), 0.4, 1),
                             temporary("my.milc"), NULL));
    expect_true(!symlink(absolute("examples"), temporary("examples")) &&
                !symlink(absolute("kernelspecs"), temporary("kernelspecs")) &&
                !symlink(absolute(built(".")), temporary("build")));
    expect_true(each_block("sh", run_commands) > 5);
    check_that_the_tutorial_agrees_with_the_program();
}

static void check_options(const char *page, const char *block)
{
    expect_exit(run("sh", "-nc", block), 0, "");
    for (const char *at = block; (at = strstr(at, "latforge ")); at += strcspn(at, "\n")) {
        at += strlen("latforge ");
        const char *line = text("%.*s", (int)strcspn(at, "\n"), at);
        /* The second word may be a job, which lends the command its options. */
        char command[64] = "", second[64] = "";
        sscanf(line, "%63s %63s", command, second);
        const outcome help = latforge(command, second, "--help");
        expect_exit(help, 0, "");
        for (const char *option = line; (option = strstr(option, " --")); option++)
            expect(strstr(help.out, text("%.*s ", (int)strcspn(option + 1, " =") + 1, option)),
                   "%s: no such option:%s", page, option);
    }
}

DEFINE_TEST(the_other_commands_have_real_options)
{
    expect_true(each_block("sh norun", check_options) > 5);
}

static char *without_spaces(const char *code)
{
    char *kept = text("%s", code), *next = kept;
    for (; *code; code++)
        if (!isspace((unsigned char)*code))
            *next++ = *code;
    *next = 0;
    return kept;
}

static bool is_excerpt(const char *block)
{
    const char *wanted = without_spaces(block);
    for (char **file = matches("{examples/*.*,examples/*/*,tests/*/test_*.c,python/tests/*.py}"); *file;
         file++)
        if (strstr(without_spaces(read_file(*file, NULL)), wanted))
            return true;
    return false;
}

static void check_excerpt(const char *page, const char *block)
{
    expect(is_excerpt(block), "%s shows code that no example or test has:\n%s", page, block);
}

static void check_spec(const char *page, const char *block)
{
    lf_variants *variants;
    expect_ok(lf_variants_create(context, &variants));
    expect(!lf_variants_add_json(variants, block) || is_excerpt(block), "%s: %s", page,
           lf_context_error(context));
}

DEFINE_TEST(the_code_is_that_of_examples_and_tests)
{
    expect_true(each_block("c", check_excerpt) > 5 && each_block("json", check_spec) > 1);
    each_block("python", check_excerpt);
}

/* An anchor is its heading in lower case, with hyphens for spaces and no other punctuation. */
static bool has_heading(const char *page, const char *anchor)
{
    for (const char *at = read_file(page, NULL); (at = strstr(at, "\n##"));) {
        at += 1 + strspn(at + 1, "# ");
        char *heading = text("%.*s", (int)strcspn(at, "\n"), at), *next = heading;
        for (const char *c = heading; *c; c++)
            if (isalnum((unsigned char)*c) || strchr(" -_", *c))
                *next++ = (char)(*c == ' ' ? '-' : tolower((unsigned char)*c));
        *next = 0;
        if (strcmp(heading, anchor) == 0)
            return true;
    }
    return false;
}

static void check_link(const char *page, const char *link)
{
    const int length = (int)strcspn(link, "#");
    const char *target = length ? text("%s%.*s", strchr(page, '/') ? "docs/" : "", length, link) : page;
    expect(!access(target, R_OK) && (!link[length] || has_heading(target, link + length + 1)),
           "%s links to %s", page, link);
}

DEFINE_TEST(links_lead_somewhere_and_the_readme_lists_each_page)
{
    const char *readme = read_file("README.md", NULL);
    for (char **page = pages(); *page; page++) {
        expect(!strchr(*page, '/') || strstr(readme, text("(%s)", *page)), "the README lacks %s", *page);
        for (const char *at = read_file(*page, NULL); (at = strstr(at, "](")); at++) {
            const char *link = text("%.*s", (int)strcspn(at + 2, ")"), at + 2);
            if (!strstr(link, "://"))
                check_link(*page, link);
        }
    }
}

/* Capitals and stars mark a pattern, such as tests/fuzz/fuzz_NAME.c. */
DEFINE_TEST(the_source_files_that_the_manual_names_exist)
{
    int count = 0;
    for (char **folder = matches("{cli,generator,include,kernelspecs,python,qcd,runtime,templates,tests}");
         *folder; folder++)
        for (char **page = pages(); *page; page++)
            for (const char *at = read_file(*page, NULL); (at = strstr(at, text("`%s/", *folder))); count++) {
                at++;
                const size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_./-");
                const char *path = text("%.*s", (int)length, at);
                expect(at[length] != '`' || !access(path, R_OK), "%s names %s", *page, path);
            }
    expect_true(count > 50);
}

DEFINE_TEST(the_pages_that_the_code_names_exist)
{
    const outcome found =
        run("grep", "-rIohE", "docs/[a-z]+[.]md", "cli", "examples", "generator", "include", "packaging",
            "python", "qcd", "runtime", "scripts", "templates", "CHANGELOG.md");
    expect_exit(found, 0, "docs/library.md");
    for (const char *at = found.out; *at; at += strcspn(at, "\n") + 1) {
        const char *page = text("%.*s", (int)strcspn(at, "\n"), at);
        expect(!access(page, R_OK), "the code refers to %s", page);
    }
}

/* The sanitizers see these commands in the other tests. */
int main(void)
{
    const struct CMUnitTest tests[] = {TEST(the_commands_run),
                                       TEST(the_other_commands_have_real_options),
                                       TEST(the_code_is_that_of_examples_and_tests),
                                       TEST(links_lead_somewhere_and_the_readme_lists_each_page),
                                       TEST(the_source_files_that_the_manual_names_exist),
                                       TEST(the_pages_that_the_code_names_exist)};
    return SANITIZED ? 0 : cmocka_run_group_tests(tests, NULL, NULL);
}
