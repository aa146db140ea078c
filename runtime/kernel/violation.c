#include "runtime/kernel/violation.h"

#include "runtime/kernel/kernel.h"

static const char *const complaints[LF_VIOLATIONS] = {
    [LF_NO_SUCH_PART] = "at a direction or member that it lacks; matrices have only direction 0",
    [LF_STORED_ELSEWHERE] = "to store at another site than the thread's own",
    [LF_BEYOND_REACH] = "further away than its \"reach\"",
    [LF_OFF_AXES] = "off the axes, which needs \"corners\"",
    [LF_NOT_ARRIVING] = "at a link that does not lead to the site, although it is \"arriving\"",
    [LF_WRONG_PARITY] = "on a parity that its \"sites\" leave out",
    [LF_NOT_STEPPED_TO] = "at a site that is not the thread's, moved by lf_step() along the axes 0 to 3",
    [LF_RACING] = "at a site of the same parity, which another thread writes",
    [LF_BEYOND_SCALE] = "to store an element that is beyond its scale, which fixed point would clip",
    [LF_NOT_COMPRESSIBLE] = "to store a link that its compression cannot hold",
    [LF_NO_SUCH_ELEMENT] = "at an index beyond its shape"};

lf_status lf_violation_watch(lf_kernel *kernel, lf_call *call)
{
    if (kernel->asked.definition && !kernel->violation) {
        LF_TRY(LF_DEVICE(kernel->lattice->context, allocate, sizeof(int), true, &kernel->violation));
        *(int *)kernel->violation = 0;
    }
    call->packed.geometry.state = kernel->violation;
    return LF_OK;
}

lf_status lf_violation_report(const lf_kernel *kernel)
{
    volatile int *word = kernel->violation;
    if (!word || !*word)
        return LF_OK;
    /* Threads that are still running would set it again. */
    LF_TRY(LF_DEVICE(kernel->lattice->context, wait, NULL));
    const int code = *word;
    const lf_slot *slot = &kernel->asked.slots[code / LF_VIOLATIONS];
    *word = 0;
    return LF_FAIL(&kernel->lattice->context->error, LF_ERR_SPEC, "%s: %s uses the %s \"%s\" %s",
                   kernel->asked.definition->path.data, kernel->asked.variant.kernel,
                   slot->parameter.axes ? "array" : "field", slot->group, complaints[code % LF_VIOLATIONS]);
}

lf_status lf_violations_report(const lf_context *context)
{
    for (const lf_lattice *lattice = context->lattices; context->definitions && lattice;
         lattice = lattice->next)
        for (const lf_kernel *kernel = lattice->kernels; kernel; kernel = kernel->next)
            LF_TRY(lf_violation_report(kernel));
    return LF_OK;
}
