/* Compilers, run side by side in child processes.
 *
 * NVRTC replaces the signal handlers of the process that it runs in, and cannot be interrupted, so it gets a
 * process of its own, as the C compiler does. A plain fork() would not do, since the caller may have threads,
 * MPI and a CUDA context. Nor would a program that is installed beside the library, since a statically linked
 * caller could not find it. So the library carries a small program, embedded/supervisor.c, and starts it from
 * a file in memory. It outlives the caller just long enough to end the compiler and remove its files, so the
 * library needs no signal handler. */
#ifndef LF_BACKEND_CHILDREN_H
#define LF_BACKEND_CHILDREN_H

#include "generator/base/text.h"

#include <sys/types.h>

enum { LF_MAX_CHILDREN = 64 };

/* One run of a compiler. */
typedef struct {
    const char *name; /* of the kernel, for messages; may be NULL */
    lf_text key;      /* of its entry in the cache */
    lf_text source;
    const char *const *command; /* a task of embedded/protocol.h, its words, and NULL */
    bool is_needed;             /* it is skipped unless this is set */
    bool is_done;
    double seconds; /* that it took, once it is done */
    lf_text binary;
} lf_compilation;

typedef struct {
    int most; /* at one time */
    /* Called many times a second while a child runs. A failure ends them all. May be NULL. */
    lf_status (*check_stop)(void *data);
    void *data;
    /* Likewise, for compilations that have a name, and once they have all ended. May be NULL. */
    void (*progress)(int done, int total, void *data);
    void *progress_data;
    _Atomic pid_t running[LF_MAX_CHILDREN]; /* zero where there is none; a signal handler may read it */
} lf_children;

/* Runs the compilations that are needed, and stops at the first failure. Those that are done by then keep
 * their binaries. No process or temporary file is left when it returns. */
lf_status lf_children_run(lf_children *children, lf_compilation *compilations, int count, lf_error *error);

/* Runs one command, whose result replaces `result`. `source` may be NULL. */
lf_status lf_children_run_one(lf_children *children, const char *const *command, const char *source,
                              lf_text *result, lf_error *error);

/* Ends the children that are running, and waits until their files are gone. Safe in a signal handler. */
void lf_children_end(const lf_children *children);

/* A descriptor, closed on exec, of a file in memory that holds the bytes and may be executed. It is never
 * that of a standard stream, even a closed one. -1 leaves the cause in errno. */
int lf_memory_file(const char *name, const void *bytes, size_t count);

#endif
