/* A program that behaves as MILC does. Tests hold whole fields in lexicographic order on every rank, and this
 * turns them into a rank's arrays and back. Time is divided among the ranks, in reverse order. */
#ifndef TESTS_MILC_CALLER_H
#define TESTS_MILC_CALLER_H

#include "milc/include/quda_milc_interface.h"
#include "tests/milc/plain.h"

/* Numbers at a site. */
enum { VECTOR = 3, LINKS = 36 };

/* MILC's 1 or 2. */
extern int precision;

/* That of the next start_milc(). */
extern QudaVerbosity verbosity;

/* Runs the statement in single precision and then in double. */
#define IN_EACH_PRECISION(variable) for (int next = 1; next <= 2 && ((variable) = next); next++)

/* The error that the precision allows in numbers near 1. */
double rounding(void);

/* Calls qudaInit(). The order of the ranks is told by a communicator, or by a mock of QMP. */
void start_milc(bool has_qmp);

/* Each test gets a library that has just been started. */
int milc_setup(void **state);
int milc_teardown(void **state);
#define MILC_TEST(function) cmocka_unit_test_setup_teardown(function, milc_setup, milc_teardown)

/* Runs all the tests, and then `program` on two ranks, where it runs the first few. Returns the exit status.
 */
int run_milc_tests(const char *program, const struct CMUnitTest *tests, size_t count, size_t on_two_ranks);

/* What MILC passes to qudaSetMPICommHandle(). mpi_handle.c and no_mpi.c have this. */
void *communicator_handle(bool is_reversed);

/* This rank's array of a whole field, and the whole field of all ranks' arrays. */
void *to_milc(const void *field, int numbers);
void *from_milc(const void *array, int numbers);

/* Copies the field into an array that exists, as MILC does without a word. */
void overwrite(void *array, const void *field, int numbers);

/* The largest difference between all ranks' arrays and the field. */
double miss(const void *array, const void *field, int numbers);

/* Sites with these links, with these momenta unless they are NULL, and with other members around them. */
QudaMILCSiteArg_t *make_sites(const matrix *links, const matrix *momenta);
void overwrite_site_links(QudaMILCSiteArg_t *sites, const matrix *links);

/* The sites' links. It checks that the other members are as they were. */
matrix *site_links(const QudaMILCSiteArg_t *sites);

/* The momenta in the sites, or in their own array. */
matrix *site_momenta(const QudaMILCSiteArg_t *sites);

#endif
