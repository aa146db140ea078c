#include "generator/base/storage.h"

#include "templates/abi.h"

#include <stdio.h>
#include <string.h>

static const lf_term kinds[] = {
    [LF_SPINOR] = {.name = "spinor"},   [LF_LINKS] = {.name = "links"}, [LF_MATRICES] = {.name = "matrices"},
    [LF_CLOVER] = {.name = "clover"},   [LF_REAL] = {.name = "real"},   [LF_COMPLEX] = {.name = "complex"},
    [LF_ALGEBRA] = {.name = "algebra"},
};
static const lf_term precisions[] = {
    [LF_DOUBLE] = {"double", "double", "LF_DOUBLE"},
    [LF_SINGLE] = {"single", "single", "LF_SINGLE"},
    [LF_HALF] = {"half", "half", "LF_HALF"},
    [LF_QUARTER] = {"quarter", "quarter", "LF_QUARTER"},
};
static const lf_term orders[] = {
    [LF_NATIVE] = {"native", "native", "LF_NATIVE"},
    [LF_QDP_JIT] = {"qdp-jit", "qdpjit", "LF_PLANAR"},
    [LF_SPACE_SPIN_COLOR] = {"space-spin-color", "ssc", "LF_PLAIN"},
    [LF_SPACE_COLOR_SPIN] = {"space-color-spin", "scs", "LF_TRANSPOSED"},
    [LF_PADDED] = {"padded", "padded", "LF_PADDED"},
    [LF_COUNTS] = {"counts", "counts", "LF_COUNTS"},
    [LF_FLOAT2] = {"float2", "float2", "LF_FLOAT2"},
    [LF_FLOAT4] = {"float4", "float4", "LF_FLOAT4"},
    [LF_FLOAT8] = {"float8", "float8", "LF_FLOAT8"},
    [LF_MILC] = {"milc", "milc", "LF_PLAIN"},
    [LF_MILC_SITE] = {"milc-site", "milcsite", "LF_UNALIGNED"},
    [LF_QDP] = {"qdp", "qdp", "LF_PLAIN"},
    [LF_CPS] = {"cps", "cps", "LF_TRANSPOSED"},
    [LF_BQCD] = {"bqcd", "bqcd", "LF_TRANSPOSED"},
    [LF_TIFR] = {"tifr", "tifr", "LF_TRANSPOSED | LF_WEIGHTED"},
    [LF_TIFR_PADDED] = {"tifr-padded", "tifrpadded", "LF_TRANSPOSED | LF_WEIGHTED | LF_PADDED"},
    [LF_INTERLEAVED] = {"interleaved", "il", "LF_PLANAR | LF_INTERLEAVED"},
};
static const lf_term site_orders[] = {
    [LF_EVEN_ODD] = {"even-odd", "eo", NULL},
    [LF_LEXICOGRAPHIC] = {"lexicographic", "lex", "LF_LEXICOGRAPHIC"},
    [LF_ODD_EVEN] = {"odd-even", "oe", NULL},
};
static const lf_term bases[] = {
    [LF_DEGRAND_ROSSI] = {"degrand-rossi", "dr", "LF_DEGRAND_ROSSI"},
    [LF_UKQCD] = {"ukqcd", "ukqcd", "LF_UKQCD"},
    [LF_CHIRAL] = {"chiral", "chiral", "LF_CHIRAL"},
    [LF_DIRAC_PAULI] = {"dirac-pauli", "dp", "LF_DIRAC_PAULI"},
};
static const lf_term phases[] = {
    [LF_NO_PHASES] = {"none", "", NULL},
    [LF_MILC_PHASES] = {"milc", "etamilc", "LF_MILC_PHASES"},
    [LF_CPS_PHASES] = {"cps", "etacps", "LF_CPS_PHASES"},
    [LF_CHROMA_PHASES] = {"chroma", "etachroma", "LF_CHROMA_PHASES"},
    [LF_TIFR_PHASES] = {"tifr", "etatifr", "LF_TIFR_PHASES"},
};
static const lf_term boundary_signs[] = {
    [LF_NO_SIGN] = {"none", "", NULL},
    [LF_ONE_HOP_SIGN] = {"one-hop", "sign1", "LF_ONE_HOP_SIGN"},
    [LF_THREE_HOP_SIGN] = {"three-hop", "sign3", "LF_THREE_HOP_SIGN"},
};
static const lf_term parities[] = {
    [LF_EVEN] = {"even", "even", NULL},
    [LF_ODD] = {"odd", "odd", NULL},
    [LF_BOTH] = {"both", "both", NULL},
};

const lf_vocabulary lf_kinds = {kinds, LF_COUNT(kinds)};
const lf_vocabulary lf_precisions = {precisions, LF_COUNT(precisions)};
const lf_vocabulary lf_orders = {orders, LF_COUNT(orders)};
const lf_vocabulary lf_bases = {bases, LF_COUNT(bases)};
const lf_vocabulary lf_parities = {parities, LF_COUNT(parities)};

const lf_format_key lf_format_keys[LF_FORMAT_KEYS] = {
    {"precision", &lf_precisions, offsetof(lf_field_params, precision)},
    {"order", &lf_orders, offsetof(lf_field_params, order)},
    {"site_order", &(const lf_vocabulary){site_orders, LF_COUNT(site_orders)},
     offsetof(lf_field_params, site_order)},
    {"basis", &lf_bases, offsetof(lf_field_params, basis)},
    {"phases", &(const lf_vocabulary){phases, LF_COUNT(phases)}, offsetof(lf_field_params, phases)},
    {"boundary_sign", &(const lf_vocabulary){boundary_signs, LF_COUNT(boundary_signs)},
     offsetof(lf_field_params, boundary_sign)},
};

int lf_format_get(const lf_field_params *field, const lf_format_key *key)
{
    int value;
    memcpy(&value, (const char *)field + key->offset, sizeof value);
    return value;
}

void lf_format_set(lf_field_params *field, const lf_format_key *key, int value)
{
    memcpy((char *)field + key->offset, &value, sizeof value);
}

int lf_vocabulary_find(const lf_vocabulary *vocabulary, const char *name)
{
    for (int value = 0; name && value < vocabulary->count; value++)
        if (vocabulary->terms[value].name && strcmp(vocabulary->terms[value].name, name) == 0)
            return value;
    return -1;
}

static bool is_named(const lf_vocabulary *vocabulary, int value)
{
    return value >= 0 && value < vocabulary->count && vocabulary->terms[value].name;
}

const char *lf_vocabulary_name(const lf_vocabulary *vocabulary, int value)
{
    return is_named(vocabulary, value) ? vocabulary->terms[value].name : "?";
}

lf_axis_letters lf_axes_name(int axes)
{
    lf_axis_letters letters = {0};
    for (int mu = 0, count = 0; mu < 4; mu++)
        if (axes >> mu & 1)
            letters.text[count++] = "xyzt"[mu];
    return letters;
}

int lf_site_matrices(lf_field_kind kind)
{
    return kind == LF_SPINOR ? 0 : kind == LF_MATRICES || lf_is_number(kind) ? 1 : 4;
}

const char *lf_kind_name(lf_field_kind kind)
{
    static const char *const names[] = {"spinors",           "links",        "matrices",
                                        "clover terms",      "real numbers", "complex numbers",
                                        "elements of su(Nc)"};
    return names[kind];
}

bool lf_order_suits(lf_order order, lf_field_kind kind)
{
    if (order == LF_INTERLEAVED)
        return kind <= LF_CLOVER;
    if (kind >= LF_MATRICES)
        return order == LF_NATIVE || order == LF_MILC;
    return order <= LF_QDP_JIT || (order >= LF_MILC) == (kind == LF_LINKS);
}

const char *lf_orders_of(lf_field_kind kind)
{
    if (kind >= LF_MATRICES)
        return kind <= LF_CLOVER ? "for matrices and clover terms, native, milc, interleaved"
                                 : "for numbers and su(Nc), native, milc";
    return kind == LF_LINKS
               ? "for links, native, qdp, qdp-jit, milc, milc-site, cps, bqcd, tifr, tifr-padded, interleaved"
               : "for spinors, native, float2, float4, float8, space-spin-color, "
                 "space-color-spin, padded, qdp-jit, counts, interleaved";
}

bool lf_is_reconstruct(int reals)
{
    return reals == 18 || reals == 13 || reals == 12 || reals == 9 || reals == 8;
}

bool lf_is_anisotropic(const lf_field_params *field)
{
    return field->anisotropy != 0 && field->anisotropy != 1;
}

bool lf_is_scaled(const lf_field_params *field)
{
    return field->kind != LF_SPINOR && (field->reconstruct || field->precision >= LF_HALF);
}

int lf_real_bytes(lf_precision precision)
{
    return 8 >> (precision - LF_DOUBLE);
}

int lf_parity_count(lf_parity parity)
{
    return parity == LF_BOTH ? 2 : 1;
}

int lf_record_reals(const lf_field_params *field)
{
    if (field->kind == LF_REAL || field->kind == LF_ALGEBRA)
        return field->kind == LF_REAL ? 1 : field->nc * field->nc - 1;
    return 2 * field->nc * (field->kind == LF_SPINOR ? field->ns : field->nc);
}

size_t lf_site_bytes(const lf_field_params *field)
{
    const size_t reals = (size_t)(field->reconstruct ? field->reconstruct : lf_record_reals(field));
    const size_t real_bytes = (size_t)lf_real_bytes(field->precision);
    if (field->kind != LF_SPINOR)
        return (size_t)lf_site_matrices(field->kind) * reals * real_bytes;
    if (field->precision < LF_HALF)
        return reals * real_bytes;
    return (field->order == LF_NATIVE ? LF_STEP_OFFSET(reals, real_bytes) : reals * real_bytes) +
           sizeof(float);
}

bool lf_storage_equal(const lf_field_params *a, const lf_field_params *b)
{
    bool equal = a->kind == b->kind && a->nc == b->nc && a->ns == b->ns && a->reconstruct == b->reconstruct &&
                 lf_is_anisotropic(a) == lf_is_anisotropic(b);
    for (const lf_format_key *key = lf_format_keys; key < lf_format_keys + LF_FORMAT_KEYS; key++)
        equal &= lf_format_get(a, key) == lf_format_get(b, key);
    return equal;
}

lf_storage_phrase lf_storage_describe(const lf_field_params *field)
{
    char detail[64] = "";
    if (field->kind == LF_SPINOR)
        snprintf(detail, sizeof detail, " of nc %d and ns %d", field->nc, field->ns);
    else if (field->reconstruct)
        snprintf(detail, sizeof detail, " of nc %d as %d reals", field->nc, field->reconstruct);
    else if (!lf_is_number(field->kind))
        snprintf(detail, sizeof detail, " of nc %d", field->nc);
    lf_storage_phrase phrase;
    int used = snprintf(phrase.text, sizeof phrase.text, "%s %s %s%s%s", precisions[field->precision].name,
                        orders[field->order].name, lf_kind_name(field->kind), detail,
                        lf_is_anisotropic(field) ? ", anisotropic" : "");
    for (const lf_format_key *key = lf_format_keys + LF_FIRST_MINOR_KEY;
         key < lf_format_keys + LF_FORMAT_KEYS; key++)
        if (lf_format_get(field, key))
            used += snprintf(phrase.text + used, sizeof phrase.text - (size_t)used, ", %s %s", key->key,
                             lf_vocabulary_name(key->vocabulary, lf_format_get(field, key)));
    return phrase;
}

#define REFUSE(...) LF_FAIL(error, LF_ERR_ARGUMENT, __VA_ARGS__)
#define REFUSE_KEY(key, ...) (lf_error_blame(error, key), REFUSE(__VA_ARGS__))

static lf_status check_reconstruct(const lf_field_params *field, lf_error *error)
{
    const int reals = field->reconstruct;
    if (reals && field->kind != LF_LINKS && field->kind != LF_MATRICES)
        return REFUSE_KEY("reconstruct", "\"reconstruct\" is %d, but only links can be compressed", reals);
    if (reals && !lf_is_reconstruct(reals))
        return REFUSE_KEY("reconstruct", "\"reconstruct\" is %d; allowed: " LF_RECONSTRUCTS, reals);
    if (reals && field->nc != 3)
        return REFUSE_KEY(
            "reconstruct",
            "\"reconstruct\" is %d, which needs nc 3, but nc is %d; use \"none\" to store full links", reals,
            field->nc);
    return LF_OK;
}

static lf_status check_site_order(const lf_field_params *field, lf_error *error)
{
    const lf_order o = field->order;
    const bool has_whole_sites =
        o == LF_SPACE_SPIN_COLOR || o == LF_SPACE_COLOR_SPIN || (o >= LF_MILC && o <= LF_CPS);
    /* Lexicographic float2 is what Fourier transforms take. */
    const bool can_interleave = has_whole_sites || o == LF_FLOAT2;
    const bool is_fixed = o == LF_NATIVE || o == LF_QDP_JIT || o == LF_COUNTS || o == LF_INTERLEAVED;
    if (field->site_order && (is_fixed || (field->site_order == LF_LEXICOGRAPHIC && !can_interleave)))
        return REFUSE_KEY("site_order", "\"site_order\" is \"%s\"; allowed in the order %s: \"even-odd\"%s",
                          site_orders[field->site_order].name, orders[o].name,
                          is_fixed ? "" : ", \"odd-even\"");
    if (field->parity != LF_BOTH && (field->kind != LF_SPINOR || field->site_order == LF_LEXICOGRAPHIC))
        return REFUSE("%s have both parities",
                      field->kind == LF_SPINOR ? "lexicographic spinors" : "fields other than spinors");
    return LF_OK;
}

static lf_status check_conventions(const lf_field_params *field, lf_error *error)
{
    if (field->basis && field->ns != 4)
        return REFUSE_KEY("basis", "\"basis\" is \"%s\", which needs spinors of ns 4",
                          bases[field->basis].name);
    if (!(field->anisotropy >= 0 && field->anisotropy < 1e6) ||
        (field->anisotropy != 0 && field->anisotropy < 1e-6))
        return REFUSE_KEY("anisotropy", "\"anisotropy\" is %g; allowed: 1e-6 to 1e6", field->anisotropy);
    const char *key = field->phases              ? "phases"
                      : field->boundary_sign     ? "boundary_sign"
                      : lf_is_anisotropic(field) ? "anisotropy"
                                                 : NULL;
    return key && field->kind != LF_LINKS ? REFUSE_KEY(key, "\"%s\" applies only to links", key) : LF_OK;
}

lf_status lf_storage_check(const lf_field_params *field, lf_error *error)
{
    if (!is_named(&lf_kinds, field->kind) || !is_named(&lf_parities, field->parity))
        return REFUSE("the kind or the parity is no value of its enumeration");
    for (const lf_format_key *key = lf_format_keys; key < lf_format_keys + LF_FORMAT_KEYS; key++)
        if (!is_named(key->vocabulary, lf_format_get(field, key)))
            return REFUSE("the %s is no value of its enumeration", key->key);
    const bool links = field->kind != LF_SPINOR;
    const int least = field->kind == LF_ALGEBRA ? 2 : 1, most = lf_is_number(field->kind) ? 1
                                                                : links                   ? LF_MAX_LINK_NC
                                                                                          : LF_MAX_SPINOR_NC;
    if (field->nc < least || field->nc > most)
        return REFUSE_KEY("nc", "\"nc\" is %d; allowed for %s: %d to %d", field->nc,
                          lf_kind_name(field->kind), least, most);
    if (field->ns != 1 && (links || (field->ns != 2 && field->ns != 4)))
        return REFUSE_KEY("ns", "\"ns\" is %d; allowed: %s", field->ns,
                          links ? "1 for all but spinors" : "1, 2, 4");
    if (!lf_order_suits(field->order, field->kind))
        return REFUSE_KEY("order", "\"order\" is \"%s\"; allowed: %s", orders[field->order].name,
                          lf_orders_of(field->kind));
    if ((field->order == LF_COUNTS || field->order == LF_INTERLEAVED || lf_is_list_of_reals(field->kind)) &&
        field->precision >= LF_HALF)
        return REFUSE_KEY("precision", "\"precision\" is \"%s\"; allowed for %s: \"double\", \"single\"",
                          precisions[field->precision].name,
                          lf_is_list_of_reals(field->kind) ? lf_kind_name(field->kind)
                                                           : orders[field->order].name);
    LF_TRY(check_site_order(field, error));
    LF_TRY(check_conventions(field, error));
    return check_reconstruct(field, error);
}

lf_status lf_dims_check(const int dims[4], lf_error *error)
{
    double volume = 1;
    for (int mu = 0; mu < 4; mu++) {
        if (dims[mu] < 2 || dims[mu] % 2)
            return REFUSE(
                "the %c extent of %dx%dx%dx%d is %s; even-odd storage needs even extents of at least 2",
                "xyzt"[mu], dims[0], dims[1], dims[2], dims[3], dims[mu] < 1 ? "not positive" : "odd");
        volume *= dims[mu];
    }
    if (volume > (double)LF_MAX_VOLUME)
        return REFUSE("the extents %dx%dx%dx%d make %.3g sites; a lattice has at most 2^40", dims[0], dims[1],
                      dims[2], dims[3], volume);
    return LF_OK;
}
