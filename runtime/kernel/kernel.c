/* Kernel handles. */
#include "runtime/kernel/kernel.h"

#include "generator/spec/canonical.h"
#include "generator/spec/spec.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"
#include "runtime/kernel/plan.h"

#include <stdlib.h>
#include <string.h>

lf_status lf_kernel_from_variant(lf_lattice *lattice, const lf_variant *variant, lf_kernel **kernel)
{
    LF_NEED_HANDLE(lattice);
    lf_context *context = lattice->context;
    LF_NEED(context, variant);
    LF_NEED(context, kernel);
    for (*kernel = lattice->kernels; *kernel; *kernel = (*kernel)->next)
        if ((*kernel)->asked.identity == lf_descriptor_of(variant)->identity)
            return LF_OK;
    const int *dims = lattice->shape.dims;
    if (variant->dims[0] && memcmp(variant->dims, dims, sizeof variant->dims) != 0 &&
        memcmp(variant->dims, lattice->part.extent, sizeof variant->dims) != 0)
        return LF_REFUSE(context, "%s has its extents fixed, and the lattice is %dx%dx%dx%d", variant->name,
                         dims[0], dims[1], dims[2], dims[3]);
    lf_kernel *made = calloc(1, sizeof *made);
    if (!made)
        return LF_NO_MEMORY(&context->error);
    made->lattice = lattice;
    made->asked = *lf_descriptor_of(variant);
    made->unit = (lf_unit){lattice, &made->asked, &made->compiled};
    made->next = lattice->kernels;
    lf_status status = lf_definition_adopt(&context->definitions, &made->asked.definition, &context->error);
    if (!status)
        status = lf_descriptor_specialise(&made->compiled, &made->asked, lattice,
                                          context->info.backend == LF_BACKEND_CUDA);
    if (status)
        free(made);
    else
        *kernel = lattice->kernels = made;
    return status;
}

lf_status lf_kernel_for_call(lf_kernel **kernel, const lf_arg *by_slot)
{
    const lf_descriptor *asked = &(*kernel)->asked;
    bool along_sets = asked->along_sets, device_complex = asked->device_complex;
    for (int i = 0; i < asked->variant.parameter_count; i++) {
        const lf_field *field = by_slot[i].kind == LF_ARG_FIELD ? by_slot[i].as.field : NULL;
        along_sets |= asked->variant.takes_sets && field && field->params.count > 1;
        device_complex |=
            (by_slot[i].kind == LF_ARG_DEVICE_COMPLEX || by_slot[i].kind == LF_ARG_COMPLEX_ARRAY) &&
            lf_slot_is_plain_complex(&asked->slots[i]);
    }
    if (along_sets == asked->along_sets && device_complex == asked->device_complex)
        return LF_OK;
    lf_kernel **relative = &(*kernel)->relatives[along_sets][device_complex];
    if (!*relative) {
        lf_descriptor d = *asked;
        d.along_sets = along_sets;
        d.device_complex = device_complex;
        LF_TRY(lf_descriptor_name(&d, &(*kernel)->lattice->context->error));
        LF_TRY(lf_kernel_from_variant((*kernel)->lattice, &d.variant, relative));
    }
    *kernel = *relative;
    return LF_OK;
}

lf_status lf_kernel_from_json(lf_lattice *lattice, const char *json, lf_kernel **kernel)
{
    LF_NEED_HANDLE(lattice);
    lf_context *context = lattice->context;
    LF_NEED(context, json);
    lf_frame frame = lf_enter_locally(context);
    lf_descriptor_list list = {.scope.known = &context->definitions};
    lf_status status = lf_spec_parse(&list, json, strlen(json), "spec", &context->error);
    if (!status && list.count != 1)
        status =
            LF_FAIL(&context->error, LF_ERR_SPEC,
                    "the spec has %zu variants and a kernel is one; lf_variants_add_json() expands lists",
                    list.count);
    if (!status)
        status = lf_kernel_from_variant(lattice, &list.items->variant, kernel);
    lf_descriptor_list_free(&list);
    return lf_leave(&frame, status);
}

lf_status lf_kernel_from_spec(lf_lattice *lattice, const lf_spec *spec, lf_kernel **kernel)
{
    LF_NEED_HANDLE(lattice);
    lf_context *context = lattice->context;
    lf_frame frame = lf_enter_locally(context);
    lf_spec complete;
    LF_STEP(lf_params_import(context, &complete, sizeof complete, spec, "lf_spec"));
    lf_spec_field fields[LF_MAX_FIELDS + 1] = {{0}};
    lf_field_params storage[LF_MAX_FIELDS];
    for (int i = 0; complete.fields && complete.fields[i].name; i++) {
        if (i == LF_MAX_FIELDS)
            return lf_leave(&frame, LF_REFUSE(context, "a spec names at most %d fields", LF_MAX_FIELDS));
        LF_STEP(lf_params_import(context, &storage[i], sizeof *storage, complete.fields[i].storage,
                                 "lf_field_params"));
        fields[i] = (lf_spec_field){complete.fields[i].name, &storage[i]};
    }
    complete.fields = fields;
    lf_descriptor d;
    LF_STEP(lf_descriptor_from_struct(&d, (lf_scope){.known = &context->definitions}, &complete,
                                      &context->error));
    return lf_leave(&frame, lf_kernel_from_variant(lattice, &d.variant, kernel));
}

void lf_kernels_free(lf_lattice *lattice)
{
    for (lf_kernel *kernel = lattice->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        if (kernel->violation)
            LF_DEVICE(lattice->context, release, kernel->violation, true);
        free(kernel);
    }
}

const lf_variant *lf_kernel_variant(const lf_kernel *kernel)
{
    return kernel ? &kernel->asked.variant : NULL;
}

lf_status lf_kernel_configure(lf_kernel *kernel, const lf_launch_config *config)
{
    LF_NEED_HANDLE(kernel);
    lf_frame frame = lf_enter(kernel->lattice->context, __func__);
    lf_launch_config given;
    LF_STEP(lf_params_import(kernel->lattice->context, &given, sizeof given, config, "lf_launch_config"));
    lf_plan plan;
    LF_STEP(lf_plan_make(kernel, given, &plan));
    LF_STEP(lf_ranks_agree(&kernel->lattice->context->ranks,
                           (lf_agreement){"the kernel that they configure", 0}, NULL));
    kernel->plans[0] = kernel->plans[1] = plan;
    return lf_leave(&frame, LF_OK);
}

const lf_launch_config *lf_kernel_config(const lf_kernel *kernel, lf_parity parity)
{
    if (!kernel)
        return NULL;
    parity = parity ? parity : kernel->asked.stated_parity;
    /* A kernel that follows its fields has the plan of those that it was given. */
    const lf_plan *plan = &kernel->plans[parity ? parity == LF_BOTH : kernel->plans[1].module != NULL];
    return plan->module ? &plan->config : NULL;
}

lf_status lf_kernel_refuse(const lf_kernel *kernel)
{
    lf_context *context = kernel->lattice->context;
    return LF_REFUSE(context, "%s: %s", kernel->asked.variant.kernel, context->error.message);
}
