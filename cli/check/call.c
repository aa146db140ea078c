#include "cli/check/call.h"

#include <math.h>
#include <string.h>

int position(const host_call *call, const char *name)
{
    const size_t length = strlen(name);
    for (int i = 0; i < call->variant->parameter_count; i++) {
        const char *own = call->arguments[i].parameter->name;
        if (strncmp(own, name, length) == 0 && (!own[length] || strcmp(own + length, "0") == 0))
            return i;
    }
    return -1;
}

const cplx *input(const host_call *call, const char *name, int64_t site)
{
    const host_argument *a = &call->arguments[position(call, name)];
    return a->before + site * a->site_size;
}

cplx *output(const host_call *call, const char *name, int64_t site)
{
    const host_argument *a = &call->arguments[position(call, name)];
    return a->after + site * a->site_size;
}

double scalar(const host_call *call, const char *name)
{
    return creal(call->arguments[position(call, name)].scalar);
}

void contribute(const host_call *call, cplx *terms, const char *name, double value)
{
    const int i = position(call, name);
    if (i >= 0)
        terms[i] = call->arguments[i].parameter->is_maximum ? fmax(creal(terms[i]), value) : terms[i] + value;
}

int64_t elements(const host_call *call)
{
    return (int64_t)call->variant->nc * call->variant->nc;
}

const cplx *link_in(const host_call *call, const char *name, int64_t site, int mu)
{
    return input(call, name, site) + mu * elements(call);
}

cplx *link_out(const host_call *call, const char *name, int64_t site, int mu)
{
    return output(call, name, site) + mu * elements(call);
}

void walk(const host_call *call, const char *name, cplx *product, int64_t *site, int mu, int sign)
{
    const int64_t next = plain_neighbour(call->dims, *site, mu, sign);
    plain_multiply(call->variant->nc, product, link_in(call, name, sign > 0 ? *site : next, mu), sign < 0);
    *site = next;
}

double hop_sign(const host_call *call, int64_t site, int mu, int hop)
{
    int minus_signs = (hop < 0) + lf_variant_option(call->variant, "dagger");
    if (mu < 3)
        minus_signs += plain_coordinate(call->dims, site, 3);
    for (int nu = 0; mu < 3 && nu < mu; nu++)
        minus_signs += plain_coordinate(call->dims, site, nu);
    if (mu == 3 && scalar(call, "antiperiodic") != 0)
        minus_signs +=
            (int)fabs(floor((plain_coordinate(call->dims, site, 3) + hop) / (double)call->dims[3]));
    return minus_signs % 2 ? -1 : 1;
}

double real_dot_at(int count, const cplx *x, const cplx *y)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += creal(conj(x[i]) * y[i]);
    return sum;
}

int directions(const host_call *call, const char *name)
{
    return (int)(call->arguments[position(call, name)].site_size / elements(call));
}

void fit_to_field(const host_call *call, const char *name, cplx *u)
{
    for (int i = 0; i < elements(call) && call->arguments[position(call, name)].parameter->field.reconstruct;
         i++)
        u[i] *= LINK_SCALE;
}

void draw_pair(const host_call *call, int64_t site, uint64_t counter, double pair[2])
{
    const uint64_t seed = (uint64_t)(int64_t)scalar(call, "seed");
    uint32_t words[4] = {(uint32_t)site, 0, (uint32_t)counter, (uint32_t)(counter >> 32)};
    plain_philox(words, (uint32_t[]){(uint32_t)seed, (uint32_t)(seed >> 32)});
    for (int i = 0; i < 2; i++)
        pair[i] = ldexp(words[2 * i + 1], -32) + ldexp(words[2 * i] >> 11, -53);
}
