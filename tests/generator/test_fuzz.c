/* A short run of each fuzz target, from its seeds and the same mutations every time. make fuzz goes deeper.
 */
#include "tests/support/support.h"

#include <glob.h>
#include <sys/stat.h>

/* The words before, then the paths that match. */
static const char **with_matches(const char *const *words, size_t count, const char *pattern)
{
    glob_t found;
    expect(!glob(pattern, 0, NULL, &found), "nothing matches %s", pattern);
    const char **all = scratch(count + found.gl_pathc + 1, sizeof *all);
    for (size_t i = 0; i < count + found.gl_pathc; i++)
        all[i] = i < count ? words[i] : text("%s", found.gl_pathv[i - count]);
    globfree(&found);
    return all;
}

DEFINE_TEST(each_target_survives_its_seeds_and_their_mutations)
{
    static const char prefix[] = "tests/fuzz/fuzz_";
    const char *seconds = is_full_run() ? "20" : SANITIZED ? "1.5" : "0.3";
    for (const char **source = with_matches(NULL, 0, text("%s*.c", prefix)); *source; source++) {
        const char *name =
            text("%.*s", (int)(strlen(*source) - strlen(prefix) - 2), *source + strlen(prefix));
        const char *seeds = temporary(name);
        expect_true(mkdir(seeds, 0700) == 0);
        expect_exit(
            run("CUDA_VISIBLE_DEVICES=", text("tests/fuzz/seed_%s.sh", name), built("bin/latforge"), seeds),
            0, "");
        const char *const words[] = {"env",
                                     "CUDA_VISIBLE_DEVICES=", built(text("tests/fuzz/replay_%s", name)),
                                     seconds, built(text("tests/fuzz/%s-crash", name))};
        const outcome result = run_words(with_matches(words, COUNT(words), text("%s/*", seeds)));
        expect_exit(result, 0, " mutations");
        printf("# %s: %s", name, result.out);
    }
}

TEST_MAIN(TEST(each_target_survives_its_seeds_and_their_mutations))
