/* Kernels compiled before the job: by make kernels, and by latforge precompile. Unsanitized only. */
#include "runtime/backend/library.h"
#include "runtime/compile/prebuilt.h"
#include "runtime/kernel/kernel.h"
#include "tests/support/own_kernel.h"

#include <dlfcn.h>
#include <unistd.h>

static void need_nvcc(void)
{
    if (run("nvcc", "--version").exit_status)
        skip();
}

/* Runs the Makefile's own rules into this test's folder, with the program that is already built. The settings
 * that `make test` exports must not reach them. */
static void make_kernels(const char *what, int arch)
{
    const char *program = built("bin/latforge");
    expect_exit(run("MAKEFLAGS=", "SPECS=", "make", "kernels", "-o", program, text("PROGRAM=%s", program),
                    text("BUILD=%s", temporary("build")), what, text("ARCHS=sm_%d", arch)),
                0, "");
}

DEFINE_TEST(a_cubin_is_found_and_a_stale_or_cut_one_is_refused)
{
    need_nvcc();
    const char *spec = "{\"kernel\": \"link_naik\"}";
    make_kernels(text("SPECS=%s", write_text("spec.json", spec)), 80);
    lf_kernel *kernel;
    lf_text cubin = {0};
    lf_variant found;
    expect_ok(lf_kernel_from_json(lattice_of(2, 2, 2, 2), spec, &kernel));
    expect_ok(lf_descriptor_specialise(&kernel->compiled, &kernel->asked, kernel->lattice, true));
    lf_text_free(&context->kernel_dir);
    lf_text_print(&context->kernel_dir, "%s", temporary("build/kernels"));
    context->device.arch = 86;
    expect_ok(lf_prebuilt_read(&kernel->unit, &cubin, &found));
    assert_string_equal(found.name, "link_naik_double_nc3");
    const size_t size = cubin.length;
    char *bytes = memcpy(scratch(size, 1), cubin.data, size);
    const char *path = temporary("build/kernels/link_naik_double_nc3.sm_80.cubin"), *const causes[] = {
                                                                                        "damaged",
                                                                                        "another version",
                                                                                        "has no link_naik"};
    for (int damage = 0; damage < 3; damage++) {
        if (damage == 1)
            ((char *)memmem(bytes, size, LF_FINGERPRINT, strlen(LF_FINGERPRINT)))[strlen(LF_FINGERPRINT)] ^=
                1;
        write_file(path, bytes, damage ? size : size - 1);
        context->device.arch = damage == 2 ? 90 : 80;
        lf_text_free(&cubin);
        expect_error(lf_prebuilt_read(&kernel->unit, &cubin, &found),
                     damage == 2 ? LF_ERR_UNAVAILABLE : LF_ERR_COMPILE, causes[damage]);
    }
    lf_text_free(&cubin);
}

/* Its name no longer shows the edit, so only the fingerprint can. */
DEFINE_TEST(a_cubin_of_ones_own_kernel_is_refused_after_an_edit)
{
    need_nvcc();
    make_kernels(text("SPECS=%s", spec_of(BODY "{}", OUT_AND_IN)), 80);
    lf_text_free(&context->kernel_dir);
    lf_text_print(&context->kernel_dir, "%s", temporary("build/kernels"));
    for (int is_edited = 0; is_edited < 2; is_edited++) {
        lf_kernel *kernel;
        lf_text cubin = {0};
        lf_variant found;
        expect_ok(lf_kernel_define(context, spec_of(is_edited ? BODY "{ }" : BODY "{}", OUT_AND_IN)));
        expect_ok(lf_kernel_from_json(lattice_of(2, 2, 2, 2), "{\"kernel\": \"mine\"}", &kernel));
        context->device.arch = 80;
        const lf_status status = lf_prebuilt_read(&kernel->unit, &cubin, &found);
        lf_text_free(&cubin);
        if (is_edited)
            expect_error(status, LF_ERR_COMPILE, "or of the kernel");
        else
            expect_true(!status && strcmp(found.name, kernel->asked.variant.name) == 0);
    }
}

/* Asks the installed library itself where it looks. */
static void expect_installed_kernel_found(const char *libdir)
{
    expect_exit(run(text("LF_PREFIX=%s", temporary("prefix")), text("LF_LIBDIR=%s", libdir),
                    "packaging/install.sh", temporary("build"), lf_version(), ""),
                0, "Installed");
    const char *moved = temporary(text("moved%zu", strlen(libdir)));
    expect_true(rename(temporary("prefix"), moved) == 0);
    void *library = dlopen(text("%s/%s/liblatforge.so", moved, libdir), RTLD_NOW);
    lf_status (*create)(const lf_context_params *, lf_context **);
    void (*destroy)(lf_context *);
    expect_true(library && lf_library_function(library, "lf_context_create", (void *)&create) &&
                lf_library_function(library, "lf_context_destroy", (void *)&destroy));
    lf_context *theirs;
    expect_true(!create(&(lf_context_params){.size = sizeof(lf_context_params), .backend = LF_BACKEND_HOST},
                        &theirs));
    assert_string_equal(read_file(text("%s/k.sm_90.cubin", theirs->kernel_dir.data), NULL), "code");
    destroy(theirs);
}

DEFINE_TEST(kernels_are_installed_and_found_from_a_moved_prefix)
{
    expect_exit(run("mkdir", "-p", temporary("build/kernels")), 0, "");
    expect_exit(
        run("ln", "-s", built("bin"), built("lib"), built("install"), built("milc"), temporary("build")), 0,
        "");
    write_text("build/kernels/k.sm_90.cubin", "code");
    expect_installed_kernel_found("lib");
    expect_installed_kernel_found("lib/x86_64-linux-gnu");
}

DEFINE_TEST(precompiling_needs_no_gpu_and_is_done_once)
{
    need_nvcc();
    const char *spec =
        write_text("spec.json", "{\"kernel\": \"blas\", \"expression\": [\"y = x\", \"s = max(x)\"]}");
    for (int again = 0; again < 2; again++) {
        const outcome result =
            run("CUDA_VISIBLE_DEVICES=", text("LATFORGE_CACHE_DIR=%s", temporary("cache")),
                built("bin/latforge"), "precompile", spec, "--dims=4,4,4,4", "--arch=sm_90", "--json");
        expect_true(number_at(json_of(result, 0), "kernels_compiled") == (again ? 0 : 2));
    }
    expect_exit(run(text("LATFORGE_CACHE_DIR=%s/no", spec), built("bin/latforge"), "precompile", spec,
                    "--dims=4,4,4,4", "--arch=sm_90"),
                1, "cannot be written");
    expect_exit(latforge("precompile", spec, "--dims=4,4,4,4", "--arch=hopper"), 2, "sm_90");
}

DEFINE_TEST(a_job_is_compiled_ahead_for_both_routes)
{
    need_nvcc();
    const char *out = temporary("never.milc"),
               *job[] = {"generate", "--dims=4,4,4,4", "--beta=2", "--nc=2", "--sweeps=0"};
    const json_t *done = NULL;
    for (int again = 0; again < 2; again++) {
        done =
            json_of(run(text("LATFORGE_CACHE_DIR=%s", temporary("cache")), built("bin/latforge"),
                        "precompile", job[0], out, job[1], job[2], job[3], job[4], "--arch=sm_90", "--json"),
                    0);
        expect_true((number_at(done, "kernels_compiled") > 0) == !again);
    }
    make_kernels(text("JOB=%s %s %s %s %s %s", job[0], out, job[1], job[2], job[3], job[4]), 90);
    const json_t *names = json_object_get(done, "variants");
    expect_true(json_array_size(names) >= 2 && access(out, F_OK) != 0);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        expect(access(temporary(text("build/kernels/%s.sm_90.cubin", name)), R_OK) == 0, "no %s", name);
    }
}

static json_t *solve_with(const char *setting, const char *other, const char *file, const char *division)
{
    return json_of(run(text("LATFORGE_CACHE_DIR=%s", temporary("cache")), "LATFORGE_TUNE=1", setting, other,
                       built("bin/latforge"), "solve", file, "--action=hisq", "--mass=0.05",
                       "--probe=1,1,1,2", division, "--backend=cuda", "--json"),
                   0);
}

static void expect_no_compiling(const char *file, const char *division)
{
    make_kernels(text("JOB=solve %s --action=hisq --mass=0.05 %s", file, division), context->device.arch);
    const json_t *ahead =
        solve_with("LATFORGE_NVRTC=/no/such/nvrtc",
                   text("LATFORGE_KERNEL_DIR=%s", temporary("build/kernels")), file, division);
    expect_exit(run(text("LATFORGE_CACHE_DIR=%s", temporary("cache")), "CUDA_VISIBLE_DEVICES=",
                    "OMP_NUM_THREADS=8", built("bin/latforge"), "precompile", "solve", file, "--action=hisq",
                    "--mass=0.05", division, text("--arch=sm_%d", context->device.arch)),
                0, "builds were compiled");
    const json_t *jit = solve_with("LATFORGE_JIT=1", "LATFORGE_KERNEL_DIR=/none", file, division);
    expect_true(number_at(ahead, "kernels_compiled") == 0 && number_at(jit, "kernels_compiled") == 0 &&
                number_at(jit, "kernels_tuned") > 0);
    json_object_del(result_of(ahead, 0), "seconds");
    json_object_del(result_of(jit, 0), "seconds");
    expect_true(json_equal(result_of(ahead, 0), result_of(jit, 0)));
}

DEFINE_TEST(a_gpu_solves_without_compiling_and_with_the_same_bits)
{
    if (test_backend() != LF_BACKEND_CUDA)
        skip();
    need_nvcc();
    const char *file = gauge_file(0.4);
    expect_no_compiling(file, "--self-exchange=none");
    expect_no_compiling(file, "--self-exchange=yt");
    expect_exit(run("LATFORGE_JIT=0", "LATFORGE_KERNEL_DIR=/none", built("bin/latforge"), "info", file,
                    "--backend=cuda"),
                1, "make kernels");
}

TEST_MAIN(TEST(a_cubin_is_found_and_a_stale_or_cut_one_is_refused),
          TEST(a_cubin_of_ones_own_kernel_is_refused_after_an_edit),
          TEST(kernels_are_installed_and_found_from_a_moved_prefix),
          TEST(precompiling_needs_no_gpu_and_is_done_once), TEST(a_job_is_compiled_ahead_for_both_routes),
          TEST(a_gpu_solves_without_compiling_and_with_the_same_bits))
