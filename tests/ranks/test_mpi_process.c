/* What concerns a whole process: leaving several contexts, and threads. Each test runs this program on two or
 * three ranks, with the name of a scene to play. */
#include "tests/support/support.h"

#include <latforge/mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define check(condition) ((condition) ? (void)0 : give_up(#condition, __LINE__))

static int rank;

static void give_up(const char *condition, int line)
{
    fprintf(stderr, "rank %d, line %d: not so that %s\n", rank, line, condition);
    _exit(1);
}

static const lf_context_params on_host = {.size = sizeof on_host, .backend = LF_BACKEND_HOST};

static lf_context *joined(void)
{
    lf_context *made;
    check(lf_context_create(&on_host, &made) == LF_OK);
    rank = lf_context_describe(made)->rank;
    return made;
}

static lf_status meet(lf_context *on)
{
    int all[3] = {0};
    const lf_status status = lf_context_gather(on, &rank, all, sizeof rank);
    check(status || all[1] == 1);
    return status;
}

static bool has_heard_rank_1_leave(lf_status status, const lf_context *on)
{
    return status == LF_ERR_RANKS && strstr(lf_context_error(on), "rank 1 has left the job");
}

static void exit_with_two_contexts(void)
{
    lf_context *first = joined(), *second = joined();
    if (rank != 1)
        check(has_heard_rank_1_leave(meet(first), first) && has_heard_rank_1_leave(meet(second), second));
}

static void destroy_the_context_that_the_others_are_not_in(void)
{
    lf_context *first = joined(), *second = joined();
    if (rank != 1)
        check(has_heard_rank_1_leave(meet(first), first));
    lf_context_destroy(second);
    lf_context_destroy(first);
}

static void fail_to_join_twice(void)
{
    for (int again = 0; again < 2; again++) {
        lf_context *late;
        const lf_status status = lf_context_create(&on_host, &late);
        check(has_heard_rank_1_leave(status, late));
        lf_context_destroy(late);
    }
}

static void exit_before_the_first_context(void)
{
    rank = lf_world_rank();
    if (rank != 1)
        fail_to_join_twice();
}

static void exit_before_a_second_context(void)
{
    lf_context *first = joined();
    if (rank != 1)
        fail_to_join_twice();
    lf_context_destroy(first);
}

/* With one context, destroying it is a barrier. */
static void write_a_file_late(void)
{
    lf_context *only = joined();
    if (rank == 1) {
        usleep(300000);
        FILE *file = fopen("late", "w");
        check(file && !fclose(file));
    }
    lf_context_destroy(only);
    check(access("late", F_OK) == 0);
}

static void in_a_thread(void *(*work)(void *), void *data)
{
    pthread_t thread;
    check(!pthread_create(&thread, NULL, work, data) && !pthread_join(thread, NULL));
}

/* MPI's profiling interface shows whether any thread is in MPI when it may not be. */
static atomic_int callers;
static pthread_t main_thread;
static bool is_funneled;

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    check(++callers == 1 && (!is_funneled || pthread_equal(pthread_self(), main_thread)));
    const int code = PMPI_Test(request, flag, status);
    callers--;
    return code;
}

static void *be_refused(void *on)
{
    lf_context *other;
    check(meet(on) == LF_ERR_RANKS && strstr(lf_context_error(on), "MPI_THREAD_SERIALIZED"));
    check(lf_context_create(&on_host, &other) == LF_ERR_RANKS &&
          strstr(lf_context_error(other), "MPI_THREAD_SERIALIZED"));
    lf_context_destroy(other);
    check(lf_context_create_on(MPI_COMM_SELF, &on_host, &other) == LF_OK);
    lf_context_destroy(other);
    return NULL;
}

static void *destroy(void *on)
{
    lf_context_destroy(on);
    return NULL;
}

static void call_from_a_thread_that_mpi_does_not_allow(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    check(level == MPI_THREAD_FUNNELED);
    main_thread = pthread_self();
    is_funneled = true;
    lf_context *on = joined();
    in_a_thread(be_refused, on);
    check(meet(on) == LF_OK);
    in_a_thread(destroy, on);
    MPI_Finalize();
}

typedef struct {
    lf_context *context;
    const char *path;
    lf_field *links;
} work;

static void *meet_and_write(void *data)
{
    const work *w = data;
    for (int i = 0; i < 100; i++)
        check(meet(w->context) == LF_OK && (i % 10 || lf_gauge_write(w->links, w->path, NULL) == LF_OK));
    return NULL;
}

static void use_two_contexts_at_once(void)
{
    work both[] = {{joined(), "one", NULL}, {NULL, "two", NULL}};
    both[1].context = joined();
    pthread_t threads[2];
    for (work *w = both; w < both + 2; w++) {
        const lf_field_params params = {.size = sizeof params, .kind = LF_LINKS};
        lf_lattice *lattice;
        check(!lf_lattice_get(w->context, (int[]){2, 2, 2, 4}, &lattice) &&
              !lf_field_create(lattice, &params, &w->links) && !lf_links_unit(w->links));
    }
    for (int i = 0; i < 2; i++)
        check(!pthread_create(&threads[i], NULL, meet_and_write, &both[i]));
    for (int i = 0; i < 2; i++)
        check(!pthread_join(threads[i], NULL));
}

typedef struct {
    const char *name;
    void (*play)(void);
    int ranks;
} scene;

static void play_on_ranks(void **state)
{
    const scene *s = *state;
    expect_exit(mpirun(s->ranks, "env", "-C", temporary(""), built("tests/test_mpi_process"), s->name), 0,
                "played");
}

#define SCENE(function, ranks)                                                                               \
    {                                                                                                        \
#function, function, ranks                                                                           \
    }

int main(int argc, char **argv)
{
    static scene scenes[] = {SCENE(exit_with_two_contexts, 3),
                             SCENE(destroy_the_context_that_the_others_are_not_in, 3),
                             SCENE(exit_before_the_first_context, 2),
                             SCENE(exit_before_a_second_context, 2),
                             SCENE(write_a_file_late, 2),
                             SCENE(call_from_a_thread_that_mpi_does_not_allow, 2),
                             SCENE(use_two_contexts_at_once, 2)};
    struct CMUnitTest tests[COUNT(scenes)];
    for (size_t i = 0; i < COUNT(scenes); i++) {
        if (argc > 1 && strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return puts("played") < 0;
        }
        tests[i] = (struct CMUnitTest){scenes[i].name, play_on_ranks, test_setup, test_teardown, &scenes[i]};
    }
    return argc > 1 || cmocka_run_group_tests(tests, NULL, NULL);
}
