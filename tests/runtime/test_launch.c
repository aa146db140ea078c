/* Contexts, launches and their checks, streams and events. */
#include "tests/support/support.h"

static lf_status hop(lf_kernel *kernel, lf_parity parity, lf_stream *stream, lf_field *out,
                     const lf_field *in, const lf_field *links)
{
    const lf_arg args[] = {lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_field("links", links),
                           lf_arg_integer("antiperiodic", 1), lf_arg_end()};
    return lf_kernel_launch(kernel, parity, stream, args);
}

static lf_kernel *naive_hop(lf_lattice *lattice)
{
    lf_kernel *kernel;
    expect_ok(lf_kernel_from_json(lattice, "{\"kernel\": \"staggered_dslash\"}", &kernel));
    return kernel;
}

DEFINE_TEST(bad_lattices_and_fields_are_refused)
{
    lf_lattice *lattice;
    lf_field *field;
    expect_error(lf_lattice_get(context, (int[]){4, 4, 4, 7}, &lattice), LF_ERR_ARGUMENT,
                 "t extent of 4x4x4x7 is odd");
    expect_error(lf_lattice_get(context, (int[]){0, 4, 4, 4}, &lattice), LF_ERR_ARGUMENT, "not positive");
    expect_error(lf_lattice_get(context, (int[]){65536, 65536, 65536, 65536}, &lattice), LF_ERR_ARGUMENT,
                 "at most");
    expect_error(lf_lattice_get(context, NULL, &lattice), LF_ERR_ARGUMENT, "dims is NULL");
    expect_error(
        lf_lattice_divide(context,
                          &(lf_lattice_params){sizeof(lf_lattice_params), {4, 4, 4, 4}, {.reserved[5] = 1}},
                          &lattice),
        LF_ERR_ARGUMENT, "reserved");
    lattice = lattice_of(2, 2, 2, 2);
    const size_t size = sizeof(lf_field_params);
    expect_error(lf_field_create(lattice, &(lf_field_params){size, .nc = -1}, &field), LF_ERR_ARGUMENT,
                 "\"nc\" is -1");
    expect_error(lf_field_create(lattice, &(lf_field_params){size, .precision = 9}, &field), LF_ERR_ARGUMENT,
                 "enumeration");
    expect_error(lf_field_create(lattice, &(lf_field_params){size, LF_LINKS, .parity = LF_ODD}, &field),
                 LF_ERR_ARGUMENT, "both parities");
    expect_error(lf_field_create(lattice, &(lf_field_params){size + 8, .nc = 3}, &field), LF_ERR_ARGUMENT,
                 "sizeof");
    double value;
    expect_error(lf_field_save(spinor_field(lattice, .nc = 1), &value, 1), LF_ERR_ARGUMENT,
                 "the field has 32");
    expect_true(lf_field_create(NULL, NULL, &field) == LF_ERR_ARGUMENT);
}

DEFINE_TEST(a_struct_from_an_older_header_takes_defaults)
{
    const lf_field_params older = {.size = offsetof(lf_field_params, ns), .nc = 5, .ns = 77};
    lf_field *field;
    expect_ok(lf_field_create(lattice_of(2, 2, 2, 2), &older, &field));
    expect_true(lf_field_describe(field)->nc == 5 && lf_field_describe(field)->ns == 1);
}

DEFINE_TEST(a_context_that_failed_keeps_its_message)
{
    lf_context *failed;
    lf_lattice *lattice;
    const lf_context_params params = {.size = sizeof params, .backend = LF_BACKEND_CUDA, .device = 9999};
    expect_true(lf_context_create(&params, &failed) == LF_ERR_UNAVAILABLE);
    expect_true(lf_lattice_get(failed, (int[]){2, 2, 2, 2}, &lattice) != LF_OK);
    expect_text(lf_context_error(failed), "no GPU");
    lf_context_destroy(failed);
}

DEFINE_TEST(arguments_are_checked_against_the_signature)
{
    lf_lattice *lattice = lattice_of(4, 2, 2, 6);
    lf_kernel *kernel = naive_hop(lattice);
    lf_field *out = spinor_field(lattice, .nc = 3), *in = spinor_field(lattice, .nc = 3),
             *links = link_field(lattice, .nc = 3);
    expect_error(hop(kernel, LF_EVEN, NULL, out, spinor_field(lattice, .precision = LF_HALF), links),
                 LF_ERR_ARGUMENT, "\"in\" holds half");
    expect_error(hop(kernel, LF_EVEN, NULL, out, in, in), LF_ERR_ARGUMENT, "takes double native links");
    expect_error(hop(kernel, LF_EVEN, NULL, out, spinor_field(lattice, .parity = LF_EVEN), links),
                 LF_ERR_ARGUMENT, "no odd sites");
    expect_error(hop(kernel, LF_EVEN, NULL, out, spinor_field(lattice_of(2, 4, 2, 6), .nc = 3), links),
                 LF_ERR_ARGUMENT, "another lattice");
    expect_error(hop(kernel, LF_EVEN, NULL, NULL, in, links), LF_ERR_ARGUMENT, "\"out\" is NULL");
    expect_error(hop(kernel, LF_BOTH, NULL, out, out, links), LF_ERR_ARGUMENT, "must be different fields");
    expect_error(hop(kernel, 7, NULL, out, in, links), LF_ERR_ARGUMENT, "no lf_parity");
    const struct {
        lf_arg last;
        const char *message;
    } cases[] = {{lf_arg_end(), "\"antiperiodic\" is missing"},
                 {lf_arg_integer("antiperiodic", 2), "allowed: 0 to 1"},
                 {lf_arg_real("antiperiodic", 1), "lf_arg_integer()"},
                 {lf_arg_field("in", in), "given twice"},
                 {lf_arg_real("a", 1), "no argument \"a\""}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const lf_arg args[] = {lf_arg_field("out", out), lf_arg_field("in", in), lf_arg_field("links", links),
                               cases[i].last, lf_arg_end()};
        expect_error(lf_kernel_launch(kernel, LF_EVEN, NULL, args), LF_ERR_ARGUMENT, cases[i].message);
    }
    expect_ok(hop(kernel, LF_EVEN, NULL, out, in, links));
}

DEFINE_TEST(a_kernel_on_arrays_is_not_launched_on_both_parities)
{
    lf_kernel *kernel;
    expect_ok(lf_kernel_from_json(lattice_of(2, 2, 2, 2), "{\"kernel\": \"coarse_invert\"}", &kernel));
    const lf_arg args[] = {lf_arg_real("matrices", 0),
                           lf_arg_integer("pitch", 0),
                           lf_arg_integer("size", 0),
                           lf_arg_integer("sites", 0),
                           lf_arg_integer("even_sites", 0),
                           lf_arg_integer("first_odd", 0),
                           lf_arg_end()};
    expect_error(lf_kernel_launch(kernel, LF_BOTH, NULL, args), LF_ERR_ARGUMENT, "works on arrays");
}

DEFINE_TEST(one_parity_of_a_field_can_be_made_from_the_other)
{
    lf_lattice *lattice = lattice_of(4, 2, 2, 6);
    const lf_field *links = fill_gauge(link_field(lattice, .nc = 3), 1, 1);
    lf_field *field = fill_random(spinor_field(lattice, .nc = 3), 2), *whole = spinor_field(lattice, .nc = 3);
    const cplx *before = values_of(field);
    expect_ok(hop(naive_hop(lattice), LF_BOTH, NULL, whole, field, links));
    expect_ok(hop(naive_hop(lattice), LF_ODD, NULL, field, field, links));
    const cplx *after = values_of(field), *hopped = values_of(whole);
    for (int64_t i = 0; i < size_of(field); i++)
        expect_true(after[i] == (plain_parity(lf_lattice_dims(lattice), i / 3) ? hopped[i] : before[i]));
}

DEFINE_TEST(events_order_work_across_streams)
{
    lf_lattice *lattice = SANITIZED ? lattice_of(4, 2, 2, 6) : lattice_of(16, 8, 8, 8);
    lf_kernel *kernel = naive_hop(lattice);
    const lf_field *links = fill_gauge(link_field(lattice, .nc = 3), 1, 1);
    lf_field *serial = fill_random(spinor_field(lattice, .nc = 3), 2),
             *passed = fill_random(spinor_field(lattice, .nc = 3), 2);
    lf_stream *streams[2];
    lf_event *start, *done;
    double seconds;
    expect_ok(lf_stream_create(context, &streams[0]));
    expect_ok(lf_stream_create(context, &streams[1]));
    expect_ok(lf_event_create(context, &start));
    expect_ok(lf_event_create(context, &done));
    expect_error(lf_event_precede(done, streams[0]), LF_ERR_ARGUMENT, "not been recorded");
    expect_ok(lf_event_record(start, streams[0]));
    for (int step = 0; step < 40; step++) {
        const lf_parity parity = step % 2 ? LF_ODD : LF_EVEN;
        expect_ok(hop(kernel, parity, NULL, serial, serial, links));
        expect_ok(hop(kernel, parity, streams[step % 2], passed, passed, links));
        expect_ok(lf_event_record(done, streams[step % 2]));
        expect_ok(lf_event_precede(done, streams[1 - step % 2]));
    }
    expect_ok(lf_stream_wait(streams[0]));
    expect_ok(lf_event_seconds(start, done, &seconds));
    expect_true(seconds > 0 && same_bits(serial, passed));
    lf_event_destroy(start);
    lf_stream_destroy(streams[0]);
}

TEST_MAIN(TEST(bad_lattices_and_fields_are_refused), TEST(a_struct_from_an_older_header_takes_defaults),
          TEST(a_context_that_failed_keeps_its_message), TEST(arguments_are_checked_against_the_signature),
          TEST(a_kernel_on_arrays_is_not_launched_on_both_parities),
          TEST(one_parity_of_a_field_can_be_made_from_the_other), TEST(events_order_work_across_streams))
