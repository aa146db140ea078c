/* Every value is a stretch of a site, a scalar being the same number in each component, so there are no
 * types. The text is known to be valid and in normal form. */
#include "cli/check/interpret.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STRETCH = 32 };

/* What a reduction has gathered from the site so far. */
typedef struct {
    cplx uv;
    double uu, vv, largest;
} gathered;

typedef struct {
    const host_call *call;
    int64_t start; /* in the field */
    int size;
    const char *next;
    bool assigned[MAX_ARGUMENTS];
} reader;

static bool skip(reader *r, const char *token)
{
    const bool found = strncmp(r->next, token, strlen(token)) == 0;
    r->next += found ? strlen(token) : 0;
    return found;
}

static int argument(reader *r)
{
    const char *start = r->next;
    while (isalnum((unsigned char)*r->next) || *r->next == '_')
        r->next++;
    const size_t length = (size_t)(r->next - start);
    int i = 0;
    while (strncmp(r->call->arguments[i].parameter->name, start, length) != 0 ||
           r->call->arguments[i].parameter->name[length])
        i++;
    return i;
}

static void fetch(const reader *r, int index, cplx *value)
{
    const host_argument *a = &r->call->arguments[index];
    const cplx *field = r->assigned[index] ? a->after : a->before;
    for (int i = 0; i < r->size; i++)
        value[i] = field ? field[r->start + i] : a->scalar;
}

static void combine(int size, cplx *value, char operation, const cplx *other)
{
    for (int i = 0; i < size; i++)
        value[i] = operation == '+'   ? value[i] + other[i]
                   : operation == '-' ? value[i] - other[i]
                   : operation == '*' ? value[i] * other[i]
                                      : value[i] / other[i];
}

static void sum(reader *r, cplx *value);

static void operand(reader *r, cplx *value)
{
    const bool negated = skip(r, "-"), conjugated = !negated && skip(r, "conj(");
    if (negated) {
        operand(r, value);
    } else if (conjugated || skip(r, "(")) {
        sum(r, value);
        skip(r, ")");
    } else if (isdigit((unsigned char)*r->next) || *r->next == '.') {
        char *end;
        const double number = strtod(r->next, &end);
        r->next = end;
        const cplx constant = skip(r, "i") ? number * I : number;
        for (int i = 0; i < r->size; i++)
            value[i] = constant;
    } else {
        fetch(r, argument(r), value);
    }
    for (int i = 0; (negated || conjugated) && i < r->size; i++)
        value[i] = negated ? -value[i] : conj(value[i]);
}

static void product(reader *r, cplx *value)
{
    cplx other[STRETCH];
    operand(r, value);
    while (*r->next == '*' || *r->next == '/') {
        const char operation = *r->next++;
        operand(r, other);
        combine(r->size, value, operation, other);
    }
}

static void sum(reader *r, cplx *value)
{
    cplx other[STRETCH];
    product(r, value);
    while (skip(r, " + ") || skip(r, " - ")) {
        const char operation = r->next[-2];
        product(r, other);
        combine(r->size, value, operation, other);
    }
}

static cplx reduction(reader *r, gathered *g)
{
    const char *function = r->next;
    cplx u[STRETCH], v[STRETCH];
    r->next = strchr(r->next, '(') + 1;
    sum(r, u);
    if (skip(r, ", "))
        sum(r, v);
    else
        memcpy(v, u, (size_t)r->size * sizeof *u);
    skip(r, ")");
    for (int i = 0; i < r->size; i++) {
        g->uv += conj(u[i]) * v[i];
        g->uu += creal(conj(u[i]) * u[i]);
        g->vv += creal(conj(v[i]) * v[i]);
    }
    g->largest = fmax(g->largest, plain_distance(r->size, u, NULL));
    if (*function == 'm')
        return g->largest;
    if (*function == 'h')
        return g->uu == 0 ? 1 : g->vv / g->uu;
    return *function == 'c' ? g->uv : creal(g->uv);
}

static void run_statements(reader *r, gathered *sums, cplx *terms)
{
    cplx value[STRETCH], other[STRETCH];
    do {
        const int target = argument(r);
        const char operation = r->next[1];
        cplx *after = r->call->arguments[target].after;
        r->next = strchr(r->next, '=') + 2;
        if (!after) {
            terms[target] = reduction(r, &sums[target]);
            continue;
        }
        sum(r, operation == '=' ? value : other);
        if (operation != '=') {
            fetch(r, target, value);
            combine(r->size, value, operation, other);
        }
        memcpy(after + r->start, value, (size_t)r->size * sizeof *value);
        r->assigned[target] = true;
    } while (skip(r, "; "));
}

void interpret_expression(const host_call *call, int64_t site, cplx *terms)
{
    const int components = (int)call->arguments[0].site_size;
    gathered sums[MAX_ARGUMENTS];
    memset(sums, 0, (size_t)call->variant->parameter_count * sizeof *sums);
    for (int done = 0; done < components; done += STRETCH) {
        reader r = {call,
                    site * components + done,
                    components - done < STRETCH ? components - done : STRETCH,
                    lf_variant_expression(call->variant),
                    {false}};
        run_statements(&r, sums, terms);
    }
}
