#include "generator/spec/header.h"

#include "generator/base/encoding.h"
#include "generator/spec/templates.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    lf_kernel_header *header;
    lf_text seen; /* real paths, each between NULs */
    int files;
    lf_error *error;
} reader;

void lf_path_beside(lf_text *path, const char *beside, const char *name)
{
    const char *slash = beside && *name != '/' ? strrchr(beside, '/') : NULL;
    lf_text_print(path, "%.*s%s", slash ? (int)(slash + 1 - beside) : 0, slash ? beside : "", name);
}

lf_status lf_text_file_read(lf_text *text, const char *path, size_t limit, lf_error *error)
{
    lf_text bytes = {0};
    lf_status status =
        lf_text_load(&bytes, path, limit) ? lf_decode(text, lf_text_string(&bytes), bytes.length, error)
        : errno == EFBIG ? LF_FAIL(error, LF_ERR_SPEC, "too large; the limit is %zu MiB", limit >> 20)
                         : LF_FAIL(error, LF_ERRNO_STATUS(LF_ERR_SPEC), "%s", strerror(errno));
    lf_text_free(&bytes);
    if (!status && strlen(lf_text_string(text)) < text->length)
        status =
            LF_FAIL(error, LF_ERR_SPEC, "a zero byte; it must be UTF-8, or UTF-16 with a byte-order mark");
    return status ? LF_FAIL(error, status, "cannot read %s: %s", path, error->message) : LF_OK;
}

/* Nothing in a path can end the string, or make a trigraph. */
static void mark_line(lf_text *source, const char *path, int line)
{
    lf_text_print(source, "#line %d \"", line);
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        lf_text_print(source, *c < ' ' || strchr("\"\\?", *c) ? "\\%03o" : "%c", *c);
    lf_text_print(source, "\"\n");
}

/* Whether the line ends inside a block comment. */
static bool ends_in_comment(const char *at, bool in_comment)
{
    for (char quote = 0; *at && *at != '\n'; at++)
        if (quote) {
            quote = *at == quote ? 0 : quote;
            at += *at == '\\' && at[1] && at[1] != '\n';
        } else if (strncmp(at, in_comment ? "*/" : "/*", 2) == 0) {
            in_comment = !in_comment;
            at++;
        } else if (!in_comment && strncmp(at, "//", 2) == 0) {
            break;
        } else if (!in_comment && (*at == '"' || *at == '\'')) {
            quote = *at;
        }
    return in_comment;
}

/* What follows the directive's name, or NULL if the line is another. */
static const char *after_directive(const char *line, const char *name)
{
    line += strspn(line, " \t");
    if (*line++ != '#')
        return NULL;
    line += strspn(line, " \t");
    return strncmp(line, name, strlen(name)) == 0 ? line + strlen(name) + strspn(line + strlen(name), " \t")
                                                  : NULL;
}

static lf_status add_file(reader *r, const char *path);

/* The user's folder comes before the library's templates. */
static lf_status include(reader *r, const char *path, const char *quoted)
{
    char name[PATH_MAX];
    const size_t length = *quoted == '"' ? strcspn(quoted + 1, "\"\n") : 0;
    if (!length || quoted[length + 1] != '"')
        return LF_FAIL(r->error, LF_ERR_SPEC,
                       "a kernel includes only \"files\" in quotes, as NVRTC has no system headers");
    snprintf(name, sizeof name, "%.*s", (int)length, quoted + 1);
    lf_text own = {0};
    lf_path_beside(&own, path, name);
    lf_status status = lf_text_check(&own, r->error);
    if (!status && access(own.data, F_OK) != 0 && lf_template_find(name))
        lf_text_print(&r->header->templates, "#include \"%s\"\n", name);
    else if (!status)
        status = add_file(r, own.data);
    lf_text_free(&own);
    return status;
}

static lf_status add_lines(reader *r, const char *path, const char *line)
{
    lf_text *source = &r->header->source;
    bool in_comment = false;
    mark_line(source, path, 1);
    for (int number = 1; *line; number++) {
        const size_t length = strcspn(line, "\n");
        const char *included = in_comment ? NULL : after_directive(line, "include");
        const char *pragma = in_comment ? NULL : after_directive(line, "pragma");
        const lf_status status = included ? include(r, path, included) : LF_OK;
        if (status)
            return LF_FAIL(r->error, status, "%s:%d: %s", path, number, r->error->message);
        in_comment = ends_in_comment(line, in_comment);
        if (included || (pragma && strncmp(pragma, "once", 4) == 0)) {
            mark_line(source, path, number);
            lf_text_print(source, "%s\n", in_comment ? "/*" : "");
        } else {
            lf_text_print(source, "%.*s\n", (int)length, line);
        }
        line += length + (line[length] == '\n');
    }
    /* The blank line ends one that is continued. */
    lf_text_print(source, "\n");
    return in_comment ? LF_FAIL(r->error, LF_ERR_SPEC, "%s ends inside a comment", path) : LF_OK;
}

/* Each file goes in once. */
static lf_status add_file(reader *r, const char *path)
{
    char marked[PATH_MAX + 1] = "", *real = marked + 1;
    if (!realpath(path, real))
        return LF_FAIL(r->error, LF_ERRNO_STATUS(LF_ERR_SPEC), "cannot read %s: %s", path, strerror(errno));
    if (r->seen.length && memmem(r->seen.data, r->seen.length, marked, strlen(real) + 2))
        return LF_OK;
    lf_text_append(&r->seen, marked, strlen(real) + 2);
    if (++r->files > LF_MAX_HEADER_FILES || r->header->source.length > LF_MAX_HEADER_BYTES)
        return LF_FAIL(r->error, LF_ERR_SPEC, "a kernel's files are too many; the limits are %d, and %d MiB",
                       LF_MAX_HEADER_FILES, LF_MAX_HEADER_BYTES >> 20);
    lf_text text = {0};
    lf_status status = lf_text_file_read(&text, real, LF_MAX_HEADER_BYTES, r->error);
    r->header->hash = 31 * r->header->hash + lf_hash(&text);
    if (!status)
        status = add_lines(r, real, lf_text_string(&text));
    lf_text_free(&text);
    return status;
}

lf_status lf_header_read(lf_kernel_header *header, const char *path, lf_error *error)
{
    reader r = {.header = header, .error = error};
    const lf_status status = add_file(&r, path);
    lf_text_append(&header->files, lf_text_string(&r.seen), r.seen.length);
    const bool failed =
        r.seen.failed || header->files.failed || header->source.failed || header->templates.failed;
    lf_text_free(&r.seen);
    return failed ? LF_NO_MEMORY(error) : status;
}

void lf_header_free(lf_kernel_header *header)
{
    lf_text_free(&header->source);
    lf_text_free(&header->templates);
    lf_text_free(&header->files);
}
