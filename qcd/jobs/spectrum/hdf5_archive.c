/* archive.h with HDF5, which works on an image of the file in memory and never touches the disk. */
#include "qcd/io/file_part.h"
#include "qcd/jobs/spectrum/archive.h"
#include "qcd/jobs/spectrum/hdf5_values.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

static const char format_name[] = "latforge spectrum";
enum { FORMAT_VERSION = 1 };

typedef struct {
    lf_context *context;
    const char *path;
    const lf_spectrum_plan *plan;
    hid_t file, configurations;
} archive;

#define REFUSE(a, ...) LF_FAIL(&(a)->context->error, LF_ERR_INPUT, __VA_ARGS__)

static lf_status cannot_write(const archive *a)
{
    return LF_FAIL(&a->context->error, LF_ERR_OUTPUT, "HDF5 could not put the file together in memory");
}

/* An absent file gives no bytes. The signature comes first, as the file may be a huge one of another kind. */
static lf_status load_image(const archive *a, lf_text *image)
{
    static const char signature[] = "\211HDF\r\n\032\n";
    char start[sizeof signature - 1] = {0};
    FILE *file = fopen(a->path, "rbe");
    if (!file)
        return errno == ENOENT ? LF_OK : REFUSE(a, "cannot read it: %s", strerror(errno));
    const size_t count = fread(start, 1, sizeof start, file);
    lf_text_append(image, start, count);
    lf_status status = LF_OK;
    if (count && memcmp(start, signature, sizeof start) != 0)
        status = REFUSE(a, "it exists and is not an HDF5 file, so it was left alone");
    else if (ferror(file) || !lf_text_read(image, file, SIZE_MAX / 2))
        status =
            LF_FAIL(&a->context->error, LF_ERRNO_STATUS(LF_ERR_INPUT), "cannot read it: %s", strerror(errno));
    fclose(file);
    return status ? status : lf_text_check(image, &a->context->error);
}

/* The key of the first member in which two objects differ, or NULL. */
static const char *first_difference(json_t *a, json_t *b)
{
    const char *key;
    json_t *value;
    json_object_foreach (a, key, value)
        if (!json_equal(value, json_object_get(b, key)))
            return key;
    json_object_foreach (b, key, value)
        if (!json_object_get(a, key))
            return key;
    return NULL;
}

static lf_status compare_jobs(const archive *a, const lf_text *record)
{
    json_t *stored = json_loads(lf_text_string(record), 0, NULL);
    json_t *own = json_loads(lf_text_string(&a->plan->record), 0, NULL), *left = stored, *right = own;
    lf_text place = {0};
    for (const char *key;
         json_is_object(left) && json_is_object(right) && (key = first_difference(left, right));) {
        lf_text_print(&place, "%s%.80s", place.length ? "." : ", which differs in ", key);
        left = json_object_get(left, key);
        right = json_object_get(right, key);
    }
    const lf_status status = !own ? LF_NO_MEMORY(&a->context->error)
                             : json_equal(stored, own)
                                 ? LF_OK
                                 : REFUSE(a, "it holds the results of another job%s; choose another output",
                                          lf_text_string(&place));
    lf_text_free(&place);
    json_decref(stored);
    json_decref(own);
    return status;
}

static lf_status check_root(archive *a)
{
    lf_text format = {0}, record = {0};
    int version = 0;
    const bool is_ours = lf_hdf5_get_text(a->file, "format", &format) &&
                         strcmp(format.data, format_name) == 0 &&
                         lf_hdf5_get_numbers(a->file, "format_version", H5T_NATIVE_INT, 1, &version);
    a->configurations = H5Gopen2(a->file, "configurations", H5P_DEFAULT);
    lf_status status;
    if (is_ours && version != FORMAT_VERSION)
        status = REFUSE(a, "its format has version %d, and this latforge reads version %d", version,
                        FORMAT_VERSION);
    else if (!is_ours || a->configurations < 0 || !lf_hdf5_get_text(a->file, "parameters", &record))
        status = REFUSE(a, "it is damaged, or was not written by spectrum, so it was left alone");
    else
        status = compare_jobs(a, &record);
    lf_text_free(&format);
    lf_text_free(&record);
    return status;
}

static lf_status make_root(archive *a)
{
    a->configurations = H5Gcreate2(a->file, "configurations", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    return a->configurations >= 0 && lf_hdf5_put_text(a->file, "format", format_name) &&
                   lf_hdf5_put_numbers(a->file, "format_version", H5T_NATIVE_INT, 1,
                                       &(int){FORMAT_VERSION}) &&
                   lf_hdf5_put_text(a->file, "parameters", lf_text_string(&a->plan->record))
               ? LF_OK
               : cannot_write(a);
}

static lf_status open_image(archive *a, const lf_text *image)
{
    /* HDF5 wants a name that no file has. */
    char name[64];
    snprintf(name, sizeof name, "/dev/null/%p", (void *)a);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, 1 << 20, false);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    if (!image->length)
        a->file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    else if (H5Pset_file_image(access, image->data, image->length) >= 0)
        a->file = H5Fopen(name, H5F_ACC_RDWR, access);
    H5Pclose(access);
    return image->length ? check_root(a) : make_root(a);
}

/* Opens the archive, has `work` use it, and closes it. Meanwhile HDF5 prints nothing. */
static lf_status with_archive(archive a, lf_status (*work)(const archive *, void *), void *data)
{
    lf_text image = {0};
    lf_status status = load_image(&a, &image);
    H5E_auto2_t printer = NULL;
    void *printer_data = NULL;
    H5Eget_auto2(H5E_DEFAULT, &printer, &printer_data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    a.file = H5I_INVALID_HID;
    if (!status)
        status = open_image(&a, &image);
    lf_text_free(&image);
    if (!status)
        status = work(&a, data);
    H5Fclose(a.file);
    H5Eset_auto2(H5E_DEFAULT, printer, printer_data);
    return status;
}

/* The attributes of a configuration that are numbers, in either direction. */
static bool move_numbers(hid_t group, lf_measurement *m, bool is_writing)
{
    const struct {
        const char *name;
        hid_t type;
        int count;
        void *numbers;
    } attributes[] = {{"bytes", H5T_NATIVE_INT64, 1, &m->digest.bytes},
                      {"crc32", H5T_NATIVE_UINT32, 1, &m->digest.crc32},
                      {"adler32", H5T_NATIVE_UINT32, 1, &m->digest.adler32},
                      {"dims", H5T_NATIVE_INT, 4, m->dims},
                      {"nc", H5T_NATIVE_INT, 1, &m->nc},
                      {"open_time", H5T_NATIVE_INT, 1, &m->has_open_time},
                      {"plaquette", H5T_NATIVE_DOUBLE, 1, &m->plaquette},
                      {"iterations", H5T_NATIVE_INT64, 1, &m->iterations},
                      {"residual", H5T_NATIVE_DOUBLE, 1, &m->residual},
                      {"seconds", H5T_NATIVE_DOUBLE, 1, &m->seconds}};
    bool good = true;
    for (int i = 0; good && i < LF_COUNT(attributes); i++)
        good = is_writing ? lf_hdf5_put_numbers(group, attributes[i].name, attributes[i].type,
                                                attributes[i].count, attributes[i].numbers)
                          : lf_hdf5_get_numbers(group, attributes[i].name, attributes[i].type,
                                                attributes[i].count, attributes[i].numbers);
    return good;
}

/* Its correlators, in either direction. */
static bool move_tables(const archive *a, hid_t group, lf_measurement *m, bool is_writing)
{
    const int nt = m->dims[3];
    lf_complex *values = m->values;
    for (int i = 0; i < a->plan->entry_count; i++) {
        const lf_spectrum_entry *entry = &a->plan->entries[i];
        for (int k = 0; k < entry->channel_count; k++, values += (size_t)entry->momentum_count * nt) {
            char path[64];
            snprintf(path, sizeof path, "correlators/%d/%s", i, entry->channels[k]);
            if (!(is_writing ? lf_hdf5_put_table(group, path, entry->momentum_count, nt, values)
                             : lf_hdf5_get_table(group, path, entry->momentum_count, nt, values)))
                return false;
        }
    }
    return true;
}

static uint32_t checksum_of_values(const archive *a, const lf_measurement *m)
{
    return (uint32_t)crc32_z(0, (const Bytef *)m->values,
                             lf_measurement_bytes(a->plan, m->dims[3]) - sizeof *m);
}

static lf_status read_configuration(const archive *a, hid_t group, hsize_t index, lf_measurements *stored)
{
    hsize_t file_bytes = 0;
    int dims[4];
    uint32_t checksum;
    lf_text file = {0};
    lf_measurement *m;
    H5Fget_filesize(a->file, &file_bytes);
    bool good = lf_hdf5_get_numbers(group, "dims", H5T_NATIVE_INT, 4, dims) && dims[3] > 0 &&
                (hsize_t)a->plan->row_count * (hsize_t)dims[3] <= file_bytes;
    if (good) {
        LF_TRY(lf_measurements_add(stored, a->plan, dims[3], &m, &a->context->error));
        good = move_numbers(group, m, false) && move_tables(a, group, m, false) &&
               lf_hdf5_get_numbers(group, "correlators_crc32", H5T_NATIVE_UINT32, 1, &checksum) &&
               checksum == checksum_of_values(a, m) && lf_hdf5_get_text(group, "file", &file);
        snprintf(m->file, sizeof m->file, "%s", lf_text_string(&file));
    }
    lf_text_free(&file);
    return good ? LF_OK
                : REFUSE(a, "its configuration number %llu is damaged, so it was left alone",
                         (unsigned long long)index);
}

static lf_status count_configurations(const archive *a, hsize_t *count)
{
    H5G_info_t info;
    if (H5Gget_info(a->configurations, &info) < 0)
        return REFUSE(a, "it is damaged, so it was left alone");
    *count = info.nlinks;
    return LF_OK;
}

static hid_t open_configuration(const archive *a, hsize_t index)
{
    return H5Oopen_by_idx(a->configurations, ".", H5_INDEX_NAME, H5_ITER_INC, index, H5P_DEFAULT);
}

static lf_status read_all(const archive *a, void *stored)
{
    hsize_t count;
    LF_TRY(count_configurations(a, &count));
    for (hsize_t i = 0; i < count; i++) {
        const hid_t group = open_configuration(a, i);
        const lf_status status = read_configuration(a, group, i, stored);
        H5Oclose(group);
        LF_TRY(status);
    }
    return LF_OK;
}

lf_status lf_archive_read(lf_context *context, const char *path, const lf_spectrum_plan *plan,
                          lf_measurements *stored)
{
    return with_archive((archive){context, path, plan, 0, 0}, read_all, stored);
}

/* Its name is the first free number from *next on. */
static lf_status write_configuration(const archive *a, lf_measurement *m, hsize_t *next)
{
    char name[32];
    do
        snprintf(name, sizeof name, "%06llu", (unsigned long long)(*next)++);
    while (H5Lexists(a->configurations, name, H5P_DEFAULT) > 0);
    const hid_t group = H5Gcreate2(a->configurations, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    const bool good = lf_hdf5_put_text(group, "file", m->file) && move_numbers(group, m, true) &&
                      lf_hdf5_put_text(group, "version", lf_version()) &&
                      lf_hdf5_put_text(group, "backend", a->context->info.backend_name) &&
                      move_tables(a, group, m, true) &&
                      lf_hdf5_put_numbers(group, "correlators_crc32", H5T_NATIVE_UINT32, 1,
                                          &(uint32_t){checksum_of_values(a, m)});
    return H5Gclose(group) >= 0 && good ? LF_OK : cannot_write(a);
}

static lf_status fill(const lf_file *draft, void *image)
{
    return lf_piece_write(draft->descriptor, 0, *(const lf_piece *)image)
               ? LF_OK
               : lf_file_cannot_write(draft->context);
}

static lf_status save_image(const archive *a)
{
    const ssize_t count = H5Fflush(a->file, H5F_SCOPE_GLOBAL) < 0 ? -1 : H5Fget_file_image(a->file, NULL, 0);
    void *bytes = count > 0 ? malloc((size_t)count) : NULL;
    const lf_status status =
        bytes && H5Fget_file_image(a->file, bytes, (size_t)count) == count
            ? lf_file_create_alone(a->context, a->path, fill, &(lf_piece){bytes, (size_t)count})
            : cannot_write(a);
    free(bytes);
    return status;
}

typedef struct {
    lf_measurement *const *items;
    int count;
    bool *is_there;
} additions;

static lf_status add_all(const archive *a, void *data)
{
    const additions *new = data;
    hsize_t count;
    LF_TRY(count_configurations(a, &count));
    for (hsize_t i = 0; i < count; i++) {
        lf_measurement there;
        const hid_t group = open_configuration(a, i);
        const bool is_read = move_numbers(group, &there, false);
        H5Oclose(group);
        for (int k = 0; is_read && k < new->count; k++)
            new->is_there[k] |= lf_same_digest(&there.digest, &new->items[k]->digest);
    }
    for (int k = 0; k < new->count; k++)
        if (!new->is_there[k])
            LF_TRY(write_configuration(a, new->items[k], &count));
    return save_image(a);
}

/* Runs that share an output take turns by a lock on its folder, where the file system has locks. */
lf_status lf_archive_add(lf_context *context, const char *path, const lf_spectrum_plan *plan,
                         lf_measurement *const *measurements, int count)
{
    additions new = {measurements, count, calloc((size_t)count, sizeof(bool))};
    if (!new.is_there)
        return LF_NO_MEMORY(&context->error);
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        flock(folder, LOCK_EX);
    const lf_status status = with_archive((archive){context, path, plan, 0, 0}, add_all, &new);
    if (folder >= 0)
        close(folder);
    free(new.is_there);
    return status;
}
