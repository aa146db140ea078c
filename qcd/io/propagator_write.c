/* Writing propagators in USQCD's layout, each solution after its source. */
#include "qcd/io/formats/scidac.h"
#include "qcd/io/formats/usqcd.h"
#include "qcd/io/output.h"
#include "runtime/core/frame.h"
#include "runtime/core/stop.h"
#include "runtime/field/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    lf_write_params params;
    const lf_usqcd_kind *kind;
    const lf_field *sources, *solutions;
    const char *description;
    lf_solution_label *labels; /* in the file's order */
    bool is_labelled;          /* the file states them */
    int pair;                  /* the one being written */
    bool is_source;
} writer;

static void print_file_notes(const writer *w, lf_text *notes)
{
    lf_text_print(notes,
                  LF_XML_DECLARATION "<%s><version>1.0</version><type>%s" LF_USQCD_PAIRS "</type><info>"
                                     "<" LF_USQCD_COUNT ">%d</" LF_USQCD_COUNT "><description>",
                  w->kind->file, w->kind->type_prefix, w->solutions->params.count);
    if (w->description)
        lf_xml_print_escaped(notes, w->description, strlen(w->description));
    else if (w->solutions->origin)
        lf_text_print(notes, "%s", lf_text_string(&w->solutions->origin->description));
    lf_text_print(notes, "</description></info></%s>", w->kind->file);
}

static void print_field_notes(const writer *w, lf_text *notes)
{
    const lf_solution_label *label = &w->labels[w->pair];
    const char *element = w->is_source ? "usqcdSourceInfo" : w->kind->solution;
    lf_text_print(notes, LF_XML_DECLARATION "<%s><version>1.0</version>", element);
    if (w->is_labelled && !w->is_source && w->kind->ns > 1)
        lf_text_print(notes, "<spin>%d</spin>", label->spin);
    if (w->is_labelled && !w->is_source)
        lf_text_print(notes, "<color>%d</color>", label->colour);
    lf_text_print(notes, "<info>latforge</info></%s>", element);
}

static void frame(const lf_section *section, const void *data, lf_text *before, lf_text *after)
{
    const writer *w = data;
    lf_text notes = {0};
    if (!w->pair && w->is_source) {
        print_file_notes(w, &notes);
        lf_scidac_print_file(before, w->solutions->lattice->shape.dims, &notes);
    }
    print_field_notes(w, &notes);
    lf_scidac_print_entry(before, &section->encoding, &notes);
    lf_lime_print_header(before, LF_SCIDAC_NUMBERS, 0, section->bytes);
    lf_scidac_print_checksum(after, &section->checksum);
}

static lf_status write_member(const lf_file *draft, int64_t *position, const writer *w)
{
    const lf_field *set = w->is_source ? w->sources : w->solutions;
    const lf_field member = lf_field_member(set, w->labels[w->pair].member % set->params.count);
    const lf_section section = {
        .encoding = {LF_SPINOR, set->params.nc, set->params.ns, w->params.precision, .is_big_endian = true},
        .checksum.kind = LF_SCIDAC_SUMS};
    lf_field *copy;
    LF_TRY(lf_section_plain_copy(&member, &copy));
    const lf_status status =
        lf_output_write(draft, position, section, w->params.buffer_bytes, copy ? copy : &member, frame, w);
    lf_field_destroy(copy);
    return status;
}

static lf_status fill(const lf_file *draft, void *data)
{
    writer *w = data;
    int64_t position = 0;
    for (int i = 0; i < 2 * w->solutions->params.count; i++) {
        w->pair = i / 2;
        w->is_source = i % 2 == 0;
        LF_TRY(write_member(draft, &position, w));
    }
    return LF_OK;
}

/* All that can be refused without the fields. Sets the writer's parameters and kind, and `is_labelled`. */
static lf_status choose(lf_context *context, const char *path, int nc, int ns, int sources, int64_t solutions,
                        const lf_write_params *params, writer *w)
{
    LF_TRY(lf_output_params(context, params, &w->params));
    if (w->params.format && w->params.format != LF_FORMAT_SCIDAC)
        return LF_REFUSE(context, "propagators are written only as SciDAC");
    w->params.precision = w->params.precision ? w->params.precision : LF_DOUBLE;
    if (nc < 1 || nc > LF_MAX_SPINOR_NC)
        return LF_REFUSE(context, "nc is %d; allowed in a file: 1 to %d", nc, LF_MAX_SPINOR_NC);
    for (int i = 0; i < LF_COUNT(lf_usqcd_kinds); i++)
        w->kind = lf_usqcd_kinds[i].ns == ns ? &lf_usqcd_kinds[i] : w->kind;
    if (!w->kind)
        return LF_REFUSE(context, "ns is %d; allowed in a file: 1 or 4", ns);
    if (sources < 1 || solutions < 1 || solutions % sources || solutions > LF_MOST_SOLUTIONS)
        return LF_REFUSE(context,
                         "there are %" PRId64
                         " solutions; allowed in a file: a multiple of the %d sources, up to %d",
                         solutions, sources, LF_MOST_SOLUTIONS);
    /* Another code would take three masses of one source for three colours. */
    w->is_labelled = sources % (ns * nc) == 0 || sources == solutions;
    if (!w->is_labelled && ns > 1 && w->params.order == LF_SPIN_FASTEST)
        return LF_REFUSE(
            context, "%d sources are no whole propagator, so the solutions have no spins to go by", sources);
    const int64_t facts[] = {nc, ns, sources, solutions, w->params.precision, w->params.order};
    return lf_output_agree(context, path, facts, LF_COUNT(facts));
}

/* Solutions that were read from a file keep its labels, which need not be those of whole propagators. */
static lf_status make_labels(writer *w)
{
    const lf_field_params *x = &w->solutions->params;
    const lf_origin *origin = w->solutions->origin;
    const bool keeps_labels = w->is_labelled && origin && origin->labels;
    w->labels = malloc((size_t)x->count * sizeof *w->labels);
    if (!w->labels)
        return LF_NO_MEMORY(&w->solutions->owned.context->error);
    for (int i = 0; i < x->count; i++)
        w->labels[i] = keeps_labels ? origin->labels[i] : lf_usual_label(i, x->nc, x->ns);
    if (w->params.order)
        lf_labels_sort(w->labels, x->count, w->params.order);
    return LF_OK;
}

static lf_status write_file(const char *path, const lf_write_params *params, writer *w)
{
    lf_context *context = w->solutions->owned.context;
    const lf_field_params *b = &w->sources->params, *x = &w->solutions->params;
    const char *description = w->description ? w->description : "";
    if (w->sources->lattice != w->solutions->lattice || b->kind != x->kind || b->nc != x->nc ||
        b->ns != x->ns)
        return LF_REFUSE(context, "the sources and the solutions must have one lattice, kind, nc and ns");
    LF_TRY(choose(context, path, x->nc, x->ns, b->count, x->count, params, w));
    LF_TRY(lf_ranks_agree(&context->ranks,
                          lf_agreement_on("the description", description, strlen(description)), NULL));
    LF_TRY(make_labels(w));
    return lf_output_create(context, path, LF_PROPAGATOR_FILE, fill, w);
}

lf_status lf_propagator_write(const lf_field *solutions, const lf_field *sources, const char *path,
                              const char *description, const lf_write_params *params)
{
    lf_frame frame = lf_enter_unstoppable(lf_field_context(solutions), __func__);
    LF_STEP(lf_output_expect(solutions, LF_SPINOR, path, __func__));
    lf_context *context = solutions->owned.context;
    LF_STEP(LF_NOT_NULL(context, sources));
    writer w = {.sources = sources, .solutions = solutions, .description = description};
    const lf_status status = write_file(path, params, &w);
    free(w.labels);
    return lf_leave(&frame, lf_file_prefix_error(context, path, status));
}

lf_status lf_propagator_check_write(lf_context *context, const char *path, int nc, int ns, int sources,
                                    int64_t solutions, const lf_write_params *params)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    const lf_status status = choose(context, path, nc, ns, sources, solutions, params, &(writer){0});
    return lf_leave(&frame,
                    lf_file_prefix_error(
                        context, path,
                        status ? status : lf_output_create(context, path, LF_PROPAGATOR_FILE, NULL, NULL)));
}
