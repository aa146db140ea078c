#include "generator/emit/opening.h"

#include "generator/emit/launcher.h"
#include "generator/spec/canonical.h"
#include "generator/spec/templates.h"

#include <stdlib.h>
#include <string.h>

/* A user's text must not end the comment. JSON lets a slash be escaped. */
static void emit_spec(lf_text *out, const lf_descriptor *d)
{
    char *spec = lf_descriptor_json(d);
    out->failed |= !spec;
    lf_text_print(out, LF_GENERATED_MARK " from\n *   ");
    for (const char *c = spec; c && *c; c++)
        if (*c == '/' && ((c > spec && c[-1] == '*') || c[1] == '*'))
            lf_text_print(out, "\\u002f");
        else
            lf_text_append(out, c, 1);
    lf_text_print(out, "\n * This is both CUDA and C11. For the library's bits, use nvcc --fmad=false or cc "
                       "-ffp-contract=off.\n");
    free(spec);
}

/* Appends a line of the comment. Nothing in the text can end that, start another or make a trigraph. */
static void emit_line(lf_text *out, const char *text, size_t length)
{
    lf_text_print(out, " *%s", length ? " " : "");
    for (const char *c = text; c < text + length; c++) {
        lf_text_append(out, (unsigned char)*c < ' ' ? " " : c, 1);
        if (c + 1 < text + length && (!strncmp(c, "*/", 2) || !strncmp(c, "/*", 2) || !strncmp(c, "??", 2)))
            lf_text_append(out, " ", 1);
    }
    lf_text_print(out, "\n");
}

/* Appends the first paragraph of the comment that a header starts with. Gives whether there is one. */
static bool emit_first_paragraph(lf_text *out, const char *text)
{
    const bool is_block = strncmp(text, "/*", 2) == 0;
    const char *end = is_block ? strstr(text + 2, "*/") : text + strlen(text);
    const size_t before = out->length;
    bool is_introduced = false; /* a colon leads on to the next paragraph */
    while (end && text < end && (is_block || strncmp(text, "//", 2) == 0)) {
        const char *next = text + strcspn(text, "\n"), *stop = next < end ? next : end;
        text += strspn(text, " \t");
        text += strspn(text, "/*");
        text += *text == ' ';
        while (stop > text && strchr(" \t\r", stop[-1]))
            stop--;
        if (stop <= text && out->length > before && !is_introduced)
            break;
        if (stop > text) {
            emit_line(out, text, (size_t)(stop - text));
            is_introduced = stop[-1] == ':';
        }
        text = next + (*next == '\n');
    }
    return out->length > before;
}

static void emit_summary(lf_text *out, const char *signature_text)
{
    json_t *signature = NULL;
    lf_error ignored;
    lf_json_load(signature_text, strlen(signature_text), &signature, NULL, &ignored);
    const char *summary = json_string_value(json_object_get(signature, "summary"));
    if (summary)
        emit_line(out, summary, strlen(summary));
    out->failed |= !signature;
    json_decref(signature);
}

/* The formula stands at the top of the kernel's template, and of the operators that it includes. */
static void emit_built_in_formula(lf_text *out, const lf_template *kernel)
{
    static const char directive[] = "#include \"operators/";
    char path[128];
    snprintf(path, sizeof path, "%.*sjson", (int)strlen(kernel->path) - 1, kernel->path);
    /* A comment that a function follows at once is about that, unless it is the body. */
    const char *end = strstr(kernel->text, "*/\n");
    const bool is_about_all =
        end && (end[3] == '#' || end[3] == '\n' || !strncmp(end + 3, "LF_INLINE void lf_", 18));
    if (!is_about_all || !emit_first_paragraph(out, kernel->text))
        emit_summary(out, lf_template_find(path)->text);
    for (const char *at = kernel->text; (at = strstr(at, directive));) {
        at = strchr(at, '"') + 1;
        snprintf(path, sizeof path, "%.*s", (int)strcspn(at, "\""), at);
        emit_first_paragraph(out, lf_template_find(path)->text);
    }
}

void lf_emit_origin(lf_text *out, const lf_descriptor *d)
{
    emit_spec(out, d);
    lf_text_print(out, " */\n\n");
}

void lf_emit_opening(lf_text *out, const lf_descriptor *d)
{
    emit_spec(out, d);
    lf_text_print(out, " *\n");
    if (*d->expression) {
        emit_line(out, d->expression, strlen(d->expression));
    } else if (d->definition) {
        emit_summary(out, d->definition->signature.data);
        /* The header follows a #line. */
        emit_first_paragraph(out, strchr(d->definition->header.source.data, '\n') + 1);
    } else {
        emit_built_in_formula(out, lf_template_of_kernel(d->variant.kernel));
    }
    lf_text_print(out, " *\n");
    lf_emit_launcher_manual(out, d);
    lf_text_print(out, " */\n\n");
}
