#include "runtime/compile/prebuilt.h"

#include "generator/spec/canonical.h"

#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CUBIN_BYTES = 1 << 28 };

/* From PREFIX/bin or PREFIX/lib; from a folder such as PREFIX/lib/x86_64-linux-gnu; and in a build. */
static const char *const places[] = {"../share/latforge/kernels", "../../share/latforge/kernels",
                                     "../kernels"};

/* The first place that exists, or else the last. */
static void find_beside(lf_text *found, const char *folder, int length)
{
    char path[PATH_MAX + 32];
    for (int i = 0; i < LF_COUNT(places); i++) {
        snprintf(path, sizeof path, "%.*s/%s", length, folder, places[i]);
        if (access(path, F_OK) == 0)
            break;
    }
    lf_text_print(found, "%s", path);
}

void lf_prebuilt_choose_folder(lf_context *context)
{
    const char *chosen =
        context->params.kernel_dir ? context->params.kernel_dir : getenv("LATFORGE_KERNEL_DIR");
    if (chosen && *chosen) {
        lf_text_print(&context->kernel_dir, "%s", chosen);
        return;
    }
    /* The program itself has no name in the link map. */
    Dl_info symbol;
    struct link_map *map = NULL;
    const bool in_library =
        dladdr1(&lf_host_backend, &symbol, (void **)&map, RTLD_DL_LINKMAP) && *map->l_name;
    char *path = realpath(in_library ? map->l_name : "/proc/self/exe", NULL);
    context->kernel_dir.failed = !path && errno == ENOMEM;
    find_beside(&context->kernel_dir, path ? path : ".", path ? (int)(strrchr(path, '/') - path) : 1);
    free(path);
}

/* The driver is given no size, so it would read past the end of a file that is cut short. */
static bool is_whole(const lf_text *cubin)
{
    Elf64_Ehdr header;
    if (cubin->length < sizeof header || memcmp(cubin->data, ELFMAG, SELFMAG) != 0)
        return false;
    memcpy(&header, cubin->data, sizeof header);
    return header.e_shoff <= cubin->length &&
           (size_t)header.e_shnum * header.e_shentsize <= cubin->length - header.e_shoff &&
           header.e_phoff <= cubin->length &&
           (size_t)header.e_phnum * header.e_phentsize <= cubin->length - header.e_phoff;
}

static lf_status check_cubin(lf_context *context, const lf_descriptor *d, const char *path,
                             const lf_text *cubin)
{
    lf_fingerprint fingerprint;
    LF_TRY(lf_emit_fingerprint(&fingerprint, d, &context->error));
    if (!is_whole(cubin) || !memmem(cubin->data, cubin->length, fingerprint.text, strlen(fingerprint.text)))
        return LF_FAIL(&context->error, LF_ERR_COMPILE, "%s is %s; run make kernels again", path,
                       !is_whole(cubin) ? "damaged"
                       : d->definition  ? "from another version of latforge, or of the kernel"
                                        : "from another version of latforge");
    return LF_OK;
}

/* Code for an earlier minor architecture runs too. Leaves `cubin` empty if there is no file. */
static lf_status read_cubin(lf_context *context, const lf_descriptor *d, lf_text *cubin)
{
    const int arch = context->device.arch;
    for (int version = arch; version >= arch - arch % 10; version--) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s.sm_%d.cubin", lf_text_string(&context->kernel_dir),
                 d->variant.name, version);
        if (lf_text_load(cubin, path, MAX_CUBIN_BYTES))
            return check_cubin(context, d, path, cubin);
        if (errno != ENOENT && errno != ENOTDIR)
            return LF_FAIL(&context->error, LF_ERRNO_STATUS(LF_ERR_COMPILE), "cannot read %s: %s", path,
                           strerror(errno));
    }
    return LF_OK;
}

lf_status lf_prebuilt_read(const lf_unit *unit, lf_text *cubin, lf_variant *found)
{
    lf_context *context = unit->lattice->context;
    lf_descriptor exact = *unit->compiled, any_lattice = exact;
    LF_TRY(lf_descriptor_name(&exact, &context->error));
    memset(any_lattice.variant.dims, 0, sizeof any_lattice.variant.dims);
    lf_descriptor_divide(&any_lattice, unit->compiled->variant.divided);
    LF_TRY(lf_descriptor_name(&any_lattice, &context->error));
    const lf_descriptor *candidates[] = {&exact, unit->asked, &any_lattice};
    for (int i = 0; i < 3; i++) {
        /* The spec as it was asked for may be of another lattice than this rank's part. */
        const lf_variant *v = &candidates[i]->variant,
                         *needed = &(v->dims[0] ? unit->compiled : &any_lattice)->variant;
        if (v->divided != needed->divided || memcmp(v->dims, needed->dims, sizeof v->dims) != 0)
            continue;
        *found = candidates[i]->variant;
        LF_TRY(read_cubin(context, candidates[i], cubin));
        if (!cubin->length)
            continue;
        snprintf(found->name, sizeof found->name, "%.239s", lf_descriptor_entry(candidates[i]).text);
        return LF_OK;
    }
    char *spec = lf_descriptor_json(&any_lattice);
    lf_error_set(&context->error,
                 "%s; and %s has no %s.sm_%d.cubin, which make kernels builds from the spec %s",
                 context->why_no_jit.message, lf_text_string(&context->kernel_dir), found->name,
                 context->device.arch, spec ? spec : "");
    free(spec);
    return LF_ERR_UNAVAILABLE;
}
