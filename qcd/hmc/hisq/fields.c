/* The rule is that of MILC's ensembles. Light flavours share a field, in which the regulator's mass divides
 * out their high modes. That leaves a small force, at the price of one slow solve. Each heavy flavour, and
 * each of the regulator, has a field of its own, as the fourth roots' noise then averages out. */
#include "qcd/hmc/hisq/fields.h"

#include "qcd/hmc/rational/milc_file.h"
#include "runtime/core/trace.h"
#include "runtime/core/workspace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Four flavours in one field would make a power of -1, which is no longer an approximation's to take. */
enum { LIGHT_IN_A_FIELD = 3, SOLVED_TOGETHER = 3, MOST_FLAVOURS = 1000 };
static const double usual_regulator = 0.2, usual_top = 64, usual_error = 1e-10, usual_force_error = 1e-8;

typedef struct {
    lf_context *context;
    lf_hisq_sea_params p; /* with its defaults */
    lf_pseudofermion_list *list;
} plan;

static bool same_function(const lf_rational *a, const lf_rational *b)
{
    bool same = a->count == b->count && a->constant == b->constant;
    for (int i = 0; same && i < a->count; i++)
        same = a->residues[i] == b->residues[i] && a->poles[i] == b->poles[i];
    return same;
}

/* A field like the one before joins its entry, so that their solves share the links. */
static void append(lf_pseudofermion_list *list, const lf_pseudofermion *field)
{
    lf_pseudofermion *last = list->count ? &list->items[list->count - 1] : NULL;
    if (last && last->count < SOLVED_TOGETHER && last->naik_epsilon == field->naik_epsilon &&
        same_function(&last->force, &field->force) && same_function(&last->heat_bath, &field->heat_bath) &&
        same_function(&last->action, &field->action))
        last->count++;
    else
        list->items[list->count++] = *field;
}

/* Adds a field for `count` single flavours of rising mass, each divided by the regulator's if `is_light`. */
static lf_status add_field(const plan *a, const lf_hisq_quark *flavours, int count, bool is_light)
{
    double shifts[LIGHT_IN_A_FIELD + 1], powers[LIGHT_IN_A_FIELD + 1] = {0}, scaled[LIGHT_IN_A_FIELD + 1];
    int used = 0;
    for (int i = 0; i < count + is_light; i++) {
        const double mass = i < count ? flavours[i].mass : a->p.regulator;
        if (!used || shifts[used - 1] != 4 * mass * mass)
            shifts[used++] = 4 * mass * mass;
        powers[used - 1] += i < count ? -0.25 : 0.25 * count;
    }
    lf_pseudofermion field = {flavours->naik_epsilon, .count = 1};
    lf_rational *const functions[] = {&field.force, &field.heat_bath, &field.action};
    static const double exponents[] = {1, -0.5, 0.5};
    for (int f = 0; f < 3; f++) {
        for (int k = 0; k < used; k++)
            scaled[k] = exponents[f] * powers[k];
        LF_TRY(lf_rational_approximate(a->context, shifts, scaled, used, a->p.top,
                                       f ? a->p.error : a->p.force_error, functions[f]));
    }
    append(a->list, &field);
    return LF_OK;
}

/* For single flavours of one Naik epsilon and of rising mass. */
static lf_status add_fields(const plan *a, const lf_hisq_quark *flavours, int count)
{
    int light = 0;
    while (light < count && 2 * flavours[light].mass <= a->p.regulator)
        light++;
    for (int first = 0, left = (light + LIGHT_IN_A_FIELD - 1) / LIGHT_IN_A_FIELD; left; left--) {
        const int share = (light - first) / left;
        LF_TRY(add_field(a, flavours + first, share, true));
        first += share;
    }
    const lf_hisq_quark regulator = {a->p.regulator, flavours->naik_epsilon, 1};
    for (int i = 0; i < count; i++)
        LF_TRY(add_field(a, i < light ? &regulator : &flavours[i], 1, false));
    return LF_OK;
}

static int by_epsilon_and_mass(const void *first, const void *second)
{
    const lf_hisq_quark *a = first, *b = second;
    return a->naik_epsilon != b->naik_epsilon ? (a->naik_epsilon < b->naik_epsilon ? 1 : -1)
                                              : (a->mass > b->mass) - (a->mass < b->mass);
}

static lf_status make_fields(plan *a, int count)
{
    lf_hisq_sea_params *p = &a->p;
    p->regulator = p->regulator != 0 ? p->regulator : usual_regulator;
    p->top = p->top != 0 ? p->top : usual_top;
    p->error = p->error != 0 ? p->error : usual_error;
    p->force_error = p->force_error != 0 ? p->force_error : usual_force_error;
    if (!(p->regulator <= 1e3))
        return LF_REFUSE(a->context, "the regulator's mass is %g; allowed: up to 1000", p->regulator);
    lf_hisq_quark *flavours;
    LF_TRY(LF_BORROW(a->context, flavours, count));
    LF_TRY(LF_BORROW(a->context, a->list->items, 2 * count));
    for (int i = 0, next = 0; i < p->quark_count; i++)
        for (int k = 0; k < p->quarks[i].flavours; k++)
            flavours[next++] = p->quarks[i];
    qsort(flavours, (size_t)count, sizeof *flavours, by_epsilon_and_mass);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && flavours[end].naik_epsilon == flavours[first].naik_epsilon)
            end++;
        LF_TRY(add_fields(a, flavours + first, end - first));
    }
    return LF_OK;
}

/* MILC prints masses and epsilons to six places. */
static bool is_same_quark(double mass, double epsilon, const lf_hisq_quark *q)
{
    return fabs(mass - q->mass) < 6e-7 && fabs(epsilon - q->naik_epsilon) < 6e-7;
}

static lf_status compare_flavours(const plan *a, const lf_rational_file *file, const lf_hisq_quark *q)
{
    double wanted = 0, found = 0;
    for (const lf_hisq_quark *other = a->p.quarks; other < a->p.quarks + a->p.quark_count; other++)
        wanted += is_same_quark(other->mass, other->naik_epsilon, q) ? other->flavours : 0;
    for (int k = 0; k < file->count; k++)
        for (int i = 0; i < LF_FILE_MASSES; i++)
            found +=
                is_same_quark(file->masses[k][i], file->fields[k].naik_epsilon, q) ? file->flavours[k][i] : 0;
    return fabs(found - wanted) < 1e-9
               ? LF_OK
               : LF_FAIL(
                     &a->context->error, LF_ERR_INPUT,
                     "%s: its fields make %g flavours of mass %g and Naik epsilon %g, but the quarks have %g",
                     a->p.rationals, found, q->mass, q->naik_epsilon, wanted);
}

static lf_status read_fields(const plan *a)
{
    lf_rational_file *file;
    LF_TRY(LF_BORROW(a->context, file, 1));
    LF_TRY(lf_rational_file_read(a->context, a->p.rationals, file));
    LF_TRY(LF_BORROW(a->context, a->list->items, file->count));
    for (int i = 0; i < a->p.quark_count; i++)
        LF_TRY(compare_flavours(a, file, &a->p.quarks[i]));
    double worst = 0;
    for (int k = 0; k < file->count; k++) {
        const lf_pseudofermion *field = &file->fields[k];
        for (int i = 0; i < LF_FILE_MASSES && a->p.quark_count; i++)
            LF_TRY(compare_flavours(a, file, &(lf_hisq_quark){file->masses[k][i], field->naik_epsilon, 0}));
        worst = fmax(worst, fmax(field->heat_bath.error, field->action.error));
        append(a->list, field);
    }
    if (worst > 1e-5)
        lf_log(a->context, LF_LOG_WARNING,
               "%s: the heat bath and the action are right only to %.1g, for the masses that the file states",
               a->p.rationals, worst);
    return LF_OK;
}

static lf_status check_function(lf_context *context, const lf_rational *r, int least_poles, int field)
{
    bool is_good =
        r->count >= least_poles && r->count <= LF_MOST_POLES && isfinite(r->constant) && r->top >= 0;
    for (int i = 0; is_good && i < r->count; i++)
        is_good = isfinite(r->residues[i]) && isfinite(r->poles[i]) && r->poles[i] > 0;
    if (!is_good)
        return LF_REFUSE(
            context,
            "field %d has a bad function: each takes up to %d positive poles, the force at least "
            "one, with finite residues and a top that is not negative",
            field, LF_MOST_POLES);
    lf_ranks_note(&context->ranks, LF_NUMBERS(r->count, r->constant, r->top));
    lf_ranks_note(&context->ranks, r->residues, (size_t)r->count * sizeof *r->residues);
    lf_ranks_note(&context->ranks, r->poles, (size_t)r->count * sizeof *r->poles);
    return LF_OK;
}

static lf_status check_fields(lf_context *context, const lf_pseudofermion_list *list)
{
    for (int k = 0; k < list->count; k++) {
        lf_pseudofermion *field = &list->items[k];
        field->count = field->count ? field->count : 1;
        if (field->count < 0 || field->count > MOST_FLAVOURS || !isfinite(field->naik_epsilon))
            return LF_REFUSE(
                context, "field %d has the count %d and the Naik epsilon %g; allowed: 1 to %d, and finite", k,
                field->count, field->naik_epsilon, MOST_FLAVOURS);
        LF_TRY(check_function(context, &field->force, 1, k));
        LF_TRY(check_function(context, &field->heat_bath, 0, k));
        LF_TRY(check_function(context, &field->action, 0, k));
        lf_ranks_note(&context->ranks, LF_NUMBERS(field->naik_epsilon, field->count));
    }
    return lf_ranks_agree(&context->ranks, (lf_agreement){"the pseudofermions", (uint64_t)list->count}, NULL);
}

static lf_status count_flavours(lf_context *context, const lf_hisq_sea_params *p, int *count)
{
    *count = 0;
    for (int i = 0; i < p->quark_count; i++) {
        const lf_hisq_quark *q = &p->quarks[i];
        if (!(q->mass >= 1e-10 && q->mass <= 1e3 && isfinite(q->naik_epsilon)))
            return LF_REFUSE(context,
                             "a sea quark has the mass %g and the Naik epsilon %g; allowed: 1e-10 to 1000, "
                             "and finite",
                             q->mass, q->naik_epsilon);
        if (q->flavours < 1 || q->flavours > MOST_FLAVOURS - *count)
            return LF_REFUSE(context, "a sea quark has %d flavours; allowed: at least 1, and %d in all",
                             q->flavours, MOST_FLAVOURS);
        *count += q->flavours;
    }
    return LF_OK;
}

lf_status lf_borrow_pseudofermions(lf_context *context, const lf_hisq_sea_params *params,
                                   lf_pseudofermion_list *list)
{
    plan a = {context, *params, list};
    const lf_hisq_sea_params *p = params;
    *list = (lf_pseudofermion_list){0};
    if (p->quark_count < 0 || p->field_count < 0 || !p->quarks != !p->quark_count ||
        !p->fields != !p->field_count || !p->fields == !(p->quarks || p->rationals))
        return LF_REFUSE(context, "give either \"quarks\" with their count, a file of \"rationals\" or both, "
                                  "or else \"fields\" with their count");
    if ((p->fields || p->rationals) &&
        (p->regulator != 0 || p->top != 0 || p->error != 0 || p->force_error != 0))
        return LF_REFUSE(context, "the regulator, the top and the errors do not apply to rational functions "
                                  "that are given");
    int flavours;
    LF_TRY(count_flavours(context, p, &flavours));
    if (p->fields) {
        LF_TRY(LF_BORROW(context, list->items, p->field_count));
        list->count = p->field_count;
        memcpy(list->items, p->fields, (size_t)list->count * sizeof *list->items);
    } else {
        LF_TRY(p->rationals ? read_fields(&a) : make_fields(&a, flavours));
    }
    return check_fields(context, list);
}
