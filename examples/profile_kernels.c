/* Hears the library's log, and prints the time and the speed of each kernel that a few calls run. */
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

static void print_message(lf_log_level level, const char *message, void *file)
{
    fprintf(file, "%s%s\n", level == LF_LOG_WARNING ? "warning: " : "", message);
}

int main(void)
{
    const lf_context_params params = {.size = sizeof params, .log = print_message, .log_data = stderr};
    lf_lattice *lattice;
    lf_field *x;
    check(lf_context_create(&params, &context));
    check(lf_lattice_get(context, (int[]){8, 8, 8, 8}, &lattice));
    check(lf_field_create(lattice, NULL, &x));

    lf_profile *profile;
    double norm;
    size_t count;
    check(lf_profile_create(context, &profile));
    check(lf_spinor_point(x, (int[]){0, 0, 0, 0}, 0, 0));
    for (int i = 0; i < 10; i++)
        check(lf_blas_norm2(x, &norm));
    check(lf_profile_collect(profile, &count));
    for (size_t i = 0; i < count; i++) {
        const lf_profile_entry *e = lf_profile_get(profile, i);
        printf("%.6f s, %6.1f GB/s, %d calls of %s\n", e->seconds, e->gbs, (int)e->calls, e->name);
    }
    lf_profile_destroy(profile);

    lf_context_destroy(context);
    return 0;
}
