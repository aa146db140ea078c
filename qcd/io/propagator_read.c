/* Reading propagators: USQCD's layouts, tmLQCD's, the matrices of Chroma and Grid, and plain files of
 * vectors. */
#include "qcd/io/formats/etmc.h"
#include "qcd/io/formats/usqcd.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <stdlib.h>
#include <string.h>

enum { SOLUTIONS, SOURCES };

typedef struct {
    const char *suffix;
    enum { NO_SOURCE, ONE_SOURCE, PAIRS } sources;
    bool has_scalar_sources;
} arrangement;

static const arrangement unmarked = {"", NO_SOURCE, false},
                         arrangements[] = {{LF_USQCD_PAIRS, PAIRS, false},
                                           {"Scalar" LF_USQCD_PAIRS, PAIRS, true},
                                           {"ScalarSource_ThreeSink", ONE_SOURCE, true},
                                           {"ScalarSource_TwelveSink", ONE_SOURCE, true}};

typedef struct {
    lf_input *in;
    lf_catalogue catalogue;
    int dims[4];
    const lf_usqcd_kind *kind; /* NULL if the file is not marked */
    const arrangement *arranged;
    int stated_count;
    lf_section *sections; /* one for each entry */
    lf_field_params sets[2];
    bool is_labelled; /* some solution names its source's spin or colour */
} reader;

/* The description is kept as XML. Ours is that already, and another code's may be any text. */
static lf_status keep_description(const reader *r)
{
    lf_input *in = r->in;
    lf_text *kept = &in->origin->description;
    size_t length = in->text_bytes;
    const char *text =
        r->kind ? lf_xml_contents(in->text, r->stated_count ? "description" : "info", &length) : in->text;
    if (r->stated_count)
        lf_text_append(kept, text, length);
    else
        lf_xml_print_escaped(kept, text, length);
    return lf_text_check(kept, &in->file.context->error);
}

static lf_status read_marks(reader *r)
{
    lf_input *in = r->in;
    r->arranged = &unmarked;
    LF_TRY(lf_lime_fetch_text(in, r->catalogue.notes));
    for (int i = 0; i < LF_COUNT(lf_usqcd_kinds); i++)
        r->kind = lf_xml_find(in->text, lf_usqcd_kinds[i].file) ? &lf_usqcd_kinds[i] : r->kind;
    if (!r->kind)
        return keep_description(r);
    const lf_xml_value type = lf_xml_text(in->text, "type");
    const size_t length = strlen(r->kind->type_prefix);
    for (int i = 0; i < LF_COUNT(arrangements) && strncmp(type.text, r->kind->type_prefix, length) == 0; i++)
        r->arranged =
            strcmp(type.text + length, arrangements[i].suffix) == 0 ? &arrangements[i] : r->arranged;
    if (r->arranged == &unmarked)
        return LF_BAD_FILE(in, "the propagator's <type> is \"%s\", which is not known", type.text);
    LF_TRY(lf_xml_integers(in, in->text, LF_USQCD_COUNT, 1, 1, INT_MAX, &r->stated_count));
    return keep_description(r);
}

static int role_of(const reader *r, int entry)
{
    const bool is_source = r->arranged->sources == PAIRS ? entry % 2 == 0 : r->arranged->sources && !entry;
    return is_source || (!r->kind && r->catalogue.entries[entry].is_etmc_source) ? SOURCES : SOLUTIONS;
}

/* Finds the shape of the set that a field belongs to, and the members that it fills. */
static lf_status find_shape(const reader *r, const lf_description *d, bool is_scalar, lf_encoding *e,
                            lf_field_params *shape)
{
    const int complex_bytes = d->precision ? 2 * lf_real_bytes(d->precision) : 0;
    const bool is_field =
        complex_bytes && !d->is_global && d->count == 1 && d->type_bytes % complex_bytes == 0;
    const int numbers = is_field ? d->type_bytes / complex_bytes : 0;
    /* Files without <colors> are of SU(3). */
    const int nc = is_scalar ? 1 : d->colours ? d->colours : 3;
    const bool may_be_whole = !r->kind && nc <= LF_MAX_LINK_NC;
    /* With four colours a colour matrix is as large as a Dirac spinor. */
    const char *name = d->datatype.text;
    const bool is_dirac =
        numbers == 4 * nc && (strcasestr(name, "fermion") || strcasestr(name, "SpinVector") ||
                              (r->catalogue.count > 1 && !strcasestr(name, "matrix")));
    for (int ns = 1; ns <= 4 && nc <= LF_MAX_SPINOR_NC; ns += 3) {
        const bool is_vector = numbers == ns * nc,
                   is_whole = !is_vector && may_be_whole && !is_dirac && numbers == ns * ns * nc * nc;
        if ((!is_vector && !is_whole) || (r->kind && ns != (is_scalar ? 1 : r->kind->ns)))
            continue;
        *e = (lf_encoding){LF_SPINOR, nc, numbers / nc, d->precision, true, .is_whole_propagator = is_whole};
        *shape = (lf_field_params){
            sizeof *shape, LF_SPINOR, nc, ns, .contents = LF_UNINITIALISED, .count = is_whole ? ns * nc : 1};
        return LF_OK;
    }
    return LF_BAD_FILE(
        r->in, "a field is no %s of a propagator: its <datatype> is \"%s\", with %d x %d bytes a site",
        is_scalar ? "complex source" : "part", d->datatype.text, d->count, d->type_bytes);
}

/* A solution that names no source spin and colour has those of its place in the file. */
static lf_status read_label(reader *r, const lf_entry *entry, const lf_field_params *set)
{
    lf_input *in = r->in;
    lf_solution_label label = lf_usual_label(set->count - 1, set->nc, set->ns);
    LF_TRY(lf_lime_fetch_text(in, entry->notes));
    for (int i = 0; i < LF_COUNT(lf_usqcd_kinds); i++) {
        const char *xml = lf_xml_find(in->text, lf_usqcd_kinds[i].solution);
        if (xml && !r->kind)
            return LF_BAD_FILE(in, "the file is damaged: it has <%s> but no <%s>", lf_usqcd_kinds[i].solution,
                               lf_usqcd_kinds[i].file);
        LF_TRY(lf_xml_integers(in, xml, "spin", 1, 0, set->ns - 1, &label.spin));
        LF_TRY(lf_xml_integers(in, xml, "color", 1, 0, INT_MAX, &label.colour));
        r->is_labelled |= lf_xml_find(xml, "spin") || lf_xml_find(xml, "color");
    }
    /* Only in USQCD's layouts is each solution sure to be an entry of its own. */
    if (r->kind)
        in->origin->labels[set->count - 1] = label;
    return LF_OK;
}

/* Sorted by their labels, the solutions must be whole propagators, of which the last may stop early. Pairs
 * may instead be any choice of spins and colours, each as often as the others. */
static lf_status place_solutions(const reader *r)
{
    const lf_field_params *x = &r->sets[SOLUTIONS];
    lf_solution_label *labels = r->in->origin->labels;
    if (!lf_labels_place(labels, x->count))
        return LF_NO_MEMORY(&r->in->file.context->error);
    int different = 0, propagators = 0, stray = -1;
    for (int i = x->count; i-- > 0;) {
        const lf_solution_label due = lf_usual_label(labels[i].member, x->nc, x->ns);
        different += !labels[i].propagator;
        propagators = labels[i].propagator < propagators ? propagators : labels[i].propagator + 1;
        stray = labels[i].spin == due.spin && labels[i].colour == due.colour ? stray : i;
    }
    if (stray < 0 || (r->arranged->sources == PAIRS && (int64_t)different * propagators == x->count))
        return LF_OK;
    lf_error finding;
    lf_error_set(&finding,
                 "the labels make no whole propagators: solution %d, for spin %d and colour %d, has no place",
                 stray, labels[stray].spin, labels[stray].colour);
    return lf_input_mismatch(r->in, &finding, "the file is damaged");
}

static lf_status refuse_links(const lf_input *in)
{
    return LF_BAD_FILE(in, "this is a gauge configuration, not a propagator");
}

static lf_status describe_entry(reader *r, int number)
{
    const lf_entry *entry = &r->catalogue.entries[number];
    const int role = role_of(r, number);
    lf_section *section = &r->sections[number];
    lf_field_params shape, *set = &r->sets[role];
    lf_description d;
    LF_TRY(lf_scidac_describe(r->in, &r->catalogue, entry, r->dims, &d, section));
    if (entry->is_etmc && !entry->description.offset)
        LF_TRY(lf_etmc_describe(r->in, entry, r->dims, &d));
    if (d.count == 4 && lf_scidac_describes_links(&d))
        return refuse_links(r->in);
    LF_TRY(find_shape(r, &d, role == SOURCES && r->arranged->has_scalar_sources, &section->encoding, &shape));
    if (role == SOLUTIONS && section->slices)
        return LF_BAD_FILE(r->in, "a solution has only %d of the %d time slices", section->slices,
                           r->dims[3]);
    LF_TRY(lf_input_check_size(r->in, section, r->dims));
    if (set->count && (set->nc != shape.nc || set->ns != shape.ns))
        return LF_BAD_FILE(r->in, "the fields differ: one has nc %d and ns %d, and another nc %d and ns %d",
                           set->nc, set->ns, shape.nc, shape.ns);
    shape.count += set->count;
    *set = shape;
    return role == SOLUTIONS ? read_label(r, entry, set) : LF_OK;
}

/* With ignore_checksum, the solutions that are there are kept. */
static lf_status check_counts(const reader *r)
{
    const lf_field_params *x = &r->sets[SOLUTIONS], *b = &r->sets[SOURCES];
    const bool has_pairs = r->arranged->sources == PAIRS;
    if (!x->count)
        return LF_BAD_FILE(r->in, "the file is cut short: it has a source and no solution");
    if (b->count && !r->arranged->has_scalar_sources && b->nc != x->nc)
        return LF_BAD_FILE(r->in, "the sources have nc %d, and the solutions nc %d", b->nc, x->nc);
    const int due = r->stated_count ? r->stated_count : has_pairs ? b->count : x->ns * x->nc;
    if (!r->kind || (x->count == due && (!has_pairs || b->count == due)))
        return LF_OK;
    lf_error finding;
    lf_error_set(&finding, "the propagator has %d solutions of %d", x->count, due);
    return lf_input_mismatch(r->in, &finding, "the file is cut short or damaged");
}

static lf_status read_dims(reader *r)
{
    lf_input *in = r->in;
    LF_TRY(lf_scidac_dims(in, &r->catalogue, r->dims));
    if (!r->dims[0])
        LF_TRY(lf_etmc_dims(in, r->catalogue.entries, r->dims));
    for (int mu = 0; mu < 4; mu++) {
        r->dims[mu] = r->dims[mu] ? r->dims[mu] : in->params.dims[mu];
        if (!r->dims[mu])
            return LF_BAD_FILE(in, "no record gives the propagator's extents; supply them as dims");
    }
    return lf_input_check_dims(in, r->dims);
}

static lf_status describe_file(reader *r)
{
    lf_input *in = r->in;
    if (!lf_lime_recognises(in))
        return LF_BAD_FILE(in, "%s: it does not start with a LIME record",
                           in->bytes < 4 ? "the file is cut short" : "not a SciDAC propagator");
    LF_TRY(lf_scidac_catalogue(in, &r->catalogue));
    /* Grid gives ILDG's name to the data of any field, and describes it in SciDAC's record. */
    const lf_entry *first = r->catalogue.entries;
    if (first->is_ildg && (r->catalogue.ildg_format.offset || !first->description.offset))
        return refuse_links(in);
    LF_TRY(read_dims(r));
    LF_TRY(read_marks(r));
    LF_TRY(LF_BORROW(in->file.context, r->sections, r->catalogue.count));
    in->origin->labels = calloc((size_t)r->catalogue.count, sizeof *in->origin->labels);
    if (!in->origin->labels)
        return LF_NO_MEMORY(&in->file.context->error);
    for (int i = 0; i < r->catalogue.count; i++)
        LF_TRY(describe_entry(r, i));
    LF_TRY(check_counts(r));
    if (r->is_labelled)
        return place_solutions(r);
    free(in->origin->labels);
    in->origin->labels = NULL;
    return LF_OK;
}

/* The place in its set of the source or the solution that has this place in the file. A source goes with the
 * solution that follows it. */
static int member_of(const reader *r, int role, int place)
{
    const lf_solution_label *labels = r->in->origin->labels;
    const bool is_placed =
        labels && place < r->sets[SOLUTIONS].count && (role == SOLUTIONS || r->arranged->sources == PAIRS);
    return is_placed ? labels[place].member : place;
}

static lf_status read_fields(reader *r, lf_field *fields[2])
{
    lf_input *in = r->in;
    lf_lattice *lattice;
    LF_TRY(lf_lattice_get(in->file.context, r->dims, &lattice));
    for (int role = SOLUTIONS; role <= SOURCES; role++)
        if (r->sets[role].count)
            LF_TRY(lf_field_create(lattice, &r->sets[role], &fields[role]));
    in->origin->format = LF_FORMAT_SCIDAC;
    for (int i = 0, filled[2] = {0}; i < r->catalogue.count; i++) {
        const lf_section *section = &r->sections[i];
        const int role = role_of(r, i);
        lf_field target = lf_field_member(fields[role], member_of(r, role, filled[role]));
        if (section->encoding.is_whole_propagator)
            target.params.count = target.params.ns * target.params.nc;
        filled[role] += target.params.count;
        lf_scan scan;
        LF_TRY(lf_section_read(&in->file, section, in->params.buffer_bytes, &target, true, &scan));
        LF_TRY(lf_input_verify(in, section, &target, &scan));
        in->origin->precision = section->encoding.precision;
    }
    return LF_OK;
}

static lf_status read_propagator(lf_input *in, lf_field *fields[2])
{
    reader r = {.in = in};
    LF_TRY(describe_file(&r));
    return read_fields(&r, fields);
}

lf_status lf_propagator_read(lf_context *context, const char *path, const lf_read_params *params,
                             lf_field **solutions, lf_field **sources, lf_read_report *report)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    LF_STEP(LF_NOT_NULL(context, solutions));
    lf_field *fields[2] = {0};
    const lf_status status =
        lf_input_read(context, path, LF_PROPAGATOR_FILE, params, read_propagator, fields, report);
    *solutions = fields[SOLUTIONS];
    if (sources)
        *sources = fields[SOURCES];
    else
        lf_field_destroy(fields[SOURCES]);
    return lf_leave(&frame, status);
}
