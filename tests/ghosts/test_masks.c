/* test_masks [full [PART PARTS]]: hops with each of the 16 self-exchange masks give the undivided bits.
 * Without "full" it takes each precision and each reconstruct, but not each pair of them. */
#include "tests/support/support.h"

typedef struct {
    lf_precision precision;
    int reconstruct;
    bool improved, is_fused;
} format;

/* Extents of 2 are crossed twice by three hops, and those of 8 leave an interior. */
static lf_field *hop(const format *f, int mask, double *dot)
{
    static const int shapes[][4] = {{8, 2, 4, 8}, {2, 10, 8, 2}};
    lf_lattice *lattice = divided_lattice(shapes[f->precision % 2], mask, (lf_policy)(mask % 3));
    lf_field *in = fill_by_place(spinor_field(lattice, .precision = f->precision), 1);
    lf_field *out = spinor_field(lattice, .precision = f->precision, .contents = LF_POISONED);
    lf_field *links = link_field(lattice, .precision = f->precision, .reconstruct = f->reconstruct);
    lf_arg args[9] = {lf_arg_field("out", out),
                      lf_arg_field("in", in),
                      lf_arg_field("x", in),
                      lf_arg_real("a", 0.25),
                      lf_arg_integer("antiperiodic", 1),
                      lf_arg_result("dot", dot),
                      lf_arg_field(f->improved ? "long_links" : "links", fill_by_place(links, 2))};
    if (f->improved)
        args[7] = lf_arg_field("links", fill_by_place(link_field(lattice, .precision = f->precision), 3));
    const int64_t before = lf_context_describe(context)->exchanges;
    expect_ok(
        lf_kernel_run("staggered_dslash", f->improved ? "improved xpay dot" : "xpay dot", LF_BOTH, args));
    expect_true(lf_context_describe(context)->exchanges - before == (mask ? 2 + f->improved : 0));
    if (!f->is_fused)
        return out;
    /* D^+ D of what the hop gave. */
    lf_field *counts = spinor_field(lattice, .precision = f->precision == LF_DOUBLE ? LF_DOUBLE : LF_SINGLE,
                                    .order = LF_COUNTS);
    args[0] = lf_arg_field("out", counts);
    args[1] = lf_arg_field("in", out);
    args[2] = lf_arg_real("gain", 400);
    args[3] = lf_arg_real("largest", 20);
    args[5] = lf_arg_result("norm", dot);
    expect_ok(lf_kernel_run("staggered_normal", f->improved ? "improved" : NULL, LF_BOTH, args));
    return counts;
}

static void all_masks_give_the_undivided_bits(void **state)
{
    double expected, dot;
    const lf_field *whole = hop(*state, 0, &expected);
    expect_true(isfinite(expected) && expected != 0);
    for (int mask = 1; mask < 16; mask++)
        expect(same_bits(hop(*state, mask, &dot), whole) && dot == expected, "mask %d differs", mask);
}

int main(int argc, char **argv)
{
    static const int reconstructs[] = {18, 13, 9, 18, 13, 12, 9, 8};
    static format formats[32];
    static char names[32][48];
    const size_t part = argc > 3 ? strtoul(argv[2], NULL, 10) : 0,
                 parts = argc > 3 ? strtoul(argv[3], NULL, 10) : 1;
    struct CMUnitTest tests[32], *next = tests;
    for (size_t i = part; i < 32; i += parts) {
        const bool is_sampled = SANITIZED ? i == 18 : i == 0 || i == 9 || i == 18 || i == 29 || i == 15;
        formats[i] = (format){(lf_precision)(LF_DOUBLE + i / 8), reconstructs[i % 8], i % 8 < 3,
                              i == 0 || i == 18 || i == 13};
        snprintf(names[i], sizeof *names, "%d-bit, %d reals%s", 64 >> i / 8, reconstructs[i % 8],
                 i % 8 < 3 ? ", improved" : "");
        if (is_sampled || (argc > 1 && strcmp(argv[1], "full") == 0 && !SANITIZED))
            *next++ = (struct CMUnitTest){names[i], all_masks_give_the_undivided_bits, test_setup,
                                          test_teardown, &formats[i]};
    }
    return next > tests && _cmocka_run_group_tests("masks", tests, (size_t)(next - tests), NULL, NULL);
}
