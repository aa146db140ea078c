/* Attributes and datasets of HDF5, one call each. False means that HDF5 failed, or found another shape. */
#ifndef LF_QCD_JOBS_SPECTRUM_HDF5_VALUES_H
#define LF_QCD_JOBS_SPECTRUM_HDF5_VALUES_H

#include "generator/base/text.h"

#include <hdf5.h>
#include <latforge/kernel.h>

/* An attribute of `count` numbers, which is a scalar if that is 1. */
bool lf_hdf5_put_numbers(hid_t object, const char *name, hid_t type, int count, const void *numbers);
bool lf_hdf5_get_numbers(hid_t object, const char *name, hid_t type, int count, void *numbers);

/* An attribute of text. Getting it appends to `text`. */
bool lf_hdf5_put_text(hid_t object, const char *name, const char *text);
bool lf_hdf5_get_text(hid_t object, const char *name, lf_text *text);

/* A dataset of complex numbers, as h5py has them. Putting it makes the groups on its path. */
bool lf_hdf5_put_table(hid_t group, const char *path, int rows, int columns, const lf_complex *values);
bool lf_hdf5_get_table(hid_t group, const char *path, int rows, int columns, lf_complex *values);

#endif
