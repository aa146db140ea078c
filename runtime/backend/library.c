#include "runtime/backend/library.h"

#include "runtime/backend/environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static void *open_library(const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", folder, name);
    return dlopen(path, RTLD_NOW | RTLD_NODELETE);
}

lf_status lf_toolkit_open(const lf_toolkit_part *part, void **library, lf_error *error)
{
    const char *chosen = lf_environment(part->variable, NULL);
    if (chosen) {
        *library = open_library("", chosen);
        return *library ? LF_OK
                        : LF_FAIL(error, LF_ERR_UNAVAILABLE, "cannot load %s from %s: %s", part->title,
                                  part->variable, dlerror());
    }
    char toolkit[1024];
    snprintf(toolkit, sizeof toolkit, "%s/lib64/", lf_environment("CUDA_HOME", "/usr/local/cuda"));
    *library = NULL;
    for (int i = 0; i < 4 && !*library; i++)
        *library = open_library(i < 2 ? "" : toolkit, part->files[i % 2]);
    if (*library)
        return LF_OK;
    return LF_FAIL(error, LF_ERR_UNAVAILABLE,
                   "%s, which %s, was not found: no %s or %s on the library path or in %s; install the CUDA "
                   "Toolkit, or name the library in %s",
                   part->title, part->purpose, part->files[0], part->files[1], toolkit, part->variable);
}

bool lf_library_function(void *library, const char *name, void *pointer)
{
    void *address = dlsym(library, name);
    memcpy(pointer, &address, sizeof address);
    return address;
}
