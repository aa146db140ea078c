/* One test for each case of hadrons in reference/measure.json, through the program. */
#include "tests/support/support.h"

static char *job_of(const json_t *c)
{
    const json_t *source = json_object_get(c, "source"), *position = json_object_get(source, "position");
    json_t *quarks = json_object(), *names = json_array(), *channels = json_array(), *value;
    const char *channel;
    size_t i;
    json_array_foreach (json_object_get(c, "quarks"), i, value) {
        json_object_set(quarks, text("q%zu", i), value);
        json_array_append_new(names, json_string(text("q%zu", i)));
    }
    json_object_foreach (json_object_get(c, "values"), channel, value)
        json_array_append_new(channels, json_string(channel));
    const json_t *job = keep_json(
        json_pack("{ss ss sO* sf so s[{so so s[O]}]}", "source",
                  strcmp(string_at(source, "type"), "point") ? text("corner-wall:%g", number_in(position, 3))
                                                             : text("point:%s", position_of(position)),
                  "action", json_object_get(c, "action") ? string_at(c, "action") : "clover", "time_bc",
                  json_object_get(c, "time_bc"), "tol", 1e-13, "quarks", quarks, "correlators", "quarks",
                  names, "channels", channels, "momenta", json_object_get(c, "momentum")));
    assert_int_equal(json_dump_file(job, temporary("job.json"), 0), 0);
    return temporary("job.json");
}

static json_t *correlators_of(outcome result)
{
    const json_t *configuration = json_array_get(json_object_get(json_of(result, 0), "configurations"), 0);
    return json_array_get(json_object_get(configuration, "correlators"), 0);
}

static void holds(void **state)
{
    const json_t *c = *state;
    const char *job = job_of(c), *gauge = shared_path(text("gauge/%s", string_at(c, "gauge"))), *channel;
    json_t *found = correlators_of(latforge("spectrum", job, gauge, "--json")), *wanted;
    json_object_foreach (json_object_get(c, "values"), channel, wanted) {
        const json_t *row = json_array_get(json_object_get(found, channel), 0);
        const json_t *re = json_is_array(wanted) ? wanted : json_object_get(wanted, "re"),
                     *im = json_object_get(wanted, "im");
        assert_int_equal(json_array_size(row), json_array_size(re));
        for (size_t t = 0; t < json_array_size(re); t++) {
            const cplx stored = number_in(re, t) + I * (im ? number_in(im, t) : 0);
            const cplx own = number_in(json_array_get(row, t), 0) + I * number_in(json_array_get(row, t), 1);
            expect(cabs(own - stored) <= number_at(c, "abs_tol") + number_at(c, "rel_tol") * cabs(stored),
                   "%s is off by %g at t = %zu", channel, cabs(own - stored), t);
        }
    }
    /* Another grid has kernels of its own to compile, so a quick run tries it on one case. */
    if (SANITIZED || !(is_full_run() || strstr(string_at(c, "id"), "staggered-twisted")))
        return;
    const char *backend = text("--backend=%s", test_backend_name());
    expect_true(json_equal(found, correlators_of(mpirun(4, built("bin/latforge"), "spectrum", job, gauge,
                                                        "--json", backend, "--grid=1,2,1,2"))));
}

int main(void)
{
    return run_reference_cases_of("measure.json", "wilson_hadrons", holds, "no case") |
           run_reference_cases_of("measure.json", "staggered_hadrons", holds, "staggered-twisted");
}
