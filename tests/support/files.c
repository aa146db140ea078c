/* A test's own folder, and the shared reference data. */
#include "tests/support/support.h"

#include <ftw.h>
#include <unistd.h>

static char *folder;

void files_setup(void)
{
    const char *parent = getenv("TMPDIR");
    folder = mkdtemp(text("%s/latforge-test-XXXXXX", parent ? parent : "/tmp"));
    expect_true(folder);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

void files_teardown(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *temporary(const char *name)
{
    return text("%s/%s", folder, name);
}

char *write_file(const char *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path, "wb");
    expect(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0, "cannot write %s", path);
    return text("%s", path);
}

char *write_text(const char *name, const char *content)
{
    return write_file(temporary(name), content, strlen(content));
}

char *read_file(const char *path, size_t *count)
{
    FILE *file = fopen(path, "rb");
    expect(file && fseek(file, 0, SEEK_END) == 0, "cannot read %s", path);
    const size_t size = (size_t)ftell(file);
    char *bytes = scratch(size + 1, 1);
    rewind(file);
    expect_true(fread(bytes, 1, size, file) == size);
    fclose(file);
    if (count)
        *count = size;
    return bytes;
}

const char *shared_folder(void)
{
    const char *chosen = getenv("LATFORGE_SHARED");
    return chosen ? chosen : "../shared";
}

char *shared_path(const char *name)
{
    if (access(shared_folder(), F_OK) != 0) {
        expect(!getenv("CI"), "CI needs the reference data, and %s is absent", shared_folder());
        skip();
    }
    return text("%s/%s", shared_folder(), name);
}

double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    expect(json_is_number(value), "no number \"%s\"", key);
    return json_number_value(value);
}

const char *string_at(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    expect(value, "no string \"%s\"", key);
    return value;
}
