/* The public functions of the generator: lists of variants, their source, and trial compilations. */
#include "generator/emit/emit.h"
#include "generator/spec/canonical.h"
#include "generator/spec/schema.h"
#include "generator/spec/spec.h"
#include "generator/spec/templates.h"
#include "runtime/backend/float_mode.h"
#include "runtime/backend/nvrtc.h"
#include "runtime/compile/compilations.h"
#include "runtime/core/frame.h"
#include "runtime/core/inputs.h"

#include <string.h>

struct lf_variants {
    lf_owned owned;
    lf_descriptor_list list;
};

static void finish_variants(lf_owned *object)
{
    lf_descriptor_list_free(&((lf_variants *)object)->list);
}

lf_status lf_variants_create(lf_context *context, lf_variants **variants)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, variants);
    *variants = lf_owned_create(context, sizeof **variants, finish_variants);
    if (*variants)
        (*variants)->list.scope.known = &context->definitions;
    return *variants ? LF_OK : LF_ERR_MEMORY;
}

void lf_variants_destroy(lf_variants *variants)
{
    lf_owned_destroy(variants);
}

lf_status lf_variants_add_file(lf_variants *variants, const char *path)
{
    LF_NEED_HANDLE(variants);
    LF_NEED(variants->owned.context, path);
    lf_frame frame = lf_enter_locally(variants->owned.context);
    LF_STEP(lf_inputs_add_spec(variants->owned.context, path));
    return lf_leave(&frame, lf_spec_read(&variants->list, path, &variants->owned.context->error));
}

lf_status lf_variants_add_json(lf_variants *variants, const char *json)
{
    LF_NEED_HANDLE(variants);
    LF_NEED(variants->owned.context, json);
    lf_frame frame = lf_enter_locally(variants->owned.context);
    return lf_leave(
        &frame, lf_spec_parse(&variants->list, json, strlen(json), "spec", &variants->owned.context->error));
}

lf_status lf_kernel_define(lf_context *context, const char *path)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    LF_STEP(lf_inputs_add_spec(context, path));
    lf_descriptor_list list = {.scope = {.known = &context->definitions, .keeps_keys = true}};
    const lf_status status = lf_spec_read(&list, path, &context->error);
    lf_descriptor_list_free(&list);
    return lf_leave(&frame, status);
}

size_t lf_variants_count(const lf_variants *variants)
{
    return variants ? variants->list.count : 0;
}

const lf_variant *lf_variants_get(const lf_variants *variants, size_t index)
{
    return index < lf_variants_count(variants) ? &variants->list.items[index].variant : NULL;
}

const char *lf_kernel_builtin_signature(size_t index)
{
    const lf_template *file = lf_template_signature(index);
    return file ? file->text : NULL;
}

lf_status lf_variant_json(lf_context *context, const lf_variant *variant, char **json)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, variant);
    LF_NEED(context, json);
    *json = lf_descriptor_json(lf_descriptor_of(variant));
    return *json ? LF_OK : LF_NO_MEMORY(&context->error);
}

static lf_status emit_form(lf_text *text, const lf_variant *variant, int form, lf_error *error)
{
    return lf_emit(text, lf_descriptor_of(variant), (lf_build){form, LF_DEFAULT_MAX_THREADS, 0}, error);
}

/* The caller gets the text, or NULL if making it failed. */
static lf_status hand_over(lf_status status, lf_text *text, char **to)
{
    if (status)
        lf_text_free(text);
    *to = text->data;
    return status;
}

lf_status lf_variant_source(lf_context *context, const lf_variant *variant, char **source)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, variant);
    LF_NEED(context, source);
    lf_text text = {0};
    return hand_over(lf_emit_unit(&text, lf_descriptor_of(variant), LF_USED_CODE, &context->error), &text,
                     source);
}

lf_status lf_variant_header(lf_context *context, const lf_variant *variant, char **header)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, variant);
    LF_NEED(context, header);
    lf_text text = {0};
    return hand_over(lf_emit_header(&text, lf_descriptor_of(variant), &context->error), &text, header);
}

lf_status lf_spec_schema(lf_context *context, char **json)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, json);
    lf_text text = {0};
    return hand_over(lf_schema_write(&text, &context->error), &text, json);
}

lf_status lf_variant_compile(lf_context *context, const lf_variant *variant, const char *arch)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, variant);
    LF_NEED(context, arch);
    lf_nvrtc *nvrtc;
    LF_TRY(lf_nvrtc_open(&context->device.children, arch, 0, &nvrtc, &context->error));
    lf_compilation forms[LF_MAX_FORMS] = {0};
    lf_status status = LF_OK;
    for (int form = 0; !status && form < variant->form_count; form++) {
        forms[form] = (lf_compilation){.name = variant->name, .is_needed = true};
        status = emit_form(&forms[form].source, variant, form, &context->error);
    }
    if (!status)
        status = lf_nvrtc_compile(nvrtc, forms, variant->form_count, &context->error);
    lf_compilations_clear(forms, variant->form_count);
    lf_nvrtc_close(nvrtc);
    return status;
}
