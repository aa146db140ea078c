/* Preloaded into the tests' ranks on a CPU. An idle rank of Open MPI yields in a loop, which on few cores
 * takes half the time of the rank that is compiling for it. */
#include <sched.h>
#include <time.h>

int sched_yield(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    return 0;
}
