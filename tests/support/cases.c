/* A test for each case of a file of reference values. */
#include "tests/support/support.h"

double number_in(const json_t *array, size_t index)
{
    expect_true(json_is_number(json_array_get(array, index)));
    return json_number_value(json_array_get(array, index));
}

char *position_of(const json_t *array)
{
    return text("%g,%g,%g,%g", number_in(array, 0), number_in(array, 1), number_in(array, 2),
                number_in(array, 3));
}

typedef struct {
    const char *name, *kind;
    size_t count;
} selection;

static void the_reference_data_is_there(void **state)
{
    const selection *s = *state;
    const char *path = shared_path(text("reference/%s", s->name));
    expect(s->count > 0, "%s has no cases of the kind %s", path, s->kind ? s->kind : "wanted");
}

int run_reference_cases_of(const char *name, const char *kind, CMUnitTestFunction check,
                           const char *sanitized)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/reference/%s", shared_folder(), name);
    json_t *file = json_load_file(path, 0, NULL), *cases = json_object_get(file, "cases"), *c;
    struct CMUnitTest *tests = calloc(json_array_size(cases) + 1, sizeof *tests), *next = tests;
    expect_true(tests);
    selection found = {name, kind, 0};
    *next++ = (struct CMUnitTest)cmocka_unit_test_prestate_setup_teardown(the_reference_data_is_there,
                                                                          test_setup, test_teardown, &found);
    size_t i;
    json_array_foreach (cases, i, c) {
        const char *own = string_at(c, json_object_get(c, "id") ? "id" : "name");
        if (kind && strcmp(string_at(c, "kind"), kind) != 0)
            continue;
        found.count++;
        if (!SANITIZED || strstr(own, sanitized) || strstr(string_at(c, "gauge"), sanitized))
            *next++ = (struct CMUnitTest){own, check, test_setup, test_teardown, c};
    }
    cmocka_set_test_filter(getenv("TEST_CASES"));
    const int failed = _cmocka_run_group_tests("reference", tests, (size_t)(next - tests), NULL, NULL);
    free(tests);
    json_decref(file);
    return failed != 0;
}
