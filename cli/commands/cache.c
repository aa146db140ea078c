/* latforge cache */
#include "cli/commands/commands.h"
#include "cli/report.h"
#include "cli/setup.h"

#include <string.h>
#include <time.h>

typedef struct {
    cli *c;
    bool clears;
    size_t entries, bytes;
} listing;

static void note_entry(const lf_cache_entry *entry, void *data)
{
    listing *t = data;
    const char *kind = entry->kind == LF_CACHED_CODE ? "code" : "tuning";
    t->entries++;
    t->bytes += entry->bytes;
    cli_append(t->c, "entries",
               json_pack("{ss ss ss ss sI sI}", "file", entry->file, "kind", kind, "name", entry->name,
                         "detail", entry->detail, "bytes", (json_int_t)entry->bytes, "modified",
                         (json_int_t)entry->modified));
    if (t->clears)
        return;
    char day[16] = "";
    struct tm when;
    if (localtime_r(&(time_t){entry->modified}, &when))
        strftime(day, sizeof day, "%Y-%m-%d", &when);
    cli_say(t->c, "%-7s%9zu  %s  %s%s%s\n", kind, entry->bytes, day, *entry->name ? entry->name : entry->file,
            entry->kind == LF_CACHED_TUNING && *entry->detail ? ", " : "",
            entry->kind == LF_CACHED_TUNING ? entry->detail : "");
}

static void run(cli *c)
{
    listing t = {.c = c, .clears = strcmp(cli_value(c, "operation"), "clear") == 0};
    /* The folder needs no device, and no other rank. */
    c->is_alone = true;
    if (!c->is_first || !cli_open(c, LF_BACKEND_HOST))
        return;
    const lf_cache_kind kinds = (lf_cache_kind[]){LF_CACHED_CODE, LF_CACHED_TUNING,
                                                  LF_CACHED_ALL}[lf_options_integer(c->options, "kind")];
    const char *folder = lf_context_describe(c->context)->cache_dir;
    cli_put(c, "entries", json_array());
    if (!cli_ok(c, (t.clears ? lf_context_clear_cache : lf_context_list_cache)(c->context, kinds, note_entry,
                                                                               &t)))
        return;
    cli_put(c, "folder", cli_text(folder));
    cli_put(c, "bytes", json_integer((json_int_t)t.bytes));
    cli_say(c, "%s%zu entr%s, %.1f MB, %s %s\n", t.clears ? "Removed " : "", t.entries,
            t.entries == 1 ? "y" : "ies", 1e-6 * (double)t.bytes, t.clears ? "from" : "in", folder);
}

static const char *const operations[] = {"list", "clear", NULL};
static const char *const kind_names[] = {"code", "tuning", "all", NULL};

static const lf_option options[] = {
    {"operation", LF_OPTION_CHOICE, .help = "what to do with the entries", "list", operations,
     .is_operand = true},
    {"kind", LF_OPTION_CHOICE, .help = "compiled kernels, the tuner's choices, or both", "all", kind_names},
    {0},
};

const cli_command cli_cache = {
    "cache", "[list|clear]", "List or clear the compiled kernels and tunings on disk",
    run,     NO_INPUT,       .options = options};
