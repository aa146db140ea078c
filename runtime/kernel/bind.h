/* Checks a launch's arguments against the kernel's signature, and packs them as its lf_args. */
#ifndef LF_KERNEL_BIND_H
#define LF_KERNEL_BIND_H

#include "runtime/field/split.h"
#include "runtime/kernel/kernel.h"

/* With LF_PARITY_DEFAULT, the call is on all sites for which its fields have what it touches. */
lf_status lf_call_bind(lf_call *call, const lf_kernel *kernel, lf_parity parity, const lf_arg *by_slot);

/* Makes the ghosts of the fields that the call writes stale. */
void lf_call_note_writes(const lf_call *call, const lf_kernel *kernel);

/* Narrows the call to these sites, of each of its parities and in equal shares of its slices. */
void lf_call_select(lf_call *call, lf_site_list sites);

void lf_call_set_ghosts(lf_call *call, int slot, char *ghosts);

/* Makes the call use `stand_in` wherever it has `field`. */
void lf_call_redirect(lf_call *call, const lf_kernel *kernel, const lf_field *field,
                      const lf_field *stand_in);

#endif
