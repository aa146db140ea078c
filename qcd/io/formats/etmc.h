/* The records by which tmLQCD, and the codes that follow it, describe Dirac spinors in place of SciDAC's. */
#ifndef LF_QCD_IO_FORMATS_ETMC_H
#define LF_QCD_IO_FORMATS_ETMC_H

#include "qcd/io/formats/scidac.h"

/* Sets the extents that the entry's record gives. They stay as they are if it has none. */
lf_status lf_etmc_dims(lf_input *in, const lf_entry *entry, int dims[4]);

/* Describes the entry as a SciDAC record would. */
lf_status lf_etmc_describe(lf_input *in, const lf_entry *entry, const int dims[4],
                           lf_description *description);

#endif
