/* Files of eigenvectors. docs/eigen.md states the layout. */
#include "qcd/eigen/eigenvectors.h"

#include "qcd/io/output.h"
#include "qcd/io/vector_file.h"
#include "runtime/core/frame.h"

#include <string.h>

static const lf_vector_file_type file_type = {LF_EIGENVECTOR_FILE,   "eigenvectors", "latforgeEigenvectors",
                                              "latforgeEigenvalues", .version = 1,   LF_MOST_EIGENVECTORS,
                                              .most_span = 1024};

static void print_reals(lf_text *notes, const char *name, const double *values, int count, int pitch)
{
    lf_text_print(notes, "<%s>", name);
    for (int i = 0; i < count; i++) {
        lf_text_print(notes, "%s", i ? " " : "");
        lf_print_exact(notes, values[(size_t)i * (size_t)pitch]);
    }
    lf_text_print(notes, "</%s>", name);
}

static void print_notes(const void *data, lf_text *notes)
{
    const lf_eigenvectors *set = data;
    lf_text_print(notes, "<slices>%d</slices><highest>%d</highest>", set->info.slices, set->info.highest);
    print_reals(notes, "otherEnd", &set->other_end, 1, 1);
    print_reals(notes, "fingerprint", (const double[]){set->fingerprint.mean, set->fingerprint.rms}, 2, 1);
}

/* The first eigenvector that starts at that member of the set, or later. */
static int vector_from(int member, int span)
{
    return (member + span - 1) / span;
}

static void print_field_notes(const void *data, int first, int count, lf_text *notes)
{
    const lf_eigenvectors_info *info = &((const lf_eigenvectors *)data)->info;
    const int span = info->vectors->params.span;
    for (int i = vector_from(first, span); i < vector_from(first + count, span); i++) {
        lf_text_print(notes, "<vector><index>%d</index>", i);
        print_reals(notes, "value", info->values + i, info->slices, info->count);
        print_reals(notes, "residual", info->residuals + i, info->slices, info->count);
        lf_text_print(notes, "</vector>");
    }
}

lf_status lf_eigenvectors_write(const lf_eigenvectors *set, const char *path, const char *description)
{
    LF_NEED_HANDLE(set);
    lf_context *context = set->owned.context;
    lf_frame frame = lf_enter_unstoppable(context, __func__);
    LF_STEP(LF_NOT_NULL(context, path));
    const lf_vector_writer writer = {&file_type,  set->vectors,      description ? description : "",
                                     print_notes, print_field_notes, set};
    return lf_leave(&frame, lf_vector_file_write(&writer, path));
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

static lf_status read_notes(const lf_vector_reader *r, lf_eigenvectors **set)
{
    lf_input *in = r->in;
    int slices, is_highest;
    double other_end, fingerprint[2];
    LF_TRY(lf_xml_integers(in, in->text, "slices", 1, 1, INT_MAX, &slices));
    LF_TRY(lf_xml_integers(in, in->text, "highest", 1, 0, 1, &is_highest));
    LF_TRY(read_reals(in, in->text, "otherEnd", &other_end, 1, 1));
    LF_TRY(read_reals(in, in->text, "fingerprint", fingerprint, 2, 1));
    if (slices != 1 && slices != r->dims[3])
        return LF_BAD_FILE(in, "the file is damaged: <slices> is %d, for %d time slices", slices, r->dims[3]);
    LF_TRY(lf_eigenvectors_create(in->file.context, r->vectors.count / r->vectors.span, slices, is_highest,
                                  set));
    (*set)->other_end = other_end;
    (*set)->fingerprint = (lf_operator_fingerprint){.mean = fingerprint[0], .rms = fingerprint[1]};
    return LF_OK;
}

static lf_status read_values(const lf_vector_reader *r, lf_eigenvectors *set)
{
    lf_input *in = r->in;
    const int count = set->info.count, slices = set->info.slices, span = r->vectors.span;
    for (int first = 0, in_field; first < r->vectors.count; first += in_field) {
        const char *xml = in->text;
        LF_TRY(lf_vector_file_field_notes(r, first, &in_field));
        for (int i = vector_from(first, span); i < vector_from(first + in_field, span); i++) {
            int index = -1;
            xml = lf_xml_find(xml, "vector");
            LF_TRY(lf_xml_integers(in, xml, "index", 1, 0, INT_MAX, &index));
            if (index != i)
                return LF_BAD_FILE(in, "the file is damaged: eigenvector %d is not in its place", i);
            LF_TRY(read_reals(in, xml, "value", set->values + i, slices, count));
            LF_TRY(read_reals(in, xml, "residual", set->residuals + i, slices, count));
        }
    }
    return LF_OK;
}

static lf_status read_set(lf_input *in, lf_field *fields[2])
{
    (void)fields;
    lf_eigenvectors **set = in->result;
    lf_vector_reader r;
    lf_lattice *lattice;
    LF_TRY(lf_vector_file_open(&r, &file_type, in));
    LF_TRY(read_notes(&r, set));
    LF_TRY(read_values(&r, *set));
    LF_TRY(lf_lattice_get(in->file.context, r.dims, &lattice));
    LF_TRY(lf_eigenvectors_allocate(*set, lattice, r.vectors, 0, NULL));
    return lf_vector_file_read(&r, (*set)->vectors);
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
