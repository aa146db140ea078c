/* Gets a kernel from a JSON string and one from a struct, and launches both: |D b|^2 on unit links. */
#include <latforge/latforge.h>
#include <stdio.h>
#include <stdlib.h>

static lf_context *context;

static void check(lf_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", lf_context_error(context));
        exit(1);
    }
}

/* A link is 18 reals, [row][column][re, im], so its diagonal is reals 0, 8 and 16. */
static void load_unit_links(lf_field *links)
{
    const size_t count = lf_field_reals(links);
    double *values = malloc(count * sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = i % 18 % 8 == 0;
    check(lf_field_load(links, values, count));
    free(values);
}

int main(void)
{
    lf_lattice *lattice;
    lf_field *links, *b, *hopped;
    const lf_field_params compressed = {.size = sizeof compressed, .kind = LF_LINKS, .reconstruct = 12};
    check(lf_context_create(NULL, &context));
    check(lf_lattice_get(context, (int[]){4, 4, 4, 8}, &lattice));
    check(lf_field_create(lattice, &compressed, &links));
    check(lf_field_create(lattice, NULL, &b));
    check(lf_field_create(lattice, NULL, &hopped));
    load_unit_links(links);
    check(lf_spinor_point(b, (int[]){0, 0, 0, 0}, 0, 0));

    lf_kernel *dslash;
    check(lf_kernel_from_json(lattice, "{\"kernel\": \"staggered_dslash\", \"reconstruct\": 12}", &dslash));
    check(lf_kernel_launch(dslash, LF_ODD, NULL,
                           (lf_arg[]){lf_arg_field("out", hopped), lf_arg_field("in", b),
                                      lf_arg_field("links", links), lf_arg_integer("antiperiodic", 1),
                                      lf_arg_end()}));

    lf_kernel *norm2;
    double norm = 0;
    check(lf_kernel_from_spec(
        lattice, &(lf_spec){.size = sizeof(lf_spec), .kernel = "blas", .expression = "norm = norm2(x)"},
        &norm2));
    check(
        lf_kernel_launch(norm2, LF_BOTH, NULL,
                         (lf_arg[]){lf_arg_field("x", hopped), lf_arg_result("norm", &norm), lf_arg_end()}));

    printf("|D b|^2 = %g, one for each neighbour of the source\n", norm);

    /* BLAS needs no handle. */
    check(lf_blas_run("y += a*x; s = norm2(y)", LF_BOTH,
                      (lf_arg[]){lf_arg_field("x", b), lf_arg_field("y", hopped), lf_arg_real("a", 2),
                                 lf_arg_result("s", &norm), lf_arg_end()}));
    printf("|D b + 2 b|^2 = %g\n", norm);
    lf_context_destroy(context);
    return 0;
}
