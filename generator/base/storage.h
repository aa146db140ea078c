/* The storage formats of fields: their names, their sizes, and which combinations exist. */
#ifndef LF_GENERATOR_BASE_STORAGE_H
#define LF_GENERATOR_BASE_STORAGE_H

#include "generator/base/error.h"

#include <latforge/field.h>

/* A thread holds whole links, so their limit on Nc bounds the memory that it needs. */
enum { LF_MAX_LINK_NC = 64, LF_MAX_SPINOR_NC = 65536 };

/* With this many sites on a rank, site numbers fit 32 bits, and an exact sum of eight terms a site cannot
 * overflow. */
#define LF_MAX_LOCAL_VOLUME ((int64_t)1 << 28)
#define LF_MAX_VOLUME ((int64_t)1 << 40)

enum { LF_ALL_AXES = 15 };

/* A string that can be returned by value. */
typedef struct {
    char text[5];
} lf_axis_letters;

/* The letters, such as "zt", of the axes whose bits are set. */
lf_axis_letters lf_axes_name(int axes);

/* One value of an enumeration: its name in specs, its tag in variant names, its symbol in templates. */
typedef struct {
    const char *name, *tag, *symbol;
} lf_term;

/* Indexed by the enumeration; a value that specs cannot name has a NULL name. */
typedef struct {
    const lf_term *terms;
    int count;
} lf_vocabulary;

extern const lf_vocabulary lf_kinds, lf_precisions, lf_orders, lf_bases, lf_parities;

/* The members of lf_field_params that are enumerations and part of its format. */
typedef struct {
    const char *key;
    const lf_vocabulary *vocabulary;
    size_t offset;
} lf_format_key;

/* The precision and the order come first. A description mentions the later keys only if they are set. */
enum { LF_FORMAT_KEYS = 6, LF_FIRST_MINOR_KEY = 2 };
extern const lf_format_key lf_format_keys[LF_FORMAT_KEYS];

/* The value of that member of `field`. */
int lf_format_get(const lf_field_params *field, const lf_format_key *key);

/* Sets that member of `field`, without checking the value. */
void lf_format_set(lf_field_params *field, const lf_format_key *key, int value);

/* The value of that name, or -1. */
int lf_vocabulary_find(const lf_vocabulary *vocabulary, const char *name);

/* The name of that value, or "?". */
const char *lf_vocabulary_name(const lf_vocabulary *vocabulary, int value);

/* The colour matrices, or other such records, that a site is stored as: 4, 1, or 0 for a spinor. */
int lf_site_matrices(lf_field_kind kind);

/* Whether a site has a record for each direction. */
static inline bool lf_has_directions(lf_field_kind kind)
{
    return kind == LF_LINKS || kind == LF_ALGEBRA;
}

/* Whether a site has one number, and so no colours. */
static inline bool lf_is_number(lf_field_kind kind)
{
    return kind == LF_REAL || kind == LF_COMPLEX;
}

/* Whether a record is a short list of reals, rather than a spinor or a matrix. */
static inline bool lf_is_list_of_reals(lf_field_kind kind)
{
    return lf_is_number(kind) || kind == LF_ALGEBRA;
}

/* Such as "links" or "spinors", for messages. */
const char *lf_kind_name(lf_field_kind kind);

/* Whether fields of that kind can be stored in that order. */
bool lf_order_suits(lf_order order, lf_field_kind kind);

/* The names of the orders of that kind, for messages. */
const char *lf_orders_of(lf_field_kind kind);

/* Whether a link of nc 3 can be stored as that many reals. */
bool lf_is_reconstruct(int reals);

/* The values of the key "reconstruct", for messages. */
#define LF_RECONSTRUCTS "\"none\", 18, 13, 12, 9, 8"

/* Whether an anisotropy is folded into the stored links. Both 0 and 1 mean none. */
bool lf_is_anisotropic(const lf_field_params *field);

/* Whether links are stored divided by their field's scale, as compressed and fixed-point ones are. */
bool lf_is_scaled(const lf_field_params *field);

/* The bytes of one stored real: 8, 4, 2 or 1. The precision must not be the default. */
int lf_real_bytes(lf_precision precision);

/* 2 for LF_BOTH, and otherwise 1. */
int lf_parity_count(lf_parity parity);

/* Reals in one spinor, link, number or element of su(Nc), before compression. */
int lf_record_reals(const lf_field_params *field);

/* The stored bytes of one site. That includes all four links, or the scale factor of a fixed-point spinor. */
size_t lf_site_bytes(const lf_field_params *field);

/* Whether kernels can read one as the other. Parity, scales and the anisotropy's size may differ. */
bool lf_storage_equal(const lf_field_params *a, const lf_field_params *b);

/* A string that can be returned by value. */
typedef struct {
    char text[256];
} lf_storage_phrase;

/* The format in words, such as "half native links of nc 3 as 13 reals". */
lf_storage_phrase lf_storage_describe(const lf_field_params *field);

/* LF_ERR_ARGUMENT unless such a format exists. `field` must have its defaults filled in. */
lf_status lf_storage_check(const lf_field_params *field, lf_error *error);

/* LF_ERR_ARGUMENT unless the extents are even and positive, and make at most LF_MAX_VOLUME sites. */
lf_status lf_dims_check(const int dims[4], lf_error *error);

#endif
