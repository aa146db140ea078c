#include "tests/support/own_kernel.h"

const char *spec_of(const char *header, const char *signature)
{
    write_text("mine.h", header);
    return write_text("mine.json",
                      quoted(text("{'kernel': 'mine', 'header': 'mine.h',\n'signature': %s}", signature)));
}

lf_status run_mine(lf_field *out, const lf_field *in)
{
    return lf_kernel_run("mine", NULL, LF_BOTH,
                         (lf_arg[]){lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_end()});
}
