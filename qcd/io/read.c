/* Reading a gauge file of any format: recognising it, and checking it against its own header. */
#include "qcd/io/read.h"

#include "qcd/io/checksum.h"
#include "qcd/io/formats/format.h"
#include "runtime/core/frame.h"

#include <endian.h>
#include <inttypes.h>
#include <latforge/links.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *signature, *name;
} compressors[] = {{"\x1f\x8b\x08", "gzip"},
                   {"BZh", "bzip2"},
                   {"\xfd"
                    "7zXZ",
                    "xz"},
                   {"\x28\xb5\x2f\xfd", "zstd"}};

static const char *const mean_names[LF_MEANS] = {"plaquette", "link trace"};

static lf_file_kind file_kind_of(lf_field_kind kind)
{
    return kind == LF_LINKS ? LF_GAUGE_FILE : LF_TRANSFORM_FILE;
}

/* Its header is Nc, the extents and the plaquette, all big-endian. */
static bool is_hirep(const lf_input *in)
{
    uint32_t words[5];
    memcpy(words, in->text, sizeof words);
    double link_bytes = 4.0 * be32toh(words[0]) * 2 * sizeof(double);
    for (int i = 0; i < LF_COUNT(words); i++)
        link_bytes *= be32toh(words[i]);
    return link_bytes > 0 && link_bytes + sizeof words + sizeof(double) == (double)in->bytes;
}

static lf_status refuse_unknown(const lf_input *in)
{
    const unsigned char *b = (const unsigned char *)in->text;
    for (int i = 0; i < LF_COUNT(compressors); i++)
        if (memcmp(b, compressors[i].signature, strlen(compressors[i].signature)) == 0)
            return LF_BAD_FILE(in, "the file is compressed by %s; unpack it first", compressors[i].name);
    if (in->bytes < 24)
        return LF_BAD_FILE(in, "the file is cut short: it has %" PRId64 " bytes, too few for any header",
                           in->bytes);
    if (memcmp(b, "\xff\xfe", 2) == 0 || memcmp(b, "\xfe\xff", 2) == 0)
        return LF_BAD_FILE(in, "the file starts as UTF-16 text does; an editor may have saved it so");
    if (is_hirep(in))
        return LF_BAD_FILE(in, "this is a HiRep file, which cannot be read");
    return LF_BAD_FILE(
        in, "not a MILC, NERSC, ILDG, SciDAC or openQCD file: it starts with the bytes %02x %02x %02x %02x",
        b[0], b[1], b[2], b[3]);
}

static lf_status read_header(lf_input *in, lf_header *header)
{
    for (int i = 1; i < LF_FORMATS; i++)
        if (lf_formats[i]->recognises && lf_formats[i]->recognises(in)) {
            in->origin->format = (lf_file_format)i;
            return lf_formats[i]->parse(in, header);
        }
    return refuse_unknown(in);
}

/* Takes the order in which most rows have unit length. Matrices that are not unitary have only their label or
 * their checksum to go by. */
static lf_status settle_byte_order(const lf_input *in, lf_header *header, lf_field *field, lf_scan *scan)
{
    if (scan->unit_share > 0.5 || header->byte_order == LF_BYTES_SHOWN)
        return LF_OK;
    lf_section other = header->section;
    lf_scan trial;
    other.encoding.is_big_endian = !other.encoding.is_big_endian;
    LF_TRY(lf_section_read(&in->file, &other, in->params.buffer_bytes, field, false, &trial));
    bool is_other = trial.unit_share > 0.5;
    if (is_other && header->byte_order == LF_BYTES_CLAIMED)
        lf_input_warn(in, "read as %s-endian, against its header",
                      other.encoding.is_big_endian ? "big" : "little");
    if (!is_other && header->byte_order == LF_BYTES_GUESSED) {
        if (!other.checksum.kind)
            return LF_BAD_FILE(in, "the byte order is unknown: the header has neither that nor a checksum, "
                                   "and neither order gives rows of unit length");
        is_other = lf_checksum_matches(&other, &trial.checksum);
    }
    if (!is_other)
        return LF_OK;
    header->section = other;
    return lf_section_read(&in->file, &other, in->params.buffer_bytes, field, true, scan);
}

/* Even in double, a header may print more digits than its writer's sum had right. */
static bool mean_differs(lf_precision precision, const lf_printed_mean *printed, double mean)
{
    const double rounding = precision == LF_SINGLE ? 1e-6 : 1e-12;
    return *printed->text &&
           !(fabs(mean - printed->value) <= printed->last_digit + rounding * fmax(1, fabs(printed->value)));
}

/* DDalphaAMG's files have openQCD's header and size. Even ignore_checksum must not let one through with its
 * links in the wrong places. */
static lf_status refuse_ddalphaamg(const lf_input *in, const lf_header *header, lf_field *links)
{
    lf_section other = header->section;
    lf_scan scan;
    double plaquette;
    other.encoding.order = LF_BY_SITE_T_FIRST;
    LF_TRY(lf_section_read(&in->file, &other, in->params.buffer_bytes, links, true, &scan));
    LF_TRY(lf_links_plaquette(links, &plaquette, NULL, NULL));
    if (!mean_differs(other.encoding.precision, &header->means[LF_MEAN_PLAQUETTE], plaquette))
        return LF_BAD_FILE(in, "this is a DDalphaAMG file, which cannot be read: its plaquette fits that "
                               "order of the links, not openQCD's");
    return lf_section_read(&in->file, &header->section, in->params.buffer_bytes, links, true, &scan);
}

static lf_status verify_means(const lf_input *in, const lf_header *header, lf_field *links)
{
    const lf_printed_mean *printed = header->means;
    const bool is_openqcd = header->section.encoding.order == LF_BY_ODD_SITE;
    double means[LF_MEANS] = {0};
    if (*printed[LF_MEAN_PLAQUETTE].text || *header->noted_plaquette.text)
        LF_TRY(lf_links_plaquette(links, &means[LF_MEAN_PLAQUETTE], NULL, NULL));
    if (*printed[LF_MEAN_LINK_TRACE].text)
        LF_TRY(lf_links_means(links, &means[LF_MEAN_LINK_TRACE], NULL, NULL));
    /* This record is copied from file to file, and one of them may have been in single precision. */
    if (mean_differs(LF_SINGLE, &header->noted_plaquette, means[LF_MEAN_PLAQUETTE]))
        lf_input_warn(in, "xlf-info has the plaquette %s, and the links give %.15g",
                      header->noted_plaquette.text, means[LF_MEAN_PLAQUETTE]);
    for (int i = 0; i < LF_MEANS; i++) {
        if (!mean_differs(header->section.encoding.precision, &printed[i], means[i]))
            continue;
        lf_error finding;
        if (isnan(printed[i].value) && !is_openqcd) {
            lf_error_set(&finding, "the header has %s for the %s, which is not a number", printed[i].text,
                         mean_names[i]);
            LF_TRY(lf_input_mismatch(in, &finding, "correct it, or pass over it with --ignore-checksum"));
            continue;
        }
        if (is_openqcd)
            LF_TRY(refuse_ddalphaamg(in, header, links));
        lf_error_set(&finding, "%s mismatch: the header has %s, and the links give %.15g", mean_names[i],
                     printed[i].text, means[i]);
        LF_TRY(lf_input_mismatch(in, &finding,
                                 is_openqcd ? "the file is corrupt, or has Schroedinger-functional boundaries"
                                            : "the file is corrupt"));
    }
    return LF_OK;
}

static lf_status read_sound_header(lf_input *in, lf_header *header)
{
    const lf_encoding *e = &header->section.encoding;
    LF_TRY(read_header(in, header));
    if (file_kind_of(e->kind) != in->kind)
        return LF_BAD_FILE(in, "this is %s, not %s", lf_file_kind_name(file_kind_of(e->kind)),
                           lf_file_kind_name(in->kind));
    LF_TRY(lf_input_check_dims(in, header->dims));
    return lf_input_check_size(in, &header->section, header->dims);
}

static lf_status read_shape(lf_input *in, lf_field *unused[2])
{
    (void)unused;
    lf_header header = {0};
    lf_gauge_shape *shape = in->result;
    LF_TRY(read_sound_header(in, &header));
    memcpy(shape->dims, header.dims, sizeof shape->dims);
    shape->nc = header.section.encoding.nc;
    return LF_OK;
}

lf_status lf_gauge_read_shape(lf_context *context, const char *path, const lf_read_params *params,
                              lf_gauge_shape *shape)
{
    lf_frame frame = lf_enter(context, __func__);
    return lf_leave(&frame, lf_input_read_object(context, path, LF_GAUGE_FILE, params, read_shape, shape));
}

static lf_status read_field(lf_input *in, lf_field *fields[2])
{
    lf_field **field = &fields[0];
    lf_header header = {0};
    const lf_encoding *e = &header.section.encoding;
    LF_TRY(read_sound_header(in, &header));

    const lf_field_params params = {sizeof params, e->kind, e->nc, .contents = LF_UNINITIALISED};
    lf_lattice *lattice;
    lf_scan scan;
    LF_TRY(lf_lattice_get(in->file.context, header.dims, &lattice));
    LF_TRY(lf_field_create(lattice, &params, field));
    in->origin->precision = e->precision;
    in->origin->rows = e->rows;
    if (in->file.context->rehearsal)
        return LF_OK;
    LF_TRY(lf_section_read(&in->file, &header.section, in->params.buffer_bytes, *field, true, &scan));
    LF_TRY(settle_byte_order(in, &header, *field, &scan));
    LF_TRY(lf_input_verify(in, &header.section, *field, &scan));
    LF_TRY(verify_means(in, &header, *field));
    if (scan.unit_share < 1)
        lf_input_warn(in, "not unitary: %.3g%% of the rows are not of unit length",
                      100 * (1 - scan.unit_share));
    if (in->has_more_metadata)
        lf_input_warn(in, "the file has more metadata than can be carried over into another");
    in->report.has_open_time = scan.has_open_time;
    return LF_OK;
}

static lf_status read_file(lf_context *context, const char *path, lf_file_kind kind,
                           const lf_read_params *params, lf_field **field, lf_read_report *report)
{
    lf_field *fields[2] = {0};
    const lf_status status = lf_input_read(context, path, kind, params, read_field, fields, report);
    *field = fields[0];
    return status;
}

lf_status lf_gauge_read(lf_context *context, const char *path, const lf_read_params *params, lf_field **links,
                        lf_read_report *report)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    LF_STEP(LF_NOT_NULL(context, links));
    return lf_leave(&frame, read_file(context, path, LF_GAUGE_FILE, params, links, report));
}

lf_status lf_transform_read(lf_context *context, const char *path, const lf_read_params *params, lf_field **g,
                            lf_read_report *report)
{
    LF_TRY(lf_context_ready(context));
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    LF_STEP(LF_NOT_NULL(context, g));
    return lf_leave(&frame, read_file(context, path, LF_TRANSFORM_FILE, params, g, report));
}
