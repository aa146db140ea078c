#include "qcd/io/formats/format.h"

#include <inttypes.h>

const lf_format *const lf_formats[LF_FORMATS] = {[LF_FORMAT_MILC] = &lf_milc_format,
                                                 [LF_FORMAT_NERSC] = &lf_nersc_format,
                                                 [LF_FORMAT_ILDG] = &lf_ildg_format,
                                                 [LF_FORMAT_SCIDAC] = &lf_scidac_format,
                                                 [LF_FORMAT_OPENQCD] = &lf_openqcd_format};

lf_status lf_header_ends(const lf_input *in, size_t bytes, lf_header *header)
{
    if (in->bytes < (int64_t)bytes)
        return LF_BAD_FILE(in, "the file is cut short: it has %" PRId64 " bytes, and the header alone is %zu",
                           in->bytes, bytes);
    header->section.offset = (int64_t)bytes;
    header->section.bytes = in->bytes - (int64_t)bytes;
    return LF_OK;
}
