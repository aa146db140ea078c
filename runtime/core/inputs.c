#include "runtime/core/inputs.h"

#include "generator/spec/definition.h"
#include "runtime/core/replace.h"

#include <string.h>

typedef struct lf_inputs {
    lf_owned owned;
    lf_text list; /* of lf_known_input */
} lf_inputs;

const char *lf_file_kind_name(lf_file_kind kind)
{
    static const char *const names[] = {
        [LF_GAUGE_FILE] = "a gauge configuration",       [LF_TRANSFORM_FILE] = "a gauge transformation",
        [LF_PROPAGATOR_FILE] = "a propagator",           [LF_SPEC_FILE] = "a spec",
        [LF_KERNEL_FILE] = "part of a kernel",           [LF_TEXT_FILE] = "this output",
        [LF_EIGENVECTOR_FILE] = "a set of eigenvectors", [LF_MULTIGRID_FILE] = "a multigrid set-up"};
    return names[kind];
}

static void finish_inputs(lf_owned *object)
{
    lf_text *list = &((lf_inputs *)object)->list;
    const lf_known_input *inputs = (void *)list->data;
    for (size_t i = 0; i < list->length / sizeof *inputs; i++)
        lf_origin_release(inputs[i].origin);
    lf_text_free(list);
}

static lf_known_input *with_inode(const lf_context *context, const struct stat *file)
{
    const lf_text *list = context->inputs ? &context->inputs->list : &(lf_text){0};
    lf_known_input *inputs = (void *)list->data;
    for (size_t i = 0; i < list->length / sizeof *inputs; i++)
        if (lf_same_inode(&inputs[i].identity, file))
            return &inputs[i];
    return NULL;
}

lf_status lf_inputs_add(lf_context *context, const lf_known_input *input)
{
    lf_known_input *known = with_inode(context, &input->identity);
    if (known) {
        lf_origin_release(known->origin);
        *known = *input;
        lf_origin_share(input->origin);
        return LF_OK;
    }
    if (!context->inputs)
        context->inputs = lf_owned_create(context, sizeof *context->inputs, finish_inputs);
    if (!context->inputs)
        return LF_ERR_MEMORY;
    lf_text *list = &context->inputs->list;
    /* The list is still whole after an earlier failure. */
    list->failed = false;
    lf_text_append(list, input, sizeof *input);
    LF_TRY(lf_text_check(list, &context->error));
    lf_origin_share(input->origin);
    return LF_OK;
}

lf_status lf_inputs_add_spec(lf_context *context, const char *path)
{
    lf_known_input spec = {.kind = LF_SPEC_FILE};
    /* A spec may come from a pipe or a terminal, which an output cannot destroy. */
    return !stat(path, &spec.identity) && S_ISREG(spec.identity.st_mode) ? lf_inputs_add(context, &spec)
                                                                         : LF_OK;
}

lf_known_input *lf_inputs_find(const lf_context *context, const char *path)
{
    struct stat now;
    lf_known_input *known = stat(path, &now) ? NULL : with_inode(context, &now);
    /* The inode of a deleted file is soon given to another. */
    const bool is_unchanged = known && known->identity.st_size == now.st_size &&
                              known->identity.st_mtim.tv_sec == now.st_mtim.tv_sec &&
                              known->identity.st_mtim.tv_nsec == now.st_mtim.tv_nsec;
    return is_unchanged ? known : NULL;
}

static bool is_part_of_a_kernel(const lf_context *context, const char *path)
{
    for (const lf_definition *d = context->definitions; d; d = d->next) {
        const lf_text *files = &d->header.files;
        for (size_t at = 0; at < files->length; at += strlen(files->data + at) + 1)
            if (lf_same_file(files->data + at, path))
                return true;
    }
    return false;
}

lf_status lf_inputs_protect(lf_context *context, const char *path, lf_file_kind output)
{
    const lf_known_input *input = lf_inputs_find(context, path);
    if (!input && !is_part_of_a_kernel(context, path))
        return LF_OK;
    if (!input || input->kind != output)
        return LF_REFUSE(context, "%s needs a file of its own, not one that was read as %s",
                         lf_file_kind_name(output), lf_file_kind_name(input ? input->kind : LF_KERNEL_FILE));
    if (input->fields_left)
        return LF_REFUSE(context,
                         "the file has %d more fields, which replacing it would lose; name another output",
                         input->fields_left);
    if (input->has_more_metadata)
        return LF_REFUSE(context, "the file has more metadata than can be carried over, which replacing it "
                                  "would lose; name another output");
    return LF_OK;
}
