/* A dry run of a job names the kernels that the job launches, and leaves no trace. */
#include "runtime/algebra/context_create.h"
#include "runtime/compile/rehearsal.h"
#include "runtime/kernel/kernel.h"
#include "tests/support/support.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `words` are the job's name, and then the names and values of its options. */
static lf_options *options_of(const char *const *words)
{
    lf_options *options;
    expect_true(!lf_job_options(*words++, LF_AS_FLAGS, &options));
    for (; *words; words += 2)
        expect(!lf_options_set(options, words[0], words[1]), "%s", lf_options_error(options));
    return options;
}

static lf_status run_job(lf_context *on, const char *input, const char *const *words)
{
    lf_options *options = options_of(words);
    lf_job *job;
    lf_status status =
        lf_job_create(on, options, &(lf_job_params){.size = sizeof(lf_job_params), .input = input}, &job);
    if (!status)
        status = lf_job_run(job);
    if (!status)
        status = lf_job_save(job);
    lf_job_destroy(job);
    lf_options_destroy(options);
    return status;
}

static bool has_variant(const lf_rehearsal *r, const char *name)
{
    for (int i = 0; i < r->count; i++)
        if (strcmp(r->variants[i].descriptor.variant.name, name) == 0)
            return true;
    return false;
}

/* The rehearsal may name `spare` variants that this run has no need of. */
static void expect_foreseen(const char *input, int self_exchange, int spare, const char *const *words)
{
    const lf_division division = {.self_exchange = self_exchange};
    lf_context *real, *stage;
    expect_true(!lf_context_create(&(lf_context_params){.size = sizeof(lf_context_params),
                                                        .backend = test_backend(),
                                                        .tuning = LF_TUNING_OFF,
                                                        .division = division},
                                   &real));
    expect(!run_job(real, input, words), "%s", lf_context_error(real));
    lf_rehearsal rehearsal = {.is_thorough = true};
    expect_true(!lf_context_for_rehearsal(
        &rehearsal, &(lf_stage){real->info.backend, LF_TUNING_OFF, division, &real->device}, &stage));
    const lf_status status = run_job(stage, input, words);
    expect(!status || status == LF_ERR_CONVERGENCE, "%s", lf_context_error(stage));
    int launched = 0;
    for (const lf_lattice *lattice = real->lattices; lattice; lattice = lattice->next)
        for (const lf_kernel *k = lattice->kernels; k; k = k->next) {
            if (!k->plans[0].module && !k->plans[1].module && !k->brief.module)
                continue;
            launched++;
            expect(has_variant(&rehearsal, k->compiled.variant.name), "%s was not foreseen: %s %s", *words,
                   k->compiled.variant.name, k->compiled.expression);
        }
    expect(rehearsal.count <= launched + spare, "%d variants were foreseen, and %d launched", rehearsal.count,
           launched);
    lf_rehearsal_clear(&rehearsal);
    lf_context_destroy(stage);
    lf_context_destroy(real);
}

/* So long that the far time slices need corrections. */
static const char *long_lattice(void)
{
    const char *file = temporary("long");
    expect_ok(lf_gauge_write(
        fill_gauge(link_field(lattice_of(2, 2, 2, 96), .nc = 3), 0.4, 1), file,
        &(lf_write_params){sizeof(lf_write_params), .format = LF_FORMAT_MILC, .precision = LF_SINGLE}));
    return file;
}

DEFINE_TEST(a_rehearsal_names_every_kernel_of_a_solve)
{
    const char *file = long_lattice();
    const int spare = 12; /* hops for the group sizes that do not come up, and corrections */
    expect_foreseen(file, 0, spare, WORDS("solve", "action", "hisq", "mass", "0.4", "probe", "1,1,1,1"));
    expect_foreseen(file, 0, spare, WORDS("solve", "action", "asqtad", "u0", "0.9", "mass", "0.4,0.5"));
    expect_foreseen(file, 0, spare, WORDS("solve", "action", "clover", "kappa", "0.1"));
    if (!SANITIZED)
        expect_foreseen(file, 8, spare, WORDS("solve", "action", "naive", "mass", "0.4"));
}

DEFINE_TEST(a_rehearsal_names_every_kernel_of_the_gauge_jobs)
{
    const char *file = gauge_file(0.4), *out = temporary("out");
    expect_foreseen(file, 0, 0, WORDS("gaugefix", "gauge", "landau", "output", out));
    expect_foreseen(file, 0, 0,
                    WORDS("gaugefix", "gauge", "coulomb", "method", "overrelax", "sweeps", "120"));
    expect_foreseen(NULL, 0, 0,
                    WORDS("generate", "dims", "2,2,2,2", "beta", "5", "sweeps", "2", "output", out));
    expect_foreseen(file, 0, 1, WORDS("smear", "method", "stout", "steps", "2"));
    expect_foreseen(file, 0, 0, WORDS("flow", "step", "0.1", "steps", "2"));
}

DEFINE_TEST(listing_a_job_needs_no_memory_and_writes_no_file)
{
    const char *saved = write_text("saved", "precious");
    const json_t *listed =
        json_of(latforge("precompile", "solve", "--dims=128,128,128,256", "--grid=2,2,2,4", "--nc=4",
                         "--action=wilson", "--kappa=0.1", "--save", saved, "--list", "--json"),
                0);
    char *spec = json_dumps(json_object_get(listed, "spec"), JSON_COMPACT);
    expect_true(strstr(spec, "\"nc\":4") && strstr(spec, "[64,64,64,64]") && strstr(spec, "move_links"));
    free(spec);
    assert_string_equal(read_file(saved, NULL), "precious");
    const outcome open = latforge("precompile", "solve", "--dims=8,8,8,8", "--action=clover", "--kappa=0.1",
                                  "--source=point:0,0,0,2", "--open-time", "--list");
    expect_exit(open, 0, "open_boundary");
    expect_exit(latforge("precompile", "solve", "--action=hisq", "--mass=1", "--list"), 2, "--dims");
    expect_exit(latforge("precompile", "solve", "--dims=4,4,4,4", "--action=hisq", "--mass=1"), 2, "--arch");
    expect_exit(latforge("precompile", "solve", "--dims=4,4,4,4", "--action=hisq", "--list"), 2, "--mass");
    expect_exit(latforge("precompile", "solve", saved, "--action=hisq", "--mass=1", "--list"), 2,
                "cut short");
}

/* On several ranks, each rehearses alone. A warm cache hides that from the tests which run under mpirun. */
DEFINE_TEST(every_job_can_be_rehearsed_for_several_ranks)
{
    const char *out = temporary("out");
    const char *const *const jobs[] = {
        WORDS("gaugefix", "gauge", "landau", "output", out),
        WORDS("gaugefix", "gauge", "coulomb"),
        WORDS("gaugefix", "gauge", "landau", "method", "overrelax"),
        WORDS("generate", "beta", "6", "output", out),
        WORDS("smear", "method", "hyp", "steps", "1"),
        WORDS("flow", "step", "0.1", "steps", "2", "action", "symanzik"),
        WORDS("solve", "action", "hisq", "mass", "0.1", "deflate", "8", "save", out),
        WORDS("solve", "action", "clover", "kappa", "0.1", "solver", "multigrid"),
        WORDS("solve", "action", "mobius", "mass", "0.1", "ls", "4", "m5", "1.8"),
        WORDS("eigen", "action", "laplace", "count", "6", "output", out),
        WORDS("spectrum", "job", "examples/hadrons.json"),
        WORDS("hmc", "job", "examples/hisq_2_1_1.json", "trajectories", "1", "steps", "1")};
    const lf_precompile_params divided = {.size = sizeof divided, .division = {.grid = {2, 1, 3, 2}}};
    for (size_t i = 0; i < COUNT(jobs); i++) {
        lf_options *options = options_of(jobs[i]);
        lf_variants *variants;
        expect_true(!lf_options_set(options, "dims", "8,8,12,8"));
        expect_ok(lf_variants_create(context, &variants));
        expect_ok(lf_job_precompile(context, options, &divided, variants));
        expect(lf_variants_count(variants) > 0, "%s names no kernel", *jobs[i]);
        lf_options_destroy(options);
    }
}

typedef struct {
    int batches, most;
} compiling;

static void count_batches(int done, int total, void *data)
{
    compiling *c = data;
    c->batches += done == total;
    c->most = total > c->most ? total : c->most;
}

DEFINE_TEST(a_job_compiles_all_its_kernels_at_once_and_says_so)
{
    for (int again = 0; again < 2; again++) {
        compiling seen = {0};
        lf_context *cold;
        expect_true(!lf_context_create(&(lf_context_params){.size = sizeof(lf_context_params),
                                                            .backend = test_backend(),
                                                            .cache_dir = temporary("cache"),
                                                            .compile_progress = count_batches,
                                                            .compile_progress_data = &seen},
                                       &cold));
        expect_true(!run_job(cold, NULL,
                             WORDS("generate", "dims", "2,2,2,2", "beta", "2", "nc", "2", "sweeps", "0")));
        expect_true(seen.batches == !again && seen.most == cold->info.kernels_compiled);
        expect_true(again || seen.most >= 2);
        lf_context_destroy(cold);
    }
}

TEST_MAIN(TEST(a_rehearsal_names_every_kernel_of_a_solve),
          TEST(a_rehearsal_names_every_kernel_of_the_gauge_jobs),
          TEST(listing_a_job_needs_no_memory_and_writes_no_file),
          TEST(every_job_can_be_rehearsed_for_several_ranks),
          TEST(a_job_compiles_all_its_kernels_at_once_and_says_so))
