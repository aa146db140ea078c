/* Every value is a whole site, a scalar being the same number in each component, so there are no types. The
 * text is known to be valid and in normal form. */
#include "tests/matrix/interpret.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const host_call *call;
    int64_t site;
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
        value[i] = field ? field[r->site * r->size + i] : a->scalar;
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
    cplx other[r->size];
    operand(r, value);
    while (*r->next == '*' || *r->next == '/') {
        const char operation = *r->next++;
        operand(r, other);
        combine(r->size, value, operation, other);
    }
}

static void sum(reader *r, cplx *value)
{
    cplx other[r->size];
    product(r, value);
    while (skip(r, " + ") || skip(r, " - ")) {
        const char operation = r->next[-2];
        product(r, other);
        combine(r->size, value, operation, other);
    }
}

static cplx reduction(reader *r)
{
    const char *function = r->next;
    cplx u[r->size], v[r->size], uv = 0;
    double uu = 0, vv = 0;
    r->next = strchr(r->next, '(') + 1;
    sum(r, u);
    if (skip(r, ", "))
        sum(r, v);
    else
        memcpy(v, u, sizeof u);
    skip(r, ")");
    for (int i = 0; i < r->size; i++) {
        uv += conj(u[i]) * v[i];
        uu += creal(conj(u[i]) * u[i]);
        vv += creal(conj(v[i]) * v[i]);
    }
    if (*function == 'm')
        return plain_distance(r->size, u, NULL);
    if (*function == 'h')
        return uu == 0 ? 1 : vv / uu;
    return *function == 'c' ? uv : creal(uv);
}

void interpret_expression(const host_call *call, int64_t site, cplx *terms)
{
    reader r = {
        call, site, call->variant->ns * call->variant->nc, lf_variant_expression(call->variant), {false}};
    cplx value[r.size], other[r.size];
    do {
        const int target = argument(&r);
        const char operation = r.next[1];
        r.next = strchr(r.next, '=') + 2;
        if (!call->arguments[target].after) {
            terms[target] = reduction(&r);
            continue;
        }
        sum(&r, operation == '=' ? value : other);
        if (operation != '=') {
            fetch(&r, target, value);
            combine(r.size, value, operation, other);
        }
        memcpy(call->arguments[target].after + site * r.size, value, sizeof value);
        r.assigned[target] = true;
    } while (skip(&r, "; "));
}
