/* The elements that mark a USQCD propagator file, and each solution in it. */
#ifndef LF_IO_USQCD_H
#define LF_IO_USQCD_H

typedef struct {
    int ns;
    const char *file, *solution, *type_prefix;
} lf_usqcd_kind;

static const lf_usqcd_kind lf_usqcd_kinds[] = {
    {1, "usqcdKSPropFile", "usqcdKSPropInfo", "USQCD_ColorVector_"},
    {4, "usqcdPropFile", "usqcdPropInfo", "USQCD_DiracFermion_"}};

#define LF_USQCD_PAIRS "Source_Sink_Pairs"

/* Our own, within the file's <info>. Without it a cut between two propagators could not be seen. */
#define LF_USQCD_COUNT "latforgeSolutions"

#endif
