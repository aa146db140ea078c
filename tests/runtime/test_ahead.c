/* Kernels compiled before the job: by make kernels, and by latforge precompile. Unsanitized only. */
#include "runtime/backend/library.h"
#include "runtime/compile/prebuilt.h"
#include "runtime/kernel/kernel.h"
#include "tests/support/support.h"

#include <dlfcn.h>

static lf_variants *load(const char *first, const char *second)
{
    lf_variants *variants;
    expect_ok(lf_variants_create(context, &variants));
    expect_ok(lf_variants_add_file(variants, first) || (second && lf_variants_add_file(variants, second)));
    return variants;
}

static void expect_all_listed(const lf_lattice *lattice, const lf_variants *listed)
{
    for (const lf_kernel *kernel = lattice->kernels; kernel; kernel = kernel->next) {
        bool found = false;
        for (size_t i = 0; i < lf_variants_count(listed); i++)
            found |= strcmp(lf_variants_get(listed, i)->name, kernel->asked.variant.name) == 0;
        expect(found, "no spec has %s %s", kernel->asked.variant.name, kernel->asked.expression);
    }
}

/* As a GPU would by default. */
static void solve(lf_field *gauge, lf_staggered_action action, lf_precision inner, int sources, int masses)
{
    lf_staggered *op;
    lf_field *b = spinor_field(lf_field_lattice(gauge), .count = sources), *one;
    lf_field *x = spinor_field(lf_field_lattice(gauge), .count = sources * masses);
    expect_ok(lf_staggered_create(gauge, &(lf_staggered_params){sizeof(lf_staggered_params), action, .u0 = 1},
                                  &op));
    for (int i = 0; i < sources; i++)
        expect_ok(lf_field_member_view(b, i, &one) || lf_spinor_point(one, (int[]){i == 1, 0, 0, 0}, 0, i));
    const lf_solve_params params = {sizeof params, .masses = (double[]){0.4, 0.5}, .mass_count = masses,
                                    .inner = inner, .normal = sources == 1 ? LF_FUSED : LF_GATHER};
    expect_ok(lf_staggered_solve(op, &params, x, b, NULL));
}

DEFINE_TEST(the_solve_specs_list_every_kernel_of_a_solve)
{
    const char *file = temporary("long");
    lf_field *gauge;
    /* It is long enough that the far time slices need corrections. */
    expect_ok(lf_gauge_write(
        fill_gauge(link_field(lattice_of(2, 2, 2, 96), .nc = 3), 0.4, 1), file,
        &(lf_write_params){sizeof(lf_write_params), .format = LF_FORMAT_MILC, .precision = LF_SINGLE}));
    reopen_context(LF_TUNING_OFF, NULL);
    expect_ok(lf_gauge_read(context, file, NULL, &gauge, NULL) || lf_links_reunitarise(gauge, NULL));
    solve(gauge, LF_HISQ, LF_HALF, 3, 1);
    solve(gauge, LF_ASQTAD, LF_HALF, 3, 1);
    expect_all_listed(lf_field_lattice(gauge), load("kernelspecs/solve.json", NULL));
    solve(gauge, LF_HISQ, LF_HALF, 1, 2);
    expect_all_listed(lf_field_lattice(gauge), load("kernelspecs/solve.json", "kernelspecs/solve_one.json"));
    reopen_context(LF_TUNING_OFF, NULL);
    expect_ok(lf_gauge_read(context, file, NULL, &gauge, NULL) || lf_links_reunitarise(gauge, NULL));
    solve(gauge, LF_HISQ, LF_SINGLE, 3, 1);
    expect_all_listed(lf_field_lattice(gauge),
                      load("kernelspecs/solve.json", "kernelspecs/solve_light.json"));
}

static void need_nvcc(void)
{
    if (run("nvcc", "--version").exit_status)
        skip();
}

/* Runs the Makefile's own rules into this test's folder, with the program that is already built. */
static void make_kernels(const char *spec, int arch)
{
    const char *program = built("bin/latforge");
    expect_exit(run("MAKEFLAGS=", "make", "kernels", "-o", program, text("PROGRAM=%s", program),
                    text("BUILD=%s", temporary("build")), text("SPECS=%s", spec), text("ARCHS=sm_%d", arch)),
                0, "");
}

DEFINE_TEST(a_cubin_is_found_and_a_stale_or_cut_one_is_refused)
{
    need_nvcc();
    const char *spec = "{\"kernel\": \"link_naik\"}";
    make_kernels(write_text("spec.json", spec), 80);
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
    expect_exit(run("ln", "-s", built("bin"), built("lib"), built("install"), temporary("build")), 0, "");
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

static json_t *solve_with(const char *setting, const char *other, const char *file, const char *division)
{
    return json_of(run(text("LATFORGE_CACHE_DIR=%s", temporary("cache")), "LATFORGE_TUNE=1", setting, other,
                       built("bin/latforge"), "solve", file, "--action=hisq", "--mass=0.05",
                       "--probe=1,1,1,2", division, "--backend=cuda", "--json"),
                   0);
}

static void expect_no_compiling(const char *file, const char *division)
{
    const json_t *ahead =
        solve_with("LATFORGE_NVRTC=/no/such/nvrtc",
                   text("LATFORGE_KERNEL_DIR=%s", temporary("build/kernels")), file, division);
    expect_exit(run(text("LATFORGE_CACHE_DIR=%s", temporary("cache")),
                    "CUDA_VISIBLE_DEVICES=", "OMP_NUM_THREADS=8", built("bin/latforge"), "precompile",
                    "kernelspecs/solve.json", "kernelspecs/solve_divided.json", division, "--dims=4,6,2,8",
                    text("--arch=sm_%d", context->device.arch)),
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
    make_kernels("kernelspecs/solve.json kernelspecs/solve_divided.json", context->device.arch);
    expect_no_compiling(file, "--self-exchange=none");
    expect_no_compiling(file, "--self-exchange=yt");
    expect_exit(run("LATFORGE_JIT=0", "LATFORGE_KERNEL_DIR=/none", built("bin/latforge"), "info", file,
                    "--backend=cuda"),
                1, "make kernels");
}

TEST_MAIN(TEST(the_solve_specs_list_every_kernel_of_a_solve),
          TEST(a_cubin_is_found_and_a_stale_or_cut_one_is_refused),
          TEST(kernels_are_installed_and_found_from_a_moved_prefix),
          TEST(precompiling_needs_no_gpu_and_is_done_once),
          TEST(a_gpu_solves_without_compiling_and_with_the_same_bits))
