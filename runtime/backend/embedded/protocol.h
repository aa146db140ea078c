/* What the library and the supervisor say to each other. The supervisor's arguments are one of the tasks
 * below and that task's words. It reads source on its standard input, and replies on its standard output. */
#ifndef LF_BACKEND_EMBEDDED_PROTOCOL_H
#define LF_BACKEND_EMBEDDED_PROTOCOL_H

#include <latforge/status.h>
#include <limits.h>

/* The words are a C compiler's command. The first task gives what it prints, the second a shared object. */
#define LF_TASK_CC_OUTPUT "cc-output"
#define LF_TASK_CC_COMPILE "cc-compile"
/* The word is NVRTC's library, as dlopen() takes it. Gives an lf_nvrtc_facts. */
#define LF_TASK_NVRTC_FACTS "nvrtc-facts"
/* The words are that library, "CUBIN" or "PTX", and NVRTC's options. Gives that kind of code. */
#define LF_TASK_NVRTC_COMPILE "nvrtc-compile"

/* `length` bytes follow: the task's result, or after a failure its message. */
typedef struct {
    lf_status status;
    unsigned length;
} lf_reply_header;

typedef struct {
    int major, minor;
    int arch_count, archs[256]; /* ascending; 90 for sm_90 */
    char path[PATH_MAX];
} lf_nvrtc_facts;

#endif
