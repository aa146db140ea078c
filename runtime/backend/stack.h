/* A stack of a chosen size. That of the caller's threads, and of OpenMP's, is not ours to choose. */
#ifndef LF_BACKEND_STACK_H
#define LF_BACKEND_STACK_H

#include <stdbool.h>
#include <stddef.h>

/* Calls `function` on a new thread with a stack of `bytes`, and waits for it. If `bytes` is 0, it just calls
 * it. Returns false, and calls nothing, if no such thread can be had. */
bool lf_call_with_stack(size_t bytes, void *(*function)(void *), void *data);

#endif
