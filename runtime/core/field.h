/* The inside of a field. */
#ifndef LF_CORE_FIELD_H
#define LF_CORE_FIELD_H

#include "runtime/core/context.h"
#include "templates/abi.h"

struct lf_field {
    lf_owned owned;
    lf_lattice *lattice;
    lf_field_params params;
    void *memory;
    size_t bytes;
    size_t odd_offset, plane; /* in bytes; see lf_view */
};

/* How kernels see the field if its bytes are at `memory`. */
lf_view lf_field_view(const lf_field *field, void *memory);

/* A new native field of the same shape, on the given parities, in the given precision. */
lf_status lf_field_create_like(const lf_field *model, lf_precision precision, lf_parity parity,
                               lf_field **field);

/* Refuses a field of the other kind, naming the calling function. */
lf_status lf_field_expect(const lf_field *field, lf_field_kind kind, const char *caller);

/* lf_field_load() and lf_field_save() for host arrays of double or single precision. */
lf_status lf_field_upload(lf_field *field, const void *values, lf_precision precision);
lf_status lf_field_download(const lf_field *field, void *values, lf_precision precision);

/* The results of the kernel link_survey, for the links divided by `scale`. */
typedef struct {
    double trace, norm, det, det2;            /* means over links, the first two divided by Nc */
    double largest, off_unitary, off_special; /* maxima */
} lf_link_survey;
lf_status lf_links_survey(const lf_field *links, double scale, lf_link_survey *survey);

#endif
