/* Files of eigenvectors: a SciDAC field for each vector, or for each two if they have one parity.
 * docs/eigen.md states the layout. */
#include "qcd/eigen/eigenvectors.h"

#include "qcd/io/formats/scidac.h"
#include "qcd/io/output.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

#define FILE_ELEMENT "latforgeEigenvectors"
#define FIELD_ELEMENT "latforgeEigenvalues"
#define CRC_TAG "<crc32>"

enum { VERSION = 1 };

static int vectors_in_field(const lf_field_params *vectors)
{
    return vectors->parity == LF_BOTH ? 1 : 2;
}

/* Where a plain field on all sites holds the file's first or second vector. In native order, the two parities
 * of a pair of sites along x have the same place. */
static lf_status part_of(const lf_field *plain, lf_parity parity, int second, lf_field *part)
{
    const lf_field_params params = lf_field_params_like(plain, LF_DOUBLE, parity);
    LF_TRY(lf_field_outline(plain->lattice, &params, part));
    part->block = plain->block;
    part->arrays[0] = lf_field_region(plain, 0, second ? parity ^ LF_BOTH : parity).start;
    return LF_OK;
}

/* Copies the vectors from `first` on that share a field of the file, to or from the plain field. */
static lf_status transfer(const lf_field *vectors, int first, const lf_field *plain, bool is_reading)
{
    for (int i = 0; i < vectors_in_field(&vectors->params) && first + i < vectors->params.count; i++) {
        lf_field part, vector = lf_field_member(vectors, first + i);
        LF_TRY(part_of(plain, vectors->params.parity, i, &part));
        LF_TRY(is_reading ? lf_field_copy(&vector, &part) : lf_field_copy(&part, &vector));
    }
    return LF_OK;
}

static unsigned long crc_of(const char *text, size_t length)
{
    return crc32_z(0, (const unsigned char *)text, length);
}

static void print_reals(lf_text *notes, const char *name, const double *values, int count, int pitch)
{
    lf_text_print(notes, "<%s>", name);
    for (int i = 0; i < count; i++) {
        lf_text_print(notes, "%s", i ? " " : "");
        lf_print_exact(notes, values[(size_t)i * (size_t)pitch]);
    }
    lf_text_print(notes, "</%s>", name);
}

static void print_crc(lf_text *notes)
{
    lf_text_print(notes, CRC_TAG "%08lx</crc32>", crc_of(notes->data, notes->length));
}

typedef struct {
    const lf_eigenvectors *set;
    const char *description;
    lf_field *plain;
    int first; /* of the vectors in the field being written */
} writer;

static void print_file_notes(const writer *w, lf_text *notes)
{
    const lf_eigenvectors *set = w->set;
    const lf_field_params *v = &set->vectors->params;
    lf_text_print(
        notes,
        LF_XML_DECLARATION "<" FILE_ELEMENT "><version>%d</version><count>%d</count><slices>%d</slices>"
                           "<highest>%d</highest><parity>%s</parity><storage>%s</storage>",
        VERSION, v->count, set->info.slices, set->info.highest, lf_vocabulary_name(&lf_parities, v->parity),
        lf_vocabulary_name(&lf_precisions, v->precision));
    print_reals(notes, "otherEnd", &set->other_end, 1, 1);
    print_reals(notes, "fingerprint", (const double[]){set->fingerprint.mean, set->fingerprint.rms}, 2, 1);
    print_crc(notes);
    lf_text_print(notes, "<description>");
    lf_xml_print_escaped(notes, w->description, strlen(w->description));
    lf_text_print(notes, "</description></" FILE_ELEMENT ">");
}

static void print_field_notes(const writer *w, lf_text *notes)
{
    const lf_eigenvectors_info *info = &w->set->info;
    lf_text_print(notes, LF_XML_DECLARATION "<" FIELD_ELEMENT ">");
    for (int i = w->first; i < w->first + vectors_in_field(&info->vectors->params) && i < info->count; i++) {
        lf_text_print(notes, "<vector><index>%d</index>", i);
        print_reals(notes, "value", info->values + i, info->slices, info->count);
        print_reals(notes, "residual", info->residuals + i, info->slices, info->count);
        lf_text_print(notes, "</vector>");
    }
    print_crc(notes);
    lf_text_print(notes, "</" FIELD_ELEMENT ">");
}

static void print_frame(const lf_section *section, const void *data, lf_text *before, lf_text *after)
{
    const writer *w = data;
    lf_text notes = {0};
    if (!w->first) {
        print_file_notes(w, &notes);
        lf_scidac_print_file(before, w->plain->lattice->shape.dims, &notes);
    }
    print_field_notes(w, &notes);
    lf_scidac_print_entry(before, &section->encoding, &notes);
    lf_lime_print_header(before, LF_SCIDAC_NUMBERS, 0, section->bytes);
    lf_scidac_print_checksum(after, &section->checksum);
}

static lf_precision file_precision(lf_precision storage)
{
    return storage == LF_DOUBLE ? LF_DOUBLE : LF_SINGLE;
}

static lf_status fill(const lf_file *draft, void *data)
{
    writer *w = data;
    const lf_field_params *v = &w->set->vectors->params;
    const lf_section section = {
        .encoding = {LF_SPINOR, v->nc, v->ns, file_precision(v->precision), .is_big_endian = true},
        .checksum.kind = LF_SCIDAC_SUMS};
    int64_t position = 0;
    for (w->first = 0; w->first < v->count; w->first += vectors_in_field(v)) {
        LF_TRY(lf_field_zero(w->plain));
        LF_TRY(transfer(w->set->vectors, w->first, w->plain, false));
        LF_TRY(lf_output_write(draft, &position, section, 0, w->plain, print_frame, w));
    }
    return LF_OK;
}

static lf_status write_file(const char *path, writer *w)
{
    lf_context *context = w->set->owned.context;
    const lf_field *vectors = w->set->vectors;
    const int64_t facts[] = {vectors->params.count,
                             (int64_t)lf_hash_bytes(w->description, strlen(w->description))};
    if (vectors->params.ns != 1 && vectors->params.ns != 4)
        return LF_REFUSE(context, "ns is %d; allowed in a file: 1 or 4", vectors->params.ns);
    LF_TRY(lf_output_agree(context, path, facts, LF_COUNT(facts)));
    LF_TRY(lf_borrow_like(vectors, LF_DOUBLE, LF_BOTH, &w->plain));
    if (context->rehearsal)
        return transfer(vectors, 0, w->plain, false);
    return lf_output_create(context, path, LF_EIGENVECTOR_FILE, fill, w);
}

lf_status lf_eigenvectors_write(const lf_eigenvectors *set, const char *path, const char *description)
{
    LF_NEED_HANDLE(set);
    lf_context *context = set->owned.context;
    lf_frame frame = lf_enter_unstoppable(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    writer w = {.set = set, .description = description ? description : ""};
    return lf_leave(&frame, lf_file_prefix_error(context, path, write_file(path, &w)));
}

lf_status lf_eigenvectors_check_write(lf_context *context, const char *path)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    LF_STEP(lf_output_agree(context, path, NULL, 0));
    return lf_leave(&frame,
                    lf_file_prefix_error(context, path,
                                         lf_output_create(context, path, LF_EIGENVECTOR_FILE, NULL, NULL)));
}

typedef struct {
    lf_input *in;
    lf_catalogue catalogue;
    int dims[4], slices, is_highest;
    double other_end, fingerprint[2];
    lf_field_params vectors;
    lf_section *sections; /* one for each field */
} reader;

/* Fetches one of our records of text, which the fields' checksums do not cover. */
static lf_status fetch_notes(lf_input *in, lf_lime_data notes)
{
    uint32_t stated;
    LF_TRY(lf_lime_fetch_text(in, notes));
    const char *end = strstr(in->text, CRC_TAG);
    LF_TRY(lf_parse_checksum(in, CRC_TAG, lf_xml_text(end, "crc32").text, &stated));
    if (stated == crc_of(in->text, (size_t)(end - in->text)))
        return LF_OK;
    return lf_input_mismatch(in, &(lf_error){.message = "checksum mismatch in a record of text"},
                             "the file is corrupt");
}

static lf_status read_reals(const lf_input *in, const char *xml, const char *name, double *values, int count,
                            int pitch)
{
    const char *at = lf_xml_find(xml, name);
    for (int i = 0; at && i < count; i++) {
        at += strspn(at, " ");
        const size_t length = lf_scan_decimal(at, &values[(size_t)i * (size_t)pitch]);
        at = length ? at + length : NULL;
    }
    return at && *at == '<' ? LF_OK
                            : LF_BAD_FILE(in, "the file is damaged: <%s> lacks its %d numbers", name, count);
}

static lf_status read_word(const lf_input *in, const char *name, const lf_vocabulary *words, int last,
                           int *word)
{
    const lf_xml_value given = lf_xml_text(in->text, name);
    for (*word = 1; *word <= last; ++*word)
        if (strcmp(given.text, lf_vocabulary_name(words, *word)) == 0)
            return LF_OK;
    return LF_BAD_FILE(in, "the file is damaged: <%s> is \"%s\"", name, given.text);
}

static lf_status read_file_notes(reader *r)
{
    lf_input *in = r->in;
    int version = 0, parity, precision;
    LF_TRY(lf_lime_fetch_text(in, r->catalogue.notes));
    if (!lf_xml_find(in->text, FILE_ELEMENT))
        return LF_BAD_FILE(in, "not a file of eigenvectors: it has no <" FILE_ELEMENT ">");
    LF_TRY(lf_xml_integers(in, in->text, "version", 1, 1, INT_MAX, &version));
    if (version != VERSION)
        return LF_BAD_FILE(in, "the eigenvectors have version %d of the layout, and this latforge reads %d",
                           version, VERSION);
    LF_TRY(fetch_notes(in, r->catalogue.notes));
    LF_TRY(lf_xml_integers(in, in->text, "count", 1, 1, LF_MOST_EIGENVECTORS, &r->vectors.count));
    LF_TRY(lf_xml_integers(in, in->text, "slices", 1, 1, INT_MAX, &r->slices));
    LF_TRY(lf_xml_integers(in, in->text, "highest", 1, 0, 1, &r->is_highest));
    LF_TRY(read_word(in, "parity", &lf_parities, LF_BOTH, &parity));
    LF_TRY(read_word(in, "storage", &lf_precisions, LF_HALF, &precision));
    r->vectors.parity = (lf_parity)parity;
    r->vectors.precision = (lf_precision)precision;
    LF_TRY(read_reals(in, in->text, "otherEnd", &r->other_end, 1, 1));
    return read_reals(in, in->text, "fingerprint", r->fingerprint, 2, 1);
}

static lf_status describe_field(reader *r, int number)
{
    lf_field_params *v = &r->vectors;
    lf_section *section = &r->sections[number];
    lf_description d;
    LF_TRY(lf_scidac_describe(r->in, &r->catalogue, &r->catalogue.entries[number], r->dims, &d, section));
    const bool has_colours = d.precision && d.colours >= 1 && d.colours <= LF_MAX_SPINOR_NC;
    const int ns = has_colours ? d.type_bytes / (2 * d.colours * lf_real_bytes(d.precision)) : 0;
    if ((ns != 1 && ns != 4) || section->slices || (number && (d.colours != v->nc || ns != v->ns)))
        return LF_BAD_FILE(r->in, "the file is damaged: field %d holds no eigenvector like the others",
                           number);
    v->nc = d.colours;
    v->ns = ns;
    section->encoding = (lf_encoding){LF_SPINOR, v->nc, ns, d.precision, .is_big_endian = true};
    return lf_input_check_size(r->in, section, r->dims);
}

/* Everything that sizes the set is checked against the file's length before any of it is allocated. */
static lf_status describe_file(reader *r)
{
    lf_input *in = r->in;
    if (!lf_lime_recognises(in))
        return LF_BAD_FILE(in, "%s: it does not start with a LIME record",
                           in->bytes < 4 ? "the file is cut short" : "not a file of eigenvectors");
    LF_TRY(lf_scidac_catalogue(in, &r->catalogue));
    LF_TRY(read_file_notes(r));
    LF_TRY(lf_scidac_dims(in, &r->catalogue, r->dims));
    LF_TRY(lf_input_check_dims(in, r->dims));
    const int each = vectors_in_field(&r->vectors), fields = (r->vectors.count + each - 1) / each;
    if (r->slices != 1 && r->slices != r->dims[3])
        return LF_BAD_FILE(in, "the file is damaged: <slices> is %d, for %d time slices", r->slices,
                           r->dims[3]);
    if (r->catalogue.count != fields)
        return LF_BAD_FILE(
            in, "the file is cut short or damaged: it has %d fields, and its %d eigenvectors need %d",
            r->catalogue.count, r->vectors.count, fields);
    LF_TRY(LF_BORROW(in->file.context, r->sections, fields));
    for (int i = 0; i < fields; i++)
        LF_TRY(describe_field(r, i));
    return LF_OK;
}

static lf_status read_values(const reader *r, int number, lf_eigenvectors *set)
{
    lf_input *in = r->in;
    const int each = vectors_in_field(&r->vectors), count = r->vectors.count;
    const char *xml = in->text;
    LF_TRY(fetch_notes(in, r->catalogue.entries[number].notes));
    for (int i = number * each; i < (number + 1) * each && i < count; i++) {
        int index = -1;
        xml = lf_xml_find(xml, "vector");
        LF_TRY(lf_xml_integers(in, xml, "index", 1, 0, INT_MAX, &index));
        if (index != i)
            return LF_BAD_FILE(in, "the file is damaged: eigenvector %d is not in its place", i);
        LF_TRY(read_reals(in, xml, "value", set->values + i, r->slices, count));
        LF_TRY(read_reals(in, xml, "residual", set->residuals + i, r->slices, count));
    }
    return LF_OK;
}

static lf_status read_fields(const reader *r, lf_eigenvectors *set)
{
    lf_input *in = r->in;
    lf_lattice *lattice;
    lf_field *plain;
    LF_TRY(lf_lattice_get(in->file.context, r->dims, &lattice));
    LF_TRY(lf_eigenvectors_allocate(set, lattice, r->vectors, 0, NULL));
    LF_TRY(lf_borrow_like(set->vectors, LF_DOUBLE, LF_BOTH, &plain));
    for (int i = 0; i < r->catalogue.count; i++) {
        lf_scan scan;
        LF_TRY(read_values(r, i, set));
        if (!in->file.context->rehearsal) {
            LF_TRY(lf_context_wait(in->file.context));
            LF_TRY(lf_section_read(&in->file, &r->sections[i], in->params.buffer_bytes, plain, true, &scan));
            LF_TRY(lf_input_verify(in, &r->sections[i], plain, &scan));
        }
        LF_TRY(transfer(set->vectors, i * vectors_in_field(&r->vectors), plain, true));
    }
    return LF_OK;
}

static lf_status read_set(lf_input *in, lf_field *fields[2])
{
    (void)fields;
    lf_eigenvectors **set = in->result;
    reader r = {.in = in, .vectors.size = sizeof r.vectors};
    LF_TRY(describe_file(&r));
    LF_TRY(lf_eigenvectors_create(in->file.context, r.vectors.count, r.slices, r.is_highest, set));
    (*set)->other_end = r.other_end;
    (*set)->fingerprint = (lf_operator_fingerprint){.mean = r.fingerprint[0], .rms = r.fingerprint[1]};
    in->origin->format = LF_FORMAT_SCIDAC;
    return read_fields(&r, *set);
}

lf_status lf_eigenvectors_read(lf_context *context, const char *path, const lf_read_params *params,
                               lf_eigenvectors **set)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    LF_STEP(LF_NOT_NULL(context, set));
    *set = NULL;
    const lf_status status = lf_input_read_object(context, path, LF_EIGENVECTOR_FILE, params, read_set, set);
    if (status) {
        lf_eigenvectors_destroy(*set);
        *set = NULL;
    }
    return lf_leave(&frame, status);
}
