/* The eigensolver's stages, in order: a survey of the spectrum, the choice of precision, Lanczos on a
 * Chebyshev filter, and true residuals. */
#include "generator/base/storage.h"
#include "qcd/eigen/eigenvectors.h"
#include "qcd/eigen/levels.h"
#include "qcd/eigen/polish.h"
#include "runtime/algebra/subspace.h"
#include "runtime/compile/rehearsal.h"
#include "runtime/core/frame.h"
#include "runtime/core/params.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    lf_search search;
    lf_survey survey;
    lf_eigenvectors *set;
    lf_precision precision; /* of the vectors */
    double worst;           /* of their residuals */
} eigensolve;

static const char *name_of(lf_precision precision)
{
    return lf_vocabulary_name(&lf_precisions, precision);
}

static lf_status check_params(const lf_search *search)
{
    lf_context *context = search->context;
    const lf_eigen_params *p = &search->params;
    if (p->count > search->dimension)
        return LF_REFUSE(context, "the count is %d, but the operator's dimension is only %" PRId64 "%s",
                         p->count, search->dimension, search->slices > 1 ? " on each time slice" : "");
    if (p->count < 1 || p->count > LF_MOST_EIGENVECTORS)
        return LF_REFUSE(context, "the count is %d; allowed: 1 to %d", p->count, LF_MOST_EIGENVECTORS);
    if (!(p->tolerance > 0 && isfinite(p->tolerance)))
        return LF_REFUSE(context, "the tolerance is %g; it must be positive", p->tolerance);
    if ((unsigned)p->precision > LF_HALF)
        return LF_REFUSE(context, "the eigenvectors' precision must be double, single or half");
    return lf_ranks_agree(
        &context->ranks,
        lf_agreement_on("the eigensolver's parameters",
                        LF_NUMBERS(p->count, p->tolerance, p->precision, p->highest, search->A->parity)),
        NULL);
}

static lf_status check_operator(eigensolve *e)
{
    lf_context *context = e->search.context;
    lf_operator_fingerprint *f = &e->set->fingerprint;
    LF_TRY(lf_linop_fingerprint(e->search.A, f));
    /* That of HISQ or of clover quarks, so that a rehearsal chooses the likely precision. */
    if (context->rehearsal)
        f->rms = e->search.A->ns == 1 ? 11 : 1.5;
    if (!(f->rms > 0 && isfinite(f->rms)))
        return LF_FAIL(&context->error, LF_ERR_NUMERIC, "the operator gives %s",
                       f->rms == 0 ? "zero" : "numbers that are not finite");
    /* Links in fixed point leave this much. */
    if (fabs(f->skew) * sqrt((double)e->search.dimension) > 1e-4 * f->rms)
        return LF_REFUSE(context, "the operator is not Hermitian; take its normal operator, A^+ A");
    return LF_OK;
}

/* The residual that rounding an exact eigenvector to that precision would leave. */
static double rounding_residual(const eigensolve *e, lf_precision precision)
{
    return lf_storage_rounding(precision) * e->set->fingerprint.rms;
}

static lf_status check_tolerance(const eigensolve *e)
{
    const lf_eigen_params *p = &e->search.params;
    const lf_precision best = p->precision ? p->precision : LF_DOUBLE;
    if (p->tolerance >= rounding_residual(e, best))
        return LF_OK;
    return LF_FAIL(
        &e->search.context->error, LF_ERR_NUMERIC,
        "the tolerance %.1e cannot be reached: rounding a vector to %s precision leaves a residual of "
        "%.1e",
        p->tolerance, name_of(best), rounding_residual(e, best));
}

/* An operator that has no links of a lower precision gains nothing by sloppy vectors. */
static lf_precision arithmetic_for(const eigensolve *e, lf_precision storage)
{
    return storage != LF_DOUBLE && e->search.A->prepare ? LF_SINGLE : LF_DOUBLE;
}

/* The lowest precision with a margin over its rounding. The survey, once made, adds what polishing cannot
 * remove: the errors along the modes below the cut. */
static lf_precision choose_precision(const eigensolve *e)
{
    const lf_eigen_params *p = &e->search.params;
    const double low_range = e->survey.cut - e->survey.lowest;
    lf_precision precision = LF_HALF;
    while (precision > LF_DOUBLE && p->tolerance < 2 * rounding_residual(e, precision) +
                                                       10 * lf_storage_rounding(precision) * low_range)
        precision--;
    return p->precision ? p->precision : precision;
}

/* Tries the memory before the survey, with room for the work blocks and a rotation. */
static lf_status check_memory(const eigensolve *e)
{
    const lf_search *search = &e->search;
    const int basis = lf_basis_size(search), work = 12 * search->width + (basis < 1000 ? basis : 1000) / 8;
    lf_field *spare;
    lf_frame frame = lf_enter_locally(search->context);
    return lf_leave(&frame, lf_eigenvectors_allocate(e->set, search->A->lattice,
                                                     lf_linop_field_params(search->A, choose_precision(e), 1),
                                                     basis - search->params.count + work, &spare));
}

static lf_status find_vectors(eigensolve *e)
{
    lf_search *search = &e->search;
    lf_eigenvectors *set = e->set;
    const int count = search->params.count, spare_count = lf_basis_size(search) - count;
    lf_field *fields[2] = {0};
    lf_vector_list basis;
    lf_frame frame = lf_enter_locally(search->context);
    LF_STEP(lf_eigenvectors_allocate(
        set, search->A->lattice, lf_linop_field_params(search->A, e->precision, 1), spare_count, &fields[1]));
    fields[0] = set->vectors;
    LF_STEP(lf_vectors_list(search->context, fields, spare_count ? 2 : 1, &basis));
    /* Vectors that will be polished anyway need not converge as far. */
    const bool is_rough = search->params.tolerance < 20 * rounding_residual(e, e->precision);
    LF_STEP(lf_find_levels(search, &e->survey, basis, arithmetic_for(e, e->precision),
                           (is_rough ? 2 : 0.5) * search->params.tolerance));
    basis.count = count;
    LF_STEP(lf_polish(search, &e->survey, basis, is_rough, set->values, set->residuals));
    const size_t values = (size_t)count * (size_t)search->slices;
    e->worst = 0;
    for (size_t i = 0; i < values; i++) {
        e->worst = set->residuals[i] <= e->worst ? e->worst : set->residuals[i];
        set->values[i] = -set->values[i];
    }
    if (search->context->rehearsal)
        e->worst =
            search->context->rehearsal->is_thorough && e->precision != LF_DOUBLE && !search->params.precision
                ? INFINITY
                : 0;
    /* The copies of a level differ by rounding, in any order. */
    LF_STEP(lf_subspace_sort(basis, search->slices, count, set->values, set->residuals));
    for (size_t i = 0; i < values; i++)
        set->values[i] *= -search->sign;
    return lf_leave(&frame, LF_OK);
}

static lf_status solve(eigensolve *e)
{
    lf_search *search = &e->search;
    lf_context *context = search->context;
    const double tolerance = search->params.tolerance;
    LF_TRY(check_operator(e));
    LF_TRY(check_tolerance(e));
    LF_TRY(check_memory(e));
    LF_TRY(lf_spectrum_survey(search, arithmetic_for(e, choose_precision(e)), lf_count_below_cut(search),
                              &e->survey));
    e->set->other_end = search->sign * e->survey.top;
    for (e->precision = choose_precision(e);; e->precision--) {
        LF_TRY(find_vectors(e));
        if (e->worst <= tolerance || e->precision == LF_DOUBLE || search->params.precision)
            return lf_context_wait(context);
        lf_error note;
        lf_error_set(
            &note,
            "the eigenvectors stalled at a residual of %.1e in %s precision, and are found again in %s",
            e->worst, name_of(e->precision), name_of(e->precision - 1));
        lf_context_warn(context, note.message);
    }
}

lf_status lf_eigenvectors_find(const lf_linop *A, const lf_eigen_params *params, lf_eigenvectors **set)
{
    LF_NEED_HANDLE(A);
    lf_context *context = A->lattice->context;
    lf_frame frame = lf_enter(context, __func__);
    LF_STEP(LF_NOT_NULL(context, set));
    *set = NULL;
    lf_eigen_params p;
    LF_STEP(lf_params_import(context, &p, sizeof p, params, "lf_eigen_params"));
    p.tolerance = p.tolerance != 0 ? p.tolerance : LF_DEFAULT_TOLERANCE;
    eigensolve e = {.search = lf_search_of(A, &p)};
    LF_STEP(check_params(&e.search));
    LF_STEP(lf_context_wait(context));
    const double start = lf_context_working_seconds(context);
    LF_STEP(lf_eigenvectors_create(context, p.count, e.search.slices, p.highest, &e.set));
    lf_linop_count_solve(A, 1);
    const lf_status status = solve(&e);
    lf_linop_count_solve(A, -1);
    LF_STEP(lf_owned_keep(context, status, e.set));
    e.set->info.products = e.search.products;
    e.set->info.seconds = lf_context_working_seconds(context) - start;
    *set = e.set;
    if (e.worst <= p.tolerance)
        return lf_leave(&frame, LF_OK);
    return lf_leave(&frame,
                    LF_FAIL(&context->error, LF_ERR_CONVERGENCE,
                            "the tolerance %.1e cannot be reached: the eigenvectors stagnated at a true "
                            "residual of %.1e, in %s precision",
                            p.tolerance, e.worst, name_of(e.precision)));
}
