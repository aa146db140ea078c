/* A file is a fixed sequence of labels, each with its numbers, and comments from # to the end of a line:
 *
 *     n_pseudo, and for each field naik_term_epsilon and then, for F = MD, GR and FA:
 *     y_F, z_F, m_F     four numbers each, for prod_k (x + 4 m_k^2)^(y_k / z_k)
 *     order_F           n
 *     res_F, pole_F     n + 1 of each: the constant beside an unused pole, and then the fractions */
#include "qcd/hmc/rational/milc_file.h"

#include "generator/base/encoding.h"
#include "qcd/hmc/rational/remez.h"
#include "runtime/core/inputs.h"
#include "runtime/core/replace.h"

#include <math.h>
#include <string.h>

enum { MOST_BYTES = 1 << 22, SAMPLES = 400 };

/* Every HISQ spectrum reaches about this far. */
static const double least_top = 20, most_error = 1e-3;

typedef struct {
    const char *name, *at;
    int line;
    char word[64]; /* the latest, cut to fit */
    lf_error *error;
} reader;

#define MISTAKE(in, format, ...)                                                                             \
    LF_FAIL((in)->error, LF_ERR_INPUT, "%s:%d: " format, (in)->name, (in)->line, __VA_ARGS__)

/* Gives the length of the next word, which is 0 at the end of the file. */
static size_t next_word(reader *in)
{
    while (*in->at && strchr(" \t\r\n#", *in->at)) {
        in->line += *in->at == '\n' || (*in->at == '\r' && in->at[1] != '\n');
        in->at += *in->at == '#' ? strcspn(in->at, "\r\n") : 1;
    }
    const size_t length = strcspn(in->at, " \t\r\n#");
    snprintf(in->word, sizeof in->word, "%.*s", (int)length, in->at);
    lf_make_printable(in->word);
    in->at += length;
    return length;
}

/* Reads the label KEY_SUFFIX and its numbers. */
static lf_status read_entry(reader *in, const char *key, const char *suffix, double *values, int count)
{
    char label[32];
    snprintf(label, sizeof label, "%s_%s", key, suffix);
    if (!next_word(in))
        return MISTAKE(in, "the file ends before %s", label);
    if (strcmp(in->word, label) != 0)
        return MISTAKE(in, "expected %s, as in MILC's files of rational functions, but found \"%s\"", label,
                       in->word);
    for (int i = 0; i < count; i++) {
        const size_t length = next_word(in);
        if (!length || lf_scan_decimal(in->word, &values[i]) != length)
            return MISTAKE(in, "%s takes %d number%s, such as -2.5e-3, but has \"%s\"", label, count,
                           count > 1 ? "s" : "", in->word);
    }
    return LF_OK;
}

static lf_status read_count(reader *in, const char *key, const char *suffix, int most, int *count)
{
    double value;
    LF_TRY(read_entry(in, key, suffix, &value, 1));
    if (!(value >= 1 && value <= most && value == floor(value)))
        return MISTAKE(in, "%s_%s is %g; allowed: whole numbers from 1 to %d", key, suffix, value, most);
    *count = (int)value;
    return LF_OK;
}

static lf_status read_powers(reader *in, const char *suffix, lf_powers *f)
{
    double y[LF_FILE_MASSES], z[LF_FILE_MASSES], m[LF_FILE_MASSES];
    LF_TRY(read_entry(in, "y", suffix, y, LF_FILE_MASSES));
    LF_TRY(read_entry(in, "z", suffix, z, LF_FILE_MASSES));
    LF_TRY(read_entry(in, "m", suffix, m, LF_FILE_MASSES));
    *f = (lf_powers){0};
    for (int k = 0; k < LF_FILE_MASSES; k++) {
        if (y[k] == 0)
            continue;
        if (!(m[k] > 1e-10 && m[k] < 1e10 && fabs(y[k] / z[k]) < 100))
            return MISTAKE(in,
                           "the mass %g has the power %g/%g; it must be positive, and the power below 100",
                           m[k], y[k], z[k]);
        f->shifts[f->count] = 4 * m[k] * m[k];
        f->powers[f->count++] = y[k] / z[k];
    }
    return LF_OK;
}

/* The range is only in the file's comments, so it is measured: it ends where the error has doubled. */
static void measure(lf_rational *r, const lf_powers *f)
{
    double least = 1;
    for (int k = 0; k < f->count; k++)
        least = fmin(least, f->shifts[k]);
    for (int i = 0; i <= SAMPLES; i++)
        r->error =
            fmax(r->error, lf_rational_miss(r, f, least * expm1(log1p(least_top / least) * i / SAMPLES)));
    r->error = 2 * fmax(r->error, 1e-13);
    r->top = least_top;
    while (r->top < 1e4 && lf_rational_miss(r, f, 1.02 * r->top) <= r->error)
        r->top *= 1.02;
}

static lf_status read_function(reader *in, const char *suffix, lf_rational *r, lf_powers *f)
{
    double unused;
    *r = (lf_rational){0};
    LF_TRY(read_powers(in, suffix, f));
    LF_TRY(read_count(in, "order", suffix, LF_MOST_POLES, &r->count));
    const int line = in->line;
    for (int i = -1; i < r->count; i++)
        LF_TRY(read_entry(in, "res", suffix, i < 0 ? &r->constant : &r->residues[i], 1));
    LF_TRY(read_entry(in, "pole", suffix, &unused, 1));
    for (int i = 0; i < r->count; i++) {
        LF_TRY(read_entry(in, "pole", suffix, &r->poles[i], 1));
        if (!(r->poles[i] > 0))
            return MISTAKE(in, "pole_%s is %g; it must be positive", suffix, r->poles[i]);
    }
    measure(r, f);
    if (r->error <= 2 * most_error)
        return LF_OK;
    in->line = line;
    return MISTAKE(in, "the function %s is off by %.2g from the powers stated for it, between 0 and %g",
                   suffix, r->error / 2, least_top);
}

static bool is_power_of(const lf_powers *f, const lf_powers *base, double power)
{
    bool is = f->count == base->count;
    for (int k = 0; is && k < f->count; k++)
        is = f->shifts[k] == base->shifts[k] && fabs(f->powers[k] - power * base->powers[k]) < 1e-12;
    return is;
}

static lf_status read_field(reader *in, lf_rational_file *file, int k)
{
    lf_pseudofermion *field = &file->fields[k];
    lf_powers force, heat_bath, action;
    field->count = 1;
    LF_TRY(read_entry(in, "naik_term", "epsilon", &field->naik_epsilon, 1));
    LF_TRY(read_function(in, "MD", &field->force, &force));
    LF_TRY(read_function(in, "GR", &field->heat_bath, &heat_bath));
    LF_TRY(read_function(in, "FA", &field->action, &action));
    if (!is_power_of(&heat_bath, &force, -0.5) || !is_power_of(&action, &force, 0.5))
        return MISTAKE(
            in, "in field %d, GR and FA must have the masses of MD, and -1/2 and 1/2 of its powers", k + 1);
    for (int i = 0; i < LF_FILE_MASSES; i++) {
        file->masses[k][i] = sqrt(force.shifts[i]) / 2;
        file->flavours[k][i] = -4 * force.powers[i];
    }
    return LF_OK;
}

static lf_status read_fields(reader *in, lf_rational_file *file)
{
    LF_TRY(read_count(in, "n", "pseudo", LF_MOST_FILE_FIELDS, &file->count));
    for (int k = 0; k < file->count; k++)
        LF_TRY(read_field(in, file, k));
    return next_word(in)
               ? MISTAKE(in, "n_pseudo is %d, but \"%s\" follows the last field", file->count, in->word)
               : LF_OK;
}

lf_status lf_rational_file_parse(lf_rational_file *file, const lf_text *bytes, const char *name,
                                 lf_error *error)
{
    lf_text text = {0};
    lf_status status = lf_decode(&text, lf_text_string(bytes), bytes->length, error);
    reader in = {name, lf_text_string(&text), 1, .error = error};
    if (status == LF_ERR_SPEC || (!status && strlen(in.at) != text.length))
        status = LF_FAIL(error, LF_ERR_INPUT, "%s: it is no text, so not a file of rational functions", name);
    if (!status)
        status = read_fields(&in, file);
    lf_text_free(&text);
    return status;
}

static lf_status load(lf_context *context, const char *path, lf_text *bytes)
{
    /* A job's dry run would read it a second time. */
    if (lf_file_is_stream(path))
        return LF_FAIL(&context->error, LF_ERR_INPUT, "%s: the rational functions must be in a regular file",
                       path);
    if (!context->info.rank && !lf_text_load(bytes, path, MOST_BYTES))
        return LF_FAIL(&context->error, LF_ERRNO_STATUS(LF_ERR_INPUT),
                       "%s: cannot read the rational functions: %s", path, strerror(errno));
    LF_TRY(lf_text_check(bytes, &context->error));
    LF_TRY(lf_inputs_add_spec(context, path));
    return lf_ranks_broadcast(&context->ranks, bytes, 0);
}

lf_status lf_rational_file_read(lf_context *context, const char *path, lf_rational_file *file)
{
    lf_text bytes = {0};
    lf_status status = load(context, path, &bytes);
    if (!status)
        status = lf_rational_file_parse(file, &bytes, path, &context->error);
    lf_text_free(&bytes);
    return status;
}
