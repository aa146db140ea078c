/* Looking at a gauge file without reading its links. */
#ifndef LF_QCD_IO_READ_H
#define LF_QCD_IO_READ_H

#include <latforge/io.h>

typedef struct {
    int dims[4], nc;
} lf_gauge_shape;

/* Checks the file's header and size as lf_gauge_read() would, and gives the shape of its links. The context
 * then protects the file as an input. Collective. */
lf_status lf_gauge_read_shape(lf_context *context, const char *path, const lf_read_params *params,
                              lf_gauge_shape *shape);

#endif
