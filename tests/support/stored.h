/* For the tests of files: the bytes of fields and of LIME records, made without the library's writer. */
#ifndef TESTS_STORED_H
#define TESTS_STORED_H

#include "tests/support/support.h"

extern const int usual_dims[4];
lf_lattice *usual_lattice(void);
/* The same on any grid. */
lf_field *random_links(int nc);

typedef struct {
    char *bytes;
    size_t count;
} blob;

blob blob_at(const char *path);
blob joined(blob a, blob b);
/* Into the test's file "sample". */
const char *saved(blob b);
blob stored_numbers(const cplx *values, size_t count, int bits, bool big_endian);
/* The first rows of each link or matrix. */
blob stored_links(const lf_field *field, int rows, int bits, bool big_endian);
/* With each `from`, of which there must be one, replaced. */
char *replaced(const char *original, const char *from, const char *to);

/* Reads a gauge file into these two, after clearing the warnings. */
extern lf_field *links;
extern lf_read_report report;
extern const lf_read_params lenient;
lf_status read_path(const char *path, const lf_read_params *params);
/* `warning` is NULL if there must be none. */
void expect_read(const char *path, const lf_field *wanted, double tolerance, const char *warning);
void expect_unread(const char *path, const char *cause);

bool same_files(const char *a, const char *b);
#define expect_same_file(a, b) expect(same_files(a, b), "%s differs from %s", a, b)
/* `names` has a line for each. */
void expect_entries(const char *folder, const char *names);

/* lime.c */
typedef struct {
    const char *type;
    int flags;
    blob data;
} record;

/* Ends with a record that has no type. */
typedef struct {
    record at[128];
} records;

enum { LIME_HEADER = 144, BEGINS = 0x8000, ENDS = 0x4000 };

record text_record(const char *type, const char *content);
/* The sites are numbered from `first`. */
record checksum_record(blob data, size_t site_bytes, size_t first);
records records_at(const char *path);
size_t record_count(const records *list);
blob packed(const records *list);
/* These take the first record of the type. */
records with_record(records list, size_t place, record added);
records without_record(records list, const char *type);
records edited_record(records list, const char *type, const char *from, const char *to);

/* `read` must refuse the file if it is cut at or near the edge of any record, or has a bit of its numbers
 * flipped. */
void expect_damage_caught(const char *path,
                          lf_status (*read)(const char *path, const lf_read_params *params));

#endif
