/* Kernel specs and the variants that they expand to. Nothing here needs a GPU. See docs/specs.md. */
#ifndef LATFORGE_SPEC_H
#define LATFORGE_SPEC_H

#include <latforge/field.h>

LF_BEGIN_DECLS

/* Stores the named field in the format of `storage`. Its nc and ns count only where the kernel's signature
 * says "any". */
typedef struct {
    const char *name;
    const lf_field_params *storage;
} lf_spec_field;

/* One variant, with the keys of a JSON spec as members. */
typedef struct {
    size_t size;
    const char *kernel;
    lf_precision precision;
    int nc, ns, reconstruct;
    lf_order order;
    lf_parity parity;
    int dims[4];
    /* The switches that are on, separated by spaces. NULL is none, or those of lf_kernel_define()'s spec. */
    const char *options;
    const lf_spec_field *fields; /* ends with a NULL name */
    const char *expression;      /* for the kernel "blas", whose fields all have the kind of the first */
    /* Its scalars, separated by spaces. Real ones need listing only where that is in doubt. */
    const char *real_scalars, *complex_scalars;
    int members;
} lf_spec;

typedef enum {
    LF_ARG_END,
    LF_ARG_FIELD,
    LF_ARG_REAL,
    LF_ARG_COMPLEX,
    LF_ARG_INTEGER,
    LF_ARG_RESULT,
    LF_ARG_COMPLEX_RESULT,
    /* Arguments for real and complex parameters, which a kernel reads from the device's memory as it runs. */
    LF_ARG_DEVICE_REAL,
    LF_ARG_DEVICE_COMPLEX,
    /* Arguments for results, which stay in the device's memory. */
    LF_ARG_DEVICE_RESULT,
    LF_ARG_DEVICE_COMPLEX_RESULT,
    /* Arguments for scalars that have several values, from the host's memory. */
    LF_ARG_REAL_ARRAY,
    LF_ARG_COMPLEX_ARRAY,
    LF_ARG_INTEGER_ARRAY
} lf_arg_kind;

/* Which sites of a field a kernel touches, relative to those it runs on. */
typedef enum { LF_SITES_SAME, LF_SITES_OPPOSITE, LF_SITES_ALL } lf_sites;

/* What a gauge transformation g does to a field. */
typedef enum {
    LF_AS_NEUTRAL,
    LF_AS_VECTORS,    /* g(x) v, also for each column of a matrix */
    LF_AS_PROPAGATOR, /* the same, times the g^+ of its source */
    LF_AS_ADJOINT,    /* g(x) M g(x)^+ */
    LF_AS_LINKS,      /* g(x) U g(x + mu)^+ */
    LF_AS_LONG_LINKS  /* g(x) U g(x + 3 mu)^+ */
} lf_transformation;

enum { LF_NAME_SIZE = 32, LF_MAX_AXES = 4 };

/* What a variant expects for one argument. */
typedef struct {
    char name[LF_NAME_SIZE];
    lf_arg_kind kind;
    lf_field_params field;
    int64_t reserved[7]; /* room for `field` to grow */
    bool reads, writes;
    bool adds; /* to neighbouring sites, so it is also both of those */
    lf_sites sites;
    int reach;        /* the furthest hop at which the field is read */
    bool corners;     /* it is also read off the axes, up to that far along each */
    int64_t low, top; /* the range of an integer, or if they differ of a real */
    bool is_maximum;  /* the result is a maximum rather than a sum */
    bool is_set;      /* the field may have any count, whatever the others have */
    bool is_matrix;   /* the scalar has an entry for each pair of vectors of the first two such fields */
    int tile; /* if not 0, a thread takes that many vectors of the set, and results have an axis for it */
    bool is_propagator; /* the field is a set with a vector for each spin and colour of its source */
    bool per_slice;     /* the scalar may have a value for each time slice, which is then its fastest index */
    /* A scalar or a result with a "shape" is an array with this many axes, the last one fastest. */
    int axes;
    int shape[LF_MAX_AXES];    /* their extents, or the most that an extent may be */
    int sized_by[LF_MAX_AXES]; /* the index of the integer parameter that gives an extent, or -1 if it is
                                  fixed */
    lf_transformation transforms;
    bool has_fixed_count; /* the field is a set of exactly field.count vectors, as a propagator is */
} lf_parameter;

typedef enum {
    LF_GAUGE_COVARIANT,
    LF_GAUGE_INVARIANT,
    LF_LINEAR,
    LF_HERMITIAN,
    LF_ANTI_HERMITIAN
} lf_property_kind;

/* What a signature declares of its kernel, for `latforge check` to test. In both sets, bit i is parameter i.
 */
typedef struct {
    lf_property_kind kind;
    char name[LF_NAME_SIZE]; /* of the kind, in words */
    uint64_t from;           /* the fields that a linear or Hermitian kernel acts on */
    uint64_t to;             /* the outputs of which the property holds */
} lf_property;

/* A validated variant. Only the library makes these. */
typedef struct {
    /* Both a C identifier and a file name. Variants have the same only if they are versions of a user's
     * kernel. */
    char name[240];
    char kernel[LF_NAME_SIZE];
    int nc, ns;
    int members;      /* vectors at once. With several, their arguments are numbered: in0, in1 */
    int dims[4];      /* zero unless fixed in the source */
    int divided;      /* bit mu: it reads ghosts along mu. A handle follows its lattice, whatever this says */
    lf_parity parity; /* where it runs unless a launch, or the fields given to one, say otherwise */
    bool per_slice;   /* each result is an array over time slices */
    int parameter_count;
    int form_count;  /* ways to run it that give the same bits; the tuner picks one */
    bool varies;     /* it adds reals atomically, so its last bits differ from run to run */
    bool is_own;     /* a user's, rather than built in */
    bool takes_sets; /* its spinors may be sets of one count, and a launch then runs along them */
} lf_variant;

LF_API const lf_parameter *lf_variant_parameter(const lf_variant *variant, int index);
/* NULL past the end. */
LF_API const lf_property *lf_variant_property(const lf_variant *variant, int index);
LF_API bool lf_variant_option(const lf_variant *variant, const char *option);

/* The expression in normal form, or "" for a kernel that has none. */
LF_API const char *lf_variant_expression(const lf_variant *variant);

/* Work for each site that the kernel runs on, for as many vectors as the spec names. Bytes are the compulsory
 * ones: each value moved once. */
LF_API double lf_variant_flops(const lf_variant *variant);
LF_API double lf_variant_bytes(const lf_variant *variant, lf_parity parity);

/* The variant's canonical spec. Release it with free(). */
LF_API lf_status lf_variant_json(lf_context *context, const lf_variant *variant, char **json);

/* What every generated file starts with. */
#define LF_GENERATED_MARK "/* Generated by latforge"

/* NAME.cu: the variant's self-contained source, with its launcher. Release it with free(). */
LF_API lf_status lf_variant_source(lf_context *context, const lf_variant *variant, char **source);

/* NAME.h, which declares that launcher and describes its fields. Release it with free(). */
LF_API lf_status lf_variant_header(lf_context *context, const lf_variant *variant, char **header);

/* Compiles every form of the variant with NVRTC for `arch`, such as "sm_90". */
LF_API lf_status lf_variant_compile(lf_context *context, const lf_variant *variant, const char *arch);

/* Fills the context's disk cache with every build of the variant that a GPU of `arch` may ask for, tuning
 * included, in a job with that lattice; a zero grid is one rank. It needs NVRTC, of the version that the job
 * will find, but no GPU. */
LF_API lf_status lf_variant_precompile(lf_context *context, const lf_variant *variant,
                                       const lf_lattice_params *lattice, const char *arch);

/* A growing list of distinct variants. An addition that fails adds nothing. */
typedef struct lf_variants lf_variants;

LF_API lf_status lf_variants_create(lf_context *context, lf_variants **variants);
LF_API void lf_variants_destroy(lf_variants *variants);
LF_API lf_status lf_variants_add_file(lf_variants *variants, const char *path);
LF_API lf_status lf_variants_add_json(lf_variants *variants, const char *json);
LF_API size_t lf_variants_count(const lf_variants *variants);

/* Valid until the list next changes. NULL past the end. */
LF_API const lf_variant *lf_variants_get(const lf_variants *variants, size_t index);

/* lf_variant_precompile() for all of the list, side by side. Each rank takes a share of it. */
LF_API lf_status lf_variants_precompile(lf_context *context, const lf_variants *variants,
                                        const lf_lattice_params *lattice, const char *arch);

/* Reads a spec file for the kernels that it defines with "header" and "signature"; see docs/kernels.md. Their
 * names then serve wherever a built-in one does, for the life of the context or until they are defined again.
 * Every other call that reads a spec does this too. Only this one also keeps the keys beside the header, such
 * as "parity", as the name's defaults. Collective. */
LF_API lf_status lf_kernel_define(lf_context *context, const char *path);

/* The JSON Schema of specs. Release it with free(). */
LF_API lf_status lf_spec_schema(lf_context *context, char **json);

/* The JSON signature of each built-in kernel, in order of name. NULL past the end. */
LF_API const char *lf_kernel_builtin_signature(size_t index);

LF_END_DECLS
#endif
