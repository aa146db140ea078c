#include "qcd/jobs/sources.h"

#include "runtime/core/frame.h"
#include "runtime/field/field.h"

#include <latforge/covariant.h>
#include <latforge/flow.h>
#include <latforge/io.h>
#include <latforge/links.h>

const char *lf_source_from(const lf_options *options)
{
    const lf_value *source = lf_options_value(options, "source", 0);
    return source && source->from ? lf_text_string(&source->text) + source->from : NULL;
}

lf_status lf_source_check_options(const lf_options *options, lf_error *error)
{
    static const struct {
        const char *name, *expected;
        int count;
    } lists[] = {{"smear-links", "hyp with three weights, such as hyp:1,0.75,0.6,0.3", 4},
                 {"wuppertal-links", "hyp with two weights in space, such as hyp:1,0.6,0.3", 3},
                 {"spin-taste", "a spin and a taste", 2}};
    for (int i = 0; i < LF_COUNT(lists); i++) {
        const lf_value *value = lf_options_value(options, lists[i].name, 0);
        if (value && (lists[i].count == 2 || value->integer == LF_SMEAR_HYP) &&
            value->count != lists[i].count)
            return LF_FAIL(error, LF_ERR_ARGUMENT, "%s is %s; expected %s",
                           lf_options_label(options, lists[i].name), lf_text_string(&value->text),
                           lists[i].expected);
    }
    return LF_OK;
}

static lf_status smear_links(lf_field *links, const lf_value *how, bool is_spatial)
{
    if (!how)
        return LF_OK;
    lf_smear_params params = {sizeof params, (lf_smear_method)how->integer, (int)how->numbers[0],
                              .spatial = is_spatial};
    double *weights = params.method == LF_SMEAR_STOUT ? &params.rho : params.alpha;
    for (int i = 1; i < how->count; i++)
        weights[i - 1] = how->numbers[i];
    return lf_links_smear(links, links, &params);
}

lf_status lf_smear_operator_links(lf_field *links, const lf_options *options)
{
    return smear_links(links, lf_options_value(options, "smear-links", 0), false);
}

lf_status lf_smear_wuppertal_links(lf_field *links, const lf_options *options)
{
    return smear_links(links, lf_options_value(options, "wuppertal-links", 0), true);
}

lf_status lf_smear_quarks(lf_field *quarks, const lf_field *links, const lf_options *options)
{
    const int steps = (int)lf_options_integer(options, "wuppertal");
    if (!steps)
        return LF_OK;
    return (quarks->params.ns == 1 ? lf_spinor_wuppertal_two_link : lf_spinor_wuppertal)(
        quarks, links, lf_options_real(options, "wuppertal"), steps);
}

/* A file's sources serve as they are, and its solutions go into a sequential source. */
static lf_status read_from(lf_job *job, bool is_sequential)
{
    const char *path = lf_source_from(job->options);
    const lf_read_params params = {.size = sizeof params,
                                   .ignore_checksum = lf_options_given(job->options, "ignore-checksum")};
    lf_field *solutions, *sources;
    LF_TRY(lf_propagator_read(job->owned.context, path, &params, &solutions, &sources, NULL));
    lf_field_destroy(is_sequential ? sources : solutions);
    job->fields[LF_JOB_SOURCES] = is_sequential ? solutions : sources;
    return job->fields[LF_JOB_SOURCES] ? LF_OK
                                       : LF_FAIL(&job->owned.context->error, LF_ERR_INPUT,
                                                 "%s: the file has solutions, but no sources", path);
}

lf_status lf_job_prepare_sources(lf_job *job, lf_source_params *params)
{
    lf_context *context = job->owned.context;
    const lf_field *given = job->params.source;
    lf_field **from = &job->fields[LF_JOB_SOURCES];
    LF_TRY(lf_source_check_options(job->options, &context->error));
    if (given && (given->owned.context != context || !lf_source_from(job->options)))
        return LF_REFUSE(context, "a source's field must be of the job's context, and needs a file or a "
                                  "sequential source to stand for");
    if (!lf_source_from(job->options))
        return LF_OK;
    const lf_field_params made_up = {
        .size = sizeof made_up, .nc = job->info.nc, .ns = params->ns, .count = job->info.nc * params->ns};
    LF_TRY(given                ? lf_field_clone(given, NULL, from)
           : context->rehearsal ? lf_field_create(job->fields[LF_JOB_LINKS]->lattice, &made_up, from)
                                : read_from(job, params->shape == LF_SOURCE_SEQUENTIAL));
    params->field = *from;
    return LF_OK;
}

/* The shifts carry the quark's twist, as its hops do. */
static lf_status apply_spin_taste(lf_field *sources, const lf_field *links, const lf_value *numbers,
                                  const lf_quark_params *quark)
{
    lf_frame frame = lf_enter_locally(sources->owned.context);
    const int spin = (int)numbers->numbers[0], taste = (int)numbers->numbers[1];
    lf_field *twisted, *plain;
    LF_STEP(lf_borrow_like(links, LF_DOUBLE, LF_BOTH, &twisted));
    LF_STEP(lf_field_copy(twisted, links));
    LF_STEP(lf_links_twist(twisted, quark->theta, 1));
    LF_STEP(lf_borrow_field(sources->lattice, &sources->params, &plain));
    LF_STEP(lf_field_copy(plain, sources));
    return lf_leave(&frame,
                    lf_spinor_spin_taste(sources, twisted, spin, taste, true, quark->periodic_time, plain));
}

lf_status lf_job_make_sources(lf_job *job, const lf_source_params *params, const lf_quark_params *quark)
{
    lf_field *links = job->fields[LF_JOB_LINKS], *sources;
    const lf_value *spin_taste = lf_options_value(job->options, "spin-taste", 0);
    lf_source_params unsmeared = *params;
    unsmeared.smearing_steps = 0;
    LF_TRY(lf_propagator_sources(links, &unsmeared, &sources));
    lf_field_destroy(job->fields[LF_JOB_SOURCES]);
    job->fields[LF_JOB_SOURCES] = sources;
    if (spin_taste)
        LF_TRY(apply_spin_taste(sources, links, spin_taste, quark));
    LF_TRY(lf_smear_wuppertal_links(links, job->options));
    return lf_smear_quarks(sources, links, job->options);
}
