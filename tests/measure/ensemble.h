/* What the tests of "spectrum" share. */
#ifndef TESTS_MEASURE_ENSEMBLE_H
#define TESTS_MEASURE_ENSEMBLE_H

#include "tests/support/specs.h"

/* A 4x6x2x8 gauge file that depends on its number. */
static inline char *configuration(int number)
{
    char *path = temporary(text("links.%d", number));
    expect_ok(lf_gauge_write(fill_gauge(link_field(lattice_of(4, 6, 2, 8), .nc = 3), 0.3, (uint64_t)number),
                             path, NULL));
    return path;
}

/* A job with one naive quark, whose further keys may be given. */
static inline char *naive_job(const char *keys)
{
    return quoted(
        text("{'action': 'naive', 'mass': 0.5, 'quarks': {'q': {%s}},\n'correlators': [{'quarks': 'q', "
             "'channels': ['pion5', 'nucleon'], 'momenta': [[0, 0, 0], [0, 1, 0]]}]}",
             keys));
}

/* The member at a path such as "configurations/0/file". */
static inline json_t *member(json_t *value, const char *path)
{
    for (char *rest = text("%s", path), *key; (key = strsep(&rest, "/"));) {
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
        expect(value, "the result has no %s", path);
    }
    return value;
}

static inline double number_of(json_t *value, const char *path)
{
    expect(json_is_number(member(value, path)), "%s is no number", path);
    return json_number_value(member(value, path));
}

#endif
