#include "cli/check/matrix.h"

#include "cli/check/array_trial.h"
#include "cli/check/judge.h"
#include "cli/check/properties.h"

#include <stdio.h>

static bool forms_agree(trial *t)
{
    const uint64_t first = t->fingerprint;
    for (int form = 0; form < t->call.variant->form_count; form++)
        for (int odd_shape = 0; odd_shape < 2; odd_shape++) {
            const lf_launch_config config = {
                .size = sizeof config, .form = form, .grid = odd_shape ? 3 : 0, .reversed = odd_shape};
            if (!trial_accept(t, lf_kernel_configure(t->kernel, &config)) || !trial_judge(t))
                return false;
            if (t->fingerprint != first && !t->call.variant->varies) {
                snprintf(t->verdict->failure, sizeof t->verdict->failure,
                         "form %d with grid %d gives other bits than the first launch", form, config.grid);
                return false;
            }
        }
    return true;
}

bool matrix_can_check(const lf_variant *variant)
{
    return trial_is_possible(variant) || array_reference_find(variant->kernel);
}

static bool check_rounds(lf_context *context, const lf_variant *variant, const int *dims,
                         const int unequal[4], verdict *v)
{
    if (!trial_is_possible(variant))
        return array_check(context, variant, v);
    int long_extents[4], short_extents[4];
    trial_whole_dims(context, unequal, long_extents);
    trial_whole_dims(context, (int[]){6, 2, 10, 2}, short_extents);
    dims = variant->dims[0] ? variant->dims : dims;
    /* The long lattice would make large sites slow. */
    bool is_large = variant->ns * variant->nc > 64;
    for (int i = 0; i < variant->parameter_count; i++) {
        const lf_field_params *f = &lf_variant_parameter(variant, i)->field;
        is_large |= f->kind == LF_SPINOR ? f->ns * f->nc > 64 : f->nc > 12;
    }
    const struct {
        const int *dims;
        bool low_integers, all_forms;
    } rounds[] = {{dims || is_large ? NULL : long_extents, false, false},
                  {dims ? dims : short_extents, true, false},
                  {dims ? dims : short_extents, false, true}};
    /* Along an extent of 2, a step forwards is also one back. */
    const size_t with_properties = rounds[0].dims ? 0 : 2;
    *v = (verdict){0};
    bool passed = true;
    for (size_t i = 0; passed && i < sizeof rounds / sizeof *rounds; i++) {
        if (!rounds[i].dims)
            continue;
        trial t;
        passed = trial_open(&t, context, variant, rounds[i].dims, rounds[i].low_integers, v) &&
                 trial_judge(&t) && (!rounds[i].all_forms || forms_agree(&t)) &&
                 (i != with_properties || properties_hold(&t));
        trial_close(&t);
    }
    return passed;
}

bool matrix_check(lf_context *context, const lf_variant *variant, const int *dims, verdict *v)
{
    return check_rounds(context, variant, dims, (const int[]){8, 10, 12, 14}, v);
}

bool matrix_check_briefly(lf_context *context, const lf_variant *variant, verdict *v)
{
    return check_rounds(context, variant, NULL, (const int[]){8, 4, 6, 10}, v);
}
