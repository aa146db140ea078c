#include "runtime/backend/library.h"

#include "runtime/backend/environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

static const char *toolkit_folder(void)
{
    return lf_environment("CUDA_HOME", "/usr/local/cuda");
}

static void add_name(lf_text *names, const char *name)
{
    lf_text_append(names, name, strlen(name) + 1);
}

/* Returns whether the file exists, and if so adds its path to `names`, which may be NULL. */
static bool add_if_present(lf_text *names, const char *folder, const char *subfolder, const char *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s/%s", folder, subfolder, file);
    const bool is_present = access(path, F_OK) == 0;
    if (is_present && names)
        add_name(names, path);
    return is_present;
}

/* Adds the bare name, or the full path of a copy that is already loaded, such as PyTorch's. A child process
 * would not find that copy by its name. */
static void add_from_library_path(lf_text *names, const char *file)
{
    struct link_map *map;
    void *loaded = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    add_name(names, loaded && dlinfo(loaded, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : file);
    if (loaded)
        dlclose(loaded);
}

static void add_from_toolkit(lf_text *names, const char *file)
{
    add_if_present(names, toolkit_folder(), "/lib64", file);
}

/* Adds the copies on the run path of this library or program, which a child process would not search. */
static void add_from_run_path(lf_text *names, const char *file)
{
    static const char in_this_object = 0;
    Dl_info symbol;
    Dl_serinfo size;
    void *self;
    if (!dladdr1(&in_this_object, &symbol, &self, RTLD_DL_LINKMAP) ||
        dlinfo(self, RTLD_DI_SERINFOSIZE, &size))
        return;
    Dl_serinfo *folders = malloc(size.dls_size);
    names->failed |= !folders;
    if (folders && !dlinfo(self, RTLD_DI_SERINFOSIZE, folders) && !dlinfo(self, RTLD_DI_SERINFO, folders))
        for (const Dl_serpath *at = folders->dls_serpath; at < folders->dls_serpath + folders->dls_cnt; at++)
            add_if_present(names, at->dls_name, "", file);
    free(folders);
}

/* Zero unless CUDA_HOME is set, and has the part. */
static int version_of_cuda_home(const lf_toolkit_part *part)
{
    for (int i = 0; lf_environment("CUDA_HOME", NULL) && i < LF_COUNT(part->files); i++)
        if (add_if_present(NULL, toolkit_folder(), "/lib64", part->files[i]))
            return part->cuda_versions[i];
    return 0;
}

void lf_toolkit_candidates(const lf_toolkit_part *part, lf_cuda_version wanted, lf_text *names)
{
    static void (*const places[])(lf_text *, const char *) = {add_from_library_path, add_from_toolkit,
                                                              add_from_run_path};
    enum { SAME, EARLIER, LATER };
    const char *chosen = lf_environment(part->variable, NULL);
    if (chosen) {
        add_from_library_path(names, chosen);
        return;
    }
    const int major = wanted.major ? wanted.major : version_of_cuda_home(part);
    for (int kind = SAME; kind <= (wanted.is_limit ? EARLIER : LATER); kind++)
        for (int place = 0; place < LF_COUNT(places); place++)
            for (int i = 0; i < LF_COUNT(part->files); i++) {
                const int version = part->cuda_versions[i];
                if (kind == (!major || version == major ? SAME : version < major ? EARLIER : LATER))
                    places[place](names, part->files[i]);
            }
}

lf_status lf_toolkit_missing(const lf_toolkit_part *part, lf_cuda_version wanted, const char *cause,
                             lf_error *error)
{
    if (lf_environment(part->variable, NULL))
        return LF_FAIL(error, LF_ERR_UNAVAILABLE, "cannot load %s from %s: %s", part->title, part->variable,
                       cause);
    char files[256];
    if (wanted.is_limit && part->cuda_versions[0] > wanted.major)
        snprintf(files, sizeof files, "the driver is of CUDA %d and cannot use %s, and there is no %s",
                 wanted.major, part->files[0], part->files[1]);
    else
        snprintf(files, sizeof files, "no %s or %s", part->files[0], part->files[1]);
    return LF_FAIL(error, LF_ERR_UNAVAILABLE,
                   "%s, which %s, was not found: %s on the library path or in %s/lib64/; install the CUDA "
                   "Toolkit, or name the library in %s",
                   part->title, part->purpose, files, toolkit_folder(), part->variable);
}

lf_status lf_toolkit_open(const lf_toolkit_part *part, lf_cuda_version wanted, void **library,
                          lf_error *error)
{
    lf_text names = {0};
    lf_toolkit_candidates(part, wanted, &names);
    const lf_status status = lf_text_check(&names, error);
    *library = NULL;
    for (size_t at = 0; !status && !*library && at < names.length; at += strlen(names.data + at) + 1)
        *library = dlopen(names.data + at, RTLD_NOW | RTLD_NODELETE);
    lf_text_free(&names);
    return status || *library ? status : lf_toolkit_missing(part, wanted, dlerror(), error);
}

bool lf_library_function(void *library, const char *name, void *pointer)
{
    void *address = dlsym(library, name);
    memcpy(pointer, &address, sizeof address);
    return address;
}
