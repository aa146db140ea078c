#include "generator/emit/formulae.h"

#include "generator/base/layout.h"
#include "templates/abi.h"

#include <stdarg.h>
#include <string.h>

/* Each may use those before it. */
static const struct {
    const char *name, *value;
} terms[] = {
    {"vh", "1LL * extents[0] / 2 * extents[1] * extents[2] * extents[3]"},
    {"tiled", "(vh + 31) / 32 * 32"},
    {"padded", "vh / extents[2] * (extents[2] + 4)"},
    {"bordered", "(extents[0] / 2 + 2LL) * (extents[1] + 2) * (extents[2] + 2) * (extents[3] + 2)"},
    {"l", "x[0] + extents[0] * (x[1] + extents[1] * (x[2] + 1LL * extents[2] * x[3]))"},
    {"h", "l / 2"},
    {"h_padded", "h + extents[0] / 2 * (4LL * x[3] + 2) * extents[1]"},
    {"eighth", "2 * x[0] / extents[0] + 2 * x[1] / extents[1] * 2 + 2 * x[2] / extents[2] * 4"},
    {"row", "x[1] % (extents[1] / 2) + extents[1] / 2 * (x[2] % (extents[2] / 2) + extents[2] / 2LL * x[3])"},
    {"h_in_eighth", "(x[0] % (extents[0] / 2) + extents[0] / 2 * row) / 2"},
    {"p", "(x[0] + x[1] + x[2] + x[3]) % 2"},
};

/* A count of sites at which no layout needs rounding. */
enum { SAMPLE = 1024 };

bool lf_text_names(const char *text, const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    for (size_t length; *(text += strcspn(text, letters)); text += length) {
        length = strspn(text, letters);
        if (length == strlen(name) && memcmp(text, name, length) == 0)
            return true;
    }
    return false;
}

static bool is_needed(const char *text, int term)
{
    for (int later = term + 1; later < LF_COUNT(terms); later++)
        if (lf_text_names(terms[later].value, terms[term].name) && is_needed(text, later))
            return true;
    return lf_text_names(text, terms[term].name);
}

void lf_emit_terms(lf_text *out, const char *text, const char *before, const char *after)
{
    for (int i = 0; i < LF_COUNT(terms); i++)
        if (is_needed(text, i))
            lf_text_print(out, "%s%s = %s%s", before, terms[i].name, terms[i].value, after);
}

lf_formula lf_formula_of(const char *format, ...)
{
    lf_formula formula;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formula.text, sizeof formula.text, format, arguments);
    va_end(arguments);
    return formula;
}

static bool is_zero(lf_formula f)
{
    return strcmp(f.text, "0") == 0;
}

static lf_formula plus(lf_formula a, lf_formula b)
{
    return is_zero(a) ? b : is_zero(b) ? a : lf_formula_of("%s + %s", a.text, b.text);
}

/* The factor must be a product, or a sum in parentheses. It goes last, as it may divide. */
static lf_formula times(lf_formula factor, const char *name)
{
    return is_zero(factor) ? factor : lf_formula_of("%s * %s", factor.text, name);
}

/* Every offset of a layout is a constant, or a multiple of the places in a parity. Two samples tell which. */
static lf_formula from_samples(size_t first, size_t second, const char *places)
{
    return first == second ? lf_formula_of("%zu", first) : lf_formula_of("%zu * %s", first / SAMPLE, places);
}

static bool order_is(const lf_field_params *f, const char *symbol)
{
    return lf_text_names(lf_orders.terms[f->order].symbol, symbol);
}

/* The reals of all sites that lie together, or 0 where a site's lie together. */
static int group_of(const lf_field_params *f)
{
    return order_is(f, "LF_PLANAR")                         ? 1
           : f->order >= LF_FLOAT2 && f->order <= LF_FLOAT8 ? 2 << (f->order - LF_FLOAT2)
                                                            : 0;
}

/* Where real i lies among those of its record. */
static lf_formula slot_of(const lf_field_params *f)
{
    const int rows = f->kind == LF_SPINOR ? f->ns : f->nc;
    const bool is_planar = order_is(f, "LF_PLANAR"),
               is_transposed = !f->reconstruct && rows > 1 &&
                               (order_is(f, "LF_TRANSPOSED") || (is_planar && f->kind == LF_SPINOR));
    const lf_formula element = is_transposed
                                   ? lf_formula_of("(i / 2 %% %d * %d + i / %d)", f->nc, rows, 2 * f->nc)
                                   : lf_formula_of("i / 2");
    if (is_planar)
        return lf_formula_of("(i %% 2 * %d + %s)", rows * f->nc, element.text);
    return is_transposed ? lf_formula_of("(%s * 2 + i %% 2)", element.text) : lf_formula_of("i");
}

/* The offset in a tile of byte `b` of a record: see lf_tiled_address() in templates/storage/record.h. */
static lf_formula within_tile(const lf_field_params *f, int record, const char *b)
{
    const int widest = f->order == LF_COUNTS ? 8 : 16;
    lf_formula choices = lf_formula_of("%s", ""), piece = choices;
    for (int width = widest; width; width /= 2) {
        const int end = record - record % width;
        if (width < widest ? !(record & width) : !end)
            continue;
        piece = lf_formula_of("%s / %d * %d + h %% 32 * %d + %s %% %d", b, width, LF_TILE * width, width, b,
                              width);
        if (end < record)
            choices = lf_formula_of("%s%s < %d ? %s : ", choices.text, b, end, piece.text);
    }
    return *choices.text ? lf_formula_of("(%s%s)", choices.text, piece.text) : piece;
}

static lf_formula by_parity(lf_formula even, lf_formula odd)
{
    if (is_zero(even) || is_zero(odd))
        return is_zero(even) ? times(odd, "p") : times(even, "(1 - p)");
    return strcmp(even.text, odd.text) == 0 ? even : lf_formula_of("(p ? %s : %s)", odd.text, even.text);
}

static lf_formula offset_of(const lf_field_params *f, const lf_field_formulae *all)
{
    const int real = lf_real_bytes(f->precision), group = group_of(f), directions = lf_site_matrices(f->kind);
    const int record = (int)lf_site_bytes(f) / (directions ? directions : 1);
    const bool has_step = f->kind == LF_SPINOR && f->precision >= LF_HALF;
    const char *place = order_is(f, "LF_PADDED") ? "h_padded" : f->site_order == LF_LEXICOGRAPHIC ? "l" : "h";
    const lf_formula slot = slot_of(f),
                     start = plus(by_parity(all->even, all->odd), times(all->direction, "mu"));
    lf_formula b = lf_formula_of("%d * %s", real, slot.text), within;
    if (lf_is_tiled(f)) {
        /* Padding may lie before the step. */
        if (has_step && all->reals * real != record - 4)
            b = lf_formula_of("(i < %d ? %s : %d)", all->reals, b.text, record - 4);
        return plus(start,
                    lf_formula_of("h / 32 * %d + %s", LF_TILE * record, within_tile(f, record, b.text).text));
    }
    if (f->order == LF_INTERLEAVED)
        within = lf_formula_of("%d * (8 * (%d * h_in_eighth + %s) + eighth)", real, all->reals, slot.text);
    else if (group)
        within = lf_formula_of("%s / %d * %s + %d * (%d * %s + %s %% %d)", slot.text, group, all->stride.text,
                               real, group, place, slot.text, group);
    else
        within = plus(times(directions ? all->stride : lf_formula_of("%d", all->reals * real), place), b);
    if (!has_step)
        return plus(start, within);
    return lf_formula_of("i < %d ? %s : %s + 4 * %s", all->reals, plus(start, within).text,
                         by_parity(all->steps[0], all->steps[1]).text, place);
}

lf_field_formulae lf_formulae_of(const lf_field_params *field, const char *site_size)
{
    lf_field_params f = *field;
    f.parity = LF_BOTH;
    const char *places = lf_is_tiled(&f)             ? "tiled"
                         : order_is(&f, "LF_PADDED") ? "padded"
                         : f.order == LF_BQCD        ? "bordered"
                                                     : "vh";
    const lf_layout a = lf_layout_for(&f, SAMPLE), b = lf_layout_for(&f, 2 * (size_t)SAMPLE);
    lf_field_formulae all = {.bytes = from_samples(a.bytes, b.bytes, places),
                             .stride = from_samples(a.stride, b.stride, places),
                             .direction =
                                 from_samples(lf_site_matrices(f.kind) > 1 ? a.direction : 0,
                                              lf_site_matrices(f.kind) > 1 ? b.direction : 0, places),
                             .arrays = a.arrays,
                             .reals = f.reconstruct ? f.reconstruct : lf_record_reals(&f),
                             .has_halves = a.parity_bytes};
    const size_t second = a.parity[0] + a.parity[1];
    lf_formula apart = from_samples(second, 2 * second, places);
    if (group_of(&f) > 1) {
        const lf_formula whole =
            lf_formula_of("(%zu * vh + 127) / 128 * 128", (second ? second : a.bytes) / SAMPLE);
        apart = second ? whole : apart;
        all.bytes = second ? times(whole, "2") : whole;
    } else if (f.order == LF_MILC_SITE) {
        all.stride = lf_formula_of("%s", site_size);
        all.bytes = lf_formula_of("2 * vh * %s", site_size);
        apart = second ? times(all.stride, "vh") : apart;
    }
    all.even = a.parity[0] ? apart : lf_formula_of("0");
    all.odd = a.parity[1] ? apart : lf_formula_of("0");
    for (int odd = 0; odd < 2 && f.kind == LF_SPINOR && f.precision >= LF_HALF && !lf_is_tiled(&f); odd++)
        all.steps[odd] = plus(odd ? all.odd : all.even, from_samples(a.steps[odd] - a.parity[odd],
                                                                     b.steps[odd] - b.parity[odd], places));
    all.offset = offset_of(&f, &all);
    return all;
}
