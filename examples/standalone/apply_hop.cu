/* A CUDA program without latforge, which applies the generated hop to its own arrays in MILC's order.
 *
 *     latforge gen hop.json -o .
 *     nvcc --fmad=false -arch=native apply_hop.cu hop.cu -o apply_hop
 *
 * Without a GPU, the same files are C:
 *
 *     cc -O2 -ffp-contract=off -x c apply_hop.cu hop.cu -lm -o apply_hop
 *
 * If it is given a file's name, it writes its arrays there. */
#include "hop.h"

#include <stdio.h>
#include <stdlib.h>

enum { NX = 8, NY = 6, NZ = 4, NT = 10, SITES = NX * NY * NZ * NT };

/* As in MILC, the even sites come first, and a site has its four links together. */
typedef struct {
    float e[3][3][2];
} su3_matrix;

typedef struct {
    float c[3][2];
} su3_vector;

static void check(const char *error)
{
    if (error) {
        fprintf(stderr, "apply_hop: %s\n", error);
        exit(EXIT_FAILURE);
    }
}

/* Memory that both the host and the kernel can use, with seeded numbers from -1/2 to 1/2 in it. */
static void *random_array(size_t bytes)
{
    static unsigned state = 1;
    float *reals;
#ifdef __CUDACC__
    const cudaError_t error = cudaMallocManaged(&reals, bytes);
    check(error ? cudaGetErrorString(error) : NULL);
#else
    reals = malloc(bytes);
    check(reals ? NULL : "out of memory");
#endif
    for (size_t i = 0; i < bytes / sizeof *reals; i++) {
        state = 1664525 * state + 1013904223;
        reals[i] = (float)(state >> 8) / (1 << 24) - 0.5f;
    }
    return reals;
}

int main(int argc, char **argv)
{
    const int extents[4] = {NX, NY, NZ, NT};
    const size_t link_bytes = hop_bytes_links(extents), vector_bytes = hop_bytes_in(extents);
    check(link_bytes == sizeof(su3_matrix[SITES][4]) && vector_bytes == sizeof(su3_vector[SITES])
              ? NULL
              : "hop.json does not describe these arrays");
    const su3_matrix *fat = (su3_matrix *)random_array(link_bytes);
    const su3_matrix *naik = (su3_matrix *)random_array(link_bytes);
    const su3_vector *in = (su3_vector *)random_array(vector_bytes);
    su3_vector *out = (su3_vector *)random_array(vector_bytes);

    /* out = (2m + D) in, on all sites and with antiperiodic time. The launch also gives |out|^2. */
    const double mass = 0.05;
    double norm;
    check(hop_launch(out, in, in, fat, naik, 2 * mass, 1, &norm, extents, LF_UNIT_BOTH, NULL));
    printf("|out|^2 = %.17g\n", norm);

    const int x[4] = {1, 2, 3, 4};
    const su3_vector *at_x = (const su3_vector *)((const char *)out + hop_offset_out(extents, x, 0));
    printf("out(1,2,3,4) starts with %.9g %+.9gi\n", at_x->c[0][0], at_x->c[0][1]);

    if (argc > 1) {
        FILE *file = fopen(argv[1], "wb");
        const int is_written = file && fwrite(fat, link_bytes, 1, file) &&
                               fwrite(naik, link_bytes, 1, file) && fwrite(in, vector_bytes, 1, file) &&
                               fwrite(out, vector_bytes, 1, file);
        check(file && fclose(file) == 0 && is_written ? NULL : "cannot write the file");
    }
    return EXIT_SUCCESS;
}
