/* The program with the compilers around it. These start from empty caches, so they run unsanitized only. */
#include "tests/support/support.h"

#include <sys/stat.h>

DEFINE_TEST(generated_files_compile_with_plain_nvcc)
{
    const char *spec =
        write_text("it's a $(spec).json",
                   "[{\"kernel\": \"staggered_dslash\", \"precision\": \"half\", \"reconstruct\": 9,"
                   "\"options\": {\"improved\": true}}, {\"kernel\": \"plaquette\"}]");
    const json_t *files = json_object_get(
                     json_of(latforge("gen", spec, "-o", temporary("new/folder"), "--json"), 0), "files"),
                 *file;
    assert_int_equal(json_array_size(files), 2);
    expect_exit(latforge("gen", spec, "-o", spec), 1, "cannot write");
    if (run("nvcc", "--version").exit_status)
        skip();
    size_t i;
    json_array_foreach (files, i, file)
        expect_exit(run("nvcc", "-cubin", "-Werror", "all-warnings", json_string_value(file), "-o",
                        temporary("out.cubin")),
                    0, "");
}

DEFINE_TEST(no_path_becomes_shell_words)
{
    const char *folder = temporary("a b;false`false`$(false)'\"*"), *program = built("bin/latforge");
    expect_true(mkdir(folder, 0700) == 0 && mkdir(temporary("specs"), 0700) == 0);
    expect_exit(run(text("TMPDIR=%s", folder), text("LATFORGE_CACHE_DIR=%s", folder), program, "check",
                    write_text("specs/a b;exit 3;`false`'.json", "{\"kernel\": \"copy_spinor\", \"nc\": 1}"),
                    "--dims=2x2x2x2", "--backend=host"),
                0, "1 passed");
    write_text("specs/b;false", "{\"kernel\": \"noise\"}");
    expect_exit(run("MAKEFLAGS=", "make", "gen", "-o", program, text("PROGRAM=%s", program),
                    text("BUILD=%s", temporary("build")),
                    text("SPECS=%s %s", temporary("specs/*.json"), temporary("specs/b;false"))),
                0, "noise_double_nc3.cu");
}

DEFINE_TEST(a_miscompiled_kernel_fails_its_check)
{
    const outcome broken =
        run("LATFORGE_CFLAGS=-D__builtin_fma(a,b,c)=((a)*(b)-(c)) -U__AVX2__", built("bin/latforge"), "check",
            two_hops(), "--dims=2,2,2,4", "--backend=host", "--json");
    expect_true(number_at(json_of(broken, 1), "failed") == 2);
}

DEFINE_TEST(caches_tuning_and_threads_change_no_bit)
{
    const char *cache = text("LATFORGE_CACHE_DIR=%s", temporary("cache")), *file = gauge_file(0.4);
    const char *const settings[][2] = {{"LATFORGE_TUNE=1", "OMP_NUM_THREADS=2"},
                                       {"LATFORGE_TUNE=1", "OMP_NUM_THREADS=2"},
                                       {"LATFORGE_TUNE=0", "OMP_NUM_THREADS=1"},
                                       {"LATFORGE_TUNE=0", "OMP_NUM_THREADS=5"}};
    json_t *first = NULL;
    for (size_t i = 0; i < COUNT(settings); i++) {
        const json_t *output =
            json_of(run(cache, settings[i][0], settings[i][1], "OMP_WAIT_POLICY=passive",
                        built("bin/latforge"), "solve", file, "--action=hisq", "--mass=0.1", "--inner=half",
                        "--probe=1,2,1,3", "--json", "--backend", test_backend_name()),
                    0);
        expect_true((number_at(output, "kernels_compiled") > 0) == (i == 0) &&
                    (number_at(output, "kernels_tuned") > 0) == (i == 0));
        json_t *result = result_of(output, 0);
        json_object_del(result, "seconds");
        first = first ? first : result;
        expect_true(json_equal(result, first));
    }
}

DEFINE_TEST(a_missing_gpu_or_compiler_is_named)
{
    const char *program = built("bin/latforge"), *file = gauge_file(0);
    expect_exit(
        run("CUDA_VISIBLE_DEVICES=", program, "solve", file, "--action=hisq", "--mass=0.1", "--backend=cuda"),
        1, "no GPU");
    expect_exit(run("CUDA_VISIBLE_DEVICES=", program, "solve", file, "--action=naive", "--mass=1"), 0,
                "on host");
    expect_exit(run("LATFORGE_CC=/no/such/cc", program, "info", file, "--backend=host"), 1,
                "cannot run the C compiler \"/no/such/cc\"");
    expect_exit(run("LATFORGE_CC=/no/such/cc", program, "info"), 0, "host  cannot run the C compiler");
    expect_exit(run("LATFORGE_CC=/no/such/cc", program, "check", two_hops(), "--backend=host"), 1,
                "cannot run the C compiler");
    expect_exit(
        run("LATFORGE_CFLAGS=-DLF_NC=(", "LATFORGE_CC=cc -Werror", program, "info", file, "--backend=host"),
        1, "LF_NC");
    expect_exit(run("LATFORGE_NVRTC=/no/such/nvrtc", program, "check", two_hops(), "--arch=sm_90"), 1,
                "cannot load NVRTC");
    expect_exit(
        run("LATFORGE_NVRTC=libm.so.6", program, "precompile", two_hops(), "--arch=sm_90", "--dims=4x4x4x4"),
        1, "the NVRTC library lacks");
    expect_exit(run("LATFORGE_CC=true", program, "info", file, "--backend=host"), 1, "left no object");
    expect_exit(run("LATFORGE_CC=false", program, "info", file, "--backend=host"), 1, "\"false\" failed");
    expect_exit(run(text("TMPDIR=%s", temporary("absent")), program, "info", file, "--backend=host"), 1,
                "set TMPDIR");
}

DEFINE_TEST(the_header_and_the_shared_library_serve_cpp)
{
    const char *source = write_text(
        "user.cpp",
        "#include <latforge/latforge.h>\n#include <cstdio>\nint main() { std::puts(lf_version()); }\n");
    expect_exit(run("c++", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iinclude", source,
                    built("lib/liblatforge.so"), "-o", temporary("user")),
                0, "");
    expect_exit(run(temporary("user")), 0, lf_version());
}

TEST_MAIN(TEST(generated_files_compile_with_plain_nvcc), TEST(no_path_becomes_shell_words),
          TEST(a_miscompiled_kernel_fails_its_check), TEST(caches_tuning_and_threads_change_no_bit),
          TEST(a_missing_gpu_or_compiler_is_named), TEST(the_header_and_the_shared_library_serve_cpp))
