#include "runtime/compile/cache_entries.h"

#include "runtime/core/context.h"

#include <dirent.h>
#include <fcntl.h>
#include <latforge/cache.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    lf_context *context;
    lf_cache_kind kinds;
    bool removes;
    lf_cache_visitor *visit;
    void *data;
} walk;

/* The kind that the name of an entry, or of a draft of one, stands for; 0 for any other name. */
static lf_cache_kind kind_named(const char *name, bool *is_draft)
{
    if (strspn(name, "0123456789abcdef") != 16)
        return 0;
    const lf_cache_kind kind = strncmp(name + 16, ".code", 5) == 0   ? LF_CACHED_CODE
                               : strncmp(name + 16, ".tune", 5) == 0 ? LF_CACHED_TUNING
                                                                     : 0;
    const char *rest = kind ? name + 21 : "";
    *is_draft = *rest;
    return !*rest || (*rest == '.' && strcmp(rest + 1 + strspn(rest + 1, "0123456789-"), ".part") == 0) ? kind
                                                                                                        : 0;
}

static char *first_line(char *text)
{
    text[strcspn(text, "\n")] = '\0';
    lf_make_printable(text);
    return text;
}

/* The key of code is its source, a NUL and the compiler. That of a tuning is "name, the rest". */
static void describe(lf_cache_entry *entry, lf_text *key)
{
    static const char before_name[] = "#define LF_ENTRY ";
    char *first = key->data, *end = first + strlen(first);
    char *mark = strstr(first, entry->kind == LF_CACHED_CODE ? before_name : ", ");
    if (!mark)
        return;
    if (entry->kind == LF_CACHED_CODE) {
        entry->detail = end < first + key->length ? first_line(end + 1) : "";
        entry->name = first_line(mark + strlen(before_name));
        return;
    }
    *mark = '\0';
    entry->name = first_line(first);
    entry->detail = first_line(mark + 2);
}

static lf_status fail(const walk *w, const char *file)
{
    return LF_FAIL(&w->context->error, LF_ERRNO_STATUS(w->removes ? LF_ERR_OUTPUT : LF_ERR_INPUT),
                   "cannot %s %s/%s: %s", w->removes ? "remove" : "read", w->context->cache->path.data, file,
                   strerror(errno));
}

static lf_status consider(const walk *w, const char *file)
{
    const lf_cache *cache = w->context->cache;
    bool is_draft;
    lf_cache_entry entry = {.file = file, .kind = kind_named(file, &is_draft), .name = "", .detail = ""};
    struct stat info;
    lf_text key = {0};
    const bool is_ours = entry.kind & w->kinds && lf_cache_inspect(cache, file, &info, &key);
    lf_status status = lf_text_check(&key, &w->context->error);
    /* A job that is running may still be writing a recent draft. */
    if (!status && is_ours && !(is_draft && info.st_mtime > time(NULL) - 3600)) {
        entry.bytes = (size_t)info.st_size;
        entry.modified = info.st_mtime;
        if (key.length)
            describe(&entry, &key);
        if (w->removes && unlinkat(cache->folder, file, 0) && errno != ENOENT)
            status = fail(w, file);
        else if (w->visit)
            w->visit(&entry, w->data);
    }
    lf_text_free(&key);
    return status;
}

static lf_status run(const walk *w)
{
    lf_context *context = w->context;
    if (!w->kinds || (unsigned)w->kinds > LF_CACHED_ALL)
        return LF_REFUSE(context, "the kinds are %d, which is no lf_cache_kind", w->kinds);
    if (context->cache->folder < 0)
        return LF_FAIL(&context->error, LF_ERR_UNAVAILABLE, "there is no kernel cache that can be used%s%s",
                       context->cache->path.data ? " at " : "", lf_text_string(&context->cache->path));
    struct dirent **files;
    const int count = scandirat(context->cache->folder, ".", &files, NULL, alphasort);
    if (count < 0)
        return fail(w, "");
    lf_status status = LF_OK;
    for (int i = 0; i < count; i++) {
        status = status ? status : consider(w, files[i]->d_name);
        free(files[i]);
    }
    free(files);
    return status;
}

lf_status lf_context_list_cache(lf_context *context, lf_cache_kind kinds, lf_cache_visitor *visit, void *data)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, visit);
    return run(&(walk){context, kinds, false, visit, data});
}

lf_status lf_context_clear_cache(lf_context *context, lf_cache_kind kinds, lf_cache_visitor *visit,
                                 void *data)
{
    LF_TRY(lf_context_ready(context));
    return run(&(walk){context, kinds, true, visit, data});
}

void lf_context_cache_put(lf_context *context, const char *kind, const lf_text *key, const lf_text *value)
{
    lf_error why;
    if (!lf_cache_put(context->cache, kind, key, value, &why))
        lf_context_warn(context, why.message);
}
