/* A set-up's file holds its parameters and the null vectors of the finest level, from which the rest is built
 * again. docs/multigrid.md states the layout. */
#include "qcd/io/vector_file.h"
#include "qcd/multigrid/multigrid.h"
#include "qcd/multigrid/plan.h"
#include "runtime/core/frame.h"

#include <string.h>

enum { COARSENINGS = LF_MAX_LEVELS - 1 };

static const lf_vector_file_type file_type = {LF_MULTIGRID_FILE,     "null vectors", "latforgeMultigrid",
                                              "latforgeNullVectors", .version = 1,   LF_MOST_NULL_VECTORS};

static void print_notes(const void *data, lf_text *notes)
{
    const lf_multigrid_params *p = data;
    lf_text_print(notes, "<blocks>");
    for (int i = 0; i < 4 * COARSENINGS; i++)
        lf_text_print(notes, "%s%d", i ? " " : "", p->blocks[i / 4][i % 4]);
    lf_text_print(notes, "</blocks><vectors>");
    for (int i = 0; i < COARSENINGS; i++)
        lf_text_print(notes, "%s%d", i ? " " : "", p->vectors[i]);
    lf_text_print(notes, "</vectors>");
}

lf_status lf_multigrid_write(const lf_multigrid *multigrid, const char *path, const char *description)
{
    LF_NEED_HANDLE(multigrid);
    lf_context *context = multigrid->owned.context;
    lf_frame frame = lf_enter_unstoppable(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    LF_STEP(lf_multigrid_expect_built(multigrid));
    const lf_vector_writer writer = {&file_type, multigrid->null_vectors, description ? description : "",
                                     print_notes, .data = &multigrid->params};
    return lf_leave(&frame, lf_vector_file_write(&writer, path));
}

static lf_status check_shape(const lf_vector_reader *r, const lf_linop *M)
{
    const lf_field_params *v = &r->vectors;
    const int *d = r->dims, *own = M->lattice->shape.dims;
    if (v->ns != 4 || v->parity != LF_EVEN)
        return LF_BAD_FILE(r->in,
                           "the file is damaged: its null vectors must have four spins, on the even sites");
    if (v->nc != M->nc || memcmp(d, own, sizeof r->dims) != 0)
        return LF_BAD_FILE(
            r->in, "the set-up is for %dx%dx%dx%d and Nc %d, but the operator has %dx%dx%dx%d and Nc %d",
            d[0], d[1], d[2], d[3], v->nc, own[0], own[1], own[2], own[3], M->nc);
    return LF_OK;
}

static lf_status read_null_vectors(lf_input *in, lf_field *fields[2])
{
    (void)fields;
    lf_multigrid *mg = in->result;
    lf_vector_reader r;
    int blocks[4 * COARSENINGS];
    LF_TRY(lf_vector_file_open(&r, &file_type, in));
    LF_TRY(lf_xml_integers(in, in->text, "blocks", LF_COUNT(blocks), 0, INT_MAX, blocks));
    LF_TRY(lf_xml_integers(in, in->text, "vectors", COARSENINGS, 0, INT_MAX, mg->params.vectors));
    memcpy(mg->params.blocks, blocks, sizeof blocks);
    mg->params.vectors[0] = r.vectors.count;
    if (lf_plan_check(mg->owned.context, &mg->params, r.dims, r.vectors.nc))
        return LF_BAD_FILE(in, "the file is damaged: %s", mg->owned.context->error.message);
    LF_TRY(check_shape(&r, &mg->M));
    LF_TRY(lf_multigrid_make_null_vectors(mg));
    return lf_vector_file_read(&r, mg->null_vectors);
}

static lf_status load(lf_multigrid *mg, const char *path, const lf_read_params *params)
{
    LF_TRY(lf_input_read_object(mg->owned.context, path, LF_MULTIGRID_FILE, params, read_null_vectors, mg));
    return lf_multigrid_set_up(mg, LF_SAME_VECTORS);
}

lf_status lf_multigrid_read(const lf_linop *M, const char *path, const lf_read_params *params,
                            lf_multigrid **multigrid)
{
    LF_NEED_HANDLE(M);
    lf_context *context = M->lattice->context;
    lf_frame frame = lf_enter(context, __func__);
    lf_multigrid *made;
    LF_STEP(LF_NOT_NULL(context, multigrid));
    *multigrid = NULL;
    LF_STEP(LF_NOT_NULL(context, path));
    LF_STEP(lf_multigrid_begin(M, &made));
    LF_STEP(lf_owned_keep(context, load(made, path, params), made));
    *multigrid = made;
    return lf_leave(&frame, LF_OK);
}
