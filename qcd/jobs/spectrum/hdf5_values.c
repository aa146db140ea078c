/* A call that is given the invalid handle of an earlier failure fails too, so only the last needs a check. */
#include "qcd/jobs/spectrum/hdf5_values.h"

bool lf_hdf5_put_numbers(hid_t object, const char *name, hid_t type, int count, const void *numbers)
{
    const hid_t space =
        count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &(hsize_t){(hsize_t)count}, NULL);
    const hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool is_written = H5Awrite(attribute, type, numbers) >= 0;
    H5Sclose(space);
    return H5Aclose(attribute) >= 0 && is_written;
}

bool lf_hdf5_get_numbers(hid_t object, const char *name, hid_t type, int count, void *numbers)
{
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    const bool is_read =
        H5Sget_simple_extent_npoints(space) == count && H5Aread(attribute, type, numbers) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return is_read;
}

static hid_t text_type(void)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

bool lf_hdf5_put_text(hid_t object, const char *name, const char *text)
{
    const hid_t type = text_type();
    const bool is_written = lf_hdf5_put_numbers(object, name, type, 1, (const void *)&text);
    H5Tclose(type);
    return is_written;
}

bool lf_hdf5_get_text(hid_t object, const char *name, lf_text *text)
{
    const hid_t type = text_type();
    char *stored = NULL;
    const bool is_read = lf_hdf5_get_numbers(object, name, type, 1, (void *)&stored) && stored;
    if (is_read)
        lf_text_print(text, "%s", stored);
    H5free_memory(stored);
    H5Tclose(type);
    return is_read && !text->failed;
}

static hid_t complex_type(void)
{
    const hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(lf_complex));
    H5Tinsert(type, "r", offsetof(lf_complex, re), H5T_NATIVE_DOUBLE);
    H5Tinsert(type, "i", offsetof(lf_complex, im), H5T_NATIVE_DOUBLE);
    return type;
}

bool lf_hdf5_put_table(hid_t group, const char *path, int rows, int columns, const lf_complex *values)
{
    const hid_t type = complex_type(), links = H5Pcreate(H5P_LINK_CREATE);
    const hid_t space = H5Screate_simple(2, (hsize_t[]){(hsize_t)rows, (hsize_t)columns}, NULL);
    H5Pset_create_intermediate_group(links, 1);
    const hid_t table = H5Dcreate2(group, path, type, space, links, H5P_DEFAULT, H5P_DEFAULT);
    const bool is_written = H5Dwrite(table, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    H5Sclose(space);
    H5Pclose(links);
    H5Tclose(type);
    return H5Dclose(table) >= 0 && is_written;
}

bool lf_hdf5_get_table(hid_t group, const char *path, int rows, int columns, lf_complex *values)
{
    const hid_t type = complex_type(), table = H5Dopen2(group, path, H5P_DEFAULT),
                space = H5Dget_space(table);
    const bool is_read = H5Sget_simple_extent_npoints(space) == (hssize_t)rows * columns &&
                         H5Dread(table, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    H5Sclose(space);
    H5Dclose(table);
    H5Tclose(type);
    return is_read;
}
