/* What each built-in kernel should give at one site, written plainly. */
#ifndef TESTS_MATRIX_REFERENCE_H
#define TESTS_MATRIX_REFERENCE_H

#include "tests/matrix/plain.h"

#include <latforge/latforge.h>

enum { MAX_ARGUMENTS = 64 };

/* A kernel's argument on the host. Fields cover the whole lattice. */
typedef struct {
    const lf_parameter *parameter;
    int64_t site_size; /* complex numbers */
    cplx *before;      /* if the kernel reads the field */
    cplx *after;       /* if it writes it */
    cplx scalar;
} host_argument;

typedef struct {
    const lf_variant *variant;
    const int *dims;
    host_argument arguments[MAX_ARGUMENTS];
    cplx *spare; /* a zeroed spinor for each site, if the kernel adds to its neighbours */
} host_call;

/* Writes the site's part of each `after`. terms[i] is the site's term for argument i, if that is a result. */
typedef void reference_kernel(const host_call *call, int64_t site, cplx *terms);

/* The second pass of such a kernel, over the sites that it adds to. */
void reference_finish(const host_call *call, int64_t site);

/* NULL for a kernel that has none. */
reference_kernel *reference_find(const char *kernel);

#endif
