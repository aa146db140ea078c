#include "runtime/backend/cc.h"

#include "runtime/backend/environment.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 64, MAX_FILE_BYTES = 1 << 28 };

struct lf_cc {
    lf_text command; /* cut into `words` in place */
    char *words[MAX_WORDS];
    int word_count;
    lf_text identity;
};

/* A private folder for the files of one compiler run. */
typedef struct {
    char folder[PATH_MAX - 16], source[PATH_MAX], object[PATH_MAX], log[PATH_MAX];
} workspace;

static lf_status workspace_open(workspace *w, lf_error *error)
{
    const char *parent = lf_environment("TMPDIR", "/tmp");
    /* A relative path could start with a dash and be read as an option. */
    snprintf(w->folder, sizeof w->folder, "%s%s/latforge-XXXXXX", *parent == '/' ? "" : "./", parent);
    if (!mkdtemp(w->folder))
        return LF_FAIL(error, LF_ERR_OUTPUT, "cannot make a folder in %s for a kernel: %s; set TMPDIR",
                       parent, strerror(errno));
    snprintf(w->source, sizeof w->source, "%s/kernel.c", w->folder);
    snprintf(w->object, sizeof w->object, "%s/kernel.so", w->folder);
    snprintf(w->log, sizeof w->log, "%s/log", w->folder);
    return LF_OK;
}

static void workspace_close(const workspace *w)
{
    unlink(w->source);
    unlink(w->object);
    unlink(w->log);
    rmdir(w->folder);
}

static lf_status write_file(const char *path, const char *bytes, size_t count, lf_error *error)
{
    FILE *file = fopen(path, "wbe");
    const bool written = file && fwrite(bytes, 1, count, file) == count;
    if ((file && fclose(file)) || !written)
        return LF_FAIL(error, LF_ERRNO_STATUS(LF_ERR_OUTPUT), "cannot write %s: %s", path, strerror(errno));
    return LF_OK;
}

/* Starts the compiler with all that it prints going to `log`. Gives 0, or the cause of the failure. */
static int spawn(char *const *argv, const char *log, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    failure =
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (!failure)
        failure = posix_spawnp(child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Runs the compiler with `extra` after its words, and appends what it prints to `output`. */
static lf_status run(const lf_cc *cc, const workspace *w, const char *const *extra, lf_text *output,
                     lf_error *error)
{
    char *argv[MAX_WORDS + 8] = {0};
    memcpy(argv, cc->words, sizeof cc->words);
    for (int i = 0; extra[i]; i++)
        argv[cc->word_count + i] = (char *)extra[i];
    pid_t child;
    const int failure = spawn(argv, w->log, &child);
    if (failure == ENOMEM)
        return LF_NO_MEMORY(error);
    if (failure)
        return LF_FAIL(
            error, LF_ERR_UNAVAILABLE,
            "cannot run the C compiler \"%s\", which CPU kernels need: %s; name another in LATFORGE_CC",
            cc->words[0], strerror(failure));
    /* Where the caller ignores SIGCHLD there is no exit status, and a missing object shows the failure. */
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (!lf_text_load(output, w->log, MAX_FILE_BYTES) && errno == ENOMEM)
        return LF_NO_MEMORY(error);
    if (ending)
        return LF_FAIL(error, LF_ERR_COMPILE, "the C compiler \"%s\" failed:\n%s", cc->words[0],
                       lf_text_string(output));
    return LF_OK;
}

/* Named instructions rather than -march=native, so that the cache's key says what the code needs. */
static const char *instruction_set(void)
{
#ifdef __x86_64__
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
    lf_text_print(&cc->command,
                  "%s -std=c11 -O2 -fPIC -shared -ffp-contract=off -fno-math-errno -fno-tree-vectorize %s %s",
                  chosen[strspn(chosen, " \t")] ? chosen : "cc", instruction_set(), flags);
    LF_TRY(lf_text_check(&cc->command, error));
    lf_text_print(&cc->identity, "%s on %s\n", cc->command.data, system.machine);
    char *rest;
    for (char *word = strtok_r(cc->command.data, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
        if (cc->word_count == MAX_WORDS)
            return LF_FAIL(error, LF_ERR_ARGUMENT, "LATFORGE_CC and LATFORGE_CFLAGS have too many words");
        cc->words[cc->word_count++] = word;
    }
    workspace w;
    LF_TRY(workspace_open(&w, error));
    const lf_status status = run(cc, &w, (const char *[]){"--version", NULL}, &cc->identity, error);
    workspace_close(&w);
    return status ? status : lf_text_check(&cc->identity, error);
}

lf_status lf_cc_open(lf_cc **cc, lf_error *error)
{
    lf_cc *made = calloc(1, sizeof *made);
    const lf_status status = made ? find_compiler(made, error) : LF_NO_MEMORY(error);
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
    lf_text_free(&cc->command);
    lf_text_free(&cc->identity);
    free(cc);
}

const char *lf_cc_identity(const lf_cc *cc)
{
    return cc->identity.data;
}

static bool is_gcc_on_packs(const lf_cc *cc, const char *source)
{
    return strstr(cc->identity.data, "Free Software Foundation") && strstr(source, "#define LF_PACKABLE 1");
}

lf_status lf_cc_compile(const lf_cc *cc, const char *name, const char *source, lf_text *object,
                        lf_error *error)
{
    workspace w;
    LF_TRY(workspace_open(&w, error));
    lf_text log = {0};
    lf_status status = write_file(w.source, source, strlen(source), error);
    /* GCC would copy a pack's links through memory, which halves the speed of a hop, and spend a third of its
     * time on searches through their stores that gain nothing. */
    const char *words[] = {"--param=sra-max-scalarization-size-Ospeed=1024",
                           "--param=sccvn-max-alias-queries-per-access=100",
                           w.source,
                           "-o",
                           w.object,
                           "-lm",
                           NULL};
    if (!status)
        status = run(cc, &w, words + (is_gcc_on_packs(cc, source) ? 0 : 2), &log, error);
    if (!status && !lf_text_load(object, w.object, MAX_FILE_BYTES))
        status = errno == ENOMEM ? LF_NO_MEMORY(error)
                                 : LF_FAIL(error, LF_ERR_COMPILE, "the C compiler \"%s\" left no object:\n%s",
                                           cc->words[0], lf_text_string(&log));
    lf_text_free(&log);
    workspace_close(&w);
    return status ? LF_FAIL(error, status, "compiling %s: %s", name, error->message) : LF_OK;
}

/* Loading a private copy means that what runs is what the cache's checksum covered. */
lf_status lf_cc_load(const lf_text *object, void **library, lf_error *error)
{
    workspace w;
    LF_TRY(workspace_open(&w, error));
    lf_status status = write_file(w.object, object->data, object->length, error);
    *library = status ? NULL : dlopen(w.object, RTLD_NOW | RTLD_LOCAL);
    if (!status && !*library)
        status = LF_FAIL(error, LF_ERR_COMPILE, "cannot load a kernel: %s; TMPDIR must allow programs to run",
                         dlerror());
    workspace_close(&w);
    return status;
}
