/* The calls of NVRTC, which only the supervisor's worker makes. That process ends after one task, so nothing
 * is freed. The prototypes are written out here so that building needs no CUDA toolkit. */
#include "runtime/backend/embedded/nvrtc_tasks.h"

#include "runtime/backend/embedded/supervisor.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *nvrtc;

/* Stores the address of nvrtc<name><suffix> in the function pointer at `pointer`. */
static void find(void *pointer, const char *name, const char *suffix)
{
    char symbol[64];
    snprintf(symbol, sizeof symbol, "nvrtc%s%s", name, suffix);
    void *address = dlsym(nvrtc, symbol);
    if (!address)
        fail_task(LF_ERR_UNAVAILABLE, "the NVRTC library lacks %s; version 12 or 13 is needed", symbol);
    memcpy(pointer, &address, sizeof address);
}

/* Fills in the path and the version. */
static void load(const char *library, lf_nvrtc_facts *facts)
{
    struct link_map *map;
    nvrtc = dlopen(library, RTLD_NOW);
    if (!nvrtc || dlinfo(nvrtc, RTLD_DI_LINKMAP, &map))
        fail_task(LF_ERR_UNAVAILABLE, "%s", dlerror());
    snprintf(facts->path, sizeof facts->path, "%s", map->l_name);
    int (*version)(int *major, int *minor);
    find(&version, "Version", "");
    version(&facts->major, &facts->minor);
}

/* NVRTC opens this library by its name alone, and their folder need not be on the library path. */
static void load_builtins(const lf_nvrtc_facts *facts)
{
    char path[PATH_MAX + 64];
    const char *slash = strrchr(facts->path, '/');
    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d", slash ? (int)(slash + 1 - facts->path) : 0,
             facts->path, facts->major, facts->minor);
    dlopen(path, RTLD_NOW);
}

static void write_all(int file, const void *bytes, size_t count)
{
    if (write(file, bytes, count) != (ssize_t)count)
        fail_task(LF_ERR_OUTPUT, "cannot keep NVRTC's output: %s", strerror(errno));
}

/* `what` is "CUBIN", "PTX" or "ProgramLog". */
static void write_output(int file, void *program, const char *what)
{
    int (*get_size)(void *program, size_t *size), (*get)(void *program, char *bytes);
    char getter[32];
    snprintf(getter, sizeof getter, "Get%s", what);
    find(&get_size, getter, "Size");
    find(&get, getter, "");
    size_t size = 0;
    char *bytes = get_size(program, &size) ? NULL : malloc(size + 1);
    if (!bytes || get(program, bytes))
        fail_task(LF_ERR_MEMORY, "out of host memory for NVRTC's output");
    write_all(file, bytes, size);
    free(bytes);
}

void describe_nvrtc(const char *library, int result)
{
    lf_nvrtc_facts facts = {0};
    load(library, &facts);
    int (*count_archs)(int *count), (*list_archs)(int *archs);
    find(&count_archs, "GetNumSupportedArchs", "");
    find(&list_archs, "GetSupportedArchs", "");
    if (count_archs(&facts.arch_count) || facts.arch_count < 1 ||
        (size_t)facts.arch_count > sizeof facts.archs / sizeof *facts.archs || list_archs(facts.archs))
        fail_task(LF_ERR_UNAVAILABLE, "%s does not list its architectures", facts.path);
    write_all(result, &facts, sizeof facts);
}

void compile_with_nvrtc(char **words, const char *source, int result)
{
    lf_nvrtc_facts facts = {0};
    load(words[0], &facts);
    load_builtins(&facts);
    const char *(*describe)(int code);
    int (*create)(void **program, const char *source, const char *name, int headers, char **texts,
                  char **names);
    int (*compile)(void *program, int count, char **options);
    find(&describe, "GetErrorString", "");
    find(&create, "CreateProgram", "");
    find(&compile, "CompileProgram", "");
    char **options = words + 2;
    int count = 0;
    while (options[count])
        count++;
    void *program = NULL;
    int code = create(&program, source, "kernel.cu", 0, NULL, NULL);
    if (code)
        fail_task(LF_ERR_COMPILE, "NVRTC could not start: %s", describe(code));
    code = compile(program, count, options);
    if (code) {
        write_output(STDERR_FILENO, program, "ProgramLog");
        fail_task(LF_ERR_COMPILE, "NVRTC could not compile it: %s\n", describe(code));
    }
    write_output(result, program, words[1]);
}
