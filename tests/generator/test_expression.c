/* The expression language: what names become, where errors point, and random expressions against the
 * reference. */
#include "cli/check/matrix.h"
#include "tests/support/support.h"

static lf_variants *variants;

static lf_status add(const char *expression, const char *more)
{
    char *quoted = json_dumps(keep_json(json_string(expression)), JSON_ENCODE_ANY);
    const char *spec = text("{\"kernel\": \"blas\", \"expression\": %s%s}", quoted, more);
    free(quoted);
    expect_ok(lf_variants_create(context, &variants));
    return lf_variants_add_json(variants, spec);
}

/* Such as "x:rw a:real". */
static char *signature_of(const char *expression, const char *more)
{
    static const char *const kinds[] = {[LF_ARG_REAL] = "real",
                                        [LF_ARG_COMPLEX] = "complex",
                                        [LF_ARG_RESULT] = "sum",
                                        [LF_ARG_COMPLEX_RESULT] = "csum"};
    expect_ok(add(expression, more));
    char *all = "";
    const lf_parameter *p;
    for (int i = 0; (p = lf_variant_parameter(lf_variants_get(variants, 0), i)); i++)
        all = text("%s%s%s:%s%s", all, i ? " " : "", p->name,
                   p->kind != LF_ARG_FIELD ? kinds[p->kind]
                   : p->reads              ? "r"
                                           : "",
                   p->writes ? "w" : "");
    return all;
}

DEFINE_TEST(names_become_fields_scalars_and_results)
{
    assert_string_equal(signature_of("x += a*p; r -= a*q; rr = norm2(r)", ""),
                        "x:rw p:r r:rw q:r a:real rr:sum");
    expect_true(lf_variant_flops(lf_variants_get(variants, 0)) == 3 * 12 &&
                lf_variant_bytes(lf_variants_get(variants, 0), 0) == 6 * 48);
    assert_string_equal(signature_of("t = x*a; d = cdot(t, x);", ", \"scalars\": {\"a\": \"complex\"}"),
                        "t:w x:r a:complex d:csum");
    assert_string_equal(signature_of("y = p*a", ", \"fields\": {\"p\": {}}"), "y:w p:r a:real");
    assert_string_equal(signature_of("y = p*2/a", ""), "y:w p:r a:real");
    assert_string_equal(signature_of("int = lf_args*chunk + out", ""), "int:w chunk:r out:r lf_args:real");
    verdict v;
    expect(matrix_check(context, lf_variants_get(variants, 0), (int[]){2, 2, 2, 2}, &v), "%s", v.failure);
}

DEFINE_TEST(spacing_changes_nothing)
{
    expect_ok(add("y += -a*(x - 2i*z); s = redot(x, y)", ""));
    const lf_variant *normal = lf_variants_get(variants, 0);
    expect_ok(add(" y+= - a *( x-2i * z ) ;\n\ts=redot (x,y) ; ", ""));
    assert_string_equal(lf_variants_get(variants, 0)->name, normal->name);
    assert_string_equal(lf_variant_expression(lf_variants_get(variants, 0)),
                        "y += -a*(x - 2i*z); s = redot(x, y)");
}

DEFINE_TEST(errors_point_at_the_column)
{
    const struct {
        const char *expression;
        int column;
        const char *reason;
    } cases[] = {{"", 1, "expected a name"},
                 {"x + y", 3, "expected =, +="},
                 {"x = a*", 7, "expected a name, a number or ("},
                 {"x = (y + z", 11, "expected )"},
                 {"x = 2y", 5, "write a product with *"},
                 {"x = 0x10*y", 5, "expected a number"},
                 {"x = 1e999*y", 5, "expected a number"},
                 {"x = y z", 7, "expected an operator or ;"},
                 {"x = y;; z = y", 7, "expected a name"},
                 {"x = y /* */", 8, "expected a name"},
                 {"x = y\xc3\xa9", 6, "expected an operator"},
                 {"s = nrm2(x)", 5, "unknown function"},
                 {"s = cdot(x)", 11, "second argument"},
                 {"s = norm2(x, y)", 12, "expected )"},
                 {"x = y*z; s = redot(y, z)", 7, "z is a field, where a scalar is needed"},
                 {"x = a/x", 7, "x is a field"},
                 {"x = y + 1", 9, "only 0 can"},
                 {"s = 2*norm2(x)", 7, "a reduction must be all"},
                 {"s += norm2(x)", 6, "a reduction must be all"},
                 {"s = norm2(x); x /= s", 20, "s is a result"},
                 {"s = norm2(x); s = max(x)", 15, "already a result"},
                 {"x = y; x = max(y)", 8, "x is a field"},

                 {"x = a_name_that_is_longer_than_the_limit", 5, "31 characters"},
                 {"x = ((((((((((((((((((((((((((((((((((y", 37, "nest"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect_error(add(cases[i].expression, ""), LF_ERR_SPEC, text("column %d: ", cases[i].column));
        expect_text(lf_context_error(context), cases[i].reason);
    }
    expect_error(add("x = y + a", ", \"scalars\": {\"a\": \"real\"}"), LF_ERR_SPEC,
                 "column 9: a is a scalar, where a field");
    expect_error(add("x = y +* z", ""), LF_ERR_SPEC, "\n    x = y +* z\n           ^");
    expect_error(add("x = a*y", ", \"scalars\": {\"b\": \"complex\"}"), LF_ERR_SPEC,
                 "unknown scalar \"b\"; allowed: \"x\", \"a\", \"y\"");
    expect_error(add("x = a*y", ", \"scalars\": {\"a\": \"integer\"}"), LF_ERR_SPEC, "\"real\", \"complex\"");
    expect_error(add("a=0;b=0;c=0;d=0;e=0;f=0;g=0;h=0;i=0", ""), LF_ERR_SPEC, "9 of them assigned");
    expect_error(add(text("x = %3000s", "y"), ""), LF_ERR_SPEC, "the limit is 2048");
}

static char *random_scalar(uint64_t *seed, int depth)
{
    static const char *const leaves[] = {"a", "b", "1.5", "0.5i", "conj(b)"};
    const uint64_t pick = random_bits(seed) % (depth ? 8 : 5);
    if (pick < 5)
        return text("%s", leaves[pick]);
    const char *left = random_scalar(seed, depth - 1);
    return pick == 5 ? text("(%s + 4)", left)
                     : text("(%s %c %s)", left, pick == 6 ? '*' : '/', random_scalar(seed, 0));
}

static char *random_vector(uint64_t *seed, int depth)
{
    const uint64_t pick = depth ? random_bits(seed) % 8 : 0;
    if (pick == 0)
        return text("%c", "xyz"[random_bits(seed) % 3]);
    const char *inner = random_vector(seed, depth - 1),
               *other = pick <= 2 ? random_vector(seed, depth - 1) : random_scalar(seed, 2);
    return pick <= 2   ? text("%s %c 0.7*%s", inner, pick == 1 ? '+' : '-', other)
           : pick == 3 ? text("%s*(%s)", other, inner)
           : pick <= 5 ? text("(%s)%c%s", inner, pick == 4 ? '*' : '/', other)
                       : text("%s(%s)", pick == 6 ? "-" : "conj", inner);
}

DEFINE_TEST(random_expressions_match_the_reference)
{
    static const char *const assignments[] = {"=", "+=", "-="};
    uint64_t seed = 11;
    for (int turn = 0; turn < (SANITIZED ? 3 : 20); turn++) {
        const char *first = random_vector(&seed, 3), *second = random_vector(&seed, 3);
        const char *expression = text("x %s %s; z %s %s; z *= a*b; s = cdot(%s, y)", assignments[turn % 3],
                                      first, assignments[turn / 3 % 3], second, random_vector(&seed, 2));
        expect_ok(add(expression, ", \"nc\": 1, \"scalars\": {\"b\": \"complex\"}"));
        verdict v;
        expect(matrix_check(context, lf_variants_get(variants, 0), (int[]){2, 2, 2, 4}, &v), "%s: %s",
               expression, v.failure);
    }
}

DEFINE_TEST(any_text_is_taken_or_refused)
{
    static const char *const tokens[] = {"x", "y", "a", "=", "=", "+=", "*=", "+",      "-",     "*",
                                         "/", "(", ")", ";", ",", "2",  "1i", "norm2(", "cdot(", "conj("};
    uint64_t seed = 5;
    int accepted = 0;
    for (int turn = 0; turn < 6000; turn++) {
        char *expression = "x =", *source;
        for (uint64_t count = random_bits(&seed) % 8; count > 0; count--)
            expression = text("%s %s", expression, tokens[random_bits(&seed) % COUNT(tokens)]);
        const lf_status status = add(expression, "");
        expect_true(status == LF_OK ||
                    (status == LF_ERR_SPEC && strstr(lf_context_error(context), "column")));
        if (!status) {
            expect_ok(lf_variant_source(context, lf_variants_get(variants, 0), &source));
            free(source);
            accepted++;
        }
        lf_variants_destroy(variants);
    }
    expect_true(accepted > 50);
}

TEST_MAIN(TEST(names_become_fields_scalars_and_results), TEST(spacing_changes_nothing),
          TEST(errors_point_at_the_column), TEST(random_expressions_match_the_reference),
          TEST(any_text_is_taken_or_refused))
