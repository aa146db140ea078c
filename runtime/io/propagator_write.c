/* Writing propagators in USQCD's layout, each solution after its source. */
#include "runtime/core/stop.h"
#include "runtime/io/output.h"
#include "runtime/io/scidac.h"
#include "runtime/io/usqcd.h"

typedef struct {
    lf_write_params params;
    const lf_usqcd_kind *kind;
    const lf_field *sources, *solutions;
    const char *description;
    int member; /* the one being written, of the solutions */
    bool is_source;
} writer;

static void print_file_notes(const writer *w, lf_text *notes)
{
    lf_text_print(notes,
                  LF_XML_DECLARATION "<%s><version>1.0</version><type>%s" LF_USQCD_PAIRS "</type><info>"
                                     "<" LF_USQCD_COUNT ">%d</" LF_USQCD_COUNT "><description>",
                  w->kind->file, w->kind->type_prefix, w->solutions->params.count);
    lf_xml_print_escaped(notes, w->description ? w->description : "");
    lf_text_print(notes, "</description></info></%s>", w->kind->file);
}

static void print_field_notes(const writer *w, lf_text *notes)
{
    const int nc = w->solutions->params.nc, ns = w->kind->ns;
    const char *element = w->is_source ? "usqcdSourceInfo" : w->kind->solution;
    lf_text_print(notes, LF_XML_DECLARATION "<%s><version>1.0</version>", element);
    /* Another code would take three masses of one source for three colours. */
    const int sources = w->sources->params.count;
    const bool is_labelled =
        !w->is_source && (sources % (ns * nc) == 0 || sources == w->solutions->params.count);
    if (is_labelled && ns > 1)
        lf_text_print(notes, "<spin>%d</spin>", w->member / nc % ns);
    if (is_labelled)
        lf_text_print(notes, "<color>%d</color>", w->member % nc);
    lf_text_print(notes, "<info>latforge</info></%s>", element);
}

static void frame(const lf_section *section, const void *data, lf_text *before, lf_text *after)
{
    const writer *w = data;
    lf_text notes = {0};
    if (!w->member && w->is_source) {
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
    const lf_field member = lf_field_member(set, w->member % set->params.count);
    const lf_section section = {
        .encoding = {LF_SPINOR, set->params.nc, set->params.ns, w->params.precision, .is_big_endian = true},
        .checksum.kind = LF_SCIDAC_SUMS};
    lf_field *copy;
    LF_TRY(lf_flow_prepare(&member, &copy));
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
        w->member = i / 2;
        w->is_source = i % 2 == 0;
        LF_TRY(write_member(draft, &position, w));
    }
    return LF_OK;
}

static lf_status choose(lf_context *context, const lf_write_params *params, writer *w)
{
    const lf_field_params *b = &w->sources->params, *x = &w->solutions->params;
    LF_TRY(lf_output_params(context, params, &w->params));
    if (w->params.format && w->params.format != LF_FORMAT_SCIDAC)
        return LF_REFUSE(context, "propagators are written only as SciDAC");
    w->params.precision = w->params.precision ? w->params.precision : LF_DOUBLE;
    if (w->sources->lattice != w->solutions->lattice || b->kind != x->kind || b->nc != x->nc ||
        b->ns != x->ns)
        return LF_REFUSE(context, "the sources and the solutions must have one lattice, kind, nc and ns");
    if (x->count % b->count || x->count > LF_MOST_SOLUTIONS)
        return LF_REFUSE(context, "there are %d solutions; allowed: a multiple of the %d sources, up to %d",
                         x->count, b->count, LF_MOST_SOLUTIONS);
    for (int i = 0; i < LF_COUNT(lf_usqcd_kinds); i++)
        w->kind = lf_usqcd_kinds[i].ns == x->ns ? &lf_usqcd_kinds[i] : w->kind;
    return w->kind ? LF_OK : LF_REFUSE(context, "ns is %d; allowed in a file: 1 or 4", x->ns);
}

lf_status lf_propagator_write(const lf_field *solutions, const lf_field *sources, const char *path,
                              const char *description, const lf_write_params *params)
{
    LF_COLLECTIVE(lf_field_context(solutions),
                  lf_propagator_write(solutions, sources, path, description, params));
    LF_UNSTOPPABLE(lf_field_context(solutions),
                   lf_propagator_write(solutions, sources, path, description, params));
    LF_TRY(lf_output_expect(solutions, LF_SPINOR, path, __func__));
    lf_context *context = solutions->owned.context;
    LF_NEED(context, sources);
    writer w = {.sources = sources, .solutions = solutions, .description = description};
    const lf_status status = choose(context, params, &w);
    return lf_file_blame(context, path, status ? status : lf_file_create(context, path, fill, &w));
}
