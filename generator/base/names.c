#include "generator/base/names.h"

#include <string.h>

enum { LONGEST = 2 * LF_NAME_SIZE };

/* Aliases are written as fold() leaves them. "fp16" is absent on purpose: half precision is fixed point. */
static const struct {
    const char *name, *aliases[6];
} synonyms[] = {
    {"nc", {"color", "colors", "ncolor", "ncolors", "ncol"}},
    {"ns", {"spin", "spins", "nspin", "nspins"}},
    {"precision", {"prec"}},
    {"reconstruct", {"recon", "reconstruction"}},
    {"dims", {"dimensions", "extents"}},
    {"basis", {"gammabasis"}},
    {"expression", {"expr"}},
    {"double", {"fp64", "float64", "f64"}},
    {"single", {"float", "fp32", "float32", "f32"}},
    {"half", {"int16", "fixed16"}},
    {"quarter", {"int8", "fixed8"}},
    {"lexicographic", {"lex", "lexical", "lexicographical"}},
    {"both", {"full"}},
    {"flavours", {"flavors", "nf"}},
    {"thermalise", {"thermalize"}},
};

typedef struct {
    int length; /* 0 for text too long to be a name */
    char text[LONGEST + 1];
} folded;

/* Lower case, without separators, and with "colour" as "color". The locale has no say. */
static folded fold(const char *name)
{
    folded f = {0};
    if (strnlen(name, LONGEST) == LONGEST)
        return f;
    for (; *name; name++) {
        if (!strchr("_- ", *name))
            f.text[f.length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
        if (f.length >= 6 && strcmp(f.text + f.length - 6, "colour") == 0)
            memcpy(f.text + --f.length - 1, "r", 2);
    }
    return f;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* The number of letters to add, drop, change or swap with a neighbour, to make `a` into `b`. */
static int edit_distance(const char *a, const char *b)
{
    const int m = (int)strlen(a), n = (int)strlen(b);
    int edits[LONGEST + 1][LONGEST + 1], latest = 0;
    for (int i = 0; i <= m; i++)
        for (int j = 0; j <= n; j++) {
            latest = !i || !j ? i + j
                              : smaller(smaller(edits[i - 1][j], edits[i][j - 1]) + 1,
                                        edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                latest = smaller(latest, edits[i - 2][j - 2] + 1);
            edits[i][j] = latest;
        }
    return latest;
}

/* The least that `measure` gives between the typed text and any spelling of the name. */
static int distance(const folded *typed, const char *name, int (*measure)(const char *, const char *))
{
    int least = measure(typed->text, fold(name).text);
    for (int i = 0; i < LF_COUNT(synonyms); i++)
        if (strcmp(synonyms[i].name, name) == 0)
            for (const char *const *alias = synonyms[i].aliases; *alias; alias++)
                least = smaller(least, measure(typed->text, *alias));
    return least;
}

static int differs(const char *a, const char *b)
{
    return strcmp(a, b) != 0;
}

bool lf_name_means(const char *typed, const char *name)
{
    const folded f = fold(typed);
    return f.length && !distance(&f, name, differs);
}

static const char *find_exactly(const lf_names *names, const char *typed)
{
    for (int i = 0; i < names->count; i++)
        if (strcmp(names->items[i], typed) == 0)
            return names->items[i];
    return NULL;
}

const char *lf_names_find(const lf_names *names, const char *typed)
{
    const char *found = typed ? find_exactly(names, typed) : NULL;
    if (found || !typed)
        return found;
    int meanings = 0;
    for (int i = 0; i < names->count; i++)
        if (lf_name_means(typed, names->items[i]) && !meanings++)
            found = names->items[i];
    return meanings == 1 ? found : NULL;
}

/* As "output" is to "out", or "dslash" to "wilson_dslash". */
static bool overlaps(const folded *a, const folded *b)
{
    return smaller(a->length, b->length) >= 3 && (strstr(a->text, b->text) || strstr(b->text, a->text));
}

const char *lf_names_nearest(const lf_names *names, const char *typed)
{
    const folded f = fold(typed ? typed : "");
    const int tolerated = smaller((f.length + 2) / 4, 3);
    const char *nearest = NULL;
    for (int i = 0, least = LONGEST; f.length && i < names->count; i++) {
        const folded name = fold(names->items[i]);
        /* A name with digits is not compared with aliases: "fp16" is no misspelling of "fp64". */
        const int edits = strpbrk(f.text, "0123456789") ? edit_distance(f.text, name.text)
                                                        : distance(&f, names->items[i], edit_distance);
        if (edits < least && (edits <= tolerated || overlaps(&f, &name))) {
            least = edits;
            nearest = names->items[i];
        }
    }
    return nearest;
}

void lf_names_add(lf_names *names, const char *name)
{
    if (names->count < LF_MAX_NAMES && !find_exactly(names, name))
        snprintf(names->items[names->count++], LF_NAME_SIZE, "%s", name);
}

lf_names lf_names_from(const char *words)
{
    lf_names names = {0};
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
        memcpy(names.items[names.count++], words, length);
    return names;
}

lf_names lf_names_of_terms(const lf_vocabulary *vocabulary)
{
    lf_names names = {0};
    for (int i = 0; i < vocabulary->count; i++)
        if (vocabulary->terms[i].name)
            lf_names_add(&names, vocabulary->terms[i].name);
    return names;
}

void lf_names_print(lf_text *text, const lf_names *names)
{
    for (int i = 0; i < names->count; i++)
        lf_text_print(text, "%s\"%s\"", i ? ", " : "", names->items[i]);
}
