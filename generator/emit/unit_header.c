/* NAME.h: the launcher's prototype, and functions for the size of each field and the place of each number. */
#include "generator/emit/emit.h"
#include "generator/emit/formulae.h"
#include "generator/emit/launcher.h"
#include "generator/emit/opening.h"

static void emit_function(lf_text *out, const lf_descriptor *d, const lf_slot *slot, const char *what,
                          const char *parameters, lf_formula value)
{
    lf_text_print(out, "static inline size_t %s_%s_%s(const int extents[4]%s%s)\n{\n", d->variant.name, what,
                  slot->group, parameters,
                  slot->parameter.field.order == LF_MILC_SITE ? ", long long site_size" : "");
    lf_emit_terms(out, value.text, "    const long long ", ";\n");
    lf_text_print(out, "    return (size_t)(%s);\n}\n", value.text);
}

static void emit_field(lf_text *out, const lf_descriptor *d, const lf_slot *slot)
{
    const lf_field_params *field = &slot->parameter.field;
    const lf_field_formulae f = lf_formulae_of(field, "site_size");
    lf_text_print(out, "\n/* The size of %s%s, and the byte at which real i of a site lies.",
                  f.arrays > 1 ? "each array of " : "", slot->group);
    if (f.has_halves && slot->parameter.sites != LF_SITES_ALL)
        lf_text_print(
            out, "\n * With LF_UNIT_HALVES, its array is only the half that has the parity which is used.");
    if (field->reconstruct)
        lf_text_print(
            out,
            "\n * The links are compressed, so i counts the stored reals: see docs/storage.md of latforge.");
    lf_text_print(out, " */\n");
    for (const lf_slot *earlier = d->slots; earlier < slot; earlier++)
        if (lf_storage_equal(&earlier->parameter.field, field)) {
            for (int i = 0; i < 2; i++)
                lf_text_print(out, "#define %s_%s_%s %s_%s_%s\n", d->variant.name, i ? "offset" : "bytes",
                              slot->group, d->variant.name, i ? "offset" : "bytes", earlier->group);
            return;
        }
    emit_function(out, d, slot, "bytes", "", f.bytes);
    emit_function(out, d, slot, "offset",
                  lf_text_names(f.offset.text, "mu") ? ", const int x[4], int mu, int i"
                                                     : ", const int x[4], int i",
                  f.offset);
}

lf_status lf_emit_header(lf_text *out, const lf_descriptor *d, lf_error *error)
{
    const char *name = d->variant.name;
    lf_emit_opening(out, d);
    lf_text_print(
        out,
        "#ifndef LF_UNIT_%s_H\n#define LF_UNIT_%s_H\n\n#include <stddef.h>\n\n"
        "/* A site is even if the sum of its coordinates is. */\n"
        "#define LF_UNIT_EVEN 1\n#define LF_UNIT_ODD 2\n#define LF_UNIT_BOTH 3\n"
        "/* Added to one parity, it says that spinors hold only the parity that is used, where they can. */\n"
        "#define LF_UNIT_HALVES 4\n\n"
        "/* Fields are on the device if the unit is compiled as CUDA, and on the host if as C. They are "
        "aligned to\n"
        " * 16 bytes, and one that is written does not overlap another. */\n"
        "#ifdef __cplusplus\nextern \"C\"\n#endif\n",
        name, name);
    lf_emit_launcher_prototype(out, d);
    lf_text_print(out, ";\n");
    for (int i = 0; i < lf_descriptor_count(d, LF_ARG_FIELD); i++)
        if (!d->slots[i].member)
            emit_field(out, d, &d->slots[i]);
    lf_text_print(out, "\n#endif\n");
    return lf_text_check(out, error);
}
