/* openQCD's gauge files: the extents and the plaquette, then the links around each odd site. All is
 * little-endian, and nothing marks the format. */
#include "qcd/io/formats/format.h"

#include <endian.h>
#include <string.h>

typedef struct {
    uint32_t extents[4]; /* t, x, y, z */
    uint64_t trace;      /* the bits of the mean of Re Tr P */
} openqcd_header;

/* Text and most other binary data make larger numbers, so with those the size of the file must fit too. */
enum { LONGEST_EXTENT = 1 << 16 };

static bool recognises(const lf_input *in)
{
    openqcd_header h;
    memcpy(&h, in->text, sizeof h);
    bool plausible = true;
    double link_bytes = 4 * 18 * sizeof(double);
    for (int i = 0; i < 4; i++) {
        plausible &= h.extents[i] && le32toh(h.extents[i]) <= LONGEST_EXTENT;
        link_bytes *= le32toh(h.extents[i]);
    }
    return plausible || (link_bytes > 0 && link_bytes + sizeof h == (double)in->bytes);
}

static lf_status parse(lf_input *in, lf_header *header)
{
    openqcd_header h;
    LF_TRY(lf_header_ends(in, sizeof h, header));
    memcpy(&h, in->text, sizeof h);
    for (int mu = 0; mu < 4; mu++)
        header->dims[mu] = (int)le32toh(h.extents[(mu + 1) % 4]);
    double trace;
    memcpy(&trace, &(uint64_t){le64toh(h.trace)}, sizeof trace);
    header->means[LF_MEAN_PLAQUETTE] = lf_print_mean(trace / 3);
    header->section.encoding = (lf_encoding){LF_LINKS, 3, 3, LF_DOUBLE, .order = LF_BY_ODD_SITE};
    return LF_OK;
}

static void print(const lf_header *header, lf_text *before, lf_text *after)
{
    (void)after;
    openqcd_header h;
    for (int mu = 0; mu < 4; mu++)
        h.extents[(mu + 1) % 4] = htole32((uint32_t)header->dims[mu]);
    memcpy(&h.trace, &(double){3 * header->means[LF_MEAN_PLAQUETTE].value}, sizeof h.trace);
    h.trace = htole64(h.trace);
    lf_text_append(before, &h, sizeof h);
}

const lf_format lf_openqcd_format = {.name = "openqcd",
                                     .title = "openQCD",
                                     .recognises = recognises,
                                     .parse = parse,
                                     .only_nc = 3,
                                     .only_precision = LF_DOUBLE,
                                     .has_means = true,
                                     .order = LF_BY_ODD_SITE,
                                     .print = print};
