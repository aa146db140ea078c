/* A user's kernel that breaks its signature says so in a pinned word. See templates/guard.h. */
#ifndef LF_KERNEL_VIOLATION_H
#define LF_KERNEL_VIOLATION_H

#include "runtime/kernel/kernel.h"

/* The first comes before a launch; the others refuse what any finished one has done. */
lf_status lf_violation_watch(lf_kernel *kernel, lf_call *call);

lf_status lf_violation_report(const lf_kernel *kernel);

lf_status lf_violations_report(const lf_context *context);

#endif
