#include "runtime/compile/compilations.h"

#include "runtime/compile/cache_entries.h"

void lf_compilations_keep(lf_context *context, const lf_compilation *compilations, int count)
{
    for (const lf_compilation *c = compilations; c < compilations + count; c++) {
        context->info.kernels_compiled += c->is_done;
        if (c->is_done)
            lf_context_cache_put(context, "code", &c->key, &c->binary);
    }
}

void lf_compilations_clear(lf_compilation *compilations, int count)
{
    for (int i = 0; i < count; i++) {
        lf_text_free(&compilations[i].key);
        lf_text_free(&compilations[i].binary);
    }
}

void lf_context_abandon_compiling(const lf_context *context)
{
    for (; context; context = context->cpu)
        lf_children_end(&context->device.children);
}
