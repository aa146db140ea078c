/* Kernels that `make kernels` compiled ahead of time: FOLDER/NAME.sm_NN.cubin. */
#ifndef LF_COMPILE_PREBUILT_H
#define LF_COMPILE_PREBUILT_H

#include "generator/base/text.h"
#include "runtime/compile/builds.h"

/* Sets the context's kernel_dir from its parameters, from LATFORGE_KERNEL_DIR, or from where the library is
 * installed. */
void lf_prebuilt_choose_folder(lf_context *context);

/* Reads the cubin that fits the unit best, and gives in `found` the variant that it was built from. A missing
 * file is LF_ERR_UNAVAILABLE, and a damaged or outdated one LF_ERR_COMPILE. */
lf_status lf_prebuilt_read(const lf_unit *unit, lf_text *cubin, lf_variant *found);

#endif
