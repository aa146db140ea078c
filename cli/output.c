#include "cli/output.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool same_inode(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The file need not exist yet. */
static bool same_file(const char *a, const char *b)
{
    char copies[4][PATH_MAX];
    for (int i = 0; i < 4; i++)
        snprintf(copies[i], sizeof copies[i], "%s", i % 2 ? b : a);
    return same_inode(a, b) || (strcmp(basename(copies[0]), basename(copies[1])) == 0 &&
                                same_inode(dirname(copies[2]), dirname(copies[3])));
}

bool cli_keeps_apart(cli *c, const char *option, const char *links)
{
    const char *path = cli_value(c, option, 0);
    return !path || !links || !same_file(path, links) ||
           cli_fail(c, EXIT_USAGE, "%s: %s needs a file of its own, not that of the links", path, option);
}

bool cli_may_replace(cli *c, const char *output, const lf_read_report *input)
{
    return !output || !input->fields_left || !same_file(output, c->operands[0]) ||
           cli_fail(c, EXIT_USAGE,
                    "%s: the file has %d more fields, which replacing it would lose; name another output",
                    output, input->fields_left);
}

static bool write_text(const char *path, const char *text, bool syncs)
{
    FILE *file = fopen(path, "we");
    const bool is_written =
        file && fputs(text, file) >= 0 && !fflush(file) && !(syncs && fsync(fileno(file)));
    return file && !fclose(file) && is_written;
}

/* A pipe or a device, such as /dev/stdout, is written as it is. */
bool cli_save_text(cli *c, const char *path, const char *text)
{
    char folder[PATH_MAX], draft[PATH_MAX + 32];
    struct stat old;
    snprintf(folder, sizeof folder, "%s", path);
    snprintf(draft, sizeof draft, "%s/latforge.%d.part", dirname(folder), (int)getpid());
    const bool is_direct = !lstat(path, &old) && !S_ISREG(old.st_mode);
    if (is_direct ? write_text(path, text, false) : write_text(draft, text, true) && !rename(draft, path))
        return true;
    cli_fail(c, EXIT_FAILED, "%s: cannot write: %s", path, strerror(errno));
    remove(draft);
    return false;
}
