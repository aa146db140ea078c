#include "runtime/backend/threads.h"

#include "runtime/backend/environment.h"

#include <pthread.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

/* After fork(), GCC's OpenMP would wait for ever for the threads that the child did not inherit. This runs in
 * the child, and has the thread that forked run each parallel region alone. */
static void forget_threads(void)
{
#ifdef _OPENMP
    omp_set_max_active_levels(0);
#endif
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_threads);
}

int lf_host_threads(int sharers)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    /* Ranks that are not bound would each take every core, and spin against each other. */
    const int share = (int)(sysconf(_SC_NPROCESSORS_ONLN) / sharers);
    return sharers == 1 || threads <= share || lf_environment("OMP_NUM_THREADS", NULL) ? threads
           : share > 1                                                                 ? share
                                                                                       : 1;
}
