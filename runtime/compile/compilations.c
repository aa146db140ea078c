#include "runtime/compile/compilations.h"

#include "runtime/compile/cache_entries.h"
#include "runtime/core/trace.h"

void lf_compilations_keep(lf_context *context, const lf_compilation *compilations, int count)
{
    for (const lf_compilation *c = compilations; c < compilations + count; c++) {
        if (!c->is_done)
            continue;
        context->info.kernels_compiled++;
        lf_context_cache_put(context, "code", &c->key, &c->binary);
        lf_log(context, LF_LOG_INFO, "compiled %s in %.3f s", c->name, c->seconds);
    }
}

void lf_compilations_clear(lf_compilation *compilations, int count)
{
    for (int i = 0; i < count; i++) {
        lf_text_free(&compilations[i].key);
        lf_text_free(&compilations[i].source);
        lf_text_free(&compilations[i].binary);
    }
}

void lf_context_abandon_compiling(const lf_context *context)
{
    for (; context; context = context->cpu)
        lf_children_end(&context->device.children);
}
