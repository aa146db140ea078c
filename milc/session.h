/* What lasts from qudaInit() to qudaFinalize(), and the frame of each call between them. */
#ifndef MILC_SESSION_H
#define MILC_SESSION_H

#include "milc/include/quda_milc_interface.h"

#include <latforge/latforge.h>

/* A hash of arrays on all ranks. 0 stands for none. */
typedef uint64_t milc_digest;

/* The only global state: MILC's calls carry no handle. The context owns all its objects. */
typedef struct {
    lf_context *context;
    lf_lattice *lattice;
    QudaVerbosity verbosity;
    int eigenvector_count; /* 0 for no deflation */
    struct {
        milc_digest links;
        lf_staggered *staggered;
    } operator;
    struct {
        milc_digest links;
        lf_eigenvectors *of_parity[2];
    } deflation;
    struct {
        milc_digest links;
        lf_phases phases;
        lf_field *field;
    } transport;         /* the links of sources and sinks */
    lf_field *momenta;   /* NULL unless they are resident */
    double force_filter; /* as in lf_hisq_force_params */
    void *packed;        /* room for the links or momenta of MILC's sites, side by side */
} milc_session;

extern milc_session milc;

/* Begins the call `name`, whose arrays have MILC's `precision`. */
void milc_enter(const char *name, int precision);

/* Ends the call, and frees its temporaries. */
void milc_leave(void);

/* The precision of the call's arrays, the bytes of one of their reals, and the seconds since it began. */
lf_precision milc_precision(void);
size_t milc_real_bytes(void);
double milc_seconds(void);

/* Has milc_leave() destroy the field, and returns it. */
lf_field *milc_temporary(lf_field *field);

/* Zeroed memory that milc_leave() frees. */
void *milc_scratch(size_t count, size_t size);

/* Rank 0 prints a line on stdout, if MILC asked for that `level`. */
void milc_say(QudaVerbosity level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Rank 0 prints a warning on stderr. */
void milc_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the error, and ends the job on all ranks. */
_Noreturn void milc_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails with the library's message unless the status is LF_OK. */
void milc_check(lf_status status);

/* The same, but LF_ERR_CONVERGENCE is only a warning, since MILC judges that itself. */
void milc_check_allowing_shortfall(lf_status status);

#define MILC_NEED(pointer) ((pointer) ? (void)0 : milc_fail("%s is NULL", #pointer))

#endif
