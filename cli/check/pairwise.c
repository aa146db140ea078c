/* A greedy cover: take the variant with the most pairs of values not yet seen, until none is left. */
#include "cli/check/matrix.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

/* The variant's choices, each as text such as "nc=3". */
static json_t *list_choices(lf_context *context, const lf_variant *v)
{
    char *text = NULL;
    json_t *spec = lf_variant_json(context, v, &text) ? NULL : json_loads(text, 0, NULL), *on;
    json_t *choices =
        json_pack("[ooooo]", json_sprintf("nc=%d", v->nc),
                  json_sprintf("ns=%d members=%d", v->ns, v->members), json_sprintf("parity=%d", v->parity),
                  json_sprintf("fixed=%d divided=%d", v->dims[0] != 0, v->divided),
                  json_sprintf("%.100s", lf_variant_expression(v)));
    int failed = !spec || !choices;
    const char *option;
    json_object_foreach (json_object_get(spec, "options"), option, on)
        failed |= json_array_append_new(choices, json_sprintf("%s=%d", option, json_is_true(on)));
    for (int i = 0; i < v->parameter_count; i++) {
        const lf_parameter *p = lf_variant_parameter(v, i);
        const lf_field_params *f = &p->field;
        const int facts[] = {(int)f->precision,     (int)f->order,      (int)f->site_order,
                             f->reconstruct,        (int)f->basis,      (int)f->phases,
                             (int)f->boundary_sign, f->anisotropy != 0, (int)f->kind};
        for (size_t k = 0; p->kind == LF_ARG_FIELD && k < sizeof facts / sizeof *facts; k++)
            failed |= json_array_append_new(choices, json_sprintf("%s.%zu=%d", p->name, k, facts[k]));
    }
    json_decref(spec);
    free(text);
    if (failed)
        json_decref(choices);
    return failed ? NULL : choices;
}

/* Counts the pairs that `seen` lacks, and adds them if `record`. -1 if memory runs out. */
static int new_pairs(const char *kernel, const json_t *choices, json_t *seen, bool record)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(choices); i++)
        for (size_t j = 0; j < i; j++) {
            char pair[320];
            snprintf(pair, sizeof pair, "%s %s %s", kernel, json_string_value(json_array_get(choices, i)),
                     json_string_value(json_array_get(choices, j)));
            count += !json_object_get(seen, pair);
            if (record && json_object_set_new(seen, pair, json_true()))
                return -1;
        }
    return count;
}

static bool cover(const lf_variants *variants, const json_t *choices, json_t *seen, int *gains, bool *chosen)
{
    for (;;) {
        size_t best = 0;
        int best_gain = 0;
        /* Gains only shrink, so an old one that cannot win need not be counted again. */
        for (size_t i = 0; i < lf_variants_count(variants); i++) {
            if (gains[i] > best_gain)
                gains[i] =
                    new_pairs(lf_variants_get(variants, i)->kernel, json_array_get(choices, i), seen, false);
            if (gains[i] > best_gain) {
                best = i;
                best_gain = gains[i];
            }
        }
        if (!best_gain)
            return true;
        chosen[best] = true;
        if (new_pairs(lf_variants_get(variants, best)->kernel, json_array_get(choices, best), seen, true) < 0)
            return false;
    }
}

bool matrix_choose_pairwise(lf_context *context, const lf_variants *variants, bool *chosen)
{
    const size_t count = lf_variants_count(variants);
    json_t *choices = json_array(), *seen = json_object();
    int *gains = calloc(count + 1, sizeof *gains);
    bool good = choices && seen && gains;
    for (size_t i = 0; good && i < count; i++) {
        chosen[i] = false;
        gains[i] = INT32_MAX;
        good = !json_array_append_new(choices, list_choices(context, lf_variants_get(variants, i)));
    }
    good = good && cover(variants, choices, seen, gains, chosen);
    free(gains);
    json_decref(seen);
    json_decref(choices);
    return good;
}
