#include "runtime/backend/children.h"

#include "runtime/backend/clock.h"
#include "runtime/backend/embedded.h"
#include "runtime/backend/embedded/protocol.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Linux knows this flag from version 6.3, and may be set to demand it. */
#ifndef MFD_EXEC
#define MFD_EXEC 0x10U
#endif

enum { MAX_ARGUMENTS = 128, STOP_CHECK_MILLISECONDS = 50 };

/* Each array has an entry for each child that can run at one time, which is called its place. */
typedef struct {
    lf_children *children;
    lf_error *error;
    int program; /* the supervisor's file */
    lf_compilation *compilations[LF_MAX_CHILDREN];
    struct pollfd pipes[LF_MAX_CHILDREN]; /* a free place has the descriptor -1 */
    lf_text replies[LF_MAX_CHILDREN];
    double starts[LF_MAX_CHILDREN];
    int done, total; /* of the compilations that have a name */
} batch;

static void close_quietly(int file)
{
    const int cause = errno;
    if (file >= 0)
        close(file);
    errno = cause;
}

/* In a caller that has closed a standard stream, a new file would take its number. */
static int above_standard_streams(int file)
{
    if (file < 0 || file > STDERR_FILENO)
        return file;
    const int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close_quietly(file);
    return moved;
}

int lf_memory_file(const char *name, const void *bytes, size_t count)
{
    int file = memfd_create(name, MFD_CLOEXEC | MFD_EXEC);
    if (file < 0 && errno == EINVAL)
        file = memfd_create(name, MFD_CLOEXEC);
    file = above_standard_streams(file);
    for (size_t done = 0; file >= 0 && done < count;) {
        const ssize_t written = write(file, (const char *)bytes + done, count - done);
        if (written < 0 && errno != EINTR) {
            close_quietly(file);
            return -1;
        }
        done += written < 0 ? 0 : (size_t)written;
    }
    return file;
}

/* Under OMP_PROC_BIND the calling thread has a single core, and all its children would inherit that. This
 * gives it the cores of its whole team. False if it does not; otherwise `before` is what to put back. */
static bool borrow_cores(int threads, cpu_set_t *before)
{
    if (sched_getaffinity(0, sizeof *before, before))
        return false;
    cpu_set_t team = *before;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* the caller may be within OpenMP's own "critical" */
    (void)threads;                                    /* for a checker that ignores OpenMP */
#pragma omp parallel num_threads(threads)
    {
        cpu_set_t own;
        if (sched_getaffinity(0, sizeof own, &own) == 0) {
            pthread_mutex_lock(&lock);
            CPU_OR(&team, &team, &own);
            pthread_mutex_unlock(&lock);
        }
    }
    return !CPU_EQUAL(&team, before) && sched_setaffinity(0, sizeof team, &team) == 0;
}

/* The child has every signal at its default, whatever the caller ignores. It has its own process group, so
 * that the caller alone decides what Ctrl-C does. Gives 0, or the cause of the failure. */
static int spawn(int program, const char *const *command, int source, int reply, pid_t *child)
{
    char path[32], *arguments[MAX_ARGUMENTS] = {"latforge-jit"};
    snprintf(path, sizeof path, "/proc/self/fd/%d", program);
    for (int i = 0; command[i]; i++) {
        if (i + 2 == MAX_ARGUMENTS)
            return E2BIG;
        arguments[i + 1] = (char *)command[i];
    }
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int failure =
        posix_spawn_file_actions_adddup2(&actions, source, STDIN_FILENO) ||
                posix_spawn_file_actions_adddup2(&actions, reply, STDOUT_FILENO) ||
                posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0)
            ? ENOMEM
            : posix_spawn(child, path, &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static lf_status refuse_start(lf_error *error)
{
    const bool is_barred = errno == EACCES || errno == EPERM || errno == ENOENT;
    return LF_FAIL(error, LF_ERRNO_STATUS(is_barred ? LF_ERR_UNAVAILABLE : LF_ERR_COMPILE),
                   "cannot start a process for the compiler: %s%s", strerror(errno),
                   is_barred ? "; that needs /proc, and the right to execute a file in memory" : "");
}

static lf_status start(batch *b, int place, lf_compilation *compilation)
{
    const char *text = lf_text_string(&compilation->source);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return refuse_start(b->error);
    const int reader = above_standard_streams(ends[0]), writer = above_standard_streams(ends[1]);
    const int source = reader < 0 || writer < 0 ? -1 : lf_memory_file("source", text, strlen(text));
    pid_t child = 0;
    const int failure = source < 0 ? errno : spawn(b->program, compilation->command, source, writer, &child);
    close_quietly(source);
    close_quietly(writer);
    if (failure) {
        close_quietly(reader);
        errno = failure;
        return refuse_start(b->error);
    }
    b->children->running[place] = child;
    b->compilations[place] = compilation;
    b->pipes[place].fd = reader;
    b->starts[place] = lf_seconds_now();
    return LF_OK;
}

/* Waits for a child to end. The caller's own handler may have reaped it, so its exit status is never used. */
static void reap(pid_t child)
{
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
}

static void free_place(batch *b, int place)
{
    close_quietly(b->pipes[place].fd);
    lf_text_free(&b->replies[place]);
    b->pipes[place].fd = -1;
    b->children->running[place] = 0;
}

static lf_status fail_compilation(const batch *b, int place, lf_status status, const char *message)
{
    const char *name = b->compilations[place]->name;
    return name ? LF_FAIL(b->error, status, "compiling %s: %s", name, message)
                : LF_FAIL(b->error, status, "%s", message);
}

/* Reads what a child has sent. Once its reply is whole, its place is free. */
static lf_status receive(batch *b, int place)
{
    lf_text *reply = &b->replies[place];
    char piece[16384];
    const ssize_t count = read(b->pipes[place].fd, piece, sizeof piece);
    if (count < 0 && errno == EINTR)
        return LF_OK;
    if (count <= 0)
        return fail_compilation(b, place, LF_ERR_COMPILE, "the compiler's process ended without a reply");
    lf_text_append(reply, piece, (size_t)count);
    LF_TRY(lf_text_check(reply, b->error));
    lf_reply_header header;
    if (reply->length < sizeof header)
        return LF_OK;
    memcpy(&header, reply->data, sizeof header);
    if (reply->length - sizeof header < header.length)
        return LF_OK;
    if (header.status)
        return fail_compilation(b, place, header.status, reply->data + sizeof header);
    lf_compilation *compilation = b->compilations[place];
    lf_text_append(&compilation->binary, reply->data + sizeof header, header.length);
    LF_TRY(lf_text_check(&compilation->binary, b->error));
    compilation->is_done = true;
    compilation->seconds = lf_seconds_now() - b->starts[place];
    b->done += compilation->name != NULL;
    reap(b->children->running[place]);
    free_place(b, place);
    return LF_OK;
}

static void tell_progress(const batch *b, int done)
{
    if (b->total && b->children->progress)
        b->children->progress(done, b->total, b->children->progress_data);
}

static lf_status run_batch(batch *b, int places, lf_compilation *next, const lf_compilation *end)
{
    const lf_children *children = b->children;
    for (;;) {
        while (next < end && !next->is_needed)
            next++;
        int busy = 0, free_at = -1;
        for (int place = 0; place < places; place++) {
            busy += b->pipes[place].fd >= 0;
            free_at = b->pipes[place].fd < 0 ? place : free_at;
        }
        if (next == end && !busy)
            return LF_OK;
        tell_progress(b, b->done);
        if (children->check_stop)
            LF_TRY(children->check_stop(children->data));
        if (next < end && free_at >= 0) {
            LF_TRY(start(b, free_at, next++));
            continue;
        }
        const int ready = poll(b->pipes, (nfds_t)places, STOP_CHECK_MILLISECONDS);
        for (int place = 0; ready > 0 && place < places; place++)
            if (b->pipes[place].revents)
                LF_TRY(receive(b, place));
    }
}

lf_status lf_children_run(lf_children *children, lf_compilation *compilations, int count, lf_error *error)
{
    int places = 0;
    for (int i = 0; i < count && places < LF_MAX_CHILDREN && (!places || places < children->most); i++)
        places += compilations[i].is_needed;
    if (!places)
        return LF_OK;
    batch b = {.children = children, .error = error};
    b.program = lf_memory_file("latforge-jit", lf_supervisor_program.bytes, lf_supervisor_program.length);
    if (b.program < 0)
        return refuse_start(error);
    cpu_set_t own_cores;
    const bool has_borrowed = places > 1 && borrow_cores(children->most, &own_cores);
    for (int place = 0; place < places; place++)
        b.pipes[place] = (struct pollfd){.fd = -1, .events = POLLIN};
    for (int i = 0; i < count; i++)
        b.total += compilations[i].is_needed && compilations[i].name;
    const lf_status status = run_batch(&b, places, compilations, compilations + count);
    lf_children_end(children);
    tell_progress(&b, b.total);
    for (int place = 0; place < places; place++)
        free_place(&b, place);
    close(b.program);
    if (has_borrowed)
        sched_setaffinity(0, sizeof own_cores, &own_cores);
    return status;
}

lf_status lf_children_run_one(lf_children *children, const char *const *command, const char *source,
                              lf_text *result, lf_error *error)
{
    lf_compilation only = {.source.data = (char *)source, .command = command, .is_needed = true};
    const lf_status status = lf_children_run(children, &only, 1, error);
    lf_text_free(result);
    *result = only.binary;
    return status;
}

void lf_children_end(const lf_children *children)
{
    pid_t ended[LF_MAX_CHILDREN];
    for (int place = 0; place < LF_MAX_CHILDREN; place++)
        if ((ended[place] = children->running[place]))
            kill(ended[place], SIGTERM);
    for (int place = 0; place < LF_MAX_CHILDREN; place++)
        if (ended[place])
            reap(ended[place]);
}
