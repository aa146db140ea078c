/* Files that must always open: those that released versions wrote, and other codes' propagators. */
#include "tests/support/stored.h"

static lf_field *solutions, *sources;

static void expect_values(const lf_field *field, const json_t *wanted)
{
    const json_t *shape = json_object_get(wanted, "shape"), *weighted = json_object_get(wanted, "weighted");
    const cplx *values = values_of(field);
    double size = 1, norm2 = 0;
    cplx sum = 0;
    for (size_t i = 0; i < json_array_size(shape); i++)
        size *= number_in(shape, i);
    expect_true((double)size_of(field) == size);
    for (int64_t i = 0; i < size_of(field); i++) {
        norm2 += creal(values[i] * conj(values[i]));
        sum += cos((double)i) * values[i];
    }
    expect_near(norm2, number_at(wanted, "norm2"), 1e-13);
    expect_below(cabs(sum - number_in(weighted, 0) - I * number_in(weighted, 1)), 1e-12);
}

DEFINE_TEST(released_files_have_their_values_and_are_written_back_as_they_were)
{
    json_t *listing = keep_json(json_load_file(shared_path("released/values.json"), 0, NULL)),
           *files = json_object_get(listing, "files"), *wanted;
    const char *name, *again = temporary("again");
    expect_true(json_object_size(files) >= 9);
    json_object_foreach (files, name, wanted) {
        const char *path = shared_path(text("released/%s", name));
        lf_field *field;
        if (strstr(name, "propagator"))
            expect_ok(lf_propagator_read(context, path, NULL, &field, &sources, NULL));
        else if (strstr(name, "transform"))
            expect_ok(lf_transform_read(context, path, NULL, &field, NULL));
        else
            expect_ok(lf_gauge_read(context, path, NULL, &field, NULL));
        expect_values(field, wanted);
        const lf_field_kind kind = lf_field_describe(field)->kind;
        lf_write_params params = {.size = sizeof params};
        report = (lf_read_report){.size = sizeof report};
        if (kind == LF_SPINOR) {
            expect_ok(lf_propagator_read(context, path, NULL, &solutions, NULL, &report));
            params.precision = report.precision;
        }
        expect_ok(kind == LF_SPINOR  ? lf_propagator_write(field, sources, again, NULL, &params)
                  : kind == LF_LINKS ? lf_gauge_write(field, again, NULL)
                                     : lf_transform_write(field, again));
        /* A stated plaquette may differ in its last digits. */
        if (kind == LF_LINKS)
            expect_true(blob_at(again).count == blob_at(path).count);
        else
            expect_same_file(again, path);
    }
}

static void read_shared(const char *name, int ns, int count)
{
    report = (lf_read_report){.size = sizeof report};
    expect_ok(lf_propagator_read(context, shared_path(text("propagators/%s", name)), NULL, &solutions,
                                 &sources, &report));
    const lf_field_params *x = lf_field_describe(solutions);
    expect_true(x->nc == 3 && x->ns == ns && x->count == count && report.precision == LF_DOUBLE);
    assert_memory_equal(lf_lattice_dims(lf_field_lattice(solutions)), ((int[]){4, 4, 4, 8}), sizeof(int[4]));
    expect_true(strcmp(report.checksum, "ok") == 0 && !*warnings);
}

/* Of one member on one time slice, or with a negative `slice` on all eight. */
static double norm2_of(const lf_field *set, int member, int slice)
{
    const int64_t each = size_of(set) / lf_field_describe(set)->count;
    const cplx *values = values_of(set) + member * each;
    double sum = 0;
    for (int64_t i = 0; i < each; i++)
        sum += slice < 0 || i / (each / 8) == slice ? creal(values[i] * conj(values[i])) : 0;
    return sum;
}

DEFINE_TEST(milcs_staggered_propagator_has_its_sources_on_one_slice)
{
    const double norms[] = {1.57003371858, 1.51979225500, 1.99192736273};
    read_shared("milc_hisq_wall_t3.scidac", 1, 3);
    for (int i = 0; i < 3; i++) {
        expect_near(norm2_of(solutions, i, -1), norms[i], 1e-11);
        expect_true(norm2_of(sources, i, 3) == 8 && norm2_of(sources, i, -1) == 8);
    }
}

DEFINE_TEST(milcs_wilson_propagator_is_put_in_our_order)
{
    const double norms[] = {1.345789631, 1.335202386, 1.335650679, 1.317455117, 1.349270489, 1.358994769,
                            1.320891725, 1.334999959, 1.369128400, 1.342243563, 1.345170677, 1.324973743};
    double total = 0;
    read_shared("milc_wilson.scidac", 4, 12);
    for (int i = 0; i < 12; i++) {
        expect_near(norm2_of(solutions, i, -1), norms[i], 1e-9);
        expect_near(norm2_of(sources, i, -1), norm2_of(solutions, i, 0), 1e-14);
        total += norm2_of(sources, i, -1);
    }
    expect_near(total, 14.559779764134, 1e-12);
}

DEFINE_TEST(tmlqcds_solution_has_its_extents_in_a_record_of_its_own)
{
    read_shared("tmlqcd_solution.lime", 4, 1);
    expect_near(norm2_of(solutions, 0, -1), 0.142668865144, 1e-11);
    expect_true(!sources);
}

TEST_MAIN(TEST(released_files_have_their_values_and_are_written_back_as_they_were),
          TEST(milcs_staggered_propagator_has_its_sources_on_one_slice),
          TEST(milcs_wilson_propagator_is_put_in_our_order),
          TEST(tmlqcds_solution_has_its_extents_in_a_record_of_its_own))
