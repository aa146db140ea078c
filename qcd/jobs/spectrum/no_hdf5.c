/* archive.h in a build without HDF5. */
#include "qcd/jobs/spectrum/archive.h"

static lf_status refuse(lf_context *context)
{
    return LF_FAIL(
        &context->error, LF_ERR_UNAVAILABLE,
        "this latforge was built without HDF5; install libhdf5-dev and pkg-config and build it again, "
        "or do without an output file");
}

lf_status lf_archive_read(lf_context *context, const char *path, const lf_spectrum_plan *plan,
                          lf_measurements *stored)
{
    (void)path, (void)plan, (void)stored;
    return refuse(context);
}

lf_status lf_archive_add(lf_context *context, const char *path, const lf_spectrum_plan *plan,
                         lf_measurement *const *measurements, int count)
{
    (void)path, (void)plan, (void)measurements, (void)count;
    return refuse(context);
}
