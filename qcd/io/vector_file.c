#include "qcd/io/vector_file.h"

#include "qcd/io/output.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <string.h>
#include <zlib.h>

#define CRC_TAG "<crc32>"

static int vectors_in_field(const lf_field_params *vectors)
{
    return vectors->parity == LF_BOTH ? 1 : 2;
}

static int vectors_from(const lf_field_params *vectors, int first)
{
    return first + 1 < vectors->count ? vectors_in_field(vectors) : 1;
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
    for (int i = 0; i < vectors_from(&vectors->params, first); i++) {
        lf_field part, vector = lf_field_member(vectors, first + i);
        LF_TRY(part_of(plain, vectors->params.parity, i, &part));
        LF_TRY(is_reading ? lf_field_copy(&vector, &part) : lf_field_copy(&part, &vector));
    }
    return LF_OK;
}

static lf_status borrow_plain(const lf_field *vectors, lf_field **plain)
{
    const lf_field member = lf_field_member(vectors, 0);
    return lf_borrow_like(&member, LF_DOUBLE, LF_BOTH, plain);
}

static unsigned long crc_of(const char *text, size_t length)
{
    return crc32_z(0, (const unsigned char *)text, length);
}

static void print_crc(lf_text *notes)
{
    lf_text_print(notes, CRC_TAG "%08lx</crc32>", crc_of(notes->data, notes->length));
}

typedef struct {
    const lf_vector_writer *what;
    lf_field *plain;
    int first; /* of the vectors in the field being written */
} writer;

static void print_file_notes(const lf_vector_writer *w, lf_text *notes)
{
    const lf_field_params *v = &w->vectors->params;
    lf_text_print(notes,
                  LF_XML_DECLARATION
                  "<%s><version>%d</version><count>%d</count><parity>%s</parity><storage>%s</storage>",
                  w->type->element, w->type->version, v->count, lf_vocabulary_name(&lf_parities, v->parity),
                  lf_vocabulary_name(&lf_precisions, v->precision));
    if (v->span > 1)
        lf_text_print(notes, "<span>%d</span>", v->span);
    w->print_notes(w->data, notes);
    print_crc(notes);
    lf_text_print(notes, "<description>");
    lf_xml_print_escaped(notes, w->description, strlen(w->description));
    lf_text_print(notes, "</description></%s>", w->type->element);
}

static void print_field_notes(const lf_vector_writer *w, int first, lf_text *notes)
{
    lf_text_print(notes, LF_XML_DECLARATION "<%s>", w->type->field_element);
    if (w->print_field_notes)
        w->print_field_notes(w->data, first, vectors_from(&w->vectors->params, first), notes);
    print_crc(notes);
    lf_text_print(notes, "</%s>", w->type->field_element);
}

static void print_frame(const lf_section *section, const void *data, lf_text *before, lf_text *after)
{
    const writer *w = data;
    lf_text notes = {0};
    if (!w->first) {
        print_file_notes(w->what, &notes);
        lf_scidac_print_file(before, w->plain->lattice->shape.dims, &notes);
    }
    print_field_notes(w->what, w->first, &notes);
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
    const lf_field_params *v = &w->what->vectors->params;
    const lf_section section = {
        .encoding = {LF_SPINOR, v->nc, v->ns, file_precision(v->precision), .is_big_endian = true},
        .checksum.kind = LF_SCIDAC_SUMS};
    int64_t position = 0;
    for (w->first = 0; w->first < v->count; w->first += vectors_in_field(v)) {
        LF_TRY(lf_field_zero(w->plain));
        LF_TRY(transfer(w->what->vectors, w->first, w->plain, false));
        LF_TRY(lf_output_write(draft, &position, section, 0, w->plain, print_frame, w));
    }
    return LF_OK;
}

static lf_status write_file(const char *path, writer *w)
{
    const lf_field *vectors = w->what->vectors;
    lf_context *context = vectors->owned.context;
    const char *description = w->what->description;
    const int64_t facts[] = {vectors->params.count, (int64_t)lf_hash_bytes(description, strlen(description))};
    if (vectors->params.ns != 1 && vectors->params.ns != 4)
        return LF_REFUSE(context, "ns is %d; allowed in a file: 1 or 4", vectors->params.ns);
    if (vectors->params.span > 1 && vectors->params.span > w->what->type->most_span)
        return LF_REFUSE(context, "span is %d; allowed in a file: up to %d", vectors->params.span,
                         w->what->type->most_span);
    LF_TRY(lf_output_agree(context, path, facts, LF_COUNT(facts)));
    LF_TRY(borrow_plain(vectors, &w->plain));
    if (context->rehearsal)
        return transfer(vectors, 0, w->plain, false);
    return lf_output_create(context, path, w->what->type->kind, fill, w);
}

lf_status lf_vector_file_write(const lf_vector_writer *what, const char *path)
{
    return lf_file_prefix_error(what->vectors->owned.context, path,
                                write_file(path, &(writer){.what = what}));
}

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

static lf_status read_word(const lf_input *in, const char *name, const lf_vocabulary *words, int last,
                           int *word)
{
    const lf_xml_value given = lf_xml_text(in->text, name);
    for (*word = 1; *word <= last; ++*word)
        if (strcmp(given.text, lf_vocabulary_name(words, *word)) == 0)
            return LF_OK;
    return LF_BAD_FILE(in, "the file is damaged: <%s> is \"%s\"", name, given.text);
}

static lf_status read_file_notes(lf_vector_reader *r)
{
    const lf_vector_file_type *type = r->type;
    lf_input *in = r->in;
    int version = 0, parity, precision;
    LF_TRY(lf_lime_fetch_text(in, r->catalogue.notes));
    if (!lf_xml_find(in->text, type->element))
        return LF_BAD_FILE(in, "not a file of %s: it has no <%s>", type->contents, type->element);
    LF_TRY(lf_xml_integers(in, in->text, "version", 1, 1, INT_MAX, &version));
    if (version != type->version)
        return LF_BAD_FILE(in, "the %s have version %d of the layout, and this latforge reads %d",
                           type->contents, version, type->version);
    LF_TRY(fetch_notes(in, r->catalogue.notes));
    int span = 1;
    if (type->most_span > 1 && lf_xml_find(in->text, "span"))
        LF_TRY(lf_xml_integers(in, in->text, "span", 1, 1, type->most_span, &span));
    LF_TRY(lf_xml_integers(in, in->text, "count", 1, 1, type->most_vectors * span, &r->vectors.count));
    if (r->vectors.count % span)
        return LF_BAD_FILE(in, "the file is damaged: <span> is %d, for a <count> of %d", span,
                           r->vectors.count);
    r->vectors.span = span;
    LF_TRY(read_word(in, "parity", &lf_parities, LF_BOTH, &parity));
    LF_TRY(read_word(in, "storage", &lf_precisions, LF_HALF, &precision));
    r->vectors.parity = (lf_parity)parity;
    r->vectors.precision = (lf_precision)precision;
    return LF_OK;
}

static lf_status describe_field(lf_vector_reader *r, int number)
{
    lf_field_params *v = &r->vectors;
    lf_section *section = &r->sections[number];
    lf_description d;
    LF_TRY(lf_scidac_describe(r->in, &r->catalogue, &r->catalogue.entries[number], r->dims, &d, section));
    const bool has_colours = d.precision && d.colours >= 1 && d.colours <= LF_MAX_SPINOR_NC;
    const int ns = has_colours ? d.type_bytes / (2 * d.colours * lf_real_bytes(d.precision)) : 0;
    if ((ns != 1 && ns != 4) || section->slices || (number && (d.colours != v->nc || ns != v->ns)))
        return LF_BAD_FILE(r->in, "the file is damaged: field %d holds no vector like the others", number);
    v->nc = d.colours;
    v->ns = ns;
    section->encoding = (lf_encoding){LF_SPINOR, v->nc, ns, d.precision, .is_big_endian = true};
    return lf_input_check_size(r->in, section, r->dims);
}

lf_status lf_vector_file_open(lf_vector_reader *r, const lf_vector_file_type *type, lf_input *in)
{
    *r = (lf_vector_reader){type, in, .vectors.size = sizeof r->vectors};
    if (!lf_lime_recognises(in))
        return in->bytes < 4 ? LF_BAD_FILE(in, "the file is cut short: it does not start with a LIME record")
                             : LF_BAD_FILE(in, "not a file of %s: it does not start with a LIME record",
                                           type->contents);
    LF_TRY(lf_scidac_catalogue(in, &r->catalogue));
    LF_TRY(read_file_notes(r));
    LF_TRY(lf_scidac_dims(in, &r->catalogue, r->dims));
    LF_TRY(lf_input_check_dims(in, r->dims));
    const int each = vectors_in_field(&r->vectors), fields = (r->vectors.count + each - 1) / each;
    if (r->catalogue.count != fields)
        return LF_BAD_FILE(in, "the file is cut short or damaged: it has %d fields, and its %d %s need %d",
                           r->catalogue.count, r->vectors.count, type->contents, fields);
    LF_TRY(LF_BORROW(in->file.context, r->sections, fields));
    for (int i = 0; i < fields; i++)
        LF_TRY(describe_field(r, i));
    in->origin->format = LF_FORMAT_SCIDAC;
    return lf_lime_fetch_text(in, r->catalogue.notes);
}

lf_status lf_vector_file_field_notes(const lf_vector_reader *r, int first, int *count)
{
    *count = vectors_from(&r->vectors, first);
    return fetch_notes(r->in, r->catalogue.entries[first / vectors_in_field(&r->vectors)].notes);
}

lf_status lf_vector_file_read(const lf_vector_reader *r, lf_field *vectors)
{
    lf_input *in = r->in;
    lf_field *plain;
    LF_TRY(borrow_plain(vectors, &plain));
    for (int i = 0; i < r->catalogue.count; i++) {
        lf_scan scan;
        if (!in->file.context->rehearsal) {
            LF_TRY(lf_context_wait(in->file.context));
            LF_TRY(lf_section_read(&in->file, &r->sections[i], in->params.buffer_bytes, plain, true, &scan));
            LF_TRY(lf_input_verify(in, &r->sections[i], plain, &scan));
        }
        LF_TRY(transfer(vectors, i * vectors_in_field(&r->vectors), plain, true));
    }
    return LF_OK;
}
