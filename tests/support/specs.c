#include "tests/support/specs.h"

char *quoted(const char *spec)
{
    char *copy = text("%s", spec);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

lf_variants *expand(const char *spec)
{
    lf_variants *variants;
    expect_ok(lf_variants_create(context, &variants));
    expect_ok(lf_variants_add_json(variants, quoted(spec)));
    return variants;
}

const lf_variant *only(const char *spec)
{
    const lf_variants *variants = expand(spec);
    assert_int_equal(lf_variants_count(variants), 1);
    return lf_variants_get(variants, 0);
}

const char *source_of(const lf_variant *variant)
{
    char *source;
    expect_ok(lf_variant_source(context, variant, &source));
    const char *kept = text("%s", source);
    free(source);
    return kept;
}
