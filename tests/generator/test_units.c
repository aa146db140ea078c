/* Generated units in a program without latforge: their launchers and headers, and the example. On a GPU they
 * are compiled by nvcc. */
#include "cli/check/judge.h"
#include "cli/check/trial.h"
#include "generator/emit/emit.h"
#include "tests/support/specs.h"

#include <dlfcn.h>

enum { EVEN = 1, ODD, BOTH, HALVES };

static const int extents[4] = {6, 4, 2, 8};

static bool on_gpu(void)
{
    return test_backend() == LF_BACKEND_CUDA;
}

/* Runs a shell command in the test's folder, in which $compile makes an object of a .cu file, and $link
 * links. */
static outcome in_folder(const char *command)
{
    const char *nvcc = "nvcc --fmad=false -arch=native -rdc=true -Xcompiler -fPIC -Werror all-warnings";
    return run(text("compile=%s", on_gpu()
                                      ? text("%s -c", nvcc)
                                      : "cc -std=c11 -Wall -Wextra -Werror -ffp-contract=off -fPIC -x c -c"),
               text("link=%s", on_gpu() ? nvcc : "cc"), "sh", "-c", text("cd \"$0\" && %s", command),
               temporary("."));
}

/* Generates the spec's units, and loads a library of `glue` and of the `sources` among them. */
static void *library_of(const char *glue, const char *sources)
{
    write_text("glue.cu", glue);
    expect_exit(
        in_folder(text("ls glue.cu %s | xargs -P %d -n 1 $compile && $link -shared ./*.o -lm -o units.so",
                       sources, on_gpu() ? 16 : 1)),
        0, "");
    void *library = dlopen(temporary("units.so"), RTLD_NOW);
    expect(library, "%s", dlerror());
    return library;
}

static lf_variants *generate(const char *path)
{
    lf_variants *variants;
    expect_ok(lf_variants_create(context, &variants));
    expect_ok(lf_variants_add_file(variants, path));
    expect_exit(latforge("gen", path, "-o", temporary("gen")), 0, "");
    return variants;
}

static char *includes_for(const lf_variants *variants)
{
    char *glue = text("#ifdef __cplusplus\n#define EXPORT extern \"C\"\n#else\n#define EXPORT\n#endif\n");
    for (size_t i = 0; i < lf_variants_count(variants); i++)
        glue = text("%s#include \"gen/%s.h\"\n", glue, lf_variants_get(variants, i)->name);
    return glue;
}

/* ---- Launchers ---- */

/* The parameters of a launcher, as the manual lists them: p[k] is an address, and n[k] a number. */
typedef struct {
    const char *call;
    void *p[256];
    double n[256];
    int count;
} arguments;

static void add_address(arguments *a, const char *type, void *address)
{
    a->call = text("%s(%s)p[%d], ", a->call, type, a->count);
    a->p[a->count++] = address;
}

static void add_number(arguments *a, const char *type, double number)
{
    a->call = text("%s(%s)n[%d], ", a->call, type, a->count);
    a->n[a->count++] = number;
}

static void add_field(arguments *a, const lf_parameter *p, const lf_field *field)
{
    const lf_field_params *f = lf_field_describe(field);
    void **arrays = scratch(4, sizeof(void *));
    for (int mu = 0; mu < 4; mu++)
        arrays[mu] = lf_field_data(field, mu);
    add_address(a, arrays[1] ? "void **" : "void *", arrays[1] ? arrays : *arrays);
    if (f->order == LF_MILC_SITE)
        add_number(a, "long long", (double)lf_site_bytes(f));
    if (lf_is_scaled(f))
        add_number(a, "double", f->scale);
    if (lf_is_anisotropic(f))
        add_number(a, "double", f->anisotropy);
    if (f->order == LF_TIFR || f->order == LF_TIFR_PADDED)
        add_number(a, "double", f->tifr_scale);
    if (p->is_set && !p->has_fixed_count)
        add_number(a, "int", f->count);
}

/* A trial has the library's launch. This has the same arguments for the launcher, with outputs of its own. */
typedef struct {
    trial trial;
    verdict verdict;
    arguments arguments;
    lf_field *outputs[MAX_ARGUMENTS];
    void *results[MAX_ARGUMENTS];
    const int *extents;
    int parity;
} twin;

enum { MOST_VALUES = 1 << 14 };

/* Enough for a complex result. */
static size_t result_bytes(const twin *t, int i)
{
    return (size_t)trial_values(&t->trial, i) * sizeof(cplx);
}

/* The values of an array. A single number stands for all of them. */
static void *on_device(const lf_parameter *p, const lf_arg *arg)
{
    const size_t parts = (size_t)lf_parameter_parts(p);
    const bool is_array = arg->kind >= LF_ARG_REAL_ARRAY;
    const size_t count = parts * (is_array ? arg->as.array.count : MOST_VALUES);
    double *values = scratch(count, sizeof *values);
    for (size_t i = 0; i < count; i += parts)
        memcpy(values + i, is_array ? (const void *)((const double *)arg->as.array.values + i) : &arg->as,
               parts * sizeof *values);
    lf_scalars *scalars;
    expect_ok(lf_scalars_create(context, count, &scalars) || lf_scalars_load(scalars, 0, values, count));
    return lf_arg_device_real(p->name, scalars, 0).as.device.address;
}

static void add_argument(twin *t, int i)
{
    const lf_parameter *p = lf_variant_parameter(t->trial.call.variant, i);
    lf_arg *arg = &t->trial.args[i];
    arguments *a = &t->arguments;
    if (p->kind == LF_ARG_FIELD) {
        const lf_field *field = arg->as.field;
        t->outputs[i] = !p->writes ? NULL : p->reads ? copy_of(field) : blank_like(field);
        t->parity |= lf_field_describe(field)->parity == LF_BOTH ? 0 : HALVES;
        add_field(a, p, p->writes ? t->outputs[i] : field);
    } else if (lf_is_result(p->kind)) {
        arg->as.result = scratch(result_bytes(t, i), 1);
        add_address(a, "double *", t->results[i] = scratch(result_bytes(t, i), 1));
    } else if (arg->kind == LF_ARG_DEVICE_COMPLEX || arg->kind == LF_ARG_DEVICE_REAL) {
        add_address(a, "double *", arg->as.device.address);
    } else if (p->axes || p->per_slice || p->is_matrix) {
        add_address(a, p->kind == LF_ARG_INTEGER ? "long long *" : "double *", on_device(p, arg));
    } else if (p->kind == LF_ARG_COMPLEX) {
        add_address(a, "double *", &arg->as.number);
    } else {
        add_number(a, p->kind == LF_ARG_REAL ? "double" : "long long",
                   p->kind == LF_ARG_REAL ? arg->as.real : (double)arg->as.integer);
    }
}

static void open_twin(twin *t, const lf_variant *v)
{
    t->extents = v->dims[0] ? v->dims : extents;
    expect(trial_open(&t->trial, context, v, t->extents, false, &t->verdict) && trial_judge(&t->trial),
           "%s: %s", v->name, t->verdict.failure);
    t->parity = v->parity == LF_EVEN ? EVEN : v->parity == LF_ODD ? ODD : BOTH;
    t->arguments.call = "";
    for (int i = 0; i < v->parameter_count; i++)
        add_argument(t, i);
    for (int i = 0; i < v->parameter_count; i++)
        if (lf_slot_is_along_axis(lf_descriptor_of(v), &lf_descriptor_of(v)->slots[i])) {
            add_number(&t->arguments, "int", lf_field_describe(t->trial.fields[i])->count);
            break;
        }
    expect_ok(lf_context_wait(context));
}

typedef const char *caller(void **p, const double *n, const int *extents, int parity);

static caller *caller_of(void *library, const lf_variant *v)
{
    caller *function;
    void *symbol = dlsym(library, text("call_%s", v->name));
    expect_true(symbol);
    return memcpy(&function, &symbol, sizeof symbol), function;
}

static char *caller_text(const twin *t)
{
    const char *name = t->trial.call.variant->name;
    return text("EXPORT const char *call_%s(void **p, const double *n, const int *extents, int parity)\n"
                "{\n    const char *error = ((void)n, %s_launch(%sextents, parity, NULL));\n"
                "#ifdef __CUDACC__\n    cudaDeviceSynchronize();\n#endif\n    return error;\n}\n",
                name, name, t->arguments.call);
}

static void compare_twin(twin *t, caller *call)
{
    const lf_variant *v = t->trial.call.variant;
    const char *error = call(t->arguments.p, t->arguments.n, t->extents, t->parity);
    expect(!error, "%s: %s", v->name, error);
    expect_ok(lf_kernel_launch(t->trial.kernel, v->parity, NULL, t->trial.args));
    for (int i = 0; i < v->parameter_count; i++) {
        const void *wanted = t->results[i] ? t->trial.args[i].as.result : NULL;
        expect((!t->outputs[i] || v->varies || same_bits(t->outputs[i], t->trial.fields[i])) &&
                   (!wanted || memcmp(wanted, t->results[i], result_bytes(t, i)) == 0),
               "%s: %s differs from the library's", v->name, lf_variant_parameter(v, i)->name);
    }
}

static void expect_refusals(twin *t, caller *call)
{
    static const int bad[][4] = {
        {6, 4, 2, 7}, {0, 4, 2, 8}, {6, -4, 2, 8}, {1 << 30, 1 << 30, 1 << 30, 2}, {256, 256, 128, 64}};
    arguments *a = &t->arguments;
    for (size_t i = 0; i < COUNT(bad); i++)
        expect_text(call(a->p, a->n, bad[i], t->parity), "extents");
    expect_text(call(a->p, a->n, NULL, t->parity), "extents");
    for (int parity = 0; parity < 9; parity += parity ? 3 : HALVES)
        expect_text(call(a->p, a->n, t->extents, parity), "parity");
    a->p[0] = NULL;
    expect_text(call(a->p, a->n, t->extents, t->parity), "NULL");
}

static void compare_launchers(const char *path)
{
    const lf_variants *variants = generate(path);
    const size_t count = lf_variants_count(variants);
    twin *twins = scratch(count, sizeof *twins);
    char *glue = includes_for(variants);
    for (size_t i = 0; i < count; i++)
        if (trial_is_possible(lf_variants_get(variants, i)) && !lf_variants_get(variants, i)->divided) {
            open_twin(&twins[i], lf_variants_get(variants, i));
            glue = text("%s%s", glue, caller_text(&twins[i]));
        }
    void *library = library_of(glue, "gen/*.cu");
    for (twin *t = twins; t < twins + count; t++)
        if (t->parity) {
            caller *call = caller_of(library, t->trial.call.variant);
            compare_twin(t, call);
            expect_refusals(t, call);
            trial_close(&t->trial);
        }
}

DEFINE_TEST(linked_launchers_give_the_librarys_bits)
{
    if (SANITIZED)
        skip();
    compare_launchers("tests/units.json");
}

DEFINE_TEST(so_does_every_built_in_kernel)
{
    if (SANITIZED || !is_full_run())
        skip();
    compare_launchers("tests/lint.json");
}

DEFINE_TEST(a_launcher_refuses_what_would_give_wrong_numbers)
{
    write_text("far.h", "LF_INLINE void lf_body(const lf_args *a, lf_thread *t)\n"
                        "{ store_out(a, t->x, load_in(a, lf_step(&a->g, t->x, 0, (int)get_hop(a)))); }\n");
    generate(write_text("far.json", quoted("[{'name': 'far', 'kernel': 'far', 'header': 'far.h', 'nc': 1, "
                                           "'dims': [2, 2, 2, 4], 'signature': {'fields': ["
                                           "{'name': 'out', 'kind': 'spinor', 'access': 'write'}, {'name': "
                                           "'in', 'kind': 'spinor', 'reach': 1, 'sites': 'opposite'}],"
                                           " 'scalars': [{'name': 'hop', 'range': [1, 3]}]}}, {'name': "
                                           "'cut', 'kernel': 'shift', 'nc': 1, 'divided': 't'}]")));
    write_text(
        "main.cu",
        "#include \"gen/cut.h\"\n#include \"gen/far.h\"\n#include <stdio.h>\n#include <stdlib.h>\n"
        "static void say(const char *error) { puts(error ? error : \"fine\"); }\n"
        "int main(void)\n{\n    const int e[4] = {2, 2, 2, 4}, other[4] = {2, 2, 4, 2};\n    char *v;\n"
        "#ifdef __CUDACC__\n    cudaMalloc(&v, 4096);\n#else\n    v = calloc(1, 4096);\n#endif\n"
        "    say(far_launch(v, v, 1, e, LF_UNIT_ODD, NULL));\n"
        "    say(far_launch(v, v, 1, e, LF_UNIT_BOTH, NULL));\n"
        "    say(far_launch(v, v + 2056, 1, e, LF_UNIT_BOTH, NULL));\n"
        "    say(far_launch(v, v, 1, other, LF_UNIT_ODD, NULL));\n"
        "    say(far_launch(v, v, 4, e, LF_UNIT_ODD, NULL));\n"
        "    say(far_launch(v, v, 3, e, LF_UNIT_ODD, NULL));\n    say(cut_launch());\n}\n");
    const outcome said =
        in_folder("ls main.cu gen/*.cu | xargs -P 3 -n 1 $compile && $link ./*.o -lm && ./a.out");
    expect_exit(said, 0, "");
    assert_string_equal(
        said.out,
        "fine\n"
        "field_out is written, and needs an array of its own\n"
        "an array is NULL or misaligned\n"
        "the extents are not the \"dims\" that this kernel was generated for\n"
        "scalar_hop must be from 1 to 3\n"
        "the kernel broke the rules of its signature; latforge check says which\n"
        "only the library can launch this kernel, as it reads ghosts; generate it without the key divided\n");
}

/* ---- Headers ---- */

/* The stored number, which in fixed point still lacks its unit. */
static double stored_at(const char *address, lf_precision precision)
{
    union {
        double d;
        float f;
        short h;
        signed char q;
    } number;
    memcpy(&number, address, (size_t)lf_real_bytes(precision));
    return precision == LF_DOUBLE   ? number.d
           : precision == LF_SINGLE ? number.f
           : precision == LF_HALF   ? number.h
                                    : number.q;
}

typedef size_t locator(const int *extents, const int *x, int mu, int i);

/* Each real that the library loads into a field must be where the header says. With no site, `locate` gives
 * the size. */
static void check_layout(const lf_parameter *p, locator *locate)
{
    const int *dims = p->field.order == LF_INTERLEAVED ? (const int[]){8, 4, 12, 2} : extents;
    lf_lattice *lattice = lattice_of(dims[0], dims[1], dims[2], dims[3]);
    lf_field_params params = p->field;
    params.location = LF_ON_HOST;
    params.parity = LF_BOTH;
    lf_field *field = field_of(lattice, params);
    const size_t count = lf_field_reals(field);
    double *values = scratch(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = sin((double)(i * i));
    expect_ok(lf_field_load(field, values, count));
    size_t bytes;
    expect_ok(lf_field_bytes(lattice, &params, &bytes));
    const char *format = text("%s", lf_storage_describe(&params).text);
    expect(locate(dims, NULL, 0, 0) == bytes, "%s: the size is not %zu", format, bytes);
    const int reals = lf_record_reals(&params),
              directions = params.kind == LF_SPINOR ? 1 : lf_site_matrices(params.kind);
    const bool is_fixed = params.precision >= LF_HALF;
    for (size_t k = 0; k < count; k++) {
        const int i = (int)(k % (size_t)reals), mu = (int)(k / (size_t)reals % (size_t)directions);
        int x[4];
        for (int nu = 0; nu < 4; nu++)
            x[nu] = plain_coordinate(dims, (int64_t)k / reals / directions, nu);
        const char *array = lf_field_data(field, lf_field_data(field, 1) ? mu : 0);
        const double unit =
            !is_fixed ? 1
            : params.kind == LF_SPINOR
                ? stored_at(array + locate(dims, x, mu, reals), LF_SINGLE)
                : lf_field_describe(field)->scale / (params.precision == LF_HALF ? 32767 : 127);
        const char *address = array + locate(dims, x, mu, i);
        const double found = params.order == LF_COUNTS ? 0x1p-62 * (double)*(const long long *)address
                                                       : unit * stored_at(address, params.precision);
        expect(fabs(found - values[k]) <= (is_fixed ? unit : 1e-7), "%s: real %zu is %g, not %g", format, k,
               found, values[k]);
    }
}

DEFINE_TEST(headers_give_the_size_of_a_field_and_the_place_of_each_real)
{
    if (SANITIZED || on_gpu())
        skip();
    const lf_variants *variants = generate("tests/layouts.json");
    char *glue = includes_for(variants);
    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        const lf_variant *v = lf_variants_get(variants, i);
        const lf_parameter *p = lf_variant_parameter(v, 0);
        const bool has_mu =
            lf_site_matrices(p->field.kind) > 1 && p->field.order != LF_QDP && p->field.order != LF_QDP_JIT;
        const char *site_size = p->field.order == LF_MILC_SITE ? text(", %zu", lf_site_bytes(&p->field)) : "";
        glue = text("%ssize_t locate_%zu(const int *e, const int *x, int mu, int i)\n"
                    "{ return (void)mu, x ? %s_offset_%s(e, x, %si%s) : %s_bytes_%s(e%s); }\n",
                    glue, i, v->name, p->name, has_mu ? "mu, " : "", site_size, v->name, p->name, site_size);
    }
    void *library = library_of(glue, "");
    for (size_t i = 0; i < lf_variants_count(variants); i++) {
        locator *locate;
        void *symbol = dlsym(library, text("locate_%zu", i));
        expect_true(symbol);
        memcpy(&locate, &symbol, sizeof symbol);
        check_layout(lf_variant_parameter(lf_variants_get(variants, i), 0), locate);
    }
}

/* ---- The example ---- */

static lf_field *wrapped(lf_lattice *lattice, lf_field_kind kind, char **data)
{
    lf_field_params params = {.size = sizeof params,
                              .kind = kind,
                              .precision = LF_SINGLE,
                              .order = kind == LF_LINKS ? LF_MILC : LF_SPACE_SPIN_COLOR,
                              .location = LF_ON_HOST};
    size_t bytes;
    lf_field *on_host, *field;
    expect_ok(lf_field_bytes(lattice, &params, &bytes));
    expect_ok(lf_field_wrap(lattice, &params, (void *[]){*data}, bytes, &on_host));
    *data += bytes;
    expect_ok(lf_field_clone(
        on_host, &(lf_field_params){.size = sizeof params, .kind = kind, .precision = LF_SINGLE}, &field));
    return field;
}

DEFINE_TEST(the_example_gives_the_librarys_bits)
{
    generate("examples/standalone/hop.json");
    write_text("apply_hop.cu", read_file("examples/standalone/apply_hop.cu", NULL));
    const outcome ran = in_folder(
        "ls apply_hop.cu gen/hop.cu | xargs -P 2 -n 1 $compile -Igen && $link ./*.o -lm && ./a.out arrays");
    expect_exit(ran, 0, "");
    char *data = read_file(temporary("arrays"), NULL);
    lf_lattice *lattice = lattice_of(8, 6, 4, 10);
    lf_field *fat = wrapped(lattice, LF_LINKS, &data), *naik = wrapped(lattice, LF_LINKS, &data);
    lf_field *in = wrapped(lattice, LF_SPINOR, &data), *theirs = wrapped(lattice, LF_SPINOR, &data),
             *out = blank_like(in);
    double norm;
    const lf_arg args[] = {
        lf_arg_field("out", out),          lf_arg_field("in", in),           lf_arg_field("x", in),
        lf_arg_field("links", fat),        lf_arg_field("long_links", naik), lf_arg_real("a", 0.1),
        lf_arg_integer("antiperiodic", 1), lf_arg_result("norm", &norm),     lf_arg_end()};
    expect_ok(lf_kernel_run("staggered_dslash", "improved xpay norm", LF_BOTH, args));
    expect_true(norm > 0 && same_bits(out, theirs));
    const cplx first = values_of(out)[3 * (1 + 8 * (2 + 6 * (3 + 4 * 4)))];
    assert_string_equal(ran.out, text("|out|^2 = %.17g\nout(1,2,3,4) starts with %.9g %+.9gi\n", norm,
                                      creal(first), cimag(first)));
}

DEFINE_TEST(the_example_links_with_other_units_as_cuda)
{
    if (SANITIZED || on_gpu() || run("nvcc", "--version").exit_status)
        skip();
    generate("examples/standalone/hop.json");
    generate("examples/kernels/scalar.json");
    write_text("apply_hop.cu", read_file("examples/standalone/apply_hop.cu", NULL));
    expect_exit(in_folder("nvcc --fmad=false -arch=sm_80 -rdc=true -Werror all-warnings -Igen apply_hop.cu "
                          "gen/hop.cu $(ls gen/scalar*.cu | head -n 1)"),
                0, "");
}

TEST_MAIN(TEST(the_example_gives_the_librarys_bits), TEST(the_example_links_with_other_units_as_cuda),
          TEST(linked_launchers_give_the_librarys_bits), TEST(so_does_every_built_in_kernel),
          TEST(a_launcher_refuses_what_would_give_wrong_numbers),
          TEST(headers_give_the_size_of_a_field_and_the_place_of_each_real))
