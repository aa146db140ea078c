/* Rounding spreads an eigenvector's error evenly over the spectrum, so its residual comes from the high
 * modes. A filter of low degree, in double precision, removes those and leaves the low modes as they are. */
#include "qcd/eigen/polish.h"

#include "launchers.h"
#include "runtime/algebra/subspace.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"

#include <math.h>

enum { FIRST_DEGREE = 3, LAST_DEGREE = 31 };

/* A filter is cosh of this at the lowest eigenvalue. */
static const double growth = 2.5;

typedef struct {
    lf_search *search;
    const lf_survey *survey;
    lf_block_operator op;
    lf_matrices diagonal;
    double *norms, *sums; /* [vector of the block][slice] */
} polisher;

static lf_status load(const polisher *p, lf_vector_list group)
{
    for (int i = 0; i < p->search->width; i++)
        LF_TRY(lf_field_copy(&p->op.in.members.items[i], &group.items[i % group.count]));
    return LF_OK;
}

static lf_status find_norms(const polisher *p, lf_vector_block block, double *norms)
{
    return lf_launch_norm2(&(lf_norm2_args){.x = block.set, .s = norms, .with.slices = p->search->slices > 1},
                           lf_on(LF_PARITY_DEFAULT));
}

/* The entry that goes with place i of `norms` or `sums`. */
static double complex *diagonal_entry(const polisher *p, int i)
{
    const int slices = p->search->slices;
    return lf_column(p->diagonal, i % slices, i / slices) + i / slices;
}

static lf_status polish_group(const polisher *p, lf_vector_list group, int degree)
{
    const lf_survey *s = p->survey;
    const double reach = tanh(growth / (2 * degree)), cut = s->lowest + reach * reach * (s->top - s->lowest);
    lf_filter filter = lf_filter_for(s->lowest, fmax(cut, s->cut), s->top, growth);
    filter.degree = filter.degree < degree ? filter.degree : degree;
    LF_TRY(load(p, group));
    LF_TRY(lf_block_filter(&p->op, filter));
    LF_TRY(find_norms(p, p->op.out, p->norms));
    for (int i = 0; i < p->search->width * p->search->slices; i++)
        *diagonal_entry(p, i) = 1 / sqrt(p->norms[i]);
    LF_TRY(lf_field_zero(p->op.in.set));
    LF_TRY(lf_subspace_add(1, p->op.out.members, p->diagonal, p->op.in.members));
    for (int i = 0; i < group.count; i++)
        LF_TRY(lf_field_copy(&group.items[i], &p->op.in.members.items[i]));
    return LF_OK;
}

/* `values` and `residuals` start at the group's first vector. */
static lf_status measure_group(const polisher *p, lf_vector_list group, double *values, double *residuals,
                               double *worst)
{
    const int slices = p->search->slices;
    const lf_vector_block v = p->op.in, av = p->op.out;
    LF_TRY(load(p, group));
    LF_TRY(lf_block_multiply(&p->op));
    LF_TRY(find_norms(p, v, p->norms));
    LF_TRY(lf_launch_real_dot(
        &(lf_real_dot_args){.x = v.set, .y = av.set, .s = p->sums, .with.slices = slices > 1},
        lf_on(LF_PARITY_DEFAULT)));
    for (int i = 0; i < p->search->width * slices; i++)
        *diagonal_entry(p, i) = p->sums[i] / p->norms[i];
    LF_TRY(lf_subspace_add(-1, v.members, p->diagonal, av.members));
    LF_TRY(find_norms(p, av, p->sums));
    *worst = 0;
    for (int i = 0; i < group.count * slices; i++) {
        const int place = i % slices * p->search->params.count + i / slices;
        values[place] = creal(*diagonal_entry(p, i));
        residuals[place] = sqrt(p->sums[i] / p->norms[i]);
        *worst = residuals[place] <= *worst ? *worst : residuals[place];
    }
    return LF_OK;
}

lf_status lf_polish(lf_search *search, const lf_survey *survey, lf_vector_list vectors, bool is_rough,
                    double *values, double *residuals)
{
    const int width = search->width;
    polisher p = {.search = search, .survey = survey};
    lf_frame frame = lf_enter_locally(search->context);
    LF_STEP(lf_borrow_block_operator(search, LF_DOUBLE, &p.op));
    LF_STEP(lf_borrow_matrices(search->context, search->slices, width, width, &p.diagonal));
    LF_STEP(LF_BORROW(search->context, p.norms, width * search->slices));
    LF_STEP(LF_BORROW(search->context, p.sums, width * search->slices));
    for (int first = 0; first < vectors.count; first += width) {
        const lf_vector_list group =
            lf_vector_range(vectors, first, first + width < vectors.count ? first + width : vectors.count);
        double worst = INFINITY;
        if (!is_rough)
            LF_STEP(measure_group(&p, group, values + first, residuals + first, &worst));
        for (int degree = FIRST_DEGREE; degree <= LAST_DEGREE && worst > search->params.tolerance;
             degree += degree + 1) {
            LF_STEP(polish_group(&p, group, degree));
            LF_STEP(measure_group(&p, group, values + first, residuals + first, &worst));
        }
        LF_STEP(lf_search_report(search));
    }
    return lf_leave(&frame, LF_OK);
}
