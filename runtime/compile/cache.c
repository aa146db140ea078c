#include "runtime/compile/cache.h"

#include "runtime/backend/environment.h"
#include "runtime/core/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ENTRY_BYTES = 1 << 28, NAME_SIZE = 48 };

/* The whole key and the value follow. */
typedef struct {
    char magic[8];
    uint64_t key_bytes, value_bytes, value_hash;
} entry_header;

static entry_header header_for(const lf_text *key, const lf_text *value)
{
    return (entry_header){"lfcache", key->length, value->length, lf_hash(value)};
}

void lf_make_folders(char *path, mode_t mode)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, mode);
        *slash = '/';
    }
    mkdir(path, mode);
}

/* Entries are code that we run, so nobody else may be able to change them. Even a user's own group may have
 * other members, and its bits also stand for those whom an access list names. */
static bool is_private(int descriptor, mode_t type)
{
    struct stat info;
    return fstat(descriptor, &info) == 0 && (info.st_mode & S_IFMT) == type && info.st_uid == geteuid() &&
           !(info.st_mode & (S_IWGRP | S_IWOTH));
}

bool lf_cache_open(lf_cache *cache, const char *path, lf_error *why)
{
    *cache = (lf_cache){.folder = -1};
    const char *caches = lf_environment("XDG_CACHE_HOME", NULL), *home = lf_environment("HOME", NULL);
    path = path && *path ? path : lf_environment("LATFORGE_CACHE_DIR", NULL);
    if (path)
        lf_text_print(&cache->path, "%s", path);
    else if (caches)
        lf_text_print(&cache->path, "%s/latforge", caches);
    else if (home)
        lf_text_print(&cache->path, "%s/.cache/latforge", home);
    if (!cache->path.data)
        return LF_FAIL(why, false, "running without a kernel cache: set LATFORGE_CACHE_DIR or HOME");
    lf_make_folders(cache->path.data, 0700);
    const int folder = open(cache->path.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return LF_FAIL(why, false, "running without a kernel cache: %s: %s", cache->path.data,
                       strerror(errno));
    if (!is_private(folder, S_IFDIR)) {
        close(folder);
        return LF_FAIL(why, false,
                       "running without a kernel cache: other users own or can write to %s (chmod go-w mends "
                       "the second)",
                       cache->path.data);
    }
    cache->folder = folder;
    return true;
}

void lf_cache_close(lf_cache *cache)
{
    if (cache->folder >= 0)
        close(cache->folder);
    lf_text_free(&cache->path);
    cache->folder = -1;
}

static void entry_name(char name[NAME_SIZE], const char *kind, const lf_text *key)
{
    snprintf(name, NAME_SIZE, "%016" PRIx64 ".%s", lf_hash(key), kind);
}

static bool unpack(const lf_text *entry, const lf_text *key, lf_text *value)
{
    const size_t start = sizeof(entry_header) + key->length;
    if (entry->length < start || memcmp(entry->data + sizeof(entry_header), key->data, key->length) != 0)
        return false;
    lf_text_append(value, entry->data + start, entry->length - start);
    const entry_header expected = header_for(key, value);
    return !value->failed && memcmp(entry->data, &expected, sizeof expected) == 0;
}

bool lf_cache_get(const lf_cache *cache, const char *kind, const lf_text *key, lf_text *value)
{
    char name[NAME_SIZE];
    entry_name(name, kind, key);
    const int descriptor =
        cache->folder < 0 ? -1 : openat(cache->folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    const bool is_trusted = is_private(descriptor, S_IFREG);
    FILE *file = is_trusted ? fdopen(descriptor, "rb") : NULL;
    if (!file) {
        close(descriptor);
        value->failed = is_trusted;
        return false;
    }
    lf_text entry = {0};
    const bool found = lf_text_read(&entry, file, MAX_ENTRY_BYTES) && unpack(&entry, key, value);
    const bool is_out_of_memory = entry.failed || value->failed;
    fclose(file);
    lf_text_free(&entry);
    if (!found)
        lf_text_free(value);
    value->failed = is_out_of_memory;
    return found;
}

static void read_key(int descriptor, size_t bytes, lf_text *key)
{
    *key = (lf_text){.data = calloc(bytes + 1, 1), .capacity = bytes + 1};
    key->failed = !key->data;
    if (key->data && read(descriptor, key->data, bytes) == (ssize_t)bytes)
        key->length = bytes;
}

bool lf_cache_inspect(const lf_cache *cache, const char *file, struct stat *info, lf_text *key)
{
    if (fstatat(cache->folder, file, info, AT_SYMLINK_NOFOLLOW) || !S_ISREG(info->st_mode) ||
        info->st_uid != geteuid())
        return false;
    const int descriptor = openat(cache->folder, file, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    const entry_header blank = header_for(key, key);
    entry_header found = {0};
    const bool is_entry = read(descriptor, &found, sizeof found) >= (ssize_t)sizeof found.magic &&
                          memcmp(found.magic, blank.magic, sizeof found.magic) == 0;
    if (is_entry && found.key_bytes < (uint64_t)info->st_size && found.key_bytes < MAX_ENTRY_BYTES)
        read_key(descriptor, found.key_bytes, key);
    close(descriptor);
    return is_entry;
}

bool lf_cache_put(lf_cache *cache, const char *kind, const lf_text *key, const lf_text *value, lf_error *why)
{
    if (cache->folder < 0)
        return true;
    char name[NAME_SIZE];
    entry_name(name, kind, key);
    const entry_header header = header_for(key, value);
    const lf_piece pieces[] = {
        {&header, sizeof header}, {key->data, key->length}, {value->data, value->length}};
    if (lf_file_replace(cache->folder, name, pieces, LF_COUNT(pieces), LF_FILE_DISPOSABLE) ||
        cache->write_failed)
        return true;
    cache->write_failed = true;
    return LF_FAIL(why, false, "cannot write to the kernel cache %s: %s", cache->path.data, strerror(errno));
}
