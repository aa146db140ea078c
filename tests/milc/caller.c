#include "tests/milc/caller.h"

enum { MOMENTA = 20, PADDING = 16, FILLER = 0x5a };

int precision = 2;
QudaVerbosity verbosity = QUDA_SILENT;
static bool qmp_has_grid;

static int ranks(void)
{
    return lf_context_describe(context)->ranks;
}

static int own_sites(void)
{
    return VOLUME / ranks();
}

static size_t bytes_of(int numbers)
{
    return 2 * (size_t)numbers * (precision == 1 ? sizeof(float) : sizeof(double));
}

double rounding(void)
{
    return precision == 1 ? 2e-6 : 1e-13;
}

int QMP_logical_topology_is_declared(void);
const int *QMP_get_logical_coordinates(void);

int QMP_logical_topology_is_declared(void)
{
    return qmp_has_grid;
}

const int *QMP_get_logical_coordinates(void)
{
    static int at[4];
    at[3] = ranks() - 1 - lf_context_describe(context)->rank;
    return at;
}

void start_milc(bool has_qmp)
{
    qmp_has_grid = has_qmp;
    precision = 2;
    setenv("LATFORGE_MILC_BACKEND", test_backend_name(), true);
    qudaSetMPICommHandle(ranks() > 1 ? communicator_handle(!has_qmp) : NULL);
    qudaInit((QudaInitArgs_t){verbosity, {dims, (int[]){1, 1, 1, ranks()}, 0}});
}

int milc_setup(void **state)
{
    test_setup(state);
    start_milc(false);
    return 0;
}

int milc_teardown(void **state)
{
    qudaFinalize();
    return test_teardown(state);
}

static void two_ranks_pass_too(void **program)
{
    expect_exit(mpirun(2, *program), 0, "");
}

int run_milc_tests(const char *program, const struct CMUnitTest *tests, size_t count, size_t on_two_ranks)
{
    if (lf_world_size() > 1)
        return _cmocka_run_group_tests("ranks", tests, on_two_ranks, NULL, NULL);
    const struct CMUnitTest again[] = {cmocka_unit_test_prestate_setup_teardown(
        two_ranks_pass_too, test_setup, test_teardown, (void *)program)};
    const int failures = _cmocka_run_group_tests("alone", tests, count, NULL, NULL);
    return failures + cmocka_run_group_tests(again, NULL, NULL);
}

/* The place on the whole lattice of site i of a rank's arrays. */
static int place_of(int rank, int i)
{
    const int half = own_sites() / 2, pair = (ranks() - 1 - rank) * own_sites() + 2 * (i % half);
    return pair + (plain_parity(dims, pair) != i / half);
}

void overwrite(void *array, const void *field, int numbers)
{
    const int reals = 2 * numbers;
    for (int i = 0; i < own_sites() * reals; i++) {
        const double value =
            ((const double *)
                 field)[place_of(lf_context_describe(context)->rank, i / reals) * reals + i % reals];
        if (precision == 1)
            ((float *)array)[i] = (float)value;
        else
            ((double *)array)[i] = value;
    }
}

void *to_milc(const void *field, int numbers)
{
    void *array = scratch(own_sites(), bytes_of(numbers));
    overwrite(array, field, numbers);
    return array;
}

void *from_milc(const void *array, int numbers)
{
    const int reals = 2 * numbers;
    void *all = scratch(VOLUME, bytes_of(numbers));
    double *field = scratch(VOLUME, reals * sizeof *field);
    expect_ok(lf_context_gather(context, array, all, own_sites() * bytes_of(numbers)));
    for (int i = 0; i < VOLUME * reals; i++)
        field[place_of(i / reals / own_sites(), i / reals % own_sites()) * reals + i % reals] =
            precision == 1 ? ((float *)all)[i] : ((double *)all)[i];
    return field;
}

double miss(const void *array, const void *field, int numbers)
{
    return plain_distance(VOLUME * numbers, from_milc(array, numbers), field);
}

static void put_member(const QudaMILCSiteArg_t *sites, size_t offset, const void *field, int numbers)
{
    const char *array = to_milc(field, numbers);
    for (int i = 0; i < own_sites(); i++)
        memcpy((char *)sites->site + i * sites->size + offset, array + i * bytes_of(numbers),
               bytes_of(numbers));
}

static void *get_member(const QudaMILCSiteArg_t *sites, size_t offset, int numbers)
{
    char *array = scratch(own_sites(), bytes_of(numbers));
    for (int i = 0; i < own_sites(); i++) {
        const char *site = (char *)sites->site + i * sites->size;
        expect_true(site[PADDING - 1] == FILLER && site[PADDING + bytes_of(LINKS)] == FILLER &&
                    site[sites->size - PADDING] == FILLER);
        memcpy(array + i * bytes_of(numbers), site + offset, bytes_of(numbers));
    }
    return from_milc(array, numbers);
}

void overwrite_site_links(QudaMILCSiteArg_t *sites, const matrix *links)
{
    put_member(sites, sites->link_offset, links, LINKS);
}

QudaMILCSiteArg_t *make_sites(const matrix *links, const matrix *momenta)
{
    QudaMILCSiteArg_t *sites = scratch(1, sizeof *sites);
    sites->size = 3 * PADDING + bytes_of(LINKS + MOMENTA);
    sites->site = memset(scratch(own_sites(), sites->size), FILLER, own_sites() * sites->size);
    sites->link_offset = PADDING;
    overwrite_site_links(sites, links);
    if (!momenta)
        return sites;
    cplx(*packed)[MOMENTA / 4] = scratch(4 * VOLUME, sizeof *packed);
    for (int i = 0; i < 4 * VOLUME; i++) {
        const cplx *h = momenta[i].e;
        const cplx parts[] = {h[1], h[2], h[5], cimag(h[0]) + h[4], cimag(h[8])};
        memcpy(packed[i], parts, sizeof parts);
    }
    sites->mom_offset = 2 * PADDING + bytes_of(LINKS);
    put_member(sites, sites->mom_offset, packed, MOMENTA);
    return sites;
}

matrix *site_links(const QudaMILCSiteArg_t *sites)
{
    return get_member(sites, sites->link_offset, LINKS);
}

matrix *site_momenta(const QudaMILCSiteArg_t *sites)
{
    const cplx *p =
        sites->site ? get_member(sites, sites->mom_offset, MOMENTA) : from_milc(sites->mom, MOMENTA);
    matrix *momenta = new_links();
    for (int i = 0; i < 4 * VOLUME; i++, p += MOMENTA / 4)
        momenta[i] = (matrix){{I * creal(p[3]), p[0], p[1], -conj(p[0]), I * cimag(p[3]), p[2], -conj(p[1]),
                               -conj(p[2]), I * creal(p[4])}};
    return momenta;
}
