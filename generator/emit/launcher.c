#include "generator/emit/launcher.h"

#include "generator/emit/launcher_parts.h"

#include <string.h>

const char *lf_launcher_obstacle(const lf_descriptor *d)
{
    if (!lf_descriptor_count(d, LF_ARG_FIELD))
        return "it has no fields, and works on the library's own state";
    return d->variant.divided ? "it reads ghosts; generate it without the key divided" : NULL;
}

static bool waits(const lf_descriptor *d)
{
    return d->sum_count || d->array_sums || d->definition;
}

/* Appends the lines of `items` with `joint` between them, and wraps where they get too long. */
static void emit_list(lf_text *out, const lf_text *items, const char *joint, int indent)
{
    const char *item = lf_text_string(items);
    item += *item == '\n';
    for (bool is_first = true; *item; is_first = false) {
        const size_t length = strcspn(item, "\n");
        const char *line = strrchr(lf_text_string(out), '\n');
        const bool wraps = line && strlen(line) + length + 4 > LF_LONGEST_LINE;
        lf_text_print(out, "%s%s%*s%.*s", is_first ? "" : joint, wraps ? "\n" : "",
                      wraps ? indent : !is_first, "", (int)length, item);
        item += length + (item[length] == '\n');
    }
}

void lf_emit_launcher_prototype(lf_text *out, const lf_descriptor *d)
{
    lf_text_print(out, "const char *%s_launch(", d->variant.name);
    lf_launcher l = lf_launcher_of(d);
    if (!lf_launcher_obstacle(d))
        emit_list(out, &l.parameters, ",", 4);
    lf_text_print(out, lf_launcher_obstacle(d) ? "void)" : ")");
    lf_launcher_free(&l, out);
}

void lf_emit_launcher_constants(lf_text *out, const lf_descriptor *d)
{
    lf_text_print(out, "#define LF_WAITS %d\n", waits(d));
}

static void emit_body(lf_text *out, lf_launcher *l)
{
    const lf_descriptor *d = l->d;
    const lf_formula places = lf_axis_length(d, true);
    lf_text_print(out, "    lf_args a;\n    __builtin_memset(&a, 0, sizeof a);\n"
                       "    const char *error = lf_set_sites(&a.g, extents, parity);\n    if (error || ");
    emit_list(out, &l->addresses, " ||", 8);
    lf_text_print(out, ")\n        return error ? error : \"an array is NULL or misaligned\";\n%s",
                  lf_text_string(&l->checks));
    lf_emit_terms(out, lf_text_string(&l->setup), "    const long long ", ";\n");
    if (waits(d))
        lf_text_print(out, "    long long entries = %s, sums = %d;\n", lf_axis_length(d, false).text,
                      d->sum_count);
    if (lf_text_names(lf_text_string(&l->setup), "whole"))
        lf_text_print(out, "    const int whole = parity < LF_UNIT_HALVES;\n");
    lf_text_print(out, "%s", lf_text_string(&l->setup));
    if (lf_descriptor_has_axis(d))
        lf_text_print(out, "    a.axis.entries = a.axis.length = (unsigned)(%s);\n    a.axis.span = 1;\n",
                      places.text);
    const char *length = lf_descriptor_has_axis(d) ? "a.axis.length" : "1";
    if (waits(d))
        lf_text_print(out,
                      "    error = lf_run(&a, %s, entries * sums, stream);\n%s    "
                      "__builtin_free(a.g.results);\n    return error;\n",
                      length, lf_text_string(&l->outputs));
    else
        lf_text_print(out, "    return lf_run(&a, %s, 0, stream);\n", length);
}

void lf_emit_launcher(lf_text *out, const lf_descriptor *d)
{
    lf_text_print(out, "\nLF_C_LINKAGE ");
    lf_emit_launcher_prototype(out, d);
    lf_text_print(out, "\n{\n");
    lf_launcher l = lf_launcher_of(d);
    if (lf_launcher_obstacle(d))
        lf_text_print(out, "    return \"only the library can launch this kernel, as %s\";\n",
                      lf_launcher_obstacle(d));
    else
        emit_body(out, &l);
    lf_text_print(out, "}\n");
    lf_launcher_free(&l, out);
}

void lf_emit_launcher_manual(lf_text *out, const lf_descriptor *d)
{
    if (lf_launcher_obstacle(d)) {
        lf_text_print(out, " * Only the library can launch this kernel, as %s.\n", lf_launcher_obstacle(d));
        return;
    }
    lf_launcher l = lf_launcher_of(d);
    lf_text_print(out, " * The launcher returns NULL, or the message of an error. %s\n%s",
                  waits(d) ? "On a GPU it waits for its stream." : "On a GPU it only queues the kernel.",
                  lf_text_string(&l.manual));
    lf_text_print(
        out, " *   extents: of x, y, z and t; parity: the sites to run on; stream: a cudaStream_t, or NULL\n"
             " * Reals count as [spin][colour][re, im] or [row][column][re, im], at the site x[4] and in "
             "direction mu, with\n");
    lf_emit_terms(out, lf_text_string(&l.formulae), " *   ", "\n");
    const size_t stack = lf_descriptor_stack_bytes(d, d->forms[0]);
    if (stack)
        lf_text_print(out, " * As C, it may need %zu MiB of stack.\n", (stack >> 20) + 1);
    lf_launcher_free(&l, out);
}
