/* Gives any bytes to the readers of gauge files, transformations, propagators, eigenvectors and multigrid
 * set-ups. One context serves all inputs, so the kernels that check a stored plaquette are compiled once for
 * each Nc. */
#include "qcd/jobs/chain.h"

#include <latforge/latforge.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static lf_context *context;
static char path[32];

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "fuzz_files: %s; the last error was: %s\n", what, lf_context_error(context));
    abort();
}

static void store(const uint8_t *data, size_t size)
{
    static int file;
    if (!context) {
        const lf_context_params params = {
            .size = sizeof params, .backend = LF_BACKEND_HOST, .tuning = LF_TUNING_OFF, .alone = true};
        require(!lf_context_create(&params, &context), "no context");
        file = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    require(!ftruncate(file, 0) && pwrite(file, data, size, 0) == (ssize_t)size,
            "the input cannot be stored");
}

static void check_status(lf_status status, const void *result)
{
    require(status == LF_OK || status == LF_ERR_INPUT, "a file gave another status than LF_ERR_INPUT");
    require(!status == !!result, "there must be a result if and only if the read succeeded");
    require(!status || strstr(lf_context_error(context), path), "the error does not name the file");
}

static void check(lf_status status, lf_field **field)
{
    check_status(status, *field);
    lf_field_destroy(*field);
}

/* Whatever metadata came with the links, the files that carry it on must be sound. */
static void write_back(const lf_field *links)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s/fuzz_files.%d", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp",
             (int)getpid());
    for (lf_file_format format = LF_FORMAT_NERSC; format <= LF_FORMAT_ILDG; format++) {
        lf_field *again = NULL;
        const lf_status status =
            lf_gauge_write(links, copy, &(lf_write_params){sizeof(lf_write_params), .format = format});
        const bool is_sound =
            status == LF_ERR_NUMERIC || (!status && !lf_gauge_read(context, copy, NULL, &again, NULL));
        lf_field_destroy(again);
        unlink(copy);
        require(is_sound, "links that were read cannot be written and read again");
    }
}

/* Its lattice is not that of any seed, so a file is read as far as its shape, and no set-up is built. */
static const lf_linop *wilson_operator(void)
{
    static lf_linop *M;
    lf_lattice *lattice;
    lf_field *links = NULL;
    lf_wilson *op;
    require(M ||
                !(lf_lattice_get(context, (int[]){2, 2, 4, 2}, &lattice) ||
                  lf_field_create(lattice, &(lf_field_params){sizeof(lf_field_params), .kind = LF_LINKS},
                                  &links) ||
                  lf_links_generate(links, &(lf_generate_params){.size = sizeof(lf_generate_params)}, NULL) ||
                  lf_wilson_create(links, &(lf_wilson_params){sizeof(lf_wilson_params), .kappa = 0.1}, &op) ||
                  lf_wilson_linop(op, LF_BOTH, LF_SYMMETRIC, &M)),
            "no operator");
    lf_field_destroy(links);
    return M;
}

/* A fuzzer cannot forge a checksum, so most reads have the override. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const lf_read_params lenient = {.size = sizeof lenient, .ignore_checksum = true, .buffer_bytes = 1},
                         strict = {.size = sizeof strict, .dims = {2, 2, 2, 2}};
    lf_field *field, *sources;
    store(data, size);
    const lf_status status = lf_gauge_read(context, path, &lenient, &field, NULL);
    if (!status && lf_field_describe(field)->nc == 3)
        write_back(field);
    lf_chain chain;
    const lf_status of_chain = status ? LF_OK : lf_chain_find(field, path, &chain, &(bool){false});
    check_status(of_chain, of_chain ? NULL : &chain);
    check(status, &field);
    check(lf_gauge_read(context, path, &strict, &field, NULL), &field);
    check(lf_transform_read(context, path, &lenient, &field, NULL), &field);
    check(lf_propagator_read(context, path, &lenient, &field, &sources, NULL), &field);
    lf_field_destroy(sources);
    check(lf_propagator_read(context, path, &strict, &field, NULL, NULL), &field);
    lf_eigenvectors *set;
    const lf_status of_set = lf_eigenvectors_read(context, path, &lenient, &set);
    check_status(of_set, set);
    lf_eigenvectors_destroy(set);
    lf_multigrid *multigrid;
    const lf_status of_multigrid = lf_multigrid_read(wilson_operator(), path, &lenient, &multigrid);
    check_status(of_multigrid, multigrid);
    lf_multigrid_destroy(multigrid);
    require(lf_context_describe(context)->live_bytes < 1 << 16, "fields were left behind");
    return 0;
}
