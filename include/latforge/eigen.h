/* Eigenvalues and eigenvectors of Hermitian operators, and their files. See docs/eigen.md.
 *
 * All calls but those that describe or destroy are collective. */
#ifndef LATFORGE_EIGEN_H
#define LATFORGE_EIGEN_H

#include <latforge/io.h>
#include <latforge/solver.h>

LF_BEGIN_DECLS

/* Eigenvectors of this accuracy deflate as well as exact ones, and those of HISQ fit in single precision. */
#define LF_DEFLATION_TOLERANCE 1e-6

typedef struct {
    size_t size;
    int count;        /* of the eigenvectors; on each time slice, for an operator that keeps them apart */
    double tolerance; /* on |A v - lambda v| for a unit vector v; default LF_DEFAULT_TOLERANCE */
    /* In which the vectors are stored: double, single or half. The default is the least that can hold the
     * tolerance. */
    lf_precision precision;
    bool highest; /* the top of the spectrum rather than the bottom */
    /* Called now and then with the products of A and a vector so far, and the eigenvectors found. */
    void (*progress)(int64_t products, int found, void *data);
    void *progress_data;
} lf_eigen_params;

typedef struct {
    int count;
    int slices; /* 1, or the time extent if each time slice has its own eigenvectors */
    bool highest;
    /* [slice][count], starting at the end of the spectrum that was asked for. Each level is there as often as
     * it is degenerate. The residuals are |A v - lambda v| of the stored vectors, in double precision. */
    const double *values, *residuals;
    /* `count` vectors with the operator's span and sites, which are orthonormal on each slice. */
    const lf_field *vectors;
    /* What finding them took: 0 for a set from a file. The seconds leave out compiling and tuning. */
    int64_t products;
    double seconds;
} lf_eigenvectors_info;

/* Finds eigenvectors of A, which must be Hermitian; for any other operator, see lf_linop_normal(). The set
 * does not need A afterwards. Before the long part, it gives LF_ERR_MEMORY if the vectors would not fit, and
 * LF_ERR_NUMERIC for a tolerance below their rounding. LF_ERR_CONVERGENCE still gives a set, with the
 * residuals that were reached. */
LF_API lf_status lf_eigenvectors_find(const lf_linop *A, const lf_eigen_params *params,
                                      lf_eigenvectors **set);

/* Frees the set and its vectors. NULL is allowed. */
LF_API void lf_eigenvectors_destroy(lf_eigenvectors *set);

/* The pointer, and those in it, last as long as the set. NULL for NULL. */
LF_API const lf_eigenvectors_info *lf_eigenvectors_describe(const lf_eigenvectors *set);

/* Copies the vector at `index` into a field of one vector with the set's span, in any format, as
 * lf_field_copy() does. */
LF_API lf_status lf_eigenvectors_get(const lf_eigenvectors *set, int index, lf_field *vector);

/* Writes the set as a SciDAC file, with ns 1 or 4. `description` may be NULL, and is kept in the file. */
LF_API lf_status lf_eigenvectors_write(const lf_eigenvectors *set, const char *path, const char *description);

/* Gives the error that lf_eigenvectors_write() would for this path. It leaves no file behind. */
LF_API lf_status lf_eigenvectors_check_write(lf_context *context, const char *path);

/* Reads a set that lf_eigenvectors_write() wrote, in the precision that it had. A file that is cut short or
 * damaged gives LF_ERR_INPUT. `params` may be NULL. */
LF_API lf_status lf_eigenvectors_read(lf_context *context, const char *path, const lf_read_params *params,
                                      lf_eigenvectors **set);

LF_END_DECLS
#endif
