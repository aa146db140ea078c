#include "runtime/backend/nvrtc.h"

#include "runtime/backend/cuda_driver.h"
#include "runtime/backend/embedded/protocol.h"
#include "runtime/backend/library.h"

#include <stdlib.h>
#include <string.h>

#define NO_CONTRACTION "--fmad=false"

enum { OLDEST_VERSION = 12 };

struct lf_nvrtc {
    lf_children *children;
    lf_nvrtc_facts facts;
    int target; /* the architecture that it compiles for; zero until a library has been chosen */
    bool makes_ptx;
    char arch_option[48], identity[128];
};

static const lf_toolkit_part toolkit_part = {
    "NVRTC", "compiles GPU kernels", {"libnvrtc.so.13", "libnvrtc.so.12"}, {13, 12}, "LATFORGE_NVRTC"};

/* `arch` itself if the library knows it. For a later GPU, the latest that it does know, whose PTX the driver
 * can compile. Otherwise zero, with the reason. */
static int target_for(const lf_nvrtc_facts *facts, int arch, int driver, lf_error *why)
{
    int below = 0;
    for (int i = 0; i < facts->arch_count && facts->archs[i] <= arch; i++)
        below = facts->archs[i];
    if (facts->major < OLDEST_VERSION)
        return LF_FAIL(why, 0, "version 12 or 13 is needed");
    if (driver && facts->major > driver)
        return LF_FAIL(why, 0, "the driver is of CUDA %d and cannot run its code", driver);
    if (below == arch || (below && driver))
        return below;
    return LF_FAIL(why, 0, "it does not know sm_%d; its architectures go from sm_%d to sm_%d", arch,
                   facts->archs[0], facts->archs[facts->arch_count - 1]);
}

static lf_status ask_library(lf_children *children, const char *name, lf_nvrtc_facts *facts, lf_error *error)
{
    lf_text reply = {0};
    const lf_status status =
        lf_children_run_one(children, (const char *[]){LF_TASK_NVRTC_FACTS, name, NULL}, NULL, &reply, error);
    if (!status)
        memcpy(facts, reply.data, sizeof *facts);
    lf_text_free(&reply);
    return status;
}

/* Takes the first candidate that makes cubins, or else the first that makes PTX. */
static lf_status choose_among(lf_nvrtc *n, const lf_text *names, int arch, lf_cuda_version wanted,
                              lf_error *error)
{
    lf_error refusal = {0};
    for (size_t at = 0; n->target != arch && at < names->length; at += strlen(names->data + at) + 1) {
        lf_nvrtc_facts facts;
        lf_error why;
        const lf_status status = ask_library(n->children, names->data + at, &facts, error);
        if (status == LF_ERR_UNAVAILABLE)
            continue;
        LF_TRY(status);
        const int target = target_for(&facts, arch, wanted.is_limit ? wanted.major : 0, &why);
        if (!target && !*refusal.message)
            lf_error_set(&refusal, "NVRTC %d.%d, from %s, cannot be used: %s; name another in %s",
                         facts.major, facts.minor, facts.path, why.message, toolkit_part.variable);
        if (target == arch || (target && !n->target)) {
            n->facts = facts;
            n->target = target;
        }
    }
    if (n->target)
        return LF_OK;
    return *refusal.message ? LF_FAIL(error, LF_ERR_UNAVAILABLE, "%s", refusal.message)
                            : lf_toolkit_missing(&toolkit_part, wanted, error->message, error);
}

lf_status lf_nvrtc_open(lf_children *children, const char *arch, int driver, lf_nvrtc **nvrtc,
                        lf_error *error)
{
    const size_t digits = strncmp(arch, "sm_", 3) == 0 ? strspn(arch + 3, "0123456789") : 0;
    if (digits < 2 || digits > 3 || arch[3 + digits] || arch[3] == '0')
        return LF_FAIL(error, LF_ERR_ARGUMENT, "the architecture \"%s\" is not of the form sm_90", arch);
    const int number = (int)strtol(arch + 3, NULL, 10);
    lf_nvrtc *n = calloc(1, sizeof *n);
    if (!n)
        return LF_NO_MEMORY(error);
    n->children = children;
    /* A later job most likely has this machine's driver, and must choose the same library. */
    const lf_cuda_version wanted = {driver ? driver : lf_cuda_driver_version(), driver != 0};
    lf_text names = {0};
    lf_toolkit_candidates(&toolkit_part, wanted, &names);
    lf_status status = lf_text_check(&names, error);
    if (!status)
        status = choose_among(n, &names, number, wanted, error);
    lf_text_free(&names);
    if (status) {
        free(n);
        return status;
    }
    n->makes_ptx = n->target != number;
    snprintf(n->arch_option, sizeof n->arch_option, "--gpu-architecture=%s_%d",
             n->makes_ptx ? "compute" : "sm", n->target);
    snprintf(n->identity, sizeof n->identity, "NVRTC %d.%d %s " NO_CONTRACTION, n->facts.major,
             n->facts.minor, n->arch_option);
    *nvrtc = n;
    return LF_OK;
}

void lf_nvrtc_close(lf_nvrtc *nvrtc)
{
    free(nvrtc);
}

const char *lf_nvrtc_identity(const lf_nvrtc *nvrtc)
{
    return nvrtc->identity;
}

lf_status lf_nvrtc_compile(const lf_nvrtc *nvrtc, lf_compilation *compilations, int count, lf_error *error)
{
    const char *const command[] = {LF_TASK_NVRTC_COMPILE,
                                   nvrtc->facts.path,
                                   nvrtc->makes_ptx ? "PTX" : "CUBIN",
                                   nvrtc->arch_option,
                                   NO_CONTRACTION,
                                   "--device-int128",
                                   NULL};
    for (int i = 0; i < count; i++)
        compilations[i].command = command;
    return lf_children_run(nvrtc->children, compilations, count, error);
}
