#include "runtime/core/workspace.h"

#include <stdlib.h>

typedef struct lf_loan {
    struct lf_loan *older;
    lf_block *block; /* or NULL */
    max_align_t array[];
} lf_loan;

static lf_loan *lend(lf_context *context, size_t count, size_t size)
{
    lf_loan *loan = count <= (SIZE_MAX - sizeof *loan) / size ? calloc(1, sizeof *loan + count * size) : NULL;
    if (!loan)
        return (void)LF_NO_MEMORY(&context->error), NULL;
    loan->older = context->loans;
    context->loans = loan;
    return loan;
}

void *lf_borrow_array(lf_context *context, size_t count, size_t size)
{
    lf_loan *loan = lend(context, count, size);
    return loan ? loan->array : NULL;
}

lf_status lf_borrow_block(lf_context *context, size_t bytes, lf_memory_kind kind, lf_block **block)
{
    lf_loan *loan = lend(context, 0, 1);
    *block = NULL;
    LF_TRY(loan ? lf_block_acquire_in_order(context, bytes, kind, &loan->block) : LF_ERR_MEMORY);
    *block = loan->block;
    return LF_OK;
}

void lf_workspace_take_back(lf_context *context, const lf_loan *oldest)
{
    while (context->loans != oldest) {
        lf_loan *loan = context->loans;
        context->loans = loan->older;
        lf_block_release_in_order(context, loan->block);
        free(loan);
    }
}
