/* Files of a set of spinors with notes of our own, such as eigenvectors: single-file SciDAC, with a field for
 * each vector, or for each two if they have one parity. docs/eigen.md states the layout. */
#ifndef LF_IO_VECTOR_FILE_H
#define LF_IO_VECTOR_FILE_H

#include "qcd/io/formats/scidac.h"

typedef struct {
    lf_file_kind kind;
    const char *contents;                /* for messages, such as "eigenvectors" */
    const char *element, *field_element; /* of the file's notes, and of each field's */
    int version, most_vectors;
    int most_span; /* if not 0, vectors may span that many members, which the file holds and counts as vectors
                    */
} lf_vector_file_type;

typedef struct {
    const lf_vector_file_type *type;
    const lf_field *vectors;
    const char *description;
    /* Add the type's own elements: for the file, and for the field that has these vectors. The second may be
     * NULL. */
    void (*print_notes)(const void *data, lf_text *notes);
    void (*print_field_notes)(const void *data, int first, int count, lf_text *notes);
    const void *data;
} lf_vector_writer;

/* Writes the file whole or not at all. It borrows from the caller's frame. Collective. */
lf_status lf_vector_file_write(const lf_vector_writer *what, const char *path);

typedef struct {
    const lf_vector_file_type *type;
    lf_input *in;
    lf_catalogue catalogue;
    int dims[4];
    lf_field_params vectors; /* as they were in memory, but native */
    lf_section *sections;    /* one for each field */
} lf_vector_reader;

/* Fills in the reader, and leaves the file's notes in the input's text. Everything that sizes the set has
 * then been checked against the file's length. It borrows from the caller's frame. */
lf_status lf_vector_file_open(lf_vector_reader *r, const lf_vector_file_type *type, lf_input *in);

/* Leaves in the input's text the notes of the field whose first vector is number `first`, and gives its
 * `count`. */
lf_status lf_vector_file_field_notes(const lf_vector_reader *r, int first, int *count);

/* Reads into a set of the file's shape, in any format. Collective. */
lf_status lf_vector_file_read(const lf_vector_reader *r, lf_field *vectors);

#endif
