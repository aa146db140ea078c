#include "qcd/io/formats/lime_metadata.h"

#include "qcd/io/formats/metadata.h"

#include <ctype.h>
#include <string.h>

/* The keys of the records' contents. That of another code's own record ends in a number from 1, and its
 * value is the type, a line feed and the data. */
#define FILE_NOTES "SCIDAC_FILE_XML"
#define LINK_NOTES "SCIDAC_RECORD_XML"
#define LOGICAL_NAME "ILDG_DATA_LFN"
#define OTHER_RECORD "LIME_RECORD_"
enum { MOST_OTHER_RECORDS = 64 };

#define NAME_RECORD "ildg-data-lfn"
/* Our own, for the lines that no other record has a place for. */
#define LINES_RECORD "latforge-metadata"

/* What is written for want of anything else. Some readers need a logical file name, though only a catalogue
 * can give a real one. */
#define NO_TITLE LF_XML_DECLARATION "<title>Gauge configuration written by latforge</title>"
#define NO_INFO "latforge"
#define NO_NAME "lfn://"

/* The standard records have their own places. Grid's state the precision and the norm of the old bytes. */
static bool is_carried_as_it_is(const char *type)
{
    static const char *const starts[] = {"scidac-",    "ildg-format",  LF_ILDG_NUMBERS,    NAME_RECORD,
                                         LINES_RECORD, LF_GRID_FORMAT, "FieldNormMetaData"};
    for (int i = 0; i < LF_COUNT(starts); i++)
        if (strncmp(type, starts[i], strlen(starts[i])) == 0)
            return false;
    return true;
}

/* The contents of <info>, if the XML is USQCD's for links; else NULL. */
static const char *usqcd_info(const char *xml, size_t *length)
{
    const char *usqcd = lf_xml_find(xml, "usqcdInfo");
    return usqcd ? lf_xml_contents(usqcd, "info", length) : NULL;
}

static lf_status add_text_record(lf_input *in, lf_lime_data data, const char *key, const char *placeholder)
{
    LF_TRY(lf_input_fetch(in, data.offset, data.bytes));
    size_t count = in->text_bytes, info_bytes;
    while (count && !in->text[count - 1])
        count--;
    const char *info = usqcd_info(in->text, &info_bytes);
    const bool has_no_info = info && info_bytes == strlen(NO_INFO) && memcmp(info, NO_INFO, info_bytes) == 0;
    if (data.bytes > LF_TEXT_BYTES)
        in->has_more_metadata = true;
    else if (!has_no_info && strcmp(in->text, placeholder) != 0)
        lf_metadata_add_bytes(in, key, in->text, count);
    return LF_OK;
}

static lf_status add_lines(lf_input *in, lf_lime_data data)
{
    LF_TRY(lf_lime_fetch_text(in, data));
    in->has_more_metadata |= data.bytes > LF_TEXT_BYTES;
    for (char *line = in->text, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *key, *value;
        lf_split_line(line, end, &key, &value);
        lf_metadata_add_line(in, key, value ? value : "");
    }
    return LF_OK;
}

/* Grid keeps the keys of a NERSC header as elements in lower case. */
static lf_status add_grids_keys(lf_input *in, lf_lime_data data)
{
    static const char *const elements[] = {"ensemble_id",      "ensemble_label", "sequence_number", "creator",
                                           "creator_hardware", "creation_date",  "archive_date"};
    LF_TRY(lf_lime_fetch_text(in, data));
    for (int i = 0; i < LF_COUNT(elements); i++) {
        char key[32] = "";
        size_t length;
        for (int k = 0; elements[i][k]; k++)
            key[k] = (char)(elements[i][k] == '_' ? '_' : elements[i][k] - 'a' + 'A');
        const char *contents = lf_xml_contents(in->text, elements[i], &length);
        lf_text line = {0};
        lf_text_print(&line, "%.*s", (int)length, contents);
        for (size_t k = 0; k < line.length; k++)
            line.data[k] = (char)(iscntrl((unsigned char)line.data[k]) ? ' ' : line.data[k]);
        while (line.length && line.data[line.length - 1] == ' ')
            line.data[--line.length] = 0;
        lf_metadata_add_line(in, key, lf_text_string(&line));
        in->origin->metadata.failed |= line.failed;
        lf_text_free(&line);
    }
    return LF_OK;
}

typedef struct {
    char text[sizeof OTHER_RECORD + 12];
} record_key;

static record_key key_of_record(int number)
{
    record_key key;
    snprintf(key.text, sizeof key.text, OTHER_RECORD "%d", number);
    return key;
}

static lf_status add_other_record(lf_input *in, const lf_lime_record *record, int number)
{
    if (number > MOST_OTHER_RECORDS || record->data.bytes > LF_TEXT_BYTES) {
        in->has_more_metadata = true;
        return LF_OK;
    }
    LF_TRY(lf_input_fetch(in, record->data.offset, record->data.bytes));
    lf_text both = {0};
    lf_text_print(&both, "%s\n", record->type);
    lf_text_append(&both, in->text, in->text_bytes);
    const lf_status status = lf_text_check(&both, &in->file.context->error);
    if (!status)
        lf_metadata_add_bytes(in, key_of_record(number).text, both.data, both.length);
    lf_text_free(&both);
    return status;
}

lf_status lf_lime_read_metadata(lf_input *in, const lf_catalogue *c)
{
    LF_TRY(add_text_record(in, c->notes, FILE_NOTES, NO_TITLE));
    LF_TRY(add_text_record(in, c->entries->notes, LINK_NOTES, ""));
    LF_TRY(add_grids_keys(in, c->grid_format));
    lf_lime_record record = {0};
    int others = 0, names = 0, lists = 0;
    for (;;) {
        LF_TRY(lf_lime_next(in, &record));
        if (!record.data.offset)
            return LF_OK;
        if (strcmp(record.type, NAME_RECORD) == 0 && !names++)
            LF_TRY(add_text_record(in, record.data, LOGICAL_NAME, NO_NAME));
        else if (strcmp(record.type, LINES_RECORD) == 0 && !lists++)
            LF_TRY(add_lines(in, record.data));
        else if (is_carried_as_it_is(record.type))
            LF_TRY(add_other_record(in, &record, ++others));
    }
}

void lf_lime_print_file_notes(const lf_header *header, lf_text *notes)
{
    if (!lf_metadata_get_bytes(header->metadata, FILE_NOTES, notes))
        lf_text_print(notes, NO_TITLE);
}

void lf_lime_print_link_notes(const lf_header *header, lf_text *notes)
{
    lf_text kept = {0};
    size_t length = strlen(NO_INFO);
    const char *info = lf_metadata_get_bytes(header->metadata, LINK_NOTES, &kept)
                           ? usqcd_info(lf_text_string(&kept), &length)
                           : NO_INFO;
    if (info)
        lf_text_print(notes,
                      LF_XML_DECLARATION "<usqcdInfo><version>1.0</version><plaq>%s</plaq><linktr>%s</linktr>"
                                         "<info>%.*s</info></usqcdInfo>",
                      header->means[LF_MEAN_PLAQUETTE].text, header->means[LF_MEAN_LINK_TRACE].text,
                      (int)length, info);
    else
        lf_text_append(notes, lf_text_string(&kept), kept.length);
    notes->failed |= kept.failed;
    lf_text_free(&kept);
}

void lf_lime_print_logical_name(const lf_header *header, lf_text *out)
{
    lf_text name = {0};
    if (!lf_metadata_get_bytes(header->metadata, LOGICAL_NAME, &name))
        lf_text_print(&name, NO_NAME);
    lf_lime_print_text(out, NAME_RECORD, 0, &name);
}

static void print_other_record(const lf_header *header, int number, lf_text *out)
{
    lf_text both = {0};
    lf_metadata_get_bytes(header->metadata, key_of_record(number).text, &both);
    const char *newline = strchr(lf_text_string(&both), '\n');
    char type[LF_LIME_TYPE_BYTES];
    snprintf(type, sizeof type, "%.*s", (int)strcspn(lf_text_string(&both), "\n"), lf_text_string(&both));
    if (newline && is_carried_as_it_is(type))
        lf_lime_print_record(out, type, LF_LIME_BEGINS | LF_LIME_ENDS,
                             (lf_piece){newline + 1, both.length - (size_t)(newline + 1 - both.data)});
    out->failed |= both.failed;
    lf_text_free(&both);
}

/* They come last, where no reader that expects QIO's order meets them on its way to the links. */
void lf_lime_print_other_metadata(const lf_header *header, bool is_ildg, lf_text *out)
{
    const char *const placed[] = {FILE_NOTES " ", LINK_NOTES " ", OTHER_RECORD,
                                  is_ildg ? LOGICAL_NAME " " : NULL, NULL};
    lf_text lines = {0};
    for (int number = 1; number <= MOST_OTHER_RECORDS; number++)
        print_other_record(header, number, out);
    lf_metadata_print(header->metadata, placed, &lines);
    if (lines.length || lines.failed)
        lf_lime_print_text(out, LINES_RECORD, LF_LIME_BEGINS | LF_LIME_ENDS, &lines);
}
