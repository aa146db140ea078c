/* The program that runs one compiler for the library; runtime/backend/children.h says why there is one.
 *
 * It starts with all signals blocked. The compiler runs in a worker process, in a process group of its own.
 * When that ends, or SIGTERM comes, or the library's process dies, it kills the group and removes the
 * compiler's files. */
#include "runtime/backend/embedded/supervisor.h"

#include "runtime/backend/embedded/nvrtc_tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char *bytes; /* followed by a NUL */
    size_t length;
} contents;

/* In memory that the worker shares. */
static struct {
    lf_status status;
    char message[1024];
} * failure;

static bool is_worker;
static char folder[PATH_MAX - 16], source_path[PATH_MAX], object_path[PATH_MAX];

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_folder(void)
{
    if (*folder)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* The body follows the message of a failure, and is otherwise the result. */
static _Noreturn void reply(contents body)
{
    remove_folder();
    /* Nothing is left to clear up, and the library may never read the reply. */
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigprocmask(SIG_UNBLOCK, &ending, NULL);
    const lf_reply_header header = {failure->status, (unsigned)(strlen(failure->message) + body.length)};
    fwrite(&header, sizeof header, 1, stdout);
    fputs(failure->message, stdout);
    fwrite(body.bytes, 1, body.length, stdout);
    _exit(fflush(stdout) != 0);
}

void fail_task(lf_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(failure->message, sizeof failure->message, format, args);
    va_end(args);
    failure->status = status;
    if (is_worker)
        _exit(1);
    reply((contents){"", 0});
}

static _Noreturn void fail_call(const char *step)
{
    fail_task(errno == ENOMEM ? LF_ERR_MEMORY : LF_ERR_COMPILE, "cannot %s: %s", step, strerror(errno));
}

static contents read_all(int file)
{
    const off_t length = lseek(file, 0, SEEK_END);
    char *bytes = length < 0 ? NULL : calloc((size_t)length + 1, 1);
    if (!bytes || pread(file, bytes, (size_t)length, 0) != length)
        fail_call("read a compiler's file");
    return (contents){bytes, (size_t)length};
}

/* The compiler's own temporary files go there too, since it is given no chance to remove them. */
static void make_folder(contents source)
{
    const char *given = getenv("TMPDIR"), *parent = given && *given ? given : "/tmp";
    /* A relative path could start with a dash and be read as an option. */
    snprintf(folder, sizeof folder, "%s%s/latforge-XXXXXX", *parent == '/' ? "" : "./", parent);
    if (!mkdtemp(folder)) {
        *folder = '\0';
        fail_task(LF_ERR_OUTPUT, "cannot make a folder in %s for a kernel: %s; set TMPDIR", parent,
                  strerror(errno));
    }
    snprintf(source_path, sizeof source_path, "%s/kernel.c", folder);
    snprintf(object_path, sizeof object_path, "%s/kernel.so", folder);
    FILE *file = fopen(source_path, "wbe");
    if (!file || fwrite(source.bytes, 1, source.length, file) != source.length || fclose(file))
        fail_task(LF_ERR_OUTPUT, "cannot write %s: %s", source_path, strerror(errno));
    if (setenv("TMPDIR", folder, 1))
        fail_call("set TMPDIR");
}

static _Noreturn void become_cc(char **words, int count, bool compiles)
{
    char *files[] = {source_path, "-o", object_path, "-lm", NULL};
    char **command = calloc(1, (size_t)count * sizeof *words + sizeof files);
    if (!command)
        fail_call("start the C compiler");
    memcpy(command, words, (size_t)count * sizeof *words);
    if (compiles)
        memcpy(command + count, files, sizeof files);
    execvp(words[0], command);
    fail_task(errno == ENOMEM ? LF_ERR_MEMORY : LF_ERR_UNAVAILABLE,
              "cannot run the C compiler \"%s\", which CPU kernels need: %s; name another in LATFORGE_CC",
              words[0], strerror(errno));
}

/* Like fork(). All that the worker prints goes to `log`. */
static pid_t fork_worker(int log)
{
    const pid_t worker = fork();
    if (worker < 0)
        fail_call("start a compiler");
    /* Both sides do this, so that the group exists whichever runs first. */
    setpgid(worker, worker);
    if (worker)
        return worker;
    is_worker = true;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    return 0;
}

/* Gives the worker's wait status, once no process of its group is left. */
static int supervise(pid_t worker)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    int ending = 0;
    bool is_cancelled = false;
    while (!is_cancelled && waitpid(worker, &ending, WNOHANG) == 0)
        is_cancelled = sigwaitinfo(&awaited, NULL) == SIGTERM;
    kill(-worker, SIGKILL);
    while (waitpid(-worker, NULL, 0) > 0) {
    }
    if (is_cancelled)
        fail_task(LF_ERR_COMPILE, "the compiler was ended by SIGTERM");
    return ending;
}

/* `complaint` follows the compiler's name, unless the worker has given its own. */
static _Noreturn void reply_with_log(const char *compiler, const char *complaint, int log)
{
    if (!failure->status) {
        failure->status = LF_ERR_COMPILE;
        snprintf(failure->message, sizeof failure->message, "%s %s:\n", compiler, complaint);
    }
    reply(read_all(log));
}

int main(int argc, char **argv)
{
    prctl(PR_SET_NAME, "latforge-jit");
    /* The compiler's own children then pass to this process if it is killed, and can be waited for. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    /* If the library's process died before that, the pipe has lost its reader. */
    const bool is_orphan = poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, 0) > 0;
    failure = mmap(NULL, sizeof *failure, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc < 3 || is_orphan || failure == MAP_FAILED)
        return 1;

    const char *task = argv[1];
    const bool makes_object = strcmp(task, LF_TASK_CC_COMPILE) == 0;
    const bool runs_cc = makes_object || strcmp(task, LF_TASK_CC_OUTPUT) == 0;
    const contents source = read_all(STDIN_FILENO);
    const int log = memfd_create("log", MFD_CLOEXEC), result = memfd_create("result", MFD_CLOEXEC);
    if (log < 0 || result < 0)
        fail_call("make a compiler's files");
    if (runs_cc)
        make_folder(source);

    const pid_t worker = fork_worker(log);
    if (!worker) {
        if (runs_cc)
            become_cc(argv + 2, argc - 2, makes_object);
        else if (strcmp(task, LF_TASK_NVRTC_FACTS) == 0)
            describe_nvrtc(argv[2], result);
        else
            compile_with_nvrtc(argv + 2, source.bytes, result);
        _exit(0);
    }
    free(source.bytes);
    const int ending = supervise(worker);

    char compiler[512] = "NVRTC", signalled[64];
    if (runs_cc)
        snprintf(compiler, sizeof compiler, "the C compiler \"%s\"", argv[2]);
    snprintf(signalled, sizeof signalled, "was ended by signal %d", WTERMSIG(ending));
    if (ending)
        reply_with_log(compiler, WIFSIGNALED(ending) ? signalled : "failed", log);
    const int output = makes_object ? open(object_path, O_RDONLY) : runs_cc ? log : result;
    if (output < 0)
        reply_with_log(compiler, "left no object", log);
    reply(read_all(output));
}
