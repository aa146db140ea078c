/* Copies to and from extended lattices. */
#ifndef LF_ALGEBRA_EXTENDED_H
#define LF_ALGEBRA_EXTENDED_H

#include "runtime/field/field.h"

/* lf_field_copy() where one lattice extends the other. */
lf_status lf_extended_copy(lf_field *to, const lf_field *from);

#endif
