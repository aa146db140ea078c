#include "tests/support/jobs.h"

#include "generator/base/error.h"

static const int dims[4] = {2, 2, 2, 4};

typedef struct {
    lf_field *links, *read, *b, *x;
    lf_staggered *staggered;
    lf_wilson *wilson;
} holdings;

static int spins_of(job_kind kind)
{
    return kind <= JOB_NAIVE ? 1 : 4;
}

job job_of(job_kind kind)
{
    lf_lattice *lattice = lattice_of(dims[0], dims[1], dims[2], dims[3]);
    lf_field *links = fill_gauge(link_field(lattice, .nc = 3), 0.2, 1);
    lf_field *source = fill_random(spinor_field(lattice, .nc = 3, .ns = spins_of(kind)), 2);
    const job j = {kind, .links = values_of(links), values_of(source), .path = temporary("job.gauge")};
    lf_field_destroy(links);
    lf_field_destroy(source);
    return j;
}

static lf_status make_field(lf_lattice *lattice, lf_field_kind kind, int ns, const cplx *values,
                            lf_field **field)
{
    const lf_field_params params = {.size = sizeof params, .kind = kind, .nc = 3, .ns = ns};
    const lf_status status = lf_field_create(lattice, &params, field);
    return status || !values ? status : lf_field_load(*field, (const double *)values, lf_field_reals(*field));
}

static lf_status solve(const job *j, holdings *h, double *answer)
{
    LF_TRY(make_field(lf_field_lattice(h->links), LF_SPINOR, spins_of(j->kind), j->source, &h->b));
    LF_TRY(make_field(lf_field_lattice(h->links), LF_SPINOR, spins_of(j->kind), j->guess, &h->x));
    lf_solve_params params = {.size = sizeof params, .tolerance = 1e-6, .has_guess = j->guess};
    if (j->kind <= JOB_NAIVE) {
        static const lf_staggered_action actions[] = {
            [JOB_HISQ] = LF_HISQ, [JOB_ASQTAD] = LF_ASQTAD, [JOB_NAIVE] = LF_NAIVE};
        const lf_staggered_params action = {.size = sizeof action, .action = actions[j->kind]};
        params.mass = 0.5;
        LF_TRY(lf_staggered_create(h->links, &action, &h->staggered));
        LF_TRY(lf_staggered_solve(h->staggered, &params, h->x, h->b, NULL));
    } else {
        const lf_wilson_params action = {.size = sizeof action,
                                         .kappa = 0.1,
                                         .csw = j->kind == JOB_CLOVER || j->kind == JOB_TWISTED_CLOVER,
                                         .mu = j->kind >= JOB_TWISTED_MASS ? 0.1 : 0};
        LF_TRY(lf_wilson_create(h->links, &action, &h->wilson));
        LF_TRY(lf_wilson_solve(h->wilson, &params, h->x, h->b, NULL));
    }
    return lf_blas_norm2(h->x, answer);
}

static lf_status change_links(const job *j, lf_context *on, holdings *h)
{
    const lf_gaugefix_params fixing = {
        .size = sizeof fixing, .method = j->kind == JOB_FOURIER ? LF_FOURIER : LF_OVERRELAX, .theta = 1e-4};
    switch (j->kind) {
    case JOB_HEATBATH:
        return lf_links_heatbath(h->links, 6, 1, 0);
    case JOB_REFLECTION:
        return lf_links_overrelax(h->links);
    case JOB_FILE:
        LF_TRY(lf_gauge_write(h->links, j->path, NULL));
        return lf_gauge_read(on, j->path, NULL, &h->read, NULL);
    default:
        return lf_links_fix_gauge(h->links, &fixing, NULL, NULL);
    }
}

static lf_status run_steps(lf_context *on, const job *j, holdings *h, double *answer)
{
    lf_lattice_params shape = {.size = sizeof shape, .division.self_exchange = j->self_exchange};
    memcpy(shape.dims, dims, sizeof dims);
    lf_lattice *lattice;
    LF_TRY(lf_lattice_divide(on, &shape, &lattice));
    LF_TRY(make_field(lattice, LF_LINKS, 1, j->links, &h->links));
    if (j->kind < JOB_FOURIER)
        return solve(j, h, answer);
    LF_TRY(change_links(j, on, h));
    return lf_links_means(h->read ? h->read : h->links, answer, NULL, NULL);
}

lf_status job_run(lf_context *on, const job *j, double *answer)
{
    holdings h = {0};
    const lf_status status = run_steps(on, j, &h, answer);
    lf_staggered_destroy(h.staggered);
    lf_wilson_destroy(h.wilson);
    lf_field_destroy(h.links);
    lf_field_destroy(h.read);
    lf_field_destroy(h.b);
    lf_field_destroy(h.x);
    return status;
}

double job_answer(const job *j)
{
    double answer = NAN;
    expect_ok(job_run(context, j, &answer));
    expect_true(isfinite(answer) && answer != 0);
    return answer;
}
