/* C source to a loaded shared object, through the system's compiler. No shell is involved. */
#ifndef LF_BACKEND_CC_H
#define LF_BACKEND_CC_H

#include "runtime/backend/children.h"

typedef struct lf_cc lf_cc;

/* The flags for the SIMD instructions of this CPU, or "" if packs of sites cannot use them. They are named,
 * rather than left to -march=native, so that the cache's key says what the code needs. */
const char *lf_cc_instruction_set(void);

/* Finds the compiler and asks for its version. The command is the words of LATFORGE_CC, or "cc", and those of
 * LATFORGE_CFLAGS follow our own flags. `children` must outlast the compiler. */
lf_status lf_cc_open(lf_children *children, lf_cc **cc, lf_error *error);

/* Frees it. NULL is allowed. */
void lf_cc_close(lf_cc *cc);

/* The command line, the compiler's version and its target. */
const char *lf_cc_identity(const lf_cc *cc);

/* Compiles to shared objects, as lf_children_run() does. Before its first kernel it tests the compiler's
 * arithmetic, and gives LF_ERR_UNAVAILABLE if the flags would change results. */
lf_status lf_cc_compile(lf_cc *cc, lf_compilation *compilations, int count, lf_error *error);

/* Loads a shared object from memory, and gives a handle for dlsym() and dlclose(). */
lf_status lf_cc_load(const lf_text *object, void **library, lf_error *error);

#endif
