/* Checks a launch's arguments against the kernel's signature, and packs them as its lf_args. */
#ifndef LF_KERNEL_BIND_H
#define LF_KERNEL_BIND_H

#include "runtime/field/split.h"
#include "runtime/kernel/kernel.h"

/* With LF_PARITY_DEFAULT, the call is on all sites for which its fields have what it touches. */
lf_status lf_call_bind(lf_call *call, const lf_kernel *kernel, lf_parity parity, const lf_arg *by_slot);

/* Refuses a real or an integer that is beyond the parameter's range. */
lf_status lf_scalar_check(lf_context *context, const lf_parameter *p, const lf_arg *arg);

/* Tells the call where the device has the array that the host gave for that slot. */
void lf_call_set_address(lf_call *call, const lf_kernel *kernel, int slot, const double *address);

/* Makes the ghosts of the fields that the call writes stale. */
void lf_call_note_writes(const lf_call *call, const lf_kernel *kernel);

/* Narrows the call to these sites, of each of its parities and in equal shares of its slices. */
void lf_call_select(lf_call *call, lf_site_list sites);

/* Gives the field of that slot its ghosts, which are flat and have as many vectors. */
void lf_call_set_ghosts(lf_call *call, const lf_kernel *kernel, int slot, const lf_field *ghosts);

/* Makes the call use the one vector of `stand_in` for every vector of `field`. */
void lf_call_redirect(lf_call *call, const lf_kernel *kernel, const lf_field *field,
                      const lf_field *stand_in);

#endif
