#include "cli/check/properties.h"

#include "cli/check/answer.h"
#include "cli/check/gauge_transform.h"
#include "cli/check/inputs.h"
#include "cli/check/judge.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* By how much more than between two forms of a kernel, rounding may differ between two inputs. */
static const double sensitivity = 100;

/* A copy of some of a trial's inputs, or of its answer, by argument. */
typedef struct {
    cplx *of[MAX_ARGUMENTS];
} snapshot;

static void forget(snapshot *s)
{
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        plain_release(&s->of[i]);
}

#define SNAPSHOT __attribute__((cleanup(forget))) snapshot

/* Runs the next statement for each argument i of a set. */
#define FOR_EACH_ARGUMENT(i, set)                                                                            \
    for (int(i) = 0; (i) < MAX_ARGUMENTS; (i)++)                                                             \
        if ((set) >> (i)&1)

static int64_t count_of(const trial *t, int i)
{
    const host_argument *a = &t->call.arguments[i];
    return trial_has_results(t, i) ? trial_values(t, i)
                                   : lf_lattice_volume(t->lattice) * a->vectors * a->site_size;
}

static cplx *answer_of(const trial *t, int i)
{
    return trial_has_results(t, i) ? t->expected + i * t->row : t->call.arguments[i].after;
}

/* Whether the kernel runs at the site of an output's value number `at`. */
static bool is_computed(const trial *t, int i, int64_t at)
{
    const host_argument *a = &t->call.arguments[i];
    /* What is added to neighbours also lands on other sites. */
    return trial_has_results(t, i) || a->parameter->adds ||
           trial_includes(t, t->parity, at / a->site_size % lf_lattice_volume(t->lattice));
}

static snapshot copy_of(const trial *t, uint64_t set, bool of_answer)
{
    snapshot s = {{0}};
    FOR_EACH_ARGUMENT (i, set)
        s.of[i] =
            memcpy(plain_allocate(count_of(t, i)), of_answer ? answer_of(t, i) : t->call.arguments[i].before,
                   (size_t)count_of(t, i) * sizeof(cplx));
    return s;
}

static void draw_afresh(const trial *t, uint64_t set, uint64_t seed)
{
    FOR_EACH_ARGUMENT (i, set)
        inputs_fill(t, &t->call.arguments[i], random_bits(&seed));
}

/* Works out the answer for the present inputs, and holds the variant to it. */
static bool evaluate(trial *t)
{
    const bool good = trial_expect(t) && trial_load(t) && trial_judge(t);
    if (!good)
        trial_explain(t, "with the inputs for one of its properties");
    return good;
}

static bool is_small(trial *t, const lf_property *property, int output, double miss, const char *cause)
{
    /* A kernel that exists only in fixed point must still be able to fail. */
    const double allowed = fmin(sensitivity * trial_tolerance(t->answer_precision), 0.3);
    if (!(miss <= allowed))
        snprintf(t->verdict->failure, sizeof t->verdict->failure,
                 "it is not %s: \"%s\" is off by %.2e %s; allowed: %.0e", property->name,
                 t->call.arguments[output].parameter->name, miss, cause, allowed);
    return miss <= allowed;
}

/* Compares each output in `wanted` with the present answer, relative to its largest value. */
static bool answer_is(trial *t, const lf_property *property, const snapshot *wanted, const char *cause)
{
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        if (!wanted->of[i])
            continue;
        /* An answer that cancels to nothing keeps the rounding of its terms. */
        double miss = 0, size = trial_has_results(t, i) ? creal(t->size[i * t->row]) : 0.1;
        for (int64_t at = 0; at < count_of(t, i); at++)
            if (is_computed(t, i, at)) {
                miss = fmax(miss, plain_distance(1, answer_of(t, i) + at, wanted->of[i] + at));
                size = fmax(size, plain_distance(1, wanted->of[i] + at, NULL));
            }
        if (!is_small(t, property, i, miss / size, cause))
            return false;
    }
    return true;
}

static bool respects_gauge(trial *t, const lf_property *property)
{
    SNAPSHOT wanted = copy_of(t, property->to, true);
    for (int i = 0; i < t->call.variant->parameter_count; i++) {
        const host_argument *a = &t->call.arguments[i];
        if (a->before)
            gauge_transform(&t->call, a, a->before);
        if (a->after && wanted.of[i] && property->kind == LF_GAUGE_COVARIANT)
            gauge_transform(&t->call, a, wanted.of[i]);
    }
    return evaluate(t) && answer_is(t, property, &wanted, "after a gauge transformation");
}

/* Whether any of the arguments holds only real numbers, if perhaps two to a complex one. */
static bool has_reals(const trial *t, uint64_t set)
{
    bool found = false;
    FOR_EACH_ARGUMENT (i, set) {
        const lf_parameter *p = t->call.arguments[i].parameter;
        found |= p->kind == LF_ARG_RESULT || host_is_real(p->field.kind) || p->field.kind == LF_CLOVER ||
                 (p->field.kind == LF_SPINOR && p->transforms == LF_AS_ADJOINT);
    }
    return found;
}

/* A sum of links is not unitary, so no compressed field holds it, or what is made of it. */
static bool can_take_sums(const trial *t, uint64_t from)
{
    bool has_matrices = false, compresses = false;
    for (int i = 0; i < t->call.variant->parameter_count; i++) {
        const lf_parameter *p = t->call.arguments[i].parameter;
        has_matrices |= (from >> i & 1) && p->field.kind != LF_SPINOR;
        compresses |= p->field.reconstruct && (p->writes || (from >> i & 1));
    }
    return !has_matrices || !compresses;
}

/* y = a x + b y */
static void combine(int64_t count, cplx a, const cplx *x, cplx b, cplx *y)
{
    for (int64_t at = 0; at < count; at++)
        y[at] = a * x[at] + b * y[at];
}

/* A(a x + b y) = a A x + b A y, where a + b is not 1, so that a constant term shows too. */
static bool is_linear(trial *t, const lf_property *property)
{
    const cplx turn = has_reals(t, property->from | property->to) ? 1 : 0.6 + 0.8 * I, a = 0.5 * turn,
               b = -0.375 * turn * turn;
    SNAPSHOT x = copy_of(t, property->from, false);
    SNAPSHOT wanted = copy_of(t, property->to, true);
    draw_afresh(t, property->from, 1);
    if (!evaluate(t))
        return false;
    FOR_EACH_ARGUMENT (i, property->to)
        combine(count_of(t, i), b, answer_of(t, i), a, wanted.of[i]);
    FOR_EACH_ARGUMENT (i, property->from)
        combine(count_of(t, i), a, x.of[i], b, t->call.arguments[i].before);
    if (!(can_take_sums(t, property->from) ? evaluate(t) : trial_expect(t)) ||
        !answer_is(t, property, &wanted, "for a sum of two inputs"))
        return false;
    /* Later properties start from inputs that any format holds. */
    draw_afresh(t, property->from, 2);
    return trial_expect(t);
}

/* <other, A v> for the present input v, and the product of the two norms. */
typedef struct {
    cplx dot;
    double other_norm2, answer_norm2;
} overlap;

static void add_overlap(const trial *t, const lf_property *property, const snapshot *other, overlap *sum)
{
    /* The members of both fields follow each other. */
    const int shift = __builtin_ctzll(property->from) - __builtin_ctzll(property->to);
    FOR_EACH_ARGUMENT (i, property->to)
        for (int64_t at = 0; at < count_of(t, i); at++) {
            if (!is_computed(t, i, at))
                continue;
            const cplx u = other->of[i + shift][at], v = answer_of(t, i)[at];
            sum->dot += conj(u) * v;
            sum->other_norm2 += creal(conj(u) * u);
            sum->answer_norm2 += creal(conj(v) * v);
        }
}

/* The operator is that of the whole lattice, so a variant for one parity also runs on the other. It ends on
 * its own. */
static bool overlap_with(trial *t, const lf_property *property, const snapshot *other, overlap *sum)
{
    const int parities = t->call.variant->parity == LF_BOTH ? 1 : 2;
    for (int turn = 0; turn < parities; turn++) {
        t->parity = parities == 1 ? LF_BOTH : (lf_parity)(t->parity ^ LF_BOTH);
        if (!evaluate(t))
            return false;
        add_overlap(t, property, other, sum);
    }
    return true;
}

/* <y, A x> = <A y, x>, or the negative. Each is of the order of its norms over the root of the number of
 * terms. */
static bool is_hermitian(trial *t, const lf_property *property)
{
    const int out = __builtin_ctzll(property->to);
    overlap y_ax = {0}, x_ay = {0};
    SNAPSHOT x = copy_of(t, property->from, false);
    draw_afresh(t, property->from, 3);
    SNAPSHOT y = copy_of(t, property->from, false);
    if (!overlap_with(t, property, &x, &x_ay))
        return false;
    FOR_EACH_ARGUMENT (i, property->from)
        memcpy(t->call.arguments[i].before, x.of[i], (size_t)count_of(t, i) * sizeof(cplx));
    if (!overlap_with(t, property, &y, &y_ax))
        return false;
    const cplx difference = y_ax.dot - (property->kind == LF_HERMITIAN ? 1 : -1) * conj(x_ay.dot);
    const double miss = has_reals(t, property->to) ? fabs(creal(difference)) : cabs(difference),
                 size = sqrt(y_ax.other_norm2 * y_ax.answer_norm2 / (double)count_of(t, out));
    return is_small(t, property, out, miss == 0 ? 0 : miss / size,
                    property->kind == LF_HERMITIAN ? "between <y, A x> and <A y, x>"
                                                   : "between <y, A x> and -<A y, x>");
}

bool properties_hold(trial *t)
{
    static bool (*const tests[])(trial *, const lf_property *) = {[LF_GAUGE_COVARIANT] = respects_gauge,
                                                                  [LF_GAUGE_INVARIANT] = respects_gauge,
                                                                  [LF_LINEAR] = is_linear,
                                                                  [LF_HERMITIAN] = is_hermitian,
                                                                  [LF_ANTI_HERMITIAN] = is_hermitian};
    const lf_property *property;
    for (int i = 0; (property = lf_variant_property(t->call.variant, i)); i++)
        if (!tests[property->kind](t, property))
            return false;
    return true;
}
