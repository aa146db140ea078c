/* Moving a field's bytes as they are: within a memory, or between the host's and the device's through two
 * pinned buffers, so that the CPU fills or empties one while the other is on the bus. */
#ifndef LF_FIELD_TRANSFER_H
#define LF_FIELD_TRANSFER_H

#include <latforge/context.h>
#include <latforge/field.h>

/* A field like the first member of `model`, in device memory of its own: release shadow->block. */
lf_status lf_field_shadow(const lf_field *model, lf_field *shadow);

/* Copies the regions of `parity` between two fields of one layout, wherever each is. */
lf_status lf_field_transfer(const lf_field *to, const lf_field *from, lf_parity parity);

void lf_staging_free(lf_context *context);

#endif
