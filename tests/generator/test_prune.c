/* The pruner on small texts: what it cuts, and above all what it must leave. */
#include "generator/prune/prune.h"
#include "tests/support/support.h"

/* With each run of white space as one space. */
static char *flattened(lf_text out)
{
    char *flat = text("%s", lf_text_string(&out)), *to = flat;
    expect_true(!out.failed);
    lf_text_free(&out);
    for (const char *c = flat; *c; c++)
        if (!strchr(" \n", *c) || (to > flat && to[-1] != ' '))
            *to++ = *c == '\n' ? ' ' : *c;
    to[-(to > flat && to[-1] == ' ')] = '\0';
    return flat;
}

static char *pruned(const char *unit, const char *foreign)
{
    lf_text out = {0};
    lf_prune(&out, unit, foreign);
    return flattened(out);
}

static void expect_thoroughly_pruned(const char *unit, const char *wanted)
{
    lf_text out = {0};
    lf_prune_thoroughly(&out, unit, "", "site");
    assert_string_equal(flattened(out), wanted ? wanted : pruned(unit, "##"));
}

static void expect_pruned(const char *unit, const char *wanted)
{
    assert_string_equal(pruned(unit, ""), wanted);
}

/* Of a function that is called with k as 2 and as 4. */
static void expect_body(const char *body, const char *wanted)
{
    const char *caller = "void g(int u) { f(2, u); f(4, u); }";
    expect_pruned(text("static int f(int k, int u) { %s }\n%s", body, caller),
                  text("static int f(int k, int u) { %s } %s", wanted ? wanted : pruned(body, "##"), caller));
}

DEFINE_TEST(conditionals_go_where_the_unit_decides_them)
{
    expect_pruned(
        "#define LF_A 2\n#if LF_A == 1\nint a;\n#elif LF_A == 2 && !LF_B\nint b;\n#else\nint c;\n#endif\n",
        "int b;");
    expect_pruned("#if LF_A\nint a;\n#elif __X__\nint b;\n#else\nint c;\n#endif\n",
                  "#if __X__ int b; #else int c; #endif");
    expect_pruned("#if LF_A && __X__\nint a;\n#endif\n#ifdef NDEBUG\nint b;\n#endif\n",
                  "#ifdef NDEBUG int b; #endif");
    expect_pruned("#ifdef __X__\n#define LF_A 1\n#endif\n#if LF_A\nint a;\n#endif\n",
                  "#ifdef __X__ #define LF_A 1 #endif #if LF_A int a; #endif");
    expect_pruned("#ifdef __X__\nstatic int f(void) { return 1; }\n#else\nint b;\n#endif\n",
                  "#ifdef __X__ #else int b; #endif");
}

DEFINE_TEST(unused_declarations_go_with_their_comments)
{
    expect_pruned(
        "/* A. */\nstatic int a(void) { return 1; }\n\n/* B. */\nstatic int b(void) { return 2; }\n\n"
        "typedef int t; /* T. */\nenum { P = 1, Q = 2, R, S };\n#define M(x) (b() + x)\nint c(void) { return "
        "M(R); }\n",
        "/* B. */ static int b(void) { return 2; } enum { Q = 2, R }; #define M(x) (b() + x) int c(void) { "
        "return M(R); }");
    expect_text(
        pruned("static int a_1(void) { return 1; }\n#define M(n) a_##n()\nint c(void) { return M(1); }\n",
               ""),
        "a_1");
    expect_text(
        pruned("static int a(void);\nint c(void) { return a(); }\nstatic int a(void) { return 7; }\n", ""),
        "7");
}

DEFINE_TEST(branches_go_that_no_call_takes)
{
    expect_body("if (k & 1) return a(); else if (k < 8) return b(); return c();", "return b();");
    expect_body("const int n = k * k; if (n > 16) { a(n); } return u;", "return u;");
    expect_body("if (k == 2) return 0; if (k == 2) a(); return k == 4 ? b() : c();",
                "if (k == 2) return 0; return b();");
    expect_body("for (int i = 4; i < k - 2; i++) a(); for (int i = 0; i < 2; i++) if (i > k) a(); return 0;",
                "return 0;");
    expect_body("if (k && u) a(); if (k > 4 && b()) c(); return 0;", "if (u) a(); return 0;");
    expect_body("if (u) if (a()) b(); else if (!k) c(); else {} else d(); while (e()) if (!k) c(); return 0;",
                "if (u) if (a()) b(); else {} else d(); while (e()) {} return 0;");
}

DEFINE_TEST(what_may_matter_stays)
{
    static const char *const bodies[] = {
        "if (k == 2) a(); return 0;",
        "if (u) k = 1; if (k & 1) a(); return 0;",
        "if (u) k++; if (k & 1) a(); return 0;",
        "set(&k); if (k & 1) a(); return 0;",
        "SET(k); if (k & 1) a(); return 0;",
        "asm(\"\" : \"+r\"(k)); if (k & 1) a(); return 0;",
        "if (a() && !k) b(); return 0;",
        "const int unused = a(); return 0;",
        "return (k ? 1 : 2.0) / 2;",
        "return (k ? -1 : 1u) / 2;",
        "return k && u;",
        "if (k - 5u < 1) a(); return 0;",
        "if ((unsigned)-k < 1) a(); else b(); return 0;",
        "if (k / 8.0) a(); return 0;",
        "if (k << 31) a(); return 0;",
        "const unsigned char c = k * 128; if (c) a(); return 0;",
        "for (int i = 0; i < 2; i++) { if (i > 4) a(); i += u; } return 0;",
        "switch (u) { case 1: return 1; default: a(); } return 0;",
        "if (!k) EACH(i) { a(); } b(); return 0;",
        "\n#if __X__\nconst int n = 0;\n#else\nconst int n = 1;\n#endif\nif (n) a(); return 0;",
        "\n#if __X__\nreturn 1;\n#endif\nreturn a();"};
    for (size_t i = 0; i < COUNT(bodies); i++)
        expect_body(bodies[i], NULL);
    expect_text(
        pruned("static int f(int k) { if (k) a(); return k ? 0 : f(1); }\nint g(void) { return f(0); }\n",
               ""),
        "a()");
    expect_text(pruned("static void f(int k) { if (k) a(); }\nvoid g(void) { f(0); h(f); }\n", ""), "a()");
    expect_text(pruned("#define F(x) (x * 0)\nvoid g(void) { if (F(1 + 1)) a(); }\n", ""), "a()");
}

DEFINE_TEST(a_users_text_may_use_and_define_anything)
{
    const char *unit = "static void f(int k) { if (k) a(); }\nstatic void e(void) {}\n#ifdef LF_OWN\nint "
                       "b;\n#endif\nvoid g(void) { f(0); }\n";
    assert_string_equal(pruned(unit, ""), "static void f(int k) { } void g(void) { f(0); }");
    expect_text(pruned(unit, "f(1);"), "a()");
    expect_text(pruned(unit, "#  define LF_OWN"), "int b;");
    expect_text(pruned(unit, "#define CALL(x) x##e()"), "void e");
}

DEFINE_TEST(only_private_types_lose_members)
{
    const char *use = "int g(site *s, other *o) { s->a = 1; s->b = 2; s->c = h(); o->d = 4; return s->b; }";
    expect_thoroughly_pruned(
        text("typedef struct { int a; int b; int c; } site;\ntypedef struct { int d; int e; } other;\n%s\n",
             use),
        "typedef struct { int b; int c; } site; typedef struct { int d; int e; } other; "
        "int g(site *s, other *o) { s->b = 2; s->c = h(); o->d = 4; return s->b; }");
    expect_thoroughly_pruned(
        "typedef union { int a; float b; char c; } site;\nint g(site *s) { s->b = 2; return s->a; }\n",
        "typedef union { int a; float b; } site; int g(site *s) { s->b = 2; return s->a; }");
}

DEFINE_TEST(unused_parameters_go_where_every_call_allows_it)
{
    expect_thoroughly_pruned("static int f(int a, int b, int c) { return b; }\nstatic int e(int a, int b) { "
                             "return f(a, b, a + 1); }\n"
                             "int g(int u, int v) { return e(u, v); }\n",
                             "static int f(int b) { return b; } static int e(int b) { return f(b); } int "
                             "g(int u, int v) { return e(v); }");
    expect_thoroughly_pruned(
        "static int f(int a, int b) { return b; }\nint g(int u) { return f(u, u) + f(h(), u); }\n", NULL);
    expect_thoroughly_pruned(
        "static int f(int a, int b) { return b; }\nint g(int u) { return f(u, u) + h(f); }\n", NULL);
    expect_thoroughly_pruned(
        "#define A a\nstatic int f(int a, int b) { return A + b; }\nint g(int u) { return f(u, u); }\n",
        NULL);
}

TEST_MAIN(TEST(unused_parameters_go_where_every_call_allows_it),
          TEST(conditionals_go_where_the_unit_decides_them), TEST(unused_declarations_go_with_their_comments),
          TEST(branches_go_that_no_call_takes), TEST(what_may_matter_stays),
          TEST(a_users_text_may_use_and_define_anything), TEST(only_private_types_lose_members))
