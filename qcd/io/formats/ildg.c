/* Gauge fields in LIME: ILDG, and SciDAC, which is the same without ILDG's records. */
#include "qcd/io/formats/lime_metadata.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static lf_status read_dims(lf_input *in, const lf_catalogue *c, int dims[4])
{
    static const char *const names[] = {"lx", "ly", "lz", "lt"};
    LF_TRY(lf_scidac_dims(in, c, dims));
    LF_TRY(lf_lime_fetch_text(in, c->ildg_format));
    for (int mu = 0; mu < 4; mu++) {
        const int before = dims[mu];
        LF_TRY(lf_xml_integers(in, in->text, names[mu], 1, 1, INT_MAX, &dims[mu]));
        if (before && before != dims[mu])
            return LF_BAD_FILE(in, "the records disagree: <%s> is %d, and <dims> has %d", names[mu], dims[mu],
                               before);
        dims[mu] = dims[mu] ? dims[mu] : in->params.dims[mu];
        if (!dims[mu])
            return LF_BAD_FILE(in, "the file does not give its extents; supply them with --dims X,Y,Z,T, or "
                                   "as dims in the library");
    }
    return lf_input_check_dims(in, dims);
}

static lf_status read_group(const lf_input *in, int *nc)
{
    const lf_xml_value field = lf_xml_text(in->text, "field");
    char *end = NULL;
    const long number = strncasecmp(field.text, "su", 2) == 0 ? strtol(field.text + 2, &end, 10) : 0;
    if (*field.text && (number < 2 || number > LF_MAX_LINK_NC || strcasecmp(end, "gauge") != 0))
        return LF_BAD_FILE(in, "<field> is \"%s\"; allowed: suNgauge, with N from 2 to %d", field.text,
                           LF_MAX_LINK_NC);
    *nc = (int)number;
    return LF_OK;
}

/* What the record does not give stays zero. */
static lf_status read_ildg_format(lf_input *in, const lf_catalogue *c, lf_encoding *e)
{
    int bits = 0;
    LF_TRY(lf_lime_fetch_text(in, c->ildg_format));
    LF_TRY(read_group(in, &e->nc));
    LF_TRY(lf_xml_integers(in, in->text, "rows", 1, 1, LF_MAX_LINK_NC, &e->rows));
    LF_TRY(lf_xml_integers(in, in->text, "precision", 1, 0, INT_MAX, &bits));
    if (bits && bits != 32 && bits != 64)
        return LF_BAD_FILE(in, "<precision> is %d; allowed: 32 or 64", bits);
    e->precision = bits == 64 ? LF_DOUBLE : bits == 32 ? LF_SINGLE : LF_PRECISION_DEFAULT;
    return LF_OK;
}

/* The size fixes what the records leave open. No square is twice another, so it can fix both. */
static lf_status infer_encoding(const lf_input *in, lf_header *header)
{
    lf_section trial = header->section;
    const lf_encoding known = trial.encoding;
    lf_encoding *e = &trial.encoding;
    for (e->precision = LF_DOUBLE; e->precision <= LF_SINGLE; e->precision++)
        for (e->nc = 2; e->nc <= LF_MAX_LINK_NC; e->nc++) {
            e->rows = known.rows ? known.rows : e->nc;
            if ((known.precision && known.precision != e->precision) || (known.nc && known.nc != e->nc) ||
                (e->rows != e->nc && e->rows != e->nc - 1))
                continue;
            if ((known.precision && known.nc) || lf_section_bytes(&trial, header->dims) == trial.bytes) {
                header->section = trial;
                return LF_OK;
            }
        }
    if (known.nc && known.rows && known.rows != known.nc && known.rows != known.nc - 1)
        return LF_BAD_FILE(in, "<rows> is %d; allowed for SU(%d): %d or %d", known.rows, known.nc,
                           known.nc - 1, known.nc);
    const int *d = header->dims;
    return LF_BAD_FILE(in, "%" PRId64 " bytes of data are not the links of a %dx%dx%dx%d lattice in any %s",
                       trial.bytes, d[0], d[1], d[2], d[3],
                       known.nc          ? "precision"
                       : known.precision ? "SU(N)"
                                         : "SU(N) and precision");
}

static lf_status read_encoding(lf_input *in, const lf_catalogue *c, lf_header *header)
{
    const lf_entry *entry = c->entries;
    lf_encoding *e = &header->section.encoding;
    lf_description d;
    LF_TRY(lf_scidac_describe(in, c, entry, header->dims, &d, &header->section));
    /* Grid gives ILDG's name to the data of any field, so only ILDG's own description outranks SciDAC's. */
    const bool is_described = entry->is_ildg ? !c->ildg_format.offset && d.precision && d.type_bytes
                                             : entry->description.offset != 0;
    if ((is_described && !lf_scidac_describes_links(&d)) || header->section.slices)
        return LF_BAD_FILE(in, "the first field is no gauge configuration: its <datatype> is \"%s\"",
                           d.datatype.text);
    e->kind = LF_LINKS;
    LF_TRY(read_ildg_format(in, c, e));
    if (e->precision && d.precision && e->precision != d.precision)
        return LF_BAD_FILE(in, "the records disagree: one has single precision, and one double");
    if (e->nc && lf_scidac_describes_links(&d) && d.colours >= 2 && d.colours != e->nc)
        return LF_BAD_FILE(in, "the records disagree: <field> is SU(%d), and <colors> is %d", e->nc,
                           (int)d.colours);
    e->precision = e->precision ? e->precision : d.precision;
    e->nc = e->nc || !lf_scidac_describes_links(&d) || d.colours < 2 ? e->nc : d.colours;
    return infer_encoding(in, header);
}

static lf_status read_means(lf_input *in, const lf_catalogue *c, lf_header *header)
{
    LF_TRY(lf_lime_fetch_text(in, c->entries->notes));
    const char *info = lf_xml_find(in->text, "usqcdInfo");
    header->means[LF_MEAN_PLAQUETTE] = lf_parse_mean(lf_xml_text(info, "plaq").text);
    header->means[LF_MEAN_LINK_TRACE] = lf_parse_mean(lf_xml_text(info, "linktr").text);
    LF_TRY(lf_lime_fetch_text(in, c->xlf_info));
    const char *line = strstr(in->text, "plaquette");
    char number[41];
    if (line && sscanf(line, "plaquette = %40[^ ,\t\r\n]", number) == 1)
        header->noted_plaquette = lf_parse_mean(number);
    return LF_OK;
}

static lf_status parse(lf_input *in, lf_header *header)
{
    lf_catalogue catalogue;
    const lf_catalogue *c = &catalogue;
    LF_TRY(lf_scidac_catalogue(in, &catalogue));
    if (c->entries->is_etmc && !c->entries->is_ildg)
        return LF_BAD_FILE(in, "this is a propagator in tmLQCD's layout, not a gauge configuration");
    in->origin->format = c->entries->is_ildg ? LF_FORMAT_ILDG : LF_FORMAT_SCIDAC;
    LF_TRY(read_dims(in, c, header->dims));
    LF_TRY(read_encoding(in, c, header));
    in->report.fields_left = c->count - 1;
    if (c->count > 1)
        lf_input_warn(in, "the file has %d binary records, and only the first was read", c->count);
    LF_TRY(lf_lime_read_metadata(in, c));
    return read_means(in, c, header);
}

static void print_scidac_records(const lf_header *header, lf_text *before, lf_text *after)
{
    lf_text notes = {0};
    lf_lime_print_file_notes(header, &notes);
    lf_scidac_print_file(before, header->dims, &notes);
    lf_lime_print_link_notes(header, &notes);
    lf_scidac_print_entry(before, &header->section.encoding, &notes);
    lf_scidac_print_checksum(after, &header->section.checksum);
}

static void print_scidac(const lf_header *header, lf_text *before, lf_text *after)
{
    print_scidac_records(header, before, after);
    lf_lime_print_header(before, LF_SCIDAC_NUMBERS, 0, header->section.bytes);
    lf_lime_print_other_metadata(header, false, after);
}

static void print_ildg(const lf_header *header, lf_text *before, lf_text *after)
{
    const lf_encoding *e = &header->section.encoding;
    const int *d = header->dims;
    lf_text text = {0};
    print_scidac_records(header, before, after);
    lf_text_print(&text,
                  LF_XML_DECLARATION
                  "<ildgFormat xmlns=\"http://www.lqcd.org/ildg\" "
                  "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" "
                  "xsi:schemaLocation=\"http://www.lqcd.org/ildg/filefmt.xsd\"><version>1.0</version>"
                  "<field>su%dgauge</field><precision>%d</precision>"
                  "<lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></ildgFormat>",
                  e->nc, 8 * lf_real_bytes(e->precision), d[0], d[1], d[2], d[3]);
    lf_lime_print_text(before, LF_ILDG_FORMAT, 0, &text);
    lf_lime_print_logical_name(header, before);
    lf_lime_print_header(before, LF_ILDG_NUMBERS, 0, header->section.bytes);
    lf_lime_print_other_metadata(header, true, after);
}

const lf_format lf_ildg_format = {.name = "ildg",
                                  .title = "ILDG",
                                  .recognises = lf_lime_recognises,
                                  .parse = parse,
                                  .is_big_endian = true,
                                  .has_means = true,
                                  .checksum = LF_SCIDAC_SUMS,
                                  .print = print_ildg};

const lf_format lf_scidac_format = {.name = "scidac",
                                    .title = "SciDAC",
                                    .is_big_endian = true,
                                    .has_means = true,
                                    .checksum = LF_SCIDAC_SUMS,
                                    .print = print_scidac};
