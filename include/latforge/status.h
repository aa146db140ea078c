/* Statuses, the version, and the macros that every public header needs. */
#ifndef LATFORGE_STATUS_H
#define LATFORGE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define LF_BEGIN_DECLS extern "C" {
#define LF_END_DECLS }
#else
#define LF_BEGIN_DECLS
#define LF_END_DECLS
#endif
#define LF_API __attribute__((visibility("default")))

LF_BEGIN_DECLS

/* After anything but LF_OK, lf_context_error() says what happened. The exception is a call whose first
 * handle, or every field, is NULL: it has no context to tell, and only returns LF_ERR_ARGUMENT. */
typedef enum {
    LF_OK,
    LF_ERR_ARGUMENT,    /* a call's arguments break its contract */
    LF_ERR_SPEC,        /* a kernel spec is wrong */
    LF_ERR_INPUT,       /* a file is missing, cut, corrupt or of another format */
    LF_ERR_OUTPUT,      /* a file could not be written */
    LF_ERR_MEMORY,      /* host or device memory ran out */
    LF_ERR_UNAVAILABLE, /* the GPU, its driver, NVRTC or the C compiler is missing */
    LF_ERR_COMPILE,     /* generated source did not compile or load */
    LF_ERR_DEVICE,      /* the CUDA driver reported a fault */
    LF_ERR_NUMERIC,     /* a field holds values that the operation cannot take */
    LF_ERR_CONVERGENCE, /* a solver stopped short of its tolerance */
    LF_ERR_STATE,       /* a step came out of order */
    LF_ERR_RANKS,       /* MPI failed, or the ranks are not making the same calls */
    LF_ERR_STOPPED      /* the context's `stop` callback ended the job */
} lf_status;

/* A few words for the status, such as "out of memory". The text is static, and never NULL. */
LF_API const char *lf_status_text(lf_status status);

/* The library's version, as static text of the form MAJOR.MINOR.PATCH. */
LF_API const char *lf_version(void);

LF_END_DECLS
#endif
