/* A failure's message, and the helpers that pass statuses up. */
#ifndef LF_GENERATOR_BASE_ERROR_H
#define LF_GENERATOR_BASE_ERROR_H

#include <errno.h>
#include <latforge/status.h>

typedef struct {
    char message[2048];
    /* For a mistake in a spec: the key at fault, and the entry of "fields" that it was read for. They let the
     * parser give the line. Each is empty, or left from an earlier failure, unless this one set it. */
    char key[64], field[32];
} lf_error;

/* Sets the message, as printf() would. The arguments may point into the message that is being replaced. errno
 * is left as it was. */
void lf_error_set(lf_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Records which key of a spec is at fault. The message is left as it is. */
void lf_error_blame(lf_error *error, const char *key);

/* The status for a failed system call: `otherwise`, unless errno says that memory ran out. */
#define LF_ERRNO_STATUS(otherwise) (errno == ENOMEM ? LF_ERR_MEMORY : (otherwise))

/* Sets the message, and evaluates to `status`. */
#define LF_FAIL(error, status, ...) (lf_error_set(error, __VA_ARGS__), (status))
#define LF_NO_MEMORY(error) LF_FAIL(error, LF_ERR_MEMORY, "out of host memory")

/* LF_FAIL() with LF_ERR_SPEC, for a mistake at that key of a spec. */
#define LF_BAD_KEY(error, key, ...) (lf_error_blame(error, key), LF_FAIL(error, LF_ERR_SPEC, __VA_ARGS__))

#define LF_TRY(call)                                                                                         \
    do {                                                                                                     \
        const lf_status tried = (call);                                                                      \
        if (tried)                                                                                           \
            return tried;                                                                                    \
    } while (0)

#define LF_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#endif
