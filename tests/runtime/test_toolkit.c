/* Which NVRTC and cuFFT are taken for a driver and a GPU. Most of the libraries here only state a version. */
#include "runtime/backend/library.h"
#include "runtime/backend/nvrtc.h"
#include "tests/support/support.h"

#include <dlfcn.h>

/* Makes FOLDER/lib64/libnvrtc.so.MAJOR, of version MAJOR.99, and gives its path. */
static const char *fake_nvrtc(const char *folder, int major, const char *archs)
{
    const char *path = temporary(text("%s/lib64/libnvrtc.so.%d", folder, major));
    const char *source = write_text(
        "nvrtc.c",
        text("static const int archs[] = {%s}, count = sizeof archs / sizeof *archs;\n"
             "int nvrtcVersion(int *major, int *minor) { *major = %d; *minor = 99; return 0; }\n"
             "int nvrtcGetNumSupportedArchs(int *n) { *n = count; return 0; }\n"
             "int nvrtcGetSupportedArchs(int *to) { __builtin_memcpy(to, archs, sizeof archs); return 0; }\n",
             archs, major));
    expect_exit(run("mkdir", "-p", temporary(text("%s/lib64", folder))), 0, "");
    expect_exit(run("cc", "-shared", "-fPIC", text("-Wl,-soname,libnvrtc.so.%d", major), source, "-o", path),
                0, "");
    return path;
}

/* The identity of the library that is chosen, or else the refusal. */
static const char *choice(const char *arch, int driver)
{
    lf_children children = {0};
    lf_error error;
    lf_nvrtc *nvrtc;
    if (lf_nvrtc_open(&children, arch, driver, &nvrtc, &error))
        return text("%s", error.message);
    const char *identity = text("%s", lf_nvrtc_identity(nvrtc));
    lf_nvrtc_close(nvrtc);
    return identity;
}

static void set_places(const char *library_path, const char *cuda_home, const char *chosen)
{
    setenv("LD_LIBRARY_PATH", library_path, 1);
    setenv("CUDA_HOME", cuda_home, 1);
    setenv("LATFORGE_NVRTC", chosen, 1);
}

DEFINE_TEST(ptx_is_made_for_a_gpu_that_nvrtc_does_not_know)
{
    lf_children children = {0};
    lf_error error;
    lf_nvrtc *nvrtc;
    if (lf_nvrtc_open(&children, "sm_90", 0, &nvrtc, &error))
        skip();
    lf_nvrtc_close(nvrtc);
    expect(!lf_nvrtc_open(&children, "sm_999", 99, &nvrtc, &error), "%s", error.message);
    lf_compilation unit = {.source.data = "__global__ void k(double *x) { x[0] = x[1] * x[2] + x[3]; }",
                           .is_needed = true};
    expect(!lf_nvrtc_compile(nvrtc, &unit, 1, &error), "%s", error.message);
    /* With its rounding stated, the driver may not fuse the sum either. */
    expect_text(unit.binary.data, "add.rn.f64");
    lf_text_free(&unit.binary);
    lf_nvrtc_close(nvrtc);
}

DEFINE_TEST(nvrtc_is_of_the_drivers_version_if_that_knows_the_gpu)
{
    fake_nvrtc("both", 13, "75, 80, 90, 100");
    fake_nvrtc("both", 12, "70, 80, 90");
    set_places(temporary("both/lib64"), temporary("none"), "");
    expect_text(choice("sm_90", 13), "NVRTC 13.99 --gpu-architecture=sm_90");
    expect_text(choice("sm_90", 12), "NVRTC 12.99 --gpu-architecture=sm_90");
    expect_text(choice("sm_90", 14), "NVRTC 13.99 --gpu-architecture=sm_90");
    expect_text(choice("sm_70", 13), "NVRTC 12.99 --gpu-architecture=sm_70");
    expect_text(choice("sm_999", 13), "NVRTC 13.99 --gpu-architecture=compute_100");
    expect_text(choice("sm_35", 13), "does not know sm_35; its architectures go from sm_75 to sm_100");
    expect_text(choice("sm_999", 0), "does not know sm_999");
}

DEFINE_TEST(an_nvrtc_that_is_later_than_the_driver_is_refused)
{
    set_places("", "", fake_nvrtc("new", 13, "90"));
    expect_text(choice("sm_90", 12), "the driver is of CUDA 12 and cannot run its code");
    expect_text(choice("sm_90", 0), "NVRTC 13.99");
}

static const char *first_candidate(int driver)
{
    static const lf_toolkit_part part = {
        "", "", {"libnvrtc.so.13", "libnvrtc.so.12"}, {13, 12}, "LATFORGE_NVRTC"};
    lf_text names = {0};
    lf_toolkit_candidates(&part, (lf_cuda_version){driver, driver != 0}, &names);
    const char *first = text("%s", lf_text_string(&names));
    lf_text_free(&names);
    return first;
}

DEFINE_TEST(without_a_driver_cuda_home_gives_the_version)
{
    fake_nvrtc("old", 12, "90");
    set_places("", temporary("old"), "");
    assert_string_equal(first_candidate(0), "libnvrtc.so.12");
    assert_string_equal(first_candidate(13), "libnvrtc.so.13");
}

DEFINE_TEST(a_library_that_the_driver_cannot_use_is_not_opened)
{
    static const lf_toolkit_part part = {
        "Part", "is", {"libm.so.6", "libabsent.so"}, {13, 12}, "LATFORGE_NVRTC"};
    set_places("", "", "");
    void *library;
    lf_error error;
    expect_true(lf_toolkit_open(&part, (lf_cuda_version){12, true}, &library, &error) == LF_ERR_UNAVAILABLE);
    expect_text(error.message,
                "the driver is of CUDA 12 and cannot use libm.so.6, and there is no libabsent.so");
    expect_true(!lf_toolkit_open(&part, (lf_cuda_version){13, true}, &library, &error));
}

DEFINE_TEST(an_nvrtc_that_the_caller_has_loaded_is_found)
{
    set_places("", temporary("none"), "");
    void *loaded = dlopen(fake_nvrtc("private", 12, "91"), RTLD_NOW);
    expect_true(loaded);
    expect_text(choice("sm_91", 12), "NVRTC 12.99 --gpu-architecture=sm_91");
    dlclose(loaded);
}

/* The first test needs the environment as it was given. */
TEST_MAIN(TEST(ptx_is_made_for_a_gpu_that_nvrtc_does_not_know),
          TEST(nvrtc_is_of_the_drivers_version_if_that_knows_the_gpu),
          TEST(an_nvrtc_that_is_later_than_the_driver_is_refused),
          TEST(without_a_driver_cuda_home_gives_the_version),
          TEST(a_library_that_the_driver_cannot_use_is_not_opened),
          TEST(an_nvrtc_that_the_caller_has_loaded_is_found))
