/* Kernels that `make kernels` compiled ahead of time: FOLDER/NAME.sm_NN.cubin. */
#ifndef LF_COMPILE_PREBUILT_H
#define LF_COMPILE_PREBUILT_H

#include "generator/base/text.h"
#include "runtime/compile/builds.h"

/* `found` is the variant that the file was built from. */
void lf_prebuilt_choose_folder(lf_context *context);

lf_status lf_prebuilt_read(const lf_unit *unit, lf_text *cubin, lf_variant *found);

#endif
