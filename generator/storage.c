#include "generator/storage.h"

#include "templates/abi.h"

#include <stdio.h>
#include <string.h>

static const lf_term precisions[] = {
    [LF_DOUBLE] = {"double", "double", "LF_DOUBLE"},
    [LF_SINGLE] = {"single", "single", "LF_SINGLE"},
    [LF_HALF] = {"half", "half", "LF_HALF"},
    [LF_QUARTER] = {"quarter", "quarter", "LF_QUARTER"},
};
static const lf_term orders[] = {
    [LF_NATIVE] = {"native", "native", "LF_NATIVE"},
    [LF_SPACE_SPIN_COLOR] = {"space-spin-color", "ssc", "LF_SPACE_SPIN_COLOR"},
    [LF_SPACE_COLOR_SPIN] = {"space-color-spin", "scs", "LF_SPACE_COLOR_SPIN"},
    [LF_MILC] = {"milc", "milc", "LF_MILC"},
};
static const lf_term site_orders[] = {
    [LF_EVEN_ODD] = {"even-odd", "eo", NULL},
    [LF_LEXICOGRAPHIC] = {"lexicographic", "lex", "LF_LEXICOGRAPHIC"},
};
static const lf_term parities[] = {
    [LF_EVEN] = {"even", "even", NULL},
    [LF_ODD] = {"odd", "odd", NULL},
    [LF_BOTH] = {"both", "both", NULL},
};

const lf_vocabulary lf_precisions = {precisions, LF_COUNT(precisions)};
const lf_vocabulary lf_orders = {orders, LF_COUNT(orders)};
const lf_vocabulary lf_site_orders = {site_orders, LF_COUNT(site_orders)};
const lf_vocabulary lf_parities = {parities, LF_COUNT(parities)};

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

bool lf_order_suits(lf_order order, lf_field_kind kind)
{
    return order == LF_NATIVE || (order == LF_MILC) == (kind == LF_LINKS);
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
    return 2 * field->nc * (field->kind == LF_LINKS ? field->nc : field->ns);
}

size_t lf_site_bytes(const lf_field_params *field)
{
    const size_t reals = (size_t)(field->reconstruct ? field->reconstruct : lf_record_reals(field));
    const size_t real_bytes = (size_t)lf_real_bytes(field->precision);
    if (field->kind == LF_LINKS)
        return 4 * reals * real_bytes;
    if (field->precision < LF_HALF)
        return reals * real_bytes;
    return (field->order == LF_NATIVE ? LF_STEP_OFFSET(reals, real_bytes) : reals * real_bytes) +
           sizeof(float);
}

bool lf_storage_equal(const lf_field_params *a, const lf_field_params *b)
{
    return a->kind == b->kind && a->nc == b->nc && a->ns == b->ns && a->precision == b->precision &&
           a->order == b->order && a->site_order == b->site_order && a->reconstruct == b->reconstruct;
}

lf_storage_phrase lf_storage_describe(const lf_field_params *field)
{
    char detail[32] = "";
    if (field->kind == LF_SPINOR)
        snprintf(detail, sizeof detail, " and ns %d", field->ns);
    else if (field->reconstruct)
        snprintf(detail, sizeof detail, " as %d reals", field->reconstruct);
    lf_storage_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s %s%s %s of nc %d%s", precisions[field->precision].name,
             field->site_order == LF_LEXICOGRAPHIC ? "lexicographic " : "", orders[field->order].name,
             field->kind == LF_LINKS ? "links" : "spinors", field->nc, detail);
    return phrase;
}

#define REFUSE(...) LF_FAIL(error, LF_ERR_ARGUMENT, __VA_ARGS__)

static lf_status check_reconstruct(const lf_field_params *field, lf_error *error)
{
    const int reals = field->reconstruct;
    if (reals && field->kind == LF_SPINOR)
        return REFUSE("\"reconstruct\" is %d, but only links can be compressed", reals);
    if (reals && reals != 18 && reals != 13 && reals != 12 && reals != 9 && reals != 8)
        return REFUSE("\"reconstruct\" is %d; allowed: \"none\", 18, 13, 12, 9, 8", reals);
    if (reals && field->nc != 3)
        return REFUSE(
            "\"reconstruct\" is %d, which needs nc 3, but nc is %d; use \"none\" to store full links", reals,
            field->nc);
    return LF_OK;
}

lf_status lf_storage_check(const lf_field_params *field, lf_error *error)
{
    if ((field->kind != LF_SPINOR && field->kind != LF_LINKS) ||
        !is_named(&lf_precisions, field->precision) || !is_named(&lf_orders, field->order) ||
        !is_named(&lf_site_orders, field->site_order) || !is_named(&lf_parities, field->parity))
        return REFUSE("the kind, precision, order, site order or parity is no value of its enumeration");
    const bool links = field->kind == LF_LINKS;
    const int most = links ? LF_MAX_LINK_NC : LF_MAX_SPINOR_NC;
    if (field->nc < 1 || field->nc > most)
        return REFUSE("\"nc\" is %d; allowed for %s: 1 to %d", field->nc, links ? "links" : "spinors", most);
    if (field->ns != 1 && (links || (field->ns != 2 && field->ns != 4)))
        return REFUSE("\"ns\" is %d; allowed: %s", field->ns, links ? "1 for links" : "1, 2, 4");
    if (!lf_order_suits(field->order, field->kind))
        return REFUSE("\"order\" is \"%s\"; allowed for %s", orders[field->order].name,
                      links ? "links: \"native\", \"milc\""
                            : "spinors: \"native\", \"space-spin-color\", \"space-color-spin\"");
    if (field->site_order == LF_LEXICOGRAPHIC && field->order == LF_NATIVE)
        return REFUSE("\"site_order\" is \"lexicographic\", but the native order is always \"even-odd\"");
    if (field->parity != LF_BOTH && (links || field->site_order == LF_LEXICOGRAPHIC))
        return REFUSE("links and lexicographic fields must have both parities");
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
        return REFUSE("the extents %dx%dx%dx%d make %.3g sites; one process holds at most 2^28", dims[0],
                      dims[1], dims[2], dims[3], volume);
    return LF_OK;
}
