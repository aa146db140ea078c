#include "qcd/io/formats/etmc.h"

#include <limits.h>

/* In a Dirac spinor of SU(3). */
enum { REALS = 24 };

lf_status lf_etmc_dims(lf_input *in, const lf_entry *entry, int dims[4])
{
    static const char *const names[] = {"lx", "ly", "lz", "lt"};
    LF_TRY(lf_lime_fetch_text(in, entry->etmc_format));
    for (int mu = 0; mu < 4; mu++)
        LF_TRY(lf_xml_integers(in, in->text, names[mu], 1, 1, INT_MAX, &dims[mu]));
    /* Some versions of tmLQCD write lx in place of lz, so extents that the caller gives outrank that one. */
    if (dims[2] == dims[0] && in->params.dims[2])
        dims[2] = in->params.dims[2];
    return LF_OK;
}

lf_status lf_etmc_describe(lf_input *in, const lf_entry *entry, const int dims[4], lf_description *d)
{
    int bits = 0;
    LF_TRY(lf_lime_fetch_text(in, entry->etmc_format));
    LF_TRY(lf_xml_integers(in, in->text, "precision", 1, 0, INT_MAX, &bits));
    if (bits && bits != 32 && bits != 64)
        return LF_BAD_FILE(in, "<precision> is %d; allowed: 32 or 64", bits);
    const int64_t single_bytes = lf_slice_sites(dims) * dims[3] * REALS * (int64_t)sizeof(float);
    const lf_precision precision =
        (bits ? bits == 32 : entry->numbers.bytes == single_bytes) ? LF_SINGLE : LF_DOUBLE;
    *d = (lf_description){.datatype = {"diracFermion"},
                          .precision = precision,
                          .colours = 3,
                          .count = 1,
                          .type_bytes = REALS * lf_real_bytes(precision)};
    return LF_OK;
}
