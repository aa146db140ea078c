/* LIME files as lists of records. */
#include "tests/support/stored.h"

#include <unistd.h>
#include <zlib.h>

record text_record(const char *type, const char *content)
{
    return (record){type, 0, {text("%s", content), strlen(content)}};
}

record checksum_record(blob data, size_t site_bytes, size_t first)
{
    uint64_t sums[2] = {0, 0};
    for (size_t i = 0; i < data.count / site_bytes; i++)
        for (int k = 0; k < 2; k++)
            sums[k] ^= (uint64_t)crc32_z(0, (unsigned char *)data.bytes + i * site_bytes, site_bytes)
                       << (first + i) % (k ? 31 : 29);
    return text_record("scidac-checksum",
                       text("<scidacChecksum><suma>%x</suma><sumb>%x</sumb></scidacChecksum>",
                            (uint32_t)(sums[0] ^ sums[0] >> 32), (uint32_t)(sums[1] ^ sums[1] >> 32)));
}

static size_t padded(size_t count)
{
    return (count + 7) / 8 * 8;
}

records records_at(const char *path)
{
    const blob file = blob_at(path);
    records list = {0};
    record *r = list.at;
    for (size_t at = 0; at < file.count; at += LIME_HEADER + padded(r++->data.count)) {
        const unsigned char *header = (unsigned char *)file.bytes + at;
        expect_true(r < list.at + COUNT(list.at) - 1 && memcmp(header, "\x45\x67\x89\xab\0\1", 6) == 0);
        *r = (record){file.bytes + at + 16, header[6] << 8 | header[7], {0}};
        for (int i = 8; i < 16; i++)
            r->data.count = r->data.count << 8 | header[i];
        r->data = joined((blob){file.bytes + at + LIME_HEADER, r->data.count}, (blob){"", 0});
    }
    return list;
}

size_t record_count(const records *list)
{
    size_t count = 0;
    while (list->at[count].type)
        count++;
    return count;
}

blob packed(const records *list)
{
    blob file = {0};
    for (const record *r = list->at; r->type; r++)
        file.count += LIME_HEADER + padded(r->data.count);
    char *next = file.bytes = scratch(file.count + 1, 1);
    for (const record *r = list->at; r->type; next += LIME_HEADER + padded(r++->data.count)) {
        memcpy(next, (unsigned char[]){0x45, 0x67, 0x89, 0xab, 0, 1, (unsigned char)(r->flags >> 8)}, 7);
        for (int i = 0; i < 8; i++)
            next[15 - i] = (char)(r->data.count >> 8 * i);
        memcpy(next + 16, r->type, strlen(r->type) + 1);
        memcpy(next + LIME_HEADER, r->data.bytes, r->data.count);
    }
    return file;
}

static size_t record_place(const records *list, const char *type)
{
    size_t place = 0;
    while (list->at[place].type && strcmp(list->at[place].type, type) != 0)
        place++;
    expect(list->at[place].type, "no record %s", type);
    return place;
}

records with_record(records list, size_t place, record added)
{
    memmove(list.at + place + 1, list.at + place, (record_count(&list) - place) * sizeof added);
    list.at[place] = added;
    return list;
}

records without_record(records list, const char *type)
{
    const size_t place = record_place(&list, type);
    memmove(list.at + place, list.at + place + 1, (record_count(&list) - place) * sizeof *list.at);
    return list;
}

records edited_record(records list, const char *type, const char *from, const char *to)
{
    record *r = &list.at[record_place(&list, type)];
    r->data = text_record(type, replaced(r->data.bytes, from, to)).data;
    return list;
}

void expect_damage_caught(const char *path, lf_status (*read)(const char *path, const lf_read_params *params))
{
    const records list = records_at(path);
    const blob file = blob_at(path);
    const char *damaged = temporary("damaged");
    uint64_t seed = 7;
    size_t start = 0;
    expect_ok(read(path, NULL));
    for (const record *r = list.at; r->type; start += LIME_HEADER + padded(r++->data.count)) {
        const size_t data = start + LIME_HEADER,
                     cuts[] = {data + r->data.count - 1, data, data - 1, start + 4, start + 1, start};
        write_file(damaged, file.bytes, file.count);
        for (size_t i = 0; i < COUNT(cuts); i++) {
            expect_true(truncate(damaged, (off_t)cuts[i]) == 0);
            expect_error(read(damaged, NULL), LF_ERR_INPUT, "cut short");
        }
        for (int trial = 0; trial < 8 && strstr(r->type, "binary-data"); trial++) {
            char *byte = file.bytes + data + random_bits(&seed) % r->data.count;
            *byte = (char)(*byte ^ 1 << trial);
            expect_error(read(write_file(damaged, file.bytes, file.count), NULL), LF_ERR_INPUT,
                         "checksum mismatch");
            *byte = (char)(*byte ^ 1 << trial);
        }
    }
}
