#include "cli/check/inputs.h"

#include <math.h>
#include <string.h>

/* A bounded real is drawn from no more than this of its range, where a kernel's branches lie. */
static const double widest_range = 40;

/* A compressed product keeps its scale only if its other factors have none. */
double inputs_scale(const trial *t, const lf_parameter *p)
{
    const lf_variant *v = t->call.variant;
    for (int i = 0; v->is_own && i < v->parameter_count; i++)
        if (lf_variant_parameter(v, i)->writes && lf_variant_parameter(v, i)->field.reconstruct)
            return 1;
    return p->field.kind == LF_MATRICES && strcmp(v->kernel, "transform_links") == 0 ? 1 : LINK_SCALE;
}

/* Links are general matrices unless a compressed field holds them, or is written from them. */
static void random_link(const trial *t, const lf_parameter *p, uint64_t *state, cplx *u)
{
    const int n = p->field.nc;
    bool unitary = false, special = false;
    for (int i = 0; i < t->call.variant->parameter_count; i++) {
        const lf_parameter *holder = lf_variant_parameter(t->call.variant, i);
        const int reals = holder == p || holder->writes ? holder->field.reconstruct : 0;
        unitary |= reals;
        special |= reals == 12 || reals == 8;
    }
    (random_bits(state) % 4 ? random_unitary : random_awkward_unitary)(state, n, special, u);
    for (int i = 0; i < n * n; i++)
        u[i] = inputs_scale(t, p) * (unitary ? u[i] : 0.7 * u[i] + 0.28 / n * random_complex(state));
}

/* Both blocks are far from singular, also when squared and shifted by any scalar. Every third is indefinite.
 * A hollow one has its large elements off the diagonal, so inverting it takes exchanges of rows. */
static void random_clover(int nc, bool is_hollow, uint64_t *state, cplx *values)
{
    const int rows = 2 * nc;
    const double sign = random_bits(state) % 3 ? 1 : -1;
    for (double *block = (double *)values; block < (double *)values + 2 * rows * rows; block += rows * rows) {
        for (int i = 0; i < rows * rows; i++)
            block[i] = 0.4 * random_uniform(state) / nc;
        for (int k = 0; k < rows; k += 2)
            if (is_hollow) {
                block[k] = 0;
                block[rows + k * (2 * rows - 1 - k)] += 2;
            } else {
                block[k] += 2;
                block[k + 1] += 2 * sign;
            }
    }
}

/* Field strengths are anti-Hermitian. */
static void keep_antihermitian_part(int n, cplx *u)
{
    for (int i = 0; i < n * n; i++)
        if (i / n <= i % n) {
            u[i] = (u[i] - conj(u[i % n * n + i / n])) / 2;
            u[i % n * n + i / n] = -conj(u[i]);
        }
}

static bool has_counts(const trial *t)
{
    bool found = false;
    for (int i = 0; i < t->call.variant->parameter_count; i++)
        found |= lf_variant_parameter(t->call.variant, i)->field.order == LF_COUNTS;
    return found;
}

/* Counts hold only small values, and so do the sums of unit_dot. */
static double spinor_size(const trial *t, const lf_parameter *p)
{
    if (strcmp(t->call.variant->kernel, "unit_dot") == 0)
        return 0.5 / sqrt(p->field.ns * p->field.nc);
    return has_counts(t) && !trial_adds_to_neighbours(t) ? 0.25 : p->adds ? 0.05 : 1;
}

void inputs_fill(const trial *t, const host_argument *a, uint64_t seed)
{
    const int64_t volume = lf_lattice_volume(t->lattice);
#pragma omp parallel for schedule(static)
    for (int64_t site = 0; site < volume * a->vectors; site++) {
        uint64_t state = seed + (uint64_t)site;
        state = random_bits(&state);
        cplx *values = a->before + site * a->site_size;
        const lf_field_kind kind = a->parameter->field.kind;
        const bool links = kind == LF_LINKS || kind == LF_MATRICES;
        const int nc = a->parameter->field.nc;
        if (kind == LF_CLOVER) {
            /* Real terms have no hollow blocks, so a lattice of a benchmark's size gets none. */
            random_clover(nc, volume < 100000 && site < 64 && site % 3 == 0, &state, values);
            continue;
        }
        for (int64_t i = 0; i < a->site_size; i += links ? nc * nc : 1) {
            if (links)
                random_link(t, a->parameter, &state, values + i);
            else if (host_is_real(kind))
                values[i] = random_uniform(&state);
            else
                values[i] = spinor_size(t, a->parameter) * random_complex(&state);
        }
        if (strcmp(t->call.variant->kernel, "clover_build") == 0)
            keep_antihermitian_part(nc, values);
    }
}

cplx inputs_draw_scalar(const trial *t, const lf_parameter *p, uint64_t *state)
{
    const double draw = random_uniform(state);
    const double re = p->low < p->top
                          ? (double)p->low + fabs(draw) * fmin((double)(p->top - p->low), widest_range)
                          : (draw + copysign(0.5, draw)) * (trial_adds_to_neighbours(t) ? 20 : 1);
    return re + I * (p->kind == LF_ARG_REAL ? 0 : random_uniform(state));
}

int64_t inputs_draw_integer(const lf_parameter *p, uint64_t *state)
{
    const int64_t nearest = p->low > 0 ? p->low : p->top < 0 ? p->top : 0, spread = (int64_t)widest_range / 2;
    const int64_t low = (uint64_t)nearest - (uint64_t)p->low > (uint64_t)spread ? nearest - spread : p->low,
                  top = (uint64_t)p->top - (uint64_t)nearest > (uint64_t)spread ? nearest + spread : p->top;
    return low + (int64_t)(random_bits(state) % (uint64_t)(top - low + 1));
}
