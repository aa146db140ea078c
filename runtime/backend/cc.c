#include "runtime/backend/cc.h"

#include "runtime/backend/embedded.h"
#include "runtime/backend/embedded/protocol.h"
#include "runtime/backend/environment.h"
#include "runtime/backend/float_mode.h"
#include "runtime/backend/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { MAX_WORDS = 64, MAX_EXTRA_WORDS = 16 };

/* A task, the compiler's words, some more, and NULL. */
typedef const char *command[MAX_WORDS + MAX_EXTRA_WORDS + 2];

struct lf_cc {
    lf_children *children;
    lf_text line; /* cut into `words` in place */
    const char *words[MAX_WORDS];
    int word_count;
    lf_text identity;
    bool has_passed_probe;
};

/* `more` ends with NULL, and follows the compiler's words. */
static void make_command(command made, const lf_cc *cc, const char *task, const char *const *more)
{
    made[0] = task;
    memcpy(made + 1, cc->words, sizeof cc->words);
    for (made += 1 + cc->word_count; (*made = *more); more++)
        made++;
}

const char *lf_cc_instruction_set(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("fma"))
        return "-mavx2 -mfma -mavx512f -mavx512vl -mavx512dq";
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return "-mavx2 -mfma";
#endif
    return "";
}

static lf_status find_compiler(lf_cc *cc, lf_error *error)
{
    const char *chosen = lf_environment("LATFORGE_CC", ""), *flags = lf_environment("LATFORGE_CFLAGS", "");
    struct utsname system = {0};
    uname(&system);
    lf_text_print(&cc->line,
                  "%s -std=c11 -O2 -fPIC -shared -ffp-contract=off -fno-math-errno -fno-tree-vectorize %s %s",
                  chosen[strspn(chosen, " \t")] ? chosen : "cc", lf_cc_instruction_set(), flags);
    LF_TRY(lf_text_check(&cc->line, error));
    lf_text_print(&cc->identity, "%s on %s\n", cc->line.data, system.machine);
    char *rest;
    for (char *word = strtok_r(cc->line.data, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
        if (cc->word_count == MAX_WORDS)
            return LF_FAIL(error, LF_ERR_ARGUMENT, "LATFORGE_CC and LATFORGE_CFLAGS have too many words");
        cc->words[cc->word_count++] = word;
    }
    command ask;
    make_command(ask, cc, LF_TASK_CC_OUTPUT, (const char *[]){"--version", NULL});
    lf_text version = {0};
    const lf_status status = lf_children_run_one(cc->children, ask, NULL, &version, error);
    /* With the probe in the cache's keys, any entry that is found is from a compiler that passed it. */
    lf_text_print(&cc->identity, "%sarithmetic probe %016llx\n", lf_text_string(&version),
                  (unsigned long long)lf_hash_bytes(lf_arithmetic_probe_source.bytes,
                                                    lf_arithmetic_probe_source.length));
    lf_text_free(&version);
    return status ? status : lf_text_check(&cc->identity, error);
}

lf_status lf_cc_open(lf_children *children, lf_cc **cc, lf_error *error)
{
    lf_cc *made = calloc(1, sizeof *made);
    if (!made)
        return LF_NO_MEMORY(error);
    made->children = children;
    const lf_status status = find_compiler(made, error);
    if (status)
        lf_cc_close(made);
    else
        *cc = made;
    return status;
}

void lf_cc_close(lf_cc *cc)
{
    if (!cc)
        return;
    lf_text_free(&cc->line);
    lf_text_free(&cc->identity);
    free(cc);
}

const char *lf_cc_identity(const lf_cc *cc)
{
    return cc->identity.data;
}

static lf_status run_probe(void *library, lf_error *error)
{
    const char *(*find_fault)(void);
    if (!lf_library_function(library, "lf_arithmetic_fault", &find_fault))
        return LF_FAIL(error, LF_ERR_COMPILE, "the C compiler's objects export no functions");
    femode_t mode;
    lf_float_mode_reset(&mode);
    const char *fault = find_fault();
    fesetmode(&mode);
    if (!fault)
        return LF_OK;
    return LF_FAIL(error, LF_ERR_UNAVAILABLE,
                   "with LATFORGE_CC=\"%s\" and LATFORGE_CFLAGS=\"%s\" the C compiler %s, which would change "
                   "the results; leave out the flag that allows that",
                   lf_environment("LATFORGE_CC", "cc"), lf_environment("LATFORGE_CFLAGS", ""), fault);
}

static lf_status check_arithmetic(lf_cc *cc, const command compile, lf_error *error)
{
    lf_text object = {0};
    void *library = NULL;
    lf_status status =
        lf_children_run_one(cc->children, compile, lf_arithmetic_probe_source.bytes, &object, error);
    if (!status)
        status = lf_cc_load(&object, &library, error);
    if (!status)
        status = run_probe(library, error);
    if (library)
        dlclose(library);
    lf_text_free(&object);
    cc->has_passed_probe = !status;
    return status;
}

/* For kernels that work on SIMD packs of sites. Without the first flag GCC copies their links through memory,
 * which halves the speed of a hop. Without the second it spends a third of its time on alias analysis that
 * gains nothing. */
#define FOR_PACKS                                                                                            \
    "--param=sra-max-scalarization-size-Ospeed=1024", "--param=sccvn-max-alias-queries-per-access=100"

/* These passes take a quarter of GCC's time. They gain something only where addresses cost as much as the
 * arithmetic: in a stencil on packs of fields without spin. */
#define FEWER_PASSES                                                                                         \
    "-fno-tree-vrp", "-fno-tree-pre", "-fno-tree-bit-ccp", "-fno-code-hoisting", "-fno-thread-jumps",        \
        "-fno-gcse", "-fno-schedule-insns2"

lf_status lf_cc_compile(lf_cc *cc, lf_compilation *compilations, int count, lf_error *error)
{
    static const char *const extras[2][2][MAX_EXTRA_WORDS] = {{{NULL}, {FEWER_PASSES}},
                                                              {{FOR_PACKS}, {FOR_PACKS, FEWER_PASSES}}};
    const bool is_gcc = strstr(cc->identity.data, "Free Software Foundation");
    command commands[2][2];
    for (int i = 0; i < 4; i++)
        make_command(commands[i / 2][i % 2], cc, LF_TASK_CC_COMPILE, extras[i / 2][i % 2]);
    for (lf_compilation *c = compilations; c < compilations + count; c++) {
        const char *key = is_gcc ? lf_text_string(&c->key) : "";
        const bool has_packs = strstr(key, "#define LF_PACKABLE 1");
        const bool needs_all_passes =
            has_packs && strstr(key, "#define LF_STENCIL 1") && strstr(key, "#define LF_NS 1\n");
        if (c->is_needed && !cc->has_passed_probe)
            LF_TRY(check_arithmetic(cc, commands[0][0], error));
        c->command = commands[has_packs][is_gcc && !needs_all_passes];
    }
    return lf_children_run(cc->children, compilations, count, error);
}

/* Given a path that it has seen before, dlopen() returns the library that it loaded then, and the numbers of
 * descriptors are reused. So the path also encodes the file's inode, with "./" for a one and "/" for a
 * zero. */
static void name_uniquely(lf_text *path, int file, ino_t inode)
{
    lf_text_print(path, "/proc/self/fd/");
    for (; inode; inode /= 2)
        lf_text_print(path, "%s", inode % 2 ? "./" : "/");
    lf_text_print(path, "%d", file);
}

/* A file in memory holds just what the cache's checksum covered, and no signal can leave it behind. */
lf_status lf_cc_load(const lf_text *object, void **library, lf_error *error)
{
    *library = NULL;
    struct stat info;
    const int file = lf_memory_file("latforge-kernel", object->data, object->length);
    lf_status status = LF_OK;
    lf_text path = {0};
    if (file < 0 || fstat(file, &info)) {
        status = LF_FAIL(error, LF_ERRNO_STATUS(LF_ERR_COMPILE), "cannot load a kernel: %s", strerror(errno));
    } else {
        name_uniquely(&path, file, info.st_ino);
        status = lf_text_check(&path, error);
    }
    if (!status) {
        /* An object that was linked with -ffast-math turns flush-to-zero on as it loads. */
        femode_t mode;
        fegetmode(&mode);
        *library = dlopen(path.data, RTLD_NOW | RTLD_LOCAL);
        fesetmode(&mode);
        if (!*library)
            status = LF_FAIL(error, LF_ERR_COMPILE, "cannot load a kernel: %s", dlerror());
    }
    lf_text_free(&path);
    if (file >= 0)
        close(file);
    return status;
}
