#include "qcd/io/formats/scidac.h"

#include "runtime/core/workspace.h"

#include <inttypes.h>
#include <string.h>

#define FILE_DESCRIPTION "scidac-private-file-xml"
#define FILE_NOTES "scidac-file-xml"
#define DESCRIPTION "scidac-private-record-xml"
#define NOTES "scidac-record-xml"
#define CHECKSUM "scidac-checksum"

static lf_status add_entry(const lf_input *in, lf_catalogue *c, const lf_entry *entry)
{
    /* The room doubles at each power of two. */
    if (!(c->count & (c->count - 1))) {
        lf_entry *more;
        LF_TRY(LF_BORROW(in->file.context, more, c->count ? 2 * c->count : 1));
        for (int i = 0; i < c->count; i++)
            more[i] = c->entries[i];
        c->entries = more;
    }
    c->entries[c->count++] = *entry;
    return LF_OK;
}

/* `next` gathers the records before a binary one. */
static lf_status file_record(const lf_input *in, const lf_lime_record *record, lf_catalogue *c,
                             lf_entry *next)
{
    const struct {
        const char *type;
        lf_lime_data *place;
    } places[] = {{FILE_DESCRIPTION, &c->description},
                  {FILE_NOTES, &c->notes},
                  {LF_ILDG_FORMAT, &c->ildg_format},
                  {LF_GRID_FORMAT, &c->grid_format},
                  {"xlf-info", &c->xlf_info},
                  {DESCRIPTION, &next->description},
                  {NOTES, &next->notes},
                  {CHECKSUM, c->count ? &c->entries[c->count - 1].checksum : NULL}};
    for (int i = 0; i < LF_COUNT(places); i++)
        if (strcmp(record->type, places[i].type) == 0 && places[i].place && !places[i].place->offset)
            *places[i].place = record->data;
    const bool describes_source = strcmp(record->type, "etmc-source-format") == 0;
    if (describes_source || strcmp(record->type, "etmc-propagator-format") == 0) {
        next->etmc_format = record->data;
        next->is_etmc_source = describes_source;
    }
    next->is_etmc |= next->etmc_format.offset || strcmp(record->type, "propagator-type") == 0;
    c->ends_open = !(record->flags & LF_LIME_ENDS);
    c->closes_messages |= !c->ends_open;
    next->is_ildg = strcmp(record->type, LF_ILDG_NUMBERS) == 0;
    if (!next->is_ildg && strcmp(record->type, LF_SCIDAC_NUMBERS) != 0)
        return LF_OK;
    next->numbers = record->data;
    LF_TRY(add_entry(in, c, next));
    *next = (lf_entry){
        .etmc_format = next->etmc_format, .is_etmc = next->is_etmc, .is_etmc_source = next->is_etmc_source};
    return LF_OK;
}

lf_status lf_scidac_catalogue(const lf_input *in, lf_catalogue *c)
{
    lf_lime_record record = {0};
    lf_entry next = {0};
    *c = (lf_catalogue){0};
    for (int records = 0;; records++) {
        LF_TRY(lf_lime_next(in, &record));
        if (!record.data.offset)
            break;
        if (records == LF_MOST_RECORDS)
            return LF_BAD_FILE(in, "the file has more than %d LIME records", LF_MOST_RECORDS);
        LF_TRY(file_record(in, &record, c, &next));
    }
    if (c->count && !next.description.offset)
        return LF_OK;
    return LF_BAD_FILE(in,
                       "the file is cut short or damaged: it lacks a record " LF_ILDG_NUMBERS
                       " or " LF_SCIDAC_NUMBERS "%s",
                       c->count ? " for the last field that it describes" : "");
}

/* Grid may leave out the records of the whole file. Its own has an <elem> for each extent. */
static lf_status read_grids_dims(lf_input *in, const lf_catalogue *c, int dims[4])
{
    size_t length;
    LF_TRY(lf_lime_fetch_text(in, c->grid_format));
    const char *list = lf_xml_contents(in->text, "dimension", &length), *at = list;
    int count = 0;
    for (const char *next; (next = lf_xml_find(at, "elem")) && *next && next < list + length; at = next)
        if (count++ < 4)
            LF_TRY(lf_xml_integers(in, at, "elem", 1, 1, INT_MAX, &dims[count - 1]));
    return !count || count == 4 ? LF_OK
                                : LF_BAD_FILE(in, "the lattice has %d dimensions; only 4 can be read", count);
}

lf_status lf_scidac_dims(lf_input *in, const lf_catalogue *c, int dims[4])
{
    int axes = 4, volume_format = 0, files = 1;
    LF_TRY(lf_lime_fetch_text(in, c->description));
    LF_TRY(lf_xml_integers(in, in->text, "spacetime", 1, 1, INT_MAX, &axes));
    LF_TRY(lf_xml_integers(in, in->text, "volfmt", 1, 0, INT_MAX, &volume_format));
    LF_TRY(lf_xml_integers(in, in->text, "multifile", 1, 0, INT_MAX, &files));
    if (axes != 4)
        return LF_BAD_FILE(in, "the lattice has %d dimensions; only 4 can be read", axes);
    if (volume_format || files > 1)
        return LF_BAD_FILE(in, "%s is %d: this is one part of a set of files; join them into a single file",
                           volume_format ? "<volfmt>" : "<multifile>", volume_format ? volume_format : files);
    LF_TRY(lf_xml_integers(in, in->text, "dims", 4, 1, INT_MAX, dims));
    return dims[0] ? LF_OK : read_grids_dims(in, c, dims);
}

static lf_status read_slices(const lf_input *in, const int dims[4], lf_section *section)
{
    int lower[4] = {0}, upper[4] = {-1};
    LF_TRY(lf_xml_integers(in, in->text, "hyperlower", 4, 0, INT_MAX - 1, lower));
    LF_TRY(lf_xml_integers(in, in->text, "hyperupper", 4, 0, INT_MAX - 1, upper));
    if (upper[0] < 0)
        return LF_OK;
    bool are_slices = lower[3] <= upper[3] && upper[3] < dims[3];
    for (int mu = 0; mu < 3; mu++)
        are_slices &= !lower[mu] && upper[mu] == dims[mu] - 1;
    if (!are_slices)
        return LF_BAD_FILE(in,
                           "a field covers the sites from %d,%d,%d,%d to %d,%d,%d,%d; only whole time slices "
                           "of the lattice can be read",
                           lower[0], lower[1], lower[2], lower[3], upper[0], upper[1], upper[2], upper[3]);
    section->first_slice = lower[3];
    section->slices = (upper[3] + 1 - lower[3]) % dims[3];
    return LF_OK;
}

static lf_status read_description(const lf_input *in, lf_description *d)
{
    const char *xml = in->text;
    const lf_xml_value precision = lf_xml_text(xml, "precision");
    int record_type = 0;
    *d = (lf_description){.datatype = lf_xml_text(xml, "datatype"),
                          .precision = strcasecmp(precision.text, "D") == 0   ? LF_DOUBLE
                                       : strcasecmp(precision.text, "F") == 0 ? LF_SINGLE
                                                                              : LF_PRECISION_DEFAULT};
    if (*precision.text && !d->precision)
        return LF_BAD_FILE(in, "the <datatype> \"%s\" has the <precision> \"%s\"; allowed: F or D",
                           d->datatype.text, precision.text);
    LF_TRY(lf_xml_integers(in, xml, "colors", 1, 0, INT_MAX, &d->colours));
    LF_TRY(lf_xml_integers(in, xml, "datacount", 1, 0, INT_MAX, &d->count));
    LF_TRY(lf_xml_integers(in, xml, "typesize", 1, 0, INT_MAX, &d->type_bytes));
    LF_TRY(lf_xml_integers(in, xml, "globaldata", 1, 0, INT_MAX, &record_type));
    LF_TRY(lf_xml_integers(in, xml, "recordtype", 1, 0, INT_MAX, &record_type));
    d->is_global = record_type == 1;
    return LF_OK;
}

/* Writers name the type as they please, so only the numbers count. */
bool lf_scidac_describes_links(const lf_description *d)
{
    const int64_t site_bytes = (int64_t)d->count * d->type_bytes;
    if (d->is_global || !d->precision || d->colours > LF_MAX_LINK_NC)
        return false;
    return d->colours ? (d->count == 4 || d->count == 1) &&
                            site_bytes == 8 * d->colours * d->colours * lf_real_bytes(d->precision)
                      : d->count == 4;
}

/* Only ILDG's and tmLQCD's layouts may lack a checksum. In those, LIME's end-of-message flags are the only
 * way, though an unreliable one, to tell such a file from one that was cut just before its checksum. */
static lf_status read_checksum(lf_input *in, const lf_catalogue *c, const lf_entry *entry, lf_checksum *sum)
{
    if (!entry->checksum.offset) {
        const bool is_last = entry == &c->entries[c->count - 1];
        if ((entry->is_ildg || entry->is_etmc) &&
            !(is_last && c->ends_open && (c->closes_messages || entry->description.offset)))
            return LF_OK;
        return lf_input_mismatch(in, &(lf_error){.message = "no record " CHECKSUM " follows the data"},
                                 "the file is cut short or damaged");
    }
    sum->kind = LF_SCIDAC_SUMS;
    LF_TRY(lf_lime_fetch_text(in, entry->checksum));
    LF_TRY(lf_parse_checksum(in, "<suma>", lf_xml_text(in->text, "suma").text, &sum->words[0]));
    return lf_parse_checksum(in, "<sumb>", lf_xml_text(in->text, "sumb").text, &sum->words[1]);
}

lf_status lf_scidac_describe(lf_input *in, const lf_catalogue *c, const lf_entry *entry, const int dims[4],
                             lf_description *description, lf_section *section)
{
    *section = (lf_section){entry->numbers.offset, entry->numbers.bytes, .encoding.is_big_endian = true};
    LF_TRY(lf_lime_fetch_text(in, entry->description));
    LF_TRY(read_description(in, description));
    LF_TRY(read_slices(in, dims, section));
    return read_checksum(in, c, entry, &section->checksum);
}

void lf_scidac_print_file(lf_text *out, const int dims[4], lf_text *notes)
{
    lf_text xml = {0};
    lf_text_print(&xml,
                  LF_XML_DECLARATION "<scidacFile><version>1.1</version><spacetime>4</spacetime>"
                                     "<dims>%d %d %d %d </dims><volfmt>0</volfmt></scidacFile>",
                  dims[0], dims[1], dims[2], dims[3]);
    lf_lime_print_text(out, FILE_DESCRIPTION, LF_LIME_BEGINS, &xml);
    lf_lime_print_text(out, FILE_NOTES, LF_LIME_ENDS, notes);
}

void lf_scidac_print_entry(lf_text *out, const lf_encoding *e, lf_text *notes)
{
    const char letter = e->precision == LF_DOUBLE ? 'D' : 'F';
    const bool is_links = e->kind == LF_LINKS;
    lf_text xml = {0};
    lf_text_print(&xml,
                  LF_XML_DECLARATION
                  "<scidacRecord><version>1.1</version><date>unknown</date><recordtype>0</recordtype>"
                  "<datatype>%s_%c%d_%s</datatype><precision>%c</precision><colors>%d</colors>"
                  "<spins>%d</spins><typesize>%zu</typesize><datacount>%d</datacount></scidacRecord>",
                  is_links ? "QDP" : "USQCD", letter, e->nc,
                  is_links       ? "ColorMatrix"
                  : e->rows == 1 ? "ColorVector"
                                 : "DiracFermion",
                  letter, e->nc, is_links ? 1 : e->rows, lf_encoding_record_bytes(e), lf_encoding_records(e));
    lf_lime_print_text(out, DESCRIPTION, LF_LIME_BEGINS, &xml);
    lf_lime_print_text(out, NOTES, 0, notes);
}

void lf_scidac_print_checksum(lf_text *out, const lf_checksum *sum)
{
    lf_text xml = {0};
    lf_text_print(&xml,
                  LF_XML_DECLARATION "<scidacChecksum><version>1.0</version><suma>%08" PRIx32
                                     "</suma><sumb>%08" PRIx32 "</sumb></scidacChecksum>",
                  sum->words[0], sum->words[1]);
    lf_lime_print_text(out, CHECKSUM, LF_LIME_ENDS, &xml);
}
