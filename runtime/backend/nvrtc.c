#include "runtime/backend/nvrtc.h"

#include "runtime/backend/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define NO_CONTRACTION "--fmad=false"

/* The prototypes are written out here so that building needs no CUDA toolkit. */
struct lf_nvrtc {
    void *library;
    char arch_option[48], identity[128];
    int (*version)(int *major, int *minor);
    const char *(*describe)(int result);
    int (*create)(void **program, const char *source, const char *name, int headers, const char *const *texts,
                  const char *const *names);
    int (*compile)(void *program, int count, const char *const *options);
    int (*log_size)(void *program, size_t *size);
    int (*log)(void *program, char *log);
    int (*cubin_size)(void *program, size_t *size);
    int (*cubin)(void *program, char *cubin);
    int (*destroy)(void **program);
};

static const lf_toolkit_part toolkit_part = {
    "NVRTC", "compiles GPU kernels", {"libnvrtc.so.13", "libnvrtc.so.12"}, "LATFORGE_NVRTC"};

static lf_status bind_functions(lf_nvrtc *n, lf_error *error)
{
    const struct {
        const char *name;
        void *pointer;
    } functions[] = {{"nvrtcVersion", &n->version},
                     {"nvrtcGetErrorString", &n->describe},
                     {"nvrtcCreateProgram", &n->create},
                     {"nvrtcCompileProgram", &n->compile},
                     {"nvrtcGetProgramLogSize", &n->log_size},
                     {"nvrtcGetProgramLog", &n->log},
                     {"nvrtcGetCUBINSize", &n->cubin_size},
                     {"nvrtcGetCUBIN", &n->cubin},
                     {"nvrtcDestroyProgram", &n->destroy}};
    for (int i = 0; i < LF_COUNT(functions); i++)
        if (!lf_library_function(n->library, functions[i].name, functions[i].pointer))
            return LF_FAIL(error, LF_ERR_UNAVAILABLE,
                           "the NVRTC library lacks %s; version 12 or 13 is needed", functions[i].name);
    return LF_OK;
}

lf_status lf_nvrtc_open(const char *arch, lf_nvrtc **nvrtc, lf_error *error)
{
    const size_t digits = strncmp(arch, "sm_", 3) == 0 ? strspn(arch + 3, "0123456789") : 0;
    if (digits < 2 || digits > 3 || arch[3 + digits])
        return LF_FAIL(error, LF_ERR_ARGUMENT, "the architecture \"%s\" is not of the form sm_90", arch);
    lf_nvrtc *n = calloc(1, sizeof *n);
    if (!n)
        return LF_NO_MEMORY(error);
    lf_status status = lf_toolkit_open(&toolkit_part, &n->library, error);
    if (!status)
        status = bind_functions(n, error);
    if (status) {
        lf_nvrtc_close(n);
        return status;
    }
    int major = 0, minor = 0;
    n->version(&major, &minor);
    snprintf(n->arch_option, sizeof n->arch_option, "--gpu-architecture=%s", arch);
    snprintf(n->identity, sizeof n->identity, "NVRTC %d.%d %s " NO_CONTRACTION, major, minor, n->arch_option);
    *nvrtc = n;
    return LF_OK;
}

void lf_nvrtc_close(lf_nvrtc *nvrtc)
{
    if (nvrtc && nvrtc->library)
        dlclose(nvrtc->library);
    free(nvrtc);
}

const char *lf_nvrtc_identity(const lf_nvrtc *nvrtc)
{
    return nvrtc->identity;
}

static void fetch(lf_text *to, void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *))
{
    size_t size = 0;
    char *bytes = get_size(program, &size) ? NULL : malloc(size + 1);
    if (bytes && !get(program, bytes))
        lf_text_append(to, bytes, size);
    else
        to->failed = true;
    free(bytes);
}

lf_status lf_nvrtc_compile(const lf_nvrtc *nvrtc, const char *name, const char *source, lf_text *cubin,
                           lf_error *error)
{
    const char *const options[] = {nvrtc->arch_option, NO_CONTRACTION, "--device-int128"};
    void *program = NULL;
    int result = nvrtc->create(&program, source, name, 0, NULL, NULL);
    if (result)
        return LF_FAIL(error, LF_ERR_COMPILE, "NVRTC could not start on %s: %s", name,
                       nvrtc->describe(result));
    result = nvrtc->compile(program, LF_COUNT(options), options);
    if (result) {
        lf_text log = {0};
        fetch(&log, program, nvrtc->log_size, nvrtc->log);
        lf_error_set(error, "NVRTC could not compile %s: %s\n%s", name, nvrtc->describe(result),
                     lf_text_string(&log));
        lf_text_free(&log);
    } else {
        fetch(cubin, program, nvrtc->cubin_size, nvrtc->cubin);
    }
    nvrtc->destroy(&program);
    return result ? LF_ERR_COMPILE : lf_text_check(cubin, error);
}
